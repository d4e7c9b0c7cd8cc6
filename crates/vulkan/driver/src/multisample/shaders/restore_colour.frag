#version 450
#extension GL_GOOGLE_include_directive : require
#include "kind.glsl"
#include "restore.glsl"
layout(location = 0) out Texel colour;
void main() {
    cover_chosen_sample();
    colour = from_bits(uvec4(saved(0), saved(1), saved(2), saved(3)));
}
