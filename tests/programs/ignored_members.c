/* Puts junk in the pointers and handles that the specification says are ignored. A tool that follows one crashes, and one that
 * looks a junk handle up reports an object that does not exist. junk.h has the options; the exceptions below name the drivers
 * and validation layers that themselves read a member.
 *
 * Specification 1.3.239 lets a pipeline's unused state pointers be junk. Later ones ask for NULL or a valid struct there, but
 * programs written to the older rule exist, so a tool has to bear it. */
#include "junk.h"
#include "words.h"

#include "every_descriptor.frag.h"

#define READ_ONLY VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL
enum { JUNK_NUMBER = 0x7bad7bad };

static VkPhysicalDeviceVertexInputDynamicStateFeaturesEXT vertex_input = {
    S(PHYSICAL_DEVICE_VERTEX_INPUT_DYNAMIC_STATE_FEATURES_EXT)};
static VkPhysicalDeviceExtendedDynamicState3FeaturesEXT state3 = {S(PHYSICAL_DEVICE_EXTENDED_DYNAMIC_STATE_3_FEATURES_EXT)};
static int can_push, has_dynamic_blend;

static Words words;
static Image texture;
static VkFramebuffer imageless;
static struct { VkPipelineLayout layout; VkDescriptorSet set; VkDescriptorUpdateTemplate template; } every, pushed;
static struct { VkPipeline every, pushed, discarding, dynamic, rendering, no_colour, compute; } pipelines;

/* A count that goes with a junk pointer. */
static uint32_t count_for(const void *pointer) { return pointer ? 3 : 0; }

static void create_resources(void) {
    const uint32_t *families = junk("queue-families");
    VkBuffer handle = CREATE(Buffer, BUFFER, .size = 256, .queueFamilyIndexCount = count_for(families),
        .pQueueFamilyIndices = families,
        .usage = STORAGE_BUFFER | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT);
    Buffer buffer = kept_buffer(bind_buffer(handle, HOST_MEMORY, NULL));
    buffer.map = map_from(buffer.memory, 0);
    words = words_in(buffer, 64);

    VkImageCreateInfo image = describe_image(4, VK_IMAGE_USAGE_SAMPLED_BIT | TRANSFER_IMAGE);
    image.queueFamilyIndexCount = count_for(families);
    image.pQueueFamilyIndices = families;
    texture = kept_image(device_image(image));

    imageless = kept(CREATE(Framebuffer, FRAMEBUFFER,
        &(VkFramebufferAttachmentsCreateInfo){S(FRAMEBUFFER_ATTACHMENTS_CREATE_INFO), NULL, 1,
            &(VkFramebufferAttachmentImageInfo){S(FRAMEBUFFER_ATTACHMENT_IMAGE_INFO), NULL, 0, TARGET_USAGE,
                TARGET_SIZE, TARGET_SIZE, 1, 1, &(VkFormat){COLOUR}}},
        VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT, kit.pass, 1, junk("imageless-attachments"), TARGET_SIZE, TARGET_SIZE, 1));
}

/* An array is ignored when its count is zero. */
static void use_empty_arrays(void) {
    void *none = junk("empty-arrays");
    kept(CREATE(PipelineCache, PIPELINE_CACHE, .pInitialData = none));
    kept(CREATE(DescriptorSetLayout, DESCRIPTOR_SET_LAYOUT, .pBindings = none));
    kept(CREATE(PipelineLayout, PIPELINE_LAYOUT, .pSetLayouts = none, .pPushConstantRanges = none));
    vkUpdateDescriptorSets(kit.device, 0, none, 0, none);
    OK(vkQueueSubmit(kit.queue, 0, none, VK_NULL_HANDLE));
    OK(vkQueueSubmit(kit.queue, 1, &(VkSubmitInfo){S(SUBMIT_INFO), NULL, 0, none, none, 0, none, 0, none}, VK_NULL_HANDLE));
}

/* Of the three arrays, only the one that the type selects counts. */
static VkWriteDescriptorSet junk_write(VkDescriptorSet set, uint32_t binding, VkDescriptorType type, const void *array) {
    void *other = junk("write-arrays");
    int is_image = type <= VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, is_texels = type == VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER;
    return (VkWriteDescriptorSet){S(WRITE_DESCRIPTOR_SET), NULL, set, binding, 0, 1, type,
        is_image ? array : other, !is_image && !is_texels ? array : other, is_texels ? array : other};
}

static void create_every_descriptor(void) {
    VkSampler sampler = kept(CREATE(Sampler, SAMPLER));
    const VkSampler *no_samplers = junk("immutable-samplers");
    VkDescriptorSetLayout layout = kept(SET_LAYOUT(0,
        {0, VK_DESCRIPTOR_TYPE_SAMPLER, 1, SHADER_STAGES},
        {1, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, 1, SHADER_STAGES, no_samplers},
        {2, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1, SHADER_STAGES, &sampler},
        {3, VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER, 1, SHADER_STAGES, no_samplers},
        {4, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1, SHADER_STAGES, no_samplers},
        {5, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, SHADER_STAGES, no_samplers},
        {6, VK_DESCRIPTOR_TYPE_SAMPLER, 0, SHADER_STAGES, junk("empty-binding")}));
    every.layout = kept(pipeline_layout(layout));
    every.set = descriptor_set(scene.pool, layout);
    every.template = kept(CREATE(DescriptorUpdateTemplate, DESCRIPTOR_UPDATE_TEMPLATE, NULL, 0,
        1, &(VkDescriptorUpdateTemplateEntry){1, 0, 1, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE},
        VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_DESCRIPTOR_SET, layout, .pipelineLayout = junk("template-pipeline-layout"),
        .set = JUNK_NUMBER));
    pipelines.every = kept(plain_pipeline(every.layout, scene.flat_vertex, kept(SHADER(every_descriptor_frag))));
}

static void write_every_descriptor(VkSampler sampler, VkBufferView texels) {
    VkDescriptorImageInfo lone_sampler = {sampler, junk("sampler-view"), JUNK_NUMBER};
    VkDescriptorImageInfo lone_image = {junk("image-sampler"), texture.view, READ_ONLY};
    VkDescriptorImageInfo combined = {junk("overridden-sampler"), texture.view, READ_ONLY};
    VkDescriptorBufferInfo buffer = {words.buffer.handle, 0, VK_WHOLE_SIZE};
    vkUpdateDescriptorSets(kit.device, 6, (VkWriteDescriptorSet[]){
        junk_write(every.set, 0, VK_DESCRIPTOR_TYPE_SAMPLER, &lone_sampler),
        junk_write(every.set, 1, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, &lone_image),
        junk_write(every.set, 2, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, &combined),
        junk_write(every.set, 3, VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER, &texels),
        junk_write(every.set, 4, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, &buffer),
        junk_write(every.set, 5, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, &buffer)}, 0, NULL);
    if (frame % 2) vkUpdateDescriptorSetWithTemplate(kit.device, every.set, every.template, &lone_image);
}

/* An inline uniform block takes its data from the chain, and ignores all three arrays. */
static void write_inline_block(void) {
    VkDescriptorType type = VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK;
    VkDescriptorSetLayout layout = kept(SET_LAYOUT(0, {0, type, 16, SHADER_STAGES, junk("immutable-samplers")}));
    VkDescriptorPool pool = kept(CREATE(DescriptorPool, DESCRIPTOR_POOL,
        &(VkDescriptorPoolInlineUniformBlockCreateInfo){S(DESCRIPTOR_POOL_INLINE_UNIFORM_BLOCK_CREATE_INFO), NULL, 1},
        0, 1, 1, &(VkDescriptorPoolSize){type, 16}));
    void *none = junk("inline-block-arrays");
    vkUpdateDescriptorSets(kit.device, 1, &(VkWriteDescriptorSet){S(WRITE_DESCRIPTOR_SET),
        &(VkWriteDescriptorSetInlineUniformBlock){S(WRITE_DESCRIPTOR_SET_INLINE_UNIFORM_BLOCK), NULL, 16,
            (uint32_t[4]){1, 2, 3, 4}},
        descriptor_set(pool, layout), 0, 0, 16, type, none, none, none}, 0, NULL);
}

static void create_pushed_descriptors(void) {
    VkDescriptorSetLayout layout = kept(SET_LAYOUT(VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR,
        {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, SHADER_STAGES}));
    pushed.layout = kept(pipeline_layout(layout));
    pushed.template = kept(CREATE(DescriptorUpdateTemplate, DESCRIPTOR_UPDATE_TEMPLATE, NULL, 0,
        1, &(VkDescriptorUpdateTemplateEntry){0, 0, 1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER},
        VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_PUSH_DESCRIPTORS_KHR, junk("template-set-layout"),
        VK_PIPELINE_BIND_POINT_GRAPHICS, pushed.layout, 0));
    pipelines.pushed = kept(plain_pipeline(pushed.layout, scene.digest_vertex, scene.fragment));
}

/* No tessellation shaders, no depth attachment, no base pipeline, no vertex input. */
static void describe_with_junk(PipelineState *state) {
    describe_pipeline(state, scene.layout, scene.flat_vertex, scene.fragment);
    state->info.pTessellationState = junk("tessellation");
    state->info.pDepthStencilState = junk("no-depth");
    state->info.basePipelineHandle = junk("base-pipeline");
    state->vertex_input.pVertexBindingDescriptions = junk("empty-arrays");
    state->vertex_input.pVertexAttributeDescriptions = junk("empty-arrays");
    state->dynamic.pDynamicStates = junk("empty-arrays");
}

static VkPipeline discarding_pipeline(void) {
    PipelineState state;
    describe_with_junk(&state);
    state.rasterization.rasterizerDiscardEnable = VK_TRUE;
    state.info.stageCount = 1;
    state.info.pViewportState = junk("discard-viewport");
    state.info.pMultisampleState = junk_or(NULL, "discard-multisample", OLD_VALIDATION);
    state.info.pColorBlendState = junk("discard-blend");
    return create_pipeline(&state);
}

static VkPipeline dynamic_pipeline(void) {
    PipelineState state;
    describe_with_junk(&state);
    state.dynamic.pDynamicStates = state.dynamic_states;
    make_dynamic(&state, VK_DYNAMIC_STATE_VIEWPORT);
    make_dynamic(&state, VK_DYNAMIC_STATE_SCISSOR);
    state.viewports.pViewports = junk("dynamic-viewports");
    state.viewports.pScissors = junk("dynamic-viewports");
    if (vertex_input.vertexInputDynamicState) {
        make_dynamic(&state, VK_DYNAMIC_STATE_VERTEX_INPUT_EXT);
        SPOIL(state.info.pVertexInputState, "dynamic-vertex-input", SWIFTSHADER | VALIDATION);
    }
    if (state3.extendedDynamicState3SampleMask) {
        make_dynamic(&state, VK_DYNAMIC_STATE_SAMPLE_MASK_EXT);
        SPOIL(state.multisample.pSampleMask, "dynamic-sample-mask", EVERY_DRIVER);
    }
    if (has_dynamic_blend) {
        make_dynamic(&state, VK_DYNAMIC_STATE_COLOR_BLEND_ENABLE_EXT);
        make_dynamic(&state, VK_DYNAMIC_STATE_COLOR_BLEND_EQUATION_EXT);
        make_dynamic(&state, VK_DYNAMIC_STATE_COLOR_WRITE_MASK_EXT);
        SPOIL(state.blend.pAttachments, "dynamic-blend", VALIDATION);
    }
    /* The render pass overrides this struct. */
    SPOIL(state.rendering.pColorAttachmentFormats, "rendering-formats", VALIDATION);
    state.info.pNext = &state.rendering;
    return create_pipeline(&state);
}

static void set_dynamic_state(VkCommandBuffer cb) {
    vkCmdSetViewport(cb, 0, 1, &(VkViewport){0, 0, TARGET_SIZE, TARGET_SIZE, 0, 1});
    vkCmdSetScissor(cb, 0, 1, &TARGET_AREA);
    if (vertex_input.vertexInputDynamicState)
        DEVICE_FUNCTION(vkCmdSetVertexInputEXT)(cb, 0, junk("empty-arrays"), 0, junk("empty-arrays"));
    if (state3.extendedDynamicState3SampleMask) DEVICE_FUNCTION(vkCmdSetSampleMaskEXT)(cb, 1, &(VkSampleMask){1});
    if (!has_dynamic_blend) return;
    DEVICE_FUNCTION(vkCmdSetColorBlendEnableEXT)(cb, 0, 1, &(VkBool32){VK_FALSE});
    DEVICE_FUNCTION(vkCmdSetColorBlendEquationEXT)(cb, 0, 1, &(VkColorBlendEquationEXT){0});
    DEVICE_FUNCTION(vkCmdSetColorWriteMaskEXT)(cb, 0, 1, &(VkColorComponentFlags){15});
}

static VkPipeline rendering_pipeline(void) {
    PipelineState state;
    describe_with_junk(&state);
    use_dynamic_rendering(&state);
    state.info.pDepthStencilState = junk("rendering-no-depth");
    return create_pipeline(&state);
}

/* A pass without attachments, which has no use for blend state, clear values or a framebuffer's views. */
static struct { VkRenderPass pass; VkFramebuffer framebuffer; } bare;

static VkPipeline no_colour_pipeline(void) {
    void *none = junk("empty-arrays");
    bare.pass = kept(CREATE(RenderPass, RENDER_PASS, NULL, 0, 0, none, 1, &(VkSubpassDescription){.pInputAttachments = none,
        .pColorAttachments = none, .pResolveAttachments = junk("no-colour-resolve"), .pPreserveAttachments = none}, 0, none));
    bare.framebuffer = kept(framebuffer(bare.pass, 0, none));
    PipelineState state;
    describe_with_junk(&state);
    state.info.renderPass = bare.pass;
    state.info.stageCount = 1;
    state.info.pColorBlendState = junk("no-colour-blend");
    return create_pipeline(&state);
}

static VkPipeline compute_pipeline(void) {
    VkComputePipelineCreateInfo info = describe_compute(scene.layout, scene.advance_compute);
    info.basePipelineHandle = junk("base-pipeline");
    info.stage.pSpecializationInfo = &(VkSpecializationInfo){0, junk("empty-arrays"), 0, junk("empty-specialization")};
    return create_compute(info);
}

/* Outside a render pass, a secondary inherits no render pass and no framebuffer. */
static void record_compute_secondary(VkCommandBuffer cb) {
    const VkFormat *formats = junk_or(NULL, "inherited-formats", VALIDATION);
    VkCommandBufferInheritanceRenderingInfo rendering = {S(COMMAND_BUFFER_INHERITANCE_RENDERING_INFO),
        .colorAttachmentCount = count_for(formats), .pColorAttachmentFormats = formats, .rasterizationSamples = 1};
    OK(vkBeginCommandBuffer(cb, &(VkCommandBufferBeginInfo){S(COMMAND_BUFFER_BEGIN_INFO), NULL, 0,
        &(VkCommandBufferInheritanceInfo){S(COMMAND_BUFFER_INHERITANCE_INFO), &rendering, junk("inherited-pass"), JUNK_NUMBER,
            junk("inherited-pass")}}));
    vkCmdBindPipeline(cb, VK_PIPELINE_BIND_POINT_COMPUTE, pipelines.compute);
    vkCmdBindDescriptorSets(cb, VK_PIPELINE_BIND_POINT_COMPUTE, scene.layout, 0, 1, &words.set, 0, junk("empty-arrays"));
    dispatch_step(cb, scene.layout, step_all(words, frame));
    model_step(words, step_all(words, frame));
    OK(vkEndCommandBuffer(cb));
}

static void draw_without_attachments(VkCommandBuffer cb) {
    vkCmdBeginRenderPass(cb, &(VkRenderPassBeginInfo){S(RENDER_PASS_BEGIN_INFO), NULL, bare.pass, bare.framebuffer, TARGET_AREA,
        0, junk("empty-clear-values")}, VK_SUBPASS_CONTENTS_INLINE);
    bind_pipeline(cb, pipelines.no_colour);
    draw_cell(cb, 0, 0);
    vkCmdEndRenderPass(cb);
}

static void draw_with_pushed_descriptors(VkCommandBuffer cb) {
    VkDescriptorBufferInfo buffer = {words.buffer.handle, 0, VK_WHOLE_SIZE};
    VkWriteDescriptorSet write = junk_write(junk("pushed-set"), 0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, &buffer);
    bind_pipeline(cb, pipelines.pushed);
    DEVICE_FUNCTION(vkCmdPushDescriptorSetKHR)(cb, VK_PIPELINE_BIND_POINT_GRAPHICS, pushed.layout, 0, 1, &write);
    draw_digests(cb, pushed.layout, words.count, 4, 4);
    DEVICE_FUNCTION(vkCmdPushDescriptorSetWithTemplateKHR)(cb, pushed.template, pushed.layout, 0, &buffer);
    draw_digests(cb, pushed.layout, words.count, 8, 2);
}

static void draw_in_render_pass(VkCommandBuffer cb) {
    vkCmdBeginRenderPass(cb, &(VkRenderPassBeginInfo){S(RENDER_PASS_BEGIN_INFO),
        &(VkRenderPassAttachmentBeginInfo){S(RENDER_PASS_ATTACHMENT_BEGIN_INFO), NULL, 1, &kit.target.view},
        kit.pass, imageless, TARGET_AREA, 1, &(VkClearValue){clear_colour(0)}}, VK_SUBPASS_CONTENTS_INLINE);
    bind_pipeline(cb, pipelines.every);
    vkCmdBindDescriptorSets(cb, VK_PIPELINE_BIND_POINT_GRAPHICS, every.layout, 0, 1, &every.set, 0, NULL);
    draw_cell(cb, 0, 0);
    expected[0] = 4 * frame_colour(0) + 5 * words.model[1] + 18 * words.model[0];
    bind_pipeline(cb, pipelines.dynamic);
    set_dynamic_state(cb);
    show_cell(cb, 1);
    bind_pipeline(cb, pipelines.discarding);
    draw_cell(cb, 2, 0xffffff);
    if (can_push) {
        draw_with_pushed_descriptors(cb);
    } else {
        draw_words(cb, words, 4, 4);
        draw_words(cb, words, 8, 2);
    }
    expect_words(words, 4, 4);
    expect_words(words, 8, 2);
    vkCmdEndRenderPass(cb);
}

/* Without a resolve mode the resolve view is ignored, and without a view the whole attachment is. */
static void draw_in_dynamic_rendering(VkCommandBuffer cb) {
    VkRenderingAttachmentInfo colour = cleared_attachment(kit.target.view);
    colour.loadOp = VK_ATTACHMENT_LOAD_OP_LOAD;
    colour.resolveImageView = junk_or(NULL, "resolve-view", VALIDATION);
    VkRenderingAttachmentInfo absent = {S(RENDERING_ATTACHMENT_INFO),
        .resolveImageView = junk_or(NULL, "absent-resolve-view", VALIDATION)};
    transition(cb, kit.target.handle, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL);
    vkCmdBeginRendering(cb, &(VkRenderingInfo){S(RENDERING_INFO), NULL, 0, TARGET_AREA, 1, 0, 1, &colour, &absent});
    bind_pipeline(cb, pipelines.rendering);
    show_cell(cb, 3);
    end_rendering(cb);
}

int main(int argc, char **argv) {
    read_options(argc, argv, (Option[]){JUNK_OPTIONS, {0}});
    open_instance();
    NEED(v12.imagelessFramebuffer);
    NEED(v13.dynamicRendering);
    NEED(v13.inlineUniformBlock);
    can_push = want_extension("VK_KHR_push_descriptor", NULL);
    want_extension("VK_EXT_vertex_input_dynamic_state", &vertex_input);
    want_extension("VK_EXT_extended_dynamic_state3", &state3);
    has_dynamic_blend = state3.extendedDynamicState3ColorBlendEnable && state3.extendedDynamicState3ColorBlendEquation
        && state3.extendedDynamicState3ColorWriteMask;
    want_frame_boundary();
    create_device(junk("device-layers"));
    create_scene();
    create_resources();
    use_empty_arrays();
    create_every_descriptor();
    write_inline_block();
    if (can_push) create_pushed_descriptors();
    pipelines.discarding = kept(discarding_pipeline());
    pipelines.dynamic = kept(dynamic_pipeline());
    pipelines.rendering = kept(rendering_pipeline());
    pipelines.no_colour = kept(no_colour_pipeline());
    pipelines.compute = kept(compute_pipeline());
    VkSampler sampler = kept(CREATE(Sampler, SAMPLER));
    VkBufferView texels = kept(CREATE(BufferView, BUFFER_VIEW, NULL, 0, words.buffer.handle, VK_FORMAT_R32_UINT, 0,
        VK_WHOLE_SIZE));
    VkCommandBuffer secondary = command_buffer(kit.pool, VK_COMMAND_BUFFER_LEVEL_SECONDARY), cb = frame_commands;

    while (next_frame()) {
        write_words(words, 0, words.count, 1);
        write_every_descriptor(sampler, texels);
        record_compute_secondary(secondary);
        OK(vkBeginCommandBuffer(cb, &(VkCommandBufferBeginInfo){S(COMMAND_BUFFER_BEGIN_INFO), NULL, 0,
            junk("primary-inheritance")}));
        void *none = junk("empty-arrays");
        vkCmdPipelineBarrier(cb, ALL_STAGES, ALL_STAGES, 0, 0, none, 0, none, 0, none);
        vkCmdExecuteCommands(cb, 1, &secondary);
        paint_image(cb, texture.handle, frame_colour(0), READ_ONLY);
        draw_without_attachments(cb);
        draw_in_render_pass(cb);
        draw_in_dynamic_rendering(cb);
        end_frame(cb);
    }
    close_scene();
}
