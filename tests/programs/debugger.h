/* RenderDoc's in-application API, where a debugger offers it. */
#pragma once
#include "verdict.h"

enum { CAPTURE_COUNT = 13, TRIGGER_CAPTURE = 15, START_CAPTURE = 19, IS_CAPTURING = 20, END_CAPTURE = 21, DISCARD_CAPTURE = 24 };

/* Calls a slot of the table with no device and no window. Gives -1 with no debugger. */
static int ask_debugger(int slot) {
    void *library = dlopen("librenderdoc.so", RTLD_NOW | RTLD_NOLOAD), **table;
    int (*get_api)(int, void ***) = library ? dlsym(library, "RENDERDOC_GetAPI") : NULL;
    return get_api && get_api(10400, &table) ? ((int (*)(void *, void *))table[slot])(NULL, NULL) : -1;
}
