/* Three threads with a context each. One uploads, and one draws to a texture, for the main thread to show; they keep their
 * contexts current from start to end, with state that was set once. A fourth context shares nothing, uses the same names for
 * other things, and takes turns with the main one on its thread and its surface. The context that made the textures is gone. */
#include "shaders.h"
#include <pthread.h>

enum { SIDE = 2, TEXELS = SIDE * SIDE, WORKERS = 2 };

static pthread_barrier_t turn;
static struct { GLuint texture; GLsync done; uint32_t texels[TEXELS]; } made[WORKERS];
static GLuint flat;

static void make_current(EGLContext context, EGLSurface surface) { MUST(eglMakeCurrent(kit.display, surface, surface, context)); }

static void upload(void) {
    uint32_t texel = rgba(made[0].texels[frame % TEXELS] = frame_colour(1));
    glTexSubImage2D(GL_TEXTURE_2D, 0, frame % SIDE, frame % TEXELS / SIDE, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, &texel);
}

/* The viewport makes cell 12 cover the texture's first texel, and nothing else. */
static void render(void) {
    uint32_t colour = made[1].texels[0] = frame_colour(2);
    glUniform3f(glGetUniformLocation(flat, "colour"), FRACTIONS(colour));
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
}

static void *work(void *argument) {
    long index = (long)argument;
    EGLContext context = new_context(kit.context);
    make_current(context, EGL_NO_SURFACE);
    glBindTexture(GL_TEXTURE_2D, made[index].texture);
    if (index) {
        glBindFramebuffer(GL_FRAMEBUFFER, GENERATE(Framebuffers));
        glFramebufferTexture(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, made[index].texture, 0);
        glBindVertexArray(GENERATE(VertexArrays));
        glViewport(0, 0, GRID, GRID);
        glUseProgram(flat);
        glUniform1i(glGetUniformLocation(flat, "cell"), 12);
    }
    for (int i = 0; i < frame_count; i++) {
        pthread_barrier_wait(&turn);
        index ? render() : upload();
        made[index].done = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
        glFlush();
        expect_error(GL_NO_ERROR);
        pthread_barrier_wait(&turn);
    }
    make_current(EGL_NO_CONTEXT, EGL_NO_SURFACE);
    MUST(eglDestroyContext(kit.display, context));
    return NULL;
}

static GLuint texture_of(const uint32_t *colours) {
    uint32_t texels[TEXELS];
    for (int i = 0; i < TEXELS; i++) texels[i] = rgba(colours[i]);
    GLuint texture = bound_texture(GL_TEXTURE_2D);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, SIDE, SIDE, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels);
    return texture;
}

int main(int argc, char **argv) {
    read_options(argc, argv, NULL);
    open_core_context();
    EGLContext loader = new_context(kit.context), stranger = new_context(EGL_NO_CONTEXT);
    make_current(loader, EGL_NO_SURFACE);
    for (int i = 0; i < WORKERS; i++) fill_words(made[i].texels, TEXELS, 10 + i), made[i].texture = texture_of(made[i].texels);
    flat = program_of(CELL_VERTICES, FLAT_COLOUR);
    GLuint show = program_of(CELL_VERTICES, TEXTURE_DIGEST);
    glFinish();
    make_current(stranger, kit.surface);
    MUST(eglDestroyContext(kit.display, loader));
    uint32_t strange[TEXELS];
    fill_words(strange, TEXELS, 20), texture_of(strange);
    glBindVertexArray(GENERATE(VertexArrays));
    GLuint strange_show = program_of(CELL_VERTICES, TEXTURE_DIGEST);
    make_current(kit.context, kit.surface);

    pthread_t threads[WORKERS];
    pthread_barrier_init(&turn, NULL, WORKERS + 1);
    for (long i = 0; i < WORKERS; i++) CHECK(!pthread_create(&threads[i], NULL, work, (void *)i));
    while (begin_frame()) {
        pthread_barrier_wait(&turn);
        glFinish();
        make_current(stranger, kit.surface);
        draw_cell(strange_show, 5, digest(strange, TEXELS));
        glFinish();
        make_current(kit.context, kit.surface);
        pthread_barrier_wait(&turn);
        for (int i = 0; i < WORKERS; i++) {
            CHECK(glClientWaitSync(made[i].done, 0, 10e9) != GL_TIMEOUT_EXPIRED);
            glDeleteSync(made[i].done);
            glBindTexture(GL_TEXTURE_2D, made[i].texture);
            draw_cell(show, i, digest(made[i].texels, TEXELS));
        }
        end_frame();
    }
    for (int i = 0; i < WORKERS; i++) pthread_join(threads[i], NULL);
    close_context();
}
