/* Lets a C or C++ program say which of its GPU work to capture.
 *
 * It drives whichever tool is already in the process, framelens or RenderDoc, and never loads one. With no tool, and
 * on systems other than Linux and Android, every call does nothing. With glibc before 2.34, link with -ldl.
 *
 * SPDX-License-Identifier: MIT OR Apache-2.0 */
#ifndef FRAMELENS_H
#define FRAMELENS_H

#include <stddef.h>
#include <stdint.h>

/* Private: the table of version 1.0.0 of RenderDoc's in-application API. A null device or window stands for any. */
struct framelens_table_ {
    void (*earlier_slots[19])(void);
    void (*begin)(void *device, void *window);
    uint32_t (*is_capturing)(void);
    uint32_t (*end)(void *device, void *window);
};

#ifdef __linux__
#include <dlfcn.h>
#include <string.h>

static inline const struct framelens_table_ *framelens_tool_(void) {
    /* Absence is not remembered: a tool may arrive later, as a layer. */
    static const struct framelens_table_ *found;
    const struct framelens_table_ *table = __atomic_load_n(&found, __ATOMIC_ACQUIRE);
    int (*get_api)(int version, const struct framelens_table_ **out);
    void *library, *symbol;
    if (table) return table;
#ifdef __ANDROID__
    library = dlopen("libVkLayer_GLES_RenderDoc.so", RTLD_NOW | RTLD_NOLOAD);
#else
    library = dlopen("librenderdoc.so", RTLD_NOW | RTLD_NOLOAD);
#endif
    if (!library) return NULL;
    symbol = dlsym(library, "RENDERDOC_GetAPI");
    memcpy(&get_api, &symbol, sizeof get_api); /* ISO C has no cast from data to function pointers. */
    if (!get_api || get_api(10000, &table) != 1) {
        dlclose(library);
        return NULL;
    }
    /* The library stays open, so that the table stays valid. */
    __atomic_store_n(&found, table, __ATOMIC_RELEASE);
    return table;
}
#else
static inline const struct framelens_table_ *framelens_tool_(void) { return NULL; }
#endif

/* 1 if a tool is in the process. One that comes as a Vulkan layer is there only once an instance exists. */
static inline int framelens_is_attached(void) { return framelens_tool_() != NULL; }

/* Begins a capture. Call it after the graphics device has been created. */
static inline void framelens_begin_capture(void) {
    const struct framelens_table_ *tool = framelens_tool_();
    if (tool) tool->begin(NULL, NULL);
}

/* Ends the capture, and returns 1 if the tool made one. */
static inline int framelens_end_capture(void) {
    const struct framelens_table_ *tool = framelens_tool_();
    return tool && tool->end(NULL, NULL) == 1;
}

#endif
