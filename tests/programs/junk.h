/* Junk for members that the specification ignores. Each use has a name, so that `--only NAME` and `--without NAME` (both take
 * a list with commas) can find the one that a tool or a driver trips over. */
#pragma once
#include "known_faults.h"

static const char *only_junk, *without_junk = "";
#define JUNK_OPTIONS {"--only", .text = &only_junk}, {"--without", .text = &without_junk}

static int in_list(const char *list, const char *name) {
    size_t length = strlen(name);
    for (const char *at = list; (at = strstr(at, name)); at++)
        if ((at == list || at[-1] == ',') && (!at[length] || at[length] == ',')) return 1;
    return 0;
}

/* A pointer or handle that faults when followed, or `otherwise`. Naming it in --only overrides `except_for`. */
static void *junk_or(const void *otherwise, const char *name, int except_for) {
    int wanted = only_junk ? in_list(only_junk, name) : !running_on(except_for);
    return wanted && !in_list(without_junk, name) ? (void *)0x0badbad0 : (void *)otherwise;
}

static void *junk(const char *name) { return junk_or(NULL, name, 0); }

#define SPOIL(member, name, except_for) (member) = junk_or(member, name, except_for)
