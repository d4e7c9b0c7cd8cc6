/* If FAKE_HARDWARE_QUEUES is set, there is a second queue family, for transfers. Its one queue passes its work to the driver's,
 * so the two must not be used at once, and neither may wait for a later submit. */
#include "layer.h"
#include <stdlib.h>

/* The loader puts its table at the start of every queue. */
static struct { const void *table; VkQueue real; } transfer_queue;

int offers_two_families(void) { return getenv("FAKE_HARDWARE_QUEUES") != NULL; }

static void GetPhysicalDeviceQueueFamilyProperties(VkPhysicalDevice gpu, uint32_t *count, VkQueueFamilyProperties *families) {
    if (!families || *count > 2) *count = 2;
    for (uint32_t i = 0; families && i < *count; i++)
        instance_of(gpu)->GetPhysicalDeviceQueueFamilyProperties(gpu, &(uint32_t){1}, &families[i]);
    if (families && *count == 2) families[1].queueFlags = VK_QUEUE_TRANSFER_BIT;
}

static void GetDeviceQueue(VkDevice device, uint32_t family, uint32_t index, VkQueue *queue) {
    device_of(device)->GetDeviceQueue(device, 0, index, queue);
    if (!family) return;
    transfer_queue = (typeof(transfer_queue)){*(void **)device, *queue};
    *queue = (VkQueue)&transfer_queue;
}

static VkResult CreateCommandPool(VkDevice device, const VkCommandPoolCreateInfo *info, const VkAllocationCallbacks *allocator,
    VkCommandPool *pool) {
    VkCommandPoolCreateInfo real = *info;
    real.queueFamilyIndex = 0;
    return device_of(device)->CreateCommandPool(device, &real, allocator, pool);
}

static VkResult QueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *submits, VkFence fence) {
    return device_of(queue)->QueueSubmit(queue == (VkQueue)&transfer_queue ? transfer_queue.real : queue, count, submits, fence);
}

const Hook family_physical_device_hooks[] = {HOOK(GetPhysicalDeviceQueueFamilyProperties), {0}};
const Hook family_hooks[] = {HOOK(GetDeviceQueue), HOOK(CreateCommandPool), HOOK(QueueSubmit), {0}};
