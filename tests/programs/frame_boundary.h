/* VK_EXT_frame_boundary, for headers that predate it. */
#pragma once
#include "vkkit.h"

#ifndef VK_EXT_frame_boundary
#define VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FRAME_BOUNDARY_FEATURES_EXT ((VkStructureType)1000375000)
#define VK_STRUCTURE_TYPE_FRAME_BOUNDARY_EXT ((VkStructureType)1000375001)
#define VK_FRAME_BOUNDARY_FRAME_END_BIT_EXT 1

typedef struct { VkStructureType sType; void *pNext; VkBool32 frameBoundary; } VkPhysicalDeviceFrameBoundaryFeaturesEXT;

typedef struct {
    VkStructureType sType; const void *pNext; VkFlags flags; uint64_t frameID;
    uint32_t imageCount; const VkImage *pImages;
    uint32_t bufferCount; const VkBuffer *pBuffers;
    uint64_t tagName; size_t tagSize; const void *pTag;
} VkFrameBoundaryEXT;
#endif
