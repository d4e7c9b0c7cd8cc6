/* Writes coherent memory in many ways and flushes only some of the writes, as it may. A tool that takes a flush, an unmap or the
 * recording of a command as the moment to look, or that looks once a frame, misses writes. */
#include "words.h"
#include <pthread.h>

enum { COUNT = 32 * PAGE_WORDS };

static Words large;

/* Neither the buffer nor the mapping starts where the allocation does. */
static void create_large(void) {
    VkBuffer handle = unbound_buffer(COUNT * 4, STORAGE_BUFFER);
    VkMemoryRequirements needs = buffer_needs(handle);
    VkDeviceSize offset = round_up(3 * 256, needs.alignment);
    needs.size += offset;
    Buffer buffer = kept_buffer((Buffer){handle, allocate(needs, HOST_MEMORY, NULL)});
    OK(vkBindBufferMemory(kit.device, handle, buffer.memory, offset));
    buffer.map = memset((char *)map_from(buffer.memory, 256) + offset - 256, 0, COUNT * 4);
    large = words_in(buffer, COUNT);
}

static void write_byte(uint32_t at, uint8_t value) { ((uint8_t *)large.buffer.map)[at] = ((uint8_t *)large.model)[at] = value; }

static void *write_from_thread(void *unused) {
    write_words(large, 20 * PAGE_WORDS + frame % 64 * 8, 8, 1);
    return NULL;
}

static void write_large(void) {
    write_words(large, 0, 64, 2);
    OK(vkFlushMappedMemoryRanges(kit.device, 1,
        &(VkMappedMemoryRange){S(MAPPED_MEMORY_RANGE), NULL, large.buffer.memory, 256, 4096}));
    write_word(large, 1, frame);                                     /* inside the flushed range, after the flush */
    write_words(large, (4 + frame % 8) * PAGE_WORDS, PAGE_WORDS + 7, 3); /* across pages, and left there for later frames */
    write_byte(16 * 4096 + frame % 1000 * 3, frame);
    write_byte(COUNT * 4 - 1, frame);
    write_word(large, 24 * PAGE_WORDS, frame % 2 ? 0xffffffff : 0);  /* back to what it was two frames ago */
    pthread_t thread;
    CHECK(!pthread_create(&thread, NULL, write_from_thread, NULL) && !pthread_join(thread, NULL));
}

int main(int argc, char **argv) {
    read_options(argc, argv, NULL);
    open_instance();
    open_scene();
    create_large();
    Words rewritten = mapped_words(64), earlier = device_words(64), remapped = mapped_words(PAGE_WORDS);
    vkUnmapMemory(kit.device, remapped.buffer.memory);

    while (next_frame()) {
        /* Two submits of one frame see different values at the same place. */
        write_words(rewritten, 0, 64, 4);
        VkCommandBuffer cb = begin_once();
        copy_words(cb, rewritten, earlier, 0);
        run_once(cb);
        write_words(rewritten, 0, 64, 5);

        remapped.buffer.map = map_from(remapped.buffer.memory, 0);
        write_words(remapped, frame % 16 * 64, 50, 6);
        vkUnmapMemory(kit.device, remapped.buffer.memory);

        cb = begin_drawing();
        draw_words(cb, large, 0, 8);
        show_words(cb, rewritten, 8, 2);
        show_words(cb, earlier, 10, 2);
        show_words(cb, remapped, 12, 4);
        vkCmdEndRenderPass(cb);
        end_with_readback(cb);

        write_large(); /* after the commands that read it are recorded */
        expect_words(large, 0, 8);
        finish_frame((Batch){.commands = {cb}});
    }
    close_scene();
}
