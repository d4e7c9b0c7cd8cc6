#version 450
#extension GL_GOOGLE_include_directive : require
#include "packing.glsl"
layout(binding = 0) uniform sampler lone_sampler;
layout(binding = 1) uniform texture2D lone_image;
layout(binding = 2) uniform sampler2D combined;
layout(binding = 3) uniform usamplerBuffer texels;
layout(binding = 4) uniform Uniform { uint uniform_word; };
layout(binding = 5) readonly buffer Storage { uint storage_word; };
layout(location = 0) flat in uint colour;
layout(location = 0) out vec4 target;
void main() {
    target = unpack_colour(colour + pack_colour(texture(sampler2D(lone_image, lone_sampler), vec2(0.5)))
        + 3 * pack_colour(texture(combined, vec2(0.5))) + 5 * texelFetch(texels, 1).x + 7 * uniform_word + 11 * storage_word);
}
