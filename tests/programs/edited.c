/* Makes in the program each change that framelens can make in a replay. A change's option takes "all", or the names of steps with
 * commas between them, and holds from frame --first-changed to frame --last-changed. --other-shader gives its steps the SPIR-V in
 * --other-code. The other options change how the frame is made and not what it shows. Only an unchanged run checks its pictures;
 * --pictures PREFIX saves those of every frame. */
#include "edited_textures.h"
#include "pipelines.h"

#include "colour.frag.h"
#include "edited.vert.h"
#include "edited_count.comp.h"
#include "edited_counted.frag.h"
#include "edited_flat.frag.h"
#include "edited_half_sums.frag.h"
#include "edited_sums.frag.h"
#include "edited_textures.frag.h"

typedef enum { DISABLED, GREY, CLAMPED, FLAT, SCISSORED, HALVED, OTHER, CHANGES } Change;
typedef enum { PLAIN, TEXTURED, SUMS, COUNTED, HALF_SUMS, MAGENTA, FRAGMENT_SHADERS } FragmentShader;
enum { OTHER_FRAGMENT, OTHER_VERTEX, OTHER_COMPUTE };

/* Each of its instances covers the same cell. */
typedef struct { const char *name; uint32_t cell; FragmentShader shader; uint32_t kind, colour, more_instances; } Step;

static const Step TRAIL = {"trail", 0, PLAIN, .colour = 0x081004, .more_instances = 1};
static const Step TEXTURES[] = {{"combined", 0, TEXTURED, COMBINED}, {"separate", 1, TEXTURED, SEPARATE},
    {"immutable", 2, TEXTURED, IMMUTABLE}, {"pushed", 3, TEXTURED, PUSHED}, {"cube", 4, TEXTURED, CUBE},
    {"layered", 5, TEXTURED, LAYERED}, {"history", 6, TEXTURED, HISTORY}, {"integers", 7, TEXTURED, INTEGERS}};
static const Step ARITHMETIC[] = {{"plain", 8, PLAIN, .colour = 0xc08040, .more_instances = 2}, {"sums", 9, SUMS},
    {"discarded", 10, COUNTED, 1}, {"counted", 11, COUNTED}};
/* One call draws them all, unless one of them is changed. */
static const Step INDIRECT[] = {{"first", 12, PLAIN, .colour = 0x306010}, {"second", 13, PLAIN, .colour = 0x306030},
    {"third", 14, PLAIN, .colour = 0x306050}};
enum { WIPED_CELL = 15, WIPED = 0x0080ff, COUNT_PER_FRAME = 3 * 2 * 8 * 0x101 };

static const char *changed_steps[CHANGES], *other_code, *pictures_prefix;
static int first_changed = 1, last_changed = INT_MAX, least_mip = 2, other_stage;
static int has_labels = 1, has_dynamic_scissor, uses_secondaries, records_once;

static VkShaderModule vertex_shader, fragment_shaders[FRAGMENT_SHADERS], other_shader;
static VkPipeline counting[2];
static Bindings bindings[2];
static Buffer arguments;
static Image trail;
static VkRenderPass trail_pass;
static VkFramebuffer trail_framebuffer;
static VkCommandBuffer secondary;

static int has(const char *step, Change change) {
    const char *list = changed_steps[change];
    if (!list || (int)frame < first_changed || (int)frame > last_changed) return 0;
    return !strcmp(list, "all") || strstr(list, step);
}

static int is_changed(const char *step) {
    for (Change change = 0; change < CHANGES; change++)
        if (has(step, change)) return 1;
    return 0;
}

#define LABELLED(cb, text) \
    for (int open_ = (has_labels ? begin_group(cb, text) : (void)0, 1); open_; has_labels ? end_group(cb) : (void)0, open_ = 0)
#define STEP(cb, name) if (!has(name, DISABLED)) LABELLED(cb, name)

static VkRect2D area_from(uint32_t cell, uint32_t width, uint32_t height) {
    return (VkRect2D){{cell % GRID * CELL_SIZE, cell / GRID * CELL_SIZE}, {width, height}};
}

/* Neighbours share one, so a tool that changes it for one draw must put it back for the next. */
static VkRect2D scissor_of(const Step *step) {
    uint32_t cells = step->cell >= INDIRECT[0].cell ? GRID : 2, first = step->cell / cells * cells;
    return has(step->name, SCISSORED) ? area_from(first, 1, 1) : area_from(first, cells * CELL_SIZE, CELL_SIZE);
}

/* It has no padding, so memcmp can compare two. */
typedef struct { VkShaderModule vertex, fragment; VkPipelineLayout layout; VkRect2D scissor; uint64_t adds; } Recipe;

static VkPipeline pipeline_of(const Step *step) {
    static struct { Recipe recipe; VkPipeline pipeline; } made[64];
    Recipe recipe = {vertex_shader, fragment_shaders[step->shader], bindings[has(step->name, CLAMPED)].layout,
        has_dynamic_scissor ? TARGET_AREA : scissor_of(step), step == &TRAIL};
    if (step->shader == SUMS && has(step->name, HALVED)) recipe.fragment = fragment_shaders[HALF_SUMS];
    if (has(step->name, OTHER) && other_stage == OTHER_VERTEX) recipe.vertex = other_shader;
    if (has(step->name, OTHER) && other_stage == OTHER_FRAGMENT) recipe.fragment = other_shader;
    if (has(step->name, FLAT)) recipe.fragment = fragment_shaders[MAGENTA];
    uint32_t i = 0;
    for (; made[i].pipeline; i++)
        if (!memcmp(&made[i].recipe, &recipe, sizeof recipe)) return made[i].pipeline;

    CHECK(i + 1 < LENGTH(made));
    PipelineState state;
    describe_pipeline(&state, recipe.layout, recipe.vertex, recipe.fragment);
    state.scissor = recipe.scissor;
    if (has_dynamic_scissor) make_dynamic(&state, VK_DYNAMIC_STATE_SCISSOR);
    state.attachments[0] = (VkPipelineColorBlendAttachmentState){recipe.adds, VK_BLEND_FACTOR_ONE, VK_BLEND_FACTOR_ONE,
        VK_BLEND_OP_ADD, VK_BLEND_FACTOR_ONE, .colorWriteMask = 15};
    made[i].recipe = recipe;
    return made[i].pipeline = kept(create_pipeline(&state));
}

static struct { VkPipeline pipeline; VkDescriptorSet set; VkRect2D scissor; } bound;

/* Sets only what differs from the step before. */
static void prepare(VkCommandBuffer cb, const Step *step) {
    const Bindings *own = &bindings[has(step->name, CLAMPED)];
    int grey = has(step->name, GREY);
    VkPipeline pipeline = pipeline_of(step);
    VkRect2D scissor = scissor_of(step);
    if (pipeline != bound.pipeline) bind_pipeline(cb, pipeline);
    if (has_dynamic_scissor && memcmp(&scissor, &bound.scissor, sizeof scissor)) vkCmdSetScissor(cb, 0, 1, &scissor);
    if (own->sets[grey] != bound.set) {
        vkCmdBindDescriptorSets(cb, VK_PIPELINE_BIND_POINT_GRAPHICS, own->layout, 0, 1, &own->sets[grey], 0, NULL);
        DEVICE_FUNCTION(vkCmdPushDescriptorSetKHR)(cb, VK_PIPELINE_BIND_POINT_GRAPHICS, own->layout, 1, 1,
            &(VkWriteDescriptorSet){S(WRITE_DESCRIPTOR_SET), NULL, 0, 0, 0, 1, WITH_SAMPLER, &own->pushed[grey]});
    }
    bound = (typeof(bound)){pipeline, own->sets[grey], scissor};
    const uint32_t float_256 = 0x43800000;
    push(cb, own->layout, (uint32_t[]){step->cell, step->colour, step->kind, float_256});
}

static void draw_steps(VkCommandBuffer cb, const Step *steps, uint32_t count) {
    for (const Step *step = steps; step < steps + count; step++) {
        prepare(cb, step);
        STEP(cb, step->name) vkCmdDraw(cb, 4, 1 + step->more_instances, 0, 0);
    }
}

static void draw_picture(VkCommandBuffer cb) {
    memset(&bound, 0, sizeof bound);
    STEP(cb, "wipe") vkCmdClearAttachments(cb, 1, &(VkClearAttachment){VK_IMAGE_ASPECT_COLOR_BIT, 0, {clear_colour(WIPED)}},
        1, &(VkClearRect){area_from(WIPED_CELL, CELL_SIZE, CELL_SIZE), 0, 1});
    LABELLED(cb, "textures") draw_steps(cb, TEXTURES, LENGTH(TEXTURES));
    LABELLED(cb, "arithmetic") draw_steps(cb, ARITHMETIC, LENGTH(ARITHMETIC));
    if (is_changed("first") || is_changed("second") || is_changed("third")) return draw_steps(cb, INDIRECT, LENGTH(INDIRECT));
    prepare(cb, INDIRECT);
    LABELLED(cb, "indirect") vkCmdDrawIndirect(cb, arguments.handle, 0, LENGTH(INDIRECT), sizeof(VkDrawIndirectCommand));
}

static void accumulate(VkCommandBuffer cb) {
    barrier(cb);
    vkCmdBindPipeline(cb, VK_PIPELINE_BIND_POINT_COMPUTE, counting[other_stage == OTHER_COMPUTE && has("dispatch", OTHER)]);
    vkCmdBindDescriptorSets(cb, VK_PIPELINE_BIND_POINT_COMPUTE, bindings[0].layout, 0, 1, bindings[0].sets, 0, NULL);
    STEP(cb, "dispatch") vkCmdDispatch(cb, 3, 2, 1);
    vkCmdBeginRenderPass(cb, &(VkRenderPassBeginInfo){S(RENDER_PASS_BEGIN_INFO), NULL, trail_pass, trail_framebuffer, TARGET_AREA},
        VK_SUBPASS_CONTENTS_INLINE);
    memset(&bound, 0, sizeof bound);
    draw_steps(cb, &TRAIL, 1);
    vkCmdEndRenderPass(cb);
    STEP(cb, "copy") vkCmdCopyImage(cb, trail.handle, GENERAL, history.handle, GENERAL, 1,
        &(VkImageCopy){LEVEL0, {0}, LEVEL0, {0}, {CELL_SIZE, CELL_SIZE, 1}});
}

static void record_frame(void) {
    VkCommandBuffer cb = begin_frame();
    LABELLED(cb, "accumulate") accumulate(cb);
    begin_pass(cb, uses_secondaries ? VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS : VK_SUBPASS_CONTENTS_INLINE);
    if (uses_secondaries) {
        begin_secondary(secondary);
        draw_picture(secondary);
        OK(vkEndCommandBuffer(secondary));
        vkCmdExecuteCommands(cb, 1, &secondary);
    } else draw_picture(cb);
    vkCmdEndRenderPass(cb);
    end_with_readback(cb);
}

static VkShaderModule load_shader(const char *path) {
    static uint32_t code[1 << 14];
    FILE *file = fopen(path, "rb");
    if (!file) quit(BAD_OPTION, "%s: %m", path);
    size_t bytes = fread(code, 1, sizeof code, file);
    fclose(file);
    return kept(shader(code, bytes));
}

static void create_trail(void) {
    trail = viewed_image(describe_image(TARGET_SIZE, TARGET_USAGE | TRANSFER_IMAGE), "trail");
    VkAttachmentDescription attachment = target_attachment();
    attachment.loadOp = VK_ATTACHMENT_LOAD_OP_LOAD;
    attachment.initialLayout = attachment.finalLayout = GENERAL;
    VkSubpassDependency dependencies[] = {external_dependency(VK_SUBPASS_EXTERNAL, 0), external_dependency(0, VK_SUBPASS_EXTERNAL)};
    trail_pass = kept(CREATE(RenderPass, RENDER_PASS, NULL, 0, 1, &attachment, 1,
        &(VkSubpassDescription){.colorAttachmentCount = 1, .pColorAttachments = &(VkAttachmentReference){0, GENERAL}}, 2, dependencies));
    trail_framebuffer = kept(framebuffer(trail_pass, 1, &trail.view));
}

static void create_resources(void) {
    create_target();
    named(kit.target.handle, "picture");
    create_trail();
    create_textures();
    Buffer counter = named_buffer(device_buffer(4, STORAGE_BUFFER), "counter");
    VkCommandBuffer cb = begin_once();
    vkCmdFillBuffer(cb, counter.handle, 0, VK_WHOLE_SIZE, 0);
    clear_image(cb, trail, clear_colour(0));
    run_once(cb);
    bindings[0] = create_bindings(0, counter.handle);
    if (changed_steps[CLAMPED]) bindings[1] = create_bindings(least_mip, counter.handle);
    const VkDrawIndirectCommand draws[] = {{4, 1}, {4, 2}, {4, 1}};
    arguments = named_buffer(mapped_buffer(sizeof draws, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT), "arguments");
    memcpy(arguments.map, draws, sizeof draws);

    vertex_shader = NAMED_SHADER(edited_vert);
    memcpy(fragment_shaders, (VkShaderModule[FRAGMENT_SHADERS]){NAMED_SHADER(colour_frag), NAMED_SHADER(edited_textures_frag),
        NAMED_SHADER(edited_sums_frag), NAMED_SHADER(edited_counted_frag), NAMED_SHADER(edited_half_sums_frag),
        NAMED_SHADER(edited_flat_frag)}, sizeof fragment_shaders);
    if (other_code) other_shader = load_shader(other_code);
    counting[0] = kept(create_compute(describe_compute(bindings[0].layout, NAMED_SHADER(edited_count_comp))));
    if (other_stage == OTHER_COMPUTE) counting[1] = kept(create_compute(describe_compute(bindings[0].layout, other_shader)));
    secondary = command_buffer(kit.pool, VK_COMMAND_BUFFER_LEVEL_SECONDARY);
}

static void expect_unchanged(void) {
    uint32_t history_colour = 0;
    for (int shift = 0; shift < 24; shift += 8) history_colour |= MIN(2 * frame * (TRAIL.colour >> shift & 255), 255) << shift;
    memcpy(expected, (uint32_t[CELLS]){mip_colour(0, 0), mip_colour(0, 1), mip_colour(1, 0), mip_colour(0, 0),
        mip_colour(0, 3), mip_colour(3, 4), history_colour, mip_colour(0, 0),
        ARITHMETIC[0].colour, 0x1050bf, 0, frame * COUNT_PER_FRAME & 0xffffff,
        INDIRECT[0].colour, INDIRECT[1].colour, INDIRECT[2].colour, WIPED}, sizeof expected);
}

static void save_numbered_picture(void) {
    char *path;
    CHECK(asprintf(&path, "%s%u.ppm", pictures_prefix, frame) > 0);
    const char *last_path = picture_path;
    picture_path = path;
    save_picture(kit.readback.map, kit.size, kit.size);
    picture_path = last_path;
    free(path);
}

int main(int argc, char **argv) {
    read_options(argc, argv, (Option[]){{"--disable", .text = &changed_steps[DISABLED]},
        {"--textures-2x2", .text = &changed_steps[GREY]}, {"--clamp-mip", .text = &changed_steps[CLAMPED]},
        {"--flat-shader", .text = &changed_steps[FLAT]}, {"--scissor-1x1", .text = &changed_steps[SCISSORED]},
        {"--half", .text = &changed_steps[HALVED]}, {"--other-shader", .text = &changed_steps[OTHER]},
        {"--mip", &least_mip, 0, 16}, {"--other-code", .text = &other_code},
        {"--other-stage", &other_stage, .choices = (const char *[]){"fragment", "vertex", "compute", NULL}},
        {"--first-changed", &first_changed, 1, INT_MAX}, {"--last-changed", &last_changed, 1, INT_MAX},
        {"--pictures", .text = &pictures_prefix}, {"--labels", &has_labels, 0, 1}, {"--dynamic-scissor", &has_dynamic_scissor, 0, 1},
        {"--secondaries", &uses_secondaries, 0, 1}, {"--record-once", &records_once, 0, 1}, {0}});
    int has_changes = 0;
    for (Change change = 0; change < CHANGES; change++) has_changes |= changed_steps[change] != NULL;
    if (has_changes && (records_once || picture_path)) quit(BAD_OPTION, "changes go with neither --record-once nor --picture");
    if ((changed_steps[OTHER] || other_stage) && !other_code) quit(BAD_OPTION, "another shader needs --other-code");
    need_labels();
    open_instance();
    NEED(v10.features.multiDrawIndirect);
    NEED(v11.shaderDrawParameters);
    need_extension("VK_KHR_push_descriptor", NULL);
    open_device();
    create_resources();

    while (next_frame()) {
        if (frame == 1 || !records_once) record_frame();
        submit_last_of_frame((Batch){.commands = {frame_commands}, .fence = kit.fence});
        wait_fence();
        if (pictures_prefix) save_numbered_picture();
        expect_unchanged();
        if (!has_changes) check_picture(frame, kit.readback, expected);
    }
    close_device();
    close_instance();
}
