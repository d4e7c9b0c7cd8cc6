/* Labelled textures of many formats and shapes, on desktop GL or with `--es 1` on ES. Each is 4 by 4, and byte N of its upload
 * is 32 + 7 * N % 29. The picture is empty. */
#include "shaders.h"

static GLubyte bytes[4096];

static void start(GLenum target, const char *label) { glObjectLabel(GL_TEXTURE, bound_texture(target), -1, label); }

static void plain(const char *label, GLenum internal, GLenum format, GLenum type) {
    start(GL_TEXTURE_2D, label), glTexImage2D(GL_TEXTURE_2D, 0, internal, 4, 4, 0, format, type, bytes);
}

int main(int argc, char **argv) {
    int is_es = 0;
    read_options(argc, argv, (Option[]){{"--es", &is_es, 0, 1}, {0}});
    open_context(is_es ? ES3 : COMPATIBILITY);
    for (size_t i = 0; i < sizeof bytes; i++) bytes[i] = 32 + 7 * i % 29;
    plain("luminance", GL_LUMINANCE, GL_LUMINANCE, GL_UNSIGNED_BYTE);
    plain("luminance alpha", GL_LUMINANCE_ALPHA, GL_LUMINANCE_ALPHA, GL_UNSIGNED_BYTE);
    plain("rg8", GL_RG8, GL_RG, GL_UNSIGNED_BYTE);
    plain("rgb8", GL_RGB8, GL_RGB, GL_UNSIGNED_BYTE);
    plain("srgb8", GL_SRGB8, GL_RGB, GL_UNSIGNED_BYTE);
    plain("rgb565", GL_RGB565, GL_RGB, GL_UNSIGNED_SHORT_5_6_5);
    plain("rgba8 snorm", GL_RGBA8_SNORM, GL_RGBA, GL_BYTE);
    plain("rgb10 a2", GL_RGB10_A2, GL_RGBA, GL_UNSIGNED_INT_2_10_10_10_REV);
    plain("r11f", GL_R11F_G11F_B10F, GL_RGB, GL_UNSIGNED_INT_10F_11F_11F_REV);
    plain("rgb16f", GL_RGB16F, GL_RGB, GL_HALF_FLOAT);
    plain("rg16i", GL_RG16I, GL_RG_INTEGER, GL_SHORT);
    plain("rgb32ui", GL_RGB32UI, GL_RGB_INTEGER, GL_UNSIGNED_INT);
    plain("depth16", GL_DEPTH_COMPONENT16, GL_DEPTH_COMPONENT, GL_UNSIGNED_SHORT);
    plain("depth32f", GL_DEPTH_COMPONENT32F, GL_DEPTH_COMPONENT, GL_FLOAT);
    plain("depth stencil", GL_DEPTH24_STENCIL8, GL_DEPTH_STENCIL, GL_UNSIGNED_INT_24_8);
    start(GL_TEXTURE_2D, "etc2"), glCompressedTexImage2D(GL_TEXTURE_2D, 0, GL_COMPRESSED_RGBA8_ETC2_EAC, 4, 4, 0, 16, bytes);
    start(GL_TEXTURE_2D, "mips"), glTexStorage2D(GL_TEXTURE_2D, 3, GL_RGB32F, 8, 8);
    glTexSubImage2D(GL_TEXTURE_2D, 1, 0, 0, 4, 4, GL_RGB, GL_FLOAT, bytes);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_SWIZZLE_R, GL_BLUE);
    start(GL_TEXTURE_2D_ARRAY, "array"), glTexImage3D(GL_TEXTURE_2D_ARRAY, 0, GL_RGB32F, 4, 4, 6, 0, GL_RGB, GL_FLOAT, bytes);
    start(GL_TEXTURE_3D, "volume"), glTexImage3D(GL_TEXTURE_3D, 0, GL_RGB32F, 4, 4, 6, 0, GL_RGB, GL_FLOAT, bytes);
    start(GL_TEXTURE_CUBE_MAP, "cube");
    for (int face = 0; face < 6; face++)
        glTexImage2D(GL_TEXTURE_CUBE_MAP_POSITIVE_X + face, 0, GL_RGB32F, 4, 4, 0, GL_RGB, GL_FLOAT, bytes + face * 16 * 12);

    while (begin_frame()) {
        glClearDepthf(.25), glClearStencil(frame), glClear(GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
        /* No view may be disturbed by these, nor disturb them. */
        glPixelStorei(GL_PACK_ROW_LENGTH, TARGET_SIZE), glEnable(GL_SCISSOR_TEST), glScissor(0, 0, 1, 1);
        end_frame();
        glDisable(GL_SCISSOR_TEST);
    }
    close_context();
}
