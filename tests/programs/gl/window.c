/* Draws through each window system. `glx` makes a legacy context from a visual, and `glx-core` a core one with a GLXWindow.
 * Before frame 4 the window changes its size, with no GL call to say so. The last three cells are cleared, not drawn, so that
 * they do not depend on the viewport. */
#include "shaders.h"
#include <GL/glx.h>
#include <wayland-client.h>
#include <wayland-egl.h>

enum { GLX, GLX_CORE, EGL_X11, EGL_WAYLAND, SURFACELESS };
static int chosen = SURFACELESS;

static Display *x;
static Window window;
static GLXDrawable drawable;
static GLXContext glx_context;
static struct wl_compositor *compositor;
static struct wl_egl_window *wayland_window;

static void open_x_window(XVisualInfo *visual) {
    Window root = DefaultRootWindow(x);
    XSetWindowAttributes attributes = {.colormap = XCreateColormap(x, root, visual->visual, AllocNone), .override_redirect = True};
    window = XCreateWindow(x, root, 0, 0, kit.width, kit.height, 0, visual->depth, InputOutput, visual->visual,
        CWColormap | CWBorderPixel | CWOverrideRedirect, &attributes);
    XMapWindow(x, window);
    XSync(x, False);
}

static void open_glx(void) {
    if (chosen == GLX) {
        XVisualInfo *visual = MUST(glXChooseVisual(x, DefaultScreen(x), (int[]){GLX_RGBA, GLX_DOUBLEBUFFER, GLX_RED_SIZE, 8, None}));
        open_x_window(visual);
        glx_context = MUST(glXCreateContext(x, visual, NULL, True));
        MUST(glXMakeCurrent(x, drawable = window, glx_context));
        return;
    }
    int wanted[] = {GLX_DOUBLEBUFFER, True, GLX_RED_SIZE, 8, GLX_X_RENDERABLE, True, None};
    GLXFBConfig config = *MUST(glXChooseFBConfig(x, DefaultScreen(x), wanted, &(int){0}));
    open_x_window(MUST(glXGetVisualFromFBConfig(x, config)));
    PFNGLXCREATECONTEXTATTRIBSARBPROC create = (void *)MUST(glXGetProcAddress((const GLubyte *)"glXCreateContextAttribsARB"));
    glx_context = MUST(create(x, config, NULL, True, (int[]){GLX_CONTEXT_MAJOR_VERSION_ARB, 4, GLX_CONTEXT_MINOR_VERSION_ARB, 5, None}));
    drawable = MUST(glXCreateWindow(x, config, window, NULL));
    MUST(glXMakeContextCurrent(x, drawable, drawable, glx_context));
}

static void open_egl_x11(void) {
    open_display(MUST(eglGetPlatformDisplay(EGL_PLATFORM_X11_KHR, x, NULL)), CORE, EGL_WINDOW_BIT);
    EGLint id;
    MUST(eglGetConfigAttrib(kit.display, kit.config, EGL_NATIVE_VISUAL_ID, &id));
    open_x_window(MUST(XGetVisualInfo(x, VisualIDMask, &(XVisualInfo){.visualid = id}, &(int){0})));
    draw_to(MUST(eglCreatePlatformWindowSurface(kit.display, kit.config, &window, NULL)));
}

static void on_global(void *data, struct wl_registry *registry, uint32_t name, const char *interface, uint32_t version) {
    if (!strcmp(interface, wl_compositor_interface.name)) compositor = wl_registry_bind(registry, name, &wl_compositor_interface, 4);
}

/* The surface has no role, so it is never shown, and a swap must not wait until it is. */
static void open_egl_wayland(void) {
    struct wl_display *display = MUST(wl_display_connect(NULL));
    static const struct wl_registry_listener listener = {on_global};
    wl_registry_add_listener(wl_display_get_registry(display), &listener, NULL);
    wl_display_roundtrip(display);
    wayland_window = wl_egl_window_create(wl_compositor_create_surface(MUST(compositor)), kit.width, kit.height);
    open_display(MUST(eglGetDisplay((EGLNativeDisplayType)display)), CORE, EGL_WINDOW_BIT);
    draw_to(MUST(eglCreateWindowSurface(kit.display, kit.config, (EGLNativeWindowType)wayland_window, NULL)));
    MUST(eglSwapInterval(kit.display, 0));
}

/* Drivers notice a new size at a swap, or at the next glViewport. */
static void resize_window(int width, int height) {
    if (x) XResizeWindow(x, window, width, height), XSync(x, False);
    if (wayland_window) wl_egl_window_resize(wayland_window, width, height, 0, 0);
}

static void clear_cell(int cell) {
    int width = kit.width / GRID, height = kit.height / GRID;
    glEnable(GL_SCISSOR_TEST);
    glScissor(cell % GRID * width, (GRID - 1 - cell / GRID) * height, width, height);
    clear_to(expected[cell] = frame_colour(cell));
    glDisable(GL_SCISSOR_TEST);
}

int main(int argc, char **argv) {
    const char *systems[] = {"glx", "glx-core", "egl-x11", "egl-wayland", "surfaceless", NULL};
    read_options(argc, argv, (Option[]){{"--system", &chosen, .choices = systems}, {0}});
    if (chosen <= EGL_X11) x = MUST(XOpenDisplay(NULL));
    if (chosen <= GLX_CORE) open_glx();
    if (chosen == EGL_X11) open_egl_x11();
    if (chosen == EGL_WAYLAND) open_egl_wayland();
    if (chosen == SURFACELESS) {
        open_display(MUST(eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL)), CORE, EGL_PBUFFER_BIT);
        draw_to(new_pbuffer());
    }
    glBindVertexArray(GENERATE(VertexArrays));
    GLuint flat = program_of(CELL_VERTICES, FLAT_COLOUR);

    /* Until frame 4 the viewport is the one that a context takes from its first window. */
    while (next_frame()) {
        if (frame == 4) {
            kit.width = 96, kit.height = 40;
            if (chosen == SURFACELESS) draw_to(new_pbuffer());
            glViewport(0, 0, kit.width, kit.height);
        }
        clear_to(0);
        for (int cell = 0; cell < CELLS - 3; cell++) draw_flat(flat, cell, frame_colour(cell));
        for (int cell = CELLS - 3; cell < CELLS; cell++) clear_cell(cell);
        check_frame();
        expect_error(GL_NO_ERROR);
        if (glx_context) glXSwapBuffers(x, drawable);
        else swap();
        if (frame == 3) resize_window(96, 40);
    }
    if (glx_context) glXMakeCurrent(x, None, NULL), glXDestroyContext(x, glx_context);
    else close_context();
    if (x) XCloseDisplay(x);
}
