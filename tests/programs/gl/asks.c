/* Asks for its own captures through RenderDoc's in-application API. Frame 0 stands for the time before its first use of a
 * graphics API. `--vulkan probe` first makes a Vulkan instance, as programs do that choose an API, and `--vulkan work` also
 * submits commands in each frame. With `--swap 0` it draws to a framebuffer of its own and never swaps. */
#include "debugger.h"
#include "shaders.h"
#include <vulkan/vulkan.h>

#define OK(call) MUST((call) >= 0)
#define S(name) .sType = VK_STRUCTURE_TYPE_##name

enum { NO_VULKAN, PROBE, WORK };

static VkInstance instance;
static VkDevice device;
static VkCommandBuffer commands;

static void open_vulkan(int use) {
    OK(vkCreateInstance(&(VkInstanceCreateInfo){S(INSTANCE_CREATE_INFO)}, NULL, &instance));
    if (use == PROBE) return;
    VkPhysicalDevice gpu;
    VkCommandPool pool;
    OK(vkEnumeratePhysicalDevices(instance, &(uint32_t){1}, &gpu));
    OK(vkCreateDevice(gpu, &(VkDeviceCreateInfo){S(DEVICE_CREATE_INFO), NULL, 0, 1,
        &(VkDeviceQueueCreateInfo){S(DEVICE_QUEUE_CREATE_INFO), NULL, 0, 0, 1, &(float){1}}}, NULL, &device));
    OK(vkCreateCommandPool(device, &(VkCommandPoolCreateInfo){S(COMMAND_POOL_CREATE_INFO)}, NULL, &pool));
    OK(vkAllocateCommandBuffers(device, &(VkCommandBufferAllocateInfo){S(COMMAND_BUFFER_ALLOCATE_INFO), NULL, pool, 0, 1}, &commands));
    OK(vkBeginCommandBuffer(commands, &(VkCommandBufferBeginInfo){S(COMMAND_BUFFER_BEGIN_INFO)}));
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, NULL, 0, NULL, 0, NULL);
    OK(vkEndCommandBuffer(commands));
}

static void submit_to_vulkan(void) {
    VkQueue queue;
    vkGetDeviceQueue(device, 0, 0, &queue);
    OK(vkQueueSubmit(queue, 1, &(VkSubmitInfo){S(SUBMIT_INFO), .commandBufferCount = 1, .pCommandBuffers = &commands}, VK_NULL_HANDLE));
    OK(vkQueueWaitIdle(queue));
}

static int begin = -1, end = -1, discard = -1, trigger = -1;

static void ask_before_frame(void) {
    if ((int)frame == trigger) ask_debugger(TRIGGER_CAPTURE);
    if ((int)frame == begin || (int)frame == discard) {
        ask_debugger(START_CAPTURE);
        CHECK(ask_debugger(IS_CAPTURING));
    }
}

static void ask_after_frame(void) {
    if ((int)frame == discard) CHECK(ask_debugger(DISCARD_CAPTURE));
    if ((int)frame == end) CHECK(ask_debugger(END_CAPTURE));
}

int main(int argc, char **argv) {
    int vulkan = NO_VULKAN, swaps = 1;
    read_options(argc, argv, (Option[]){{"--begin", &begin, 0, 1000}, {"--end", &end, 1, 1000}, {"--discard", &discard, 1, 1000},
        {"--trigger", &trigger, 0, 1000}, {"--swap", &swaps, 0, 1},
        {"--vulkan", &vulkan, .choices = (const char *[]){"none", "probe", "work", NULL}}, {0}});
    ask_before_frame();
    if (vulkan) open_vulkan(vulkan);
    open_core_context();
    if (!swaps) {
        GLuint target = GENERATE(Renderbuffers);
        glBindRenderbuffer(GL_RENDERBUFFER, target);
        glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, kit.width, kit.height);
        glBindFramebuffer(GL_FRAMEBUFFER, GENERATE(Framebuffers));
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, target);
        draw_to(EGL_NO_SURFACE);
    }
    GLuint flat = program_of(CELL_VERTICES, FLAT_COLOUR);

    while (next_frame()) {
        ask_before_frame();
        if (vulkan == WORK) submit_to_vulkan();
        clear_to(0);
        for (int cell = 0; cell < CELLS; cell++) draw_flat(flat, cell, frame_colour(cell));
        if (swaps) end_frame();
        else check_frame(), glFinish();
        ask_after_frame();
    }
    printf("%d\n", ask_debugger(CAPTURE_COUNT));
    close_context();
}
