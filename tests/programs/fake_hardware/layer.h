/* VK_LAYER_FRAMELENS_fake_hardware makes a software driver behave like a discrete GPU. It is for tests only, and belongs below
 * the layer or replayer under test.
 *
 *   memory.c     four memory types, real non-coherent memory, junk in new memory, larger alignments
 *   swapchain.c  shuffled image indices
 *   queues.c     a second queue family, if FAKE_HARDWARE_QUEUES is set
 *   faults.c     crashes, device loss and wrong pictures, as FAKE_HARDWARE_FAULT asks
 *   counters.c   hardware counters, if FAKE_HARDWARE_COUNTERS is set
 *   radv.c       RADV's name and its profiles, if FAKE_HARDWARE_RADV is set
 *
 * What is random differs from run to run, unless FAKE_HARDWARE_SEED gives a number. */
#pragma once
#include "table.h"
#include <vulkan/vulkan.h>

/* VK_KHR_map_memory2, which Debian 12's headers lack. */
#ifndef VK_KHR_map_memory2
typedef struct {
    VkStructureType sType; const void *pNext; VkMemoryMapFlags flags; VkDeviceMemory memory; VkDeviceSize offset, size;
} VkMemoryMapInfoKHR;
typedef struct { VkStructureType sType; const void *pNext; VkFlags flags; VkDeviceMemory memory; } VkMemoryUnmapInfoKHR;
#endif

/* The next layer's functions. Where a core name is missing, the KHR one stands in. */
#define INSTANCE_FUNCTIONS(X) X(DestroyInstance) X(GetPhysicalDeviceProperties) X(GetPhysicalDeviceProperties2) \
    X(GetPhysicalDeviceMemoryProperties) X(GetPhysicalDeviceMemoryProperties2) X(EnumerateDeviceExtensionProperties) \
    X(GetPhysicalDeviceQueueFamilyProperties)

#define DEVICE_FUNCTIONS(X) X(DestroyDevice) X(GetDeviceQueue) X(CreateCommandPool) \
    X(AllocateMemory) X(FreeMemory) X(MapMemory) X(UnmapMemory) X(CreateImage) X(DestroyImage) \
    X(GetBufferMemoryRequirements) X(GetBufferMemoryRequirements2) X(GetDeviceBufferMemoryRequirements) \
    X(GetImageMemoryRequirements) X(GetImageMemoryRequirements2) X(GetDeviceImageMemoryRequirements) \
    X(GetMemoryHostPointerPropertiesEXT) X(GetMemoryFdPropertiesKHR) \
    X(BindBufferMemory) X(BindBufferMemory2) X(BindImageMemory) X(BindImageMemory2) \
    X(CreateSwapchainKHR) X(DestroySwapchainKHR) X(GetSwapchainImagesKHR) X(AcquireNextImageKHR) X(AcquireNextImage2KHR) \
    X(QueuePresentKHR) X(ReleaseSwapchainImagesEXT) \
    X(BeginCommandBuffer) X(CmdDraw) X(CmdExecuteCommands) X(CmdBeginRenderPass) X(CmdBeginRenderPass2) X(CmdBeginRendering) \
    X(QueueSubmit) X(QueueSubmit2) X(QueueWaitIdle) X(DeviceWaitIdle) X(CreateFence) X(DestroyFence) X(WaitForFences) \
    X(GetFenceStatus) X(WaitSemaphores) X(GetSemaphoreCounterValue) X(GetEventStatus) X(GetQueryPoolResults) \
    X(CreateQueryPool) X(DestroyQueryPool) X(CmdResetQueryPool) X(CmdBeginQuery) X(CmdEndQuery) X(EndCommandBuffer) \
    X(CmdDrawIndexed) X(CmdDispatch) X(CmdEndRenderPass) X(CmdEndRenderPass2) X(CmdEndRendering)

#define DECLARE_FUNCTION(name) PFN_vk##name name;

typedef struct {
    VkInstance handle;
    PFN_vkGetInstanceProcAddr GetInstanceProcAddr;
    INSTANCE_FUNCTIONS(DECLARE_FUNCTION)
} Instance;

typedef struct {
    VkDevice handle;
    uint32_t real_memory_type; /* behind all the fake ones */
    int has_counters;
    _Atomic int lost;
    PFN_vkGetDeviceProcAddr GetDeviceProcAddr;
    DEVICE_FUNCTIONS(DECLARE_FUNCTION)
} Device;

/* These take any dispatchable handle that belongs to the instance or device. */
Instance *instance_of(const void *handle);
Device *device_of(const void *handle);

/* A hook also answers to its name with KHR added. Lists end with an empty hook. */
typedef struct { const char *name; PFN_vkVoidFunction function; } Hook;
#define HOOK(name) {"vk" #name, (PFN_vkVoidFunction)name}

extern const Hook physical_device_hooks[], memory_hooks[], swapchain_hooks[];
extern const Hook counter_physical_device_hooks[], profiling_lock_hooks[], counter_hooks[];
extern const Hook family_physical_device_hooks[], family_hooks[];

int offers_two_families(void);

/* The hooks that the chosen fault needs. Gives NULL if FAKE_HARDWARE_FAULT makes no sense. */
const Hook *fault_hooks(void);

const Hook *tracing_hooks(void);
void name_as_radv(VkPhysicalDeviceProperties *properties);

int offers_counters(void);
/* Gives NULL unless both the extension and its feature are enabled. */
VkPhysicalDevicePerformanceQueryFeaturesKHR *counter_features(const VkDeviceCreateInfo *info);

uint32_t choose_real_memory_type(VkPhysicalDevice gpu);
uint32_t real_image_index(VkSwapchainKHR swapchain, uint32_t shuffled);

uint64_t random_number(void);
void *find_in_chain(const void *chain, VkStructureType type);
__attribute__((format(printf, 1, 2))) void complain(const char *format, ...);
