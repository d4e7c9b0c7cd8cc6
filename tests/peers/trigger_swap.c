/* Preloaded before RenderDoc, it asks for the frame $TRIGGERED_FRAME of a GLX program, counted from 1. */
#include "debugger.h"

void glXSwapBuffers(void *display, unsigned long drawable) {
    static int swaps;
    /* RenderDoc starts at the next swap that it sees. */
    if (++swaps == atoi(getenv("TRIGGERED_FRAME")) - 1) ask_debugger(TRIGGER_CAPTURE);
    ((__typeof__(glXSwapBuffers) *)dlsym(RTLD_NEXT, "glXSwapBuffers"))(display, drawable);
}
