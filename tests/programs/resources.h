/* Buffers and images in a chosen kind of memory. */
#pragma once
#include "device.h"

#define DEVICE_MEMORY VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT
#define TRANSFER_BUFFER (VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT)
#define STORAGE_BUFFER (VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | TRANSFER_BUFFER)
#define TRANSFER_IMAGE (VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT)

static VkDeviceSize round_up(VkDeviceSize size, VkDeviceSize alignment) { return (size + alignment - 1) / alignment * alignment; }

/* The first of the allowed types that has all of `wanted` and none of `unwanted`, or -1. */
static int memory_type(uint32_t allowed, VkMemoryPropertyFlags wanted, VkMemoryPropertyFlags unwanted) {
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(kit.gpu, &memory);
    for (uint32_t i = 0; i < memory.memoryTypeCount; i++)
        if (allowed >> i & 1 && (memory.memoryTypes[i].propertyFlags & (wanted | unwanted)) == wanted) return i;
    return -1;
}

static VkDeviceMemory allocate_type(VkDeviceSize size, int type, const void *next) {
    VkDeviceMemory memory;
    if (type < 0) quit(UNSUPPORTED, "the driver lacks a fitting memory type");
    OK(vkAllocateMemory(kit.device, &(VkMemoryAllocateInfo){S(MEMORY_ALLOCATE_INFO), next, size, type}, NULL, &memory));
    return memory;
}

static void *map_from(VkDeviceMemory memory, VkDeviceSize offset) {
    void *map;
    OK(vkMapMemory(kit.device, memory, offset, VK_WHOLE_SIZE, 0, &map));
    return map;
}

static VkBuffer unbound_buffer(VkDeviceSize size, VkBufferUsageFlags usage) {
    return CREATE(Buffer, BUFFER, .size = size, .usage = usage);
}

static VkMemoryRequirements buffer_needs(VkBuffer buffer) {
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(kit.device, buffer, &needs);
    return needs;
}

static VkMemoryRequirements image_needs(VkImage image) {
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(kit.device, image, &needs);
    return needs;
}

/* Gives the buffer an allocation of its own, which is not mapped. */
static Buffer bind_buffer(VkBuffer handle, VkMemoryPropertyFlags flags, const void *next) {
    VkMemoryRequirements needs = buffer_needs(handle);
    Buffer buffer = {handle, allocate_type(needs.size, memory_type(needs.memoryTypeBits, flags, 0), next)};
    OK(vkBindBufferMemory(kit.device, handle, buffer.memory, 0));
    return buffer;
}

static Buffer device_buffer(VkDeviceSize size, VkBufferUsageFlags usage) {
    VkMemoryAllocateFlagsInfo addressed = {S(MEMORY_ALLOCATE_FLAGS_INFO), .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    int has_address = usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
    return bind_buffer(unbound_buffer(size, usage), DEVICE_MEMORY, has_address ? &addressed : NULL);
}

static VkImageCreateInfo describe_image(uint32_t size, VkImageUsageFlags usage) {
    return (VkImageCreateInfo){S(IMAGE_CREATE_INFO), .imageType = VK_IMAGE_TYPE_2D, .format = COLOUR, .extent = {size, size, 1},
        .mipLevels = 1, .arrayLayers = 1, .samples = 1, .usage = usage};
}

static VkImage unbound_image(VkImageCreateInfo info) {
    VkImage image;
    OK(vkCreateImage(kit.device, &info, NULL, &image));
    return image;
}

static VkImageView image_view(VkImage image, VkFormat format) {
    VkImageAspectFlags aspect = format == VK_FORMAT_D16_UNORM ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
    return CREATE(ImageView, IMAGE_VIEW, .image = image, .viewType = VK_IMAGE_VIEW_TYPE_2D, .format = format,
        .subresourceRange = {aspect, 0, 1, 0, 1});
}

static Image device_image(VkImageCreateInfo info) {
    Image image = {unbound_image(info)};
    VkMemoryRequirements needs = image_needs(image.handle);
    image.memory = allocate_type(needs.size, memory_type(needs.memoryTypeBits, DEVICE_MEMORY, 0), NULL);
    OK(vkBindImageMemory(kit.device, image.handle, image.memory, 0));
    image.view = image_view(image.handle, info.format);
    return image;
}

/* Colours are 0xRRGGBB throughout, which is also how the low bytes of a COLOUR texel read. Images are opaque. */
#define OPAQUE(colour) ((colour) | 0xff000000)

static VkClearColorValue clear_colour(uint32_t colour) {
    return (VkClearColorValue){{(colour >> 16 & 255) / 255.f, (colour >> 8 & 255) / 255.f, (colour & 255) / 255.f, 1}};
}

/* Discards the image's contents, clears it and leaves it in `layout`. */
static void paint_image(VkCommandBuffer cb, VkImage image, uint32_t colour, VkImageLayout layout) {
    VkClearColorValue value = clear_colour(colour);
    transition(cb, image, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL);
    vkCmdClearColorImage(cb, image, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, &value, 1, &WHOLE);
    transition(cb, image, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, layout);
}

static void copy_image_out(VkCommandBuffer cb, VkImage image, VkImageLayout layout, uint32_t size, VkBuffer buffer) {
    barrier(cb);
    vkCmdCopyImageToBuffer(cb, image, layout, buffer, 1,
        &(VkBufferImageCopy){.imageSubresource = LEVEL0, .imageExtent = {size, size, 1}});
    barrier(cb);
}
