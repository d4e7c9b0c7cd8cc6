/* Cells that are drawn with no shader. */
#pragma once
#include "context.h"

static void cell_vertices(int cell) {
    glBegin(GL_TRIANGLE_STRIP);
    for (int i = 0; i < 4; i++) glVertex2f(corner_x(cell, i), corner_y(cell, i));
    glEnd();
}

static void set_colour(uint32_t colour) { glColor3ub(CHANNELS(colour)); }

/* Puts the raster position, with the current colour, at the bottom left of a cell. */
static void raster_at(int cell) { glWindowPos2i(cell % GRID * CELL_SIZE, (GRID - 1 - cell / GRID) * CELL_SIZE); }
