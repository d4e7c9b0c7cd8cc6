/* OpenGL ES, which cannot read a texture back: each of these is filled once and shown in every frame. `--version 2` has formats
 * that nothing can draw to, a cube map, a mip chain, a depth buffer that lasts, and client arrays. `--version 3` adds layers,
 * integers, compression, a uniform buffer and transform feedback. */
#include "shaders.h"

#define ES2_VERTICES GLSL(attribute vec3 position; void main() { gl_Position = vec4(position, 1); })
#define ES2_SHOWS(sampler, value) "uniform " #sampler " image; void main() { gl_FragColor = vec4(" #value ", 1); }"
#define ES3_SHOWS(head, value) head "; out vec4 shown; void main() { shown = vec4(" #value ", 1); }"

typedef struct { GLuint program, texture; GLenum target; uint32_t colour; } Shown;
static Shown shown[CELLS];
static int shown_count;

static void add(GLuint program, GLenum target, uint32_t colour) {
    shown[shown_count++] = (Shown){program, bound_texture(target), target, colour};
}

static void draw_at_depth(GLuint program, int cell, float z, uint32_t colour) {
    float corners[4][3];
    for (int i = 0; i < 4; i++) corners[i][0] = corner_x(cell, i), corners[i][1] = corner_y(cell, i), corners[i][2] = z;
    GLint position = glGetAttribLocation(program, "position");
    glUseProgram(program);
    glVertexAttribPointer(position, 3, GL_FLOAT, GL_FALSE, 0, corners), glEnableVertexAttribArray(position);
    glDrawElements(GL_TRIANGLE_STRIP, 4, GL_UNSIGNED_BYTE, (GLubyte[]){0, 1, 2, 3});
    glDisableVertexAttribArray(position);
    expected[cell] = colour;
}

static void texel(GLenum target, int level, GLenum format, GLenum type, const void *bytes) {
    glTexImage2D(target, level, format, 1, 1, 0, format, type, bytes);
}

static void add_version_2(GLuint plain) {
    add(plain, GL_TEXTURE_2D, 0x5b5b5b), texel(GL_TEXTURE_2D, 0, GL_LUMINANCE, GL_UNSIGNED_BYTE, "\x5b");
    add(plain, GL_TEXTURE_2D, 0xff00ff), texel(GL_TEXTURE_2D, 0, GL_RGB, GL_UNSIGNED_SHORT_5_6_5, &(GLushort){0xf81f});
    GLuint alpha = program_of(ES2_VERTICES, ES2_SHOWS(sampler2D, texture2D(image, vec2(0)).rga));
    add(alpha, GL_TEXTURE_2D, 0x0000c3), texel(GL_TEXTURE_2D, 0, GL_ALPHA, GL_UNSIGNED_BYTE, "\xc3");
    add(alpha, GL_TEXTURE_2D, 0x212187), texel(GL_TEXTURE_2D, 0, GL_LUMINANCE_ALPHA, GL_UNSIGNED_BYTE, "\x21\x87");
    add(program_of(ES2_VERTICES, ES2_SHOWS(samplerCube, textureCube(image, vec3(0, -1, 0)).rgb)), GL_TEXTURE_CUBE_MAP, 0x102033);
    for (int face = 0; face < 6; face++)
        texel(GL_TEXTURE_CUBE_MAP_POSITIVE_X + face, 0, GL_RGB, GL_UNSIGNED_BYTE, (GLubyte[]){0x10, 0x20, 0x30 + face});
    add(program_of(ES2_VERTICES, ES2_SHOWS(sampler2D, texture2D(image, gl_FragCoord.xy * 4.).rgb)), GL_TEXTURE_2D, 0x778899);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST_MIPMAP_NEAREST);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 2, 2, 0, GL_RGBA, GL_UNSIGNED_BYTE, (uint32_t[4]){0});
    texel(GL_TEXTURE_2D, 1, GL_RGBA, GL_UNSIGNED_BYTE, &(uint32_t){rgba(0x778899)});
}

static void add_version_3(void) {
    add(program_of(CELL_VERTICES, ES3_SHOWS("uniform highp sampler2DArray image", texture(image, vec3(0, 0, 1)).rgb)),
        GL_TEXTURE_2D_ARRAY, 0xabcdef);
    glTexImage3D(GL_TEXTURE_2D_ARRAY, 0, GL_RGBA8, 1, 1, 2, 0, GL_RGBA, GL_UNSIGNED_BYTE, (uint32_t[]){0, rgba(0xabcdef)});
    add(program_of(CELL_VERTICES, ES3_SHOWS("uniform highp isampler3D image", vec3(-texture(image, vec3(.9)).rgb) / 255.)),
        GL_TEXTURE_3D, 0x0a141e);
    glTexImage3D(GL_TEXTURE_3D, 0, GL_RGB16I, 1, 1, 2, 0, GL_RGB_INTEGER, GL_SHORT, (GLshort[]){0, 0, 0, 0, -10, -20, -30});
    GLuint plain = program_of(CELL_VERTICES, ES3_SHOWS("uniform highp sampler2D image", texture(image, vec2(0)).rgb));
    /* Both halves have the base colour 0x2266aa, and every texel adds 2. */
    add(plain, GL_TEXTURE_2D, 0x2468ac);
    glCompressedTexImage2D(GL_TEXTURE_2D, 0, GL_COMPRESSED_RGB8_ETC2, 4, 4, 0, 8, (GLubyte[8]){0x22, 0x66, 0xaa});
    add(plain, GL_TEXTURE_2D, 0x3366cc);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB32F, 1, 1, 0, GL_RGB, GL_FLOAT, (float[]){FRACTIONS(0x3366cc)});
    add(plain, GL_TEXTURE_2D, 0x660000);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_DEPTH_COMPONENT16, 1, 1, 0, GL_DEPTH_COMPONENT, GL_UNSIGNED_SHORT, &(GLushort){0x6666});
}

/* Each frame adds one to a colour on the GPU, from one buffer into the other. */
static void count_by_feedback(int cell) {
    static GLuint count, show, buffers[2];
    if (!count) {
        count = glCreateProgram();
        attach(count, GL_VERTEX_SHADER, GLSL(uniform Last { vec4 last; }; out vec4 next; void main() { next = last + 1.; }));
        attach(count, GL_FRAGMENT_SHADER, "void main() {}");
        glTransformFeedbackVaryings(count, 1, (const char *[]){"next"}, GL_INTERLEAVED_ATTRIBS);
        linked(count);
        show = program_of(CELL_VERTICES, ES3_SHOWS("uniform Last { vec4 last; }", mod(last.rgb, 256.) / 255.));
        for (int i = 0; i < 2; i++) buffers[i] = bound_buffer(GL_UNIFORM_BUFFER, 16, (float[4]){0});
        glBindBufferBase(GL_UNIFORM_BUFFER, 0, buffers[0]);
    }
    glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0, buffers[frame % 2]);
    glUseProgram(count), glEnable(GL_RASTERIZER_DISCARD);
    glBeginTransformFeedback(GL_POINTS), glDrawArrays(GL_POINTS, 0, 1), glEndTransformFeedback();
    glDisable(GL_RASTERIZER_DISCARD), glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0, 0);
    glBindBufferBase(GL_UNIFORM_BUFFER, 0, buffers[frame % 2]);
    draw_cell(show, cell, frame % 256 * 0x010101);
}

/* Its depth is cleared once, to the middle. */
static GLuint new_framebuffer(GLuint texture) {
    GLuint framebuffer = GENERATE(Framebuffers), depth = GENERATE(Renderbuffers);
    texel(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
    glBindRenderbuffer(GL_RENDERBUFFER, depth), glRenderbufferStorage(GL_RENDERBUFFER, GL_DEPTH_COMPONENT16, 1, 1);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_RENDERBUFFER, depth);
    glClearDepthf(.5), glClear(GL_DEPTH_BUFFER_BIT), glDepthMask(GL_FALSE);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    return framebuffer;
}

int main(int argc, char **argv) {
    int version = 2;
    read_options(argc, argv, (Option[]){{"--version", &version, 2, 3}, {0}});
    open_context(version == 2 ? ES2 : ES3);
    kit.profile = ES2;
    GLuint plain = program_of(ES2_VERTICES, ES2_SHOWS(sampler2D, texture2D(image, vec2(0)).rgb));
    GLuint flat = program_of(ES2_VERTICES, ES2_SHOWS(vec3, image));
    add_version_2(plain);
    int first_of_version_3 = shown_count;
    GLuint target = bound_texture(GL_TEXTURE_2D), framebuffer = new_framebuffer(target);
    if (version == 3) kit.profile = ES3, add_version_3();

    while (begin_frame()) {
        for (int cell = 0; cell < shown_count; cell++) {
            glBindTexture(shown[cell].target, shown[cell].texture);
            if (cell < first_of_version_3) draw_at_depth(shown[cell].program, cell, 0, shown[cell].colour);
            else draw_cell(shown[cell].program, cell, shown[cell].colour);
        }
        /* The nearer draw passes the lasting depth, and the farther one does not. */
        glBindFramebuffer(GL_FRAMEBUFFER, framebuffer), glEnable(GL_DEPTH_TEST), glUseProgram(flat);
        for (int far = 0; far < 2; far++) {
            glUniform3f(glGetUniformLocation(flat, "image"), FRACTIONS(frame_colour(far)));
            draw_at_depth(flat, 12, far ? .1 : -.1, 0);
        }
        glBindFramebuffer(GL_FRAMEBUFFER, 0), glDisable(GL_DEPTH_TEST), glBindTexture(GL_TEXTURE_2D, target);
        draw_at_depth(plain, 12, 0, frame_colour(0));
        if (version == 3) count_by_feedback(13);
        end_frame();
    }
    close_context();
}
