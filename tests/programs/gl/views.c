/* One of everything that the views of a frame show, each in a debug group of its own, with values that are easy to work out. */
#include "shaders.h"

#define GROUP(label) for (int once = (glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, -1, label), 1); once--; glPopDebugGroup())

static GLuint labelled(GLenum kind, GLuint name, const char *label) { return glObjectLabel(kind, name, -1, label), name; }

static GLuint new_buffer(const char *label, GLenum target, GLsizeiptr bytes, const void *data) {
    return labelled(GL_BUFFER, bound_buffer(target, bytes, data), label);
}

static GLuint new_texture(const char *label, int side, const uint32_t *texels) {
    GLuint texture = labelled(GL_TEXTURE, bound_texture(GL_TEXTURE_2D), label);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, side, side, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels);
    return texture;
}

static void attach_new(const char *label, GLenum point, GLenum format, int samples) {
    GLuint renderbuffer = GENERATE(Renderbuffers);
    glBindRenderbuffer(GL_RENDERBUFFER, renderbuffer), labelled(GL_RENDERBUFFER, renderbuffer, label);
    glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples, format, 8, 8);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, point, GL_RENDERBUFFER, renderbuffer);
}

static GLuint flat, scene, samples, typed, by_id, compute, vertex_array, list, checker, stored, words;

static void prepare_targets(void) {
    glBindFramebuffer(GL_FRAMEBUFFER, scene = GENERATE(Framebuffers));
    glFramebufferTexture(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, new_texture("colour", 8, NULL), 0);
    attach_new("depth", GL_DEPTH_STENCIL_ATTACHMENT, GL_DEPTH24_STENCIL8, 0);
    glBindFramebuffer(GL_FRAMEBUFFER, samples = GENERATE(Framebuffers));
    attach_new("samples", GL_COLOR_ATTACHMENT0, GL_RGBA8, 4);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
}

static void draw_offscreen(void) {
    GROUP("offscreen") {
        glBindFramebuffer(GL_FRAMEBUFFER, scene), glViewport(0, 0, 8, 8);
        glClearColor(FRACTIONS(0x102030), 1), glClearDepth(.75), glClearStencil(7);
        GROUP("clear") glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
        glEnable(GL_DEPTH_TEST), glEnable(GL_SCISSOR_TEST), glScissor(0, 7, 2, 1);
        GROUP("corner") draw_flat(flat, 0, frame << 16);
        glDisable(GL_DEPTH_TEST), glDisable(GL_SCISSOR_TEST);
    }
    glBindFramebuffer(GL_FRAMEBUFFER, samples), clear_to(0);
    glEnable(GL_SAMPLE_MASK), glSampleMaski(0, 2);
    GROUP("one sample") draw_flat(flat, 0, 0xfcfcfc);
    glDisable(GL_SAMPLE_MASK), glBindFramebuffer(GL_DRAW_FRAMEBUFFER, scene);
    GROUP("resolve") glBlitFramebuffer(0, 0, 8, 8, 0, 0, 8, 8, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    glBindFramebuffer(GL_FRAMEBUFFER, 0), glViewport(0, 0, TARGET_SIZE, TARGET_SIZE);
}

static void prepare_typed(void) {
    typed = labelled(GL_PROGRAM, program_of(
        GLSL(layout(location = 1) in vec2 position; layout(location = 2) in vec4 tint; layout(location = 3) in int lift;
            layout(location = 4) in vec3 constant; uniform mat2x3 skew; out vec3 shade;
            void main() { gl_Position = vec4(position, 0, 1); shade = skew * tint.xy + constant * float(lift); }),
        GLSL(struct Light { vec3 direction; float power; };
            layout(std140, binding = 2) uniform Lighting { Light lights[2]; layout(row_major) mat2 turn; } lighting;
            layout(binding = 3) uniform sampler2D swatch; uniform float weights[2]; uniform bool lit; in vec3 shade; out vec4 shown;
            void main() {
                float sum = shade.x + lighting.lights[1].power + lighting.turn[0].y + weights[1];
                shown = lit && sum > 0. ? texelFetch(swatch, ivec2(1, 0), 0) : vec4(0);
            })), "typed");
    glUseProgram(typed);
    glUniformMatrix2x3fv(glGetUniformLocation(typed, "skew"), 1, GL_FALSE, (float[]){1, 2, 3, 4, 5, 6});
    glUniform1i(glGetUniformLocation(typed, "lit"), 1);
    float block[64 + 16];
    for (int i = 0; i < 16; i++) block[64 + i] = 100 + i;
    glBindBufferRange(GL_UNIFORM_BUFFER, 2, new_buffer("lighting", GL_UNIFORM_BUFFER, sizeof block, block), 256, 64);
    GLuint sampler = GENERATE(Samplers);
    glBindTextureUnit(3, checker), glBindSampler(3, sampler), labelled(GL_SAMPLER, sampler, "mirror");
    glSamplerParameteri(sampler, GL_TEXTURE_MIN_FILTER, GL_NEAREST), glSamplerParameteri(sampler, GL_TEXTURE_WRAP_S, GL_MIRRORED_REPEAT);

    struct { float x, y; GLubyte tint[4]; } vertices[5] = {0};
    for (int i = 0; i < 4; i++) vertices[i + 1].x = corner_x(0, i), vertices[i + 1].y = corner_y(0, i), vertices[i + 1].tint[0] = 51 * i;
    glBindVertexArray(vertex_array = GENERATE(VertexArrays));
    new_buffer("vertices", GL_ARRAY_BUFFER, sizeof vertices, vertices);
    glVertexAttribPointer(1, 2, GL_FLOAT, GL_FALSE, 12, NULL), glVertexAttribPointer(2, 4, GL_UNSIGNED_BYTE, GL_TRUE, 12, (void *)8);
    glBindVertexBuffer(7, new_buffer("lifts", GL_ARRAY_BUFFER, 16, (GLint[]){0, 0, 5, 6}), 4, 4);
    glVertexAttribIFormat(3, 1, GL_INT, 4), glVertexAttribBinding(3, 7), glVertexBindingDivisor(7, 1);
    for (int i = 1; i < 4; i++) glEnableVertexAttribArray(i);
    new_buffer("indices", GL_ELEMENT_ARRAY_BUFFER, 10, (GLushort[]){9, 3, 2, 1, 0});
    glBindVertexArray(0), glBindBuffer(GL_ARRAY_BUFFER, 0);
}

static void draw_typed(void) {
    glUseProgram(typed), glBindVertexArray(vertex_array), glVertexAttrib3f(4, 7, 8, 9);
    glUniform1fv(glGetUniformLocation(typed, "weights"), 2, (float[]){.5, frame});
    GROUP("typed") glDrawElementsInstancedBaseVertex(GL_TRIANGLE_STRIP, 4, GL_UNSIGNED_SHORT, (void *)2, 2, 1);
    glBindVertexArray(0);
    expected[0] = 0x00ff00;
}

/* Each draw fills the cell of its first vertex, with its place in the call. */
static void prepare_multiple(void) {
    by_id = program_of("#extension GL_ARB_shader_draw_parameters : require\n" GLSL(flat out int id; void main() {
            int cell = gl_VertexID / 4;
            vec2 corner = vec2(cell % 4 + gl_VertexID % 2, cell / 4 + gl_VertexID % 4 / 2);
            gl_Position = vec4(corner.x / 2. - 1., 1. - corner.y / 2., 0, 1), id = gl_DrawIDARB;
        }), GLSL(flat in int id; out vec4 shown; void main() { shown = vec4(0, 0, float(id + 1) / 255., 1); }));
    new_buffer("commands", GL_DRAW_INDIRECT_BUFFER, 48, (GLuint[]){4, 1, 16, 0, 4, 1, 20, 0, 4, 1, 24, 0});
    new_buffer("count", GL_PARAMETER_BUFFER, 4, &(GLuint){2});
}

static void draw_multiple(void) {
    PFNGLMULTIDRAWARRAYSINDIRECTCOUNTARBPROC draw_counted = (void *)MUST(eglGetProcAddress("glMultiDrawArraysIndirectCountARB"));
    glUseProgram(by_id), glBindVertexArray(vertex_array);
    GROUP("multiple") glMultiDrawArrays(GL_TRIANGLE_STRIP, (GLint[]){4, 8, 12}, (GLsizei[]){4, 4, 4}, 3);
    GROUP("counted") draw_counted(GL_TRIANGLE_STRIP, NULL, 0, 3, 0);
    glBindVertexArray(0);
    expected[1] = expected[4] = 1, expected[2] = expected[5] = 2, expected[3] = 3;
}

/* The first vertex is blue, which in cell 8 it inherits. */
static void strip(int cell, uint32_t later_colour) {
    glBegin(GL_TRIANGLE_STRIP);
    if (cell != 8) glColor3f(0, 0, 1);
    for (int i = 0; i < 4; i++) glVertex2f(corner_x(cell, i), corner_y(cell, i)), glColor3f(FRACTIONS(later_colour));
    glEnd();
}

static void draw_fixed(void) {
    glUseProgram(0), glShadeModel(GL_FLAT), glColor3ub(0, 0, 255);
    GROUP("immediate") strip(8, expected[8] = 0xff0000);
    GROUP("list") glCallList(list);
    expected[9] = 0x00ffff, expected[10] = 0xffff00;
    glNewList(list + 1, GL_COMPILE), strip(15, 0xffffff), glEndList();
    glNewList(list + 1, GL_COMPILE_AND_EXECUTE);
    GROUP("compiled too") strip(11, expected[11] = 0xff00ff);
    glEndList();

    float corners[6][2];
    for (int i = 0; i < 4; i++) corners[i + 2][0] = corner_x(12, i), corners[i + 2][1] = corner_y(12, i);
    glEnableClientState(GL_VERTEX_ARRAY), glVertexPointer(2, GL_FLOAT, 0, corners);
    glBindTexture(GL_TEXTURE_2D, checker), glEnable(GL_TEXTURE_2D), glTexEnvi(GL_TEXTURE_ENV, GL_TEXTURE_ENV_MODE, GL_REPLACE);
    glEnable(GL_LIGHTING), glEnable(GL_LIGHT1), glLightfv(GL_LIGHT1, GL_DIFFUSE, (float[]){.5, .25, 0, 1});
    glEnable(GL_FOG), glFogi(GL_FOG_MODE, GL_LINEAR), glFogf(GL_FOG_START, 5), glFogf(GL_FOG_END, 6);
    GROUP("client") glDrawElements(GL_TRIANGLE_STRIP, 4, GL_UNSIGNED_BYTE, (GLubyte[]){5, 4, 3, 2});
    expected[12] = 0xff0000;
    glDisable(GL_FOG), glDisable(GL_LIGHTING), glDisable(GL_TEXTURE_2D), glDisableClientState(GL_VERTEX_ARRAY);
}

static void prepare_compute(void) {
    attach(compute = glCreateProgram(), GL_COMPUTE_SHADER, GLSL(layout(local_size_x = 1) in; struct Item { uint key; vec2 at; };
        layout(std430, binding = 1) buffer Items { uint step; Item items[]; };
        layout(binding = 2, rgba8) writeonly uniform image2D stored;
        void main() {
            uint i = gl_GlobalInvocationID.x;
            items[i].key += step * (i + 1), items[i].at = vec2(i, -1), imageStore(stored, ivec2(i, 0), vec4(i, 1, 0, 1));
        }));
    linked(compute);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 1, words = new_buffer("items", GL_SHADER_STORAGE_BUFFER, 40, (GLuint[10]){0}));
    glBindImageTexture(2, stored = new_texture("stored", 2, (uint32_t[4]){0}), 0, GL_FALSE, 0, GL_WRITE_ONLY, GL_RGBA8);
}

static void dispatch(void) {
    *(GLuint *)glMapNamedBufferRange(words, 0, 4, GL_MAP_WRITE_BIT) = 10, glUnmapNamedBuffer(words);
    glUseProgram(compute);
    GROUP("compute") glDispatchCompute(2, 1, 1);
    glMemoryBarrier(GL_ALL_BARRIER_BITS);
}

int main(int argc, char **argv) {
    read_options(argc, argv, (Option[]){{0}});
    open_context(COMPATIBILITY);
    flat = program_of(CELL_VERTICES, FLAT_COLOUR);
    checker = new_texture("checker", 2, (uint32_t[]){rgba(0xff0000), rgba(0x00ff00), rgba(0x0000ff), rgba(0xffffff)});
    prepare_targets(), prepare_typed(), prepare_multiple(), prepare_compute();
    glNewList(list = glGenLists(2), GL_COMPILE);
    strip(9, 0x00ffff), glPushMatrix(), glTranslatef(.5, 0, 0), strip(9, 0xffff00), glPopMatrix();
    glEndList();

    glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, -1, "whole run");
    while (begin_frame()) {
        draw_offscreen(), draw_typed(), draw_multiple(), draw_fixed(), dispatch();
        glDebugMessageInsert(GL_DEBUG_SOURCE_APPLICATION, GL_DEBUG_TYPE_MARKER, 0, GL_DEBUG_SEVERITY_NOTIFICATION, -1, "mistake");
        glLineWidth(-1), expect_error(GL_INVALID_VALUE);
        end_frame();
    }
    close_context();
}
