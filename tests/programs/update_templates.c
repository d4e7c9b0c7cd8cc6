/* Writes descriptors through templates, whose data has no declared size or type: entries out of order, odd strides with junk in
 * the gaps, a stride of zero, part of an array, an entry that runs on into the next binding, an inline uniform block written in
 * two pieces, and a pushed template. The data ends at an unreadable page and is overwritten straight after the call.
 * A tool that guesses the layout, reads too much or keeps the pointer gets other descriptors or crashes. */
#include "page_end.h"
#include "words.h"
#include <stddef.h>

#include "update_templates.frag.h"

#define UNIFORM VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER
#define INLINE_BLOCK VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK
enum { SLOTS = 8, SLOT_WORDS = 64, IMAGES = 2 };

typedef struct {
    char gap[24];
    struct { VkBufferView view; char gap[16]; } texels[2];
    uint32_t block_end[3], between, block_start[1];
    struct { VkDescriptorImageInfo info; char gap[32]; } images[IMAGES];
    VkDescriptorBufferInfo repeated;
    struct { char gap[16]; VkDescriptorBufferInfo info; } uniforms[3];
} Data;

typedef struct { char gap[40]; VkDescriptorBufferInfo info; } PushedData;

#define MEMBER(array, member) offsetof(Data, array[0].member), sizeof ((Data *)0)->array[0]

static const VkDescriptorUpdateTemplateEntry ENTRIES[] = {
    {4, 4, 12, INLINE_BLOCK, offsetof(Data, block_end), 999}, /* the stride of an inline block is ignored */
    {2, 0, IMAGES, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, MEMBER(images, info)},
    {0, 2, 3, UNIFORM, MEMBER(uniforms, info)}, /* elements 2 and 3 of binding 0, then binding 1 */
    {0, 0, 2, UNIFORM, offsetof(Data, repeated), 0},
    {3, 0, 2, VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER, MEMBER(texels, view)},
    {4, 0, 4, INLINE_BLOCK, offsetof(Data, block_start), 0}};

static Words slots;
static Image images[IMAGES];
static VkBufferView views[SLOTS];
static VkSampler sampler;

static uint32_t slot_for(uint32_t use) { return (frame + 3 * use) % SLOTS; }
static uint32_t slot_value(uint32_t use) { return slots.model[slot_for(use) * SLOT_WORDS]; }

static VkDescriptorBufferInfo slot_range(uint32_t use) {
    return (VkDescriptorBufferInfo){slots.buffer.handle, slot_for(use) * SLOT_WORDS * 4, 16};
}

/* Cell N shows the Nth descriptor or inline word of update_templates.frag. */
static void update(VkDescriptorSet set, VkDescriptorUpdateTemplate template) {
    Data *data = junk_at_page_end(sizeof *data);
    data->repeated = slot_range(0);
    expected[0] = expected[1] = slot_value(0);
    for (uint32_t i = 0; i < 3; i++) {
        data->uniforms[i].info = slot_range(1 + i);
        expected[2 + i] = slot_value(1 + i);
    }
    for (uint32_t i = 0; i < 2; i++) {
        uint32_t image = (frame + i) % IMAGES;
        data->images[i].info = (VkDescriptorImageInfo){sampler, images[image].view, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL};
        expected[5 + i] = mix(image + 1);
        data->texels[i].view = views[slot_for(4 + i)];
        expected[7 + i] = slot_value(4 + i);
    }
    expected[9] = data->block_start[0] = frame_colour(9);
    for (uint32_t i = 0; i < 3; i++) expected[10 + i] = data->block_end[i] = frame_colour(10 + i);
    vkUpdateDescriptorSetWithTemplate(kit.device, set, template, data);
    junk_at_page_end(sizeof *data);
}

static struct { VkPipelineLayout layout; VkPipeline pipeline; VkDescriptorUpdateTemplate template; } pushed;

static void create_pushed(void) {
    pushed.layout = kept(pipeline_layout(kept(SET_LAYOUT(VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR,
        {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, SHADER_STAGES}))));
    pushed.pipeline = kept(plain_pipeline(pushed.layout, scene.digest_vertex, scene.fragment));
    pushed.template = kept(CREATE(DescriptorUpdateTemplate, DESCRIPTOR_UPDATE_TEMPLATE, NULL, 0,
        1, &(VkDescriptorUpdateTemplateEntry){0, 0, 1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, offsetof(PushedData, info), 1000},
        VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_PUSH_DESCRIPTORS_KHR, VK_NULL_HANDLE, VK_PIPELINE_BIND_POINT_GRAPHICS, pushed.layout));
}

static void show_pushed(VkCommandBuffer cb, uint32_t cell) {
    PushedData *data = junk_at_page_end(sizeof *data);
    data->info = slot_range(cell);
    DEVICE_FUNCTION(vkCmdPushDescriptorSetWithTemplateKHR)(cb, pushed.template, pushed.layout, 0, data);
    junk_at_page_end(sizeof *data);
    draw_digests(cb, pushed.layout, 4, cell, 1);
    expected[cell] = digest(slots.model + slot_for(cell) * SLOT_WORDS, 4);
}

static void create_resources(void) {
    slots = words_in(kept_buffer(mapped_buffer(SLOTS * SLOT_WORDS * 4,
        STORAGE_BUFFER | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT)), SLOTS * SLOT_WORDS);
    write_words(slots, 0, slots.count, 1);
    for (int i = 0; i < SLOTS; i++)
        views[i] = kept(CREATE(BufferView, BUFFER_VIEW, NULL, 0, slots.buffer.handle, VK_FORMAT_R32_UINT, i * SLOT_WORDS * 4, 4));
    sampler = kept(CREATE(Sampler, SAMPLER));
    VkCommandBuffer cb = begin_once();
    for (int i = 0; i < IMAGES; i++) {
        images[i] = kept_image(colour_image(4, VK_IMAGE_USAGE_SAMPLED_BIT | TRANSFER_IMAGE));
        paint_image(cb, images[i].handle, mix(i + 1), VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL);
    }
    run_once(cb);
}

static VkDescriptorPool inline_block_pool(void) {
    return CREATE(DescriptorPool, DESCRIPTOR_POOL,
        &(VkDescriptorPoolInlineUniformBlockCreateInfo){S(DESCRIPTOR_POOL_INLINE_UNIFORM_BLOCK_CREATE_INFO), NULL, 1}, 0, 1,
        4, (VkDescriptorPoolSize[]){{UNIFORM, 5}, {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, IMAGES},
            {VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER, 2}, {INLINE_BLOCK, 16}});
}

int main(int argc, char **argv) {
    read_options(argc, argv, NULL);
    open_instance();
    NEED(v13.inlineUniformBlock);
    need_extension("VK_KHR_push_descriptor", NULL);
    open_scene();
    create_resources();
    create_pushed();
    VkShaderStageFlags stage = VK_SHADER_STAGE_FRAGMENT_BIT;
    VkDescriptorSetLayout set_layout = kept(SET_LAYOUT(0, {0, UNIFORM, 4, stage}, {1, UNIFORM, 1, stage},
        {2, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, IMAGES, stage}, {3, VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER, 2, stage},
        {4, INLINE_BLOCK, 16, stage}));
    VkPipelineLayout layout = kept(pipeline_layout(set_layout));
    VkPipeline pipeline = kept(plain_pipeline(layout, scene.flat_vertex, kept(SHADER(update_templates_frag))));
    VkDescriptorSet set = descriptor_set(kept(inline_block_pool()), set_layout);
    VkDescriptorUpdateTemplate template = kept(CREATE(DescriptorUpdateTemplate, DESCRIPTOR_UPDATE_TEMPLATE, NULL, 0,
        LENGTH(ENTRIES), ENTRIES, VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_DESCRIPTOR_SET, set_layout));

    while (next_frame()) {
        update(set, template);
        VkCommandBuffer cb = begin_drawing();
        bind_pipeline(cb, pipeline);
        vkCmdBindDescriptorSets(cb, VK_PIPELINE_BIND_POINT_GRAPHICS, layout, 0, 1, &set, 0, NULL);
        for (uint32_t cell = 0; cell < 13; cell++) draw_cell(cb, cell, cell);
        bind_pipeline(cb, pushed.pipeline);
        for (uint32_t cell = 13; cell < CELLS; cell++) show_pushed(cb, cell);
        end_drawing(cb);
    }
    close_scene();
}
