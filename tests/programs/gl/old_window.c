/* A window as old programs have them: with no back buffer, so that a flush ends a frame, with an accumulation buffer, and
 * with text from an X font. */
#include <GL/glx.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 64, FRAMES = 4 };

static void expect(int holds, const char *what) {
    if (!holds) fprintf(stderr, "%s\n", what), exit(1);
}

/* Mesa encodes the sum if the visual can do sRGB. */
static int is_fifths(int value, int fifths) { return value == 51 * fifths || value == (int[]){0, 124, 170, 203, 231}[fifths]; }

int main(void) {
    Display *display = XOpenDisplay(NULL);
    expect(display != NULL, "there is no display");
    XVisualInfo *visual = glXChooseVisual(display, DefaultScreen(display), (int[]){GLX_RGBA, GLX_RED_SIZE, 8, GLX_ACCUM_RED_SIZE, 16, None});
    expect(visual != NULL, "no visual has an accumulation buffer");
    Window root = DefaultRootWindow(display);
    XSetWindowAttributes attributes = {.colormap = XCreateColormap(display, root, visual->visual, AllocNone)};
    Window window = XCreateWindow(display, root, 0, 0, SIDE, SIDE, 0, visual->depth, InputOutput, visual->visual,
        CWColormap | CWBorderPixel, &attributes);
    XMapWindow(display, window);
    expect(glXMakeCurrent(display, window, glXCreateContext(display, visual, NULL, True)), "there is no context");
    GLuint font = glGenLists(128);
    glPixelStorei(GL_UNPACK_SKIP_ROWS, 1);
    glXUseXFont(XLoadFont(display, "fixed"), ' ', 95, font + ' ');
    glListBase(font);
    for (int frame = 1; frame <= FRAMES; frame++) {
        glClearColor(1, 0, 0, 1), glClear(GL_COLOR_BUFFER_BIT), glAccum(GL_LOAD, 0.2f);
        glClearColor(0, 0, 1, 1), glClear(GL_COLOR_BUFFER_BIT), glAccum(GL_ACCUM, frame * 0.2f);
        glAccum(GL_RETURN, 1);
        glRasterPos2f(-0.9f, 0);
        glCallLists(5, GL_UNSIGNED_BYTE, (char[]){'J', ' ', 'y', '_', '0' + frame});
        GLubyte pixels[SIDE * SIDE][4];
        glReadPixels(0, 0, SIDE, SIDE, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
        expect(is_fifths(pixels[0][0], 1) && is_fifths(pixels[0][2], frame), "the sum is wrong");
        int ink = 0;
        for (int i = 0; i < SIDE * SIDE; i++) ink += pixels[i][1] == 255;
        expect(ink > 20, "there is no text");
        glFlush();
    }
}
