/* KHR_debug's groups, markers and labels, with and without lengths. One group is opened before the first frame and never closed,
 * and another is open across each swap. */
#include "page_end.h"
#include "shaders.h"

/* With no terminator. */
static const char *unended(const char *text) { return memcpy(at_page_edge(strlen(text)), text, strlen(text)); }

static void push(const char *name) { glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 1, -1, name); }

int main(int argc, char **argv) {
    read_options(argc, argv, NULL);
    open_core_context();
    GLuint flat = program_of(CELL_VERTICES, FLAT_COLOUR), show = program_of(CELL_VERTICES, TEXTURE_DIGEST);
    uint32_t colour = 0x4080c0;
    GLuint texture = bound_texture(GL_TEXTURE_2D);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, &(uint32_t){rgba(colour)});
    glObjectLabel(GL_TEXTURE, texture, -1, "An earlier name");
    glObjectLabel(GL_TEXTURE, texture, 5, unended("Brick"));
    glObjectLabel(GL_PROGRAM, show, -1, "Wall program");
    const char *walls = unended("Walls");
    push("Whole run"), push("Between frames");

    while (begin_frame()) {
        glPopDebugGroup();
        push("Scene");
        draw_flat(flat, 0, frame_colour(0));
        glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 2, 5, walls);
        glDebugMessageInsert(GL_DEBUG_SOURCE_APPLICATION, GL_DEBUG_TYPE_MARKER, 3, GL_DEBUG_SEVERITY_NOTIFICATION, -1, "Halfway");
        draw_cell(show, 1, digest(&colour, 1)), draw_cell(show, 2, digest(&colour, 1));
        glPopDebugGroup(), glPopDebugGroup();
        char name[16];
        GLint depth;
        glGetObjectLabel(GL_TEXTURE, texture, sizeof name, NULL, name);
        glGetIntegerv(GL_DEBUG_GROUP_STACK_DEPTH, &depth);
        CHECK(!strcmp(name, "Brick") && depth == 2);
        push("Between frames");
        end_frame();
    }
    close_context();
}
