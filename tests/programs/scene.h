/* What most programs draw with. A draw's firstInstance is the first cell that it covers. */
#pragma once
#include "descriptors.h"
#include "frames.h"
#include "pipelines.h"

#include "advance.comp.h"
#include "colour.frag.h"
#include "digest.vert.h"
#include "flat.vert.h"

static struct {
    VkDescriptorPool pool; VkDescriptorSetLayout set_layout; VkPipelineLayout layout;
    VkShaderModule flat_vertex, digest_vertex, fragment, advance_compute;
    VkPipeline flat, digest, advance;
} scene;

static VkPipeline plain_pipeline(VkPipelineLayout layout, VkShaderModule vertex, VkShaderModule fragment) {
    PipelineState state;
    describe_pipeline(&state, layout, vertex, fragment);
    return create_pipeline(&state);
}

static void create_scene(void) {
    create_target();
    scene.pool = kept(descriptor_pool());
    scene.set_layout = kept(storage_set_layout());
    scene.layout = kept(pipeline_layout(scene.set_layout));
    scene.flat_vertex = kept(SHADER(flat_vert));
    scene.digest_vertex = kept(SHADER(digest_vert));
    scene.fragment = kept(SHADER(colour_frag));
    scene.advance_compute = kept(SHADER(advance_comp));
    scene.flat = kept(plain_pipeline(scene.layout, scene.flat_vertex, scene.fragment));
    scene.digest = kept(plain_pipeline(scene.layout, scene.digest_vertex, scene.fragment));
    scene.advance = kept(create_compute(describe_compute(scene.layout, scene.advance_compute)));
}

static void open_scene(void) {
    open_device();
    create_scene();
}

static void close_scene(void) {
    close_device();
    close_instance();
}

/* Draws with the bound pipeline, whose vertex shader is flat.vert. */
static void draw_cell(VkCommandBuffer cb, uint32_t cell, uint32_t colour) {
    push(cb, scene.layout, (uint32_t[4]){colour});
    vkCmdDraw(cb, 4, 1, 0, cell);
}

/* Draws the cell in a colour of this frame, and expects it to show. */
static void show_cell(VkCommandBuffer cb, uint32_t cell) {
    expected[cell] = frame_colour(cell);
    draw_cell(cb, cell, expected[cell]);
}
