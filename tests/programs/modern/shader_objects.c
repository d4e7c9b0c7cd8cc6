/* Draws and dispatches with shader objects, linked and unlinked, and in turn with a pipeline. It sets every dynamic state that
 * lavapipe has, and several decide the picture. With `--binary 1` one shader is made from the driver's own binary, which no
 * other driver takes. A tool that looks for state in a bound pipeline finds none, and must restore all of this after a stop. */
#include "words.h"

#define SET(state, ...) DEVICE_FUNCTION(vkCmdSet##state)(cb, __VA_ARGS__)
#define FEATURES(Name, NAME) &(VkPhysicalDevice##Name##FeaturesEXT){S(PHYSICAL_DEVICE_##NAME##_FEATURES_EXT)}

static struct {
    int depth_clip, clip_control, provoking_vertex, lines, colour_write, sample_locations, advanced_blend, streams, bias_control;
    int feedback_loop;
} has;
static VkPhysicalDeviceLineRasterizationFeaturesEXT lines = {S(PHYSICAL_DEVICE_LINE_RASTERIZATION_FEATURES_EXT)};

static void open_device_with_all_state(void) {
    need_extension("VK_EXT_shader_object", FEATURES(ShaderObject, SHADER_OBJECT));
    has.depth_clip = want_extension("VK_EXT_depth_clip_enable", FEATURES(DepthClipEnable, DEPTH_CLIP_ENABLE));
    has.clip_control = want_extension("VK_EXT_depth_clip_control", FEATURES(DepthClipControl, DEPTH_CLIP_CONTROL));
    has.provoking_vertex = want_extension("VK_EXT_provoking_vertex", FEATURES(ProvokingVertex, PROVOKING_VERTEX));
    has.lines = want_extension("VK_EXT_line_rasterization", &lines);
    has.colour_write = want_extension("VK_EXT_color_write_enable", FEATURES(ColorWriteEnable, COLOR_WRITE_ENABLE));
    has.sample_locations = want_extension("VK_EXT_sample_locations", NULL);
    has.advanced_blend = want_extension("VK_EXT_blend_operation_advanced", NULL);
    has.streams = want_extension("VK_EXT_transform_feedback", FEATURES(TransformFeedback, TRANSFORM_FEEDBACK));
    has.bias_control = want_extension("VK_EXT_depth_bias_control", FEATURES(DepthBiasControl, DEPTH_BIAS_CONTROL));
    want_extension("VK_EXT_attachment_feedback_loop_layout",
        FEATURES(AttachmentFeedbackLoopLayout, ATTACHMENT_FEEDBACK_LOOP_LAYOUT));
    has.feedback_loop = want_extension("VK_EXT_attachment_feedback_loop_dynamic_state",
        FEATURES(AttachmentFeedbackLoopDynamicState, ATTACHMENT_FEEDBACK_LOOP_DYNAMIC_STATE));
    NEED(v13.dynamicRendering);
    NEED(v10.features.logicOp);
    NEED(v10.features.depthClamp);
    open_scene();
}

static void set_geometry_state(VkCommandBuffer cb) {
    SET(VertexInputEXT, 0, NULL, 0, NULL);
    SET(PrimitiveTopology, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP);
    SET(PrimitiveRestartEnable, VK_FALSE);
    SET(PatchControlPointsEXT, 3);
    SET(TessellationDomainOriginEXT, VK_TESSELLATION_DOMAIN_ORIGIN_UPPER_LEFT);
    SET(ViewportWithCount, 1, &(VkViewport){0, 0, TARGET_SIZE, TARGET_SIZE, 0, 1});
    SET(ScissorWithCount, 1, &TARGET_AREA);
    if (has.depth_clip) SET(DepthClipEnableEXT, VK_TRUE);
    if (has.clip_control) SET(DepthClipNegativeOneToOneEXT, VK_FALSE);
    if (has.provoking_vertex) SET(ProvokingVertexModeEXT, VK_PROVOKING_VERTEX_MODE_FIRST_VERTEX_EXT);
    if (has.streams) SET(RasterizationStreamEXT, 0);
}

static void set_rasterization_state(VkCommandBuffer cb) {
    SET(RasterizerDiscardEnable, VK_FALSE);
    SET(PolygonModeEXT, VK_POLYGON_MODE_FILL);
    SET(CullMode, VK_CULL_MODE_BACK_BIT);
    SET(FrontFace, VK_FRONT_FACE_CLOCKWISE);
    SET(LineWidth, 1);
    SET(RasterizationSamplesEXT, 1);
    SET(SampleMaskEXT, 1, &(VkSampleMask){1});
    SET(AlphaToCoverageEnableEXT, VK_FALSE);
    SET(AlphaToOneEnableEXT, VK_FALSE);
    if (has.lines) {
        SET(LineRasterizationModeEXT, VK_LINE_RASTERIZATION_MODE_DEFAULT_EXT);
        SET(LineStippleEnableEXT, VK_FALSE);
        SET(LineStippleEXT, 2, 0xf0f0);
    }
    if (has.sample_locations) {
        VkPhysicalDeviceSampleLocationsPropertiesEXT limits = {S(PHYSICAL_DEVICE_SAMPLE_LOCATIONS_PROPERTIES_EXT)};
        query_properties(&limits);
        SET(SampleLocationsEnableEXT, VK_FALSE);
        if (limits.sampleLocationSampleCounts & VK_SAMPLE_COUNT_4_BIT)
            SET(SampleLocationsEXT, &(VkSampleLocationsInfoEXT){S(SAMPLE_LOCATIONS_INFO_EXT), NULL, 4, {1, 1},
                4, (VkSampleLocationEXT[]){{.25f, .25f}, {.75f, .25f}, {.25f, .75f}, {.75f, .75f}}});
    }
}

static void set_depth_state(VkCommandBuffer cb) {
    SET(DepthTestEnable, VK_FALSE);
    SET(DepthWriteEnable, VK_FALSE);
    SET(DepthCompareOp, VK_COMPARE_OP_LESS);
    SET(DepthClampEnableEXT, VK_FALSE);
    SET(DepthBoundsTestEnable, VK_FALSE);
    SET(DepthBounds, 0, 1);
    SET(DepthBiasEnable, VK_FALSE);
    SET(DepthBias, 1, 0, 2);
    if (has.bias_control) SET(DepthBias2EXT, &(VkDepthBiasInfoEXT){S(DEPTH_BIAS_INFO_EXT), NULL, 3, 0, 4});
    SET(StencilTestEnable, VK_FALSE);
    SET(StencilOp, VK_STENCIL_FACE_FRONT_AND_BACK, VK_STENCIL_OP_KEEP, VK_STENCIL_OP_REPLACE, VK_STENCIL_OP_ZERO,
        VK_COMPARE_OP_ALWAYS);
    SET(StencilCompareMask, VK_STENCIL_FACE_FRONT_AND_BACK, 0x0f);
    SET(StencilWriteMask, VK_STENCIL_FACE_FRONT_AND_BACK, 0xf0);
    SET(StencilReference, VK_STENCIL_FACE_FRONT_AND_BACK, 5);
}

static void set_colour_state(VkCommandBuffer cb) {
    SET(LogicOpEnableEXT, VK_FALSE);
    SET(LogicOpEXT, VK_LOGIC_OP_XOR);
    SET(ColorBlendEnableEXT, 0, 1, &(VkBool32){VK_FALSE});
    if (has.advanced_blend)
        SET(ColorBlendAdvancedEXT, 0, 1, &(VkColorBlendAdvancedEXT){VK_BLEND_OP_MULTIPLY_EXT, VK_TRUE, VK_TRUE});
    SET(ColorBlendEquationEXT, 0, 1,
        &(VkColorBlendEquationEXT){VK_BLEND_FACTOR_CONSTANT_COLOR, .srcAlphaBlendFactor = VK_BLEND_FACTOR_ONE});
    SET(BlendConstants, (float[]){0, 1, 1, 1});
    SET(ColorWriteMaskEXT, 0, 1, &(VkColorComponentFlags){15});
    if (has.colour_write) SET(ColorWriteEnableEXT, 1, &(VkBool32){VK_TRUE});
    if (has.feedback_loop) SET(AttachmentFeedbackLoopEnableEXT, 0);
}

static void set_all_state(VkCommandBuffer cb) {
    set_geometry_state(cb);
    set_rasterization_state(cb);
    set_depth_state(cb);
    set_colour_state(cb);
}

static VkShaderCreateInfoEXT describe_shader(VkShaderStageFlagBits stage, VkShaderCreateFlagsEXT flags, const void *code,
    size_t size) {
    static const VkPushConstantRange constants = {SHADER_STAGES, 0, PUSH_BYTES};
    return (VkShaderCreateInfoEXT){S(SHADER_CREATE_INFO_EXT), NULL, flags, stage,
        stage == VK_SHADER_STAGE_VERTEX_BIT ? VK_SHADER_STAGE_FRAGMENT_BIT : 0, VK_SHADER_CODE_TYPE_SPIRV_EXT, size, code, "main",
        1, &scene.set_layout, 1, &constants};
}
#define DESCRIBE(STAGE, flags, code) describe_shader(VK_SHADER_STAGE_##STAGE##_BIT, flags, code, sizeof code)

static void destroy_shader(void *shader) { DEVICE_FUNCTION(vkDestroyShaderEXT)(kit.device, shader, NULL); }

static void create_shaders(uint32_t count, const VkShaderCreateInfoEXT *infos, VkShaderEXT *shaders) {
    CHECK(DEVICE_FUNCTION(vkCreateShadersEXT)(kit.device, count, infos, NULL, shaders) == VK_SUCCESS);
    for (uint32_t i = 0; i < count; i++) keep(destroy_shader, shaders[i]);
}

static void remake_from_binary(VkShaderCreateInfoEXT info, VkShaderEXT *shader) {
    OK(DEVICE_FUNCTION(vkGetShaderBinaryDataEXT)(kit.device, *shader, &info.codeSize, NULL));
    void *binary = aligned_alloc(16, round_up(info.codeSize, 16));
    OK(DEVICE_FUNCTION(vkGetShaderBinaryDataEXT)(kit.device, *shader, &info.codeSize, binary));
    info.codeType = VK_SHADER_CODE_TYPE_BINARY_EXT;
    info.pCode = binary;
    create_shaders(1, &info, shader);
    free(binary);
}

static void bind_shaders(VkCommandBuffer cb, const VkShaderEXT vertex_and_fragment[2]) {
    DEVICE_FUNCTION(vkCmdBindShadersEXT)(cb, 2,
        (VkShaderStageFlagBits[]){VK_SHADER_STAGE_VERTEX_BIT, VK_SHADER_STAGE_FRAGMENT_BIT}, vertex_and_fragment);
    DEVICE_FUNCTION(vkCmdBindShadersEXT)(cb, 1, &(VkShaderStageFlagBits){VK_SHADER_STAGE_GEOMETRY_BIT}, NULL);
}

static void draw_with_changing_state(VkCommandBuffer cb) {
    show_cell(cb, 0);
    SET(ColorBlendEnableEXT, 0, 1, &(VkBool32){VK_TRUE});
    show_cell(cb, 1);
    expected[1] &= 0x00ffff;
    SET(ColorBlendEnableEXT, 0, 1, &(VkBool32){VK_FALSE});

    show_cell(cb, 2);
    SET(ColorWriteMaskEXT, 0, 1, &(VkColorComponentFlags){15 - VK_COLOR_COMPONENT_A_BIT});
    SET(LogicOpEnableEXT, VK_TRUE);
    draw_cell(cb, 2, 0x5a5a5a);
    expected[2] ^= 0x5a5a5a;
    SET(LogicOpEnableEXT, VK_FALSE);

    SET(SampleMaskEXT, 1, &(VkSampleMask){frame % 2});
    show_cell(cb, 3);
    if (frame % 2 == 0) expected[3] = 0;
    SET(SampleMaskEXT, 1, &(VkSampleMask){1});

    SET(FrontFace, frame % 2 ? VK_FRONT_FACE_COUNTER_CLOCKWISE : VK_FRONT_FACE_CLOCKWISE);
    show_cell(cb, 4);
    if (frame % 2) expected[4] = 0;
}

int main(int argc, char **argv) {
    int from_binary = 0;
    read_options(argc, argv, (Option[]){{"--binary", &from_binary, 0, 1}, {0}});
    open_instance();
    NEED(v10.features.geometryShader);
    open_device_with_all_state();
    VkShaderEXT linked[2], unlinked[3];
    VkShaderCreateInfoEXT unlinked_infos[] = {DESCRIBE(VERTEX, 0, digest_vert), DESCRIBE(FRAGMENT, 0, colour_frag),
        DESCRIBE(COMPUTE, 0, advance_comp)};
    unlinked_infos[2].pSpecializationInfo = &(VkSpecializationInfo){1, &(VkSpecializationMapEntry){0, 0, 4}, 4,
        &(uint32_t){1000}};
    create_shaders(3, unlinked_infos, unlinked);
    create_shaders(2, (VkShaderCreateInfoEXT[]){DESCRIBE(VERTEX, VK_SHADER_CREATE_LINK_STAGE_BIT_EXT, flat_vert),
        DESCRIBE(FRAGMENT, VK_SHADER_CREATE_LINK_STAGE_BIT_EXT, colour_frag)}, linked);
    if (from_binary) remake_from_binary(unlinked_infos[0], &unlinked[0]);
    PipelineState state;
    describe_pipeline(&state, scene.layout, scene.flat_vertex, scene.fragment);
    use_dynamic_rendering(&state);
    VkPipeline pipeline = kept(create_pipeline(&state));
    Words counters = device_words(64);

    while (next_frame()) {
        VkCommandBuffer cb = begin_frame();
        DEVICE_FUNCTION(vkCmdBindShadersEXT)(cb, 1, &(VkShaderStageFlagBits){VK_SHADER_STAGE_COMPUTE_BIT}, &unlinked[2]);
        vkCmdBindDescriptorSets(cb, VK_PIPELINE_BIND_POINT_COMPUTE, scene.layout, 0, 1, &counters.set, 0, NULL);
        dispatch_step(cb, scene.layout, step_all(counters, frame));
        model_step(counters, step_all(counters, frame + 1000));

        begin_rendering(cb, cleared_attachment(kit.target.view));
        set_all_state(cb);
        bind_shaders(cb, linked);
        draw_with_changing_state(cb);
        bind_pipeline(cb, pipeline);
        show_cell(cb, 5);
        bind_shaders(cb, unlinked);
        set_all_state(cb);
        vkCmdBindDescriptorSets(cb, VK_PIPELINE_BIND_POINT_GRAPHICS, scene.layout, 0, 1, &counters.set, 0, NULL);
        draw_digests(cb, scene.layout, counters.count, 8, 8);
        expect_words(counters, 8, 8);
        end_rendering(cb);
        end_frame(cb);
    }
    close_scene();
}
