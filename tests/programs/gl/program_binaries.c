/* Keeps a program's binary as engines do: in memory, and with `--cache FILE` for later runs. It compiles from source whenever
 * the driver has no binary to give or refuses one, and prints how its first program was made. */
#include "shaders.h"

static struct { GLenum format; GLsizei length; char bytes[1 << 20]; } binary;

static GLuint load_or_compile(const char **how) {
    GLuint program = glCreateProgram();
    GLint formats;
    glGetIntegerv(GL_NUM_PROGRAM_BINARY_FORMATS, &formats);
    if (formats && binary.length) glProgramBinary(program, binary.format, binary.bytes, binary.length);
    *how = is_linked(program) ? "loaded" : "compiled";
    if (is_linked(program)) return program;
    attach(program, GL_VERTEX_SHADER, CELL_VERTICES), attach(program, GL_FRAGMENT_SHADER, FLAT_COLOUR);
    glProgramParameteri(program, GL_PROGRAM_BINARY_RETRIEVABLE_HINT, GL_TRUE);
    linked(program);
    if (formats) glGetProgramBinary(program, sizeof binary.bytes, &binary.length, &binary.format, binary.bytes);
    return program;
}

int main(int argc, char **argv) {
    const char *cache = NULL, *how;
    read_options(argc, argv, (Option[]){{"--cache", .text = &cache}, {0}});
    open_core_context();
    FILE *file = cache ? fopen(cache, "rb") : NULL;
    if (file) CHECK(fread(&binary, sizeof binary, 1, file) == 1 && !fclose(file));
    GLuint first = load_or_compile(&how);
    puts(how);
    if (cache) CHECK((file = fopen(cache, "wb")) && fwrite(&binary, sizeof binary, 1, file) == 1 && !fclose(file));
    GLuint second = load_or_compile(&how);
    uint32_t lasting = frame_colour(1);
    glProgramUniform3f(second, glGetUniformLocation(second, "colour"), FRACTIONS(lasting));

    while (begin_frame()) {
        draw_flat(first, 0, frame_colour(0));
        draw_cell(second, 1, lasting);
        GLuint passing = load_or_compile(&how);
        draw_flat(passing, 2, frame_colour(2));
        glDeleteProgram(passing);
        end_frame();
    }
    close_context();
}
