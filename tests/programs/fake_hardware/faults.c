/* The fault that FAKE_HARDWARE_FAULT names. "Draw N" is any vkCmdDraw whose firstInstance is N, so it stays the same draw however
 * a replayer splits or trims its submits.
 *
 *   crash-at-draw:N        SIGSEGV inside the vkQueueSubmit or vkQueueSubmit2 whose work, secondaries included, holds draw N
 *   lose-device-at-draw:N  that submit gives VK_ERROR_DEVICE_LOST, as do the device's later submits, waits, polls and presents
 *   hang-at-draw:N         that submit never returns
 *   drop-draw:N            draw N is left out
 *   random-clear           each render pass and dynamic rendering clears blue and alpha to random values */
#include "layer.h"
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static enum { NONE, CRASH, LOSE_DEVICE, HANG, DROP_DRAW, RANDOM_CLEAR, UNKNOWN } fault;
static uint32_t faulty_draw;
static Table holding_draw = EMPTY_TABLE;

static int names_draw(const char *text, const char *prefix) {
    size_t length = strlen(prefix);
    if (strncmp(text, prefix, length)) return 0;
    char *end;
    faulty_draw = strtoul(text + length, &end, 10);
    return end != text + length && !*end;
}

static void read_fault(void) {
    const char *text = getenv("FAKE_HARDWARE_FAULT");
    fault = !text || !*text ? NONE
        : names_draw(text, "crash-at-draw:") ? CRASH
        : names_draw(text, "lose-device-at-draw:") ? LOSE_DEVICE
        : names_draw(text, "hang-at-draw:") ? HANG
        : names_draw(text, "drop-draw:") ? DROP_DRAW
        : !strcmp(text, "random-clear") ? RANDOM_CLEAR : UNKNOWN;
    if (fault == UNKNOWN) complain("FAKE_HARDWARE_FAULT=%s is not a fault", text);
}

static VkResult BeginCommandBuffer(VkCommandBuffer cb, const VkCommandBufferBeginInfo *info) {
    table_set(&holding_draw, cb, NULL);
    return device_of(cb)->BeginCommandBuffer(cb, info);
}

static void CmdDraw(VkCommandBuffer cb, uint32_t vertices, uint32_t instances, uint32_t first_vertex, uint32_t first_instance) {
    if (first_instance == faulty_draw) {
        if (fault == DROP_DRAW) return;
        table_set(&holding_draw, cb, cb);
    }
    device_of(cb)->CmdDraw(cb, vertices, instances, first_vertex, first_instance);
}

static void CmdExecuteCommands(VkCommandBuffer cb, uint32_t count, const VkCommandBuffer *secondaries) {
    for (uint32_t i = 0; i < count; i++)
        if (table_get(&holding_draw, secondaries[i])) table_set(&holding_draw, cb, cb);
    device_of(cb)->CmdExecuteCommands(cb, count, secondaries);
}

/* The program may destroy everything once the device is lost, so the driver should be done with it by then. Earlier work could
 * be waiting for a signal that will now never come, hence the time limit. */
static void drain(Device *device, VkQueue queue) {
    VkFence fence;
    if (device->CreateFence(device->handle, &(VkFenceCreateInfo){VK_STRUCTURE_TYPE_FENCE_CREATE_INFO}, NULL, &fence)) return;
    if (device->QueueSubmit(queue, 0, NULL, fence) || !device->WaitForFences(device->handle, 1, &fence, VK_TRUE, 2000000000))
        device->DestroyFence(device->handle, fence, NULL);
}

static void fail_if_holding_draw(VkQueue queue, VkCommandBuffer cb) {
    static int *volatile nowhere;
    Device *device = device_of(queue);
    if (device->lost || !table_get(&holding_draw, cb)) return;
    if (fault == CRASH) *nowhere = 1;
    while (fault == HANG) pause();
    drain(device, queue);
    device->lost = 1;
}

#define UNLESS_LOST(name, handle, ...) \
    (device_of(handle)->lost ? VK_ERROR_DEVICE_LOST : device_of(handle)->name(handle, ##__VA_ARGS__))

static VkResult QueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *submits, VkFence fence) {
    for (uint32_t s = 0; s < count; s++)
        for (uint32_t i = 0; i < submits[s].commandBufferCount; i++) fail_if_holding_draw(queue, submits[s].pCommandBuffers[i]);
    return UNLESS_LOST(QueueSubmit, queue, count, submits, fence);
}

static VkResult QueueSubmit2(VkQueue queue, uint32_t count, const VkSubmitInfo2 *submits, VkFence fence) {
    for (uint32_t s = 0; s < count; s++)
        for (uint32_t i = 0; i < submits[s].commandBufferInfoCount; i++)
            fail_if_holding_draw(queue, submits[s].pCommandBufferInfos[i].commandBuffer);
    return UNLESS_LOST(QueueSubmit2, queue, count, submits, fence);
}

static VkResult QueueWaitIdle(VkQueue queue) { return UNLESS_LOST(QueueWaitIdle, queue); }
static VkResult DeviceWaitIdle(VkDevice device) { return UNLESS_LOST(DeviceWaitIdle, device); }
static VkResult GetFenceStatus(VkDevice device, VkFence fence) { return UNLESS_LOST(GetFenceStatus, device, fence); }
static VkResult GetEventStatus(VkDevice device, VkEvent event) { return UNLESS_LOST(GetEventStatus, device, event); }

static VkResult WaitForFences(VkDevice device, uint32_t count, const VkFence *fences, VkBool32 all, uint64_t timeout) {
    return UNLESS_LOST(WaitForFences, device, count, fences, all, timeout);
}

static VkResult WaitSemaphores(VkDevice device, const VkSemaphoreWaitInfo *info, uint64_t timeout) {
    return UNLESS_LOST(WaitSemaphores, device, info, timeout);
}

static VkResult GetSemaphoreCounterValue(VkDevice device, VkSemaphore semaphore, uint64_t *value) {
    return UNLESS_LOST(GetSemaphoreCounterValue, device, semaphore, value);
}

static VkResult GetQueryPoolResults(VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count, size_t size, void *data,
    VkDeviceSize stride, VkQueryResultFlags flags) {
    return UNLESS_LOST(GetQueryPoolResults, device, pool, first, count, size, data, stride, flags);
}

/* Depth and stencil lie over red and green in the union, so this needs no knowledge of which attachments are colour. */
static VkClearValue random_clear(VkClearValue value) {
    for (int channel = 2; channel < 4; channel++) value.color.float32[channel] = random_number() % 256 / 255.f;
    return value;
}

static VkRenderPassBeginInfo with_random_clears(VkRenderPassBeginInfo info, VkClearValue *values) {
    for (uint32_t i = 0; i < info.clearValueCount; i++) values[i] = random_clear(info.pClearValues[i]);
    info.pClearValues = values;
    return info;
}

static void CmdBeginRenderPass(VkCommandBuffer cb, const VkRenderPassBeginInfo *info, VkSubpassContents contents) {
    VkClearValue values[info->clearValueCount + 1];
    VkRenderPassBeginInfo changed = with_random_clears(*info, values);
    device_of(cb)->CmdBeginRenderPass(cb, &changed, contents);
}

static void CmdBeginRenderPass2(VkCommandBuffer cb, const VkRenderPassBeginInfo *info, const VkSubpassBeginInfo *subpass) {
    VkClearValue values[info->clearValueCount + 1];
    VkRenderPassBeginInfo changed = with_random_clears(*info, values);
    device_of(cb)->CmdBeginRenderPass2(cb, &changed, subpass);
}

static void CmdBeginRendering(VkCommandBuffer cb, const VkRenderingInfo *info) {
    VkRenderingAttachmentInfo attachments[info->colorAttachmentCount + 1];
    for (uint32_t i = 0; i < info->colorAttachmentCount; i++) {
        attachments[i] = info->pColorAttachments[i];
        attachments[i].clearValue = random_clear(attachments[i].clearValue);
    }
    VkRenderingInfo changed = *info;
    changed.pColorAttachments = attachments;
    device_of(cb)->CmdBeginRendering(cb, &changed);
}

const Hook *fault_hooks(void) {
    static const Hook none[] = {{0}}, dropping[] = {HOOK(CmdDraw), {0}};
    static const Hook clearing[] = {HOOK(CmdBeginRenderPass), HOOK(CmdBeginRenderPass2), HOOK(CmdBeginRendering), {0}};
    static const Hook failing[] = {HOOK(BeginCommandBuffer), HOOK(CmdDraw), HOOK(CmdExecuteCommands), HOOK(QueueSubmit),
        HOOK(QueueSubmit2), HOOK(QueueWaitIdle), HOOK(DeviceWaitIdle), HOOK(GetFenceStatus), HOOK(GetEventStatus),
        HOOK(WaitForFences), HOOK(WaitSemaphores), HOOK(GetSemaphoreCounterValue), HOOK(GetQueryPoolResults), {0}};
    static const Hook *const hooks[] = {[NONE] = none, [CRASH] = failing, [LOSE_DEVICE] = failing, [HANG] = failing,
        [DROP_DRAW] = dropping, [RANDOM_CLEAR] = clearing, [UNKNOWN] = NULL};
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_fault);
    return hooks[fault];
}
