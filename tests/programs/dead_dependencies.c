/* Uses objects after destroying what they were made from, and leaves unused objects that name dead ones. A keyframe must bring
 * back the first kind and survive the second. Each frame's pipeline derives from the last one, and with `--window 1` each
 * frame's swapchain replaces the last one: a tool that keeps every ancestor grows without end. */
#include "known_faults.h"
#include "window.h"
#include "words.h"

/* Its render pass, shader modules, layouts and cache are all gone when this returns. */
static VkPipeline orphan_pipeline(VkPipeline base) {
    VkDescriptorSetLayout set_layout = storage_set_layout();
    VkPipelineLayout layout = pipeline_layout(set_layout);
    destroy(set_layout);
    VkPipelineCache cache = CREATE(PipelineCache, PIPELINE_CACHE);
    PipelineState state;
    describe_pipeline(&state, layout, SHADER(digest_vert), SHADER(colour_frag));
    state.info.renderPass = target_pass();
    state.info.flags = VK_PIPELINE_CREATE_ALLOW_DERIVATIVES_BIT | (base ? VK_PIPELINE_CREATE_DERIVATIVE_BIT : 0);
    state.info.basePipelineHandle = base;
    VkPipeline pipeline;
    OK(vkCreateGraphicsPipelines(kit.device, cache, 1, &state.info, NULL, &pipeline));
    destroy(state.info.renderPass);
    destroy(state.stages[0].module);
    destroy(state.stages[1].module);
    destroy(cache);
    destroy(layout);
    return pipeline;
}

static VkDescriptorUpdateTemplate orphan_template(void) {
    VkDescriptorSetLayout layout = storage_set_layout();
    VkDescriptorUpdateTemplate template = CREATE(DescriptorUpdateTemplate, DESCRIPTOR_UPDATE_TEMPLATE, NULL, 0,
        1, &(VkDescriptorUpdateTemplateEntry){0, 0, 1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER},
        VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_DESCRIPTOR_SET, layout);
    if (running_on(VALIDATION)) kept(layout); /* it looks the layout up at each update */
    else destroy(layout);
    return template;
}

static VkFramebuffer orphan_framebuffer(void) {
    VkRenderPass pass = target_pass();
    VkFramebuffer orphan = framebuffer(pass, 1, &kit.target.view);
    destroy(pass);
    return orphan;
}

/* Its layout is dead, and so is the set that its descriptor was copied from, with that set's pool. */
static VkDescriptorSet orphan_set(VkBuffer buffer) {
    VkDescriptorSetLayout layout = storage_set_layout();
    VkDescriptorPool pool = descriptor_pool();
    VkDescriptorSet source = descriptor_set(pool, layout), set = descriptor_set(scene.pool, layout);
    point_at_buffer(source, 0, buffer);
    vkUpdateDescriptorSets(kit.device, 0, NULL, 1,
        &(VkCopyDescriptorSet){S(COPY_DESCRIPTOR_SET), NULL, source, 0, 0, set, 0, 0, 1});
    destroy(pool);
    destroy(layout);
    return set;
}

/* None of these may be used again, but they all still exist. */
static void leave_dangling_objects(void) {
    Buffer buffer = device_buffer(256, STORAGE_BUFFER | VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT);
    kept(CREATE(BufferView, BUFFER_VIEW, .buffer = buffer.handle, .format = VK_FORMAT_R32_UINT, .range = VK_WHOLE_SIZE));
    point_at_buffer(descriptor_set(scene.pool, scene.set_layout), 0, buffer.handle);
    VkCommandBuffer cb = begin_once();
    vkCmdFillBuffer(cb, buffer.handle, 0, 256, 1);
    OK(vkEndCommandBuffer(cb));
    destroy_buffer(buffer);

    Image viewed = colour_image(TARGET_SIZE, TARGET_USAGE), attached = colour_image(TARGET_SIZE, TARGET_USAGE);
    kept(viewed.view);
    destroy(viewed.handle);
    destroy(viewed.memory);
    kept(framebuffer(kit.pass, 1, &attached.view));
    destroy(attached.view);
    kept(attached.handle);
    destroy(attached.memory);
}

/* A set in use, whose second binding names a dead buffer. That is legal because no shader reads it. */
typedef struct { VkPipelineLayout layout; VkPipeline pipeline; VkDescriptorSet set; } HalfDead;

static HalfDead half_dead_set(VkBuffer alive) {
    VkDescriptorSetLayout set_layout = kept(SET_LAYOUT(0, {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, SHADER_STAGES},
        {1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, SHADER_STAGES}));
    HalfDead half = {kept(pipeline_layout(set_layout)), .set = descriptor_set(scene.pool, set_layout)};
    half.pipeline = kept(plain_pipeline(half.layout, scene.digest_vertex, scene.fragment));
    Buffer dead = device_buffer(256, STORAGE_BUFFER);
    point_at_buffer(half.set, 0, alive);
    point_at_buffer(half.set, 1, dead.handle);
    if (running_on(OLD_LAVAPIPE)) kept_buffer(dead); /* it follows every descriptor of a bound set */
    else destroy_buffer(dead);
    return half;
}

static void show_row(VkCommandBuffer cb, VkPipelineLayout layout, VkDescriptorSet set, Words words, uint32_t row) {
    vkCmdBindDescriptorSets(cb, VK_PIPELINE_BIND_POINT_GRAPHICS, layout, 0, 1, &set, 0, NULL);
    draw_digests(cb, layout, words.count, row * GRID, GRID);
    expect_words(words, row * GRID, GRID);
}

int main(int argc, char **argv) {
    int windowed = 0;
    read_options(argc, argv, (Option[]){{"--window", &windowed, 0, 1}, {0}});
    if (windowed) open_xcb_window();
    else open_instance();
    NEED(v13.maintenance4); /* lets a pipeline outlive its layout */
    open_scene();
    if (windowed) replace_swapchain(describe_swapchain(0));
    else kit.framebuffer = kept(orphan_framebuffer());
    Words words[2] = {mapped_words(64), mapped_words(64)};
    VkDescriptorUpdateTemplate template = kept(orphan_template());
    VkDescriptorSet templated = descriptor_set(scene.pool, scene.set_layout), copied = orphan_set(words[0].buffer.handle);
    HalfDead half = half_dead_set(words[1].buffer.handle);
    VkPipeline pipeline = orphan_pipeline(VK_NULL_HANDLE);
    leave_dangling_objects();

    while (next_frame()) {
        if (windowed) {
            replace_swapchain(describe_swapchain(0));
            acquire_target();
        }
        VkPipeline base = pipeline;
        pipeline = orphan_pipeline(base);
        destroy(base);
        write_words(words[0], 0, 64, 1);
        write_words(words[1], 0, 64, 2);
        vkUpdateDescriptorSetWithTemplate(kit.device, templated, template,
            &(VkDescriptorBufferInfo){words[frame % 2].buffer.handle, 0, VK_WHOLE_SIZE});

        VkCommandBuffer cb = begin_drawing();
        bind_pipeline(cb, pipeline);
        show_row(cb, scene.layout, templated, words[frame % 2], 0);
        show_row(cb, scene.layout, copied, words[0], 1);
        bind_pipeline(cb, half.pipeline);
        show_row(cb, half.layout, half.set, words[1], 2);
        vkCmdEndRenderPass(cb);
        if (windowed) present_frame(cb);
        else end_frame(cb);
    }
    destroy(pipeline);
    close_window();
}
