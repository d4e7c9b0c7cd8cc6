/* Objects of every kind, filled long before they are used, and others that each frame deletes, resizes or links again. */
#include "scenes.h"

static const char *const COVER = GLSL(
    out vec2 at;
    void main() { at = vec2(gl_VertexID % 2, gl_VertexID / 2); gl_Position = vec4(at * 2. - 1., 0, 1); });

static const char *const GRADIENT = GLSL(in vec2 at; uniform float blue; out vec4 shown; void main() { shown = vec4(at, blue, .5); });

static void cover(void) { glDrawArrays(GL_TRIANGLE_STRIP, 0, 4); }

static GLuint used(const char *vertex, const char *fragment) {
    GLuint program = program_of(vertex, fragment);
    glUseProgram(program);
    return program;
}

static GLint location(const char *name) {
    GLint program;
    glGetIntegerv(GL_CURRENT_PROGRAM, &program);
    return glGetUniformLocation(program, name);
}

static GLuint texture_on(int unit, GLenum target) {
    glActiveTexture(GL_TEXTURE0 + unit);
    return bound_texture(target);
}

static void prepare_textures(void) {
    const GLenum formats[][3] = {
        {GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE}, {GL_RGB565, GL_RGB, GL_UNSIGNED_SHORT_5_6_5}, {GL_SRGB8, GL_RGB, GL_UNSIGNED_BYTE},
        {GL_RGB9_E5, GL_RGB, GL_UNSIGNED_INT_5_9_9_9_REV}, {GL_RGBA16F, GL_RGBA, GL_HALF_FLOAT}, {GL_RG8_SNORM, GL_RG, GL_BYTE},
        {GL_DEPTH_COMPONENT16, GL_DEPTH_COMPONENT, GL_UNSIGNED_SHORT}, {GL_DEPTH24_STENCIL8, GL_DEPTH_STENCIL, GL_UNSIGNED_INT_24_8},
        {GL_RGBA, GL_RGBA, GL_UNSIGNED_SHORT_4_4_4_4},
    };
    const GLint units[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10};
    for (int i = 0; i < LENGTH(formats); i++) {
        texture_on(i, GL_TEXTURE_2D);
        for (int level = 0; level < 2; level++)
            glTexImage2D(GL_TEXTURE_2D, level, formats[i][0], 8 >> level, 8 >> level, 0, formats[i][1], formats[i][2], noise(2 * i + level));
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_BASE_LEVEL, i % 2);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_SWIZZLE_B, GL_RED);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, i % 3 ? GL_MIRRORED_REPEAT : GL_CLAMP_TO_EDGE);
    }
    texture_on(9, GL_TEXTURE_2D);
    glTexStorage2D(GL_TEXTURE_2D, 4, GL_COMPRESSED_RGB8_ETC2, 8, 8);
    glCompressedTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 8, 8, GL_COMPRESSED_RGB8_ETC2, 32, noise(20));
    texture_on(10, GL_TEXTURE_2D);
    int has_etc1 = kit.profile == ES3 && strstr((const char *)glGetString(GL_EXTENSIONS), "ETC1_RGB8_texture");
    glCompressedTexImage2D(GL_TEXTURE_2D, 0, has_etc1 ? 0x8d64 : GL_COMPRESSED_R11_EAC, 8, 8, 0, 32, noise(21));
    texture_on(11, GL_TEXTURE_3D);
    glTexStorage3D(GL_TEXTURE_3D, 1, GL_RGBA8UI, 4, 4, 4);
    glTexSubImage3D(GL_TEXTURE_3D, 0, 0, 0, 0, 4, 4, 4, GL_RGBA_INTEGER, GL_UNSIGNED_BYTE, noise(22));
    texture_on(12, GL_TEXTURE_2D_ARRAY);
    glTexImage3D(GL_TEXTURE_2D_ARRAY, 0, GL_R8, 3, 3, 3, 0, GL_RED, GL_UNSIGNED_BYTE, noise(23));
    texture_on(13, GL_TEXTURE_CUBE_MAP);
    for (int face = 0; face < 6; face++)
        glTexImage2D(GL_TEXTURE_CUBE_MAP_POSITIVE_X + face, 0, GL_RGB8, 2, 2, 0, GL_RGB, GL_UNSIGNED_BYTE, noise(24 + face));
    GLuint sampler = GENERATE(Samplers);
    glSamplerParameteri(sampler, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glSamplerParameteri(sampler, GL_TEXTURE_WRAP_T, GL_MIRRORED_REPEAT);
    glBindSampler(0, sampler);
    used(COVER, "in vec2 at; uniform highp sampler2D flats[11]; uniform highp usampler3D volume; uniform highp sampler2DArray layers;"
        "uniform highp samplerCube cube; out vec4 shown;\n#define AT(i) texture(flats[i], at * 2. - .5)\n"
        "void main() { shown = fract(7. * (AT(0) + AT(1) + AT(2) + AT(3) + AT(4) + AT(5) + AT(6).r + AT(7).r + AT(8) + AT(9) + AT(10)"
        " + vec4(texture(volume, at.xyx)) / 255. + texture(layers, vec3(at, 2. * at.x)) + texture(cube, vec3(at - .5, at.x * at.y - .25)))); }");
    glUniform1iv(location("flats"), LENGTH(units), units);
    glUniform1i(location("volume"), 11), glUniform1i(location("layers"), 12), glUniform1i(location("cube"), 13);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, 5);
    glActiveTexture(GL_TEXTURE0);
}

static void draw_textures(void) {
    cover();
    glTexSubImage2D(GL_TEXTURE_2D, 0, frame % 6, 1, 2, 2, GL_RGBA, GL_UNSIGNED_BYTE, noise(frame + 40));
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_SWIZZLE_R, GL_RED + frame % 3);
}

/* The program is deleted while in use, and its shader has had other code since the link. */
static void prepare_arrays(void) {
    GLuint program = glCreateProgram(), fragment = compiled(GL_FRAGMENT_SHADER, GLSL(
        in vec4 colour; uniform Block { vec4 tint; }; uniform uvec2 pairs[3]; out vec4 shown;
        void main() { shown = colour * tint + float(pairs[2].y) / 64.; }));
    attach(program, GL_VERTEX_SHADER, GLSL(
        in vec2 corner; in vec4 own; in ivec2 shift; in vec4 current; uniform mat2x3 turn; out vec4 colour;
        void main() { colour = own + current + vec4(corner, 0, 0); gl_Position = vec4(turn * corner + vec3(shift, 0) / 8., 1); }));
    glAttachShader(program, fragment);
    const char *const names[] = {"corner", "own", "shift", "current"};
    for (int i = 0; i < 4; i++) glBindAttribLocation(program, i + 2, names[i]);
    glUseProgram(linked(program));
    set_source(fragment, FLAT_COLOUR), glCompileShader(fragment);
    glUniformMatrix2x3fv(location("turn"), 1, GL_FALSE, (float[]){.9f, .2f, 0, -.1f, .8f, 0});
    glUniform2ui(location("pairs[2]"), 1, 5);
    glUniformBlockBinding(program, glGetUniformBlockIndex(program, "Block"), 3);
    glDeleteProgram(program);
    float block[68] = {[64] = .5f, .9f, .7f, .6f};
    glBindBufferRange(GL_UNIFORM_BUFFER, 3, bound_buffer(GL_UNIFORM_BUFFER, sizeof block, block), 256, 16);
    GLuint corners = bound_buffer(GL_ARRAY_BUFFER, 40, (float[]){9, 9, -1, -1, 1, -1, -1, 1, 1, 1});
    glVertexAttribFormat(2, 2, GL_FLOAT, GL_FALSE, 4), glVertexAttribBinding(2, 7), glBindVertexBuffer(7, corners, 4, 8);
    bound_buffer(GL_ARRAY_BUFFER, 64, noise(1));
    glVertexAttribPointer(3, 4, GL_UNSIGNED_BYTE, GL_TRUE, 8, (void *)4), glVertexAttribDivisor(3, 1);
    glEnableVertexAttribArray(2), glEnableVertexAttribArray(3);
    glVertexAttribI4i(4, 1, -2, 0, 0), glVertexAttrib4f(5, .1f, .2f, .3f, .1f);
    bound_buffer(GL_ELEMENT_ARRAY_BUFFER, 7, (GLubyte[]){0, 1, 2, 255, 1, 2, 3});
    glEnable(GL_PRIMITIVE_RESTART_FIXED_INDEX), glEnable(GL_CULL_FACE), glFrontFace(GL_CW), glCullFace(GL_FRONT);
    glEnable(GL_BLEND), glBlendColor(.3f, .5f, .7f, .2f), glBlendFunc(GL_SRC_ALPHA, GL_CONSTANT_COLOR), glColorMask(1, 0, 1, 1);
}

static void draw_arrays(void) {
    glDrawElementsInstanced(GL_TRIANGLE_STRIP, 7, GL_UNSIGNED_BYTE, 0, 2);
    glBufferSubData(GL_ARRAY_BUFFER, 4, 4, noise(frame));
    glUniform2ui(location("pairs[2]"), 1, frame);
    glVertexAttribPointer(3, 4, GL_UNSIGNED_BYTE, GL_TRUE, 8, (void *)(4L * (frame % 3)));
}

/* Each frame draws a triangle over the earlier ones, whose depth and stencil decide what shows. */
static void prepare_tests(void) {
    used(GLSL(uniform float turn; out vec2 at; void main() {
        float angle = turn + float(gl_VertexID) * 2.;
        at = vec2(cos(angle), sin(angle)); gl_Position = vec4(at * 1.3, sin(angle * 3. + turn) * .9, 1); }), GRADIENT);
    glEnable(GL_DEPTH_TEST), glDepthFunc(GL_LEQUAL), glDepthRangef(.25f, .75f);
    glEnable(GL_STENCIL_TEST), glStencilFunc(GL_NOTEQUAL, 2, 3), glStencilOp(GL_INCR, GL_INVERT, GL_INCR);
}

static void draw_tests(void) {
    glUniform1f(location("turn"), frame * .9f), glUniform1f(location("blue"), frame / 7.f);
    glDrawArrays(GL_TRIANGLES, 0, 3);
}

static GLuint sampled, resolved;

static GLuint framebuffer_of(int samples) {
    GLuint framebuffer = GENERATE(Framebuffers);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    for (int is_depth = 0; is_depth < 2; is_depth++) {
        GLuint buffer = GENERATE(Renderbuffers);
        glBindRenderbuffer(GL_RENDERBUFFER, buffer);
        glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples, is_depth ? GL_DEPTH24_STENCIL8 : GL_RGBA8, TARGET_SIZE, TARGET_SIZE);
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, is_depth ? GL_DEPTH_STENCIL_ATTACHMENT : GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, buffer);
    }
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
    return framebuffer;
}

static void blit(GLuint from, GLuint to) {
    glBindFramebuffer(GL_READ_FRAMEBUFFER, from), glBindFramebuffer(GL_DRAW_FRAMEBUFFER, to);
    glBlitFramebuffer(0, 0, TARGET_SIZE, TARGET_SIZE, 0, 0, TARGET_SIZE, TARGET_SIZE, GL_COLOR_BUFFER_BIT, GL_NEAREST);
}

static void prepare_samples(void) {
    sampled = framebuffer_of(4), resolved = framebuffer_of(0);
    prepare_tests();
}

/* It ends with no stencil buffer bound, under which a query gives the reference as zero. */
static void draw_samples(void) {
    static GLuint empty;
    glBindFramebuffer(GL_FRAMEBUFFER, sampled);
    draw_tests();
    blit(sampled, resolved), blit(resolved, 0);
    glBindFramebuffer(GL_FRAMEBUFFER, empty = empty ?: GENERATE(Framebuffers));
}

static GLuint changing_program, changing_shader, changing_texture, changing_buffer, changing_target;
static EGLContext passing;

static void change_everything(void) {
    char source[200];
    sprintf(source, "in vec2 at; uniform highp sampler2D image; out vec4 shown; void main() { shown = texture(image, at) + %u. / 32.; }", frame);
    set_source(changing_shader, source), glCompileShader(changing_shader);
    glUseProgram(linked(changing_program));
    glUniform1i(location("image"), 2);
    if (frame % 2 == 0) glDeleteTextures(1, &changing_texture), changing_texture = texture_on(2, GL_TEXTURE_2D);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 2 + frame % 5, 3, 0, GL_RGBA, GL_UNSIGNED_BYTE, noise(frame));
    glBindFramebuffer(GL_READ_FRAMEBUFFER, changing_target);
    if (frame % 2 == 0) glFramebufferTexture2D(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, changing_texture, 0);
    glDeleteBuffers(1, &changing_buffer);
    changing_buffer = bound_buffer(GL_ARRAY_BUFFER, 32, (float[]){0, 0, 1, 0, 0, 1, 1, .5f + frame % 4 / 8.f});
    glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, 0);
    EGLContext own = eglGetCurrentContext();
    if (frame > 1) MUST(eglDestroyContext(kit.display, passing));
    glFinish();
    MUST(eglMakeCurrent(kit.display, kit.surface, kit.surface, passing = new_context(own)));
    glClearColor(frame / 8.f, 1, 0, 1), glScissor(cell_x, cell_y + 8, 3, 3), glEnable(GL_SCISSOR_TEST);
    MUST(eglMakeCurrent(kit.display, kit.surface, kit.surface, own));
}

static void prepare_changes(void) {
    changing_program = glCreateProgram(), changing_shader = glCreateShader(GL_FRAGMENT_SHADER), changing_target = GENERATE(Framebuffers);
    attach(changing_program, GL_VERTEX_SHADER, "layout(location = 0) in vec2 corner; out vec2 at; void main() { at = corner; gl_Position = vec4(at * 2. - 1., 0, 1); }");
    glAttachShader(changing_program, changing_shader);
    glEnableVertexAttribArray(0);
    change_everything();
}

static void draw_changes(void) {
    glClear(GL_COLOR_BUFFER_BIT);
    cover();
    glBlitFramebuffer(0, 0, 2, 2, cell_x, cell_y, cell_x + 4, cell_y + 4, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    glFinish();
    EGLContext own = eglGetCurrentContext();
    MUST(eglMakeCurrent(kit.display, kit.surface, kit.surface, passing));
    glClear(GL_COLOR_BUFFER_BIT), glFinish();
    MUST(eglMakeCurrent(kit.display, kit.surface, kit.surface, own));
    change_everything();
}

static GLuint feedback[2], fed[2], seen, unseen;

/* Each frame draws the points that the last one fed back, and one more, if an old query saw samples. */
static void prepare_feedback(void) {
    GLuint program = glCreateProgram();
    attach(program, GL_VERTEX_SHADER, "layout(location = 0) in vec2 from; out vec2 at; void main() { at = fract(from + vec2(.37, .21)); gl_PointSize = 3.; gl_Position = vec4(at * 2. - 1., 0, 1); }");
    attach(program, GL_FRAGMENT_SHADER, GRADIENT);
    glTransformFeedbackVaryings(program, 1, (const char *[]){"at"}, GL_INTERLEAVED_ATTRIBS);
    glUseProgram(linked(program));
    glEnable(GL_PROGRAM_POINT_SIZE);
    for (int i = 0; i < 2; i++) {
        glBindTransformFeedback(GL_TRANSFORM_FEEDBACK, feedback[i] = GENERATE(TransformFeedbacks));
        glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0, fed[i] = bound_buffer(GL_ARRAY_BUFFER, 1024, (float[256]){0}));
    }
    glBeginQuery(GL_SAMPLES_PASSED, unseen = GENERATE(Queries)), glEndQuery(GL_SAMPLES_PASSED);
    glBeginQuery(GL_SAMPLES_PASSED, seen = GENERATE(Queries));
    glBeginTransformFeedback(GL_POINTS), glDrawArrays(GL_POINTS, 0, 1), glEndTransformFeedback();
    glEndQuery(GL_SAMPLES_PASSED);
    glEnableVertexAttribArray(0);
}

static void draw_feedback(void) {
    glClear(GL_COLOR_BUFFER_BIT);
    glBindBuffer(GL_ARRAY_BUFFER, fed[frame % 2]), glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, 0);
    glBindTransformFeedback(GL_TRANSFORM_FEEDBACK, feedback[1 - frame % 2]);
    glBeginTransformFeedback(GL_POINTS);
    glBeginConditionalRender(seen, GL_QUERY_WAIT), glDrawTransformFeedback(GL_POINTS, feedback[frame % 2]), glEndConditionalRender();
    glDrawArrays(GL_POINTS, 127, 1);
    glEndTransformFeedback();
    glBeginConditionalRender(unseen, GL_QUERY_WAIT), glClear(GL_COLOR_BUFFER_BIT), glEndConditionalRender();
}

/* A pipeline whose shader has a subroutine chosen, and writes to the storage that it reads in the next frame. */
static void prepare_storage(void) {
    GLuint original = texture_on(0, GL_TEXTURE_2D_ARRAY), view = GENERATE(Textures), pipeline = GENERATE(ProgramPipelines);
    glTexStorage3D(GL_TEXTURE_2D_ARRAY, 1, GL_RGBA8, CELL_SIZE, CELL_SIZE, 2);
    glTexSubImage3D(GL_TEXTURE_2D_ARRAY, 0, 0, 0, 0, CELL_SIZE, CELL_SIZE, 2, GL_RGBA, GL_UNSIGNED_BYTE, noise(1));
    glTextureView(view, GL_TEXTURE_2D, original, GL_R32UI, 0, 1, 1, 1);
    glBindImageTexture(2, view, 0, GL_FALSE, 0, GL_READ_WRITE, GL_R32UI);
    glActiveTexture(GL_TEXTURE1), glBindTexture(GL_TEXTURE_BUFFER, GENERATE(Textures));
    glTexBufferRange(GL_TEXTURE_BUFFER, GL_RGBA8, bound_buffer(GL_TEXTURE_BUFFER, 1024, noise(2)), 256, 64);
    GLuint samples = GENERATE(Textures), words = GENERATE(Buffers);
    glBindTextureUnit(0, original), glActiveTexture(GL_TEXTURE2), glBindTexture(GL_TEXTURE_2D_MULTISAMPLE, samples);
    glTexImage2DMultisample(GL_TEXTURE_2D_MULTISAMPLE, 4, GL_RGBA16F, TARGET_SIZE, TARGET_SIZE, GL_TRUE);
    glBindFramebuffer(GL_FRAMEBUFFER, GENERATE(Framebuffers)), glFramebufferTexture(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, samples, 0);
    glClear(GL_COLOR_BUFFER_BIT);
    used(COVER, GRADIENT), glDrawArrays(GL_TRIANGLES, 0, 3), glUseProgram(0);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 4, words), glBufferStorage(GL_SHADER_STORAGE_BUFFER, 1024, noise(3), 0);
    const char *vertex = "#version 450\nout gl_PerVertex { vec4 gl_Position; }; void main() { gl_Position = vec4(gl_VertexID % 2 * 2 - 1, gl_VertexID / 2 * 2 - 1, 0, 1); }";
    const char *fragment = "#version 450\n" GLSL(
        layout(binding = 0) uniform sampler2DArray layers; layout(binding = 1) uniform samplerBuffer row; layout(binding = 2) uniform sampler2DMS samples;
        layout(r32ui) uniform uimage2D image; buffer Words { uint words[256]; }; uniform dvec2 scale; out vec4 shown;
        subroutine float Kind(); subroutine(Kind) float low() { return .1; } subroutine(Kind) float high() { return .4; }
        subroutine uniform Kind first; subroutine uniform Kind second;
        void main() {
            ivec2 at = ivec2(gl_FragCoord.xy) % 16;
            uint sum = imageLoad(image, at).x + words[at.y * 16 + at.x];
            imageStore(image, at, uvec4(sum * 3u)); words[at.y * 16 + at.x] = sum + 77u;
            shown = fract(unpackUnorm4x8(sum) + texelFetch(layers, ivec3(at, 0), 0) + texelFetch(row, at.x)
                + texelFetch(samples, ivec2(gl_FragCoord.xy), at.x % 4) * float(scale.y) + first() + 2. * second());
        });
    GLuint program = glCreateShaderProgramv(GL_FRAGMENT_SHADER, 1, &fragment);
    CHECK(is_linked(program));
    glShaderStorageBlockBinding(program, 0, 4);
    glUseProgramStages(pipeline, GL_VERTEX_SHADER_BIT, glCreateShaderProgramv(GL_VERTEX_SHADER, 1, &vertex));
    glUseProgramStages(pipeline, GL_FRAGMENT_SHADER_BIT, program);
    glBindProgramPipeline(pipeline), glActiveShaderProgram(pipeline, program);
    glUniform1i(glGetUniformLocation(program, "image"), 2), glUniform2d(glGetUniformLocation(program, "scale"), 0, .7);
    glUniformSubroutinesuiv(GL_FRAGMENT_SHADER, 2, (GLuint[]){1, 0});
}

static void draw_storage(void) {
    cover();
    glMemoryBarrier(GL_ALL_BARRIER_BITS);
}

int main(int argc, char **argv) {
    int is_es = 0;
    read_options(argc, argv, (Option[]){{"--api", &is_es, .choices = (const char *const[]){"core", "es", NULL}}, {0}});
    const Scene scenes[] = {
        {prepare_textures, draw_textures}, {prepare_arrays, draw_arrays}, {prepare_samples, draw_samples}, {prepare_changes, draw_changes},
        {prepare_tests, draw_tests}, {prepare_feedback, draw_feedback}, {prepare_storage, draw_storage},
    };
    /* ES lacks what the last scenes use. */
    run_scenes(is_es ? ES3 : CORE, scenes, is_es ? 5 : LENGTH(scenes));
}
