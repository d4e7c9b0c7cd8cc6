/* Draws cell 0 in every frame, and cell 1 only in frame `--at`. That is the fake hardware's draw 1, so one of its faults can
 * strike in the middle of a run. */
#include "scene.h"

int main(int argc, char **argv) {
    int at = 4;
    read_options(argc, argv, (Option[]){{"--at", &at, 1, 1000000}, {0}});
    open_instance();
    open_scene();

    while (next_frame()) {
        VkCommandBuffer cb = begin_drawing();
        vkCmdBindPipeline(cb, VK_PIPELINE_BIND_POINT_GRAPHICS, scene.flat);
        show_cell(cb, 0);
        if (frame == (uint32_t)at) show_cell(cb, 1);
        end_drawing(cb);
    }
    close_scene();
}
