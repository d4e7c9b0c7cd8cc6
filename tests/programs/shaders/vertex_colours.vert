#version 450
#extension GL_GOOGLE_include_directive : require
#include "cell.glsl"
layout(location = 0) in uint vertex_colour;
layout(location = 0) flat out uint colour;
void main() {
    int of_cell = gl_VertexIndex % 6;
    gl_Position = cell_corner(gl_VertexIndex / 6, of_cell < 3 ? of_cell : of_cell - 2);
    colour = vertex_colour;
}
