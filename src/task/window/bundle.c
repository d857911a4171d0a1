#include "task/window/bundle.h"

#include "base/activity.h"
#include "base/fault.h"
#include "base/float_state.h"
#include "base/ordering.h"
#include "base/threads.h"
#include "device/counters.h"
#include "device/gpu.h"
#include "device/pool.h"
#include "future/throttle.h"
#include "task/window/bundle_gpu.h"
#include "task/window/leasing.h"
#include "task/workers/ready_queue.h"
#include "task/workers/workers.h"

#include <omp.h>
#include <stdlib.h>

struct recycler task_recycler = {.bytes = 2560};
static _Atomic int64_t pending, pending_long;
static int64_t submitted;

bool bundles_are_pending(void) { return pending; }
bool bundles_are_long(void) { return pending_long; }
int64_t bundles_ended(void) { return submitted - pending; }

/* ---- Running */

/* A plan that failed has no numbers, and its mark keeps the kernel from running. */
static void cut_out(struct use *use, pld_tile *part) {
    const struct cutout *cutout = &use->cutout;
    const bool has_failed = cutout->plan->marks.count, is_by_size = cutout->count_at < 0;
    const int64_t *plan =
        has_failed || is_by_size ? NULL : (int64_t *)tile_current(cutout->plan, device_main_host());
    const int64_t row_bytes = part->columns * (int64_t)type_size(part->type);
    part->rows = plan ? plan[cutout->count_at] : 0;
    if (is_by_size && !has_failed) part->rows = cutout->plan->bytes / -cutout->count_at;
    if (cutout->first_at >= 0 && plan) use->offset += plan[cutout->first_at] * row_bytes;
    if (use->writes) tile_resize(use->tile, part->rows * row_bytes);
}

static bool lacks_values(const struct bundle *bundle) {
    const struct starpu_task *starpu = bundle->starpu;
    int valid = 1;
    for (int i = 0; i < starpu->nbuffers && valid; i++)
        if (STARPU_TASK_GET_MODE(starpu, i) & STARPU_R)
            starpu_data_query_status(STARPU_TASK_GET_HANDLE(starpu, i),
                                     (int)bundle->first->device->node, NULL, &valid, NULL);
    return !valid;
}

/* StarPU calls this when the dependencies are met, before it queues the task. */
static void become_ready(void *argument) {
    struct bundle *bundle = argument;
    ordering_note_start();
    struct task *first = bundle->first;
    activity_begin(ACTIVITY_WORK);
    for (int i = 0; i < first->count; i++)
        if (first->uses[i].cutout.plan) cut_out(&first->uses[i], &first->tiles[i]);
    if (task_is_codelet(first)) roaming_choose(bundle);
    bundle->fetching = local_count() > 1 && lacks_values(bundle);
    if (bundle->fetching) workers_note_fetching(1);
    ready_queue_admit(bundle);
}

static void run_units(struct bundle *bundle) {
    struct worker *worker = bundle->worker;
    const struct device *device = bundle->first->device;
    const struct site site = {worker->stream, worker->workspace,
                              bundle->arena
                                  ? tile_open(bundle->arena, device, false, worker->stream, NULL)
                                  : worker_arena(worker),
                              worker_next_report(worker)};
    for (struct task *task = bundle->first; task; task = task->next)
        task->is_struck = task->kernel && !task->kernel->is_transfer && fault_strikes(FAULT_LAUNCH);

    const int threads = omp_get_max_threads();
    if (device->info.is_gpu)
        bundle_run_on_gpu(bundle, &site);
    else
        for (struct task *unit = bundle->first; unit; unit = unit_after(unit))
            unit_run(unit, &site);
    omp_set_num_threads(threads);

    int kernels = 0;
    for (const struct task *task = bundle->first; task; task = task->next)
        kernels += task->outcome != SKIPPED && !task->is_struck && task->kernel &&
                   !task->kernel->is_transfer;
    if (kernels) counters_add(device->info.is_gpu ? COUNT_GPU_TASKS : COUNT_CPU_TASKS, 1);
    counters_add(COUNT_KERNELS, kernels);
}

static bool may_run_users_code(const struct bundle *bundle) {
    const struct task *task = bundle->first;
    while (task && !task_may_run_users_code(task)) task = task->next;
    return task != NULL;
}

static void run(void *buffers[], void *argument) {
    (void)buffers;
    struct bundle *bundle = argument;
    const struct float_state floats = float_state_enter();
    worker_begin_task(bundle->worker, bundle->threads, may_run_users_code(bundle));
    if (bundle->fetching) workers_note_fetching(-1);
    ready_queue_note_start(bundle);
    pool_note_running(bundle->first->device, 1);
    roaming_note_start(bundle);
    run_units(bundle);
    worker_end_task(bundle->worker);
    float_state_leave(floats);
}

/* Only the last task may report, and only now is that known. */
static void finish_tasks(struct bundle *bundle) {
    for (struct task *task = bundle->first; task; task = task->next) {
        if (task_may_report(task)) task_settle(task);
        const bool holds = task_is_codelet(task); /* is_over may free the kernel */
        if (task->kernel && task->kernel->is_over) task->kernel->is_over(task->argument);
        if (task->observer) task->observer->over(task->observer);
        if (holds) hold_set_end();
    }
}

static void bundle_end(struct bundle *bundle) {
    enum { AT_ONCE = 64 };
    struct operation *operations[AT_ONCE];
    void *blocks[AT_ONCE];
    int count = 0, block_count = 0;
    struct tile *locals = bundle->locals;
    for (struct task *task = bundle->first, *next; task; task = next) {
        next = task->next;
        operations[count++] = task->operation;
        free(task->pass);
        if (task->is_recycled)
            blocks[block_count++] = task;
        else
            free(task);
        if (next && count < AT_ONCE) continue;
        recycler_give(&task_recycler, block_count, blocks);
        operations_release(count, operations);
        count = block_count = 0;
    }
    for (struct tile *next; locals; locals = next) {
        next = locals->windowed.next;
        tile_destroy(locals);
    }
}

/* StarPU calls this when the kernels are over, before it releases the tasks that depend on them. */
static void conclude(void *argument) {
    struct bundle *bundle = argument;
    roaming_note_end(bundle);
    finish_tasks(bundle);
    pool_note_running(bundle->first->device, -1);
    worker_discharge(bundle->worker, bundle->seconds);
    leasing_end(bundle->first);
    ordering_note_end();
    activity_end(ACTIVITY_WORK);
    if (bundle->throttled_count) throttle_add(THROTTLE_TASKS, -bundle->throttled_count);
    if (bundle->is_long) pending_long--;
    pending--;
    bundle_end(bundle);
}

static struct starpu_codelet codelet = {
    .name = BUNDLE_CODELET,
    .cpu_funcs = {run},
#ifdef HAVE_CUDA
    .cuda_funcs = {run},
    .cuda_flags = {STARPU_CUDA_ASYNC},
#endif
    .nbuffers = STARPU_VARIABLE_NBUFFERS,
};

/* ---- Submitting */

/* A tile may be many operands, but is one buffer of the StarPU task. It is only written if its
 * first task needs none of its values; and StarPU aborts on reading what was never written. */
static void add_buffers(struct starpu_task *starpu, const struct bundle *bundle) {
    starpu_data_handle_t *handles = starpu->dyn_handles ? starpu->dyn_handles : starpu->handles;
    enum starpu_data_access_mode *modes = starpu->dyn_modes ? starpu->dyn_modes : starpu->modes;
    const bool could_lease = leasing_suits(bundle->first);
    for (const struct task *task = bundle->first; task; task = task->next) {
        const int known = starpu->nbuffers;
        EACH_USE(use, task) {
            if (use->tile->windowed.is_local) continue;
            int *index = &use->tile->windowed.buffer;
            if (*index >= starpu->nbuffers || handles[*index] != use->tile->handle) {
                *index = starpu->nbuffers++;
                const int run = use->tile->lease ? 0 : use->tile->codelet_run;
                tile_note_task(use->tile, use->changes);
                handles[*index] = tile_handle(use->tile);
                if (could_lease) use->tile->codelet_run = (int)least_of(run + 1, INT16_MAX);
                modes[*index] = STARPU_NONE;
            }
            if (*index >= known && use_needs_values(use) && !use->is_new) modes[*index] |= STARPU_R;
            if (use->changes) modes[*index] |= STARPU_W;
        }
    }
    if (!bundle->arena) return;
    handles[starpu->nbuffers] = tile_handle(bundle->arena);
    modes[starpu->nbuffers++] = STARPU_SCRATCH;
}

static void log_unit(struct task *first, struct trace_names *of_bundle) {
    const struct task *end = unit_after(first);
    struct trace_names names = {0};
    for (const struct task *task = first; task != end; task = task->next) {
        const char *detail = task->purpose ? task->purpose : task_function(task);
        trace_names_add(&names, task->call, detail);
        trace_names_add(of_bundle, task->call, detail);
    }
    first->traced_step = trace_step(&first->note, &names);
    for (const struct task *task = first; task != end; task = task->next)
        EACH_USE(use, task) trace_use(&use->tile->traced, use->changes);
}

static void name_for_trace(struct starpu_task *starpu, struct task *first) {
    struct trace_names names = {0};
    for (struct task *unit = first; unit; unit = unit_after(unit)) log_unit(unit, &names);
    starpu->name = trace_task_name(&first->note, &names, first->call);
    starpu->tag_id = (starpu_tag_t)first->traced_step;
}

static void count_in(struct bundle *bundle) {
    bundle->number = (uint64_t)++submitted;
    for (const struct task *task = bundle->first; task; task = task->next) {
        bundle->throttled_count += task->is_throttled;
        bundle->is_long |= task->needs.seconds > BRIEF_SECONDS;
    }
    if (bundle->throttled_count) throttle_add(THROTTLE_TASKS, bundle->throttled_count);
    if (bundle->is_long) pending_long++;
    pending++;
}

static struct starpu_task *new_starpu_task(struct bundle *bundle) {
    struct starpu_task *starpu = bundle->starpu = starpu_task_create();
    starpu->cl = &codelet;
    starpu->name = bundle->first->call;
    starpu->cl_arg = starpu->prologue_callback_arg = starpu->epilogue_callback_arg = bundle;
    starpu->prologue_callback_func = become_ready;
    starpu->epilogue_callback_func = conclude;
    starpu->priority = ready_queue_priority(bundle);
    starpu->execute_on_a_specific_worker = 1; /* until it is ready, and ready_queue_admit decides */
    starpu->workerid = (unsigned)worker_leading(bundle->first->device)->id;
    for (const struct task *task = bundle->first; task; task = task->next)
        starpu->flops += task->flops;
    return starpu;
}

/* This fails only if no worker can run the task, and it names one that can. */
static void give_to_starpu(struct starpu_task *starpu) {
    ordering_note_end();
    const int refused = starpu_task_submit(starpu);
    STARPU_ASSERT(!refused);
}

static void submit_with(struct bundle *bundle, void *handles, void *modes) {
    count_in(bundle);
    struct starpu_task *starpu = new_starpu_task(bundle);
    starpu->dyn_handles = handles, starpu->dyn_modes = modes;
    add_buffers(starpu, bundle);
    if (trace_is_on()) name_for_trace(starpu, bundle->first);
    struct tile *arena = bundle->arena;
    give_to_starpu(starpu);
    if (arena) tile_release(arena);
}

static void submit_without_data(struct bundle *bundle) { give_to_starpu(new_starpu_task(bundle)); }

void bundle_submit_alone(struct task *task) {
    free(task->pass);
    task->next = NULL, task->pass = NULL;
    task->unit_length = 1, task->unit_threads = task->needs.threads, task->lane = 0;
    task->scratch_at = task->scratch ? 0 : -1;
    task->bundle = (struct bundle){task,
                                   .seconds = task->needs.seconds,
                                   .threads = task->needs.threads,
                                   .most_workers = task->most_workers,
                                   .for_leader = task->for_leader,
                                   .arena = task->scratch};
    if (!leasing_prepare(task)) {
        submit_with(&task->bundle, task->handles, task->modes);
        return;
    }
    free(task->handles), free(task->modes);
    count_in(&task->bundle);
    leasing_claim(task, submit_without_data);
}

static void submit_one_by_one(struct bundle *bundle) {
    struct tile *locals = bundle->locals;
    for (struct tile *tile = locals; tile; tile = tile->windowed.next)
        tile->windowed.is_local = false;
    for (struct task *task = bundle->first, *next; task; task = next) {
        next = task->next;
        bundle_submit_alone(task);
    }
    tiles_release(locals);
}

static void drop_own_means(struct bundle *bundle) {
    for (struct task *task = bundle->first; task; task = task->next) {
        if (task->scratch) tile_destroy(task->scratch);
        if (task->handles) free(task->handles), free(task->modes);
    }
}

void bundle_submit(struct bundle *bundle) {
    if (!bundle->first->next) {
        submit_one_by_one(bundle);
        return;
    }
    const int64_t bytes = bundle->arena_bytes;
    const size_t most = (size_t)bundle->tile_count + 1;
    const bool has_many = most > STARPU_NMAXBUFS, is_large = bytes > WORKER_ARENA_BYTES;
    void *handles = has_many ? malloc(most * sizeof(starpu_data_handle_t)) : NULL;
    void *modes = has_many ? malloc(most * sizeof(enum starpu_data_access_mode)) : NULL;
    if (is_large) bundle->arena = tile_new((struct tile_shape){bytes, 1, bytes}, NULL, NULL);
    if ((!has_many || (handles && modes)) && (!is_large || bundle->arena)) {
        drop_own_means(bundle);
        submit_with(bundle, handles, modes);
        return;
    }
    free(handles), free(modes);
    if (bundle->arena) tile_destroy(bundle->arena);
    submit_one_by_one(bundle);
}

/* ---- On the caller's thread */

#define HANDING_SECONDS 0.6e-6

/* For which other threads' calls may have to wait. A GPU's worker takes the longest to wake. */
#define SHORT_SECONDS 200e-6
#define SHORT_SECONDS_ON_GPUS 1e-3

static bool needs_no_worker(const struct bundle *bundle) {
    const bool on_gpu = bundle->first->device->info.is_gpu;
    if (pending || !hold_sets_are_over() ||
        bundle->seconds > (on_gpu ? SHORT_SECONDS_ON_GPUS : SHORT_SECONDS) || bundle->threads > 1 ||
        bundle->arena_bytes > WORKER_ARENA_BYTES || trace_is_on() || may_run_users_code(bundle))
        return false;
    for (const struct task *task = bundle->first; task; task = task->next) {
        if (task->is_alone || task->must_fetch || task->observer) return false;
        EACH_USE(use, task) {
            if (!use->tile->windowed.is_local &&
                !tile_is_settled_at(use->tile, task->device, use->changes))
                return false;
        }
    }
    return true;
}

/* No worker is running, so the leader's workspace and stream are free. */
bool bundle_run_here(struct bundle *bundle, bool waits) {
    const struct device *device = bundle->first->device;
    if (!waits && (device->info.is_gpu || bundle->seconds > bundle->unit_count * HANDING_SECONDS))
        return false;
    if (!needs_no_worker(bundle) || !thread_may_run_kernels()) return false;
    if (device->info.is_gpu && !gpu_visit_begin(device->info.cuda_ordinal)) return false;
    bundle->worker = worker_leading(device);
    counters_add(COUNT_RUN_BY_CALLERS, 1);
    drop_own_means(bundle);
    run_units(bundle);
    if (device->info.is_gpu) worker_alert(bundle->worker);
    const char *why = device->info.is_gpu ? gpu_visit_end(bundle->worker->stream) : NULL;
    for (struct task *task = bundle->first; task && why; task = task->next) {
        operation_fail_on(task->operation, PLD_E_EXECUTION, "a kernel", device->index,
                          device->info.name, why);
        task->outcome = BROKE;
        task_settle(task);
    }
    finish_tasks(bundle);
    bundle_end(bundle);
    return true;
}

void bundle_run_in_turn(struct task *first) {
    struct bundle *bundle = &first->bundle;
    *bundle = (struct bundle){first, .worker = worker_leading(first->device)};
    for (struct task *task = first; task; task = task->next)
        task->unit_length = task->unit_threads = 1, task->scratch_at = -1;
    counters_add(COUNT_RUN_BY_CALLERS, 1);
    drop_own_means(bundle);
    run_units(bundle);
    finish_tasks(bundle);
    bundle_end(bundle);
}
