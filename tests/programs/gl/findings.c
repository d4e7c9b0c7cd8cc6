/* The twin of ../findings.c, with the plants that `advise` finds. */
#include "shaders.h"
#include <math.h>

enum { NOTHING, A_NAN, UNWRITTEN, UNLOADED, IDLE, UNREAD, READ_LATER, BINDS, OVERDRAW, MINIFIED };
static const char *const PLANTS[] = {"nothing", "nan", "unwritten", "unloaded", "idle", "unread", "read-later", "binds",
    "overdraw", "minified", NULL};
enum { LIGHTS = 40, SHOW = 100, ATLAS, SMALL, PROBE, VEIL, EXTRA, SHOW_EXTRA };
enum { ATLAS_SIZE = 512 };

static const char *const VERTICES = GLSL(
    layout(location = 0) uniform vec4 place;
    layout(location = 1) uniform float reach;
    out vec2 uv;
    void main() {
        vec2 corner = vec2(gl_VertexID % 2, gl_VertexID / 2);
        gl_Position = vec4((place.xy + corner * place.zw) / 2. - 1., 0, 1);
        uv = corner * reach;
    });
static const char *const FRAGMENTS = GLSL(
    layout(location = 2) uniform vec4 colour;
    uniform sampler2D image;
    in vec2 uv;
    out vec4 shown;
    void main() { shown = colour * texture(image, uv); });

typedef struct { float place[4], colour[4], reach; } Draw;

static GLuint texture(int size, GLenum format, uint32_t colour) {
    GLuint made = bound_texture(GL_TEXTURE_2D);
    glTexImage2D(GL_TEXTURE_2D, 0, format, size, size, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
    if (colour) glClearTexImage(made, 0, GL_RGBA, GL_UNSIGNED_BYTE, &(uint32_t){rgba(colour)});
    return made;
}

static GLuint framebuffer(GLuint texture) {
    GLuint made;
    glCreateFramebuffers(1, &made);
    glNamedFramebufferTexture(made, GL_COLOR_ATTACHMENT0, texture, 0);
    return made;
}

static void draw(GLuint number, Draw values) {
    glUniform4fv(0, 1, values.place);
    glUniform1f(1, values.reach);
    glUniform4fv(2, 1, values.colour);
    glDrawArraysInstancedBaseInstance(GL_TRIANGLE_STRIP, 0, 4, 1, number);
}

int main(int argc, char **argv) {
    int plant = NOTHING;
    read_options(argc, argv, (Option[]){{"--plant", &plant, .choices = PLANTS}, {0}});
    open_core_context();
    GLuint program = program_of(VERTICES, FRAGMENTS);
    GLuint white = texture(4, GL_RGBA8, 0xffffff), small = texture(8, GL_RGBA8, plant == UNWRITTEN ? 0 : 0xc04080);
    GLuint atlas = texture(ATLAS_SIZE, GL_RGBA8, 0x40c080), extra = texture(TARGET_SIZE, GL_RGBA8, 0);
    GLuint light = texture(TARGET_SIZE, GL_RGBA16F, 0);
    GLuint to_light = framebuffer(light), to_extra = framebuffer(extra), to_target = framebuffer(texture(TARGET_SIZE, GL_RGB8, 0));
    glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);

    while (next_frame()) {
        glUseProgram(program);
        /* The same texture on another unit is no repeat. */
        glActiveTexture(GL_TEXTURE1);
        glBindTexture(GL_TEXTURE_2D, white);
        glActiveTexture(GL_TEXTURE0);
        glBindTexture(GL_TEXTURE_2D, white);
        glBindFramebuffer(GL_FRAMEBUFFER, to_light);
        clear_to(0);
        for (int i = 0; i < LIGHTS; i++) {
            float red = plant == A_NAN && (i == 22 || i == 35) ? NAN : i == 2 ? 1e9 : i / 40.f;
            draw(i, (Draw){{i % CELLS % GRID, i % CELLS / GRID, 1, 1}, {red, 0, .5, 1}, 1});
        }
        if (plant == UNREAD || (plant == READ_LATER && frame % 2)) {
            glBindFramebuffer(GL_FRAMEBUFFER, to_extra);
            draw(EXTRA, (Draw){{0, 0, 4, 4}, {1, 0, 0, 1}, 1});
        }

        glBindFramebuffer(GL_FRAMEBUFFER, to_target);
        glInvalidateFramebuffer(GL_FRAMEBUFFER, 1, (GLenum[]){GL_COLOR_ATTACHMENT0});
        (plant == UNLOADED ? glEnable : glDisable)(GL_BLEND);
        glBindTexture(GL_TEXTURE_2D, light);
        draw(SHOW, (Draw){{0, 0, 4, 4}, {1, 1, 1, 1}, 1});
        if (plant == BINDS) glUseProgram(program);
        glBindTexture(GL_TEXTURE_2D, atlas);
        draw(ATLAS, (Draw){{0, 0, 1, 1}, {1, 1, 1, 1}, plant == MINIFIED ? 1 : 1. * CELL_SIZE / ATLAS_SIZE});
        glBindTexture(GL_TEXTURE_2D, small);
        draw(SMALL, (Draw){{plant == IDLE ? 9 : 1, 0, 1, 1}, {1, 1, 1, 1}, 1});
        if (plant == READ_LATER && frame % 2 == 0) {
            glBindTexture(GL_TEXTURE_2D, extra);
            draw(SHOW_EXTRA, (Draw){{2, 0, 1, 1}, {1, 1, 1, 1}, 1});
        }
        glBindTexture(GL_TEXTURE_2D, white);
        glColorMask(0, 0, 0, 0);
        draw(PROBE, (Draw){{9, 9, 1, 1}});
        glColorMask(1, 1, 1, 1);
        glEnable(GL_BLEND);
        for (int veil = 0; veil < (plant == OVERDRAW ? 8 : 4); veil++) draw(VEIL, (Draw){{0, 1, 4, 2}, {0, 0, 1, .1}, 1});
        glDisable(GL_BLEND);
        glBlitNamedFramebuffer(to_target, 0, 0, 0, TARGET_SIZE, TARGET_SIZE, 0, 0, TARGET_SIZE, TARGET_SIZE, GL_COLOR_BUFFER_BIT, GL_NEAREST);
        expect_error(GL_NO_ERROR);
        swap();
    }
    close_context();
}
