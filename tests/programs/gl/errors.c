/* Makes mistakes, and expects to hear of exactly those: from glGetError, also after a swap; from eglGetError; and from its debug
 * callback, or with `--log 1` from the message log. Calls that fail must change nothing, and may hold pointers that lead nowhere. */
#include "page_end.h"
#include "shaders.h"

static int errors_heard;

static void GLAPIENTRY hear(GLenum source, GLenum type, GLuint id, GLenum severity, GLsizei length, const char *text, const void *own) {
    CHECK(own == &errors_heard);
    if (type == GL_DEBUG_TYPE_ERROR) errors_heard++;
    else if (source != GL_DEBUG_SOURCE_API && source != GL_DEBUG_SOURCE_SHADER_COMPILER) quit(WRONG_RESULT, "heard: %s", text);
}

static void expect_heard(int count) {
    for (GLenum type; glGetDebugMessageLog(1, 0, NULL, &type, NULL, NULL, NULL, NULL);) errors_heard += type == GL_DEBUG_TYPE_ERROR;
    if (errors_heard != count) quit(WRONG_RESULT, "frame %u: heard of %d errors, and made %d", frame, errors_heard, count);
    errors_heard = 0;
}

#define FAILS(call, error) (call, expect_error(error), expect_error(GL_NO_ERROR), expect_heard(1))

int main(int argc, char **argv) {
    int logs = 0;
    read_options(argc, argv, (Option[]){{"--log", &logs, 0, 1}, {0}});
    kit.is_debug = 1;
    open_core_context();
    glEnable(GL_DEBUG_OUTPUT_SYNCHRONOUS);
    if (!logs) glDebugMessageCallback(hear, &errors_heard);
    GLuint show = program_of(CELL_VERTICES, TEXTURE_DIGEST), cube = bound_texture(GL_TEXTURE_CUBE_MAP);
    uint32_t colour = 0x2040e0;
    bound_texture(GL_TEXTURE_2D);
    glTexStorage2D(GL_TEXTURE_2D, 1, GL_RGBA8, 1, 1);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, &(uint32_t){rgba(colour)});
    bound_buffer(GL_ARRAY_BUFFER, 16, NULL);
    GLuint unlinked = glCreateProgram();
    void *nowhere = at_page_edge(0);
    glEnable(0);

    while (next_frame()) {
        /* This error has waited through a swap, a draw and whatever a tool did at them. */
        clear_to(0), draw_cell(show, 0, digest(&colour, 1));
        FAILS((void)0, frame % 2 ? GL_INVALID_ENUM : GL_INVALID_VALUE);
        FAILS(glBindTexture(GL_TEXTURE_2D, cube), GL_INVALID_OPERATION);
        FAILS(glBindTexture(GL_TEXTURE_2D, 4321), GL_INVALID_OPERATION);
        FAILS(glUseProgram(unlinked), GL_INVALID_OPERATION);
        FAILS(glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, &(uint32_t){0}), GL_INVALID_OPERATION);
        FAILS(glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, -1, 1, GL_RGBA, GL_UNSIGNED_BYTE, nowhere), GL_INVALID_VALUE);
        FAILS(glBufferSubData(GL_ARRAY_BUFFER, 0, -1, nowhere), GL_INVALID_VALUE);
        FAILS(glBufferSubData(GL_ARRAY_BUFFER, 0, 1 << 20, nowhere), GL_INVALID_VALUE);
        FAILS(glGenTextures(-1, nowhere), GL_INVALID_VALUE);
        FAILS(glGetIntegerv(0, nowhere), GL_INVALID_ENUM);
        FAILS(glMapBufferRange(GL_ARRAY_BUFFER, 0, 32, GL_MAP_WRITE_BIT), GL_INVALID_VALUE);
        FAILS(glUnmapBuffer(GL_ARRAY_BUFFER), GL_INVALID_OPERATION);
        FAILS(glDrawArrays(GL_TRIANGLES, 0, -3), GL_INVALID_VALUE);
        glUniform1i(glGetUniformLocation(show, "cell"), 1);
        glDrawArrays(GL_TRIANGLE_STRIP, 0, 4), expected[1] = expected[0];

        CHECK(!eglMakeCurrent(kit.display, kit.surface, kit.surface, (EGLContext)nowhere));
        glFlush();
        CHECK(eglGetError() == EGL_BAD_CONTEXT && eglGetError() == EGL_SUCCESS);
        void *callback;
        glGetPointerv(GL_DEBUG_CALLBACK_FUNCTION, &callback);
        CHECK(callback == (logs ? NULL : (void *)hear));
        check_frame();
        expect_error(GL_NO_ERROR), expect_heard(0);
        frame % 2 ? glLineWidth(-1) : glEnable(0);
        swap();
        CHECK(eglGetError() == EGL_SUCCESS);
    }
    close_context();
}
