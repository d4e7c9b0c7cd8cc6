/* A storage buffer of 32-bit words beside a model of what it should hold. The CPU and the GPU both change it, and it is drawn as
 * cells that each show a digest of one slice, so that every wrong word changes the picture. */
#pragma once
#include "scene.h"

enum { PAGE_WORDS = 1024 };

typedef struct { Buffer buffer; VkDescriptorSet set; uint32_t count, *model; } Words;

/* `count` words, `stride` apart, become word * 5 + addend: repeating, dropping or reordering a step changes the result. */
typedef struct { uint32_t first, stride, count, addend; } Step;

/* The model starts as zeros. */
static Words words_in(Buffer buffer, uint32_t count) {
    Words words = {buffer, descriptor_set(scene.pool, scene.set_layout), count, calloc(count, 4)};
    keep(free, words.model);
    if (buffer.handle) point_at_buffer(words.set, 0, buffer.handle);
    return words;
}

static Words mapped_words(uint32_t count) { return words_in(kept_buffer(mapped_buffer(count * 4, STORAGE_BUFFER)), count); }

static void zero_on_gpu(VkBuffer buffer) {
    VkCommandBuffer cb = begin_once();
    vkCmdFillBuffer(cb, buffer, 0, VK_WHOLE_SIZE, 0);
    barrier(cb);
    run_once(cb);
}

static Words device_words(uint32_t count) {
    Buffer buffer = kept_buffer(device_buffer(count * 4, STORAGE_BUFFER));
    zero_on_gpu(buffer.handle);
    return words_in(buffer, count);
}

static uint32_t *mapped(Words words) { return words.buffer.map; }

static void write_word(Words words, uint32_t index, uint32_t value) { mapped(words)[index] = words.model[index] = value; }

/* Values that differ for each frame, place and `salt`. */
static void invent_words(uint32_t *values, uint32_t first, uint32_t count, uint32_t salt) {
    for (uint32_t i = first; i < first + count; i++) values[i] = mix(frame_colour(salt) + i);
}

static void write_words(Words words, uint32_t first, uint32_t count, uint32_t salt) {
    invent_words(words.model, first, count, salt);
    memcpy(mapped(words) + first, words.model + first, count * 4);
}

static void check_mapping(Words words) {
    for (uint32_t i = 0; i < words.count; i++)
        if (mapped(words)[i] != words.model[i])
            quit(WRONG_RESULT, "frame %u: word %u is %08x and should be %08x", frame, i, mapped(words)[i], words.model[i]);
}

static Step step_all(Words words, uint32_t addend) { return (Step){0, 1, words.count, addend}; }

static void model_step(Words words, Step step) {
    for (uint32_t i = 0, at = step.first; i < step.count; i++, at += step.stride)
        words.model[at] = words.model[at] * 5 + step.addend;
}

/* Runs the bound pipeline, whose shader takes a Step. */
static void dispatch_step(VkCommandBuffer cb, VkPipelineLayout layout, Step step) {
    push(cb, layout, (uint32_t[]){step.first, step.stride, step.count, step.addend});
    barrier(cb);
    vkCmdDispatch(cb, (step.count + 63) / 64, 1, 1);
    barrier(cb);
}

static void record_step(VkCommandBuffer cb, Words words, Step step) {
    vkCmdBindPipeline(cb, VK_PIPELINE_BIND_POINT_COMPUTE, scene.advance);
    vkCmdBindDescriptorSets(cb, VK_PIPELINE_BIND_POINT_COMPUTE, scene.layout, 0, 1, &words.set, 0, NULL);
    dispatch_step(cb, scene.layout, step);
}

/* For commands that run once and in the order of recording. */
static void advance(VkCommandBuffer cb, Words words, Step step) {
    record_step(cb, words, step);
    model_step(words, step);
}

static void record_copy(VkCommandBuffer cb, Words from, Words to, uint32_t at) {
    barrier(cb);
    vkCmdCopyBuffer(cb, from.buffer.handle, to.buffer.handle, 1, &(VkBufferCopy){0, at * 4, from.count * 4});
    barrier(cb);
}

static void model_copy(Words from, Words to, uint32_t at) { memcpy(to.model + at, from.model, from.count * 4); }

static void copy_words(VkCommandBuffer cb, Words from, Words to, uint32_t at) {
    record_copy(cb, from, to, at);
    model_copy(from, to, at);
}

/* Draws with the bound pipeline and set. */
static void draw_digests(VkCommandBuffer cb, VkPipelineLayout layout, uint32_t word_count, uint32_t first_cell, uint32_t cells) {
    push(cb, layout, (uint32_t[4]){first_cell, word_count / cells});
    vkCmdDraw(cb, 4, cells, 0, first_cell);
}

static void draw_words(VkCommandBuffer cb, Words words, uint32_t first_cell, uint32_t cells) {
    bind_pipeline(cb, scene.digest);
    vkCmdBindDescriptorSets(cb, VK_PIPELINE_BIND_POINT_GRAPHICS, scene.layout, 0, 1, &words.set, 0, NULL);
    draw_digests(cb, scene.layout, words.count, first_cell, cells);
}

/* The twin of digest.glsl. */
static uint32_t digest(const uint32_t *values, uint32_t count) {
    uint32_t sum = 1;
    for (uint32_t i = 0; i < count; i++) sum = (sum ^ sum >> 15) * 0x2c1b3c6d + values[i];
    return (sum ^ sum >> 24) & 0xffffff;
}

static void expect_words(Words words, uint32_t first_cell, uint32_t cells) {
    uint32_t slice = words.count / cells;
    CHECK(slice * cells == words.count);
    for (uint32_t i = 0; i < cells; i++) expected[first_cell + i] = digest(words.model + i * slice, slice);
}

static void show_words(VkCommandBuffer cb, Words words, uint32_t first_cell, uint32_t cells) {
    draw_words(cb, words, first_cell, cells);
    expect_words(words, first_cell, cells);
}

/* A whole render pass in which the buffers, of which there are 1, 2, 4 or 8, share the cells equally. */
#define SHOW_ALL(cb, ...) show_all(cb, (Words[]){__VA_ARGS__}, LENGTH(((Words[]){__VA_ARGS__})))
static void show_all(VkCommandBuffer cb, const Words *list, uint32_t count) {
    begin_pass(cb, VK_SUBPASS_CONTENTS_INLINE);
    for (uint32_t i = 0; i < count; i++) show_words(cb, list[i], i * CELLS / count, CELLS / count);
    vkCmdEndRenderPass(cb);
}
