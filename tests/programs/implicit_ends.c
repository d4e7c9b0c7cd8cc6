/* Ends things without the call that names them: memory is freed while mapped, pools are reset or destroyed with their children,
 * and command buffers are reset by being begun or are dropped half recorded. A tool that waits for the explicit call reads freed
 * memory, puts dead objects in a keyframe, or confuses them with the new objects that get their handles. */
#include "words.h"

enum { COUNT = 4 * PAGE_WORDS };

/* Lives from the middle of one frame to the middle of the next, so that a keyframe finds it. */
typedef struct { Buffer buffer; VkCommandPool commands; VkDescriptorPool descriptors; } Generation;

static void end_generation(Generation old) {
    memset(old.buffer.map, 0xee, COUNT * 4); /* a write that nothing will read */
    destroy(old.buffer.memory);              /* still mapped, and before its buffer */
    destroy(old.descriptors);
    destroy(old.commands);
    destroy(old.buffer.handle);
}

static Generation run_generation(Words fresh, Words history) {
    Generation new = {mapped_buffer(COUNT * 4, STORAGE_BUFFER), command_pool(), descriptor_pool()};
    fresh.buffer = new.buffer;
    fresh.set = descriptor_set(new.descriptors, scene.set_layout);
    point_at_buffer(fresh.set, 0, fresh.buffer.handle);
    write_words(fresh, 0, COUNT, 1);

    begin(command_buffer(new.commands, VK_COMMAND_BUFFER_LEVEL_PRIMARY)); /* never ended */
    VkCommandBuffer cb = command_buffer(new.commands, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    begin(cb);
    advance(cb, fresh, step_all(fresh, frame));
    copy_words(cb, fresh, history, frame % 2 * COUNT);
    OK(vkEndCommandBuffer(cb));
    submit(cb);
    wait_fence();
    return new;
}

int main(int argc, char **argv) {
    read_options(argc, argv, NULL);
    open_instance();
    open_scene();
    Words history = device_words(2 * COUNT), counters = device_words(64), fresh = words_in((Buffer){0}, COUNT);
    VkCommandPool reset_commands = kept(CREATE(CommandPool, COMMAND_POOL));
    VkCommandBuffer pooled = command_buffer(reset_commands, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    VkDescriptorPool reset_descriptors = kept(descriptor_pool());
    Generation generation = {0};

    while (next_frame()) {
        if (frame > 1) end_generation(generation);
        generation = run_generation(fresh, history);

        /* The sets swap places each frame, so a handle that comes back names the other buffer. */
        OK(vkResetDescriptorPool(kit.device, reset_descriptors, 0));
        for (uint32_t i = 0; i < 2; i++) {
            Words *words = (i + frame) % 2 ? &history : &counters;
            words->set = descriptor_set(reset_descriptors, scene.set_layout);
            point_at_buffer(words->set, 0, words->buffer.handle);
        }

        OK(vkResetCommandPool(kit.device, reset_commands, frame % 2 ? VK_COMMAND_POOL_RESET_RELEASE_RESOURCES_BIT : 0));
        begin(pooled);
        advance(pooled, counters, step_all(counters, frame));
        OK(vkEndCommandBuffer(pooled));

        VkCommandBuffer cb = begin_frame();
        record_step(cb, counters, step_all(counters, 999)); /* thrown away by the next begin */
        OK(vkEndCommandBuffer(cb));
        begin(cb);
        SHOW_ALL(cb, history, counters);
        end_with_readback(cb);
        finish_frame((Batch){.commands = {pooled, cb}});
    }
    end_generation(generation);
    close_scene();
}
