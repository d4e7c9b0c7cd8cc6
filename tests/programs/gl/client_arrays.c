/* Vertices and indices in the program's own memory, which a draw reads with no call to say how much. Every array ends at the
 * edge of its page, and the pointers of the first cells are set once, long before the bytes that they lead to. */
#include "page_end.h"
#include "shaders.h"

typedef struct { GLubyte colour[4]; float x, y; } Vertex; /* GL_C4UB_V2F */

static void fill_quad(Vertex *quad, int cell) {
    expected[cell] = frame_colour(cell);
    for (int i = 0; i < 4; i++) quad[i] = (Vertex){{CHANNELS(expected[cell]), 255}, corner_x(cell, i), corner_y(cell, i)};
}

static void point_to(const Vertex *vertices) {
    glVertexPointer(2, GL_FLOAT, sizeof(Vertex), &vertices->x);
    glColorPointer(4, GL_UNSIGNED_BYTE, sizeof(Vertex), vertices->colour);
}

static void *copied(void *to, const void *from, size_t bytes) { return memcpy((char *)to - bytes, from, bytes); }
#define AT_EDGE(type, ...) copied(index_edge, (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}))

int main(int argc, char **argv) {
    read_options(argc, argv, NULL);
    open_context(COMPATIBILITY);
    Vertex *lasting = at_page_edge(8 * sizeof(Vertex)), *quad = at_page_edge(4 * sizeof(Vertex));
    char *index_edge = (char *)at_page_edge(64) + 64;
    GLubyte *per_instance = at_page_edge(2 * 3);
    GLuint indices = bound_buffer(GL_ELEMENT_ARRAY_BUFFER, 8, (GLushort[]){1000, 1001, 1002, 1003});
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, 0);
    GLuint positions = bound_buffer(GL_ARRAY_BUFFER, 4 * sizeof(Vertex), NULL);
    glBindBuffer(GL_ARRAY_BUFFER, 0);
    GLuint instanced = program_of(GLSL(
        layout(location = 0) in vec2 position; layout(location = 5) in vec3 colour; out vec3 tint;
        void main() { gl_Position = vec4(position + vec2(gl_InstanceID / 2., 0), 0, 1); tint = colour; }),
        GLSL(in vec3 tint; out vec4 shown; void main() { shown = vec4(tint, 1); }));
    glEnableClientState(GL_VERTEX_ARRAY);
    glEnableClientState(GL_COLOR_ARRAY);
    /* It is never enabled, so it is never read. */
    glNormalPointer(GL_FLOAT, 0, index_edge);
    point_to(lasting);

    while (begin_frame()) {
        fill_quad(lasting, 0), fill_quad(lasting + 4, 1);
        glMultiDrawArrays(GL_TRIANGLE_STRIP, (GLint[]){4, 100000, 0}, (GLsizei[]){4, 0, 4}, 3);
        fill_quad(lasting + 4, 2);
        glDrawArrays(GL_TRIANGLE_STRIP, 4, 4);

        /* Draws of nothing read nothing. */
        point_to((Vertex *)index_edge);
        glDrawArrays(GL_TRIANGLES, 0, 0);
        glDrawElements(GL_TRIANGLES, 0, GL_UNSIGNED_INT, index_edge);

        /* Only the vertices that the indices name exist. */
        fill_quad(quad, 3), point_to(quad - 200);
        glDrawElements(GL_TRIANGLE_STRIP, 4, GL_UNSIGNED_BYTE, AT_EDGE(GLubyte, 200, 201, 202, 203));
        fill_quad(quad, 4);
        glDrawRangeElements(GL_TRIANGLE_STRIP, 200, 203, 4, GL_UNSIGNED_INT, AT_EDGE(GLuint, 200, 201, 202, 203));
        fill_quad(quad, 5);
        glDrawElementsBaseVertex(GL_TRIANGLE_STRIP, 4, GL_UNSIGNED_SHORT, AT_EDGE(GLushort, 300, 301, 302, 303), -100);
        fill_quad(quad, 6), point_to(quad - 1000);
        glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, indices);
        glDrawElements(GL_TRIANGLE_STRIP, 4, GL_UNSIGNED_SHORT, NULL);
        glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, 0);

        fill_quad(quad, 7), point_to(quad);
        glEnable(GL_PRIMITIVE_RESTART);
        glPrimitiveRestartIndex(9999);
        glDrawElements(GL_TRIANGLE_STRIP, 7, GL_UNSIGNED_SHORT, AT_EDGE(GLushort, 0, 1, 2, 9999, 1, 2, 3));
        glDisable(GL_PRIMITIVE_RESTART);

        fill_quad(quad, 8);
        const GLubyte *triangles = AT_EDGE(GLubyte, 0, 1, 2, 1, 2, 3);
        glMultiDrawElements(GL_TRIANGLES, (GLsizei[]){3, 3}, GL_UNSIGNED_BYTE, (const void *[]){triangles + 3, triangles}, 2);

        fill_quad(quad, 9);
        glBegin(GL_TRIANGLE_STRIP);
        for (int i = 0; i < 4; i++) glArrayElement(i);
        glEnd();

        /* The pointers come back with no call that names them. */
        glPushClientAttrib(GL_CLIENT_VERTEX_ARRAY_BIT);
        fill_quad(lasting + 4, 10);
        glInterleavedArrays(GL_C4UB_V2F, 0, lasting + 4);
        glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
        glPopClientAttrib();
        /* Without this, Mesa 26 does not notice. */
        glDisableClientState(GL_VERTEX_ARRAY), glEnableClientState(GL_VERTEX_ARRAY);
        fill_quad(quad, 11);
        glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);

        /* Positions come from a buffer that is no longer bound, and colours from memory. */
        fill_quad(quad, 12);
        glBindBuffer(GL_ARRAY_BUFFER, positions);
        glBufferSubData(GL_ARRAY_BUFFER, 0, 4 * sizeof(Vertex), quad);
        glVertexPointer(2, GL_FLOAT, sizeof(Vertex), (void *)4);
        glBindBuffer(GL_ARRAY_BUFFER, 0);
        glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);

        /* Three instances read two colours. */
        fill_quad(quad, 13);
        expected[14] = expected[13], expected[15] = frame_colour(15);
        memcpy(per_instance, (GLubyte[]){CHANNELS(expected[13]), CHANNELS(expected[15])}, 6);
        glUseProgram(instanced);
        glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, sizeof(Vertex), &quad->x);
        glVertexAttribPointer(5, 3, GL_UNSIGNED_BYTE, GL_TRUE, 0, per_instance);
        glVertexAttribDivisor(5, 2);
        glEnableVertexAttribArray(0), glEnableVertexAttribArray(5);
        glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, 3);
        glDisableVertexAttribArray(0), glDisableVertexAttribArray(5);
        glUseProgram(0);

        point_to(lasting);
        void *pointer;
        glGetPointerv(GL_VERTEX_ARRAY_POINTER, &pointer);
        CHECK(pointer == &lasting->x);
        end_frame();
    }
    close_context();
}
