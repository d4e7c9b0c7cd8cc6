#version 450
#extension GL_GOOGLE_include_directive : require
#include "packing.glsl"
layout(binding = 0) uniform sampler2D image;
layout(location = 0) flat in uint colour;
layout(location = 0) out vec4 target;
void main() { target = unpack_colour(colour ^ pack_colour(texture(image, vec2(0.5)))); }
