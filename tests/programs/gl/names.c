/* Leans on everything that a driver chooses and another may choose differently: names of each kind, which are also deleted and
 * given again; names that the program picks itself, which a replay's driver may have given to something else; the locations of
 * uniforms, of their elements and of attributes; and the indices of blocks. Each is asked for once, at the start,
 * and one of each is printed. */
#include "shaders.h"

static const char *const VERTICES = GLSL(
    in vec2 corner; in vec2 shift; in vec3 tint; out vec3 given;
    void main() { gl_Position = vec4(corner + shift, 0, 1); given = tint; });

static const char *const FRAGMENTS = GLSL(
    struct Light { float unused; vec3 colours[2]; };
    uniform int source; uniform vec3 palette[3]; uniform Light lights[2]; uniform sampler2D image; uniform mat3 columns;
    uniform First { vec3 first; }; uniform Second { vec3 second; };
    in vec3 given; out vec4 shown;
    void main() {
        vec3 sources[] = {given, palette[0], palette[1], palette[2], lights[1].colours[1], first, second, texture(image, vec2(0)).rgb,
            columns[2]};
        shown = vec4(sources[source], 1);
    });

enum { GIVEN, PALETTE, LIGHT = 4, FIRST, SECOND, IMAGE, COLUMN, UNIT = 3 };

static GLint source, shift;

static void draw_from(int which, int cell, uint32_t colour) {
    glUniform1i(source, which);
    glVertexAttrib2f(shift, corner_x(cell, 0), corner_y(cell, 0));
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    expected[cell] = colour;
}

static void fill_texture(GLuint name, uint32_t colour) {
    glBindTexture(GL_TEXTURE_2D, name);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, &(uint32_t){rgba(colour)});
}

static void bind_block(GLuint program, const char *name, int binding, uint32_t colour) {
    glUniformBlockBinding(program, glGetUniformBlockIndex(program, name), binding);
    glBindBufferBase(GL_UNIFORM_BUFFER, binding, bound_buffer(GL_UNIFORM_BUFFER, 16, (float[]){FRACTIONS(colour), 0}));
}

/* Draws to a renderbuffer under a query, and copies it to the bound texture if the query passed. */
static void fill_by_rendering(uint32_t colour) {
    GLuint framebuffer = GENERATE(Framebuffers), target = GENERATE(Renderbuffers), query = GENERATE(Queries);
    glBindRenderbuffer(GL_RENDERBUFFER, target);
    glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, 1, 1);
    glBeginQuery(GL_SAMPLES_PASSED, query), draw_from(FIRST, 15, expected[FIRST]), glEndQuery(GL_SAMPLES_PASSED);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, target);
    glBeginConditionalRender(query, GL_QUERY_WAIT), clear_to(colour), glEndConditionalRender();
    glCopyTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 0, 0, 1, 1);
    glDeleteFramebuffers(1, &framebuffer), glDeleteRenderbuffers(1, &target), glDeleteQueries(1, &query);
}

int main(int argc, char **argv) {
    read_options(argc, argv, NULL);
    open_context(COMPATIBILITY);
    uint32_t lasting[CELLS];
    fill_words(lasting, CELLS, 0);
    GLuint program = program_of(VERTICES, FRAGMENTS);
    glUseProgram(program);
    source = glGetUniformLocation(program, "source"), shift = glGetAttribLocation(program, "shift");
    GLint corner = glGetAttribLocation(program, "corner"), tint = glGetProgramResourceLocation(program, GL_PROGRAM_INPUT, "tint");
    GLint palette = glGetUniformLocation(program, "palette"), columns = glGetProgramResourceLocation(program, GL_UNIFORM, "columns");
    GLint light = glGetUniformLocation(program, "lights[1].colours[1]");
    glUniform3f(palette, FRACTIONS(lasting[PALETTE]));
    glUniform1i(glGetUniformLocation(program, "image"), UNIT);
    bind_block(program, "First", 2, lasting[FIRST]), bind_block(program, "Second", 1, lasting[SECOND]);
    glBindVertexArray(GENERATE(VertexArrays));
    bound_buffer(GL_ARRAY_BUFFER, 32, (float[]){0, 0, .5, 0, 0, -.5, .5, -.5});
    glVertexAttribPointer(corner, 2, GL_FLOAT, GL_FALSE, 0, NULL), glEnableVertexAttribArray(corner);
    glActiveTexture(GL_TEXTURE0 + UNIT);
    GLuint sampler = GENERATE(Samplers), given = GENERATE(Textures);
    glSamplerParameteri(sampler, GL_TEXTURE_MIN_FILTER, GL_NEAREST), glBindSampler(UNIT, sampler);
    fill_texture(given, lasting[IMAGE]);
    GLuint picked = given == 1 ? 2 : 1;
    fill_texture(picked, lasting[9]);
    GLuint passing = GENERATE(Textures);
    printf("%u %u %d %d %u\n", program, given, source, corner + 16 * shift + 256 * tint, glGetUniformBlockIndex(program, "First"));

    while (begin_frame()) {
        glVertexAttrib3f(tint, FRACTIONS(frame_colour(GIVEN)));
        /* Programs count on the elements of an array having neighbouring locations. */
        glUniform3fv(palette + 1, 2, (float[]){FRACTIONS(frame_colour(PALETTE + 1)), FRACTIONS(frame_colour(PALETTE + 2))});
        glProgramUniform3f(program, light, FRACTIONS(frame_colour(LIGHT)));
        glUniformMatrix3fv(columns, 1, GL_FALSE, (float[]){0, 0, 0, 0, 0, 0, FRACTIONS(frame_colour(COLUMN))});
        glUniform1i(-1, 7);
        glBindTexture(GL_TEXTURE_2D, given);
        for (int which = 0; which <= COLUMN; which++) {
            int lasts = which == PALETTE || (which >= FIRST && which <= IMAGE);
            draw_from(which, which, lasts ? lasting[which] : frame_colour(which));
        }
        glBindTextures(UNIT, 1, &picked), draw_from(IMAGE, 9, lasting[9]);

        glDeleteTextures(1, &passing);
        fill_texture(passing = GENERATE(Textures), frame_colour(10)), draw_from(IMAGE, 10, frame_colour(10));
        fill_by_rendering(frame_colour(11)), draw_from(IMAGE, 11, frame_colour(11));
        end_frame();
    }
    close_context();
}
