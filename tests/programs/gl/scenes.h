/* Scenes whose state and contents are made once, and used in every frame with no call that would set them again. Each has a
 * context of its own and one cell of the window. No arithmetic gives these pictures: a test compares them with a plain run's. */
#pragma once
#include "shaders.h"

typedef struct { void (*prepare)(void), (*draw)(void); } Scene;

static int cell_x, cell_y;

static const void *noise(uint32_t salt) {
    static uint32_t words[1024];
    /* No byte is large enough to start a NaN or an infinity. */
    for (int i = 0; i < LENGTH(words); i++) words[i] = mix(salt * 1024 + i) & 0x3bff3bff;
    return words;
}

static void enter_cell(EGLContext context, int cell) {
    MUST(eglMakeCurrent(kit.display, kit.surface, kit.surface, context));
    cell_x = cell % GRID * CELL_SIZE, cell_y = cell / GRID * CELL_SIZE;
}

static void expect_no_error(int scene) {
    GLenum error = glGetError();
    if (error) quit(WRONG_RESULT, "frame %u, scene %d: error 0x%x", frame, scene, error);
}

static void show_picture(int scenes) {
    uint32_t read[TARGET_SIZE * TARGET_SIZE], pixels[LENGTH(read)];
    glReadPixels(0, 0, TARGET_SIZE, TARGET_SIZE, GL_RGBA, GL_UNSIGNED_BYTE, read);
    int varies[CELLS] = {0};
    for (int i = 0; i < LENGTH(read); i++) {
        int x = i % TARGET_SIZE, y = i / TARGET_SIZE;
        varies[y / CELL_SIZE * GRID + x / CELL_SIZE] |= x % CELL_SIZE && read[i] != read[i - 1];
        pixels[(TARGET_SIZE - 1 - y) * TARGET_SIZE + x] = __builtin_bswap32(read[i]) >> 8;
    }
    if (picture_path) save_picture(pixels, TARGET_SIZE, TARGET_SIZE);
    for (int i = 0; i < scenes; i++) if (!varies[i]) quit(WRONG_RESULT, "frame %u: scene %d shows nothing", frame, i);
}

/* The first scene's context swaps, so a keyframe finds it current, and has to wait for the others. */
static void run_scenes(Profile profile, const Scene *scenes, int count) {
    open_context(profile);
    clear_to(0);
    glClear(GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
    glFinish();
    EGLContext contexts[CELLS];
    for (int i = 0; i < count; i++) {
        enter_cell(contexts[i] = i ? new_context(i % 2 ? kit.context : EGL_NO_CONTEXT) : kit.context, i);
        glViewport(cell_x, cell_y, CELL_SIZE, CELL_SIZE);
        glScissor(cell_x, cell_y, CELL_SIZE, CELL_SIZE);
        glEnable(GL_SCISSOR_TEST);
        glClearColor(.1f * i, .2f, .3f, 1);
        if (profile != COMPATIBILITY) glBindVertexArray(GENERATE(VertexArrays));
        scenes[i].prepare();
        expect_no_error(i);
        glFinish();
    }
    while (next_frame()) {
        for (int i = count - 1; i >= 0; i--) {
            enter_cell(contexts[i], i);
            scenes[i].draw();
            expect_no_error(i);
            glFinish();
        }
        /* The scenes' alpha is of no interest, and screenshots have none. */
        glDisable(GL_SCISSOR_TEST);
        glColorMask(0, 0, 0, 1);
        glClear(GL_COLOR_BUFFER_BIT);
        glColorMask(1, 1, 1, 1);
        glEnable(GL_SCISSOR_TEST);
        show_picture(count);
        swap();
    }
    close_context();
}
