/* Uses what Vulkan 1.4 added: image copies and layout changes on the host, vkMapMemory2, the "2" forms of binding and pushing,
 * shader code chained into a stage with no module, flags that a chained struct overrides, and local reads with remapped
 * attachments. Each is a second way to do something, which a tool that hooks only the first way misses. */
#include "page_end.h"
#include "words.h"

#include "copy_input.frag.h"
#include "texture.frag.h"
#include "whole_target.vert.h"

#define GENERAL VK_IMAGE_LAYOUT_GENERAL
#define LOCAL_READ VK_IMAGE_LAYOUT_RENDERING_LOCAL_READ
#define UNUSED VK_ATTACHMENT_UNUSED
enum { IMAGE_SIZE = 4, TEXELS = IMAGE_SIZE * IMAGE_SIZE, ROW_LENGTH = 7, COUNT = 64 };

/* Attachment 0 is the target. The cells are drawn to attachment 1, which a last draw reads and copies to the target. */
static const VkRenderingAttachmentLocationInfo TO_LOCAL = {S(RENDERING_ATTACHMENT_LOCATION_INFO), NULL, 2,
    (uint32_t[]){UNUSED, 0}};
static const VkRenderingAttachmentLocationInfo TO_TARGET = {S(RENDERING_ATTACHMENT_LOCATION_INFO), NULL, 2,
    (uint32_t[]){0, UNUSED}};
static const VkRenderingInputAttachmentIndexInfo FROM_LOCAL = {S(RENDERING_INPUT_ATTACHMENT_INDEX_INFO), NULL,
    2, (uint32_t[]){UNUSED, 0}};

typedef struct { VkDescriptorSetLayout set_layout; VkPipelineLayout layout; VkPipeline pipeline; VkDescriptorSet set; } Drawer;

static Drawer pushed, textured, copier;
static Image local, uploaded, sampled, downloaded;
static Words words, uploaded_copy;
static VkDescriptorUpdateTemplate template;

#define CODE(name) (VkShaderModuleCreateInfo){S(SHADER_MODULE_CREATE_INFO), NULL, 0, sizeof name, name}

static Drawer create_drawer(VkDescriptorType type, VkShaderModuleCreateInfo vertex, VkShaderModuleCreateInfo fragment) {
    int is_pushed = type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, copies = type == VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT;
    Drawer drawer = {kept(SET_LAYOUT(is_pushed ? VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT : 0,
        {0, type, 1, is_pushed ? VK_SHADER_STAGE_VERTEX_BIT : VK_SHADER_STAGE_FRAGMENT_BIT}))};
    drawer.layout = kept(pipeline_layout(drawer.set_layout));
    if (!is_pushed) drawer.set = descriptor_set(scene.pool, drawer.set_layout);

    PipelineState state;
    describe_pipeline(&state, drawer.layout, VK_NULL_HANDLE, VK_NULL_HANDLE);
    state.stages[0].pNext = &vertex;
    state.stages[1].pNext = &fragment;
    use_dynamic_rendering(&state);
    state.rendering.colorAttachmentCount = state.blend.attachmentCount = 2;
    VkRenderingAttachmentLocationInfo locations = copies ? TO_TARGET : TO_LOCAL;
    locations.pNext = copies ? &FROM_LOCAL : NULL;
    state.rendering.pNext = &(VkPipelineCreateFlags2CreateInfo){S(PIPELINE_CREATE_FLAGS_2_CREATE_INFO), &locations,
        VK_PIPELINE_CREATE_2_ALLOW_DERIVATIVES_BIT};
    state.info.flags = VK_PIPELINE_CREATE_DISABLE_OPTIMIZATION_BIT; /* overridden */
    drawer.pipeline = kept(create_pipeline(&state));
    return drawer;
}

/* The chained usage overrides the plain one, so usage that a tool adds to the plain one has no effect. */
static Words words_with_chained_usage(void) {
    VkBuffer handle = CREATE(Buffer, BUFFER,
        &(VkBufferUsageFlags2CreateInfo){S(BUFFER_USAGE_FLAGS_2_CREATE_INFO), NULL, VK_BUFFER_USAGE_2_STORAGE_BUFFER_BIT},
        .size = COUNT * 4);
    return words_in(kept_buffer(bind_buffer(handle, HOST_MEMORY, NULL)), COUNT);
}

static void write_through_map_2(uint32_t first, uint32_t count) {
    void *map;
    OK(DEVICE_FUNCTION(vkMapMemory2)(kit.device,
        &(VkMemoryMapInfo){S(MEMORY_MAP_INFO), NULL, 0, words.buffer.memory, first * 4, count * 4}, &map));
    invent_words(words.model, first, count, 1);
    memcpy(map, words.model + first, count * 4);
    OK(DEVICE_FUNCTION(vkUnmapMemory2)(kit.device, &(VkMemoryUnmapInfo){S(MEMORY_UNMAP_INFO), NULL, 0, words.buffer.memory}));
}

static Image host_image(void) {
    Image image = kept_image(device_image(describe_image(IMAGE_SIZE,
        VK_IMAGE_USAGE_HOST_TRANSFER_BIT | VK_IMAGE_USAGE_SAMPLED_BIT | TRANSFER_IMAGE)));
    OK(DEVICE_FUNCTION(vkTransitionImageLayout)(kit.device, 1, &(VkHostImageLayoutTransitionInfo){
        S(HOST_IMAGE_LAYOUT_TRANSITION_INFO), NULL, image.handle, VK_IMAGE_LAYOUT_UNDEFINED, GENERAL, WHOLE}));
    return image;
}

/* The rows in memory are longer than the image's, and the memory ends with the last texel. */
static void upload_rows(uint32_t first_row, uint32_t rows) {
    uint32_t *texels = junk_at_page_end(((rows - 1) * ROW_LENGTH + IMAGE_SIZE) * 4);
    invent_words(uploaded_copy.model, first_row * IMAGE_SIZE, rows * IMAGE_SIZE, 2);
    for (uint32_t row = 0; row < rows; row++)
        memcpy(texels + row * ROW_LENGTH, uploaded_copy.model + (first_row + row) * IMAGE_SIZE, IMAGE_SIZE * 4);
    OK(DEVICE_FUNCTION(vkCopyMemoryToImage)(kit.device, &(VkCopyMemoryToImageInfo){S(COPY_MEMORY_TO_IMAGE_INFO), NULL, 0,
        uploaded.handle, GENERAL, 1, &(VkMemoryToImageCopy){S(MEMORY_TO_IMAGE_COPY), NULL, texels, ROW_LENGTH, 0, LEVEL0,
            {0, first_row}, {IMAGE_SIZE, rows, 1}}}));
}

static void copy_image_on_host(Image from, Image to) {
    OK(DEVICE_FUNCTION(vkCopyImageToImage)(kit.device, &(VkCopyImageToImageInfo){S(COPY_IMAGE_TO_IMAGE_INFO), NULL, 0,
        from.handle, GENERAL, to.handle, GENERAL,
        1, &(VkImageCopy2){S(IMAGE_COPY_2), NULL, LEVEL0, {0}, LEVEL0, {0}, {IMAGE_SIZE, IMAGE_SIZE, 1}}}));
}

static void check_download(uint32_t colour) {
    uint32_t *texels = junk_at_page_end(TEXELS * 4);
    OK(DEVICE_FUNCTION(vkCopyImageToMemory)(kit.device, &(VkCopyImageToMemoryInfo){S(COPY_IMAGE_TO_MEMORY_INFO), NULL, 0,
        downloaded.handle, GENERAL, 1, &(VkImageToMemoryCopy){S(IMAGE_TO_MEMORY_COPY), NULL, texels, 0, 0, LEVEL0, {0},
            {IMAGE_SIZE, IMAGE_SIZE, 1}}}));
    for (int i = 0; i < TEXELS; i++) CHECK(texels[i] == OPAQUE(colour));
}

static void bind_2(VkCommandBuffer cb, Drawer drawer) {
    bind_pipeline(cb, drawer.pipeline);
    DEVICE_FUNCTION(vkCmdBindDescriptorSets2)(cb, &(VkBindDescriptorSetsInfo){S(BIND_DESCRIPTOR_SETS_INFO), NULL,
        VK_SHADER_STAGE_FRAGMENT_BIT, drawer.layout, 0, 1, &drawer.set});
}

static void draw_cells(VkCommandBuffer cb) {
    bind_pipeline(cb, pushed.pipeline);
    DEVICE_FUNCTION(vkCmdPushDescriptorSet2)(cb, &(VkPushDescriptorSetInfo){S(PUSH_DESCRIPTOR_SET_INFO), NULL,
        VK_SHADER_STAGE_VERTEX_BIT, pushed.layout, 0, 1, &(VkWriteDescriptorSet){S(WRITE_DESCRIPTOR_SET), .descriptorCount = 1,
            VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, .pBufferInfo = &(VkDescriptorBufferInfo){words.buffer.handle, 0, VK_WHOLE_SIZE}}});
    draw_digests(cb, pushed.layout, COUNT, 0, 4);
    expect_words(words, 0, 4);
    DEVICE_FUNCTION(vkCmdPushDescriptorSetWithTemplate2)(cb, &(VkPushDescriptorSetWithTemplateInfo){
        S(PUSH_DESCRIPTOR_SET_WITH_TEMPLATE_INFO), NULL, template, pushed.layout, 0,
        &(VkDescriptorBufferInfo){uploaded_copy.buffer.handle, 0, VK_WHOLE_SIZE}});
    draw_digests(cb, pushed.layout, TEXELS, 4, 4);
    expect_words(uploaded_copy, 4, 4);

    bind_2(cb, textured);
    DEVICE_FUNCTION(vkCmdPushConstants2)(cb, &(VkPushConstantsInfo){S(PUSH_CONSTANTS_INFO), NULL, textured.layout, SHADER_STAGES,
        0, PUSH_BYTES, (uint32_t[4]){frame_colour(8)}});
    vkCmdDraw(cb, 4, 1, 0, 8);
}

static void draw_through_local_attachment(VkCommandBuffer cb) {
    VkRenderingAttachmentInfo attachments[] = {cleared_attachment(kit.target.view), cleared_attachment(local.view)};
    attachments[1].imageLayout = LOCAL_READ;
    attachments[1].storeOp = VK_ATTACHMENT_STORE_OP_DONT_CARE;
    transition(cb, kit.target.handle, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL);
    transition(cb, local.handle, VK_IMAGE_LAYOUT_UNDEFINED, LOCAL_READ);
    vkCmdBeginRendering(cb, &(VkRenderingInfo){S(RENDERING_INFO), NULL, 0, TARGET_AREA, 1, 0, 2, attachments});
    DEVICE_FUNCTION(vkCmdSetRenderingAttachmentLocations)(cb, &TO_LOCAL);
    draw_cells(cb);
    vkCmdPipelineBarrier(cb, VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT, VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT,
        VK_DEPENDENCY_BY_REGION_BIT, 1, &(VkMemoryBarrier){S(MEMORY_BARRIER), NULL, VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT,
            VK_ACCESS_INPUT_ATTACHMENT_READ_BIT}, 0, NULL, 0, NULL);
    DEVICE_FUNCTION(vkCmdSetRenderingAttachmentLocations)(cb, &TO_TARGET);
    DEVICE_FUNCTION(vkCmdSetRenderingInputAttachmentIndices)(cb, &FROM_LOCAL);
    bind_2(cb, copier);
    vkCmdDraw(cb, 4, 1, 0, 0);
    end_rendering(cb);
}

static void create_objects(void) {
    local = kept_image(colour_image(TARGET_SIZE, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT));
    uploaded = host_image();
    sampled = host_image();
    downloaded = host_image();
    words = words_with_chained_usage();
    uploaded_copy = device_words(TEXELS);
    pushed = create_drawer(VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, CODE(digest_vert), CODE(colour_frag));
    textured = create_drawer(VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, CODE(flat_vert), CODE(texture_frag));
    copier = create_drawer(VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT, CODE(whole_target_vert), CODE(copy_input_frag));
    point_at_image(textured.set, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
        (VkDescriptorImageInfo){kept(CREATE(Sampler, SAMPLER)), sampled.view, GENERAL});
    point_at_image(copier.set, VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT, (VkDescriptorImageInfo){NULL, local.view, LOCAL_READ});
    template = kept(CREATE(DescriptorUpdateTemplate, DESCRIPTOR_UPDATE_TEMPLATE, NULL, 0,
        1, &(VkDescriptorUpdateTemplateEntry){0, 0, 1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER},
        VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_PUSH_DESCRIPTORS, VK_NULL_HANDLE, VK_PIPELINE_BIND_POINT_GRAPHICS, pushed.layout));
}

static uint32_t paint_downloaded(VkCommandBuffer cb) {
    paint_image(cb, downloaded.handle, frame_colour(0), GENERAL);
    barrier(cb);
    return frame_colour(0);
}

int main(int argc, char **argv) {
    VkPhysicalDeviceVulkan14Features features = {S(PHYSICAL_DEVICE_VULKAN_1_4_FEATURES)};
    read_options(argc, argv, NULL);
    api_version = VK_API_VERSION_1_4;
    open_instance();
    NEED(v13.dynamicRendering);
    enable_offered_features(&features);
    if (!features.hostImageCopy) quit(UNSUPPORTED, "the driver lacks hostImageCopy");
    open_scene();
    create_objects();
    write_through_map_2(0, COUNT);
    upload_rows(0, IMAGE_SIZE);
    VkCommandBuffer cb = begin_once();
    uint32_t painted = paint_downloaded(cb);
    run_once(cb);

    while (next_frame()) {
        write_through_map_2(frame % 4 * 16, 16);
        upload_rows(frame % 3, 2);
        check_download(painted);
        copy_image_on_host(downloaded, sampled);
        expected[8] = painted ^ frame_colour(8);

        cb = begin_frame();
        copy_image_out(cb, uploaded.handle, GENERAL, IMAGE_SIZE, uploaded_copy.buffer.handle);
        draw_through_local_attachment(cb);
        painted = paint_downloaded(cb);
        end_frame(cb);
    }
    close_scene();
}
