/* The command line: pairs of a name and a value. Every program takes --frames and --picture. */
#pragma once
#include "verdict.h"

#define LENGTH(array) (sizeof(array) / sizeof *(array))

/* Sets `text`, or sets `number` to a value from `least` to `most`, or to an index into the NULL-terminated `choices`. */
typedef struct { const char *name; int *number, least, most; const char *const *choices; const char **text; } Option;

static int frame_count = 6;
static const char *picture_path;

static int set_option(const Option *option, const char *value) {
    if (option->text) {
        *option->text = value;
        return 1;
    }
    if (option->choices) {
        for (*option->number = 0; option->choices[*option->number]; ++*option->number)
            if (!strcmp(value, option->choices[*option->number])) return 1;
        return 0;
    }
    char *end;
    long number = strtol(value, &end, 10);
    *option->number = number;
    return *value && !*end && number >= option->least && number <= option->most;
}

static const Option *find_option(const Option *options, const char *name) {
    for (; options && options->name; options++)
        if (!strcmp(options->name, name)) return options;
    return NULL;
}

/* `own` is NULL or ends with an empty option. */
static void read_options(int argc, char **argv, const Option *own) {
    const Option shared[] = {{"--frames", &frame_count, 1, 1000000}, {"--picture", .text = &picture_path}, {0}};
    for (int i = 1; i < argc; i += 2) {
        const Option *option = find_option(own, argv[i]) ?: find_option(shared, argv[i]);
        if (!option) quit(BAD_OPTION, "unknown option %s", argv[i]);
        if (i + 1 == argc || !set_option(option, argv[i + 1])) quit(BAD_OPTION, "bad value for %s", argv[i]);
    }
}
