/* Frames that are drawn straight to a swapchain image, read back from it and presented. */
#pragma once
#include "frames.h"

enum { MOST_SHOWN = LENGTH(kit.shown) };

static struct {
    xcb_connection_t *connection;
    VkPresentModeKHR mode;
    uint32_t image_count, index;
    VkImageView views[MOST_SHOWN]; VkFramebuffer framebuffers[MOST_SHOWN]; VkSemaphore acquired, drawn[MOST_SHOWN];
} window = {.mode = VK_PRESENT_MODE_FIFO_KHR};

static void open_window_instance(const char *surface_extension) {
    need_instance_extension("VK_KHR_surface");
    need_instance_extension(surface_extension);
    open_instance();
    need_extension("VK_KHR_swapchain", NULL);
}

/* An X server resets when its last client leaves, and refuses new ones meanwhile. So this tries for a second, and comes before
 * the instance, whose layers may connect and leave. */
static xcb_connection_t *connect_to_x(void) {
    for (int attempt = 0; attempt < 50; attempt++) {
        window.connection = xcb_connect(NULL, NULL);
        if (!xcb_connection_has_error(window.connection)) return window.connection;
        xcb_disconnect(window.connection);
        nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
    }
    quit(FAILED_CALL, "there is no X display");
}

static void open_xcb_window(void) {
    xcb_connection_t *x = connect_to_x();
    open_window_instance("VK_KHR_xcb_surface");
    xcb_screen_t *screen = xcb_setup_roots_iterator(xcb_get_setup(x)).data;
    xcb_window_t id = xcb_generate_id(x);
    xcb_create_window(x, 0, id, screen->root, 0, 0, TARGET_SIZE, TARGET_SIZE, 0, XCB_WINDOW_CLASS_INPUT_OUTPUT,
        screen->root_visual, 0, NULL);
    xcb_map_window(x, id);
    xcb_flush(x);
    OK(vkCreateXcbSurfaceKHR(kit.instance, &(VkXcbSurfaceCreateInfoKHR){S(XCB_SURFACE_CREATE_INFO_KHR), NULL, 0, x, id},
        NULL, &kit.surface));
}

static void need_presentable_colour(void) {
    VkBool32 supported;
    OK(vkGetPhysicalDeviceSurfaceSupportKHR(kit.gpu, 0, kit.surface, &supported));
    if (!supported) quit(UNSUPPORTED, "the driver cannot present to this display");
    uint32_t count;
    OK(vkGetPhysicalDeviceSurfaceFormatsKHR(kit.gpu, kit.surface, &count, NULL));
    VkSurfaceFormatKHR formats[count];
    OK(vkGetPhysicalDeviceSurfaceFormatsKHR(kit.gpu, kit.surface, &count, formats));
    while (count--)
        if (formats[count].format == COLOUR && formats[count].colorSpace == VK_COLOR_SPACE_SRGB_NONLINEAR_KHR) return;
    quit(UNSUPPORTED, "the surface lacks B8G8R8A8_UNORM");
}

static VkSwapchainCreateInfoKHR describe_swapchain(uint32_t spare_images) {
    VkSurfaceCapabilitiesKHR surface;
    need_presentable_colour();
    OK(vkGetPhysicalDeviceSurfaceCapabilitiesKHR(kit.gpu, kit.surface, &surface));
    if (~surface.supportedUsageFlags & TARGET_USAGE) quit(UNSUPPORTED, "swapchain images cannot be read back");
    uint32_t count = surface.minImageCount + spare_images;
    if (surface.maxImageCount && count > surface.maxImageCount) count = surface.maxImageCount;
    return (VkSwapchainCreateInfoKHR){S(SWAPCHAIN_CREATE_INFO_KHR), .surface = kit.surface, .minImageCount = count,
        .imageFormat = COLOUR, .imageExtent = TARGET_AREA.extent, .imageArrayLayers = 1, .imageUsage = TARGET_USAGE,
        .preTransform = surface.currentTransform, .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
        .presentMode = window.mode, .oldSwapchain = kit.swapchain};
}

static void destroy_swapchain(void) {
    if (!kit.swapchain) return;
    OK(vkQueueWaitIdle(kit.queue));
    for (uint32_t i = 0; i < window.image_count; i++) {
        destroy(window.framebuffers[i]);
        destroy(window.views[i]);
    }
    destroy(kit.swapchain);
    for (uint32_t i = 0; i < window.image_count; i++) destroy(window.drawn[i]);
    destroy(window.acquired);
}

/* Makes the first swapchain, or the next one and then destroys the old one. */
static void replace_swapchain(VkSwapchainCreateInfoKHR info) {
    VkSwapchainKHR swapchain;
    OK(vkCreateSwapchainKHR(kit.device, &info, NULL, &swapchain));
    destroy_swapchain();
    kit.swapchain = swapchain;
    OK(vkGetSwapchainImagesKHR(kit.device, swapchain, &window.image_count, NULL));
    if (window.image_count > MOST_SHOWN) quit(UNSUPPORTED, "the swapchain has too many images");
    OK(vkGetSwapchainImagesKHR(kit.device, swapchain, &window.image_count, kit.shown));
    window.acquired = CREATE(Semaphore, SEMAPHORE);
    for (uint32_t i = 0; i < window.image_count; i++) {
        window.views[i] = image_view(kit.shown[i], COLOUR);
        window.framebuffers[i] = framebuffer(kit.pass, 1, &window.views[i]);
        window.drawn[i] = CREATE(Semaphore, SEMAPHORE);
    }
}

/* Makes the next swapchain image the kit's target. */
static void acquire_target(void) {
    OK(vkAcquireNextImageKHR(kit.device, kit.swapchain, UINT64_MAX, window.acquired, VK_NULL_HANDLE, &window.index));
    kit.target = (Image){kit.shown[window.index], .view = window.views[window.index]};
    kit.framebuffer = window.framebuffers[window.index];
}

/* Takes the place of end_frame. */
static void present_frame(VkCommandBuffer cb) {
    read_target(cb, kit.readback);
    transition(cb, kit.target.handle, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
    OK(vkEndCommandBuffer(cb));
    submit_batch((Batch){.commands = {cb}, .waits = {{window.acquired}}, .signals = {{window.drawn[window.index]}},
        .fence = kit.fence});
    OK(vkQueuePresentKHR(kit.queue, &(VkPresentInfoKHR){S(PRESENT_INFO_KHR), NULL, 1, &window.drawn[window.index],
        1, &kit.swapchain, &window.index}));
    wait_fence();
    check_picture(frame, kit.readback, expected);
}

/* Takes the place of close_device and close_instance, with or without a window. */
static void close_window(void) {
    destroy_swapchain();
    close_device();
    close_instance();
    if (window.connection) xcb_disconnect(window.connection);
}
