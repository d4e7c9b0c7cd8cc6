/* Programs that fill one cell: with a colour, or with a digest of a texture or a buffer that the CPU can also work out. */
#pragma once
#include "context.h"

#define GLSL(...) #__VA_ARGS__

static const char *const CELL_VERTICES = GLSL(
    uniform int cell;
    void main() {
        vec2 corner = vec2(cell % 4 + gl_VertexID % 2, cell / 4 + gl_VertexID / 2);
        gl_Position = vec4(corner.x / 2. - 1., 1. - corner.y / 2., 0, 1);
    });

static const char *const FLAT_COLOUR = GLSL(uniform vec3 colour; out vec4 shown; void main() { shown = vec4(colour, 1); });

static void set_source(GLuint shader, const char *text) {
    const char *head = kit.profile == ES2 ? "precision highp float;\n"
        : kit.profile == ES3 ? "#version 300 es\nprecision highp float; precision highp int;\n" : "#version 450\n";
    glShaderSource(shader, 2, (const char *[]){head, text}, NULL);
}

static GLuint compiled(GLenum stage, const char *text) {
    GLuint shader = glCreateShader(stage);
    set_source(shader, text);
    glCompileShader(shader);
    char log[2000] = "";
    GLint ok;
    glGetShaderiv(shader, GL_COMPILE_STATUS, &ok);
    if (!ok) glGetShaderInfoLog(shader, sizeof log, NULL, log), quit(FAILED_CALL, "%s\n%s", text, log);
    return shader;
}

/* The shader lives on only in the program. */
static void attach(GLuint program, GLenum stage, const char *text) {
    GLuint shader = compiled(stage, text);
    glAttachShader(program, shader);
    glDeleteShader(shader);
}

static int is_linked(GLuint program) {
    GLint ok;
    glGetProgramiv(program, GL_LINK_STATUS, &ok);
    return ok;
}

static GLuint linked(GLuint program) {
    char log[2000] = "";
    glLinkProgram(program);
    if (!is_linked(program)) glGetProgramInfoLog(program, sizeof log, NULL, log), quit(FAILED_CALL, "%s", log);
    return program;
}

static GLuint program_of(const char *vertex, const char *fragment) {
    GLuint program = glCreateProgram();
    attach(program, GL_VERTEX_SHADER, vertex);
    attach(program, GL_FRAGMENT_SHADER, fragment);
    return linked(program);
}

#define GENERATE(kind) ({ GLuint name_; glGen##kind(1, &name_); name_; })

static GLuint bound_buffer(GLenum target, GLsizeiptr bytes, const void *data) {
    GLuint buffer = GENERATE(Buffers);
    glBindBuffer(target, buffer);
    glBufferData(target, bytes, data, GL_DYNAMIC_DRAW);
    return buffer;
}

static GLuint bound_texture(GLenum target) {
    GLuint texture = GENERATE(Textures);
    glBindTexture(target, texture);
    glTexParameteri(target, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(target, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    return texture;
}

/* A core context draws nothing without a vertex array. */
static void open_core_context(void) {
    open_context(CORE);
    glBindVertexArray(GENERATE(VertexArrays));
}

static void draw_cell(GLuint program, int cell, uint32_t colour) {
    glUseProgram(program);
    glUniform1i(glGetUniformLocation(program, "cell"), cell);
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    expected[cell] = colour & 0xffffff;
}

static void draw_flat(GLuint program, int cell, uint32_t colour) {
    glUseProgram(program);
    glUniform3f(glGetUniformLocation(program, "colour"), FRACTIONS(colour));
    draw_cell(program, cell, colour);
}

/* Changes with any word and with their order. */
static uint32_t digest(const uint32_t *words, int count) {
    uint32_t sum = 0;
    for (int i = 0; i < count; i++) sum = sum * 31 + words[i];
    return sum ^ sum >> 24;
}

#define SHOW_SUM "sum ^= sum >> 24; shown = vec4(uvec3(sum >> 16, sum >> 8, sum) & 255u, 255) / 255.; }"

/* Shows the digest of the texels of the 2D texture on unit 0, each as 0xRRGGBB. */
static const char *const TEXTURE_DIGEST = "uniform sampler2D image; out vec4 shown; void main() { uint sum = 0u;"
    "ivec2 size = textureSize(image, 0);"
    "for (int i = 0; i < size.x * size.y; i++) {"
    "    uvec3 texel = uvec3(texelFetch(image, ivec2(i % size.x, i / size.x), 0).rgb * 255. + .5);"
    "    sum = sum * 31u + (texel.r << 16 | texel.g << 8 | texel.b);"
    "}" SHOW_SUM;

/* Shows the digest of the words of storage buffer 0. */
static const char *const BUFFER_DIGEST = "layout(std430, binding = 0) readonly buffer Words { uint words[]; }; out vec4 shown;"
    "void main() { uint sum = 0u; for (int i = 0; i < words.length(); i++) sum = sum * 31u + words[i];" SHOW_SUM;

static void fill_words(uint32_t *words, int count, uint32_t salt) {
    for (int i = 0; i < count; i++) words[i] = mix(frame_colour(salt) + i) & 0xffffff;
}
