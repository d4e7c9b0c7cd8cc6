/* Handles SIGSEGV itself, as a garbage collector does, and writes mapped memory from its handler and with all signals blocked.
 * A tool that tracks writes by faults steals the program's faults, hands it faults that are not its own, or is killed. */
#include "words.h"
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

enum { GUARD_BYTES = 4096 };

static Words words;
static volatile char *guard;
static volatile sig_atomic_t faults;

static void on_fault(int signal, siginfo_t *fault, void *context) {
    if (fault->si_addr != guard) {
        static const char message[] = "the handler got a fault that is not the program's\n";
        (void)!write(STDERR_FILENO, message, sizeof message - 1);
        _exit(WRONG_RESULT);
    }
    mprotect((void *)guard, GUARD_BYTES, PROT_READ | PROT_WRITE);
    write_words(words, (4 + frame % 4) * PAGE_WORDS, 16, 1);
    faults++;
}

static struct sigaction install_handler(void) {
    struct sigaction before;
    CHECK(!sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK}, &before));
    return before;
}

static void fault_on_guard(void) {
    CHECK(!mprotect((void *)guard, GUARD_BYTES, PROT_NONE));
    *guard = 1;
    __atomic_signal_fence(__ATOMIC_SEQ_CST); /* the handler has changed the model */
    CHECK(faults == (sig_atomic_t)frame);
}

static void write_with_signals_blocked(void) {
    sigset_t all, before;
    sigfillset(&all);
    CHECK(!pthread_sigmask(SIG_BLOCK, &all, &before));
    write_words(words, (8 + frame % 8) * PAGE_WORDS, 16, 2);
    CHECK(!pthread_sigmask(SIG_SETMASK, &before, NULL));
}

int main(int argc, char **argv) {
    static char handler_stack[1 << 16];
    read_options(argc, argv, NULL);
    guard = mmap(NULL, GUARD_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(guard != MAP_FAILED && !sigaltstack(&(stack_t){handler_stack, 0, sizeof handler_stack}, NULL));
    install_handler();
    open_instance();
    open_scene();
    words = mapped_words(16 * PAGE_WORDS);

    while (next_frame()) {
        /* Frame 1 runs with a handler that is older than the tool, the others with one that is newer. */
        if (frame > 1) CHECK(install_handler().sa_sigaction == on_fault);
        write_words(words, frame % 4 * PAGE_WORDS, 16, 3);
        fault_on_guard();
        write_with_signals_blocked();
        VkCommandBuffer cb = begin_frame();
        SHOW_ALL(cb, words);
        end_frame(cb);
    }
    close_scene();
    munmap((void *)guard, GUARD_BYTES);
}
