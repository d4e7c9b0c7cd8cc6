/* Makes draws, a clear and a dispatch depend on predicates: some that the CPU writes to mapped memory, and some that the GPU
 * wrote in the frame before. A keyframe needs the predicates. A tool that stops inside a conditional block has to end it, or its
 * own work there is dropped too. */
#include "words.h"

enum { PREDICATES = 4 };
#define PREDICATE_USAGE (VK_BUFFER_USAGE_CONDITIONAL_RENDERING_BIT_EXT | TRANSFER_BUFFER)

static void begin_condition(VkCommandBuffer cb, Buffer predicates, uint32_t index, int inverted) {
    DEVICE_FUNCTION(vkCmdBeginConditionalRenderingEXT)(cb, &(VkConditionalRenderingBeginInfoEXT){
        S(CONDITIONAL_RENDERING_BEGIN_INFO_EXT), NULL, predicates.handle, index * 4,
        inverted ? VK_CONDITIONAL_RENDERING_INVERTED_BIT_EXT : 0});
}

static void end_condition(VkCommandBuffer cb) { DEVICE_FUNCTION(vkCmdEndConditionalRenderingEXT)(cb); }

/* Any value but zero counts as true. */
static uint32_t predicate(uint32_t pattern, uint32_t index) { return (pattern >> index & 1) << 8 * index; }

static void draw_row(VkCommandBuffer cb, uint32_t row, Buffer predicates, uint32_t pattern, int inverted) {
    for (uint32_t i = 0; i < PREDICATES; i++) {
        uint32_t cell = row * GRID + i;
        begin_condition(cb, predicates, i, inverted);
        draw_cell(cb, cell, frame_colour(cell));
        end_condition(cb);
        if ((predicate(pattern, i) != 0) != inverted) expected[cell] = frame_colour(cell);
    }
}

static uint32_t write_on_gpu(VkCommandBuffer cb, Buffer predicates) {
    uint32_t pattern = 5 * frame + 3;
    barrier(cb);
    for (uint32_t i = 0; i < PREDICATES; i++) vkCmdFillBuffer(cb, predicates.handle, i * 4, 4, predicate(pattern, i));
    barrier(cb);
    return pattern;
}

int main(int argc, char **argv) {
    VkPhysicalDeviceConditionalRenderingFeaturesEXT features = {S(PHYSICAL_DEVICE_CONDITIONAL_RENDERING_FEATURES_EXT)};
    read_options(argc, argv, NULL);
    open_instance();
    need_extension("VK_EXT_conditional_rendering", &features);
    open_scene();
    Buffer from_cpu = kept_buffer(mapped_buffer(PREDICATES * 4, PREDICATE_USAGE));
    Buffer from_gpu = kept_buffer(device_buffer(PREDICATES * 4, PREDICATE_USAGE));
    Words counters = device_words(64);
    VkCommandBuffer cb = begin_once();
    uint32_t gpu_pattern = write_on_gpu(cb, from_gpu);
    run_once(cb);

    while (next_frame()) {
        for (uint32_t i = 0; i < PREDICATES; i++) ((uint32_t *)from_cpu.map)[i] = predicate(frame, i);
        cb = begin_frame();
        begin_condition(cb, from_cpu, 0, 0);
        record_step(cb, counters, step_all(counters, frame));
        end_condition(cb);
        if (predicate(frame, 0)) model_step(counters, step_all(counters, frame));

        begin_pass(cb, VK_SUBPASS_CONTENTS_INLINE);
        bind_pipeline(cb, scene.flat);
        draw_row(cb, 0, from_cpu, frame, 0);
        draw_row(cb, 1, from_cpu, frame, 1);
        draw_row(cb, 2, from_gpu, gpu_pattern, 0);
        show_words(cb, counters, 12, 2);
        begin_condition(cb, from_gpu, 0, 0);
        vkCmdClearAttachments(cb, 1, &(VkClearAttachment){VK_IMAGE_ASPECT_COLOR_BIT, 0, {clear_colour(frame_colour(15))}},
            1, &(VkClearRect){{{3 * CELL_SIZE, 3 * CELL_SIZE}, {CELL_SIZE, CELL_SIZE}}, 0, 1});
        end_condition(cb);
        if (predicate(gpu_pattern, 0)) expected[15] = frame_colour(15);
        vkCmdEndRenderPass(cb);
        gpu_pattern = write_on_gpu(cb, from_gpu);
        end_frame(cb);
    }
    close_scene();
}
