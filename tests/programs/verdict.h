/* How a program ends early. Exit status: 1 a wrong result, 2 a bad option, 3 a failed call, 77 the driver lacks something. */
#pragma once
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { WRONG_RESULT = 1, BAD_OPTION = 2, FAILED_CALL = 3, UNSUPPORTED = 77 };

__attribute__((noreturn, format(printf, 2, 3)))
static void quit(int status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    exit(status);
}

#define CHECK(condition) do { \
    if (!(condition)) quit(WRONG_RESULT, "%s:%d: expected %s", __FILE__, __LINE__, #condition); } while (0)

static double now_us(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec * 1e6 + t.tv_nsec / 1e3;
}

/* Spins, but gives up after ten seconds so that a broken tool fails a test and does not hang it. */
#define SPIN_UNTIL(condition) do { \
    for (double began_ = now_us(); !(condition);) \
        if (now_us() - began_ > 10e6) quit(WRONG_RESULT, "%s:%d: never saw %s", __FILE__, __LINE__, #condition); \
} while (0)
