/* Uses memory that needs flushes and invalidations, where the driver has any; elsewhere the same calls are legal and idle. The
 * mapping starts inside the allocation, and ranges count from the allocation. A tool must take a write at its flush, flush again
 * at replay, invalidate before it reads, and never flush stale bytes over what the GPU wrote. */
#include "words.h"

/* A block is a whole number of atoms on every driver. */
enum { BLOCK_WORDS = 64, BLOCK_BYTES = BLOCK_WORDS * 4, BLOCKS = 32, COUNT = BLOCKS * BLOCK_WORDS, FIRST_GPU_BLOCK = 16 };

static Words words;
static VkDeviceSize start;

static VkMappedMemoryRange blocks(uint32_t first, uint32_t count) {
    return (VkMappedMemoryRange){S(MAPPED_MEMORY_RANGE), NULL, words.buffer.memory, start + first * BLOCK_BYTES,
        first + count == BLOCKS ? VK_WHOLE_SIZE : count * BLOCK_BYTES};
}

static VkMappedMemoryRange write_blocks(uint32_t first, uint32_t count) {
    write_words(words, first * BLOCK_WORDS, count * BLOCK_WORDS, 1);
    return blocks(first, count);
}

static void create_words(void) {
    VkBuffer handle = unbound_buffer(COUNT * 4, STORAGE_BUFFER);
    VkMemoryRequirements needs = buffer_needs(handle);
    int type = memory_type(needs.memoryTypeBits, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT, VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    if (type < 0) type = memory_type(needs.memoryTypeBits, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT, 0);
    start = round_up(BLOCK_BYTES, needs.alignment);
    Buffer buffer = kept_buffer((Buffer){handle, allocate_type(start + needs.size, type, NULL)});
    OK(vkBindBufferMemory(kit.device, handle, buffer.memory, start));
    buffer.map = map_from(buffer.memory, start);
    words = words_in(buffer, COUNT);
    VkMappedMemoryRange all = write_blocks(0, BLOCKS);
    OK(vkFlushMappedMemoryRanges(kit.device, 1, &all));
}

int main(int argc, char **argv) {
    read_options(argc, argv, NULL);
    open_instance();
    open_scene();
    create_words();
    Step on_gpu = {FIRST_GPU_BLOCK * BLOCK_WORDS, 1, 8 * BLOCK_WORDS};

    while (next_frame()) {
        VkMappedMemoryRange written[] = {write_blocks(frame % 12, 2), write_blocks(BLOCKS - 1, 1)};
        OK(vkFlushMappedMemoryRanges(kit.device, LENGTH(written), written));

        /* Two submits change the GPU's blocks, and the CPU flushes their neighbour in between without having invalidated. */
        on_gpu.addend = frame;
        VkCommandBuffer cb = begin_once();
        advance(cb, words, on_gpu);
        run_once(cb);
        VkMappedMemoryRange neighbour = write_blocks(FIRST_GPU_BLOCK - 1, 1);
        OK(vkFlushMappedMemoryRanges(kit.device, 1, &neighbour));
        cb = begin_frame();
        advance(cb, words, on_gpu);
        SHOW_ALL(cb, words);
        end_frame(cb);

        VkMappedMemoryRange results = blocks(FIRST_GPU_BLOCK, 8);
        OK(vkInvalidateMappedMemoryRanges(kit.device, 1, &results));
        check_mapping(words);

        /* One word of a result changes; the flush takes the rest of its block along. */
        write_word(words, on_gpu.first + frame % BLOCK_WORDS, frame);
        VkMappedMemoryRange patched = blocks(FIRST_GPU_BLOCK, 1);
        OK(vkFlushMappedMemoryRanges(kit.device, 1, &patched));
    }
    close_scene();
}
