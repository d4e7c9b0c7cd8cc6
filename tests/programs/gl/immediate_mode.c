/* The fixed pipeline: glBegin and glEnd, matrix and attribute stacks that are left part full across frames, lighting, texture
 * environments, fog, evaluators, pixel rectangles, and selection and feedback, which write to the program's memory later. */
#include "fixed_cells.h"

static const uint32_t LIT = 0x336699, FOGGED = 0x99cc33, TEXEL = 0xcc6633, PUSHED = 0x123456;

static void set_lasting_state(void) {
    glLightModelfv(GL_LIGHT_MODEL_AMBIENT, (float[]){0, 0, 0, 1});
    glLightfv(GL_LIGHT3, GL_DIFFUSE, (float[]){1, 1, 1, 1});
    glLightfv(GL_LIGHT3, GL_POSITION, (float[]){0, 0, 1, 0});
    glEnable(GL_LIGHT3);
    glMaterialfv(GL_FRONT_AND_BACK, GL_DIFFUSE, (float[]){FRACTIONS(LIT), 1});
    glFogi(GL_FOG_MODE, GL_LINEAR), glFogf(GL_FOG_START, -2), glFogf(GL_FOG_END, -1);
    glFogfv(GL_FOG_COLOR, (float[]){FRACTIONS(FOGGED), 1});
    /* The texture that has no name. */
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 2, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, (uint32_t[]){0, rgba(TEXEL)});
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    glTexEnvi(GL_TEXTURE_ENV, GL_TEXTURE_ENV_MODE, GL_REPLACE);
    glMatrixMode(GL_TEXTURE), glTranslatef(.75, 0, 0), glMatrixMode(GL_MODELVIEW);
    glAlphaFunc(GL_GREATER, .5);
    /* Its plane is kept as the matrix of this moment turns it: everything left of cell 7 is cut away. */
    glTranslatef(.5, 0, 0), glClipPlane(GL_CLIP_PLANE2, (double[]){1, 0, 0, 0}), glLoadIdentity();
    float corners[4][4] = {0};
    for (int i = 0; i < 4; i++) corners[i][0] = corner_x(8, i), corners[i][1] = corner_y(8, i);
    glMap2f(GL_MAP2_VERTEX_3, 0, 1, 4, 2, 0, 1, 8, 2, *corners);
    glMapGrid2f(2, 0, 1, 2, 0, 1);
    glEnable(GL_MAP2_VERTEX_3);
    glPixelZoom(CELL_SIZE, CELL_SIZE);
}

/* What the next frame starts by taking off the stacks. */
static void push_for_next_frame(void) {
    glTranslatef(.5, 0, 0), set_colour(PUSHED + frame);
    glPushMatrix(), glPushAttrib(GL_CURRENT_BIT);
    glLoadIdentity(), set_colour(frame_colour(0));
}

static void draw_with(GLenum capability, int cell, uint32_t colour) {
    glEnable(capability), cell_vertices(cell), glDisable(capability);
    expected[cell] = colour;
}

static void check_selection_and_feedback(void) {
    GLuint hits[8];
    glSelectBuffer(LENGTH(hits), hits);
    glRenderMode(GL_SELECT);
    glInitNames(), glPushName(frame), cell_vertices(15);
    CHECK(glRenderMode(GL_RENDER) == 1 && hits[3] == frame);
    float fed[8];
    glFeedbackBuffer(LENGTH(fed), GL_2D, fed);
    glRenderMode(GL_FEEDBACK);
    glPassThrough(frame);
    CHECK(glRenderMode(GL_RENDER) == 2 && fed[1] == frame);
}

int main(int argc, char **argv) {
    read_options(argc, argv, NULL);
    open_context(COMPATIBILITY);
    set_lasting_state();
    push_for_next_frame();

    for (uint32_t last_colour = frame_colour(0); begin_frame(); last_colour = frame_colour(0)) {
        cell_vertices(0), expected[0] = last_colour;
        glPopMatrix(), glPopAttrib();
        cell_vertices(0), expected[1] = PUSHED + frame - 1;
        glLoadIdentity();

        /* With flat shading the last vertex gives the colour. */
        glShadeModel(GL_FLAT);
        glBegin(GL_QUADS);
        for (int i = 0; i < 4; i++) {
            glColor3ubv((GLubyte[]){CHANNELS(expected[2] = frame_colour(20 + i))});
            glVertex2dv((double[]){corner_x(2, i ^ i >> 1), corner_y(2, i ^ i >> 1)});
        }
        glEnd();
        draw_with(GL_LIGHTING, 3, LIT);
        draw_with(GL_FOG, 4, FOGGED);
        draw_with(GL_TEXTURE_2D, 5, TEXEL);
        glColor4f(1, 1, 1, .25), draw_with(GL_ALPHA_TEST, 6, 0);
        set_colour(expected[7] = frame_colour(7));
        glEnable(GL_CLIP_PLANE2), glRectf(-1, 0, 1, .5), glDisable(GL_CLIP_PLANE2);
        set_colour(expected[8] = frame_colour(8));
        glEvalMesh2(GL_FILL, 0, 2, 0, 2);
        raster_at(9);
        glDrawPixels(1, 1, GL_RGB, GL_UNSIGNED_BYTE, (GLubyte[]){CHANNELS(expected[9] = frame_colour(9))});
        raster_at(10);
        glCopyPixels(0, TARGET_SIZE - 1, 1, 1, GL_COLOR), expected[10] = expected[0];
        check_selection_and_feedback();
        push_for_next_frame();
        end_frame();
    }
    close_context();
}
