/* EGL contexts that need no display, and the frame loop: a frame is read back, compared with `expected`, and swapped. */
#pragma once
#include "cells.h"
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>

#define MUST(call) ({ __auto_type result_ = (call); \
    if (!result_) quit(FAILED_CALL, "%s:%d: %s failed", __FILE__, __LINE__, #call); \
    result_; })

typedef enum { CORE, COMPATIBILITY, ES2, ES3 } Profile;

static struct {
    EGLDisplay display; EGLConfig config; EGLContext context; EGLSurface surface;
    Profile profile; int is_debug, width, height;
} kit = {.width = TARGET_SIZE, .height = TARGET_SIZE};

/* The first device is a GPU where there is one. */
static EGLDisplay device_display(void) {
    EGLDeviceEXT device;
    EGLint count;
    MUST(((PFNEGLQUERYDEVICESEXTPROC)MUST(eglGetProcAddress("eglQueryDevicesEXT")))(1, &device, &count) && count);
    return MUST(eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, NULL));
}

static EGLContext new_context(EGLContext shared) {
    int is_es = kit.profile >= ES2;
    MUST(eglBindAPI(is_es ? EGL_OPENGL_ES_API : EGL_OPENGL_API));
    EGLint es[] = {EGL_CONTEXT_MAJOR_VERSION, kit.profile == ES2 ? 2 : 3, EGL_NONE};
    EGLint desktop[] = {EGL_CONTEXT_MAJOR_VERSION, 4, EGL_CONTEXT_MINOR_VERSION, 5, EGL_CONTEXT_OPENGL_DEBUG, kit.is_debug,
        EGL_CONTEXT_OPENGL_PROFILE_MASK,
        kit.profile == CORE ? EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT : EGL_CONTEXT_OPENGL_COMPATIBILITY_PROFILE_BIT, EGL_NONE};
    return MUST(eglCreateContext(kit.display, kit.config, shared, is_es ? es : desktop));
}

static void open_display(EGLDisplay display, Profile profile, EGLint surface_type) {
    kit.display = display, kit.profile = profile;
    MUST(eglInitialize(display, NULL, NULL));
    EGLint count, red, wanted[] = {EGL_SURFACE_TYPE, surface_type, EGL_RED_SIZE, 8, EGL_ALPHA_SIZE, 8, EGL_DEPTH_SIZE, 24,
        EGL_STENCIL_SIZE, 8, EGL_RENDERABLE_TYPE, profile >= ES2 ? EGL_OPENGL_ES2_BIT : EGL_OPENGL_BIT, EGL_NONE};
    EGLConfig configs[64];
    MUST(eglChooseConfig(display, wanted, configs, LENGTH(configs), &count));
    for (int i = 0; i < count && !kit.config; i++)
        if (eglGetConfigAttrib(display, configs[i], EGL_RED_SIZE, &red) && red == 8) kit.config = configs[i];
    if (!kit.config) quit(UNSUPPORTED, "the driver has no configuration for this kind of context");
    kit.context = new_context(EGL_NO_CONTEXT);
}

static EGLSurface new_pbuffer(void) {
    return MUST(eglCreatePbufferSurface(kit.display, kit.config, (EGLint[]){EGL_WIDTH, kit.width, EGL_HEIGHT, kit.height, EGL_NONE}));
}

static void draw_to(EGLSurface surface) {
    kit.surface = surface;
    MUST(eglMakeCurrent(kit.display, surface, surface, kit.context));
}

static void open_context(Profile profile) {
    open_display(device_display(), profile, EGL_PBUFFER_BIT);
    draw_to(new_pbuffer());
}

static void close_context(void) {
    MUST(eglMakeCurrent(kit.display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT));
    MUST(eglDestroyContext(kit.display, kit.context));
    MUST(eglTerminate(kit.display));
}

#define CHANNELS(colour) (GLubyte)((colour) >> 16), (GLubyte)((colour) >> 8), (GLubyte)(colour)
#define FRACTIONS(colour) ((colour) >> 16 & 255) / 255.f, ((colour) >> 8 & 255) / 255.f, ((colour) & 255) / 255.f

/* Turns 0xRRGGBB into the word whose bytes are red, green, blue and 255. */
static uint32_t rgba(uint32_t colour) { return __builtin_bswap32(colour << 8 | 255); }

static void clear_to(uint32_t colour) {
    glClearColor(FRACTIONS(colour), 1);
    glClear(GL_COLOR_BUFFER_BIT);
}

static int begin_frame(void) {
    if (!next_frame()) return 0;
    clear_to(0);
    return 1;
}

/* `read` is what glReadPixels gives. */
static void check_pixels(const uint32_t *read) {
    uint32_t pixels[kit.width * kit.height];
    for (int i = 0; i < kit.width * kit.height; i++)
        pixels[i] = __builtin_bswap32(read[(kit.height - 1 - i / kit.width) * kit.width + i % kit.width]) >> 8 | 0xff000000;
    check_cells(frame, pixels, kit.width, kit.height, expected);
}

static void check_frame(void) {
    uint32_t read[kit.width * kit.height];
    glReadPixels(0, 0, kit.width, kit.height, GL_RGBA, GL_UNSIGNED_BYTE, read);
    check_pixels(read);
}

static void expect_error(GLenum wanted) {
    GLenum error = glGetError();
    if (error != wanted) quit(WRONG_RESULT, "frame %u: glGetError gives 0x%x and should give 0x%x", frame, error, wanted);
}

static void swap(void) { MUST(eglSwapBuffers(kit.display, kit.surface)); }

static void end_frame(void) {
    check_frame();
    expect_error(GL_NO_ERROR);
    swap();
}

/* The corners of a cell in clip space, in the order of a triangle strip. */
static float corner_x(int cell, int corner) { return (cell % GRID + corner % 2) * 2.f / GRID - 1; }
static float corner_y(int cell, int corner) { return 1 - (cell / GRID + corner / 2) * 2.f / GRID; }
