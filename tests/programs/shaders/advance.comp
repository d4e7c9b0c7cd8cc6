#version 450
layout(local_size_x = 64) in;
layout(constant_id = 0) const uint EXTRA = 0;
layout(push_constant) uniform Step { uint first, stride, count, addend; };
layout(binding = 0) buffer Words { uint words[]; };
void main() {
    uint at = first + gl_GlobalInvocationID.x * stride;
    if (gl_GlobalInvocationID.x < count) words[at] = words[at] * 5 + addend + EXTRA;
}
