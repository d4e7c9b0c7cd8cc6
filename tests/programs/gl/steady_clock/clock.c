/* Preloaded, it makes a program repeat its pixels: each time that the program itself reads the clock, 4 ms have passed.
 * Libraries, and so drivers and tools, get the real time and do not move the program's. */
#include "verdict.h"
#include <link.h>
#include <sys/syscall.h>
#include <unistd.h>

int clock_gettime(clockid_t clock, struct timespec *time) {
    static long steps;
    struct link_map *caller;
    int is_program = dladdr1(__builtin_return_address(0), &(Dl_info){0}, (void **)&caller, RTLD_DL_LINKMAP) && !*caller->l_name;
    if (!is_program) return syscall(SYS_clock_gettime, clock, time);
    steps++;
    *time = (struct timespec){1000 + steps / 250, steps % 250 * 4000000};
    return 0;
}

/* Programs seed their random numbers with it. */
time_t time(time_t *also) { return also ? *also = 1000 : 1000; }
