#version 450
#extension GL_GOOGLE_include_directive : require
#include "packing.glsl"
// Turns each texel or sample of one source into a word of that source's slice. A source's number is its binding.
layout(local_size_x = 1) in;
layout(push_constant) uniform Fetch { uint source, first, level; };
layout(binding = 0) uniform sampler2DMS multi_colour;
layout(binding = 1) uniform sampler2DMS multi_depth;
layout(binding = 2) uniform usampler2DMS multi_stencil;
layout(binding = 3) uniform sampler2D depth;
layout(binding = 4) uniform usampler2D stencil;
layout(binding = 5) uniform sampler2D compressed;
layout(binding = 6) uniform sampler3D volume;
layout(binding = 7) writeonly buffer Words { uint words[]; };

uint pack_depth(vec4 texel) { return uint(round(texel.r * 65535)); }

uint fetch(ivec3 at) {
    switch (source) {
    case 0: return pack_colour(texelFetch(multi_colour, at.yz, at.x));
    case 1: return pack_depth(texelFetch(multi_depth, at.yz, at.x));
    case 2: return texelFetch(multi_stencil, at.yz, at.x).r;
    case 3: return pack_depth(texelFetch(depth, at.yz, 0));
    case 4: return texelFetch(stencil, at.yz, 0).r;
    case 5: return pack_colour(texelFetch(compressed, at.xy, int(level)));
    default: return pack_colour(texelFetch(volume, at, 0));
    }
}

void main() {
    uvec3 at = gl_WorkGroupID, size = gl_NumWorkGroups;
    words[first + (at.z * size.y + at.y) * size.x + at.x] = fetch(ivec3(at));
}
