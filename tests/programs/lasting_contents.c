/* Fills resources of every awkward kind before frame 1 and only reads them afterwards, with a command buffer and descriptor sets
 * that are as old. Each frame also reads the queries of the frame before. A replay that starts in the middle of the run must bring
 * all of that back. Each source has a cell of its own, so the wrong cell names what was lost. No frame uses the noise texture,
 * which a capture of some frames should leave out. */
#include "known_faults.h"
#include "words.h"

#include "lasting_fetch.comp.h"
#include "lasting_fill.frag.h"
#include "whole_target.vert.h"

/* The cells. Those up to VOLUME are also the bindings of lasting_fetch.comp. */
enum { MULTI_COLOUR, MULTI_DEPTH, MULTI_STENCIL, DEPTH, STENCIL, COMPRESSED, VOLUME, CUBE, BUFFER, COUNTERS, OCCLUSION };
enum { TEXTURES = VOLUME + 1, SLICE = 1024, SIDE = 16, SAMPLES = 4, COMPRESSED_LEVELS = 5, VOLUME_SIDE = 8, NOISE_SIDE = 1024 };
enum { FACES = 6, CUBE_SIDE = 8, CUBE_LEVELS = 2 };

#define COLOUR_ASPECT VK_IMAGE_ASPECT_COLOR_BIT
#define BOTH_ASPECTS (VK_IMAGE_ASPECT_DEPTH_BIT | VK_IMAGE_ASPECT_STENCIL_BIT)
#define TEXTURE_USAGE (VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT)
#define READ_ONLY VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL

/* Each frame empties `gathered` and fills it again from the sources. */
static Words gathered, constants, counters;
static VkDescriptorImageInfo textures[TEXTURES];
static VkImage cube;
static VkQueryPool occlusions, timestamps;

static uint32_t *slice_of(uint32_t cell) { return gathered.model + cell * SLICE; }

static VkImageSubresourceRange all_of(VkImageAspectFlags aspects) {
    return (VkImageSubresourceRange){aspects, 0, VK_REMAINING_MIP_LEVELS, 0, VK_REMAINING_ARRAY_LAYERS};
}

static void change_layout(VkCommandBuffer cb, VkImage image, VkImageSubresourceRange range, VkImageLayout from, VkImageLayout to) {
    vkCmdPipelineBarrier(cb, ALL_STAGES, ALL_STAGES, 0, 0, NULL, 0, NULL, 1, &(VkImageMemoryBarrier){S(IMAGE_MEMORY_BARRIER), NULL,
        ALL_ACCESS, ALL_ACCESS, from, to, VK_QUEUE_FAMILY_IGNORED, VK_QUEUE_FAMILY_IGNORED, image, range});
}

static VkImage lasting_image(VkImageCreateInfo info) {
    VkImage image = unbound_image(info);
    VkMemoryRequirements needs = image_needs(image);
    VkDeviceMemory memory = kept(allocate_type(needs.size, memory_type(needs.memoryTypeBits, DEVICE_MEMORY, 0), NULL));
    OK(vkBindImageMemory(kit.device, image, memory, 0));
    return kept(image);
}

static VkImageView lasting_view(VkImage image, VkImageCreateInfo info, VkImageAspectFlags aspects) {
    VkImageViewType type = info.imageType == VK_IMAGE_TYPE_3D ? VK_IMAGE_VIEW_TYPE_3D : VK_IMAGE_VIEW_TYPE_2D;
    return kept(CREATE(ImageView, IMAGE_VIEW, NULL, 0, image, type, info.format, .subresourceRange = all_of(aspects)));
}

static VkBufferImageCopy whole_level(VkImageCreateInfo info, uint32_t level, VkDeviceSize offset) {
    return (VkBufferImageCopy){offset, 0, 0, {COLOUR_ASPECT, level, 0, info.arrayLayers}, {0},
        {info.extent.width >> level, info.extent.height >> level, info.extent.depth >> level ?: 1}};
}

/* `data` holds the levels one after another, in square blocks. The staging buffer is gone afterwards. */
static VkImage uploaded_image(VkImageCreateInfo info, const void *data, uint32_t block_side, uint32_t block_bytes) {
    VkBufferImageCopy regions[info.mipLevels];
    VkDeviceSize size = 0;
    for (uint32_t level = 0; level < info.mipLevels; level++) {
        regions[level] = whole_level(info, level, size);
        uint32_t blocks = regions[level].imageExtent.width / block_side ?: 1;
        size += blocks * blocks * regions[level].imageExtent.depth * info.arrayLayers * block_bytes;
    }
    Buffer staging = mapped_buffer(size, TRANSFER_BUFFER);
    memcpy(staging.map, data, size);
    VkImage image = lasting_image(info);
    VkCommandBuffer cb = begin_once();
    change_layout(cb, image, all_of(COLOUR_ASPECT), VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL);
    vkCmdCopyBufferToImage(cb, staging.handle, image, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, info.mipLevels, regions);
    change_layout(cb, image, all_of(COLOUR_ASPECT), VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, READ_ONLY);
    run_once(cb);
    destroy_buffer(staging);
    return image;
}

static void offer_texture(uint32_t cell, VkImage image, VkImageCreateInfo info, VkImageAspectFlags aspect) {
    VkImageLayout layout = aspect == COLOUR_ASPECT ? READ_ONLY : VK_IMAGE_LAYOUT_DEPTH_STENCIL_READ_ONLY_OPTIMAL;
    textures[cell] = (VkDescriptorImageInfo){kept(CREATE(Sampler, SAMPLER, .maxLod = VK_LOD_CLAMP_NONE)),
        lasting_view(image, info, aspect), layout};
}

static VkFormat depth_stencil_format(void) {
    const VkFormatFeatureFlags needed = VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT | VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT;
    for (VkFormat format = VK_FORMAT_D24_UNORM_S8_UINT; format <= VK_FORMAT_D32_SFLOAT_S8_UINT; format++) {
        VkFormatProperties properties;
        vkGetPhysicalDeviceFormatProperties(kit.gpu, format, &properties);
        if ((properties.optimalTilingFeatures & needed) == needed) return format;
    }
    quit(UNSUPPORTED, "the driver cannot sample a depth-stencil format");
}

static VkRenderPass fill_pass(VkFormat depth_format, uint32_t samples) {
    VkAttachmentDescription attachments[] = {
        {0, COLOUR, samples, VK_ATTACHMENT_LOAD_OP_CLEAR, VK_ATTACHMENT_STORE_OP_STORE, VK_ATTACHMENT_LOAD_OP_DONT_CARE,
            VK_ATTACHMENT_STORE_OP_DONT_CARE, VK_IMAGE_LAYOUT_UNDEFINED, READ_ONLY},
        {0, depth_format, samples, VK_ATTACHMENT_LOAD_OP_CLEAR, VK_ATTACHMENT_STORE_OP_STORE, VK_ATTACHMENT_LOAD_OP_CLEAR,
            VK_ATTACHMENT_STORE_OP_STORE, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_DEPTH_STENCIL_READ_ONLY_OPTIMAL}};
    VkSubpassDependency dependencies[] = {external_dependency(VK_SUBPASS_EXTERNAL, 0),
        external_dependency(0, VK_SUBPASS_EXTERNAL)};
    return CREATE(RenderPass, RENDER_PASS, NULL, 0, 2, attachments, 1, &(VkSubpassDescription){.colorAttachmentCount = 1,
        .pColorAttachments = &(VkAttachmentReference){0, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL},
        .pDepthStencilAttachment = &(VkAttachmentReference){1, VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL}},
        2, dependencies);
}

static VkPipeline fill_pipeline(VkRenderPass pass, uint32_t samples) {
    PipelineState state;
    describe_pipeline(&state, scene.layout, kept(SHADER(whole_target_vert)), kept(SHADER(lasting_fill_frag)));
    state.info.renderPass = pass;
    state.viewport.width = state.viewport.height = state.scissor.extent.width = state.scissor.extent.height = SIDE;
    state.multisample.rasterizationSamples = samples;
    state.depth.depthTestEnable = state.depth.depthWriteEnable = state.depth.stencilTestEnable = VK_TRUE;
    state.depth.depthCompareOp = VK_COMPARE_OP_ALWAYS;
    state.depth.front = state.depth.back =
        (VkStencilOpState){.passOp = VK_STENCIL_OP_REPLACE, .compareOp = VK_COMPARE_OP_ALWAYS, .reference = 255};
    make_dynamic(&state, VK_DYNAMIC_STATE_STENCIL_WRITE_MASK);
    return create_pipeline(&state);
}

/* For each sample, one draw writes colour and depth everywhere, and eight more set a stencil bit each. */
static void draw_samples(const VkImageView views[2], VkFormat depth_format, uint32_t samples) {
    VkRenderPass pass = kept(fill_pass(depth_format, samples));
    VkFramebuffer target = kept(CREATE(Framebuffer, FRAMEBUFFER, NULL, 0, pass, 2, views, SIDE, SIDE, 1));
    VkCommandBuffer cb = begin_once();
    vkCmdBeginRenderPass(cb, &(VkRenderPassBeginInfo){S(RENDER_PASS_BEGIN_INFO), NULL, pass, target, {{0, 0}, {SIDE, SIDE}},
        2, (VkClearValue[2]){}}, VK_SUBPASS_CONTENTS_INLINE);
    bind_pipeline(cb, kept(fill_pipeline(pass, samples)));
    for (uint32_t chosen = 0; chosen < samples; chosen++)
        for (uint32_t bit = 0; bit < 256; bit = bit * 2 ?: 1) {
            vkCmdSetStencilWriteMask(cb, VK_STENCIL_FACE_FRONT_AND_BACK, bit);
            push(cb, scene.layout, (uint32_t[4]){samples, chosen, bit});
            vkCmdDraw(cb, 4, 1, 0, 0);
        }
    vkCmdEndRenderPass(cb);
    run_once(cb);
}

/* The twin of lasting_fill.frag. */
static uint32_t sample_value(uint32_t index, uint32_t samples) { return (index + samples) * 0x9e3779b1; }

/* Every driver can draw to and fetch from four samples. The single-sampled colour image is only drawn to. */
static void fill_attachments(uint32_t samples, uint32_t depth_cell, uint32_t stencil_cell) {
    VkImageCreateInfo colour_info = describe_image(SIDE, VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT);
    VkImageCreateInfo depth_info = describe_image(SIDE, VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT);
    colour_info.samples = depth_info.samples = samples;
    depth_info.format = depth_stencil_format();
    VkImage colour = lasting_image(colour_info), depth = lasting_image(depth_info);
    VkImageView views[] = {lasting_view(colour, colour_info, COLOUR_ASPECT), lasting_view(depth, depth_info, BOTH_ASPECTS)};
    draw_samples(views, depth_info.format, samples);
    if (samples > 1) offer_texture(MULTI_COLOUR, colour, colour_info, COLOUR_ASPECT);
    offer_texture(depth_cell, depth, depth_info, VK_IMAGE_ASPECT_DEPTH_BIT);
    offer_texture(stencil_cell, depth, depth_info, VK_IMAGE_ASPECT_STENCIL_BIT);
    for (uint32_t i = 0; i < SIDE * SIDE * samples; i++) {
        uint32_t value = sample_value(i, samples);
        if (samples > 1) slice_of(MULTI_COLOUR)[i] = value & 0xffffff;
        slice_of(depth_cell)[i] = value >> 8 & 0xffff;
        slice_of(stencil_cell)[i] = value >> 24;
    }
}

/* Texels use only their block's two end colours, whose channels are off or full, since decoders round all else as they like. */
static void fill_compressed(void) {
    struct { uint16_t ends[2]; uint32_t choices; } blocks[SIDE * SIDE / 8], *level_blocks = blocks;
    for (uint32_t i = 0; i < LENGTH(blocks); i++) {
        uint32_t bits = mix(i + 1), end = (bits & 2 ? 0xf800 : 0) | (bits & 8 ? 0x7e0 : 0) | (bits & 32 ? 0x1f : 0);
        blocks[i] = (typeof(*blocks)){{end, ~end}, bits & 0x55555555};
    }
    uint32_t *model = slice_of(COMPRESSED);
    for (uint32_t side = SIDE; side; side /= 2) {
        uint32_t across = side / 4 ?: 1;
        for (uint32_t y = 0; y < side; y++)
            for (uint32_t x = 0; x < side; x++) {
                typeof(*blocks) block = level_blocks[y / 4 * across + x / 4];
                uint32_t end = block.ends[block.choices >> (y % 4 * 8 + x % 4 * 2) & 1];
                *model++ = (end & 0xf800 ? 0xff0000 : 0) | (end & 0x7e0 ? 0xff00 : 0) | (end & 0x1f ? 0xff : 0);
            }
        level_blocks += across * across;
    }
    VkImageCreateInfo info = describe_image(SIDE, TEXTURE_USAGE);
    info.format = VK_FORMAT_BC1_RGB_UNORM_BLOCK;
    info.mipLevels = COMPRESSED_LEVELS;
    offer_texture(COMPRESSED, uploaded_image(info, blocks, 4, 8), info, COLOUR_ASPECT);
}

static void fill_volume(void) {
    VkImageCreateInfo info = describe_image(VOLUME_SIDE, TEXTURE_USAGE);
    info.imageType = VK_IMAGE_TYPE_3D;
    info.extent.depth = VOLUME_SIDE;
    for (uint32_t i = 0; i < VOLUME_SIDE * VOLUME_SIDE * VOLUME_SIDE; i++) slice_of(VOLUME)[i] = frame_colour(VOLUME * SLICE + i);
    offer_texture(VOLUME, uploaded_image(info, slice_of(VOLUME), 1, 4), info, COLOUR_ASPECT);
}

static VkImageCreateInfo describe_cube(void) {
    VkImageCreateInfo info = describe_image(CUBE_SIDE, TEXTURE_USAGE | TARGET_USAGE);
    info.flags = VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT;
    info.mipLevels = CUBE_LEVELS;
    info.arrayLayers = FACES;
    return info;
}

/* Between frames each part of the cube rests in a layout that differs from its neighbours'. */
static void change_cube(VkCommandBuffer cb, VkImageLayout shared, int to_rest) {
    const VkImageLayout resting[] = {READ_ONLY, VK_IMAGE_LAYOUT_GENERAL, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL,
        VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL};
    for (uint32_t i = 0; i < CUBE_LEVELS * FACES; i++) {
        VkImageLayout own = resting[i % LENGTH(resting)];
        change_layout(cb, cube, (VkImageSubresourceRange){COLOUR_ASPECT, i / FACES, 1, i % FACES, 1},
            to_rest ? shared : own, to_rest ? own : shared);
    }
}

static void fill_cube(void) {
    invent_words(slice_of(CUBE), 0, FACES * CUBE_SIDE * CUBE_SIDE * 5 / 4, CUBE);
    cube = uploaded_image(describe_cube(), slice_of(CUBE), 1, 4);
    VkCommandBuffer cb = begin_once();
    change_cube(cb, READ_ONLY, 1);
    run_once(cb);
}

static void fill_buffers(void) {
    constants = device_words(SLICE);
    counters = device_words(SLICE);
    invent_words(constants.model, 0, SLICE, BUFFER);
    model_copy(constants, gathered, BUFFER * SLICE);
    VkCommandBuffer cb = begin_once();
    vkCmdUpdateBuffer(cb, constants.buffer.handle, 0, SLICE * 4, constants.model);
    run_once(cb);
}

static void fill_noise(void) {
    uint32_t *noise = malloc(NOISE_SIDE * NOISE_SIDE * 4);
    invent_words(noise, 0, NOISE_SIDE * NOISE_SIDE, CELLS);
    uploaded_image(describe_image(NOISE_SIDE, TEXTURE_USAGE), noise, 1, 4);
    free(noise);
}

static VkDescriptorSetLayout fetch_set_layout(void) {
    VkDescriptorSetLayoutBinding bindings[TEXTURES + 1];
    for (uint32_t i = 0; i < LENGTH(bindings); i++)
        bindings[i] = (VkDescriptorSetLayoutBinding){i,
            i < TEXTURES ? VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, SHADER_STAGES};
    return CREATE(DescriptorSetLayout, DESCRIPTOR_SET_LAYOUT, NULL, 0, LENGTH(bindings), bindings);
}

static void write_and_copy_set(VkDescriptorSet written, VkDescriptorSet copied) {
    for (uint32_t i = 0; i < TEXTURES; i++)
        vkUpdateDescriptorSets(kit.device, 1, &(VkWriteDescriptorSet){S(WRITE_DESCRIPTOR_SET), NULL, written, i, 0, 1,
            VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, &textures[i]}, 0, NULL);
    point_at_buffer(written, TEXTURES, gathered.buffer.handle);
    for (uint32_t i = 0; i <= TEXTURES; i++)
        vkUpdateDescriptorSets(kit.device, 0, NULL,
            1, &(VkCopyDescriptorSet){S(COPY_DESCRIPTOR_SET), NULL, written, i, 0, copied, i, 0, 1});
}

static void fetch(VkCommandBuffer cb, VkPipelineLayout layout, uint32_t cell, uint32_t level, uint32_t at, VkExtent3D size) {
    push(cb, layout, (uint32_t[4]){cell, cell * SLICE + at, level});
    vkCmdDispatch(cb, size.width, size.height, size.depth);
    barrier(cb);
}

static void record_fetches(VkCommandBuffer cb) {
    VkDescriptorSetLayout set_layout = kept(fetch_set_layout());
    VkPipelineLayout layout = kept(pipeline_layout(set_layout));
    VkDescriptorSet written = descriptor_set(scene.pool, set_layout), copied = descriptor_set(scene.pool, set_layout);
    write_and_copy_set(written, copied);
    VkPipeline pipeline = kept(create_compute(describe_compute(layout, kept(SHADER(lasting_fetch_comp)))));
    vkCmdBindPipeline(cb, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdBindDescriptorSets(cb, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &written, 0, NULL);
    for (uint32_t cell = MULTI_COLOUR; cell <= STENCIL; cell++)
        fetch(cb, layout, cell, 0, 0, (VkExtent3D){cell < DEPTH ? SAMPLES : 1, SIDE, SIDE});
    vkCmdBindDescriptorSets(cb, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &copied, 0, NULL);
    fetch(cb, layout, VOLUME, 0, 0, (VkExtent3D){VOLUME_SIDE, VOLUME_SIDE, VOLUME_SIDE});
    if (!enabled.v10.features.textureCompressionBC) return;
    for (uint32_t level = 0, at = 0, side = SIDE; side; level++, at += side * side, side /= 2)
        fetch(cb, layout, COMPRESSED, level, at, (VkExtent3D){side, side, 1});
}

static VkCommandBuffer record_gathering(void) {
    VkCommandBuffer cb = begin_once();
    barrier(cb);
    vkCmdFillBuffer(cb, gathered.buffer.handle, 0, VK_WHOLE_SIZE, 0);
    barrier(cb);
    record_fetches(cb);
    change_cube(cb, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, 0);
    VkBufferImageCopy levels[CUBE_LEVELS] = {whole_level(describe_cube(), 0, CUBE * SLICE * 4),
        whole_level(describe_cube(), 1, (CUBE * SLICE + FACES * CUBE_SIDE * CUBE_SIDE) * 4)};
    vkCmdCopyImageToBuffer(cb, cube, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, gathered.buffer.handle, CUBE_LEVELS, levels);
    change_cube(cb, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, 1);
    record_copy(cb, constants, gathered, BUFFER * SLICE);
    record_step(cb, counters, step_all(counters, 1));
    record_copy(cb, counters, gathered, COUNTERS * SLICE);
    OK(vkEndCommandBuffer(cb));
    return cb;
}

static uint32_t counted_cells(uint32_t number) { return 1 + number % CELLS; }

/* Does not wait, since the frame before is over: a lost result fails the check and does not hang it. */
static uint64_t late_result(VkQueryPool pool) {
    uint64_t value;
    CHECK(vkGetQueryPoolResults(kit.device, pool, (frame - 1) % 2, 1, 8, &value, 8, VK_QUERY_RESULT_64_BIT) == VK_SUCCESS);
    return value;
}

/* Timestamps and imprecise counts differ from run to run, so only the host sees them. */
static void read_late_queries(VkCommandBuffer cb) {
    if (timestamps) late_result(timestamps);
    uint64_t count = late_result(occlusions);
    CHECK(count > 0);
    if (!enabled.v10.features.occlusionQueryPrecise) return;
    CHECK(count == counted_cells(frame - 1) * CELL_SIZE * CELL_SIZE);
    vkCmdCopyQueryPoolResults(cb, occlusions, (frame - 1) % 2, 1, gathered.buffer.handle, OCCLUSION * SLICE * 4, 4, 0);
    slice_of(OCCLUSION)[0] = count;
}

static void draw_with_queries(VkCommandBuffer cb) {
    uint32_t query = frame % 2, cells = counted_cells(frame);
    vkCmdResetQueryPool(cb, occlusions, query, 1);
    if (timestamps) vkCmdResetQueryPool(cb, timestamps, query, 1);
    begin_pass(cb, VK_SUBPASS_CONTENTS_INLINE);
    show_words(cb, gathered, 0, CELLS);
    vkCmdBeginQuery(cb, occlusions, query, enabled.v10.features.occlusionQueryPrecise ? VK_QUERY_CONTROL_PRECISE_BIT : 0);
    draw_digests(cb, scene.layout, cells * SLICE, 0, cells);
    vkCmdEndQuery(cb, occlusions, query);
    vkCmdEndRenderPass(cb);
    if (timestamps) vkCmdWriteTimestamp(cb, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timestamps, query);
}

int main(int argc, char **argv) {
    read_options(argc, argv, NULL);
    open_instance();
    /* On SwiftShader the compute shader fetches only zeros from the compressed image. */
    enabled.v10.features.textureCompressionBC = offered.v10.features.textureCompressionBC && !running_on(SWIFTSHADER);
    enabled.v10.features.occlusionQueryPrecise = offered.v10.features.occlusionQueryPrecise;
    open_scene();
    gathered = device_words(CELLS * SLICE);
    fill_attachments(SAMPLES, MULTI_DEPTH, MULTI_STENCIL);
    fill_attachments(1, DEPTH, STENCIL);
    if (enabled.v10.features.textureCompressionBC) fill_compressed();
    else textures[COMPRESSED] = textures[DEPTH]; /* never fetched, but the binding must be valid */
    fill_volume();
    fill_cube();
    fill_buffers();
    fill_noise();
    occlusions = kept(CREATE(QueryPool, QUERY_POOL, .queryType = VK_QUERY_TYPE_OCCLUSION, .queryCount = 2));
    if (queue_family().timestampValidBits)
        timestamps = kept(CREATE(QueryPool, QUERY_POOL, .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = 2));
    VkCommandBuffer gathering = record_gathering();

    while (next_frame()) {
        model_step(counters, step_all(counters, 1));
        model_copy(counters, gathered, COUNTERS * SLICE);
        VkCommandBuffer cb = begin_frame();
        if (frame > 1) read_late_queries(cb);
        draw_with_queries(cb);
        end_with_readback(cb);
        finish_frame((Batch){.commands = {gathering, cb}});
    }
    close_scene();
}
