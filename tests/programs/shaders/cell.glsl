// One of the four corners of a cell of the 4 by 4 grid, in the order of a triangle strip.
vec4 cell_corner(int cell, int corner) {
    return vec4(vec2(cell % 4 + (corner & 1), cell / 4 + (corner >> 1)) / 2 - 1, 0, 1);
}
