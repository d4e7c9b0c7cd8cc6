#version 450
#extension GL_GOOGLE_include_directive : require
#define ACCESS readonly
#include "addresses.glsl"
#include "cell.glsl"
#include "digest.glsl"
layout(push_constant) uniform Draw { uint first_cell, slice; };
layout(location = 0) flat out uint colour;
void main() {
    Words totals = link.target; // glslang 12 omits the alignment of a load in the middle of a chain
    uint sum = EMPTY_DIGEST, first = (gl_InstanceIndex - first_cell) * slice;
    for (uint i = 0; i < slice; i++) sum = digest_word(sum, totals.words[first + i]);
    gl_Position = cell_corner(gl_InstanceIndex, gl_VertexIndex);
    colour = digest_colour(sum);
}
