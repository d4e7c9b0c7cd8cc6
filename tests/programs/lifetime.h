/* Making and destroying objects in few words. `destroy` ends an object now and `kept` leaves that to the end of the program. */
#pragma once
#include "options.h"

/* CREATE(Fence, FENCE, .flags = 0) calls vkCreateFence with those members and gives the handle. */
#define CREATE(Type, TYPE, ...) ({ \
    Vk##Type created_; \
    OK(vkCreate##Type(kit.device, &(Vk##Type##CreateInfo){S(TYPE##_CREATE_INFO), __VA_ARGS__}, NULL, &created_)); \
    created_; })

#define OBJECT_TYPES(X) X(Buffer) X(BufferView) X(CommandPool) X(DescriptorPool) X(DescriptorSetLayout) \
    X(DescriptorUpdateTemplate) X(Event) X(Fence) X(Framebuffer) X(Image) X(ImageView) X(Pipeline) X(PipelineCache) \
    X(PipelineLayout) X(QueryPool) X(RenderPass) X(Sampler) X(Semaphore) X(ShaderModule) X(SwapchainKHR)

typedef void (*Destroyer)(void *handle);
#define DEFINE_DESTROYER(Type) static void destroy_##Type(void *handle) { vkDestroy##Type(kit.device, handle, NULL); }
OBJECT_TYPES(DEFINE_DESTROYER)
static void free_memory(void *handle) { vkFreeMemory(kit.device, handle, NULL); }

/* Needs handles to be distinct pointer types, as they are on 64-bit targets. */
#define SELECT_DESTROYER(Type) Vk##Type: destroy_##Type,
#define DESTROYER(handle) _Generic(handle, OBJECT_TYPES(SELECT_DESTROYER) VkDeviceMemory: free_memory)

#define destroy(handle) DESTROYER(handle)(handle)
#define kept(handle) ({ __auto_type kept_ = (handle); keep(DESTROYER(kept_), kept_); kept_; })

static struct { VkDevice device; Destroyer destroyer; void *handle; } kept_objects[256];
static uint32_t kept_count;

static void keep(Destroyer destroyer, void *handle) {
    CHECK(kept_count < LENGTH(kept_objects));
    kept_objects[kept_count++] = (typeof(*kept_objects)){kit.device, destroyer, handle};
}

/* Destroys what the current device has kept, newest first. */
static void destroy_kept(void) {
    for (uint32_t i = kept_count; i--;)
        if (kept_objects[i].device == kit.device) kept_objects[i].destroyer(kept_objects[i].handle);
}

static Buffer kept_buffer(Buffer buffer) {
    kept(buffer.memory);
    kept(buffer.handle);
    return buffer;
}

static Image kept_image(Image image) {
    kept(image.memory);
    kept(image.handle);
    kept(image.view);
    return image;
}

static void destroy_buffer(Buffer buffer) {
    destroy(buffer.handle);
    destroy(buffer.memory);
}

static void destroy_image(Image image) {
    destroy(image.view);
    destroy(image.handle);
    destroy(image.memory);
}
