/* The picture is a grid of 4 by 4 cells of one colour each. A program draws them, and puts what arithmetic says they should be
 * in `expected`. */
#pragma once
#include "options.h"

enum { GRID = 4, CELLS = GRID * GRID, CELL_SIZE = 16, TARGET_SIZE = GRID * CELL_SIZE };

static uint32_t frame; /* counts from 1 */
static uint32_t expected[CELLS];

static uint32_t mix(uint32_t x) {
    x = (x ^ x >> 16) * 0x7feb352d;
    x = (x ^ x >> 15) * 0x846ca68b;
    return x ^ x >> 16;
}

/* An arbitrary colour that differs for each frame and each `salt`. */
static uint32_t frame_colour(uint32_t salt) { return mix(mix(frame + 1) + salt) & 0xffffff; }

static int next_frame(void) {
    memset(expected, 0, sizeof expected);
    return ++frame <= (uint32_t)frame_count;
}

static void save_picture(const uint32_t *pixels, uint32_t width, uint32_t height) {
    FILE *file = fopen(picture_path, "wb");
    if (!file) quit(FAILED_CALL, "%s: %m", picture_path);
    fprintf(file, "P6\n%u %u\n255\n", width, height);
    for (uint32_t i = 0; i < width * height; i++) fwrite((uint8_t[]){pixels[i] >> 16, pixels[i] >> 8, pixels[i]}, 1, 3, file);
    if (fclose(file)) quit(FAILED_CALL, "%s: %m", picture_path);
}

/* Pixels are 0xAARRGGBB, from the top. A wrong picture is saved too, since it is the last one and the one to look at. */
static void check_cells(uint32_t number, const uint32_t *pixels, uint32_t width, uint32_t height, const uint32_t *colours) {
    for (uint32_t i = 0; i < width * height; i++) {
        uint32_t x = i % width, y = i / width, cell = y * GRID / height * GRID + x * GRID / width;
        uint32_t opaque = colours[cell] | 0xff000000;
        if (pixels[i] == opaque) continue;
        if (picture_path) save_picture(pixels, width, height);
        quit(WRONG_RESULT, "frame %u, cell %u: pixel (%u, %u) is %08x and should be %08x", number, cell, x, y, pixels[i], opaque);
    }
    if (picture_path && number == (uint32_t)frame_count) save_picture(pixels, width, height);
}
