/* A pipeline that reads one colour for each vertex from a vertex buffer. Vertices 6N to 6N + 5 make cell N. */
#pragma once
#include "scene.h"

#include "vertex_colours.vert.h"

enum { CELL_VERTICES = 6 };

static VkPipeline vertex_colours_pipeline(void) {
    PipelineState state;
    describe_pipeline(&state, scene.layout, kept(SHADER(vertex_colours_vert)), scene.fragment);
    state.assembly.topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST;
    state.vertex_input = (VkPipelineVertexInputStateCreateInfo){S(PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO), NULL, 0,
        1, &(VkVertexInputBindingDescription){0, 4}, 1, &(VkVertexInputAttributeDescription){0, 0, VK_FORMAT_R32_UINT}};
    return create_pipeline(&state);
}
