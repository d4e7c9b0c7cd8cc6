/* Appends two cells' worth of vertices to a transform feedback buffer each frame, resuming from a counter that only the GPU has
 * written, and draws all of them by byte count. It starts over every eight frames. A keyframe needs the buffer and the counter,
 * and a tool that runs a draw twice, or stops inside the capture and does not end it, appends too much or nothing. */
#include "vertex_colours.h"

#include "feedback_capture.vert.h"

enum { NEW_CELLS = 2, CYCLE = CELLS / NEW_CELLS, COUNTER_OFFSET = 8 };

static VkPipeline capturing_pipeline(void) {
    PipelineState state;
    describe_pipeline(&state, scene.layout, kept(SHADER(feedback_capture_vert)), VK_NULL_HANDLE);
    state.info.stageCount = 1;
    state.assembly.topology = VK_PRIMITIVE_TOPOLOGY_POINT_LIST;
    state.rasterization.rasterizerDiscardEnable = VK_TRUE;
    return create_pipeline(&state);
}

int main(int argc, char **argv) {
    VkPhysicalDeviceTransformFeedbackFeaturesEXT features = {S(PHYSICAL_DEVICE_TRANSFORM_FEEDBACK_FEATURES_EXT)};
    VkPhysicalDeviceTransformFeedbackPropertiesEXT limits = {S(PHYSICAL_DEVICE_TRANSFORM_FEEDBACK_PROPERTIES_EXT)};
    read_options(argc, argv, NULL);
    open_instance();
    need_extension("VK_EXT_transform_feedback", &features);
    query_properties(&limits);
    if (!limits.transformFeedbackDraw || !limits.transformFeedbackQueries)
        quit(UNSUPPORTED, "the driver lacks transform feedback draws or queries");
    open_scene();
    VkPipeline capturing = kept(capturing_pipeline()), drawing = kept(vertex_colours_pipeline());
    Buffer vertices = kept_buffer(device_buffer(CELLS * CELL_VERTICES * 4,
        VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_BUFFER_BIT_EXT | VK_BUFFER_USAGE_VERTEX_BUFFER_BIT));
    Buffer counter = kept_buffer(device_buffer(COUNTER_OFFSET + 4,
        VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_COUNTER_BUFFER_BIT_EXT | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT));
    VkQueryPool query = kept(CREATE(QueryPool, QUERY_POOL, NULL, 0, VK_QUERY_TYPE_TRANSFORM_FEEDBACK_STREAM_EXT, 1));
    VkDeviceSize start = 0, counter_offset = COUNTER_OFFSET;
    uint32_t colours[CELLS];

    while (next_frame()) {
        uint32_t old_cells = (frame - 1) % CYCLE * NEW_CELLS;
        VkCommandBuffer cb = begin_frame();
        vkCmdResetQueryPool(cb, query, 0, 1);
        begin_pass(cb, VK_SUBPASS_CONTENTS_INLINE);
        bind_pipeline(cb, capturing);
        DEVICE_FUNCTION(vkCmdBindTransformFeedbackBuffersEXT)(cb, 0, 1, &vertices.handle, &start, NULL);
        DEVICE_FUNCTION(vkCmdBeginQueryIndexedEXT)(cb, query, 0, 0, 0);
        DEVICE_FUNCTION(vkCmdBeginTransformFeedbackEXT)(cb, 0, 1, &(VkBuffer){old_cells ? counter.handle : VK_NULL_HANDLE},
            &counter_offset);
        for (uint32_t cell = old_cells; cell < old_cells + NEW_CELLS; cell++) {
            colours[cell] = frame_colour(cell);
            push(cb, scene.layout, (uint32_t[4]){colours[cell]});
            vkCmdDraw(cb, CELL_VERTICES, 1, 0, cell);
        }
        DEVICE_FUNCTION(vkCmdEndTransformFeedbackEXT)(cb, 0, 1, &counter.handle, &counter_offset);
        DEVICE_FUNCTION(vkCmdEndQueryIndexedEXT)(cb, query, 0, 0);
        vkCmdEndRenderPass(cb);

        begin_pass(cb, VK_SUBPASS_CONTENTS_INLINE);
        bind_pipeline(cb, drawing);
        vkCmdBindVertexBuffers(cb, 0, 1, &vertices.handle, &start);
        DEVICE_FUNCTION(vkCmdDrawIndirectByteCountEXT)(cb, 1, 0, counter.handle, COUNTER_OFFSET, 0, 4);
        memcpy(expected, colours, (old_cells + NEW_CELLS) * 4);
        end_drawing(cb);

        uint32_t written_and_needed[2];
        OK(vkGetQueryPoolResults(kit.device, query, 0, 1, 8, written_and_needed, 8, VK_QUERY_RESULT_WAIT_BIT));
        CHECK(written_and_needed[0] == NEW_CELLS * CELL_VERTICES);
    }
    close_scene();
}
