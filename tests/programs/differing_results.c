/* Acts on results that need not repeat. It asks for pipelines that may not be compiled and falls back if refused, and it learns
 * that a copy is done only by polling or by waiting for any of two, then overwrites the copy's source. A replay that takes its
 * own results lacks a pipeline, overwrites the source too early, or waits for the one that never comes.
 * The number of calls differs from run to run; the pictures do not. */
#include "words.h"

enum { FENCE_STATUS, FENCE_TIMEOUT, ANY_FENCE, EVENT_STATUS, QUERY_RESULT, TIMELINE_VALUE, TIMELINE_TIMEOUT, ANY_TIMELINE, WAYS };
enum { COUNT = 16, BALLAST_BYTES = 4 << 20 };

static Words source, copies, counters;
static Buffer ballast;
static VkFence fences[WAYS], never_fence;
static VkSemaphore gate, progress, never_timeline;
static VkEvent event;
static VkQueryPool timestamps;
static VkCommandBuffer commands[WAYS];
static uint64_t ticket;

static VkResult wait_for_timelines(VkSemaphoreWaitFlags flags, uint32_t count, uint64_t timeout) {
    return vkWaitSemaphores(kit.device, &(VkSemaphoreWaitInfo){S(SEMAPHORE_WAIT_INFO), NULL, flags,
        count, (VkSemaphore[]){progress, never_timeline}, (uint64_t[]){ticket, 1}}, timeout);
}

static int is_done(int way, uint64_t timeout) {
    uint64_t value;
    VkResult result = VK_NOT_READY;
    switch (way) {
    case FENCE_STATUS: result = vkGetFenceStatus(kit.device, fences[way]); break;
    case FENCE_TIMEOUT: result = vkWaitForFences(kit.device, 1, &fences[way], VK_TRUE, timeout); break;
    case ANY_FENCE: result = vkWaitForFences(kit.device, 2, (VkFence[]){never_fence, fences[way]}, VK_FALSE, timeout); break;
    case EVENT_STATUS: result = vkGetEventStatus(kit.device, event); break;
    case QUERY_RESULT: result = vkGetQueryPoolResults(kit.device, timestamps, 0, 1, 8, &value, 8, VK_QUERY_RESULT_64_BIT); break;
    case TIMELINE_TIMEOUT: result = wait_for_timelines(0, 1, timeout); break;
    case ANY_TIMELINE: result = wait_for_timelines(VK_SEMAPHORE_WAIT_ANY_BIT, 2, timeout); break;
    case TIMELINE_VALUE:
        OK(vkGetSemaphoreCounterValue(kit.device, progress, &value));
        return value >= ticket;
    }
    OK(result);
    return result == VK_SUCCESS || result == VK_EVENT_SET;
}

static int poll(int way) {
    if (is_done(way, 100000)) return 1;
    nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL); /* keeps captures small */
    return 0;
}

static void copy_and_poll(int way) {
    VkCommandBuffer cb = commands[way];
    write_words(source, 0, COUNT, way);
    begin(cb);
    barrier(cb);
    vkCmdFillBuffer(cb, ballast.handle, 0, VK_WHOLE_SIZE, frame); /* delays the copy, so that a replay that does not wait loses */
    copy_words(cb, source, copies, way * COUNT);
    if (way == EVENT_STATUS) vkCmdSetEvent(cb, event, ALL_STAGES);
    if (way == QUERY_RESULT) vkCmdWriteTimestamp(cb, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timestamps, 0);
    OK(vkEndCommandBuffer(cb));
    ticket++;
    submit_batch((Batch){.commands = {cb}, .waits = {{gate, ticket}}, .signals = {{progress, ticket}}, .fence = fences[way]});
    /* The gate is shut, so the first answer is no. Lavapipe drains the queue to answer for a query, which would never end. */
    if (way != QUERY_RESULT) CHECK(!is_done(way, 0));
    signal_from_host(gate, ticket);
    SPIN_UNTIL(poll(way));
    write_words(source, 0, COUNT, 99);
}

/* Asks for three variants at once. Each may come back null, and is then compiled after all. */
static void advance_with_cached_pipelines(VkCommandBuffer cb, VkPipelineCache cache, VkPipeline pipelines[3]) {
    uint32_t extras[3] = {1, 1000 + frame, 1000 + frame - 1}; /* seen often, never, and once */
    VkSpecializationMapEntry entry = {0, 0, 4};
    VkSpecializationInfo constants[3];
    VkComputePipelineCreateInfo infos[3];
    for (int i = 0; i < 3; i++) {
        constants[i] = (VkSpecializationInfo){1, &entry, 4, &extras[i]};
        infos[i] = describe_compute(scene.layout, scene.advance_compute);
        infos[i].stage.pSpecializationInfo = &constants[i];
        infos[i].flags = VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;
    }
    if (frame % 2) infos[1].flags |= VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT;
    OK(vkCreateComputePipelines(kit.device, cache, 3, infos, NULL, pipelines));
    for (int i = 0; i < 3; i++) {
        infos[i].flags = 0;
        if (!pipelines[i]) OK(vkCreateComputePipelines(kit.device, cache, 1, &infos[i], NULL, &pipelines[i]));
        vkCmdBindPipeline(cb, VK_PIPELINE_BIND_POINT_COMPUTE, pipelines[i]);
        vkCmdBindDescriptorSets(cb, VK_PIPELINE_BIND_POINT_COMPUTE, scene.layout, 0, 1, &counters.set, 0, NULL);
        dispatch_step(cb, scene.layout, step_all(counters, 0));
        model_step(counters, step_all(counters, extras[i]));
    }
}

/* As if the program had saved its cache and started again. The data means nothing to another driver. */
static VkPipelineCache reload_cache(VkPipelineCache old) {
    size_t size;
    OK(vkGetPipelineCacheData(kit.device, old, &size, NULL));
    void *data = malloc(size);
    OK(vkGetPipelineCacheData(kit.device, old, &size, data));
    destroy(old);
    VkPipelineCache cache = CREATE(PipelineCache, PIPELINE_CACHE, .initialDataSize = size, .pInitialData = data);
    free(data);
    return cache;
}

int main(int argc, char **argv) {
    read_options(argc, argv, NULL);
    open_instance();
    NEED(v12.timelineSemaphore);
    NEED(v12.hostQueryReset);
    NEED(v13.pipelineCreationCacheControl);
    if (!queue_family().timestampValidBits) quit(UNSUPPORTED, "the driver lacks timestamps");
    open_scene();
    source = mapped_words(COUNT);
    copies = device_words(WAYS * COUNT);
    counters = device_words(64);
    ballast = kept_buffer(device_buffer(BALLAST_BYTES, TRANSFER_BUFFER));
    for (int way = 0; way < WAYS; way++) {
        fences[way] = kept(CREATE(Fence, FENCE));
        commands[way] = command_buffer(kit.pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    }
    never_fence = kept(CREATE(Fence, FENCE));
    gate = kept(timeline_semaphore());
    progress = kept(timeline_semaphore());
    never_timeline = kept(timeline_semaphore());
    event = kept(CREATE(Event, EVENT));
    timestamps = kept(CREATE(QueryPool, QUERY_POOL, .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = 1));
    VkPipelineCache cache = CREATE(PipelineCache, PIPELINE_CACHE);

    while (next_frame()) {
        OK(vkResetEvent(kit.device, event));
        vkResetQueryPool(kit.device, timestamps, 0, 1);
        for (int way = 0; way < WAYS; way++) copy_and_poll(way);
        if (frame % 3 == 0) cache = reload_cache(cache);

        VkPipeline pipelines[3] = {0};
        VkCommandBuffer cb = begin_frame();
        advance_with_cached_pipelines(cb, cache, pipelines);
        SHOW_ALL(cb, copies, counters);
        end_frame(cb);
        for (int i = 0; i < 3; i++) destroy(pipelines[i]);
        for (int way = 0; way < WAYS; way++) wait_and_reset(fences[way]);
    }
    destroy(cache);
    close_scene();
}
