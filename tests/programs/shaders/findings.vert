#version 450
layout(push_constant) uniform Draw { vec4 place; vec4 colour; float reach; float spare; } draw;
layout(location = 0) out vec2 uv;
layout(location = 1) out vec4 colour;
void main() {
    vec2 corner = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);
    gl_Position = vec4((draw.place.xy + corner * draw.place.zw) / 2 - 1, 0, 1);
    uv = corner * draw.reach;
    colour = draw.colour;
}
