/* Maps memory that is both device-local and host-visible, and writes a little of it each frame; the GPU writes some too. On a
 * discrete GPU such a mapping is very slow to read and cannot be watched through the kernel. A tool that shadows it has to carry
 * writes both ways, and one that scans it finds nothing. */
#include "words.h"

enum { COUNT = 16 * PAGE_WORDS, ALLOCATION_BYTES = 16 << 20, FIRST_RESULT = 8 * PAGE_WORDS, RESULTS = 64 };

int main(int argc, char **argv) {
    read_options(argc, argv, NULL);
    open_instance();
    open_scene();
    VkBuffer handle = unbound_buffer(COUNT * 4, STORAGE_BUFFER);
    int type = memory_type(buffer_needs(handle).memoryTypeBits, DEVICE_MEMORY | HOST_MEMORY, 0);
    Buffer buffer = kept_buffer((Buffer){handle, allocate_type(ALLOCATION_BYTES, type, NULL)});
    OK(vkBindBufferMemory(kit.device, handle, buffer.memory, ALLOCATION_BYTES / 2));
    buffer.map = (char *)map_from(buffer.memory, 0) + ALLOCATION_BYTES / 2;
    Words words = words_in(buffer, COUNT);
    write_words(words, 0, COUNT, 1);

    while (next_frame()) {
        write_words(words, frame % 7 * PAGE_WORDS + 100, PAGE_WORDS, 2);
        write_word(words, FIRST_RESULT + RESULTS, frame); /* in the page that the GPU writes */
        VkCommandBuffer cb = begin_frame();
        advance(cb, words, (Step){FIRST_RESULT, 1, RESULTS, frame});
        SHOW_ALL(cb, words);
        end_frame(cb);
        CHECK(!memcmp(mapped(words) + FIRST_RESULT, words.model + FIRST_RESULT, RESULTS * 4));
    }
    close_scene();
}
