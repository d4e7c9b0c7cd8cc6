/* One scene, drawn in each `--dialect`, with a debug group around each draw. Every test that a fragment can fail has a cell,
 * and so has every edit. `--samples` draws it in a framebuffer object, which is then copied to the window. */
#include "shaders.h"

#define EXTENSION(name) ((typeof(&name))MUST(eglGetProcAddress(#name)))

enum { IN_CORE, IN_ES2, IN_ES3, FIXED };
enum { RED = 0xff0000, GREEN = 0x00ff00, BLUE = 0x0000ff, YELLOW = 0xffff00, CYAN = 0x00ffff, WHITE = 0xffffff };
static int dialect, samples, count;
static struct { float position[3], colour[4]; } vertices[18];
static GLuint plain, textured, tinted;

static const char *const VERTICES = "IN vec3 position; IN vec4 colour; OUT vec4 shade;"
    "void main() { shade = colour; gl_Position = vec4(position, 1); }";
static const char *const PLAIN = "IN vec4 shade; void main() { if (shade.a < .5) discard; SHOWN = shade; }";
static const char *const TEXTURED = "uniform sampler2D image; void main() { SHOWN = SAMPLE(image, gl_FragCoord.xy / 16.); }";
/* A 16-bit float cannot add a half to 2048. */
static const char *const TINTED = "uniform vec2 tint[2]; uniform float large;"
    "void main() { SHOWN = vec4(tint[1], fract(large + .5) * 2., 1); }";

static GLuint program_with(const char *fragment, const char *label) {
    const char *heads[2][2] = {
        {"#define IN in\n#define OUT out\n", "#define IN in\n#define SAMPLE texture\nout vec4 SHOWN;\n"},
        {"#define IN attribute\n#define OUT varying\n", "#define IN varying\n#define SAMPLE texture2D\n#define SHOWN gl_FragColor\n"}};
    GLuint program = glCreateProgram();
    for (int stage = 0; stage < 2; stage++) {
        char text[1000];
        snprintf(text, sizeof text, "%s%s", heads[dialect == IN_ES2][stage], stage ? fragment : VERTICES);
        attach(program, stage ? GL_FRAGMENT_SHADER : GL_VERTEX_SHADER, text);
    }
    /* No linker would choose these. */
    glBindAttribLocation(program, 3, "position"), glBindAttribLocation(program, 1, "colour");
    glObjectLabel(GL_PROGRAM, program, -1, label);
    return linked(program);
}

/* Two triangles over some cells of a row. The first has the top left corner. */
static void quad(int cell, int cells, float z, uint32_t colour, float alpha, int faces_front) {
    for (int i = 0; i < 6; i++) {
        int corner = "021123012132"[i + 6 * !faces_front] - '0';
        vertices[count++] = (typeof(*vertices)){
            {corner_x(cell + corner % 2 * (cells - 1), corner), corner_y(cell, corner), z}, {FRACTIONS(colour), alpha}};
    }
}

static void group(const char *label) { glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, -1, label); }

static void draw(const char *label, GLuint program) {
    if (dialect != FIXED) glUseProgram(program), glBufferSubData(GL_ARRAY_BUFFER, 0, sizeof vertices, vertices);
    group(label);
    if (dialect == FIXED) {
        glBegin(GL_TRIANGLES);
        for (int i = 0; i < count; i++) glColor4fv(vertices[i].colour), glVertex3fv(vertices[i].position);
        glEnd();
    } else {
        glDrawArrays(GL_TRIANGLES, 0, count);
    }
    glPopDebugGroup();
    count = 0;
}

static void draw_tests(void) {
    glEnable(GL_DEPTH_TEST);
    quad(0, 1, 0, RED, 1, 1), quad(0, 1, .5, GREEN, 1, 1), quad(0, 1, -.5, BLUE, 1, 1), draw("stack", plain);
    quad(0, 2, .25, WHITE, 1, 1), draw("hidden", plain);
    glDisable(GL_DEPTH_TEST), glEnable(GL_CULL_FACE);
    quad(2, 1, 0, RED, 1, 0), quad(3, 1, 0, GREEN, 1, 1), draw("culled", plain);
    glDisable(GL_CULL_FACE), glEnable(GL_SCISSOR_TEST), glScissor(0, 32, 16, 16);
    quad(4, 2, 0, RED, 1, 1), draw("scissored", plain);
    glDisable(GL_SCISSOR_TEST), glEnable(GL_STENCIL_TEST), glStencilFunc(GL_ALWAYS, 5, 255), glStencilOp(GL_KEEP, GL_KEEP, GL_REPLACE);
    quad(6, 1, 0, RED, 1, 1), draw("marked", plain);
    glStencilFunc(GL_EQUAL, 5, 255), glStencilOp(GL_KEEP, GL_KEEP, GL_INCR);
    quad(6, 2, 0, GREEN, 1, 1), draw("stencilled", plain);
    glDisable(GL_STENCIL_TEST);
    if (dialect == FIXED) glEnable(GL_ALPHA_TEST), glAlphaFunc(GL_GEQUAL, .5);
    quad(8, 1, 0, RED, .25, 1), quad(9, 1, 0, BLUE, 1, 1), draw("cutout", plain);
    if (dialect == FIXED) glDisable(GL_ALPHA_TEST);
    glEnable(GL_BLEND), glBlendFunc(GL_ONE, GL_ONE);
    quad(10, 1, 0, 0x330000, 1, 1), quad(10, 1, 0, 0x336600, 1, 1), draw("blended", plain);
    glDisable(GL_BLEND);
    memcpy(expected, (uint32_t[]){BLUE, WHITE, 0, GREEN, RED, 0, GREEN, 0, 0, BLUE, 0x666600}, 11 * sizeof *expected);
}

static void draw_edited(void) {
    if (dialect == FIXED) glEnable(GL_TEXTURE_2D);
    quad(11, 1, 0, WHITE, 1, 1), draw("textured", textured), expected[11] = YELLOW;
    if (dialect == FIXED) {
        glDisable(GL_TEXTURE_2D), glEnable(GL_FRAGMENT_PROGRAM_ARB);
        EXTENSION(glProgramLocalParameter4fARB)(GL_FRAGMENT_PROGRAM_ARB, 1, frame * .2, .4, 1, 1);
    } else {
        glUseProgram(tinted), glUniform1f(glGetUniformLocation(tinted, "large"), 2048);
        glUniform2f(glGetUniformLocation(tinted, "tint[1]"), frame * .2, .4);
    }
    quad(12, 1, 0, WHITE, 1, 1), draw("tinted", tinted), expected[12] = (frame < 5 ? frame * 51 : 255) << 16 | 0x66ff;
    if (dialect == FIXED) glDisable(GL_FRAGMENT_PROGRAM_ARB);
}

static GLuint separable(GLenum stage, const char *text) {
    GLuint program = glCreateProgram();
    glProgramParameteri(program, GL_PROGRAM_SEPARABLE, 1), attach(program, stage, text);
    return linked(program);
}

/* A pipeline of three programs. Each instance is a point that becomes a cell, and a subroutine and a block give its colour. */
static void draw_pipeline(void) {
    static GLuint pipeline, fragment;
    if (!pipeline) {
        pipeline = GENERATE(ProgramPipelines);
        glUseProgramStages(pipeline, GL_VERTEX_SHADER_BIT, separable(GL_VERTEX_SHADER, GLSL(
            layout(location = 0) out int cell; void main() { cell = 13 + gl_InstanceID; })));
        glUseProgramStages(pipeline, GL_GEOMETRY_SHADER_BIT, separable(GL_GEOMETRY_SHADER, GLSL(
            layout(points) in; layout(triangle_strip, max_vertices = 4) out; layout(location = 0) in int cell[];
            out gl_PerVertex { vec4 gl_Position; };
            void main() {
                for (int i = 0; i < 4; i++) gl_Position = vec4((cell[0] % 4 + i % 2) / 2. - 1, -.5 - i / 2 / 2., 0, 1), EmitVertex();
            })));
        glUseProgramStages(pipeline, GL_FRAGMENT_SHADER_BIT, fragment = separable(GL_FRAGMENT_SHADER, GLSL(
            uniform Paint { vec4 paint; }; subroutine vec4 Way(); subroutine uniform Way way; out vec4 shown;
            subroutine(Way) vec4 straight() { return paint; } subroutine(Way) vec4 swapped() { return paint.bgra; }
            subroutine(Way) vec4 dark() { return vec4(0); } void main() { shown = way(); })));
        glObjectLabel(GL_PROGRAM, fragment, -1, "painted"), glUniformBlockBinding(fragment, 0, 2);
        glBindBufferBase(GL_UNIFORM_BUFFER, 2, bound_buffer(GL_UNIFORM_BUFFER, 16, (float[]){FRACTIONS(YELLOW), 1}));
    }
    glUseProgram(0), glBindProgramPipeline(pipeline);
    glUniformSubroutinesuiv(GL_FRAGMENT_SHADER, 1, &(GLuint){glGetSubroutineIndex(fragment, GL_FRAGMENT_SHADER, "swapped")});
    group("pipeline"), glDrawArraysInstanced(GL_POINTS, 0, 1, 2), glPopDebugGroup();
    expected[13] = expected[14] = CYAN;
}

/* A list of one quad, which is moved into the last cell. */
static void draw_list(void) {
    static GLuint list;
    if (!list) {
        glNewList(list = glGenLists(1), GL_COMPILE), glColor3f(0, 1, 1), glBegin(GL_QUADS);
        for (int i = 0; i < 4; i++) glVertex2f((i == 1 || i == 2) / 2., i / 2 / 2.);
        glEnd(), glEndList();
    }
    glPushMatrix(), glTranslatef(.5, -1, 0);
    group("list"), glCallList(list), glPopDebugGroup();
    glPopMatrix(), expected[15] = CYAN;
}

static GLuint new_framebuffer(void) {
    GLuint framebuffer = GENERATE(Framebuffers);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    for (int i = 0; i < 2; i++) {
        GLuint buffer = GENERATE(Renderbuffers);
        glBindRenderbuffer(GL_RENDERBUFFER, buffer);
        glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples > 1 ? samples : 0, i ? GL_DEPTH24_STENCIL8 : GL_RGBA8, TARGET_SIZE, TARGET_SIZE);
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, i ? GL_DEPTH_STENCIL_ATTACHMENT : GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, buffer);
    }
    return framebuffer;
}

static void prepare(void) {
    /* Its first mip is yellow, and the rest are cyan. */
    bound_texture(GL_TEXTURE_2D), glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST_MIPMAP_NEAREST);
    for (int mip = 0; mip < 3; mip++) {
        uint32_t texels[16];
        for (int i = 0; i < 16; i++) texels[i] = rgba(mip ? CYAN : YELLOW);
        glTexImage2D(GL_TEXTURE_2D, mip, GL_RGBA, 4 >> mip, 4 >> mip, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels);
    }
    if (dialect == FIXED) {
        const char *text = "!!ARBfp1.0\nMOV result.color, program.local[1];\nEND\n";
        EXTENSION(glBindProgramARB)(GL_FRAGMENT_PROGRAM_ARB, 1);
        EXTENSION(glProgramStringARB)(GL_FRAGMENT_PROGRAM_ARB, GL_PROGRAM_FORMAT_ASCII_ARB, strlen(text), text);
        return;
    }
    plain = program_with(PLAIN, "plain"), textured = program_with(TEXTURED, "textured"), tinted = program_with(TINTED, "tinted");
    glBindVertexArray(GENERATE(VertexArrays)), bound_buffer(GL_ARRAY_BUFFER, sizeof vertices, NULL);
    glVertexAttribPointer(3, 3, GL_FLOAT, GL_FALSE, sizeof *vertices, 0), glEnableVertexAttribArray(3);
    glVertexAttribPointer(1, 4, GL_FLOAT, GL_FALSE, sizeof *vertices, (void *)sizeof vertices->position), glEnableVertexAttribArray(1);
}

int main(int argc, char **argv) {
    read_options(argc, argv, (Option[]){
        {"--dialect", &dialect, .choices = (const char *[]){"core", "es2", "es3", "fixed", NULL}}, {"--samples", &samples, 1, 4}, {0}});
    open_context((Profile[]){CORE, ES2, ES3, COMPATIBILITY}[dialect]);
    prepare();
    GLuint framebuffer = samples ? new_framebuffer() : 0;
    while (next_frame()) {
        glBindFramebuffer(GL_FRAMEBUFFER, framebuffer), glViewport(0, 0, TARGET_SIZE, TARGET_SIZE), glClearColor(0, 0, 0, 1);
        group("clear"), glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT), glPopDebugGroup();
        draw_tests(), draw_edited();
        if (dialect == IN_CORE) draw_pipeline();
        if (dialect == FIXED) draw_list();
        if (framebuffer) {
            glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
            glBlitFramebuffer(0, 0, TARGET_SIZE, TARGET_SIZE, 0, 0, TARGET_SIZE, TARGET_SIZE, GL_COLOR_BUFFER_BIT, GL_NEAREST);
            glBindFramebuffer(GL_FRAMEBUFFER, 0);
        }
        end_frame();
    }
    close_context();
}
