#version 450
layout(binding = 0, input_attachment_index = 0) uniform subpassInput drawn;
layout(location = 0) out vec4 target;
void main() { target = subpassLoad(drawn); }
