/* The reference for "the target just after draw K". Each frame has 8 overlapping, depth-tested draws, with firstInstance 1 to 8;
 * `--draws K` leaves out those after the Kth, and `--style` picks how they are recorded. Every style gives the same picture.
 * An occlusion query and a debug label (`--label TEXT`) are open across the draws. A tool that stops there has to close them,
 * finish the pass, and keep attachments whose store operation would drop them.
 *
 *   pass         one render pass
 *   subpasses    four draws in each of two subpasses, to an attachment that is not stored; a third subpass copies it to the
 *                target with one more draw, whose firstInstance is 0
 *   secondary    four draws in each of two secondary command buffers
 *   dynamic      dynamic rendering
 *   suspended    dynamic rendering that is suspended after four draws and resumed in a second primary command buffer
 *   multisample  four samples that are resolved to the target and not stored */
#include "scene.h"

#include "copy_input.frag.h"
#include "stops.vert.h"
#include "whole_target.vert.h"

enum { PASS, SUBPASSES, SECONDARY, DYNAMIC, SUSPENDED, MULTISAMPLE };
enum { DRAWS = 8, HALF = DRAWS / 2 };
#define DEPTH VK_FORMAT_D16_UNORM
#define DRAWN_LAYOUT VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL
#define DEPTH_LAYOUT VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL

/* In sixteenths. Draws 4, 6 and 8 are partly hidden by earlier ones. */
static const uint32_t DEPTHS[DRAWS] = {10, 9, 8, 11, 5, 12, 3, 7};
static const VkClearValue CLEARS[] = {{.color.float32 = {0, 0, 0, 1}}, {.depthStencil.depth = 1},
    {.color.float32 = {0, 0, 0, 1}}};

static int draws = DRAWS, style = PASS;
static Image depth, unstored;
static VkRenderPass pass;
static VkFramebuffer attachments;
static VkPipeline pipelines[2]; /* one for each half of the draws */
static VkQueryPool queries;
static VkCommandBuffer halves[2];
static struct { VkPipelineLayout layout; VkPipeline pipeline; VkDescriptorSet set; } copy;

static VkSampleCountFlagBits samples(void) { return style == MULTISAMPLE ? 4 : 1; }
static int is_dynamic(void) { return style == DYNAMIC || style == SUSPENDED; }
static int has_unstored(void) { return style == SUBPASSES || style == MULTISAMPLE; }

/* A query cannot span command buffers, so these styles have one for each half. */
static uint32_t query_count(void) { return style == SECONDARY || style == SUSPENDED ? 2 : 1; }

static Image attachment_image(VkFormat format, VkImageUsageFlags usage) {
    VkImageCreateInfo info = describe_image(TARGET_SIZE, usage);
    info.format = format;
    info.samples = samples();
    return kept_image(device_image(info));
}

static VkAttachmentDescription unstored_attachment(VkFormat format, VkImageLayout layout) {
    return (VkAttachmentDescription){0, format, samples(), VK_ATTACHMENT_LOAD_OP_CLEAR, VK_ATTACHMENT_STORE_OP_DONT_CARE,
        VK_ATTACHMENT_LOAD_OP_DONT_CARE, VK_ATTACHMENT_STORE_OP_DONT_CARE, VK_IMAGE_LAYOUT_UNDEFINED, layout};
}

static VkSubpassDependency between_subpasses(uint32_t from) {
    VkAccessFlags writes = VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT | VK_ACCESS_DEPTH_STENCIL_ATTACHMENT_WRITE_BIT;
    VkAccessFlags reads = VK_ACCESS_COLOR_ATTACHMENT_READ_BIT | VK_ACCESS_DEPTH_STENCIL_ATTACHMENT_READ_BIT
        | VK_ACCESS_INPUT_ATTACHMENT_READ_BIT;
    return (VkSubpassDependency){from, from + 1, VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT, VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT,
        writes, reads | writes, VK_DEPENDENCY_BY_REGION_BIT};
}

/* Attachment 0 is the target, 1 is depth, and 2, where there is one, takes the draws in the target's place. */
static void create_pass(void) {
    VkAttachmentDescription described[] = {target_attachment(), unstored_attachment(DEPTH, DEPTH_LAYOUT),
        unstored_attachment(COLOUR, DRAWN_LAYOUT)};
    if (has_unstored()) described[0].loadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE;
    VkAttachmentReference target = {0, DRAWN_LAYOUT}, drawn = {has_unstored() ? 2 : 0, DRAWN_LAYOUT};
    VkSubpassDescription drawing = {.colorAttachmentCount = 1, .pColorAttachments = &drawn,
        .pResolveAttachments = style == MULTISAMPLE ? &target : NULL,
        .pDepthStencilAttachment = &(VkAttachmentReference){1, DEPTH_LAYOUT}};
    VkSubpassDescription copying = {.colorAttachmentCount = 1, .pColorAttachments = &target,
        .inputAttachmentCount = 1, .pInputAttachments = &(VkAttachmentReference){2, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL}};
    uint32_t count = has_unstored() ? 3 : 2, last = style == SUBPASSES ? 2 : 0;
    VkSubpassDependency dependencies[] = {external_dependency(VK_SUBPASS_EXTERNAL, 0),
        external_dependency(last, VK_SUBPASS_EXTERNAL), external_dependency(VK_SUBPASS_EXTERNAL, last),
        external_dependency(1, VK_SUBPASS_EXTERNAL), between_subpasses(0), between_subpasses(1)};
    pass = kept(CREATE(RenderPass, RENDER_PASS, NULL, 0, count, described,
        last + 1, (VkSubpassDescription[]){drawing, drawing, copying}, last ? LENGTH(dependencies) : 2, dependencies));
    attachments = kept(framebuffer(pass, count, (VkImageView[]){kit.target.view, depth.view, unstored.view}));
}

static VkPipeline drawing_pipeline(uint32_t subpass) {
    PipelineState state;
    describe_pipeline(&state, scene.layout, kept(SHADER(stops_vert)), scene.fragment);
    state.depth.depthTestEnable = state.depth.depthWriteEnable = VK_TRUE;
    state.depth.depthCompareOp = VK_COMPARE_OP_LESS;
    state.multisample.rasterizationSamples = samples();
    state.rendering.depthAttachmentFormat = DEPTH;
    state.info.renderPass = pass;
    state.info.subpass = subpass;
    if (is_dynamic()) use_dynamic_rendering(&state);
    return create_pipeline(&state);
}

static void create_copy(void) {
    VkDescriptorSetLayout layout = kept(SET_LAYOUT(0, {0, VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT, 1, VK_SHADER_STAGE_FRAGMENT_BIT}));
    copy.layout = kept(pipeline_layout(layout));
    copy.set = descriptor_set(scene.pool, layout);
    point_at_image(copy.set, VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT,
        (VkDescriptorImageInfo){VK_NULL_HANDLE, unstored.view, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL});
    PipelineState state;
    describe_pipeline(&state, copy.layout, kept(SHADER(whole_target_vert)), kept(SHADER(copy_input_frag)));
    state.info.renderPass = pass;
    state.info.subpass = 2;
    copy.pipeline = kept(create_pipeline(&state));
}

static void create_objects(void) {
    depth = attachment_image(DEPTH, VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT);
    if (has_unstored())
        unstored = attachment_image(COLOUR,
            VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | (style == SUBPASSES ? VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT : 0));
    if (!is_dynamic()) create_pass();
    pipelines[0] = kept(drawing_pipeline(0));
    pipelines[1] = style == SUBPASSES ? kept(drawing_pipeline(1)) : pipelines[0];
    if (style == SUBPASSES) create_copy();
    queries = kept(CREATE(QueryPool, QUERY_POOL, .queryType = VK_QUERY_TYPE_OCCLUSION, .queryCount = 2));
    VkCommandBufferLevel level = style == SECONDARY ? VK_COMMAND_BUFFER_LEVEL_SECONDARY : VK_COMMAND_BUFFER_LEVEL_PRIMARY;
    for (int i = 0; i < 2; i++) halves[i] = command_buffer(kit.pool, level);
}

/* Draw N (from 0) covers 2 by 2 cells, starting at column N % 3 and row N / 3. Gives the number of samples that pass. */
static uint64_t expect_draws(void) {
    uint32_t nearest[CELLS] = {[0 ... CELLS - 1] = 16};
    uint64_t cells_passed = style == SUBPASSES ? CELLS : 0;
    for (int draw = 0; draw < draws; draw++)
        for (int corner = 0; corner < 4; corner++) {
            int cell = (draw / 3 + corner / 2) * GRID + draw % 3 + corner % 2;
            if (DEPTHS[draw] >= nearest[cell]) continue;
            nearest[cell] = DEPTHS[draw];
            expected[cell] = frame_colour(draw);
            cells_passed++;
        }
    return cells_passed * CELL_SIZE * CELL_SIZE * samples();
}

static void begin_query(VkCommandBuffer cb, uint32_t query) { vkCmdBeginQuery(cb, queries, query, VK_QUERY_CONTROL_PRECISE_BIT); }

static void draw_half(VkCommandBuffer cb, int half) {
    if (query_count() == 2) begin_query(cb, half);
    /* Where the second half can inherit the pipeline it does, so that a tool that resumes there has to restore it. */
    if (!half || query_count() == 2 || style == SUBPASSES) bind_pipeline(cb, pipelines[half]);
    for (int draw = half * HALF; draw < (half + 1) * HALF && draw < draws; draw++) {
        push(cb, scene.layout, (uint32_t[4]){frame_colour(draw), DEPTHS[draw]});
        vkCmdDraw(cb, 4, 1, 0, draw + 1);
    }
    if (query_count() == 2) vkCmdEndQuery(cb, queries, half);
}

static void begin_own_pass(VkCommandBuffer cb, VkSubpassContents contents) {
    vkCmdBeginRenderPass(cb, &(VkRenderPassBeginInfo){S(RENDER_PASS_BEGIN_INFO), NULL, pass, attachments, TARGET_AREA,
        has_unstored() ? 3 : 2, CLEARS}, contents);
}

static void record_pass(VkCommandBuffer cb) {
    begin_own_pass(cb, VK_SUBPASS_CONTENTS_INLINE);
    begin_query(cb, 0);
    draw_half(cb, 0);
    draw_half(cb, 1);
    vkCmdEndQuery(cb, queries, 0);
    vkCmdEndRenderPass(cb);
}

/* A query that spans subpasses has to begin outside the pass. */
static void record_subpasses(VkCommandBuffer cb) {
    begin_query(cb, 0);
    begin_own_pass(cb, VK_SUBPASS_CONTENTS_INLINE);
    for (int half = 0; half < 2; half++) {
        draw_half(cb, half);
        vkCmdNextSubpass(cb, VK_SUBPASS_CONTENTS_INLINE);
    }
    bind_pipeline(cb, copy.pipeline);
    vkCmdBindDescriptorSets(cb, VK_PIPELINE_BIND_POINT_GRAPHICS, copy.layout, 0, 1, &copy.set, 0, NULL);
    vkCmdDraw(cb, 4, 1, 0, 0);
    vkCmdEndRenderPass(cb);
    vkCmdEndQuery(cb, queries, 0);
}

static void record_secondaries(VkCommandBuffer cb) {
    for (int half = 0; half < 2; half++) {
        OK(vkBeginCommandBuffer(halves[half], &(VkCommandBufferBeginInfo){S(COMMAND_BUFFER_BEGIN_INFO), NULL,
            VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT,
            &(VkCommandBufferInheritanceInfo){S(COMMAND_BUFFER_INHERITANCE_INFO), NULL, pass, 0, attachments}}));
        draw_half(halves[half], half);
        OK(vkEndCommandBuffer(halves[half]));
    }
    begin_own_pass(cb, VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS);
    vkCmdExecuteCommands(cb, 2, halves);
    vkCmdEndRenderPass(cb);
}

static void prepare_attachments(VkCommandBuffer cb) {
    transition(cb, kit.target.handle, VK_IMAGE_LAYOUT_UNDEFINED, DRAWN_LAYOUT);
    vkCmdPipelineBarrier(cb, ALL_STAGES, ALL_STAGES, 0, 0, NULL, 0, NULL, 1,
        &(VkImageMemoryBarrier){S(IMAGE_MEMORY_BARRIER), NULL, ALL_ACCESS, ALL_ACCESS, VK_IMAGE_LAYOUT_UNDEFINED, DEPTH_LAYOUT,
            VK_QUEUE_FAMILY_IGNORED, VK_QUEUE_FAMILY_IGNORED, depth.handle, {VK_IMAGE_ASPECT_DEPTH_BIT, 0, 1, 0, 1}});
}

static void begin_own_rendering(VkCommandBuffer cb, VkRenderingFlags flags) {
    VkRenderingAttachmentInfo colour = cleared_attachment(kit.target.view);
    vkCmdBeginRendering(cb, &(VkRenderingInfo){S(RENDERING_INFO), NULL, flags, TARGET_AREA, 1, 0, 1, &colour,
        &(VkRenderingAttachmentInfo){S(RENDERING_ATTACHMENT_INFO), NULL, depth.view, DEPTH_LAYOUT,
            .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR, .storeOp = VK_ATTACHMENT_STORE_OP_DONT_CARE, .clearValue = CLEARS[1]}});
}

static void record_dynamic(VkCommandBuffer cb) {
    prepare_attachments(cb);
    begin_own_rendering(cb, 0);
    begin_query(cb, 0);
    draw_half(cb, 0);
    draw_half(cb, 1);
    vkCmdEndQuery(cb, queries, 0);
    end_rendering(cb);
}

static void record_suspended(VkCommandBuffer first, VkCommandBuffer second) {
    prepare_attachments(first);
    begin_own_rendering(first, VK_RENDERING_SUSPENDING_BIT);
    draw_half(first, 0);
    vkCmdEndRendering(first);
    OK(vkEndCommandBuffer(first));
    begin(second);
    begin_own_rendering(second, VK_RENDERING_RESUMING_BIT);
    draw_half(second, 1);
    end_rendering(second);
}

static void check_queries(uint64_t should_pass) {
    uint64_t passed[2] = {0};
    OK(vkGetQueryPoolResults(kit.device, queries, 0, query_count(), sizeof passed, passed, sizeof *passed,
        VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT));
    if (passed[0] + passed[1] != should_pass)
        quit(WRONG_RESULT, "frame %u: %ju samples passed and %ju should have", frame, passed[0] + passed[1], should_pass);
}

int main(int argc, char **argv) {
    const char *styles[] = {"pass", "subpasses", "secondary", "dynamic", "suspended", "multisample", NULL};
    const char *label = "Eight draws";
    read_options(argc, argv, (Option[]){{"--draws", &draws, 0, DRAWS}, {"--style", &style, .choices = styles},
        {"--label", .text = &label}, {0}});
    need_instance_extension("VK_EXT_debug_utils");
    open_instance();
    NEED(v10.features.occlusionQueryPrecise);
    NEED(v13.dynamicRendering);
    open_scene();
    create_objects();

    while (next_frame()) {
        VkCommandBuffer first = begin_frame(), last = style == SUSPENDED ? halves[1] : first;
        vkCmdResetQueryPool(first, queries, 0, 2);
        INSTANCE_FUNCTION(vkCmdBeginDebugUtilsLabelEXT)(first,
            &(VkDebugUtilsLabelEXT){S(DEBUG_UTILS_LABEL_EXT), NULL, label});
        switch (style) {
        case SUBPASSES: record_subpasses(first); break;
        case SECONDARY: record_secondaries(first); break;
        case DYNAMIC: record_dynamic(first); break;
        case SUSPENDED: record_suspended(first, last); break;
        default: record_pass(first);
        }
        INSTANCE_FUNCTION(vkCmdEndDebugUtilsLabelEXT)(last);
        end_with_readback(last);
        uint64_t should_pass = expect_draws();
        finish_frame((Batch){.commands = {first, last == first ? NULL : last}});
        check_queries(should_pass);
    }
    close_scene();
}
