#include "task/workers/ready_queue.h"

#include "task/workers/workers.h"

#include <errno.h>

static struct queue {
    _Alignas(64) pthread_mutex_t lock; /* also for choosing a worker, who then takes nothing else */
    struct bundle *top;
    int count; /* like the seconds, also of the bundles that are expected */
    double seconds;
} queues[MOST_DEVICES];
static bool is_in_use;

/* ---- Order. Of equal priorities the oldest goes first. Data is then used while it is at hand, and
 * parcels are freed before more are made. */

static bool goes_before(const struct bundle *a, const struct bundle *b) {
    const int ours = a->first->priority, theirs = b->first->priority;
    return ours != theirs ? ours > theirs : a->number < b->number;
}

/* StarPU has one int for both, so only the usual priority is ordered by age. */
int ready_queue_priority(const struct bundle *bundle) {
    enum { AGES = 1 << 30 };
    const int priority = bundle->first->priority;
    if (priority > 0) return priority;
    return priority ? (int)most_of(priority, 1 - AGES) - AGES : -(int)(bundle->number % AGES);
}

/* Of two skew heaps. */
static struct bundle *merged(struct bundle *a, struct bundle *b) {
    struct bundle *top = NULL, **link = &top;
    while (a && b) {
        struct bundle *first = goes_before(a, b) ? a : b;
        b = first == a ? b : a;
        a = first->queued[1];
        first->queued[1] = first->queued[0];
        *link = first;
        link = &first->queued[0];
    }
    *link = a ? a : b;
    return top;
}

/* ---- Choosing */

static void give(struct bundle *bundle, struct worker *worker) {
    bundle->worker = worker;
    worker_assign(worker, bundle->seconds);
}

/* StarPU prefetches for a bundle that has a worker, and cannot evict a tile that it is to fetch
 * from. Two full GPUs would then wait for each other. So only some bytes may be due from other
 * GPUs, and further bundles wait in the queue, where nothing is prefetched. */
static _Atomic int64_t crossing_bytes;

static bool may_prefetch(struct bundle *bundle) {
    const struct device *device = bundle->first->device;
    if (!is_in_use || !bundle->fetching || !device->info.is_gpu || local_gpu_count() < 2)
        return true;
    int64_t bytes = 0, most = INT64_MAX;
    for (const struct task *task = bundle->first; task; task = task->next) EACH_USE(use, task) {
            const struct device *source =
                use_needs_values(use) ? tile_source_for(use->tile, device) : NULL;
            if (!source || source == device || !source->info.is_gpu) continue;
            bytes += use->tile->planned_bytes;
            most = least_of(most, source->capacity / 8);
        }
    if (atomic_fetch_add(&crossing_bytes, bytes) + bytes <= most) bundle->crossing_bytes = bytes;
    crossing_bytes -= bytes - bundle->crossing_bytes;
    return bundle->crossing_bytes == bytes;
}

static bool suits_any_core(const struct bundle *bundle) {
    return !bundle->first->device->info.is_gpu && !bundle->for_leader && !bundle->most_workers;
}

static void count_in(struct queue *queue, const struct bundle *bundle) {
    queue->seconds = (queue->count++ ? queue->seconds : 0) + bundle->seconds;
}

void ready_queue_expect(struct bundle *bundle) {
    struct queue *queue = &queues[bundle->first->device->slot];
    if (!is_in_use || !suits_any_core(bundle)) return;
    bundle->is_expected = true;
    pthread_mutex_lock(&queue->lock);
    count_in(queue, bundle);
    pthread_mutex_unlock(&queue->lock);
}

void ready_queue_admit(struct bundle *bundle) {
    const struct device *device = bundle->first->device;
    struct queue *queue = &queues[device->slot];
    const bool may_queue = is_in_use && suits_any_core(bundle);
    bundle->worker = NULL;
    if (may_queue ? !task_is_codelet(bundle->first) : may_prefetch(bundle)) {
        if (may_queue) pthread_mutex_lock(&queue->lock);
        struct worker *worker = bundle->for_leader
                                    ? worker_leading(device)
                                    : worker_least_loaded(device, bundle->most_workers);
        if (!may_queue || (!worker->load && !queue->top)) give(bundle, worker);
        if (may_queue) pthread_mutex_unlock(&queue->lock);
    }
    bundle->starpu->execute_on_a_specific_worker = bundle->worker != NULL;
    if (bundle->worker) bundle->starpu->workerid = (unsigned)bundle->worker->id;
}

double ready_queue_delay(const struct device *device) {
    struct queue *queue = &queues[device->slot];
    if (!is_in_use) return workers_delay(device, 0, 0);
    pthread_mutex_lock(&queue->lock); /* or a bundle that is being taken would count twice */
    const double delay = workers_delay(device, queue->count, queue->count ? queue->seconds : 0);
    pthread_mutex_unlock(&queue->lock);
    return delay;
}

void ready_queue_note_start(const struct bundle *bundle) {
    if (bundle->crossing_bytes) crossing_bytes -= bundle->crossing_bytes;
    workers_note_queued(bundle->first->device, 0);
}

/* ---- The policy */

/* A task that the program has given to StarPU itself. */
static int push_foreign(struct starpu_task *task) {
    for (unsigned id = 0; id < starpu_worker_get_count(); id++)
        if (starpu_worker_can_execute_task_first_impl(id, task, NULL))
            return starpu_push_local_task((int)id, task, 0);
    return -ENODEV;
}

static int push(struct starpu_task *task) {
    if (!task->cl->name || strcmp(task->cl->name, BUNDLE_CODELET) != 0) return push_foreign(task);
    struct bundle *bundle = task->cl_arg;
    const struct device *device = bundle->first->device;
    struct queue *queue = &queues[device->slot];
    bundle->queued[0] = bundle->queued[1] = NULL;
    starpu_push_task_end(task);
    pthread_mutex_lock(&queue->lock);
    if (!bundle->is_expected) count_in(queue, bundle);
    queue->top = merged(queue->top, bundle);
    pthread_mutex_unlock(&queue->lock);
    workers_note_queued(device, 1);
    return 0;
}

static struct starpu_task *pop(unsigned context) {
    (void)context;
    struct worker *worker = worker_that_may_take();
    if (!worker) return NULL;
    struct queue *queue = &queues[worker->device->slot];
    pthread_mutex_lock(&queue->lock);
    struct bundle *bundle = worker->load ? NULL : queue->top;
    if (bundle) {
        queue->top = merged(bundle->queued[0], bundle->queued[1]);
        queue->count--;
        queue->seconds -= bundle->seconds;
        give(bundle, worker);
        workers_note_queued(worker->device, -1);
    }
    pthread_mutex_unlock(&queue->lock);
    return bundle ? bundle->starpu : NULL;
}

static void start(unsigned context) {
    (void)context;
    for (int i = 0; i < MOST_DEVICES; i++)
        queues[i] = (struct queue){.lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP};
    is_in_use = true;
}

static void stop(unsigned context) {
    (void)context;
    is_in_use = false;
}

struct starpu_sched_policy ready_queue_policy = {
    .init_sched = start,
    .deinit_sched = stop,
    .push_task = push,
    .pop_task = pop,
    .policy_name = "pleiad",
    .policy_description = "a queue for each host memory, by priority and then by age",
    .worker_type = STARPU_WORKER_LIST};
