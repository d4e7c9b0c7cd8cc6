/* Runs commands in another order than it records them: last first, interleaved, recorded once and run many times, or never run.
 * A tool that follows image layouts or contents at the time of recording gets them wrong, above all in a keyframe. */
#include "words.h"

#include "texture.frag.h"

static Words counters;
static Image image;
static struct { VkPipelineLayout layout; VkPipeline pipeline; VkDescriptorSet set; } textured;

static void create_textured(void) {
    image = kept_image(colour_image(4, VK_IMAGE_USAGE_SAMPLED_BIT | TRANSFER_IMAGE));
    VkDescriptorSetLayout set_layout = kept(SET_LAYOUT(0, {0, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1, SHADER_STAGES}));
    textured.layout = kept(pipeline_layout(set_layout));
    textured.pipeline = kept(plain_pipeline(textured.layout, scene.flat_vertex, kept(SHADER(texture_frag))));
    textured.set = descriptor_set(scene.pool, set_layout);
    point_at_image(textured.set, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
        (VkDescriptorImageInfo){kept(CREATE(Sampler, SAMPLER)), image.view, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL});
}

static void begin_reusable(VkCommandBuffer cb) {
    OK(vkBeginCommandBuffer(cb, &(VkCommandBufferBeginInfo){S(COMMAND_BUFFER_BEGIN_INFO), NULL,
        VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT, &(VkCommandBufferInheritanceInfo){S(COMMAND_BUFFER_INHERITANCE_INFO)}}));
}

static VkCommandBuffer record_reusable_step(VkCommandBufferLevel level, Step step) {
    VkCommandBuffer cb = command_buffer(kit.pool, level);
    begin_reusable(cb);
    record_step(cb, counters, step);
    OK(vkEndCommandBuffer(cb));
    return cb;
}

/* Cell 0 shows the image, which the frame before painted. */
static VkCommandBuffer record_drawing(void) {
    VkCommandBuffer cb = command_buffer(kit.pool, VK_COMMAND_BUFFER_LEVEL_SECONDARY);
    begin_secondary(cb);
    bind_pipeline(cb, textured.pipeline);
    vkCmdBindDescriptorSets(cb, VK_PIPELINE_BIND_POINT_GRAPHICS, textured.layout, 0, 1, &textured.set, 0, NULL);
    draw_cell(cb, 0, 0);
    draw_words(cb, counters, 8, 8);
    OK(vkEndCommandBuffer(cb));
    return cb;
}

int main(int argc, char **argv) {
    read_options(argc, argv, NULL);
    open_instance();
    open_scene();
    create_textured();
    counters = device_words(64);
    Step in_secondary = step_all(counters, 3), in_primary = step_all(counters, 7);
    VkCommandBuffer drawing = record_drawing();
    VkCommandBuffer reused_secondary = record_reusable_step(VK_COMMAND_BUFFER_LEVEL_SECONDARY, in_secondary);
    VkCommandBuffer reused_primary = record_reusable_step(VK_COMMAND_BUFFER_LEVEL_PRIMARY, in_primary);
    VkCommandBuffer last_secondary = command_buffer(kit.pool, VK_COMMAND_BUFFER_LEVEL_SECONDARY);
    VkCommandBuffer first = command_buffer(kit.pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    VkCommandBuffer never_run = command_buffer(kit.pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);

    uint32_t painted = frame_colour(0);
    VkCommandBuffer setup = begin_once();
    paint_image(setup, image.handle, painted, VK_IMAGE_LAYOUT_GENERAL);
    run_once(setup);

    while (next_frame()) {
        /* The layout that the frame really ends in is the first one recorded. */
        begin_reusable(last_secondary);
        transition(last_secondary, image.handle, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, VK_IMAGE_LAYOUT_GENERAL);
        OK(vkEndCommandBuffer(last_secondary));

        Step early = step_all(counters, frame), late = step_all(counters, 100 * frame);
        VkCommandBuffer last = begin_frame();
        begin(first);
        record_step(last, counters, late);
        record_step(first, counters, early);
        begin_pass(last, VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS);
        vkCmdExecuteCommands(last, 1, &drawing);
        vkCmdExecuteCommands(first, 2, (VkCommandBuffer[]){reused_secondary, reused_secondary});
        vkCmdEndRenderPass(last);
        paint_image(last, image.handle, frame_colour(0), VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
        vkCmdExecuteCommands(last, 1, &last_secondary);
        end_with_readback(last);
        transition(first, image.handle, VK_IMAGE_LAYOUT_GENERAL, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL);
        OK(vkEndCommandBuffer(first));

        begin(never_run);
        paint_image(never_run, image.handle, 0xff00ff, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
        record_step(never_run, counters, step_all(counters, 999));
        OK(vkEndCommandBuffer(never_run));

        Step executed[] = {in_primary, early, in_secondary, in_secondary, in_primary, late};
        for (uint32_t i = 0; i < LENGTH(executed); i++) model_step(counters, executed[i]);
        expect_words(counters, 8, 8);
        expected[0] = painted;
        painted = frame_colour(0);
        finish_frame((Batch){.commands = {reused_primary, first, reused_primary, last}});
    }
    close_scene();
}
