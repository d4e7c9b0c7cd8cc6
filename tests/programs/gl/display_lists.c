/* A display list keeps the bytes of arrays, bitmaps and images as they were when it was compiled, under the unpack state of
 * that moment, and looks up lists and textures when it is run. Some calls are never compiled, and act at once. */
#include "fixed_cells.h"
#include "page_end.h"

static const uint32_t FROM_ARRAY = 0x2468ac, FROM_IMAGE = 0x13579b;
enum { OWN_NAME = 5000 };

/* A bitmap that covers a cell and moves on to the next. Only the bits that the unpack state picks are set. */
static void compile_glyph(GLuint list) {
    enum { ROW_BYTES = 8, SKIPPED_ROWS = 2, SKIPPED_BITS = 11, BYTES = (SKIPPED_ROWS + CELL_SIZE - 1) * ROW_BYTES + 4 };
    GLubyte *bits = at_page_edge(BYTES);
    for (int i = 0; i < CELL_SIZE * CELL_SIZE; i++) {
        int column = SKIPPED_BITS + i % CELL_SIZE;
        bits[(SKIPPED_ROWS + i / CELL_SIZE) * ROW_BYTES + column / 8] |= 1 << column % 8;
    }
    glPushClientAttrib(GL_CLIENT_PIXEL_STORE_BIT);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, 35), glPixelStorei(GL_UNPACK_LSB_FIRST, 1);
    glNewList(list, GL_COMPILE);
    glPixelStorei(GL_UNPACK_SKIP_ROWS, SKIPPED_ROWS), glPixelStorei(GL_UNPACK_SKIP_PIXELS, SKIPPED_BITS);
    glBitmap(CELL_SIZE, CELL_SIZE, 0, 0, CELL_SIZE, 0, bits);
    glEndList();
    glPopClientAttrib();
    memset(bits, 0, BYTES);
}

static void compile_array(GLuint list, int cell) {
    float *corners = at_page_edge(8 * sizeof(float));
    for (int i = 0; i < 4; i++) corners[2 * i] = corner_x(cell, i), corners[2 * i + 1] = corner_y(cell, i);
    glNewList(list, GL_COMPILE);
    glEnableClientState(GL_VERTEX_ARRAY);
    glVertexPointer(2, GL_FLOAT, 0, corners);
    set_colour(FROM_ARRAY);
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    glDisableClientState(GL_VERTEX_ARRAY);
    glEndList();
    memset(corners, 0, 8 * sizeof(float));
}

/* The texture is first bound, and so made, when the list is run. */
static void compile_image(GLuint list, GLuint texture) {
    glPixelStorei(GL_UNPACK_SKIP_PIXELS, 1);
    glNewList(list, GL_COMPILE);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB8, 1, 1, 0, GL_RGB, GL_UNSIGNED_BYTE, (GLubyte[]){0, 0, 0, CHANNELS(FROM_IMAGE)});
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glEndList();
    glPixelStorei(GL_UNPACK_SKIP_PIXELS, 0);
}

static void draw_textured(int cell) {
    set_colour(0xffffff);
    glEnable(GL_TEXTURE_2D), cell_vertices(cell), glDisable(GL_TEXTURE_2D);
    expected[cell] = FROM_IMAGE;
}

int main(int argc, char **argv) {
    read_options(argc, argv, NULL);
    open_context(COMPATIBILITY);
    GLuint outer = glGenLists(4), inner = outer + 1, array = outer + 2, image = outer + 3, font = glGenLists(128), texture;
    glNewList(outer, GL_COMPILE), glCallList(inner), cell_vertices(0), glEndList();
    uint32_t inner_colour = frame_colour(1);
    glNewList(inner, GL_COMPILE), set_colour(inner_colour), glEndList();
    compile_array(array, 2);
    glGenTextures(1, &texture);
    compile_image(image, texture);
    compile_glyph(font + 'x');
    glListBase(font);
    /* Half of a primitive, under a name that no call gave. */
    glNewList(OWN_NAME, GL_COMPILE);
    glBegin(GL_TRIANGLE_STRIP), glVertex2f(corner_x(3, 0), corner_y(3, 0)), glVertex2f(corner_x(3, 1), corner_y(3, 1));
    glEndList();

    while (begin_frame()) {
        glCallList(outer), expected[0] = inner_colour;
        glNewList(inner, GL_COMPILE_AND_EXECUTE), set_colour(inner_colour = frame_colour(1)), glEndList();
        cell_vertices(1), expected[1] = inner_colour;
        glCallList(array), expected[2] = FROM_ARRAY;
        set_colour(expected[3] = frame_colour(3));
        glCallList(OWN_NAME), glVertex2f(corner_x(3, 2), corner_y(3, 2)), glVertex2f(corner_x(3, 3), corner_y(3, 3)), glEnd();

        set_colour(expected[4] = expected[5] = expected[6] = frame_colour(4));
        raster_at(4);
        glCallLists(3, GL_UNSIGNED_BYTE, "x?x");
        glCallLists(1, GL_2_BYTES, "\0x");

        if (frame % 3 == 1) glCallList(image);
        draw_textured(8);

        /* What is only compiled does not happen. */
        GLuint passing = glGenLists(1);
        glNewList(passing, GL_COMPILE), glBindTexture(GL_TEXTURE_2D, 0), cell_vertices(9), glEndList();
        draw_textured(10);
        glDeleteLists(passing, 1);
        glCallList(passing);
        CHECK(!glIsList(passing) && glIsList(font));
        end_frame();
    }
    close_context();
}
