/* Submits from three threads at once, to two queues where the family has two, and uses a second device meanwhile (not with
 * `--devices 1`). With two queues, one submit also waits for a signal that is submitted later to the other queue. A tool that
 * assumes one queue, one submitting thread or one device records a wrong order, mixes up objects, or hangs.
 * The order of calls differs from run to run; the pictures do not. */
#include "words.h"
#include <pthread.h>

enum { THREADS = 3, COUNT = 64, SUBMITS = 4 };

typedef struct { VkQueue handle; pthread_mutex_t lock; } Queue;
typedef struct { pthread_t thread; Words words; VkCommandBuffer commands[SUBMITS]; VkSemaphore progress; } Worker;

static Queue queues[2] = {{.lock = PTHREAD_MUTEX_INITIALIZER}, {.lock = PTHREAD_MUTEX_INITIALIZER}};
static Worker workers[THREADS];

/* Each submit goes to the other queue, and only the timeline keeps them in order. */
static void *work(void *own) {
    Worker *worker = own;
    for (uint32_t i = 0; i < SUBMITS; i++) {
        VkCommandBuffer cb = worker->commands[i];
        uint64_t done = (frame - 1) * SUBMITS + i;
        begin(cb);
        advance(cb, worker->words, step_all(worker->words, frame_colour(i) + (worker - workers)));
        OK(vkEndCommandBuffer(cb));
        Queue *queue = &queues[(i + (worker - workers)) % queue_count];
        pthread_mutex_lock(&queue->lock);
        submit_batch((Batch){queue->handle, {cb}, {{worker->progress, done}}, {{worker->progress, done + 1}}});
        pthread_mutex_unlock(&queue->lock);
    }
    return NULL;
}

static struct { Words words; VkCommandBuffer producer, consumer; VkSemaphore produced; } relay;

static void submit_relay(void) {
    VkCommandBuffer commands[] = {relay.producer, relay.consumer};
    for (int i = 0; i < 2; i++) {
        begin(commands[i]);
        advance(commands[i], relay.words, step_all(relay.words, frame + 100 * i));
        OK(vkEndCommandBuffer(commands[i]));
    }
    Batch producer = {queues[queue_count - 1].handle, {relay.producer}, .signals = {{relay.produced, frame}}};
    Batch consumer = {queues[0].handle, {relay.consumer}, .waits = {{relay.produced, frame}}};
    submit_batch(queue_count == 2 ? consumer : producer);
    submit_batch(queue_count == 2 ? producer : consumer);
}

/* The helpers work on one device at a time, so the other one waits here. */
static struct { typeof(kit) kit; typeof(scene) scene; VkCommandBuffer commands; } other_device;

static void switch_device(void) {
    typeof(other_device) current = {kit, scene, frame_commands};
    kit = other_device.kit;
    scene = other_device.scene;
    frame_commands = other_device.commands;
    other_device = current;
}

/* It draws a picture of its own, but leaves the marking of frames to the first device. */
static void start_second_device(Words words) {
    switch_device();
    VkCommandBuffer cb = begin_frame();
    advance(cb, words, step_all(words, frame));
    SHOW_ALL(cb, words);
    end_with_readback(cb);
    submit(cb);
    switch_device();
}

static void finish_second_device(Words words) {
    switch_device();
    wait_fence();
    check_picture(frame, kit.readback, expected);
    check_mapping(words);
    switch_device();
}

static void create_workers(void) {
    for (int t = 0; t < THREADS; t++) {
        workers[t] = (Worker){.words = device_words(COUNT), .progress = kept(timeline_semaphore())};
        VkCommandPool pool = kept(command_pool());
        for (int i = 0; i < SUBMITS; i++) workers[t].commands[i] = command_buffer(pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    }
}

int main(int argc, char **argv) {
    int devices = 2;
    read_options(argc, argv, (Option[]){{"--devices", &devices, 1, 2}, {0}});
    open_instance();
    NEED(v12.timelineSemaphore);
    queue_count = queue_family().queueCount > 1 ? 2 : 1;
    open_scene();
    for (uint32_t i = 0; i < queue_count; i++) vkGetDeviceQueue(kit.device, 0, i, &queues[i].handle);
    create_workers();
    relay = (typeof(relay)){device_words(COUNT), command_buffer(kit.pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY),
        command_buffer(kit.pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY), kept(timeline_semaphore())};
    Words carried = mapped_words(COUNT), on_second = {0};
    if (devices == 2) {
        other_device.kit = kit;
        switch_device();
        create_device(NULL);
        create_scene();
        on_second = mapped_words(COUNT);
        switch_device();
    }

    while (next_frame()) {
        if (devices == 2) start_second_device(on_second);
        for (int t = 0; t < THREADS; t++) CHECK(!pthread_create(&workers[t].thread, NULL, work, &workers[t]));
        for (int t = 0; t < THREADS; t++) CHECK(!pthread_join(workers[t].thread, NULL));
        submit_relay();
        if (devices == 2) finish_second_device(on_second);
        for (uint32_t i = 0; i < on_second.count; i++) write_word(carried, i, mapped(on_second)[i]);

        Batch last = {.commands = {begin_drawing()}};
        for (int t = 0; t < THREADS; t++) {
            show_words(frame_commands, workers[t].words, t * GRID, GRID);
            last.waits[t] = (Point){workers[t].progress, frame * SUBMITS};
        }
        show_words(frame_commands, relay.words, 12, 2);
        show_words(frame_commands, carried, 14, 2);
        vkCmdEndRenderPass(frame_commands);
        end_with_readback(frame_commands);
        finish_frame(last);
    }
    close_device();
    if (devices == 2) {
        switch_device();
        close_device();
    }
    close_instance();
}
