/* Uses VK_EXT_multi_draw with strides wider than the structs, junk in the gaps, and arrays that end at an unreadable page
 * straight after their last struct. A tool that takes the arrays as packed draws junk, and one that copies count times stride
 * crashes. */
#include "page_end.h"
#include "vertex_colours.h"

enum { STRIDE = 28, MOST_DRAWS = 3 };

static uint32_t draw_count(uint32_t row) { return 1 + (frame + row) % MOST_DRAWS; }
static char *spread_array(uint32_t count, size_t size) { return junk_at_page_end((count - 1) * STRIDE + size); }

/* Each row is one call, which draws some of the row's cells from the right. */
static uint32_t expect_cell(uint32_t row, uint32_t draw) {
    uint32_t cell = row * GRID + GRID - 1 - draw;
    expected[cell] = frame_colour(cell);
    return cell;
}

static void draw_plain(VkCommandBuffer cb, uint32_t row) {
    char *array = spread_array(draw_count(row), sizeof(VkMultiDrawInfoEXT));
    for (uint32_t i = 0; i < draw_count(row); i++)
        *(VkMultiDrawInfoEXT *)(array + i * STRIDE) = (VkMultiDrawInfoEXT){expect_cell(row, i) * CELL_VERTICES, CELL_VERTICES};
    DEVICE_FUNCTION(vkCmdDrawMultiEXT)(cb, draw_count(row), (void *)array, 1, 0, STRIDE);
}

/* A shared vertex offset overrides each draw's own, which then stays junk. */
static void draw_indexed(VkCommandBuffer cb, uint32_t row, int shares_offset) {
    int32_t row_start = row * GRID * CELL_VERTICES;
    char *array = spread_array(draw_count(row), sizeof(VkMultiDrawIndexedInfoEXT));
    for (uint32_t i = 0; i < draw_count(row); i++) {
        VkMultiDrawIndexedInfoEXT *draw = (void *)(array + i * STRIDE);
        draw->firstIndex = expect_cell(row, i) % GRID * CELL_VERTICES;
        draw->indexCount = CELL_VERTICES;
        if (!shares_offset) draw->vertexOffset = row_start;
    }
    DEVICE_FUNCTION(vkCmdDrawMultiIndexedEXT)(cb, draw_count(row), (void *)array, 1, 0, STRIDE,
        shares_offset ? &row_start : NULL);
}

/* With fewer than two draws the stride means nothing. */
static void draw_one_and_none(VkCommandBuffer cb, uint32_t row) {
    VkMultiDrawInfoEXT *draw = junk_at_page_end(sizeof *draw);
    *draw = (VkMultiDrawInfoEXT){expect_cell(row, frame % GRID) * CELL_VERTICES, CELL_VERTICES};
    DEVICE_FUNCTION(vkCmdDrawMultiEXT)(cb, 1, draw, 1, 0, 0);
    DEVICE_FUNCTION(vkCmdDrawMultiEXT)(cb, 0, NULL, 1, 0, STRIDE);
}

int main(int argc, char **argv) {
    VkPhysicalDeviceMultiDrawFeaturesEXT features = {S(PHYSICAL_DEVICE_MULTI_DRAW_FEATURES_EXT)};
    read_options(argc, argv, NULL);
    open_instance();
    need_extension("VK_EXT_multi_draw", &features);
    open_scene();
    VkPipeline pipeline = kept(vertex_colours_pipeline());
    Buffer vertices = kept_buffer(mapped_buffer(CELLS * CELL_VERTICES * 4, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT));
    Buffer indices = kept_buffer(mapped_buffer(GRID * CELL_VERTICES * 2, VK_BUFFER_USAGE_INDEX_BUFFER_BIT));
    for (uint16_t i = 0; i < GRID * CELL_VERTICES; i++) ((uint16_t *)indices.map)[i] = i;

    while (next_frame()) {
        for (uint32_t i = 0; i < CELLS * CELL_VERTICES; i++) ((uint32_t *)vertices.map)[i] = frame_colour(i / CELL_VERTICES);
        VkCommandBuffer cb = begin_drawing();
        bind_pipeline(cb, pipeline);
        vkCmdBindVertexBuffers(cb, 0, 1, &vertices.handle, &(VkDeviceSize){0});
        vkCmdBindIndexBuffer(cb, indices.handle, 0, VK_INDEX_TYPE_UINT16);
        draw_plain(cb, 0);
        draw_indexed(cb, 1, 0);
        draw_indexed(cb, 2, 1);
        draw_one_and_none(cb, 3);
        end_drawing(cb);
    }
    close_scene();
}
