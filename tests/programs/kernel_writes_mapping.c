/* Has the kernel write mapped memory, from a file, a pipe and a socket, and read it too. Under a tool that write-protects the
 * mapping and waits for a signal, these calls fail with EFAULT; one that only sees the program's own stores misses the data. */
#include "words.h"
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#define MOVED(call, bytes) do { \
    if ((call) != (ssize_t)(bytes)) quit(WRONG_RESULT, "frame %u: %s fell short: %m", frame, #call); } while (0)

static Words words;

static void read_from_file(uint32_t first, uint32_t count) {
    int file = memfd_create("words", 0);
    invent_words(words.model, first, count, 1);
    MOVED(write(file, words.model + first, count * 4), count * 4);
    MOVED(pread(file, mapped(words) + first, count * 4, 0), count * 4);
    close(file);
}

static void scatter_from_pipe(uint32_t one, uint32_t other, uint32_t count) {
    int ends[2];
    CHECK(!pipe(ends));
    invent_words(words.model, one, count, 2);
    invent_words(words.model, other, count, 3);
    MOVED(writev(ends[1], (struct iovec[]){{words.model + one, count * 4}, {words.model + other, count * 4}}, 2), count * 8);
    MOVED(readv(ends[0], (struct iovec[]){{mapped(words) + one, count * 4}, {mapped(words) + other, count * 4}}, 2), count * 8);
    close(ends[0]);
    close(ends[1]);
}

/* Here the kernel is also the one that reads the mapping, and it reads what the GPU wrote. */
static void move_through_socket(uint32_t from, uint32_t to, uint32_t count) {
    int ends[2];
    CHECK(!socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
    MOVED(send(ends[0], mapped(words) + from, count * 4, 0), count * 4);
    MOVED(recv(ends[1], mapped(words) + to, count * 4, MSG_WAITALL), count * 4);
    memcpy(words.model + to, words.model + from, count * 4);
    close(ends[0]);
    close(ends[1]);
}

int main(int argc, char **argv) {
    read_options(argc, argv, NULL);
    open_instance();
    open_scene();
    words = mapped_words(16 * PAGE_WORDS);

    while (next_frame()) {
        read_from_file(frame % 6 * PAGE_WORDS + 5, 2 * PAGE_WORDS + 9);
        scatter_from_pipe(9 * PAGE_WORDS + frame % 100, 11 * PAGE_WORDS - 50, 100);
        move_through_socket(13 * PAGE_WORDS, 15 * PAGE_WORDS, 256);
        VkCommandBuffer cb = begin_frame();
        advance(cb, words, (Step){13 * PAGE_WORDS, 1, 256, frame});
        SHOW_ALL(cb, words);
        end_frame(cb);
        check_mapping(words);
    }
    close_scene();
}
