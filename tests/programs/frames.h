/* The frame loop. The frame's last submit reads the picture back, and every pixel is compared with what cells.h expects. */
#pragma once
#include "cells.h"
#include "resources.h"
#include "submits.h"

enum { TARGET_BYTES = TARGET_SIZE * TARGET_SIZE * 4 };

static VkCommandBuffer frame_commands;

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

static void check_picture(uint32_t number, Buffer readback, const uint32_t colours[CELLS]) {
    uint32_t pixels[TARGET_SIZE * TARGET_SIZE];
    memcpy(pixels, readback.map, sizeof pixels);
    check_cells(number, pixels, TARGET_SIZE, TARGET_SIZE, colours);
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
