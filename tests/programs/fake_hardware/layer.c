/* The loader's side of the layer: instances, devices and the look-up of hooks. */
#include "layer.h"
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <vulkan/vk_layer.h>

static Table instances = EMPTY_TABLE, devices = EMPTY_TABLE;
static _Atomic uint64_t random_state;

/* The loader puts the same pointer at the start of a parent and all its dispatchable children. */
static const void *dispatch_key(const void *handle) { return *(const void *const *)handle; }

Instance *instance_of(const void *handle) { return table_get(&instances, dispatch_key(handle)); }
Device *device_of(const void *handle) { return table_get(&devices, dispatch_key(handle)); }

__attribute__((constructor)) static void seed_random_numbers(void) {
    const char *given = getenv("FAKE_HARDWARE_SEED");
    uint64_t seed = given ? strtoull(given, NULL, 0) : 0;
    if (!given && getentropy(&seed, sizeof seed)) complain("no entropy, so runs will be alike");
    random_state = seed;
}

uint64_t random_number(void) {
    uint64_t x = random_state += 0x9e3779b97f4a7c15ull;
    for (int round = 0; round < 2; round++) x = (x ^ x >> 32) * 0xd6e8feb86659fd93ull;
    return x ^ x >> 32;
}

void *find_in_chain(const void *chain, VkStructureType type) {
    const VkBaseInStructure *link = chain;
    while (link && link->sType != type) link = link->pNext;
    return (void *)link;
}

void complain(const char *format, ...) {
    char message[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    fprintf(stderr, "fake_hardware: %s\n", message);
}

#define LOAD(owner, look_up, name) \
    owner->name = (PFN_vk##name)(owner->look_up(owner->handle, "vk" #name) ?: owner->look_up(owner->handle, "vk" #name "KHR"));
#define LOAD_FOR_INSTANCE(name) LOAD(instance, GetInstanceProcAddr, name)
#define LOAD_FOR_DEVICE(name) LOAD(device, GetDeviceProcAddr, name)

static VkResult CreateInstance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *allocator, VkInstance *handle) {
    if (!fault_hooks()) return VK_ERROR_INITIALIZATION_FAILED;
    VkLayerInstanceCreateInfo *link = find_in_chain(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
    while (link->function != VK_LAYER_LINK_INFO) link = find_in_chain(link->pNext, link->sType);
    PFN_vkGetInstanceProcAddr next = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    VkResult result = ((PFN_vkCreateInstance)next(NULL, "vkCreateInstance"))(info, allocator, handle);
    if (result != VK_SUCCESS) return result;

    Instance *instance = malloc(sizeof *instance);
    *instance = (Instance){*handle, next};
    INSTANCE_FUNCTIONS(LOAD_FOR_INSTANCE)
    table_set(&instances, dispatch_key(*handle), instance);
    return VK_SUCCESS;
}

static void DestroyInstance(VkInstance handle, const VkAllocationCallbacks *allocator) {
    Instance *instance = table_set(&instances, dispatch_key(handle), NULL);
    instance->DestroyInstance(handle, allocator);
    free(instance);
}

static VkResult CreateDevice(VkPhysicalDevice gpu, const VkDeviceCreateInfo *info, const VkAllocationCallbacks *allocator,
    VkDevice *handle) {
    VkLayerDeviceCreateInfo *link = find_in_chain(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    while (link->function != VK_LAYER_LINK_INFO) link = find_in_chain(link->pNext, link->sType);
    VkLayerDeviceLink *next = link->u.pLayerInfo;
    link->u.pLayerInfo = next->pNext;
    PFN_vkCreateDevice create = (PFN_vkCreateDevice)next->pfnNextGetInstanceProcAddr(instance_of(gpu)->handle, "vkCreateDevice");
    /* The driver would refuse this feature. */
    VkPhysicalDevicePerformanceQueryFeaturesKHR *counting = counter_features(info);
    if (counting) counting->performanceCounterQueryPools = VK_FALSE;
    VkDeviceCreateInfo real = *info;
    if (offers_two_families()) real.queueCreateInfoCount = 1;
    VkResult result = create(gpu, &real, allocator, handle);
    if (counting) counting->performanceCounterQueryPools = VK_TRUE;
    if (result != VK_SUCCESS) return result;

    Device *device = malloc(sizeof *device);
    *device = (Device){*handle, choose_real_memory_type(gpu), counting != NULL,
        .GetDeviceProcAddr = next->pfnNextGetDeviceProcAddr};
    DEVICE_FUNCTIONS(LOAD_FOR_DEVICE)
    table_set(&devices, dispatch_key(*handle), device);
    return VK_SUCCESS;
}

static void DestroyDevice(VkDevice handle, const VkAllocationCallbacks *allocator) {
    Device *device = table_set(&devices, dispatch_key(handle), NULL);
    device->DestroyDevice(handle, allocator);
    free(device);
}

static PFN_vkVoidFunction find_hook(const Hook *hooks, const char *name) {
    for (; hooks->name; hooks++) {
        size_t length = strlen(hooks->name);
        if (!strncmp(name, hooks->name, length) && (!name[length] || !strcmp(name + length, "KHR"))) return hooks->function;
    }
    return NULL;
}

static PFN_vkVoidFunction GetDeviceProcAddr(VkDevice handle, const char *name);

static PFN_vkVoidFunction find_device_hook(const char *name) {
    static const Hook own[] = {HOOK(GetDeviceProcAddr), HOOK(DestroyDevice), {0}};
    return find_hook(own, name) ?: find_hook(memory_hooks, name) ?: find_hook(swapchain_hooks, name)
        ?: find_hook(fault_hooks(), name) ?: find_hook(tracing_hooks(), name)
        ?: (offers_two_families() ? find_hook(family_hooks, name) : NULL);
}

static PFN_vkVoidFunction GetDeviceProcAddr(VkDevice handle, const char *name) {
    PFN_vkVoidFunction next = device_of(handle)->GetDeviceProcAddr(handle, name);
    PFN_vkVoidFunction counting = find_hook(next ? counter_hooks : profiling_lock_hooks, name);
    if (counting && device_of(handle)->has_counters) return counting;
    return next ? find_device_hook(name) ?: next : NULL;
}

static PFN_vkVoidFunction GetInstanceProcAddr(VkInstance handle, const char *name) {
    static const Hook own[] = {HOOK(GetInstanceProcAddr), HOOK(CreateInstance), HOOK(DestroyInstance), HOOK(CreateDevice), {0}};
    PFN_vkVoidFunction hook = find_hook(own, name);
    if (!hook && offers_counters()) hook = find_hook(counter_physical_device_hooks, name);
    if (!hook && offers_two_families()) hook = find_hook(family_physical_device_hooks, name);
    if (hook || !handle) return hook;
    PFN_vkVoidFunction next = instance_of(handle)->GetInstanceProcAddr(handle, name);
    return next ? find_hook(physical_device_hooks, name) ?: find_device_hook(name) ?: next : NULL;
}

__attribute__((visibility("default"))) VkResult vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *interface) {
    if (interface->loaderLayerInterfaceVersion < 2) return VK_ERROR_INITIALIZATION_FAILED;
    interface->loaderLayerInterfaceVersion = 2;
    interface->pfnGetInstanceProcAddr = GetInstanceProcAddr;
    interface->pfnGetDeviceProcAddr = GetDeviceProcAddr;
    interface->pfnGetPhysicalDeviceProcAddr = NULL;
    return VK_SUCCESS;
}
