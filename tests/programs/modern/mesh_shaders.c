/* Draws with task and mesh shaders: directly, indirectly with a wide stride, and with an indirect count. The pipeline has junk
 * for the vertex input that it lacks. A tool that takes every draw to have vertices or a vertex shader fails on these.
 * junk.h has the options. */
#include "junk.h"
#include "words.h"

#include "cells.mesh.h"
#include "cells.task.h"

/* A draw covers the first `groups.groupCountX` cells of one row. */
typedef struct { VkDrawMeshTasksIndirectCommandEXT groups; uint32_t gap[4]; } Draw;
typedef struct { uint32_t count; Draw draws[3]; } Arguments;

static void expect_row(Words colours, uint32_t row, uint32_t cells) {
    memcpy(expected + row * GRID, colours.model + row * GRID, cells * 4);
}

static void start_at_row(VkCommandBuffer cb, VkPipelineLayout layout, uint32_t row) {
    vkCmdPushConstants(cb, layout, VK_SHADER_STAGE_TASK_BIT_EXT, 0, 4, &row);
}

static VkPipeline mesh_pipeline(VkPipelineLayout layout) {
    PipelineState state;
    describe_pipeline(&state, layout, VK_NULL_HANDLE, scene.fragment);
    state.stages[0] = shader_stage(VK_SHADER_STAGE_TASK_BIT_EXT, kept(SHADER(cells_task)));
    state.stages[2] = shader_stage(VK_SHADER_STAGE_MESH_BIT_EXT, kept(SHADER(cells_mesh)));
    state.info.stageCount = 3;
    state.info.pVertexInputState = junk_or(NULL, "vertex-input", VALIDATION);
    state.info.pInputAssemblyState = junk_or(NULL, "input-assembly", VALIDATION);
    return create_pipeline(&state);
}

int main(int argc, char **argv) {
    VkPhysicalDeviceMeshShaderFeaturesEXT features = {S(PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT)};
    read_options(argc, argv, (Option[]){JUNK_OPTIONS, {0}});
    open_instance();
    need_extension("VK_EXT_mesh_shader", &features);
    if (!features.taskShader) quit(UNSUPPORTED, "the driver lacks task shaders");
    features.multiviewMeshShader = features.primitiveFragmentShadingRateMeshShader = VK_FALSE; /* they need other features */
    NEED(v10.features.multiDrawIndirect);
    NEED(v11.shaderDrawParameters);
    NEED(v12.drawIndirectCount);
    open_scene();
    VkDescriptorSetLayout set_layout = kept(SET_LAYOUT(0,
        {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_TASK_BIT_EXT}));
    VkPipelineLayout layout = kept(CREATE(PipelineLayout, PIPELINE_LAYOUT, NULL, 0, 1, &set_layout,
        1, &(VkPushConstantRange){VK_SHADER_STAGE_TASK_BIT_EXT, 0, 4}));
    VkPipeline pipeline = kept(mesh_pipeline(layout));
    Words colours = mapped_words(CELLS);
    VkDescriptorSet set = descriptor_set(scene.pool, set_layout);
    point_at_buffer(set, 0, colours.buffer.handle);
    Buffer indirect = kept_buffer(mapped_buffer(sizeof(Arguments), VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT));

    while (next_frame()) {
        write_words(colours, 0, CELLS, 1);
        expect_row(colours, 0, GRID);
        Arguments arguments = {.count = frame % 3 != 1};
        for (uint32_t i = 0; i < 3; i++) {
            arguments.draws[i] = (Draw){{1 + (frame + i) % GRID, 1, 1}, {9, 9, 9, 9}};
            if (i < 2 || arguments.count) expect_row(colours, 1 + i, arguments.draws[i].groups.groupCountX);
        }
        memcpy(indirect.map, &arguments, sizeof arguments);

        VkCommandBuffer cb = begin_drawing();
        bind_pipeline(cb, pipeline);
        vkCmdBindDescriptorSets(cb, VK_PIPELINE_BIND_POINT_GRAPHICS, layout, 0, 1, &set, 0, NULL);
        start_at_row(cb, layout, 0);
        DEVICE_FUNCTION(vkCmdDrawMeshTasksEXT)(cb, GRID, 1, 1);
        start_at_row(cb, layout, 1);
        DEVICE_FUNCTION(vkCmdDrawMeshTasksIndirectEXT)(cb, indirect.handle, offsetof(Arguments, draws[0]), 2, sizeof(Draw));
        start_at_row(cb, layout, 3);
        DEVICE_FUNCTION(vkCmdDrawMeshTasksIndirectCountEXT)(cb, indirect.handle, offsetof(Arguments, draws[2]),
            indirect.handle, offsetof(Arguments, count), 1, sizeof(Draw));
        end_drawing(cb);
    }
    close_scene();
}
