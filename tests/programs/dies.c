/* Ends without any cleanup straight after its last frame is waited for and checked: `--how kill` raises SIGKILL, `abort` aborts,
 * and `exit-now` calls _exit(0). A tool that finishes its file in a destructor, at vkDestroyDevice or on a thread that lags
 * behind loses frames that were complete. */
#include "words.h"
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

enum { KILL, ABORT, EXIT_NOW };

int main(int argc, char **argv) {
    int how = EXIT_NOW;
    read_options(argc, argv, (Option[]){{"--how", &how, .choices = (const char *[]){"kill", "abort", "exit-now", NULL}}, {0}});
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    open_instance();
    open_scene();
    Words words = mapped_words(16 * PAGE_WORDS);

    while (next_frame()) {
        write_words(words, frame % 16 * PAGE_WORDS, PAGE_WORDS, 1);
        VkCommandBuffer cb = begin_frame();
        SHOW_ALL(cb, words);
        end_frame(cb);
    }
    if (how == KILL) raise(SIGKILL);
    if (how == ABORT) abort();
    _exit(0);
}
