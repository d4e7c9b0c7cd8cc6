/* Draws straight to swapchain images on `--system xcb`, `xlib` or `wayland`, and halfway replaces the swapchain with a longer
 * one. A replay has no such window, gets other indices from an acquire and may get another number of images. */
#define VK_USE_PLATFORM_WAYLAND_KHR
#define VK_USE_PLATFORM_XLIB_KHR
#include "window.h"
#include "words.h"
#include <wayland-client.h>

enum { XCB, XLIB, WAYLAND };

static Display *xlib_display;
static struct {
    struct wl_display *display; struct wl_registry *registry; struct wl_compositor *compositor; struct wl_surface *surface;
} wayland;

static void open_xlib_window(void) {
    connect_to_x(); /* waits for the server, and keeps it from resetting */
    xlib_display = XOpenDisplay(NULL);
    if (!xlib_display) quit(FAILED_CALL, "there is no X display");
    open_window_instance("VK_KHR_xlib_surface");
    Window id = XCreateSimpleWindow(xlib_display, DefaultRootWindow(xlib_display), 0, 0, TARGET_SIZE, TARGET_SIZE, 0, 0, 0);
    XMapWindow(xlib_display, id);
    XSync(xlib_display, False);
    OK(vkCreateXlibSurfaceKHR(kit.instance, &(VkXlibSurfaceCreateInfoKHR){S(XLIB_SURFACE_CREATE_INFO_KHR), NULL, 0,
        xlib_display, id}, NULL, &kit.surface));
}

static void on_global(void *unused, struct wl_registry *registry, uint32_t name, const char *interface, uint32_t version) {
    if (!strcmp(interface, wl_compositor_interface.name))
        wayland.compositor = wl_registry_bind(registry, name, &wl_compositor_interface, version < 4 ? version : 4);
}

static void on_global_removed(void *unused, struct wl_registry *registry, uint32_t name) {}

static void open_wayland_surface(void) {
    static const struct wl_registry_listener listener = {on_global, on_global_removed};
    open_window_instance("VK_KHR_wayland_surface");
    wayland.display = wl_display_connect(NULL);
    if (!wayland.display) quit(FAILED_CALL, "there is no Wayland display");
    wayland.registry = wl_display_get_registry(wayland.display);
    wl_registry_add_listener(wayland.registry, &listener, NULL);
    if (wl_display_roundtrip(wayland.display) < 0 || !wayland.compositor) quit(FAILED_CALL, "there is no Wayland compositor");
    wayland.surface = wl_compositor_create_surface(wayland.compositor);
    OK(vkCreateWaylandSurfaceKHR(kit.instance, &(VkWaylandSurfaceCreateInfoKHR){S(WAYLAND_SURFACE_CREATE_INFO_KHR), NULL, 0,
        wayland.display, wayland.surface}, NULL, &kit.surface));
    /* A surface without a role is never shown, so FIFO would wait for ever. Every Wayland driver must offer this mode. */
    window.mode = VK_PRESENT_MODE_MAILBOX_KHR;
}

static void close_wayland(void) {
    wl_surface_destroy(wayland.surface);
    wl_compositor_destroy(wayland.compositor);
    wl_registry_destroy(wayland.registry);
    wl_display_disconnect(wayland.display);
}

int main(int argc, char **argv) {
    int system = XCB;
    read_options(argc, argv, (Option[]){{"--system", &system, .choices = (const char *[]){"xcb", "xlib", "wayland", NULL}}, {0}});
    if (system == XCB) open_xcb_window();
    if (system == XLIB) open_xlib_window();
    if (system == WAYLAND) open_wayland_surface();
    open_scene();
    replace_swapchain(describe_swapchain(0));
    Words counters = device_words(64);

    while (next_frame()) {
        if (frame == (uint32_t)frame_count / 2 + 1) replace_swapchain(describe_swapchain(1));
        acquire_target();
        VkCommandBuffer cb = begin_frame();
        advance(cb, counters, (Step){frame % 16 * 4, 1, 4, frame});
        SHOW_ALL(cb, counters);
        present_frame(cb);
    }
    close_window();
    if (system == XLIB) XCloseDisplay(xlib_display);
    if (system == WAYLAND) close_wayland();
}
