/* Takes whatever its driver offers, so that its calls suit no other. It enables every core feature and an extension, and uses none (but with
 * `--logic-op 1`), packs buffers as tightly as it may, writes and reads linear images by the driver's row pitch, picks the
 * smallest depth format, and uploads on a queue of another family where there is one. A replay on another driver must drop,
 * move and map all of these, in a keyframe too. */
#include "words.h"

enum { COUNT = 20, SIDE = 6, TEXELS = SIDE * SIDE };

static VkBufferUsageFlags usage = STORAGE_BUFFER;
static Words packed[2], from_image, from_upload;
static struct { VkImage handle; char *texels; VkDeviceSize pitch; } written, painted;
static struct { uint32_t family; VkQueue queue; VkCommandBuffer commands; VkImage image; VkSemaphore done; } upload;
static struct { VkImage image; VkRenderPass pass; VkFramebuffer framebuffer; VkPipeline pipeline; } depth;

static void open_with_every_feature(void) {
    uint32_t families;
    vkGetPhysicalDeviceQueueFamilyProperties(kit.gpu, &families, NULL);
    upload.family = other_family = families > 1;
    enabled.v10.features = offered.v10.features;
    static VkPhysicalDeviceConditionalRenderingFeaturesEXT conditions = {S(PHYSICAL_DEVICE_CONDITIONAL_RENDERING_FEATURES_EXT)};
    if (want_extension("VK_EXT_conditional_rendering", &conditions)) usage |= VK_BUFFER_USAGE_CONDITIONAL_RENDERING_BIT_EXT;
    open_scene();
    vkGetDeviceQueue(kit.device, upload.family, 0, &upload.queue);
}

static VkImage linear_image(void) {
    VkImageCreateInfo info = describe_image(SIDE, TRANSFER_IMAGE);
    info.tiling = VK_IMAGE_TILING_LINEAR;
    return kept(unbound_image(info));
}

static void pack_one_allocation(void) {
    VkBuffer buffers[2] = {kept(unbound_buffer(COUNT * 4, usage)), kept(unbound_buffer(COUNT * 4, usage))};
    typeof(written) *images[] = {&written, &painted};
    written.handle = linear_image();
    painted.handle = linear_image();
    VkMemoryRequirements needs[] = {buffer_needs(buffers[0]), buffer_needs(buffers[1]), image_needs(written.handle),
        image_needs(painted.handle)};
    VkDeviceSize offsets[4], end = 1;
    uint32_t types = ~0u;
    for (int i = 0; i < 4; i++) {
        offsets[i] = round_up(end, needs[i].alignment);
        end = offsets[i] + needs[i].size;
        types &= needs[i].memoryTypeBits;
    }
    VkDeviceMemory memory = kept(allocate_type(end, memory_type(types, HOST_MEMORY, 0), NULL));
    static char *map;
    OK(vkMapMemory(kit.device, memory, 0, VK_WHOLE_SIZE, 0, (void **)&map));
    memset(map, 0, end);
    for (int i = 0; i < 2; i++) {
        OK(vkBindBufferMemory(kit.device, buffers[i], memory, offsets[i]));
        packed[i] = words_in((Buffer){buffers[i], memory, map + offsets[i]}, COUNT);
        OK(vkBindImageMemory(kit.device, images[i]->handle, memory, offsets[2 + i]));
        VkSubresourceLayout layout;
        vkGetImageSubresourceLayout(kit.device, images[i]->handle, &(VkImageSubresource){VK_IMAGE_ASPECT_COLOR_BIT}, &layout);
        images[i]->texels = map + offsets[2 + i] + layout.offset;
        images[i]->pitch = layout.rowPitch;
    }
}

static uint32_t *texel(typeof(written) image, int index) { return (uint32_t *)(image.texels + index / SIDE * image.pitch) + index % SIDE; }

static VkFormat smallest_depth_format(void) {
    VkFormatProperties properties;
    vkGetPhysicalDeviceFormatProperties(kit.gpu, VK_FORMAT_D24_UNORM_S8_UINT, &properties);
    return properties.optimalTilingFeatures ? VK_FORMAT_D24_UNORM_S8_UINT : VK_FORMAT_D32_SFLOAT_S8_UINT;
}

/* The depth is cleared once, to a half, and only a draw that is nearer than that shows. */
static void create_depth(VkCommandBuffer cb, int logic_op) {
    VkImageCreateInfo info = describe_image(TARGET_SIZE, VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT | TRANSFER_IMAGE);
    info.format = smallest_depth_format();
    depth.image = kept(unbound_image(info));
    OK(vkBindImageMemory(kit.device, depth.image, kept(allocate(image_needs(depth.image), DEVICE_MEMORY, NULL)), 0));
    VkImageSubresourceRange range = {VK_IMAGE_ASPECT_DEPTH_BIT | VK_IMAGE_ASPECT_STENCIL_BIT, 0, 1, 0, 1};
    VkImageView view = kept(CREATE(ImageView, IMAGE_VIEW, .image = depth.image, .viewType = VK_IMAGE_VIEW_TYPE_2D,
        .format = info.format, .subresourceRange = range));
    vkCmdPipelineBarrier(cb, ALL_STAGES, ALL_STAGES, 0, 0, NULL, 0, NULL, 1, &(VkImageMemoryBarrier){S(IMAGE_MEMORY_BARRIER),
        NULL, 0, ALL_ACCESS, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL, 0, 0, depth.image, range});
    vkCmdClearDepthStencilImage(cb, depth.image, VK_IMAGE_LAYOUT_GENERAL, &(VkClearDepthStencilValue){.5f}, 1, &range);

    VkAttachmentDescription attachments[] = {target_attachment(),
        {0, info.format, 1, .initialLayout = VK_IMAGE_LAYOUT_GENERAL, .finalLayout = VK_IMAGE_LAYOUT_GENERAL}};
    attachments[0].loadOp = VK_ATTACHMENT_LOAD_OP_LOAD;
    attachments[0].initialLayout = attachments[0].finalLayout;
    VkSubpassDependency dependencies[] = {external_dependency(VK_SUBPASS_EXTERNAL, 0), external_dependency(0, VK_SUBPASS_EXTERNAL)};
    depth.pass = kept(CREATE(RenderPass, RENDER_PASS, NULL, 0, 2, attachments, 1, &(VkSubpassDescription){
        .colorAttachmentCount = 1, .pColorAttachments = &(VkAttachmentReference){0, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL},
        .pDepthStencilAttachment = &(VkAttachmentReference){1, VK_IMAGE_LAYOUT_GENERAL}}, 2, dependencies));
    depth.framebuffer = kept(framebuffer(depth.pass, 2, (VkImageView[]){kit.target.view, view}));
    PipelineState state;
    describe_pipeline(&state, scene.layout, scene.flat_vertex, scene.fragment);
    state.info.renderPass = depth.pass;
    state.depth.depthTestEnable = VK_TRUE;
    state.depth.depthCompareOp = VK_COMPARE_OP_LESS;
    make_dynamic(&state, VK_DYNAMIC_STATE_VIEWPORT);
    state.blend.logicOpEnable = logic_op;
    state.blend.logicOp = VK_LOGIC_OP_COPY;
    depth.pipeline = kept(create_pipeline(&state));
}

static void draw_at_two_depths(VkCommandBuffer cb) {
    vkCmdBeginRenderPass(cb, &(VkRenderPassBeginInfo){S(RENDER_PASS_BEGIN_INFO), NULL, depth.pass, depth.framebuffer, TARGET_AREA},
        VK_SUBPASS_CONTENTS_INLINE);
    bind_pipeline(cb, depth.pipeline);
    vkCmdSetViewport(cb, 0, 1, &(VkViewport){0, 0, TARGET_SIZE, TARGET_SIZE, .49f, .49f});
    show_cell(cb, 14);
    vkCmdSetViewport(cb, 0, 1, &(VkViewport){0, 0, TARGET_SIZE, TARGET_SIZE, .51f, .51f});
    draw_cell(cb, 15, 0xffffff);
    vkCmdEndRenderPass(cb);
}

/* One half of the image's change of owner, or with one family the whole of a plain transition. */
static void hand_over(VkCommandBuffer cb) {
    vkCmdPipelineBarrier(cb, ALL_STAGES, ALL_STAGES, 0, 0, NULL, 0, NULL, 1, &(VkImageMemoryBarrier){S(IMAGE_MEMORY_BARRIER),
        NULL, ALL_ACCESS, ALL_ACCESS, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
        upload.family, 0, upload.image, WHOLE});
}

static void submit_upload(Words source) {
    write_words(source, 0, TEXELS, 7);
    model_copy(source, from_upload, 0);
    begin(upload.commands);
    transition(upload.commands, upload.image, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL);
    vkCmdCopyBufferToImage(upload.commands, source.buffer.handle, upload.image, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, 1,
        &(VkBufferImageCopy){.imageSubresource = LEVEL0, .imageExtent = {SIDE, SIDE, 1}});
    hand_over(upload.commands);
    OK(vkEndCommandBuffer(upload.commands));
    submit_batch((Batch){upload.queue, {upload.commands}, .signals = {{upload.done}}});
}

int main(int argc, char **argv) {
    int logic_op = 0;
    read_options(argc, argv, (Option[]){{"--logic-op", &logic_op, 0, 1}, {0}});
    open_instance();
    open_with_every_feature();
    pack_one_allocation();
    Words source = mapped_words(TEXELS);
    from_image = device_words(TEXELS);
    from_upload = device_words(TEXELS);
    upload.image = kept(unbound_image(describe_image(SIDE, TRANSFER_IMAGE)));
    OK(vkBindImageMemory(kit.device, upload.image, kept(allocate(image_needs(upload.image), DEVICE_MEMORY, NULL)), 0));
    upload.done = kept(CREATE(Semaphore, SEMAPHORE));
    upload.commands = command_buffer(kept(CREATE(CommandPool, COMMAND_POOL, NULL,
        VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT, upload.family)), VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    VkCommandBuffer cb = begin_once();
    create_depth(cb, logic_op);
    paint_image(cb, written.handle, 0, VK_IMAGE_LAYOUT_GENERAL);
    run_once(cb);
    for (int i = 0; i < TEXELS; i++) from_image.model[i] = OPAQUE(0);

    while (next_frame()) {
        for (int i = frame; i < TEXELS; i += 7) *texel(written, i) = from_image.model[i] = frame_colour(i);
        write_word(packed[1], frame % COUNT, frame);
        submit_upload(source);
        cb = begin_frame();
        if (upload.family) hand_over(cb);
        copy_image_out(cb, upload.image, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, SIDE, from_upload.buffer.handle);
        copy_image_out(cb, written.handle, VK_IMAGE_LAYOUT_GENERAL, SIDE, from_image.buffer.handle);
        paint_image(cb, painted.handle, frame_colour(1), VK_IMAGE_LAYOUT_GENERAL);
        for (int i = 0; i < 2; i++) advance(cb, packed[i], step_all(packed[i], frame + i));
        begin_pass(cb, VK_SUBPASS_CONTENTS_INLINE);
        show_words(cb, packed[0], 0, 4);
        show_words(cb, packed[1], 4, 4);
        show_words(cb, from_image, 8, 4);
        show_words(cb, from_upload, 12, 2);
        vkCmdEndRenderPass(cb);
        draw_at_two_depths(cb);
        end_with_readback(cb);
        finish_frame((Batch){.commands = {cb}, .waits = {{upload.done}}});
        for (int i = 0; i < 2; i++) check_mapping(packed[i]);
        for (int i = 0; i < TEXELS; i++) CHECK(*texel(painted, i) == OPAQUE(frame_colour(1)));
    }
    close_scene();
}
