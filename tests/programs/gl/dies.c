/* Ends without any cleanup straight after its last swap: `--how kill` raises SIGKILL, `abort` aborts, and `exit-now` calls
 * _exit(0). Each frame changes a part of a buffer, and shows all of it. */
#include "shaders.h"
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

enum { KILL, ABORT, EXIT_NOW };
enum { PARTS = 8, PART_WORDS = 4 };

int main(int argc, char **argv) {
    int how = EXIT_NOW;
    read_options(argc, argv, (Option[]){{"--how", &how, .choices = (const char *[]){"kill", "abort", "exit-now", NULL}}, {0}});
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    open_core_context();
    uint32_t words[PARTS][PART_WORDS] = {0};
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, bound_buffer(GL_SHADER_STORAGE_BUFFER, sizeof words, words));
    GLuint show = program_of(CELL_VERTICES, BUFFER_DIGEST);

    while (begin_frame()) {
        int part = frame % PARTS;
        fill_words(words[part], PART_WORDS, 1);
        glBufferSubData(GL_SHADER_STORAGE_BUFFER, part * sizeof *words, sizeof *words, words[part]);
        draw_cell(show, frame % CELLS, digest(*words, PARTS * PART_WORDS));
        end_frame();
    }
    if (how == KILL) raise(SIGKILL);
    if (how == ABORT) abort();
    _exit(0);
}
