// Each draw writes the chosen sample of every pixel. A mask does that without the sampleRateShading feature.
#include "band.glsl"
layout(binding = 0) readonly buffer Words { uint words[]; };

uint saved(uint component) { return words[word_index(uvec2(gl_FragCoord.xy), chosen) + min(component, components - 1)]; }

void cover_chosen_sample() {
    // A scissor would do, but Mesa 22's lavapipe lets samples of the next row through.
    if (uint(gl_FragCoord.y) - top >= rows) discard;
    gl_SampleMask[0] = 1 << chosen;
}
