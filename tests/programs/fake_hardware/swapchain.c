/* Gives each swapchain's images other numbers, at random, so that acquires return other indices than in another run. */
#include "layer.h"
#include <stdlib.h>

typedef struct { uint32_t count, real[]; } Shuffle;

static Table shuffles = EMPTY_TABLE;

uint32_t real_image_index(VkSwapchainKHR swapchain, uint32_t shuffled) {
    return ((Shuffle *)table_get(&shuffles, swapchain))->real[shuffled];
}

static VkResult CreateSwapchainKHR(VkDevice handle, const VkSwapchainCreateInfoKHR *info, const VkAllocationCallbacks *allocator,
    VkSwapchainKHR *swapchain) {
    Device *device = device_of(handle);
    VkResult result = device->CreateSwapchainKHR(handle, info, allocator, swapchain);
    if (result != VK_SUCCESS) return result;
    uint32_t count = 0;
    device->GetSwapchainImagesKHR(handle, *swapchain, &count, NULL);
    Shuffle *shuffle = calloc(1, sizeof *shuffle + count * sizeof *shuffle->real);
    shuffle->count = count;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t place = random_number() % (i + 1);
        shuffle->real[i] = shuffle->real[place];
        shuffle->real[place] = i;
    }
    table_set(&shuffles, *swapchain, shuffle);
    return VK_SUCCESS;
}

static void DestroySwapchainKHR(VkDevice device, VkSwapchainKHR swapchain, const VkAllocationCallbacks *allocator) {
    free(table_set(&shuffles, swapchain, NULL));
    device_of(device)->DestroySwapchainKHR(device, swapchain, allocator);
}

static VkResult GetSwapchainImagesKHR(VkDevice device, VkSwapchainKHR swapchain, uint32_t *count, VkImage *images) {
    Shuffle *shuffle = table_get(&shuffles, swapchain);
    uint32_t all = shuffle->count;
    VkImage real[all];
    VkResult result = device_of(device)->GetSwapchainImagesKHR(device, swapchain, &all, real);
    if (result != VK_SUCCESS) return result;
    if (!images || *count > all) *count = all;
    for (uint32_t i = 0; images && i < *count; i++) images[i] = real[shuffle->real[i]];
    return *count < all ? VK_INCOMPLETE : VK_SUCCESS;
}

static VkResult shuffle_acquired(VkResult result, VkSwapchainKHR swapchain, uint32_t *index) {
    if (result != VK_SUCCESS && result != VK_SUBOPTIMAL_KHR) return result;
    uint32_t shuffled = 0;
    while (real_image_index(swapchain, shuffled) != *index) shuffled++;
    *index = shuffled;
    return result;
}

static VkResult AcquireNextImageKHR(VkDevice handle, VkSwapchainKHR swapchain, uint64_t timeout, VkSemaphore semaphore,
    VkFence fence, uint32_t *index) {
    Device *device = device_of(handle);
    if (device->lost) return VK_ERROR_DEVICE_LOST;
    return shuffle_acquired(device->AcquireNextImageKHR(handle, swapchain, timeout, semaphore, fence, index), swapchain, index);
}

static VkResult AcquireNextImage2KHR(VkDevice handle, const VkAcquireNextImageInfoKHR *info, uint32_t *index) {
    Device *device = device_of(handle);
    if (device->lost) return VK_ERROR_DEVICE_LOST;
    return shuffle_acquired(device->AcquireNextImage2KHR(handle, info, index), info->swapchain, index);
}

static VkResult QueuePresentKHR(VkQueue queue, const VkPresentInfoKHR *info) {
    Device *device = device_of(queue);
    if (device->lost) return VK_ERROR_DEVICE_LOST;
    uint32_t indices[info->swapchainCount];
    for (uint32_t i = 0; i < info->swapchainCount; i++)
        indices[i] = real_image_index(info->pSwapchains[i], info->pImageIndices[i]);
    VkPresentInfoKHR real = *info;
    real.pImageIndices = indices;
    return device->QueuePresentKHR(queue, &real);
}

static VkResult release_images(VkDevice device, const VkReleaseSwapchainImagesInfoEXT *info) {
    uint32_t indices[info->imageIndexCount];
    for (uint32_t i = 0; i < info->imageIndexCount; i++) indices[i] = real_image_index(info->swapchain, info->pImageIndices[i]);
    VkReleaseSwapchainImagesInfoEXT real = *info;
    real.pImageIndices = indices;
    Device *next = device_of(device);
    PFN_vkReleaseSwapchainImagesEXT release = next->ReleaseSwapchainImagesEXT
        ?: (PFN_vkReleaseSwapchainImagesEXT)next->GetDeviceProcAddr(device, "vkReleaseSwapchainImagesKHR");
    return release(device, &real);
}

const Hook swapchain_hooks[] = {HOOK(CreateSwapchainKHR), HOOK(DestroySwapchainKHR), HOOK(GetSwapchainImagesKHR),
    HOOK(AcquireNextImageKHR), HOOK(AcquireNextImage2KHR), HOOK(QueuePresentKHR),
    {"vkReleaseSwapchainImagesEXT", (PFN_vkVoidFunction)release_images},
    {"vkReleaseSwapchainImagesKHR", (PFN_vkVoidFunction)release_images}, {0}};
