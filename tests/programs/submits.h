/* Submits that wait for and signal semaphores. */
#pragma once
#include "device.h"

/* `value` is ignored for a binary semaphore. */
typedef struct { VkSemaphore semaphore; uint64_t value; } Point;

enum { MOST_POINTS = 4 };

/* Every member may be left out: the queue is then the kit's. */
typedef struct {
    VkQueue queue; VkCommandBuffer commands[4]; Point waits[MOST_POINTS], signals[MOST_POINTS]; VkFence fence; const void *next;
} Batch;

static VkSemaphore timeline_semaphore(void) {
    return CREATE(Semaphore, SEMAPHORE,
        &(VkSemaphoreTypeCreateInfo){S(SEMAPHORE_TYPE_CREATE_INFO), NULL, VK_SEMAPHORE_TYPE_TIMELINE});
}

static void signal_from_host(VkSemaphore timeline, uint64_t value) {
    OK(vkSignalSemaphore(kit.device, &(VkSemaphoreSignalInfo){S(SEMAPHORE_SIGNAL_INFO), NULL, timeline, value}));
}

static uint32_t split_points(const Point *points, VkSemaphore *semaphores, uint64_t *values) {
    uint32_t count = 0;
    for (int i = 0; i < MOST_POINTS; i++) {
        if (!points[i].semaphore) continue;
        semaphores[count] = points[i].semaphore;
        values[count++] = points[i].value;
    }
    return count;
}

static void submit_batch(Batch batch) {
    VkSemaphore waits[MOST_POINTS], signals[MOST_POINTS];
    uint64_t wait_values[MOST_POINTS], signal_values[MOST_POINTS];
    VkPipelineStageFlags stages[MOST_POINTS] = {ALL_STAGES, ALL_STAGES, ALL_STAGES, ALL_STAGES};
    uint32_t wait_count = split_points(batch.waits, waits, wait_values);
    uint32_t signal_count = split_points(batch.signals, signals, signal_values);
    uint32_t command_count = 0;
    while (command_count < LENGTH(batch.commands) && batch.commands[command_count]) command_count++;
    VkTimelineSemaphoreSubmitInfo values = {S(TIMELINE_SEMAPHORE_SUBMIT_INFO), batch.next,
        wait_count, wait_values, signal_count, signal_values};
    OK(vkQueueSubmit(batch.queue ?: kit.queue, 1, &(VkSubmitInfo){S(SUBMIT_INFO),
        enabled.v12.timelineSemaphore ? &values : batch.next,
        wait_count, waits, stages, command_count, batch.commands, signal_count, signals}, batch.fence));
}

static void wait_and_reset(VkFence fence) {
    OK(vkWaitForFences(kit.device, 1, &fence, VK_TRUE, UINT64_MAX));
    OK(vkResetFences(kit.device, 1, &fence));
}

/* A submit makes earlier host writes visible by itself. Writes that come after the submit need this. */
static void see_host_writes(VkCommandBuffer cb) {
    vkCmdPipelineBarrier(cb, VK_PIPELINE_STAGE_HOST_BIT, ALL_STAGES, 0,
        1, &(VkMemoryBarrier){S(MEMORY_BARRIER), NULL, VK_ACCESS_HOST_WRITE_BIT, ALL_ACCESS}, 0, NULL, 0, NULL);
}
