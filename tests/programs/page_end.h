/* Scratch memory for arguments whose size a tool has to work out. It ends at an unreadable page, so reading too much faults. */
#pragma once
#include "verdict.h"
#include <sys/mman.h>
#include <unistd.h>

static void *at_page_edge(size_t bytes) {
    size_t page = getpagesize(), room = (bytes + page - 1) / page * page;
    char *start = mmap(NULL, room + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(start != MAP_FAILED && !mprotect(start + page, room, PROT_READ | PROT_WRITE));
    return start + page + room - bytes;
}

/* Every call fills the same place with junk again, which also spoils it for a tool that kept the pointer. */
static void *junk_at_page_end(size_t size) {
    static char *end;
    if (!end) end = (char *)at_page_edge(1) + 1;
    return memset(end - size, 0xbd, size);
}
