/* Several threads create and destroy objects at once, so a handle that one thread gives up comes straight back in another. A tool
 * that retires a handle after the driver's destroy call retires the newcomer, and then loses or confuses it.
 * The order of calls differs from run to run; the pictures do not. */
#include "words.h"
#include <malloc.h>
#include <pthread.h>

enum { THREADS = 4, ROUNDS = 100, COUNT = 64 };
#define USAGE (STORAGE_BUFFER | VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT)

static Words survivors[THREADS];
static pthread_barrier_t start;

/* Every object is used once, so that a tool has to know it. */
static void churn(VkDeviceMemory memory) {
    VkBuffer buffer = unbound_buffer(COUNT * 4, USAGE);
    OK(vkBindBufferMemory(kit.device, buffer, memory, 0));
    VkBufferView view = CREATE(BufferView, BUFFER_VIEW, .buffer = buffer, .format = VK_FORMAT_R32_UINT, .range = VK_WHOLE_SIZE);
    destroy(view);
    destroy(buffer);

    /* A driver may give equal objects the same handle, and the one must then outlive the other. */
    VkSampler twins[2] = {CREATE(Sampler, SAMPLER), CREATE(Sampler, SAMPLER)};
    destroy(twins[0]);
    VkDescriptorSetLayout layout = SET_LAYOUT(0, {0, VK_DESCRIPTOR_TYPE_SAMPLER, 1, SHADER_STAGES, &twins[1]});
    destroy(layout);
    destroy(twins[1]);
}

static void churn_commands(void) {
    VkCommandPool pool = command_pool();
    begin(command_buffer(pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY));
    destroy(pool);
}

static void *work(void *own) {
    Words *survivor = own;
    pthread_barrier_wait(&start);
    for (int round = 0; round < ROUNDS; round++) {
        if (round % 50 == 0) { /* seldom, since allocations are slow on hardware */
            destroy_buffer(survivor->buffer);
            survivor->buffer = mapped_buffer(COUNT * 4, USAGE);
            churn_commands();
        }
        churn(survivor->buffer.memory);
        VkBuffer replaced = survivor->buffer.handle;
        destroy(replaced);
        survivor->buffer.handle = unbound_buffer(COUNT * 4, USAGE);
        OK(vkBindBufferMemory(kit.device, survivor->buffer.handle, survivor->buffer.memory, 0));
    }
    write_words(*survivor, 0, COUNT, survivor - survivors);
    point_at_buffer(survivor->set, 0, survivor->buffer.handle);
    return NULL;
}

int main(int argc, char **argv) {
    read_options(argc, argv, NULL);
    /* With one arena, what one thread frees can be another's next allocation. */
    mallopt(M_ARENA_MAX, 1);
    open_instance();
    open_scene();
    pthread_barrier_init(&start, NULL, THREADS);
    for (int t = 0; t < THREADS; t++) survivors[t] = words_in(mapped_buffer(COUNT * 4, USAGE), COUNT);

    while (next_frame()) {
        pthread_t threads[THREADS];
        for (int t = 0; t < THREADS; t++) CHECK(!pthread_create(&threads[t], NULL, work, &survivors[t]));
        for (int t = 0; t < THREADS; t++) CHECK(!pthread_join(threads[t], NULL));
        VkCommandBuffer cb = begin_frame();
        show_all(cb, survivors, THREADS);
        end_frame(cb);
    }
    for (int t = 0; t < THREADS; t++) destroy_buffer(survivors[t].buffer);
    close_scene();
}
