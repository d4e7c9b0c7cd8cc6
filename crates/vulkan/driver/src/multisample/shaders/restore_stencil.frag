#version 450
#extension GL_GOOGLE_include_directive : require
#include "restore.glsl"
void main() {
    cover_chosen_sample();
    if ((saved(0) & bit) == 0) discard;
}
