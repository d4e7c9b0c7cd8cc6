/* Each frame waits for an event that the GPU set at the end of the frame before, as ANGLE does.
 * A tool that starts late without setting the event hangs. */
#include "words.h"

int main(int argc, char **argv) {
    read_options(argc, argv, NULL);
    open_instance();
    open_scene();
    VkEvent events[2] = {kept(CREATE(Event, EVENT)), kept(CREATE(Event, EVENT))};
    Words counters = device_words(64);

    while (next_frame()) {
        VkEvent earlier = events[frame % 2], own = events[1 - frame % 2];
        VkCommandBuffer cb = begin_once();
        if (frame > 1) {
            vkCmdWaitEvents(cb, 1, &earlier, ALL_STAGES, ALL_STAGES, 0, NULL, 0, NULL, 0, NULL);
            vkCmdResetEvent(cb, earlier, ALL_STAGES);
        }
        advance(cb, counters, step_all(counters, frame));
        vkCmdSetEvent(cb, own, ALL_STAGES);
        run_once(cb);

        cb = begin_drawing();
        show_words(cb, counters, 0, 4);
        end_drawing(cb);
    }
    close_scene();
}
