#version 450
#extension GL_GOOGLE_include_directive : require
#define ACCESS
#include "addresses.glsl"
layout(local_size_x = 64) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    Words totals = link.target; // glslang 12 omits the alignment of a load in the middle of a chain
    totals.words[i] = totals.words[i] * 5 + source.words[i];
    source.words[i] += 1;
}
