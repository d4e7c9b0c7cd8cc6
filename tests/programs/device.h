/* The instance and the device. Call open_instance, say what the program needs, then call open_device. */
#pragma once
#include "frame_boundary.h"
#include "lifetime.h"
#include "vkkit.h"

/* Functions that the loader does not export. */
#define DEVICE_FUNCTION(name) ((PFN_##name)vkGetDeviceProcAddr(kit.device, #name))
#define INSTANCE_FUNCTION(name) ((PFN_##name)vkGetInstanceProcAddr(kit.instance, #name))

typedef struct {
    VkPhysicalDeviceFeatures2 v10; VkPhysicalDeviceVulkan11Features v11;
    VkPhysicalDeviceVulkan12Features v12; VkPhysicalDeviceVulkan13Features v13;
} Features;
typedef struct { const char *names[32]; uint32_t count; } Names;

static Features offered, enabled;
static Names instance_extensions, device_extensions;
static VkPhysicalDeviceProperties gpu_properties;
static VkPhysicalDeviceDriverProperties driver = {S(PHYSICAL_DEVICE_DRIVER_PROPERTIES)};
static uint32_t api_version = VK_API_VERSION_1_3, queue_count = 1;
static uint32_t other_family; /* gets one queue too, unless it is 0 */
static int marks_frames;

/* NEED(v12.timelineSemaphore) enables a core feature. */
#define NEED(feature) do { \
    if (!offered.feature) quit(UNSUPPORTED, "the driver lacks " #feature); \
    enabled.feature = VK_TRUE; } while (0)

static void link_features(Features *features) {
    *features = (Features){{S(PHYSICAL_DEVICE_FEATURES_2), &features->v11},
        {S(PHYSICAL_DEVICE_VULKAN_1_1_FEATURES), &features->v12}, {S(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES), &features->v13},
        {S(PHYSICAL_DEVICE_VULKAN_1_3_FEATURES)}};
}

static int lists_extension(const VkExtensionProperties *list, uint32_t count, const char *name) {
    while (count--)
        if (!strcmp(list[count].extensionName, name)) return 1;
    return 0;
}

static void need_instance_extension(const char *name) {
    uint32_t count;
    OK(vkEnumerateInstanceExtensionProperties(NULL, &count, NULL));
    VkExtensionProperties list[count];
    OK(vkEnumerateInstanceExtensionProperties(NULL, &count, list));
    if (!lists_extension(list, count, name)) quit(UNSUPPORTED, "the driver lacks %s", name);
    instance_extensions.names[instance_extensions.count++] = name;
}

static void query_properties(void *properties) {
    vkGetPhysicalDeviceProperties2(kit.gpu, &(VkPhysicalDeviceProperties2){S(PHYSICAL_DEVICE_PROPERTIES_2), properties});
}

static void open_instance(void) {
    OK(vkCreateInstance(&(VkInstanceCreateInfo){S(INSTANCE_CREATE_INFO),
        .pApplicationInfo = &(VkApplicationInfo){S(APPLICATION_INFO), .apiVersion = api_version},
        .enabledExtensionCount = instance_extensions.count, .ppEnabledExtensionNames = instance_extensions.names},
        NULL, &kit.instance));
    OK(vkEnumeratePhysicalDevices(kit.instance, &(uint32_t){1}, &kit.gpu));
    if (!kit.gpu) quit(UNSUPPORTED, "there is no Vulkan device");
    vkGetPhysicalDeviceProperties(kit.gpu, &gpu_properties);
    if (gpu_properties.apiVersion < api_version)
        quit(UNSUPPORTED, "the driver lacks Vulkan 1.%u", VK_API_VERSION_MINOR(api_version));
    query_properties(&driver);
    link_features(&offered);
    link_features(&enabled);
    vkGetPhysicalDeviceFeatures2(kit.gpu, &offered.v10);
}

/* Fills a feature struct and enables all that it offers. The struct must live until open_device. */
static void enable_offered_features(void *features) {
    vkGetPhysicalDeviceFeatures2(kit.gpu, &(VkPhysicalDeviceFeatures2){S(PHYSICAL_DEVICE_FEATURES_2), features});
    ((VkBaseOutStructure *)features)->pNext = enabled.v13.pNext;
    enabled.v13.pNext = features;
}

/* Enables the extension and its `features` (which may be NULL) if the device has it, and says whether it has. */
static int want_extension(const char *name, void *features) {
    uint32_t count;
    OK(vkEnumerateDeviceExtensionProperties(kit.gpu, NULL, &count, NULL));
    VkExtensionProperties list[count];
    OK(vkEnumerateDeviceExtensionProperties(kit.gpu, NULL, &count, list));
    if (!lists_extension(list, count, name)) return 0;
    device_extensions.names[device_extensions.count++] = name;
    if (features) enable_offered_features(features);
    return 1;
}

static void need_extension(const char *name, void *features) {
    if (!want_extension(name, features)) quit(UNSUPPORTED, "the driver lacks %s", name);
}

/* Family 0 does graphics, compute and presentation on every driver that we test. */
static VkQueueFamilyProperties queue_family(void) {
    VkQueueFamilyProperties family;
    vkGetPhysicalDeviceQueueFamilyProperties(kit.gpu, &(uint32_t){1}, &family);
    return family;
}

/* Makes a device as requested so far, and makes it the kit's. */
static void create_device(const char *const *ignored_layer_names) {
    OK(vkCreateDevice(kit.gpu, &(VkDeviceCreateInfo){S(DEVICE_CREATE_INFO), &enabled.v10, 0,
        other_family ? 2 : 1, (VkDeviceQueueCreateInfo[]){{S(DEVICE_QUEUE_CREATE_INFO), NULL, 0, 0, queue_count, (float[]){1, 1}},
            {S(DEVICE_QUEUE_CREATE_INFO), NULL, 0, other_family, 1, (float[]){1}}},
        0, ignored_layer_names, device_extensions.count, device_extensions.names}, NULL, &kit.device));
    vkGetDeviceQueue(kit.device, 0, 0, &kit.queue);
    kit.pool = kept(command_pool());
    kit.fence = kept(CREATE(Fence, FENCE));
}

static void want_frame_boundary(void) {
    static VkPhysicalDeviceFrameBoundaryFeaturesEXT features = {S(PHYSICAL_DEVICE_FRAME_BOUNDARY_FEATURES_EXT)};
    marks_frames = !kit.surface && want_extension("VK_EXT_frame_boundary", &features) && features.frameBoundary;
}

static void open_device(void) {
    want_frame_boundary();
    create_device(NULL);
}

static void close_device(void) {
    OK(vkDeviceWaitIdle(kit.device));
    destroy_kept();
    vkDestroyDevice(kit.device, NULL);
}

static void close_instance(void) {
    if (kit.surface) vkDestroySurfaceKHR(kit.instance, kit.surface, NULL);
    vkDestroyInstance(kit.instance, NULL);
}
