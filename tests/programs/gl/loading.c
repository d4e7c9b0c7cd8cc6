/* Links no GL library, and finds its functions `--by dlsym` in libraries of local scope, by `proc-address`, or by `plug-in`:
 * this file, built as a library that does link GL, opened with local scope and found only through the program's RUNPATH.
 * `reopening` first opens and closes the libraries, as programs do that look for an API. What dlsym says of other names, and of
 * the next one after the caller's, stays as it was. */
#include "context.h"

#define FUNCTIONS(X) X(eglGetProcAddress) X(eglGetPlatformDisplay) X(eglInitialize) X(eglChooseConfig) X(eglBindAPI) \
    X(eglCreateContext) X(eglCreatePbufferSurface) X(eglMakeCurrent) X(eglSwapBuffers) X(eglTerminate) \
    X(glEnable) X(glScissor) X(glClearColor) X(glClear) X(glReadPixels)

#define DECLARE(name) __typeof__(name) *name;
typedef struct { FUNCTIONS(DECLARE) } Functions;

#ifdef PLUG_IN
#define LINKED(name) name,
Functions linked_functions(void) { return (Functions){FUNCTIONS(LINKED)}; }

/* Only the plug-in's own dependencies have this, so the answer depends on who asks. */
int finds_its_dependencies(void) { return dlsym(RTLD_DEFAULT, "__glDispatchInit") && dlsym(RTLD_NEXT, "__glDispatchInit"); }
#else

enum { DLSYM, PROC_ADDRESS, PLUG_IN, REOPENING };
static int by;

static void *library(const char *name) { return dlopen(name, RTLD_NOW | RTLD_LOCAL) ?: (quit(FAILED_CALL, "%s", dlerror()), NULL); }

static Functions find_functions(void) {
    if (by == PLUG_IN) {
        void *plug_in = library("libgl_plug_in.so");
        CHECK(((int (*)(void))MUST(dlsym(plug_in, "finds_its_dependencies")))());
        CHECK(!dlsym(RTLD_DEFAULT, "__glDispatchInit"));
        return ((Functions (*)(void))MUST(dlsym(plug_in, "linked_functions")))();
    }
    if (by == REOPENING) {
        void *first = library("libEGL.so.1");
        MUST(((PFNEGLQUERYSTRINGPROC)MUST(dlsym(first, "eglQueryString")))(EGL_NO_DISPLAY, EGL_EXTENSIONS));
        dlclose(first);
    }
    void *egl = library("libEGL.so.1"), *gl = by == PROC_ADDRESS ? NULL : library("libOpenGL.so.0");
    CHECK(!dlsym(egl, "glClear") && dlerror());
    CHECK(!dlsym(library("libm.so.6"), "eglInitialize") && dlerror());
    PFNEGLGETPROCADDRESSPROC address_of = MUST(dlsym(egl, "eglGetProcAddress"));
    CHECK(!dlerror());
    CHECK(!address_of("eglNoSuchFunction"));
#define FIND(name) MUST(gl ? dlsym(*#name == 'e' ? egl : gl, #name) : (void *)address_of(#name)),
    return (Functions){FUNCTIONS(FIND)};
}

int main(int argc, char **argv) {
    const char *ways[] = {"dlsym", "proc-address", "plug-in", "reopening", NULL};
    read_options(argc, argv, (Option[]){{"--by", &by, .choices = ways}, {0}});
    Functions f = find_functions();
    EGLDeviceEXT device;
    EGLConfig config;
    EGLint count, wanted[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RED_SIZE, 8, EGL_ALPHA_SIZE, 8, EGL_RENDERABLE_TYPE,
        EGL_OPENGL_BIT, EGL_NONE};
    MUST(((PFNEGLQUERYDEVICESEXTPROC)f.eglGetProcAddress("eglQueryDevicesEXT"))(1, &device, &count) && count);
    EGLDisplay display = MUST(f.eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, NULL));
    MUST(f.eglInitialize(display, NULL, NULL) && f.eglBindAPI(EGL_OPENGL_API));
    MUST(f.eglChooseConfig(display, wanted, &config, 1, &count) && count);
    EGLint size[] = {EGL_WIDTH, TARGET_SIZE, EGL_HEIGHT, TARGET_SIZE, EGL_NONE};
    EGLSurface surface = MUST(f.eglCreatePbufferSurface(display, config, size));
    MUST(f.eglMakeCurrent(display, surface, surface, MUST(f.eglCreateContext(display, config, EGL_NO_CONTEXT, NULL))));
    f.glEnable(GL_SCISSOR_TEST);

    while (next_frame()) {
        for (int cell = 0; cell < CELLS; cell++) {
            expected[cell] = frame_colour(cell);
            f.glScissor(cell % GRID * CELL_SIZE, (GRID - 1 - cell / GRID) * CELL_SIZE, CELL_SIZE, CELL_SIZE);
            f.glClearColor(FRACTIONS(expected[cell]), 1);
            f.glClear(GL_COLOR_BUFFER_BIT);
        }
        uint32_t read[TARGET_SIZE * TARGET_SIZE];
        f.glReadPixels(0, 0, TARGET_SIZE, TARGET_SIZE, GL_RGBA, GL_UNSIGNED_BYTE, read);
        check_pixels(read);
        MUST(f.eglSwapBuffers(display, surface));
    }
    MUST(f.eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT) && f.eglTerminate(display));
}
#endif
