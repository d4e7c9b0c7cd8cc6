#version 450
#extension GL_GOOGLE_include_directive : require
#include "packing.glsl"
layout(binding = 0) uniform Slot { uint word; } slots[4];
layout(binding = 1) uniform NextSlot { uint word; } next_slot;
layout(binding = 2) uniform sampler2D images[2];
layout(binding = 3) uniform usamplerBuffer texels[2];
layout(binding = 4) uniform Inline { uvec4 words; } block;
layout(location = 0) flat in uint which;
layout(location = 0) out vec4 target;
void main() {
    // Descriptor arrays get constant indices, since others need features that not every driver has.
    uint values[] = {slots[0].word, slots[1].word, slots[2].word, slots[3].word, next_slot.word,
        pack_colour(texture(images[0], vec2(0.5))), pack_colour(texture(images[1], vec2(0.5))),
        texelFetch(texels[0], 0).x, texelFetch(texels[1], 0).x, block.words.x, block.words.y, block.words.z, block.words.w};
    target = unpack_colour(values[which]);
}
