/* Drivers and validation layers that fail on some legal use, so that a program can leave that use out for them by name. */
#pragma once
#include "device.h"

/* The old ones are Debian 12's: Mesa 22.3 and validation layer 1.3.239. */
#define FIRST_NEW_VERSION VK_MAKE_API_VERSION(0, 1, 3, 240)
enum {
    OLD_LAVAPIPE = 1, NEW_LAVAPIPE = 2, SWIFTSHADER = 4, OTHER_DRIVER = 8, OLD_VALIDATION = 16, NEW_VALIDATION = 32,
    VALIDATION = OLD_VALIDATION | NEW_VALIDATION,
    EVERY_DRIVER = OLD_LAVAPIPE | NEW_LAVAPIPE | SWIFTSHADER | OTHER_DRIVER /* for what none of those tried can bear */
};

/* Asks the dynamic linker, because the old layer does not answer vkGetPhysicalDeviceToolProperties. */
static int loaded_validation(void) {
    void *library = dlopen("libVkLayer_khronos_validation.so", RTLD_LAZY | RTLD_NOLOAD);
    if (!library) return 0;
    dlclose(library);
    uint32_t count;
    OK(vkEnumerateInstanceLayerProperties(&count, NULL));
    VkLayerProperties layers[count];
    OK(vkEnumerateInstanceLayerProperties(&count, layers));
    for (uint32_t i = 0; i < count; i++)
        if (!strcmp(layers[i].layerName, "VK_LAYER_KHRONOS_validation"))
            return layers[i].specVersion < FIRST_NEW_VERSION ? OLD_VALIDATION : NEW_VALIDATION;
    return NEW_VALIDATION;
}

static int loaded_driver(void) {
    if (driver.driverID == VK_DRIVER_ID_GOOGLE_SWIFTSHADER) return SWIFTSHADER;
    if (driver.driverID != VK_DRIVER_ID_MESA_LLVMPIPE) return OTHER_DRIVER;
    return gpu_properties.apiVersion < FIRST_NEW_VERSION ? OLD_LAVAPIPE : NEW_LAVAPIPE;
}

static int running_on(int any_of) {
    static int loaded = -1;
    if (loaded < 0) loaded = loaded_driver() | loaded_validation();
    return loaded & any_of;
}
