/* Uploads and readbacks under each part of the pixel-store state, with three-byte texels and sizes that no alignment divides.
 * The last row has no padding, and ends at the edge of a page. One state is set once, and lasts across frames. */
#include "page_end.h"
#include "shaders.h"

enum { WIDTH = 5, HEIGHT = 3, TEXELS = WIDTH * HEIGHT, ROOM = 2048 };

typedef struct { int alignment, row_length, skip_pixels, skip_rows, image_height, skip_images, swaps; } Store;
static const Store LASTING = {8, 7, 1, 2}, PLAIN = {4};

static void set_store(Store store, int packs) {
    glPixelStorei(packs ? GL_PACK_ALIGNMENT : GL_UNPACK_ALIGNMENT, store.alignment);
    glPixelStorei(packs ? GL_PACK_ROW_LENGTH : GL_UNPACK_ROW_LENGTH, store.row_length);
    glPixelStorei(packs ? GL_PACK_SKIP_PIXELS : GL_UNPACK_SKIP_PIXELS, store.skip_pixels);
    glPixelStoref(packs ? GL_PACK_SKIP_ROWS : GL_UNPACK_SKIP_ROWS, store.skip_rows);
    glPixelStorei(packs ? GL_PACK_IMAGE_HEIGHT : GL_UNPACK_IMAGE_HEIGHT, store.image_height);
    glPixelStorei(packs ? GL_PACK_SKIP_IMAGES : GL_UNPACK_SKIP_IMAGES, store.skip_images);
    glPixelStorei(packs ? GL_PACK_SWAP_BYTES : GL_UNPACK_SWAP_BYTES, store.swaps);
}

static size_t offset_of(Store store, int texel_bytes, int layer, int texel) {
    int row = ((store.row_length ?: WIDTH) * texel_bytes + store.alignment - 1) / store.alignment * store.alignment;
    int rows = (store.skip_images + layer) * (store.image_height ?: HEIGHT) + store.skip_rows + texel / WIDTH;
    return rows * row + (store.skip_pixels + texel % WIDTH) * texel_bytes;
}

static GLubyte *edge;
static uint32_t texels[TEXELS];

/* Lays new texels out as the last of `layers`, among junk. Texels of four bytes start with alpha. */
static GLubyte *laid_out(Store store, int texel_bytes, int layers, int salt) {
    GLubyte *start = edge - offset_of(store, texel_bytes, layers - 1, TEXELS - 1) - texel_bytes;
    memset(edge - ROOM, 0x5a, ROOM);
    fill_words(texels, TEXELS, salt);
    for (int i = 0; i < TEXELS; i++)
        memcpy(start + offset_of(store, texel_bytes, layers - 1, i) + texel_bytes - 3, (GLubyte[]){CHANNELS(texels[i])}, 3);
    return start;
}

static void upload(const void *bytes) { glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, WIDTH, HEIGHT, GL_RGB, GL_UNSIGNED_BYTE, bytes); }

/* A readback writes its texels, and nothing between them. */
static void check_readback(Store store) {
    size_t bytes = offset_of(store, 3, 0, TEXELS - 1) + 3;
    GLubyte wanted[bytes], *start = memset(edge - bytes, 0x5a, bytes);
    memset(wanted, 0x5a, bytes);
    for (int i = 0; i < TEXELS; i++) memcpy(wanted + offset_of(store, 3, 0, i), (GLubyte[]){CHANNELS(texels[i])}, 3);
    glGetTexImage(GL_TEXTURE_2D, 0, GL_RGB, GL_UNSIGNED_BYTE, start);
    CHECK(!memcmp(start, wanted, bytes));
}

int main(int argc, char **argv) {
    read_options(argc, argv, NULL);
    open_core_context();
    edge = (GLubyte *)at_page_edge(ROOM) + ROOM;
    GLuint show = program_of(CELL_VERTICES, TEXTURE_DIGEST), layers = bound_texture(GL_TEXTURE_2D_ARRAY);
    GLuint unpacked = bound_buffer(GL_PIXEL_UNPACK_BUFFER, ROOM, NULL), packed = bound_buffer(GL_PIXEL_PACK_BUFFER, ROOM, NULL);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0), glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
    GLuint early = bound_texture(GL_TEXTURE_2D), texture = bound_texture(GL_TEXTURE_2D);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB8, WIDTH, HEIGHT, 0, GL_RGB, GL_UNSIGNED_BYTE, NULL);
    set_store(LASTING, 0), set_store(LASTING, 1);
    glBindTexture(GL_TEXTURE_2D, early);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB8, WIDTH, HEIGHT, 0, GL_RGB, GL_UNSIGNED_BYTE, laid_out(LASTING, 3, 1, 99));
    uint32_t early_digest = digest(texels, TEXELS);

    while (begin_frame()) {
        int cell = 0;
        draw_cell(show, cell++, early_digest);
        glBindTexture(GL_TEXTURE_2D, texture);
        upload(laid_out(LASTING, 3, 1, cell));
        draw_cell(show, cell++, digest(texels, TEXELS));
        check_readback(LASTING);

        const Store stores[] = {{1}, {2}, {4}, {8}, {4, 9}, {1, 0, 2}, {2, 6, 1, 3}};
        for (const Store *store = stores; store < stores + LENGTH(stores); store++) {
            set_store(*store, 0), set_store(*store, 1);
            upload(laid_out(*store, 3, 1, cell));
            draw_cell(show, cell++, digest(texels, TEXELS));
            check_readback(*store);
        }

        /* The state for 3D images means nothing to a 2D one. */
        set_store((Store){4, .image_height = 50, .skip_images = 50}, 0);
        upload(laid_out(PLAIN, 3, 1, cell));
        draw_cell(show, cell++, digest(texels, TEXELS));

        Store deep = {8, 6, 1, 1, 5, 2};
        set_store(deep, 0);
        glTexImage3D(GL_TEXTURE_2D_ARRAY, 0, GL_RGB8, WIDTH, HEIGHT, 2, 0, GL_RGB, GL_UNSIGNED_BYTE, laid_out(deep, 3, 2, cell));
        glCopyImageSubData(layers, GL_TEXTURE_2D_ARRAY, 0, 0, 0, 1, texture, GL_TEXTURE_2D, 0, 0, 0, 0, WIDTH, HEIGHT, 1);
        draw_cell(show, cell++, digest(texels, TEXELS));

        Store swapped = {8, .swaps = 1};
        set_store(swapped, 0);
        glTextureSubImage2D(texture, 0, 0, 0, WIDTH, HEIGHT, GL_BGRA, GL_UNSIGNED_INT_8_8_8_8_REV, laid_out(swapped, 4, 1, cell));
        draw_cell(show, cell++, digest(texels, TEXELS));

        /* With a buffer bound, a pointer is an offset. */
        set_store(LASTING, 0);
        GLubyte *bytes = laid_out(LASTING, 3, 1, cell);
        glBindBuffer(GL_PIXEL_UNPACK_BUFFER, unpacked);
        glBufferSubData(GL_PIXEL_UNPACK_BUFFER, 12, edge - bytes, bytes);
        upload((void *)12);
        draw_cell(show, cell++, digest(texels, TEXELS));
        glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);

        /* An image of no texels reads nothing. */
        glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 0, HEIGHT, GL_RGB, GL_UNSIGNED_BYTE, edge);

        set_store(PLAIN, 1);
        check_frame();
        /* The swap finds a state in which a careless readback would go astray. */
        set_store(LASTING, 1), glBindTexture(GL_TEXTURE_2D, early), glBindBuffer(GL_PIXEL_PACK_BUFFER, packed);
        swap();
        GLint bound;
        glGetIntegerv(GL_PIXEL_PACK_BUFFER_BINDING, &bound);
        CHECK(bound == (GLint)packed);
        glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
        expect_error(GL_NO_ERROR);
    }
    close_context();
}
