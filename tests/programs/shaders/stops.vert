#version 450
layout(push_constant) uniform Draw { uint pushed_colour, sixteenths_deep; };
layout(location = 0) flat out uint colour;
void main() {
    int draw = gl_InstanceIndex - 1;
    vec2 in_cells = vec2(draw % 3, draw / 3) + 2 * vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);
    gl_Position = vec4(in_cells / 2 - 1, sixteenths_deep / 16.0, 1);
    colour = pushed_colour;
}
