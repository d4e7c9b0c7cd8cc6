/* Asks for a capture with the queue labels that DXVK uses: from before frame `--begin` until after frame `--end`. `--stray-end`
 * also ends one after that frame, when none has begun. */
#include "scene.h"

static void label_if(int wanted_frame, const char *text) {
    if (frame != (uint32_t)wanted_frame) return;
    INSTANCE_FUNCTION(vkQueueInsertDebugUtilsLabelEXT)(kit.queue, &(VkDebugUtilsLabelEXT){S(DEBUG_UTILS_LABEL_EXT), NULL, text});
}

int main(int argc, char **argv) {
    int first = 0, last = 0, stray_end = 0;
    read_options(argc, argv,
        (Option[]){{"--begin", &first, 1, 1000000}, {"--end", &last, 1, 1000000}, {"--stray-end", &stray_end, 1, 1000000}, {0}});
    need_instance_extension(VK_EXT_DEBUG_UTILS_EXTENSION_NAME);
    open_instance();
    open_scene();

    while (next_frame()) {
        label_if(first, "capture-marker,begin_capture");
        VkCommandBuffer cb = begin_drawing();
        vkCmdBindPipeline(cb, VK_PIPELINE_BIND_POINT_GRAPHICS, scene.flat);
        show_cell(cb, frame % CELLS);
        end_drawing(cb);
        label_if(last, "capture-marker,end_capture");
        label_if(stray_end, "capture-marker,end_capture");
    }
    close_scene();
}
