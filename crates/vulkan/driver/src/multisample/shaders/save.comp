#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_samplerless_texture_functions : require
#include "band.glsl"
#include "kind.glsl"
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) writeonly buffer Words { uint words[]; };
layout(binding = 1) uniform Texture source;

// Lavapipe fetches 24-bit depth by multiplying with a rounded reciprocal, so a quarter of all values would come back one
// step higher. This finds the stored integer, and gives the float nearest to what it stands for.
uint exact_depth(float fetched) {
    const float RECIPROCAL = 1.00000012 / 16777216;
    uint stored = min(uint(fetched * 16777216), 0xffffff);
    for (int step = 0; step < 2; step++)
        if (float(stored) * RECIPROCAL > fetched) stored--;
    return stored == 0 ? 0 : floatBitsToUint(float(stored) / 16777216) + 1;
}

void main() {
    if (gl_GlobalInvocationID.x >= width || gl_GlobalInvocationID.y >= rows) return;
    uvec2 pixel = gl_GlobalInvocationID.xy + uvec2(0, top);
    for (uint s = 0; s < samples; s++) {
        uvec4 bits = to_bits(texelFetch(source, ivec2(pixel), int(s)));
#ifdef LAVAPIPE_DEPTH
        bits.x = exact_depth(uintBitsToFloat(bits.x));
#endif
        for (uint c = 0; c < components; c++) words[word_index(pixel, s) + c] = bits[c];
    }
}
