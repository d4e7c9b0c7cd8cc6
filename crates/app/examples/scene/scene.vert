#version 450
void main() { gl_Position = vec4(0.5 * (gl_VertexIndex - 1), gl_VertexIndex == 1 ? -0.5 : 0.5, 0, 1); }
