/* A frame that comes close to each finding of `advise` and has none, until `--plant` adds one. Other plants are changes for
 * `diff` to find or pass over. Each draw's firstInstance is its number. */
#include "scene.h"

#include "findings.frag.h"
#include "findings.vert.h"
#include <math.h>

#define LIGHT_FORMAT VK_FORMAT_R16G16B16A16_SFLOAT
#define READABLE VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL
#define DRAWABLE VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL

enum { NOTHING, A_NAN, UNWRITTEN, UNLOADED, IDLE, UNREAD, READ_LATER, BINDS, OVERDRAW, MINIFIED, COVERED, SWAPPED, SPARE, TINT };
static const char *const PLANTS[] = {"nothing", "nan", "unwritten", "unloaded", "idle", "unread", "read-later", "binds",
    "overdraw", "minified", "covered", "swapped", "spare", "tint", NULL};
enum { LIGHTS = 40, SHOW = 100, ATLAS, SMALL, PROBE, VEIL, EXTRA, SHOW_EXTRA };
enum { ATLAS_SIZE = 512 };

typedef struct { float place[4], colour[4], reach, spare; } Draw;
typedef struct { Image image; VkDescriptorSet set; } Texture;

static int plant, leftover;
static VkPipelineLayout layout;
static VkDescriptorSetLayout set_layout;
static VkSampler sampler;

static Texture texture(uint32_t size, VkFormat format, VkImageUsageFlags usage) {
    VkImageCreateInfo info = describe_image(size, VK_IMAGE_USAGE_SAMPLED_BIT | usage);
    info.format = format;
    Texture made = {kept_image(device_image(info)), descriptor_set(scene.pool, set_layout)};
    point_at_image(made.set, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, (VkDescriptorImageInfo){sampler, made.image.view, READABLE});
    return made;
}

static VkPipeline pipeline(VkFormat format, VkBool32 blends, VkColorComponentFlags mask) {
    PipelineState state;
    describe_pipeline(&state, layout, kept(SHADER(findings_vert)), kept(SHADER(findings_frag)));
    use_dynamic_rendering(&state);
    state.formats[0] = format;
    state.attachments[0] = (VkPipelineColorBlendAttachmentState){blends, VK_BLEND_FACTOR_SRC_ALPHA,
        VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA, .srcAlphaBlendFactor = VK_BLEND_FACTOR_ONE, .colorWriteMask = mask};
    return kept(create_pipeline(&state));
}

static void use(VkCommandBuffer cb, Texture texture) {
    vkCmdBindDescriptorSets(cb, VK_PIPELINE_BIND_POINT_GRAPHICS, layout, 0, 1, &texture.set, 0, NULL);
}

static void draw(VkCommandBuffer cb, uint32_t number, Draw values) {
    values.spare = plant == SPARE;
    vkCmdPushConstants(cb, layout, VK_SHADER_STAGE_VERTEX_BIT, 0, sizeof values, &values);
    vkCmdDraw(cb, 4, 1, 0, number);
}

static void begin_on(VkCommandBuffer cb, Image image, VkImageLayout from, VkAttachmentLoadOp load) {
    VkRenderingAttachmentInfo attachment = cleared_attachment(image.view);
    attachment.loadOp = load;
    transition(cb, image.handle, from, DRAWABLE);
    vkCmdBeginRendering(cb, &(VkRenderingInfo){S(RENDERING_INFO), NULL, 0, TARGET_AREA, 1, 0, 1, &attachment});
}

static void end_on(VkCommandBuffer cb, Image image, VkImageLayout to) {
    vkCmdEndRendering(cb);
    transition(cb, image.handle, DRAWABLE, to);
}

/* Each light covers the one that came sixteen before it. One overflows, which makes no NaN. */
static void draw_lights(VkCommandBuffer cb) {
    for (uint32_t turn = 0; turn < LIGHTS; turn++) {
        uint32_t i = plant == SWAPPED && (turn == 30 || turn == 33) ? 63 - turn : turn, cell = i % CELLS;
        float red = plant == A_NAN && (i == 22 || i == 35) ? NAN : i == 2 ? 1e9 : i / 40.f;
        draw(cb, i, (Draw){{cell % GRID, cell / GRID, 1, 1}, {red, plant == COVERED && i == 5, .5, 1}, 1});
    }
}

int main(int argc, char **argv) {
    read_options(argc, argv, (Option[]){{"--plant", &plant, .choices = PLANTS}, {"--leftover", &leftover, 1, 255}, {0}});
    open_instance();
    NEED(v13.dynamicRendering);
    open_scene();
    sampler = kept(CREATE(Sampler, SAMPLER));
    set_layout = kept(SET_LAYOUT(0, {0, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1, VK_SHADER_STAGE_FRAGMENT_BIT}));
    layout = kept(CREATE(PipelineLayout, PIPELINE_LAYOUT, NULL, 0, 1, &set_layout,
        1, &(VkPushConstantRange){VK_SHADER_STAGE_VERTEX_BIT, 0, sizeof(Draw)}));
    Texture white = texture(4, COLOUR, VK_IMAGE_USAGE_TRANSFER_DST_BIT), small = texture(8, COLOUR, VK_IMAGE_USAGE_TRANSFER_DST_BIT);
    Texture atlas = texture(ATLAS_SIZE, COLOUR, VK_IMAGE_USAGE_TRANSFER_DST_BIT), extra = texture(TARGET_SIZE, COLOUR, TARGET_USAGE);
    Texture light = texture(TARGET_SIZE, LIGHT_FORMAT, TARGET_USAGE);
    Image target = kept_image(colour_image(TARGET_SIZE, TARGET_USAGE | VK_IMAGE_USAGE_TRANSFER_DST_BIT));
    VkPipeline lights = pipeline(LIGHT_FORMAT, VK_FALSE, 15), opaque = pipeline(COLOUR, VK_FALSE, 15);
    VkPipeline blended = pipeline(COLOUR, VK_TRUE, 15), masked = pipeline(COLOUR, VK_FALSE, 0);

    while (next_frame()) {
        VkCommandBuffer cb = begin_frame();
        if (frame == 1) {
            paint_image(cb, white.image.handle, 0xffffff, READABLE);
            paint_image(cb, atlas.image.handle, 0x40c080, READABLE);
            if (plant == UNWRITTEN) transition(cb, small.image.handle, VK_IMAGE_LAYOUT_UNDEFINED, READABLE);
            else paint_image(cb, small.image.handle, 0xc04080, READABLE);
            paint_image(cb, target.handle, leftover, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
        }
        use(cb, white);
        begin_on(cb, light.image, VK_IMAGE_LAYOUT_UNDEFINED, VK_ATTACHMENT_LOAD_OP_CLEAR);
        bind_pipeline(cb, lights);
        draw_lights(cb);
        end_on(cb, light.image, READABLE);

        bind_pipeline(cb, opaque);
        if (plant == UNREAD || (plant == READ_LATER && frame % 2)) {
            begin_on(cb, extra.image, VK_IMAGE_LAYOUT_UNDEFINED, VK_ATTACHMENT_LOAD_OP_CLEAR);
            draw(cb, EXTRA, (Draw){{0, 0, 4, 4}, {1, 0, 0, 1}, 1});
            end_on(cb, extra.image, READABLE);
        }

        /* With --leftover the target is never cleared, and its last row keeps that colour. */
        begin_on(cb, target, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
            leftover ? VK_ATTACHMENT_LOAD_OP_LOAD : VK_ATTACHMENT_LOAD_OP_DONT_CARE);
        if (plant == UNLOADED) bind_pipeline(cb, blended);
        use(cb, light);
        draw(cb, SHOW, (Draw){{0, 0, 4, leftover ? 3 : 4}, {1, 1, 1, 1}, 1});
        if (plant == BINDS) bind_pipeline(cb, opaque);
        use(cb, atlas);
        draw(cb, ATLAS, (Draw){{0, 0, 1, 1}, {plant == TINT ? 0 : 1, 1, 1, 1}, plant == MINIFIED ? 1 : 1. * CELL_SIZE / ATLAS_SIZE});
        use(cb, small);
        draw(cb, SMALL, (Draw){{plant == IDLE ? 9 : 1, 0, 1, 1}, {1, 1, 1, 1}, 1});
        if (plant == READ_LATER && frame % 2 == 0) {
            use(cb, extra);
            draw(cb, SHOW_EXTRA, (Draw){{2, 0, 1, 1}, {1, 1, 1, 1}, 1});
        }
        use(cb, white);
        bind_pipeline(cb, masked);
        draw(cb, PROBE, (Draw){{9, 9, 1, 1}});
        bind_pipeline(cb, blended);
        for (int veil = 0; veil < (plant == OVERDRAW ? 8 : 4); veil++) draw(cb, VEIL, (Draw){{0, 1, 4, 2}, {0, 0, 1, .1}, 1});
        end_on(cb, target, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
        OK(vkEndCommandBuffer(cb));
        submit_last_of_frame((Batch){.commands = {cb}, .fence = kit.fence});
        wait_fence();
    }
    close_scene();
}
