/* Gives pipelines static values that would hide every draw, and overrides them all with dynamic state, set before the bind, after
 * it, and in an earlier render pass. It also alternates with a pipeline that has the same state static. A tool that rebuilds
 * state must keep whichever came later, and must not take a pipeline's value for state that is dynamic. */
#include "scene.h"

static VkPipeline dynamic_pipeline(void) {
    static const VkDynamicState states[] = {VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE, VK_DYNAMIC_STATE_VIEWPORT,
        VK_DYNAMIC_STATE_SCISSOR, VK_DYNAMIC_STATE_CULL_MODE, VK_DYNAMIC_STATE_FRONT_FACE, VK_DYNAMIC_STATE_PRIMITIVE_TOPOLOGY,
        VK_DYNAMIC_STATE_BLEND_CONSTANTS};
    PipelineState state;
    describe_pipeline(&state, scene.layout, scene.flat_vertex, scene.fragment);
    for (uint32_t i = 0; i < LENGTH(states); i++) make_dynamic(&state, states[i]);
    state.rasterization.rasterizerDiscardEnable = VK_TRUE;
    state.rasterization.cullMode = VK_CULL_MODE_FRONT_AND_BACK;
    state.viewport.width = state.scissor.extent.width = 1;
    state.assembly.topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST;
    state.attachments[0] = (VkPipelineColorBlendAttachmentState){VK_TRUE, VK_BLEND_FACTOR_CONSTANT_COLOR,
        .srcAlphaBlendFactor = VK_BLEND_FACTOR_ONE, .colorWriteMask = 15};
    return create_pipeline(&state);
}

/* Discard is static here, so the dynamic value from before does not count. */
static VkPipeline discarding_pipeline(void) {
    PipelineState state;
    describe_pipeline(&state, scene.layout, scene.flat_vertex, scene.fragment);
    state.rasterization.rasterizerDiscardEnable = VK_TRUE;
    state.info.stageCount = 1;
    return create_pipeline(&state);
}

static void set_visible_state(VkCommandBuffer cb) {
    vkCmdSetRasterizerDiscardEnable(cb, VK_FALSE);
    vkCmdSetViewport(cb, 0, 1, &(VkViewport){0, 0, TARGET_SIZE, TARGET_SIZE, 0, 1});
    vkCmdSetScissor(cb, 0, 1, &TARGET_AREA);
    vkCmdSetCullMode(cb, VK_CULL_MODE_BACK_BIT);
    vkCmdSetFrontFace(cb, VK_FRONT_FACE_CLOCKWISE);
    vkCmdSetPrimitiveTopology(cb, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP);
    vkCmdSetBlendConstants(cb, (float[]){1, 1, 1, 1});
}

static void draw_cell_if(VkCommandBuffer cb, uint32_t cell, int shows) {
    draw_cell(cb, cell, frame_colour(cell));
    if (shows) expected[cell] = frame_colour(cell);
}

int main(int argc, char **argv) {
    read_options(argc, argv, NULL);
    open_instance();
    open_scene();
    VkPipeline dynamic = kept(dynamic_pipeline()), twin = kept(dynamic_pipeline()), discarding = kept(discarding_pipeline());

    while (next_frame()) {
        int odd = frame % 2;
        VkCommandBuffer cb = begin_drawing();
        set_visible_state(cb);
        vkCmdEndRenderPass(cb);

        begin_pass(cb, VK_SUBPASS_CONTENTS_INLINE);
        bind_pipeline(cb, dynamic);
        show_cell(cb, 0);
        vkCmdSetRasterizerDiscardEnable(cb, odd);
        draw_cell_if(cb, 1, !odd);
        vkCmdSetRasterizerDiscardEnable(cb, !odd);
        bind_pipeline(cb, twin);
        draw_cell_if(cb, 2, odd);
        vkCmdSetRasterizerDiscardEnable(cb, VK_FALSE);
        vkCmdSetFrontFace(cb, odd ? VK_FRONT_FACE_CLOCKWISE : VK_FRONT_FACE_COUNTER_CLOCKWISE);
        draw_cell_if(cb, 3, odd);

        vkCmdSetCullMode(cb, VK_CULL_MODE_NONE);
        vkCmdSetScissor(cb, 0, 1, &(VkRect2D){{frame % GRID * CELL_SIZE, 0}, {CELL_SIZE, TARGET_SIZE}});
        for (uint32_t column = 0; column < GRID; column++) draw_cell_if(cb, GRID + column, column == frame % GRID);

        vkCmdSetRasterizerDiscardEnable(cb, VK_TRUE);
        bind_pipeline(cb, scene.flat);
        show_cell(cb, 8);

        /* A static pipeline has come between, so all dynamic state has to be set again. */
        bind_pipeline(cb, dynamic);
        set_visible_state(cb);
        vkCmdSetBlendConstants(cb, (float[]){odd, !odd, 1, 1});
        show_cell(cb, 9);
        expected[9] &= odd ? 0xff00ff : 0x00ffff;

        bind_pipeline(cb, discarding);
        draw_cell_if(cb, 10, 0);
        set_visible_state(cb);
        bind_pipeline(cb, dynamic);
        show_cell(cb, 11);
        end_drawing(cb);
    }
    close_scene();
}
