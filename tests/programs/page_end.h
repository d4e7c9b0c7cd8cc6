/* Scratch memory for arguments whose size a tool has to work out. It ends at an unreadable page, so reading too much faults. */
#pragma once
#include "verdict.h"
#include <sys/mman.h>
#include <unistd.h>

/* Every call fills the same place with junk again, which also spoils it for a tool that kept the pointer. */
static void *junk_at_page_end(size_t size) {
    static char *end;
    if (!end) {
        size_t page = getpagesize();
        char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        CHECK(pages != MAP_FAILED && !mprotect(pages + page, page, PROT_NONE));
        end = pages + page;
    }
    return memset(end - size, 0xbd, size);
}
