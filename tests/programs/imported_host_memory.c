/* Imports its own memory with VK_EXT_external_memory_host and never calls vkMapMemory on it. One import lasts, holds data from
 * before the import, and is written by both the CPU and the GPU; another lasts one frame, as a video player's does.
 * A tool that watches only mappings misses all of it, and the pointer means nothing at replay. */
#include "words.h"
#include <sys/mman.h>
#include <unistd.h>

#define HOST_POINTER VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT
enum { COUNT = 16 * PAGE_WORDS, BYTES = COUNT * 4 };

static Buffer import_copy_of(const uint32_t *contents) {
    Buffer buffer = {.map = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)};
    CHECK(buffer.map != MAP_FAILED);
    memcpy(buffer.map, contents, BYTES);
    buffer.handle = CREATE(Buffer, BUFFER,
        &(VkExternalMemoryBufferCreateInfo){S(EXTERNAL_MEMORY_BUFFER_CREATE_INFO), NULL, HOST_POINTER},
        .size = BYTES, .usage = STORAGE_BUFFER);
    VkMemoryHostPointerPropertiesEXT pointer = {S(MEMORY_HOST_POINTER_PROPERTIES_EXT)};
    OK(DEVICE_FUNCTION(vkGetMemoryHostPointerPropertiesEXT)(kit.device, HOST_POINTER, buffer.map, &pointer));
    int type = memory_type(pointer.memoryTypeBits & buffer_needs(buffer.handle).memoryTypeBits, HOST_MEMORY, 0);
    buffer.memory = allocate_type(BYTES, type,
        &(VkImportMemoryHostPointerInfoEXT){S(IMPORT_MEMORY_HOST_POINTER_INFO_EXT), NULL, HOST_POINTER, buffer.map});
    OK(vkBindBufferMemory(kit.device, buffer.handle, buffer.memory, 0));
    return buffer;
}

static void import_into(Words *words, uint32_t salt) {
    invent_words(words->model, 0, COUNT, salt);
    words->buffer = import_copy_of(words->model);
    point_at_buffer(words->set, 0, words->buffer.handle);
}

/* The memory is the program's again once it is freed, and still holds what was written. */
static void release(Words words) {
    destroy_buffer(words.buffer);
    check_mapping(words);
    memset(words.buffer.map, 0xee, BYTES);
    CHECK(!munmap(words.buffer.map, BYTES));
}

int main(int argc, char **argv) {
    read_options(argc, argv, NULL);
    open_instance();
    need_extension("VK_EXT_external_memory_host", NULL);
    VkPhysicalDeviceExternalMemoryHostPropertiesEXT host = {S(PHYSICAL_DEVICE_EXTERNAL_MEMORY_HOST_PROPERTIES_EXT)};
    query_properties(&host);
    if (host.minImportedHostPointerAlignment > (VkDeviceSize)getpagesize())
        quit(UNSUPPORTED, "imports need more than page alignment");
    open_scene();
    Words lasting = words_in((Buffer){0}, COUNT), passing = words_in((Buffer){0}, COUNT);
    import_into(&lasting, 1);

    while (next_frame()) {
        import_into(&passing, 2);
        write_words(lasting, frame % 8 * PAGE_WORDS + 500, PAGE_WORDS, 3);
        VkCommandBuffer cb = begin_frame();
        advance(cb, lasting, (Step){4 * PAGE_WORDS, 3, 3 * PAGE_WORDS, frame});
        advance(cb, passing, (Step){0, 1, 64, frame});
        SHOW_ALL(cb, lasting, passing);
        end_frame(cb);
        check_mapping(lasting);
        release(passing);
    }
    release(lasting);
    close_scene();
}
