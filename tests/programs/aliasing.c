/* Puts resources over each other in one allocation. Two buffers overlap, and each is written through the other. An optimal image
 * and a buffer take turns in the same memory, and at the buffer's turn the CPU writes zeros there. A tool that gives each
 * resource its own memory loses the overlap; one that compares with its last copy sees zeros over zeros and records nothing;
 * one that restores the buffer over the image in a keyframe spoils the image. */
#include "words.h"

enum { COUNT = 4 * PAGE_WORDS, IMAGE_SIZE = 64, TEXELS = IMAGE_SIZE * IMAGE_SIZE };

static Words lower, upper, under_image, image_copy, staging;
static VkImage image;

/* The second half of `lower` is the first half of `upper`, in their models too. */
static void create_overlapping_buffers(void) {
    VkBuffer handles[2] = {unbound_buffer(COUNT * 4, STORAGE_BUFFER), unbound_buffer(COUNT * 4, STORAGE_BUFFER)};
    VkMemoryRequirements needs = buffer_needs(handles[0]);
    if (COUNT * 2 % needs.alignment) quit(UNSUPPORTED, "the driver aligns buffers too coarsely");
    needs.size += COUNT * 2;
    VkDeviceMemory memory = kept(allocate(needs, DEVICE_MEMORY, NULL));
    for (int i = 0; i < 2; i++) {
        OK(vkBindBufferMemory(kit.device, kept(handles[i]), memory, i * COUNT * 2));
        zero_on_gpu(handles[i]);
    }
    static uint32_t model[COUNT * 3 / 2];
    lower = words_in((Buffer){handles[0]}, COUNT);
    upper = words_in((Buffer){handles[1]}, COUNT);
    lower.model = model;
    upper.model = model + COUNT / 2;
}

/* Where no mappable type takes optimal images, the zeros go through a staging buffer. */
static void create_image_over_buffer(int staged) {
    image = unbound_image(describe_image(IMAGE_SIZE, TRANSFER_IMAGE));
    VkBuffer handle = unbound_buffer(TEXELS * 4, STORAGE_BUFFER);
    VkMemoryRequirements for_image = image_needs(image), for_buffer = buffer_needs(handle);
    uint32_t types = for_image.memoryTypeBits & for_buffer.memoryTypeBits;
    int mappable = staged ? -1 : memory_type(types, HOST_MEMORY, 0);
    VkDeviceSize size = for_image.size > for_buffer.size ? for_image.size : for_buffer.size;
    Buffer buffer = kept_buffer((Buffer){handle, allocate_type(size, mappable < 0 ? memory_type(types, 0, 0) : mappable, NULL)});
    OK(vkBindImageMemory(kit.device, kept(image), buffer.memory, 0));
    OK(vkBindBufferMemory(kit.device, handle, buffer.memory, 0));
    if (mappable < 0) {
        staging = mapped_words(TEXELS);
    } else {
        buffer.map = map_from(buffer.memory, 0);
        memset(buffer.map, 0, size);
    }
    under_image = words_in(buffer, TEXELS);
}

static void write_zeros(Words words) {
    memset(words.buffer.map, 0, TEXELS * 4);
    memset(words.model, 0, TEXELS * 4);
    write_word(words, frame % TEXELS, frame);
}

/* Hands the memory to the image, which keeps it into the next frame. */
static uint32_t paint(VkCommandBuffer cb) {
    barrier(cb);
    paint_image(cb, image, frame_colour(0), VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
    return frame_colour(0);
}

int main(int argc, char **argv) {
    int staged = 0;
    read_options(argc, argv, (Option[]){{"--staged", &staged, 0, 1}, {0}});
    open_instance();
    open_scene();
    create_overlapping_buffers();
    create_image_over_buffer(staged);
    image_copy = device_words(TEXELS);
    VkCommandBuffer cb = begin_once();
    uint32_t painted = paint(cb);
    run_once(cb);

    while (next_frame()) {
        cb = begin_once();
        copy_image_out(cb, image, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, IMAGE_SIZE, image_copy.buffer.handle);
        for (int i = 0; i < TEXELS; i++) image_copy.model[i] = OPAQUE(painted);
        run_once(cb);

        cb = begin_frame();
        write_zeros(staging.count ? staging : under_image);
        if (staging.count) copy_words(cb, staging, under_image, 0);
        advance(cb, lower, step_all(lower, frame));
        advance(cb, upper, step_all(upper, 100 * frame));
        SHOW_ALL(cb, lower, upper, image_copy, under_image);
        painted = paint(cb);
        end_frame(cb);
    }
    close_scene();
}
