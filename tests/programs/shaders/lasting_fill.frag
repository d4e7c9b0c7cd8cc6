#version 450
#extension GL_GOOGLE_include_directive : require
#include "packing.glsl"
// Writes one sample of each pixel, if its stencil value has `bit`. The twin of sample_value() in lasting_contents.c.
layout(push_constant) uniform Fill { uint samples, chosen, bit; };
layout(location = 0) out vec4 colour;
const uint SIDE = 16;
void main() {
    uint value = ((uint(gl_FragCoord.y) * SIDE + uint(gl_FragCoord.x)) * samples + chosen + samples) * 0x9e3779b1u;
    if ((value >> 24 & bit) != bit) discard;
    gl_SampleMask[0] = 1 << chosen;
    gl_FragDepth = (value >> 8 & 0xffff) / 65535.0;
    colour = unpack_colour(value);
}
