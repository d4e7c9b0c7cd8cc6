/* Reaches three buffers only through device addresses that other buffers hold; no command or descriptor of a frame names them.
 * A tool that saves only what a frame names loses their contents, and one that lets addresses move follows a stale pointer.
 *
 *     table (in a descriptor) -> source (mapped; the CPU and the GPU write it)
 *                             -> link (device memory) -> totals (device memory; the GPU reads and writes it) */
#include "words.h"

#include "unnamed_use.comp.h"
#include "unnamed_use.vert.h"

enum { COUNT = 256, SKIPPED = 100 }; /* addresses point SKIPPED words into their buffers */
#define ADDRESSED (VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT)

static VkDeviceAddress address_of(Buffer buffer) {
    return vkGetBufferDeviceAddress(kit.device, &(VkBufferDeviceAddressInfo){S(BUFFER_DEVICE_ADDRESS_INFO), NULL, buffer.handle});
}

int main(int argc, char **argv) {
    read_options(argc, argv, NULL);
    open_instance();
    NEED(v12.bufferDeviceAddress);
    open_scene();
    VkPipeline accumulate = kept(create_compute(describe_compute(scene.layout, kept(SHADER(unnamed_use_comp)))));
    VkPipeline show = kept(plain_pipeline(scene.layout, kept(SHADER(unnamed_use_vert)), scene.fragment));
    Buffer source_buffer = kept_buffer(mapped_buffer((SKIPPED + COUNT) * 4, ADDRESSED));
    Buffer totals_buffer = kept_buffer(device_buffer((SKIPPED + COUNT) * 4, ADDRESSED));
    Buffer link = kept_buffer(device_buffer(sizeof(VkDeviceAddress), ADDRESSED));
    Words source = words_in((Buffer){.map = (uint32_t *)source_buffer.map + SKIPPED}, COUNT);
    Words totals = words_in((Buffer){0}, COUNT), table = mapped_words(4);
    memcpy(table.buffer.map, (VkDeviceAddress[]){address_of(source_buffer) + SKIPPED * 4, address_of(link)}, 16);
    zero_on_gpu(totals_buffer.handle);
    VkCommandBuffer cb = begin_once();
    vkCmdUpdateBuffer(cb, link.handle, 0, sizeof(VkDeviceAddress), &(VkDeviceAddress){address_of(totals_buffer) + SKIPPED * 4});
    run_once(cb);

    while (next_frame()) {
        write_words(source, frame % 8 * 32, 32, 1);
        cb = begin_frame();
        vkCmdBindPipeline(cb, VK_PIPELINE_BIND_POINT_COMPUTE, accumulate);
        vkCmdBindDescriptorSets(cb, VK_PIPELINE_BIND_POINT_COMPUTE, scene.layout, 0, 1, &table.set, 0, NULL);
        dispatch_step(cb, scene.layout, (Step){.count = COUNT});
        for (int i = 0; i < COUNT; i++) totals.model[i] = totals.model[i] * 5 + source.model[i]++;

        begin_pass(cb, VK_SUBPASS_CONTENTS_INLINE);
        bind_pipeline(cb, show);
        vkCmdBindDescriptorSets(cb, VK_PIPELINE_BIND_POINT_GRAPHICS, scene.layout, 0, 1, &table.set, 0, NULL);
        draw_digests(cb, scene.layout, COUNT, 0, CELLS);
        expect_words(totals, 0, CELLS);
        end_drawing(cb);
        check_mapping(source);
    }
    close_scene();
}
