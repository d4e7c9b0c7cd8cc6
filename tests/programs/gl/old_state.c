/* The state of the fixed functions, set long before it is used. Some lies in stacks, below entries that each frame pops. */
#include "scenes.h"

#define FLOATS(...) (float[]){__VA_ARGS__}

static void square(void) {
    glBegin(GL_QUADS);
    for (int i = 0; i < 4; i++) glVertex3f(i % 3 ? 1 : -1, i / 2 ? 1 : -1, i / 8.f);
    glEnd();
}

static void prepare_lights(void) {
    glRotatef(30, 0, 1, 0);
    glLightfv(GL_LIGHT3, GL_POSITION, FLOATS(.5f, .2f, 2, 1)), glLightfv(GL_LIGHT3, GL_SPOT_DIRECTION, FLOATS(0, 0, -1));
    glLightfv(GL_LIGHT3, GL_DIFFUSE, FLOATS(1, .8f, .6f, 1)), glLightfv(GL_LIGHT3, GL_SPECULAR, FLOATS(.2f, .5f, .9f, 1));
    glLightf(GL_LIGHT3, GL_SPOT_CUTOFF, 60), glLightf(GL_LIGHT3, GL_LINEAR_ATTENUATION, .1f);
    glClipPlane(GL_CLIP_PLANE2, (double[]){1, 1, 0, .9});
    glLoadIdentity();
    glLightModelfv(GL_LIGHT_MODEL_AMBIENT, FLOATS(.1f, .3f, .2f, 1)), glLightModeli(GL_LIGHT_MODEL_LOCAL_VIEWER, 1);
    glMaterialfv(GL_FRONT, GL_SPECULAR, FLOATS(.6f, .6f, .6f, 1)), glMaterialf(GL_FRONT, GL_SHININESS, 5);
    glColorMaterial(GL_FRONT, GL_DIFFUSE), glEnable(GL_COLOR_MATERIAL), glColor3f(.9f, .5f, .7f), glNormal3f(.1f, .2f, 2);
    glFogi(GL_FOG_MODE, GL_LINEAR), glFogf(GL_FOG_START, -.1f), glFogf(GL_FOG_END, 2), glFogfv(GL_FOG_COLOR, FLOATS(0, 1, 0, 1));
    const GLenum switches[] = {GL_LIGHTING, GL_LIGHT3, GL_NORMALIZE, GL_FOG, GL_CLIP_PLANE2};
    for (int i = 0; i < LENGTH(switches); i++) glEnable(switches[i]);
    glScalef(.5f, 1, 1), glPushMatrix(), glScalef(2, .5f, 1), glPushMatrix(), glTranslatef(0, .5f, 0);
    glMatrixMode(GL_PROJECTION), glOrtho(-1, 1.5, -1, 1, -2, 2), glMatrixMode(GL_MODELVIEW);
}

static void draw_lights(void) {
    glClear(GL_COLOR_BUFFER_BIT);
    square(), glPopMatrix(), square(), glPopMatrix(), square();
    glPushMatrix(), glScalef(2, .25f * (frame % 3 + 1), 1), glPushMatrix(), glTranslatef(0, frame % 4 / 4.f, 0);
}

/* The first unit has the texture that has no name. */
static void prepare_environments(void) {
    glTexImage2D(GL_TEXTURE_2D, 0, GL_LUMINANCE_ALPHA, 4, 4, 0, GL_LUMINANCE_ALPHA, GL_UNSIGNED_BYTE, noise(1));
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR), glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_BORDER);
    glTexParameterfv(GL_TEXTURE_2D, GL_TEXTURE_BORDER_COLOR, FLOATS(.7f, .7f, .7f, 1));
    glTexEnvi(GL_TEXTURE_ENV, GL_TEXTURE_ENV_MODE, GL_BLEND), glTexEnvfv(GL_TEXTURE_ENV, GL_TEXTURE_ENV_COLOR, FLOATS(0, .5f, .2f, 1));
    glTexGeni(GL_S, GL_TEXTURE_GEN_MODE, GL_OBJECT_LINEAR), glTexGenfv(GL_S, GL_OBJECT_PLANE, FLOATS(.7f, .1f, 0, .5f));
    glTexGenfv(GL_T, GL_EYE_PLANE, FLOATS(.1f, .6f, 0, .5f));
    glEnable(GL_TEXTURE_GEN_S), glEnable(GL_TEXTURE_GEN_T), glEnable(GL_TEXTURE_2D);
    glActiveTexture(GL_TEXTURE2), glBindTexture(GL_TEXTURE_1D, 77), glEnable(GL_TEXTURE_1D);
    glTexParameteri(GL_TEXTURE_1D, GL_GENERATE_MIPMAP, 1);
    glTexImage1D(GL_TEXTURE_1D, 0, GL_INTENSITY, 8, 0, GL_LUMINANCE, GL_UNSIGNED_BYTE, noise(2));
    glTexEnvi(GL_TEXTURE_ENV, GL_TEXTURE_ENV_MODE, GL_COMBINE), glTexEnvi(GL_TEXTURE_ENV, GL_COMBINE_RGB, GL_ADD_SIGNED);
    glTexEnvi(GL_TEXTURE_ENV, GL_OPERAND1_RGB, GL_ONE_MINUS_SRC_COLOR), glTexEnvi(GL_TEXTURE_ENV, GL_RGB_SCALE, 2);
    glMultiTexCoord1f(GL_TEXTURE2, .3f);
    glMatrixMode(GL_TEXTURE), glTranslatef(.125f, 0, 0);
    glPolygonStipple(noise(3)), glEnable(GL_POLYGON_STIPPLE), glAlphaFunc(GL_GREATER, .01f), glEnable(GL_ALPHA_TEST);
    glLogicOp(GL_XOR), glEnable(GL_COLOR_LOGIC_OP);
}

static void draw_environments(void) {
    square();
    glTranslatef(.125f, 0, 0);
}

static const float CORNERS[][2] = {{-.9f, -.8f}, {.8f, -.6f}, {.1f, .9f}, {-.7f, .2f}};

static void push_all(void) {
    glPushAttrib(GL_CURRENT_BIT | GL_LINE_BIT | GL_POLYGON_BIT), glPushClientAttrib(GL_CLIENT_VERTEX_ARRAY_BIT);
    glColor3f(1, frame / 8.f, 0), glPolygonMode(GL_FRONT, GL_LINE), glLineStipple(2, 0x3535 + frame), glEnable(GL_LINE_STIPPLE);
    glVertexPointer(2, GL_FLOAT, 0, (void *)8);
    glPushAttrib(GL_ALL_ATTRIB_BITS);
    glColor3f(0, 1, frame / 8.f), glLineWidth(3), glBindTexture(GL_TEXTURE_2D, 0);
}

static void prepare_stacks(void) {
    bound_buffer(GL_ARRAY_BUFFER, sizeof CORNERS, CORNERS);
    glVertexPointer(2, GL_FLOAT, 0, 0), glEnableClientState(GL_VERTEX_ARRAY);
    bound_texture(GL_TEXTURE_2D), glEnable(GL_TEXTURE_2D);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB, 1, 1, 0, GL_RGB, GL_UNSIGNED_BYTE, (GLubyte[]){200, 150, 250});
    glColor3f(.4f, .4f, 1), glScalef(1, .9f, 1);
    push_all();
}

static void draw_stacks(void) {
    glClear(GL_COLOR_BUFFER_BIT);
    glDrawArrays(GL_TRIANGLES, 0, 3), glPopAttrib();
    glDrawArrays(GL_TRIANGLES, 0, 3), glPopAttrib(), glPopClientAttrib();
    glDrawArrays(GL_TRIANGLES, 0, 3);
    push_all();
}

/* The raster position moves on with each bitmap. */
static void prepare_pixels(void) {
    glColor3f(.2f, 1, .6f), glRasterPos2f(-.9f, -.8f), glColor3f(1, 0, 0);
    glPixelZoom(2, 3), glPixelTransferf(GL_RED_SCALE, .5f), glPixelTransferf(GL_BLUE_BIAS, .25f), glPixelTransferi(GL_MAP_COLOR, 1);
    for (int i = 0; i < 4; i++) glPixelMapfv(GL_PIXEL_MAP_R_TO_R + i, 4, FLOATS(.9f, .1f * i, .6f, .3f));
    glPixelStorei(GL_UNPACK_LSB_FIRST, 1), glPixelStorei(GL_UNPACK_SKIP_PIXELS, 1), glPixelStorei(GL_UNPACK_ROW_LENGTH, 8);
    glListBase(10);
    glNewList(11, GL_COMPILE), glBitmap(6, 6, 0, -7, 1, 0, noise(1)), glEndList();
    glNewList(12, GL_COMPILE), glCallList(11), glEndList();
}

static void draw_pixels(void) {
    glDrawPixels(2, 2, GL_RGBA, GL_UNSIGNED_BYTE, noise(frame));
    glCallLists(1, GL_UNSIGNED_BYTE, (GLubyte[]){2});
    glNewList(11, GL_COMPILE), glBitmap(6, 6, 0, -7, 1, 0, noise(frame)), glEndList();
}

static void prepare_evaluators(void) {
    glMap2f(GL_MAP2_VERTEX_3, 0, 2, 3, 2, 1, 2, 6, 3, FLOATS(-1, -1, 0, 1, -.8f, 0, -.2f, 0, 0, .9f, 0, 0, -1, .8f, 0, .5f, 1, 0));
    glMap2f(GL_MAP2_COLOR_4, 0, 2, 4, 2, 1, 2, 8, 2, FLOATS(1, 0, 0, 1, 0, 1, 0, 1, 0, 0, 1, 1, 1, 1, 0, 1));
    glMapGrid2f(3, 0, 2, 4, 1, 2), glEnable(GL_MAP2_VERTEX_3), glEnable(GL_MAP2_COLOR_4), glShadeModel(GL_FLAT);
    const char source[] = "!!ARBfp1.0\nMAD result.color, fragment.color, program.local[3], program.env[5];\nEND";
    glBindProgramARB(GL_FRAGMENT_PROGRAM_ARB, 9), glEnable(GL_FRAGMENT_PROGRAM_ARB);
    glProgramStringARB(GL_FRAGMENT_PROGRAM_ARB, GL_PROGRAM_FORMAT_ASCII_ARB, sizeof source - 1, source);
    glProgramLocalParameter4fARB(GL_FRAGMENT_PROGRAM_ARB, 3, .5f, .9f, .7f, 1), glProgramEnvParameter4fARB(GL_FRAGMENT_PROGRAM_ARB, 5, .2f, 0, .1f, 0);
}

static void draw_evaluators(void) {
    glEvalMesh2(GL_FILL, 0, 3, 0, 4);
    glProgramLocalParameter4fARB(GL_FRAGMENT_PROGRAM_ARB, 3, frame / 8.f, .9f, .7f, 1);
}

int main(int argc, char **argv) {
    read_options(argc, argv, NULL);
    const Scene scenes[] = {
        {prepare_lights, draw_lights}, {prepare_environments, draw_environments}, {prepare_stacks, draw_stacks},
        {prepare_pixels, draw_pixels}, {prepare_evaluators, draw_evaluators},
    };
    run_scenes(COMPATIBILITY, scenes, LENGTH(scenes));
}
