/* Links each frame's pipeline from graphics pipeline libraries, in turn fast, optimised, and through a library of libraries.
 * Each library has junk in all the state that belongs to the other three, and the shader libraries have partial layouts.
 * A tool has to know which state a library reads, and keep the libraries for a keyframe. junk.h has the options,
 * and ignored_members.c says which specification allows such junk. */
#include "junk.h"
#include "words.h"

#define VERTEX_INPUT VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT
#define PRE_RASTERIZATION VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT
#define FRAGMENT_SHADER VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT
#define FRAGMENT_OUTPUT VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT
#define LIBRARY_FLAGS (VK_PIPELINE_CREATE_LIBRARY_BIT_KHR | VK_PIPELINE_CREATE_RETAIN_LINK_TIME_OPTIMIZATION_INFO_BIT_EXT)

static VkPipelineLayout independent_layout(VkDescriptorSetLayout set_layout) {
    return kept(CREATE(PipelineLayout, PIPELINE_LAYOUT, NULL, VK_PIPELINE_LAYOUT_CREATE_INDEPENDENT_SETS_BIT_EXT, 1, &set_layout,
        1, &(VkPushConstantRange){SHADER_STAGES, 0, PUSH_BYTES}));
}

static void spoil_other_parts(PipelineState *state, VkGraphicsPipelineLibraryFlagsEXT part) {
    VkGraphicsPipelineCreateInfo *info = &state->info;
    info->pTessellationState = junk("tessellation");
    if (part != VERTEX_INPUT) {
        SPOIL(info->pVertexInputState, "vertex-input", VALIDATION);
        SPOIL(info->pInputAssemblyState, "input-assembly", VALIDATION);
    }
    if (part != PRE_RASTERIZATION) {
        SPOIL(info->pViewportState, "viewport", VALIDATION);
        SPOIL(info->pRasterizationState, "rasterization", VALIDATION);
    }
    if (part != FRAGMENT_SHADER) SPOIL(info->pDepthStencilState, "depth", VALIDATION);
    if (part != FRAGMENT_OUTPUT) {
        SPOIL(info->pColorBlendState, "blend", VALIDATION);
        SPOIL(state->rendering.pColorAttachmentFormats, "rendering-formats", OLD_VALIDATION);
        if (running_on(OLD_VALIDATION)) state->rendering.colorAttachmentCount = 0; /* it would ask for blend state */
    }
    if (part & (VERTEX_INPUT | PRE_RASTERIZATION)) SPOIL(info->pMultisampleState, "multisample", VALIDATION);
    if (part & (VERTEX_INPUT | FRAGMENT_OUTPUT)) {
        info->stageCount = 0;
        info->pStages = junk("stages");
        info->layout = junk_or(NULL, "layout", EVERY_DRIVER);
    }
    if (part == VERTEX_INPUT) info->renderPass = junk_or(NULL, "render-pass", NEW_LAVAPIPE | OLD_VALIDATION);
}

static VkPipeline library(VkGraphicsPipelineLibraryFlagsEXT part, VkPipelineLayout layout, VkColorComponentFlags channels) {
    PipelineState state;
    describe_pipeline(&state, layout, SHADER(digest_vert), SHADER(colour_frag));
    use_dynamic_rendering(&state);
    state.rendering.pNext = &(VkGraphicsPipelineLibraryCreateInfoEXT){S(GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT), NULL, part};
    state.info.flags = LIBRARY_FLAGS;
    state.info.stageCount = 1;
    state.info.pStages = &state.stages[part == FRAGMENT_SHADER];
    state.attachments[0].colorWriteMask = channels;
    spoil_other_parts(&state, part);
    VkPipeline pipeline = kept(create_pipeline(&state));
    destroy(state.stages[0].module);
    destroy(state.stages[1].module);
    return pipeline;
}

/* All state comes from the libraries, so the link itself reads none. */
static VkPipeline link_libraries(VkPipelineLayout layout, VkPipelineCreateFlags flags, uint32_t count, const VkPipeline *parts) {
    void *none = junk_or(NULL, "link-state", VALIDATION);
    PipelineState state = {{S(GRAPHICS_PIPELINE_CREATE_INFO),
        &(VkPipelineLibraryCreateInfoKHR){S(PIPELINE_LIBRARY_CREATE_INFO_KHR), NULL, count, parts}, flags,
        0, none, none, none, none, none, none, none, none, none, .layout = layout}};
    return create_pipeline(&state);
}

int main(int argc, char **argv) {
    VkPhysicalDeviceGraphicsPipelineLibraryFeaturesEXT features = {S(PHYSICAL_DEVICE_GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT)};
    read_options(argc, argv, (Option[]){JUNK_OPTIONS, {0}});
    open_instance();
    NEED(v13.dynamicRendering);
    need_extension("VK_KHR_pipeline_library", NULL);
    need_extension("VK_EXT_graphics_pipeline_library", &features);
    open_scene();
    VkDescriptorSetLayout set_layout = kept(SET_LAYOUT(0, {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_VERTEX_BIT}));
    VkPipelineLayout layout = independent_layout(set_layout), without_set = independent_layout(VK_NULL_HANDLE);
    VkPipeline input = library(VERTEX_INPUT, layout, 0);
    VkPipeline shaders[] = {library(PRE_RASTERIZATION, layout, 0), library(FRAGMENT_SHADER, without_set, 0)};
    VkPipeline both_shaders = kept(link_libraries(layout, LIBRARY_FLAGS, 2, shaders));
    VkPipeline outputs[] = {library(FRAGMENT_OUTPUT, layout, 15),
        library(FRAGMENT_OUTPUT, layout, 15 - VK_COLOR_COMPONENT_R_BIT)};
    Words words = mapped_words(64);
    VkDescriptorSet set = descriptor_set(scene.pool, set_layout);
    point_at_buffer(set, 0, words.buffer.handle);

    while (next_frame()) {
        VkPipeline output = outputs[frame % 2];
        VkPipelineCreateFlags flags = frame % 3 == 2 ? VK_PIPELINE_CREATE_LINK_TIME_OPTIMIZATION_BIT_EXT : 0;
        VkPipeline pipeline = frame % 3 ? link_libraries(layout, flags, 4, (VkPipeline[]){output, shaders[1], shaders[0], input})
                                        : link_libraries(layout, flags, 3, (VkPipeline[]){input, both_shaders, output});
        write_words(words, 0, words.count, 1);
        VkCommandBuffer cb = begin_frame();
        begin_rendering(cb, cleared_attachment(kit.target.view));
        bind_pipeline(cb, pipeline);
        vkCmdBindDescriptorSets(cb, VK_PIPELINE_BIND_POINT_GRAPHICS, layout, 0, 1, &set, 0, NULL);
        draw_digests(cb, layout, words.count, 0, CELLS);
        end_rendering(cb);
        expect_words(words, 0, CELLS);
        for (int cell = 0; cell < CELLS; cell++) expected[cell] &= frame % 2 ? 0x00ffff : 0xffffff;
        end_frame(cb);
        destroy(pipeline);
    }
    close_scene();
}
