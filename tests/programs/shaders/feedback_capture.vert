#version 450
layout(push_constant) uniform Draw { uint pushed_colour; };
layout(location = 0, xfb_buffer = 0, xfb_offset = 0, xfb_stride = 4) out uint colour;
void main() {
    gl_Position = vec4(0, 0, 0, 1);
    gl_PointSize = 1;
    colour = pushed_colour;
}
