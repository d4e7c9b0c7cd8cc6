/* The frame loop. The picture is a grid of 4 by 4 cells of one colour each. A program draws them and puts what arithmetic says
 * they should be in `expected`; the frame's last submit reads the picture back, and every pixel is compared. */
#pragma once
#include "resources.h"
#include "submits.h"

enum { GRID = 4, CELLS = GRID * GRID, CELL_SIZE = 16, TARGET_SIZE = GRID * CELL_SIZE };
enum { TARGET_BYTES = TARGET_SIZE * TARGET_SIZE * 4 };

static uint32_t frame; /* counts from 1 */
static uint32_t expected[CELLS];
static VkCommandBuffer frame_commands;

static uint32_t mix(uint32_t x) {
    x = (x ^ x >> 16) * 0x7feb352d;
    x = (x ^ x >> 15) * 0x846ca68b;
    return x ^ x >> 16;
}

/* An arbitrary colour that differs for each frame and each `salt`. */
static uint32_t frame_colour(uint32_t salt) { return mix(mix(frame + 1) + salt) & 0xffffff; }

/* Orders everything in `from` before everything in `to`. One of them is VK_SUBPASS_EXTERNAL. */
static VkSubpassDependency external_dependency(uint32_t from, uint32_t to) {
    return (VkSubpassDependency){from, to, from == VK_SUBPASS_EXTERNAL ? ALL_STAGES : VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT,
        to == VK_SUBPASS_EXTERNAL ? ALL_STAGES : VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT, ALL_ACCESS, ALL_ACCESS};
}

static VkAttachmentDescription target_attachment(void) {
    return (VkAttachmentDescription){0, COLOUR, 1, VK_ATTACHMENT_LOAD_OP_CLEAR, VK_ATTACHMENT_STORE_OP_STORE,
        VK_ATTACHMENT_LOAD_OP_DONT_CARE, VK_ATTACHMENT_STORE_OP_DONT_CARE,
        VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL};
}

static VkRenderPass target_pass(void) {
    VkAttachmentDescription attachment = target_attachment();
    VkSubpassDependency dependencies[] = {external_dependency(VK_SUBPASS_EXTERNAL, 0),
        external_dependency(0, VK_SUBPASS_EXTERNAL)};
    return CREATE(RenderPass, RENDER_PASS, NULL, 0, 1, &attachment, 1, &(VkSubpassDescription){.colorAttachmentCount = 1,
        .pColorAttachments = &(VkAttachmentReference){0, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL}}, 2, dependencies);
}

static VkFramebuffer framebuffer(VkRenderPass pass, uint32_t count, const VkImageView *views) {
    return CREATE(Framebuffer, FRAMEBUFFER, NULL, 0, pass, count, views, TARGET_SIZE, TARGET_SIZE, 1);
}

#define TARGET_USAGE (VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT)
static const VkRect2D TARGET_AREA = {{0, 0}, {TARGET_SIZE, TARGET_SIZE}};

static void create_target(void) {
    kit.size = TARGET_SIZE;
    kit.pass = kept(target_pass());
    kit.readback = kept_buffer(mapped_buffer(TARGET_BYTES, VK_BUFFER_USAGE_TRANSFER_DST_BIT));
    frame_commands = command_buffer(kit.pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    if (kit.surface) return; /* window.h draws straight to the swapchain */
    kit.target = kept_image(colour_image(TARGET_SIZE, TARGET_USAGE));
    kit.framebuffer = kept(framebuffer(kit.pass, 1, &kit.target.view));
}

static int next_frame(void) {
    memset(expected, 0, sizeof expected);
    return ++frame <= (uint32_t)frame_count;
}

static VkCommandBuffer begin_frame(void) {
    begin(frame_commands);
    return frame_commands;
}

/* Begins the frame's commands inside the kit's render pass. */
static VkCommandBuffer begin_drawing(void) {
    begin_pass(begin_frame(), VK_SUBPASS_CONTENTS_INLINE);
    return frame_commands;
}

static VkRenderingAttachmentInfo cleared_attachment(VkImageView view) {
    return (VkRenderingAttachmentInfo){S(RENDERING_ATTACHMENT_INFO), NULL, view, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL,
        .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR, .storeOp = VK_ATTACHMENT_STORE_OP_STORE, .clearValue.color = clear_colour(0)};
}

/* Dynamic rendering to the target, with the layout changes that the kit's render pass makes. */
static void begin_rendering(VkCommandBuffer cb, VkRenderingAttachmentInfo attachment) {
    transition(cb, kit.target.handle, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL);
    vkCmdBeginRendering(cb, &(VkRenderingInfo){S(RENDERING_INFO), NULL, 0, TARGET_AREA, 1, 0, 1, &attachment});
}

static void end_rendering(VkCommandBuffer cb) {
    vkCmdEndRendering(cb);
    transition(cb, kit.target.handle, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
}

static void read_target(VkCommandBuffer cb, Buffer readback) {
    copy_image_out(cb, kit.target.handle, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, TARGET_SIZE, readback.handle);
}

static void submit_last_of_frame(Batch batch) {
    VkFrameBoundaryEXT boundary = {S(FRAME_BOUNDARY_EXT), NULL, VK_FRAME_BOUNDARY_FRAME_END_BIT_EXT, frame, 1,
        &kit.target.handle};
    batch.next = marks_frames ? &boundary : NULL;
    submit_batch(batch);
}

static void save_picture(const uint32_t *pixels) {
    FILE *file = fopen(picture_path, "wb");
    if (!file) quit(FAILED_CALL, "%s: %m", picture_path);
    fprintf(file, "P6\n%u %u\n255\n", TARGET_SIZE, TARGET_SIZE);
    for (int i = 0; i < TARGET_SIZE * TARGET_SIZE; i++)
        fwrite((uint8_t[]){pixels[i] >> 16, pixels[i] >> 8, pixels[i]}, 1, 3, file);
    if (fclose(file)) quit(FAILED_CALL, "%s: %m", picture_path);
}

/* A wrong picture is saved too, since it is the last one and the one to look at. */
static void check_picture(uint32_t number, Buffer readback, const uint32_t colours[CELLS]) {
    uint32_t pixels[TARGET_SIZE * TARGET_SIZE];
    memcpy(pixels, readback.map, sizeof pixels);
    for (uint32_t i = 0; i < LENGTH(pixels); i++) {
        uint32_t x = i % TARGET_SIZE, y = i / TARGET_SIZE, cell = y / CELL_SIZE * GRID + x / CELL_SIZE;
        if (pixels[i] == OPAQUE(colours[cell])) continue;
        if (picture_path) save_picture(pixels);
        quit(WRONG_RESULT, "frame %u, cell %u: pixel (%u, %u) is %08x and should be %08x",
            number, cell, x, y, pixels[i], OPAQUE(colours[cell]));
    }
    if (picture_path && number == (uint32_t)frame_count) save_picture(pixels);
}

/* Submits the frame's last batch, whose commands have read the target back, then waits and checks. */
static void finish_frame(Batch batch) {
    batch.fence = kit.fence;
    submit_last_of_frame(batch);
    wait_fence();
    check_picture(frame, kit.readback, expected);
}

static void end_with_readback(VkCommandBuffer cb) {
    read_target(cb, kit.readback);
    OK(vkEndCommandBuffer(cb));
}

static void end_frame(VkCommandBuffer cb) {
    end_with_readback(cb);
    finish_frame((Batch){.commands = {cb}});
}

/* Ends what begin_drawing began, and the frame. */
static void end_drawing(VkCommandBuffer cb) {
    vkCmdEndRenderPass(cb);
    end_frame(cb);
}
