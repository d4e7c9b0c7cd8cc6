#include "vkkit.h"

#include "scene.frag.h"
#include "scene.h"
#include "scene.vert.h"

static VkPipelineLayout layout;
static VkPipeline pipeline;

void scene_open(void) {
    kit_init(64, 0, NULL, NULL);
    OK(vkCreatePipelineLayout(kit.device, &(VkPipelineLayoutCreateInfo){S(PIPELINE_LAYOUT_CREATE_INFO)}, NULL, &layout));
    pipeline = graphics_pipeline(layout, SHADER(scene_vert), SHADER(scene_frag));
}

void scene_draw(uint32_t background) {
    VkClearValue clear = {.color.float32 = {
        (background >> 16 & 255) / 255.f, (background >> 8 & 255) / 255.f, (background & 255) / 255.f, 1}};
    VkCommandBuffer cb = begin_once();
    barrier(cb);
    vkCmdBeginRenderPass(cb, &(VkRenderPassBeginInfo){S(RENDER_PASS_BEGIN_INFO), NULL, kit.pass, kit.framebuffer,
        {{0, 0}, {kit.size, kit.size}}, 1, &clear}, VK_SUBPASS_CONTENTS_INLINE);
    vkCmdBindPipeline(cb, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    vkCmdDraw(cb, 3, 1, 0, 0);
    vkCmdEndRenderPass(cb);
    run_once(cb);
}

void scene_close(void) {
    vkDestroyPipeline(kit.device, pipeline, NULL);
    vkDestroyPipelineLayout(kit.device, layout, NULL);
    vkDestroyFramebuffer(kit.device, kit.framebuffer, NULL);
    vkDestroyRenderPass(kit.device, kit.pass, NULL);
    vkDestroyBuffer(kit.device, kit.readback.handle, NULL);
    vkFreeMemory(kit.device, kit.readback.memory, NULL);
    vkDestroyImageView(kit.device, kit.target.view, NULL);
    vkDestroyImage(kit.device, kit.target.handle, NULL);
    vkFreeMemory(kit.device, kit.target.memory, NULL);
    vkDestroyFence(kit.device, kit.fence, NULL);
    vkDestroyCommandPool(kit.device, kit.pool, NULL);
    vkDestroyDevice(kit.device, NULL);
    vkDestroyInstance(kit.instance, NULL);
}
