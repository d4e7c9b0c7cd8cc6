/* The CPU and the GPU write the same mapped pages. A tool that stores whole pages replays the GPU's old results as if the CPU had
 * written them, and one that compares with a copy from before the GPU's writes misses a CPU write that restores an old value. */
#include "words.h"

enum { COUNT = PAGE_WORDS, IMAGE_SIZE = 20, TEXELS = IMAGE_SIZE * IMAGE_SIZE, RESET_VALUE = 7 };

static struct { VkImage handle; VkSubresourceLayout layout; char *map; Words copy; } linear;

static uint32_t *linear_texel(uint32_t i) {
    return (uint32_t *)(linear.map + linear.layout.offset + i / IMAGE_SIZE * linear.layout.rowPitch) + i % IMAGE_SIZE;
}

/* Its first contents come from the CPU, through the preinitialised layout. */
static void create_linear_image(void) {
    VkImageCreateInfo info = describe_image(IMAGE_SIZE, TRANSFER_IMAGE);
    info.tiling = VK_IMAGE_TILING_LINEAR;
    info.initialLayout = VK_IMAGE_LAYOUT_PREINITIALIZED;
    linear.handle = unbound_image(info);
    VkMemoryRequirements needs = image_needs(linear.handle);
    VkDeviceMemory memory = kept(allocate_type(needs.size, memory_type(needs.memoryTypeBits, HOST_MEMORY, 0), NULL));
    OK(vkBindImageMemory(kit.device, kept(linear.handle), memory, 0));
    vkGetImageSubresourceLayout(kit.device, linear.handle, &(VkImageSubresource){VK_IMAGE_ASPECT_COLOR_BIT}, &linear.layout);
    linear.map = map_from(memory, 0);
    linear.copy = device_words(TEXELS);
    for (uint32_t i = 0; i < TEXELS; i++) *linear_texel(i) = linear.copy.model[i] = mix(i);
    VkCommandBuffer cb = begin_once();
    transition(cb, linear.handle, VK_IMAGE_LAYOUT_PREINITIALIZED, VK_IMAGE_LAYOUT_GENERAL);
    barrier(cb);
    run_once(cb);
}

/* The GPU writes the left half of a row and the CPU the right half. */
static void write_linear_row(VkCommandBuffer cb, Words source) {
    uint32_t row = frame % IMAGE_SIZE, first = row * IMAGE_SIZE, half = IMAGE_SIZE / 2;
    vkCmdCopyBufferToImage(cb, source.buffer.handle, linear.handle, VK_IMAGE_LAYOUT_GENERAL, 1,
        &(VkBufferImageCopy){.imageSubresource = LEVEL0, .imageOffset = {0, row}, .imageExtent = {half, 1, 1}});
    memcpy(linear.copy.model + first, source.model, half * 4);
    for (uint32_t i = first + half; i < first + IMAGE_SIZE; i++) *linear_texel(i) = linear.copy.model[i] = frame_colour(i);
    copy_image_out(cb, linear.handle, VK_IMAGE_LAYOUT_GENERAL, IMAGE_SIZE, linear.copy.buffer.handle);
}

/* The mapping first exists after the GPU's writes are done, and the CPU then changes one word of it. */
static void visit_after_wait(Words words) {
    words.buffer.map = map_from(words.buffer.memory, 0);
    check_mapping(words);
    write_word(words, frame % COUNT, frame_colour(0));
    vkUnmapMemory(kit.device, words.buffer.memory);
}

int main(int argc, char **argv) {
    read_options(argc, argv, NULL);
    open_instance();
    open_scene();
    Words interleaved = mapped_words(COUNT), counter = mapped_words(4), seldom_mapped = mapped_words(COUNT);
    vkUnmapMemory(kit.device, seldom_mapped.buffer.memory);
    create_linear_image();

    while (next_frame()) {
        /* The GPU owns the even words. The CPU writes the byte just after each of them, and every other time the byte before. */
        for (uint32_t i = 1; i < COUNT; i += 2) {
            uint32_t byte = i * 4 + (frame % 2 ? 0 : 3);
            ((uint8_t *)interleaved.buffer.map)[byte] = ((uint8_t *)interleaved.model)[byte] = frame_colour(i);
        }
        write_word(counter, 0, RESET_VALUE);

        VkCommandBuffer cb = begin_frame();
        advance(cb, interleaved, (Step){0, 2, COUNT / 2, frame});
        advance(cb, counter, (Step){0, 1, 1, frame});
        advance(cb, seldom_mapped, step_all(seldom_mapped, frame));
        write_linear_row(cb, interleaved);
        SHOW_ALL(cb, interleaved, counter, seldom_mapped, linear.copy);
        end_frame(cb);

        check_mapping(interleaved);
        check_mapping(counter);
        visit_after_wait(seldom_mapped);
        for (uint32_t i = 0; i < TEXELS; i++) CHECK(*linear_texel(i) == linear.copy.model[i]);
    }
    close_scene();
}
