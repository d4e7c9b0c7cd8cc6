/* Shows a renderbuffer through an EGL image, whose contents reach a texture from outside GL. A tool that cannot follow this must
 * leave the program working, and say so. */
#include "shaders.h"

int main(int argc, char **argv) {
    read_options(argc, argv, NULL);
    open_core_context();
    GLuint source = GENERATE(Renderbuffers), framebuffer = GENERATE(Framebuffers), show = program_of(CELL_VERTICES, TEXTURE_DIGEST);
    glBindRenderbuffer(GL_RENDERBUFFER, source), glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, 1, 1);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, source);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    EGLImage image = MUST(eglCreateImage(kit.display, kit.context, EGL_GL_RENDERBUFFER, (EGLClientBuffer)(uintptr_t)source, NULL));
    bound_texture(GL_TEXTURE_2D);
    ((void (*)(GLenum, EGLImage))MUST(eglGetProcAddress("glEGLImageTargetTexture2DOES")))(GL_TEXTURE_2D, image);

    while (begin_frame()) {
        uint32_t colour = frame_colour(0);
        glBindFramebuffer(GL_FRAMEBUFFER, framebuffer), clear_to(colour), glFinish(), glBindFramebuffer(GL_FRAMEBUFFER, 0);
        draw_cell(show, 0, digest(&colour, 1));
        end_frame();
    }
    close_context();
}
