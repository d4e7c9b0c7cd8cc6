#version 450
#extension GL_GOOGLE_include_directive : require
#include "cell.glsl"
layout(push_constant) uniform Draw { uint pushed_colour; };
layout(location = 0) flat out uint colour;
void main() {
    gl_Position = cell_corner(gl_InstanceIndex, gl_VertexIndex);
    colour = pushed_colour;
}
