#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_samplerless_texture_functions : require
#include "band.glsl"
#include "kind.glsl"
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) writeonly buffer Words { uint words[]; };
layout(binding = 1) uniform Texture source;
void main() {
    if (gl_GlobalInvocationID.x >= width || gl_GlobalInvocationID.y >= rows) return;
    uvec2 pixel = gl_GlobalInvocationID.xy + uvec2(0, top);
    for (uint s = 0; s < samples; s++) {
        uvec4 bits = to_bits(texelFetch(source, ivec2(pixel), int(s)));
        for (uint c = 0; c < components; c++) words[word_index(pixel, s) + c] = bits[c];
    }
}
