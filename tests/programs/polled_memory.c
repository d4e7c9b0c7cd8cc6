/* Learns that the GPU is done by spinning on coherent memory, with no Vulkan call, and then overwrites what the GPU read and part
 * of what it wrote. A tool that shadows the mapping and refreshes it only at waits makes the program spin for ever. A replay
 * that sees no wait applies the later writes too early. */
#include "words.h"

enum { COUNT = 64, BALLAST_BYTES = 4 << 20 };

int main(int argc, char **argv) {
    read_options(argc, argv, NULL);
    open_instance();
    open_scene();
    Words input = mapped_words(COUNT), output = mapped_words(COUNT);
    Buffer flag = kept_buffer(mapped_buffer(4, TRANSFER_BUFFER));
    Buffer ballast = kept_buffer(device_buffer(BALLAST_BYTES, TRANSFER_BUFFER));
    VkCommandBuffer work = command_buffer(kit.pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);

    while (next_frame()) {
        write_words(input, 0, COUNT, 1);
        begin(work);
        vkCmdFillBuffer(work, ballast.handle, 0, VK_WHOLE_SIZE, frame); /* so that a replay that does not wait loses the race */
        copy_words(work, input, output, 0);
        advance(work, output, step_all(output, frame));
        vkCmdFillBuffer(work, flag.handle, 0, 4, frame);
        barrier(work);
        OK(vkEndCommandBuffer(work));
        submit_batch((Batch){.commands = {work}});

        SPIN_UNTIL(__atomic_load_n((uint32_t *)flag.map, __ATOMIC_ACQUIRE) == frame);
        check_mapping(output);
        write_words(input, 0, COUNT, 2);
        write_words(output, 0, COUNT / 4, 3);

        VkCommandBuffer cb = begin_frame();
        SHOW_ALL(cb, input, output);
        end_frame(cb);
    }
    close_scene();
}
