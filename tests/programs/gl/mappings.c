/* Each way of writing to a buffer through a mapping, and of reading what the GPU wrote. A coherent mapping that is also flushed
 * explicitly gives the GPU the writes that were never flushed too. A file is read straight into one mapping. */
#include "shaders.h"
#include <unistd.h>

enum { WORDS = 32, BYTES = WORDS * 4, OFFSET = 3 * 4096 };
enum { PERSISTENT = GL_MAP_WRITE_BIT | GL_MAP_PERSISTENT_BIT, COHERENT = PERSISTENT | GL_MAP_COHERENT_BIT };

typedef struct { GLuint name; uint32_t *map, words[WORDS]; } Buffer;

static GLuint show;

/* The words lie some pages into their buffer. `access` is zero for a buffer that is not left mapped. */
static Buffer new_buffer(GLbitfield access) {
    static const char zeros[OFFSET + BYTES];
    Buffer buffer = {0};
    glCreateBuffers(1, &buffer.name);
    if (!access) return glNamedBufferData(buffer.name, sizeof zeros, zeros, GL_STREAM_DRAW), buffer;
    glNamedBufferStorage(buffer.name, sizeof zeros, zeros, (access & ~GL_MAP_FLUSH_EXPLICIT_BIT) | GL_DYNAMIC_STORAGE_BIT);
    buffer.map = MUST(glMapNamedBufferRange(buffer.name, OFFSET, BYTES, access));
    return buffer;
}

static void write_words(Buffer *buffer, uint32_t *map, int first, int count, int salt) {
    fill_words(buffer->words + first, count, salt);
    memcpy(map + first, buffer->words + first, count * 4);
}

static void draw_buffer(const Buffer *buffer, int cell) {
    glBindBufferRange(GL_SHADER_STORAGE_BUFFER, 0, buffer->name, OFFSET, BYTES);
    draw_cell(show, cell, digest(buffer->words, WORDS));
}

static void wait_for_gpu(void) {
    GLsync fence = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    SPIN_UNTIL(glClientWaitSync(fence, GL_SYNC_FLUSH_COMMANDS_BIT, 0) != GL_TIMEOUT_EXPIRED);
    glDeleteSync(fence);
}

static void read_file_into(Buffer *buffer, int first) {
    int ends[2];
    fill_words(buffer->words + first, 2, 50);
    CHECK(!pipe(ends) && write(ends[1], buffer->words + first, 8) == 8 && read(ends[0], buffer->map + first, 8) == 8);
    close(ends[0]), close(ends[1]);
}

int main(int argc, char **argv) {
    read_options(argc, argv, NULL);
    open_core_context();
    show = program_of(CELL_VERTICES, BUFFER_DIGEST);
    GLuint advance = glCreateProgram();
    attach(advance, GL_COMPUTE_SHADER, GLSL(layout(local_size_x = 16) in; layout(std430, binding = 0) buffer Words { uint words[]; };
        void main() { words[gl_LocalInvocationIndex * 2u] += words[gl_LocalInvocationIndex * 2u + 1u] + 1u; }));
    linked(advance);
    Buffer coherent = new_buffer(COHERENT), both = new_buffer(COHERENT | GL_MAP_FLUSH_EXPLICIT_BIT), barred = new_buffer(PERSISTENT),
        flushed = new_buffer(PERSISTENT | GL_MAP_FLUSH_EXPLICIT_BIT), shared = new_buffer(COHERENT | GL_MAP_READ_BIT),
        whole = new_buffer(0), ranged = new_buffer(0), spanning = new_buffer(0), copy = new_buffer(0);
    spanning.map = MUST(glMapNamedBufferRange(spanning.name, OFFSET, BYTES, GL_MAP_WRITE_BIT));

    while (begin_frame()) {
        int part = frame % 4 * 4;
        write_words(&coherent, coherent.map, part, 4, 0), draw_buffer(&coherent, 0);
        wait_for_gpu();
        read_file_into(&coherent, 16 + part), draw_buffer(&coherent, 1);

        write_words(&both, both.map, part, 4, 2), write_words(&both, both.map, 16 + part, 4, 3);
        glFlushMappedNamedBufferRange(both.name, part * 4, 16);
        draw_buffer(&both, 2);

        write_words(&flushed, flushed.map, part, 4, 4);
        glFlushMappedNamedBufferRange(flushed.name, part * 4, 16);
        glMemoryBarrier(GL_CLIENT_MAPPED_BUFFER_BARRIER_BIT), draw_buffer(&flushed, 3);
        write_words(&barred, barred.map, part, 4, 5);
        glMemoryBarrier(GL_CLIENT_MAPPED_BUFFER_BARRIER_BIT), draw_buffer(&barred, 4);

        /* What a mapping does not write stays, and the driver gives back the pointer that the program has. */
        glBindBuffer(GL_COPY_WRITE_BUFFER, whole.name);
        char *start = MUST(glMapBuffer(GL_COPY_WRITE_BUFFER, GL_WRITE_ONLY));
        void *asked;
        glGetBufferPointerv(GL_COPY_WRITE_BUFFER, GL_BUFFER_MAP_POINTER, &asked);
        CHECK(asked == start);
        write_words(&whole, (uint32_t *)(start + OFFSET), part, 4, 6);
        MUST(glUnmapBuffer(GL_COPY_WRITE_BUFFER)), draw_buffer(&whole, 5);

        glBindBuffer(GL_COPY_WRITE_BUFFER, ranged.name);
        GLbitfield access = GL_MAP_WRITE_BIT | GL_MAP_FLUSH_EXPLICIT_BIT | GL_MAP_UNSYNCHRONIZED_BIT;
        write_words(&ranged, MUST(glMapBufferRange(GL_COPY_WRITE_BUFFER, OFFSET, BYTES, access)), part, 4, 7);
        glFlushMappedBufferRange(GL_COPY_WRITE_BUFFER, part * 4, 16);
        MUST(glUnmapBuffer(GL_COPY_WRITE_BUFFER)), draw_buffer(&ranged, 6);

        /* This one is mapped, and part written, when a frame ends. */
        write_words(&spanning, spanning.map, part, 4, 8);
        MUST(glUnmapNamedBuffer(spanning.name)), draw_buffer(&spanning, 7);
        /* llvmpipe 22 does not wait for a draw that only reads a storage buffer. */
        wait_for_gpu();
        spanning.map = MUST(glMapNamedBufferRange(spanning.name, OFFSET, BYTES, GL_MAP_WRITE_BIT));
        write_words(&spanning, spanning.map, 16 + part, 4, 9);

        /* The GPU and the CPU take turns at neighbouring words. */
        write_words(&shared, shared.map, part + 1, 1, 10);
        glBindBufferRange(GL_SHADER_STORAGE_BUFFER, 0, shared.name, OFFSET, BYTES);
        glUseProgram(advance), glDispatchCompute(1, 1, 1), glMemoryBarrier(GL_ALL_BARRIER_BITS);
        for (int i = 0; i < WORDS; i += 2) shared.words[i] += shared.words[i + 1] + 1;
        wait_for_gpu();
        CHECK(!memcmp(shared.map, shared.words, BYTES));
        /* The CPU puts back the value that it last wrote, over the GPU's. */
        shared.map[0] = shared.words[0] = 0;
        draw_buffer(&shared, 8);

        glCopyNamedBufferSubData(shared.name, copy.name, OFFSET, OFFSET, BYTES);
        CHECK(!memcmp(MUST(glMapNamedBufferRange(copy.name, OFFSET, BYTES, GL_MAP_READ_BIT)), shared.words, BYTES));
        MUST(glUnmapNamedBuffer(copy.name));

        /* A call changes a buffer that is mapped. */
        wait_for_gpu();
        fill_words(coherent.words + 30, 2, 11);
        glNamedBufferSubData(coherent.name, OFFSET + 30 * 4, 8, coherent.words + 30);
        draw_buffer(&coherent, 9);

        /* Deleting a buffer, or giving it new storage, ends its mapping. */
        Buffer passing = new_buffer(COHERENT);
        write_words(&passing, passing.map, 0, WORDS, 12), draw_buffer(&passing, 10);
        glDeleteBuffers(1, &passing.name);
        MUST(glMapNamedBuffer(copy.name, GL_READ_WRITE));
        glNamedBufferData(copy.name, OFFSET + BYTES, NULL, GL_STREAM_DRAW);
        end_frame();
        wait_for_gpu();
    }
    close_context();
}
