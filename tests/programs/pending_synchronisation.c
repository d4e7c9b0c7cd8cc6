/* Never has an idle queue at the end of a frame. Each frame's last submit waits for a timeline value that the host signals only
 * afterwards, once it has written the memory that the submit reads, and two frames are in flight. A binary semaphore, a fence
 * and an event stay signalled from one frame into the next, and one timeline stays zero until frame 4.
 * A tool that waits for the queue at a submit or a keyframe hangs. One that reads memory only at a submit records the decoy. */
#include "words.h"

enum { COUNT = 64, LATE_FRAME = 4 };

typedef struct { VkCommandBuffer commands; VkFence fence; Buffer readback; Words input; uint32_t expected[CELLS]; } Flight;

static Flight flights[2];

static void land(uint32_t number) {
    Flight *flight = &flights[number % 2];
    wait_and_reset(flight->fence);
    check_picture(number, flight->readback, flight->expected);
}

int main(int argc, char **argv) {
    read_options(argc, argv, NULL);
    open_instance();
    NEED(v12.timelineSemaphore);
    open_scene();
    for (int i = 0; i < 2; i++)
        flights[i] = (Flight){command_buffer(kit.pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY), kept(CREATE(Fence, FENCE)),
            kept_buffer(mapped_buffer(TARGET_BYTES, TRANSFER_BUFFER)), mapped_words(COUNT)};
    Words counters = device_words(COUNT), history = device_words(4 * COUNT);
    VkSemaphore gate = kept(timeline_semaphore()), progress = kept(timeline_semaphore()), late = kept(timeline_semaphore());
    VkSemaphore baton = kept(CREATE(Semaphore, SEMAPHORE));
    VkFence long_signalled = kept(CREATE(Fence, FENCE));
    VkEvent long_set = kept(CREATE(Event, EVENT));
    OK(vkSetEvent(kit.device, long_set));
    submit_batch((Batch){.signals = {{baton}}, .fence = long_signalled});

    while (next_frame()) {
        Flight *flight = &flights[frame % 2];
        OK(vkWaitForFences(kit.device, 1, &long_signalled, VK_TRUE, UINT64_MAX));
        write_words(flight->input, 0, COUNT, 1); /* the decoy */

        VkCommandBuffer cb = flight->commands;
        begin(cb);
        vkCmdWaitEvents(cb, 1, &long_set, VK_PIPELINE_STAGE_HOST_BIT, ALL_STAGES, 0, NULL, 0, NULL, 0, NULL);
        see_host_writes(cb);
        advance(cb, counters, step_all(counters, frame));
        record_copy(cb, flight->input, history, frame % 4 * COUNT);
        begin_pass(cb, VK_SUBPASS_CONTENTS_INLINE);
        draw_words(cb, flight->input, 0, 4);
        show_words(cb, counters, 4, 4);
        draw_words(cb, history, 8, 8);
        vkCmdEndRenderPass(cb);
        read_target(cb, flight->readback);
        OK(vkEndCommandBuffer(cb));
        submit_last_of_frame((Batch){.commands = {cb}, .signals = {{progress, frame}, {baton}}, .fence = flight->fence,
            .waits = {{gate, frame}, {progress, frame - 1}, {baton}, {late, frame >= LATE_FRAME}}});

        if (frame > 1) land(frame - 1);
        write_words(flight->input, 0, COUNT, 2);
        if (frame == LATE_FRAME) signal_from_host(late, 1);
        signal_from_host(gate, frame);

        model_copy(flight->input, history, frame % 4 * COUNT);
        expect_words(flight->input, 0, 4);
        expect_words(history, 8, 8);
        memcpy(flight->expected, expected, sizeof expected);
    }
    land(frame_count);
    close_scene();
}
