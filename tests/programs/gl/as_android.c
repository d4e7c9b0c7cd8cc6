/* An OpenGL ES app together with what Android's loader does for it: it opens the library that GLES_LAYER names with local scope,
 * and lets it replace each function. As there, eglGetProcAddress gives a wrapper that leads to the layer again. */
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

static void *(*replace)(const char *name, void *next);

static void *layered(const char *name);

static void clear_wrapper(GLbitfield mask) { ((void (*)(GLbitfield))layered("glClear"))(mask); }

static void *get_proc_address(const char *name) {
    void *function = layered(name);
    return strcmp(name, "glClear") ? function : clear_wrapper;
}

static void *layered(const char *name) {
    void *next = strcmp(name, "eglGetProcAddress") ? (void *)eglGetProcAddress(name) : get_proc_address;
    return replace ? replace(name, next) : next;
}

static void *look_up(void *layer, const char *name) {
    if (layer != &replace) abort();
    return get_proc_address(name);
}

static void load_layer(const char *path) {
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library) abort();
    ((void (*)(void *, void *))dlsym(library, "AndroidGLESLayer_Initialize"))(&replace, look_up);
    replace = dlsym(library, "AndroidGLESLayer_GetProcAddress");
}

#define LAYERED(function) ((__typeof__(&function))layered(#function))
#define eglBindAPI LAYERED(eglBindAPI)
#define eglCreateContext LAYERED(eglCreateContext)
#define eglCreatePbufferSurface LAYERED(eglCreatePbufferSurface)
#define eglGetProcAddress LAYERED(eglGetProcAddress)
#define eglMakeCurrent LAYERED(eglMakeCurrent)
#define eglSwapBuffers LAYERED(eglSwapBuffers)
#define glClear ((void (*)(GLbitfield))eglGetProcAddress("glClear"))
#define glClearColor LAYERED(glClearColor)
#define glReadPixels LAYERED(glReadPixels)
#include "context.h"

int main(int argc, char **argv) {
    read_options(argc, argv, NULL);
    if (getenv("GLES_LAYER")) load_layer(getenv("GLES_LAYER"));
    open_context(ES3);
    while (begin_frame()) {
        clear_to(frame_colour(0));
        for (int cell = 0; cell < CELLS; cell++) expected[cell] = frame_colour(0);
        end_frame();
    }
}
