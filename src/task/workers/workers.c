#include "task/workers/workers.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/float_state.h"
#include "base/pause.h"
#include "base/threads.h"
#include "codelets/common/kernel.h"
#include "device/gpu.h"
#include "device/pages.h"
#include "device/pool.h"
#include "net/cluster.h"
#include "task/window/repeats.h"

#include <math.h>
#include <omp.h>
#include <starpu.h>

enum { REPORTS = 16 }; /* more than StarPU's pipeline holds tasks, and two cache lines */
enum { REPORT_BYTES = STARPU_NMAXWORKERS * REPORTS * sizeof(int64_t) };
enum { WORKSPACE_BYTES = KERNEL_CHEAP_SCRATCH + KERNEL_TICKET_BYTES + WORKER_ARENA_BYTES };
enum { WAKING_NANOSECONDS = 40000 };

/* A sleep lasts as long as the idleness so far, so work that rang no bell is found in time. */
#define LONGEST_SLEEP_SECONDS 0.5
#define TRIM_AFTER_SECONDS 2.0

/* The user's own code may never return, and may be why the program exits. */
#define EXIT_PATIENCE_SECONDS 3.0

static struct worker workers[STARPU_NMAXWORKERS];
static struct worker *leaders[MOST_DEVICES];
static int worker_count;
static atomic_int hook = -1;
static int64_t *reports;
static bool reports_pinned;
static atomic_int fetching;
static struct { _Alignas(64) atomic_int count; } queued[MOST_DEVICES];
static atomic_bool is_started, roused;

struct worker *worker_leading(const struct device *device) {
    return leaders[device->slot];
}

static bool is_leader(const struct worker *worker) {
    return worker->device && worker_leading(worker->device) == worker;
}

/* Of the queued bundles, those for which no worker but the leader is idle. */
static int count_untaken(const struct device *device) {
    int count = queued[device->slot].count;
    for (int i = worker_leading(device)->id + 1; i < worker_count && count > 0; i++)
        count -= workers[i].device == device && !workers[i].load;
    return count;
}

static bool is_needed(const struct worker *worker) {
    return worker->load || (fetching && is_leader(worker)) || roused ||
           (worker->device && queued[worker->device->slot].count > 0 && !is_leader(worker)) ||
           (is_leader(worker) && count_untaken(worker->device) > 0);
}

static void ring(struct worker *worker) {
    if (worker->asleep && atomic_exchange(&worker->asleep, false)) sem_post(&worker->bell);
}

/* The thread that exits sets the pause and then looks at is_busy, so one sees the other. */
static void become_busy(struct worker *worker) {
    for (;;) {
        if (!worker->is_busy) worker->is_busy = true;
        if (!pause_is_on()) return;
        worker->is_busy = false;
        pause_await_end();
    }
}

/* Each turn of StarPU's loop takes locks that all workers share, so one that polls through it slows
 * the others. Only leaders need to, for the data that they move. The rest wait to be chosen. */
static bool polls_by_itself(struct worker *worker) {
    for (const double end = clock_now() + POLL_SECONDS; clock_now() < end && !pause_is_on();) {
        if (worker->load || worker->is_alerted || roused) return true;
        if (in_cluster()) sched_yield();
        spin_gently();
    }
    return false;
}

/* StarPU calls this in each turn of a worker's loop. Its idle hook would miss the GPUs' workers. */
static unsigned sleep_if_idle(void *unused) {
    (void)unused;
    const int id = starpu_worker_get_id();
    if (id < 0) return 1;
    struct worker *worker = &workers[id];
    become_busy(worker);
    if (is_needed(worker) || (worker->is_alerted && atomic_exchange(&worker->is_alerted, false))) {
        worker->idle_since = 0;
        return 1;
    }
    const double now = clock_now();
    if (!worker->idle_since) worker->idle_since = now;
    const double idle = now - worker->idle_since;
    if (!idle && !is_leader(worker) && polls_by_itself(worker)) {
        worker->is_alerted = false;
        worker->idle_since = 0;
    }
    if (idle < (worker->device && worker->device->info.is_gpu ? GPU_POLL_SECONDS : POLL_SECONDS)) {
        if (in_cluster()) sched_yield();
        return 1;
    }
    if (idle > TRIM_AFTER_SECONDS && is_leader(worker)) pool_trim(worker->device);

    const double until = now + fmin(1e-3 + idle, LONGEST_SLEEP_SECONDS);
    worker->asleep = true;
    worker->is_busy = false;
    if (!is_needed(worker)) take_until(&worker->bell, until);
    worker->asleep = false;
    become_busy(worker);
    return 1;
}

struct worker *worker_least_loaded(const struct device *device, int among) {
    struct worker *best = worker_leading(device);
    int64_t least = INT64_MAX;
    for (int i = best->id; i < worker_count && least; i++) {
        if (workers[i].device != device) continue;
        const int64_t wait = workers[i].load + (workers[i].asleep ? WAKING_NANOSECONDS : 0);
        if (wait < least) best = &workers[i], least = wait;
        if (!--among) break;
    }
    return best;
}

static int64_t nanoseconds(double seconds) { return 1 + (int64_t)(1e9 * fmin(seconds, 1e3)); }

void worker_assign(struct worker *worker, double seconds) {
    worker->load += nanoseconds(seconds);
    ring(worker);
}

void worker_discharge(struct worker *worker, double seconds) {
    worker->load -= nanoseconds(seconds);
    worker->idle_since = 0;
}

void workers_note_queued(const struct device *host, int change) {
    atomic_int *count = &queued[host->slot].count;
    int wanted = change ? atomic_fetch_add(count, change) + change : atomic_load(count);
    struct worker *leader = worker_leading(host);
    for (int asleep = false; asleep <= true && change >= 0; asleep++)
        for (struct worker *at = leader + 1; at < workers + worker_count && wanted > 0; at++) {
            if (at->device != host || at->load || at->asleep != asleep) continue;
            worker_alert(at);
            wanted--;
        }
    if (wanted > 0 && change >= 0) ring(leader);
#ifndef STARPU_NON_BLOCKING_DRIVERS
    if (change > 0) starpu_wake_all_blocked_workers();
#endif
}

struct worker *worker_that_may_take(void) {
    if (!is_started) return NULL;
    struct worker *worker = &workers[starpu_worker_get_id()];
    const struct device *device = worker->device;
    if (!device || queued[device->slot].count <= 0) return NULL;
    return !is_leader(worker) || count_untaken(device) > 0 ? worker : NULL;
}

double workers_delay(const struct device *device, int queued_count, double queued_seconds) {
    double seconds = queued_seconds;
    int count = 0, idle = -queued_count;
    for (const struct worker *at = workers; at < workers + worker_count; at++) {
        if (at->device != device) continue;
        seconds += 1e-9 * (double)at->load;
        idle += !at->load;
        count++;
    }
    return idle > 0 ? 0 : seconds / count;
}

void worker_alert(struct worker *worker) {
    worker->is_alerted = true;
    ring(worker);
}

void worker_begin_task(struct worker *worker, int threads, bool may_run_users_code) {
    become_busy(worker);
    worker->runs_users_code = may_run_users_code;
    if (threads > 1) team_unbind(threads);
}

/* Between tasks, only workers with the hook can be paused. */
void worker_end_task(struct worker *worker) {
    pause_stay_first();
    worker->runs_users_code = false;
    if (hook < 0) worker->is_busy = false;
}

/* The other threads of a team cannot be told from those of the program's own parallel regions. */
bool workers_include_this_thread(void) {
    bool includes = starpu_worker_get_id() >= 0;
    for (int i = 0; i < worker_count && omp_in_parallel(); i++)
        includes = includes || workers[i].runs_users_code;
    return includes;
}

void workers_await_pause(void) {
    const double start = clock_now();
    for (int i = 0; i < worker_count; i++)
        while (workers[i].is_busy && i != starpu_worker_get_id() &&
               !(workers[i].runs_users_code && clock_now() > start + EXIT_PATIENCE_SECONDS))
            nanosleep(&(struct timespec){.tv_nsec = 200000}, NULL);
}

void workers_note_fetching(int change) {
    if (atomic_fetch_add(&fetching, change)) return;
    for (int i = 0; i < local_count(); i++) ring(worker_leading(local_device(i)));
}

char *worker_arena(const struct worker *worker) {
    return worker->workspace + KERNEL_CHEAP_SCRATCH + KERNEL_TICKET_BYTES;
}

int64_t *worker_next_report(struct worker *worker) {
    int64_t *report = &worker->reports[worker->report_count++ % REPORTS];
    *report = 0;
    return report;
}

static void note_thread(void *unused) {
    (void)unused;
    struct worker *worker = &workers[starpu_worker_get_id()];
    worker->thread = pthread_self();
    if (worker->device && worker->device->info.is_gpu) worker->stream = gpu_stream();
    sched_getaffinity(0, sizeof worker->own_cores, &worker->own_cores);
}

/* A team inherits its leader's affinity, which StarPU may have narrowed to one core. A host's
 * leader gets the cores beside its memory; a GPU's, whose team stages copies, gets all. */
static void widen(struct worker *leader) {
    cpu_set_t cores = leader->own_cores;
    for (int i = 0; i < worker_count; i++)
        if (workers[i].device == leader->device || leader->device->info.is_gpu)
            CPU_OR(&cores, &cores, &workers[i].own_cores);
    pthread_setaffinity_np(leader->thread, sizeof cores, &cores);
}

/* Making a team takes milliseconds, which a first task should not pay. */
static void gather_team(void *unused) {
    (void)unused;
    const struct worker *worker = &workers[starpu_worker_get_id()];
    const struct float_state floats = float_state_enter();
    if (!is_leader(worker)) {
        team_unbind(1);
    } else if (worker->device->info.is_gpu) {
        gpu_copy_start(worker->device);
    } else {
        team_unbind(worker->device->team);
#pragma omp parallel num_threads(worker->device->team)
        sched_yield();
    }
    float_state_leave(floats);
}

static char *gpu_workspace(int ordinal) {
    char *workspace = gpu_allocate(ordinal, WORKSPACE_BYTES);
    const bool entered = gpu_enter(ordinal);
    if (workspace && (gpu_zero(workspace + KERNEL_CHEAP_SCRATCH, KERNEL_TICKET_BYTES, NULL) ||
                      gpu_finish(NULL))) {
        gpu_deallocate(ordinal, workspace);
        workspace = NULL;
    }
    gpu_leave(entered);
    return workspace;
}

static bool equip(struct worker *worker) {
    const struct device *device = worker->device;
    if (!leaders[device->slot]) leaders[device->slot] = worker;
    worker->reports = reports + (ptrdiff_t)worker->id * REPORTS;
    worker->workspace = device->info.is_gpu ? gpu_workspace(device->info.cuda_ordinal)
                                            : pages_allocate(WORKSPACE_BYTES);
    return worker->workspace != NULL;
}

pld_status workers_start(bool may_sleep) {
    roused = false;
    worker_count = (int)starpu_worker_get_count();
    reports_pinned = local_gpu_count() > 0;
    reports = (reports_pinned ? pages_allocate_pinned : pages_allocate)(REPORT_BYTES);
    bool equipped = reports != NULL;
    for (int id = 0; id < worker_count; id++) {
        struct worker *worker = &workers[id];
        *worker =
            (struct worker){.id = id, .device = device_of_node(starpu_worker_get_memory_node(id))};
        sem_init(&worker->bell, 0, 0);
        if (equipped && worker->device) equipped = equip(worker);
    }
    if (!equipped) return error_set(PLD_E_MEMORY, "pld_init: no memory for the workers' workspace");

    starpu_execute_on_each_worker(note_thread, NULL, STARPU_CPU | STARPU_CUDA);
    for (int i = 0; i < local_count(); i++) widen(worker_leading(local_device(i)));
    starpu_execute_on_each_worker(gather_team, NULL, STARPU_CPU | STARPU_CUDA);
    is_started = true;
    if (may_sleep) hook = starpu_progression_hook_register(sleep_if_idle, NULL);
    return PLD_OK;
}

void workers_rouse(void) {
    if (hook >= 0) starpu_progression_hook_deregister(hook);
    hook = -1;
    is_started = false;
    roused = true;
    for (int i = 0; i < worker_count; i++) {
        struct worker *worker = &workers[i];
        ring(worker);
        if (is_leader(worker) && CPU_COUNT(&worker->own_cores))
            pthread_setaffinity_np(worker->thread, sizeof worker->own_cores, &worker->own_cores);
    }
}

void workers_stop(void) {
    for (int i = 0; i < worker_count; i++) {
        const struct worker *worker = &workers[i];
        sem_destroy(&workers[i].bell);
        repeats_free(worker->repeats);
        if (worker->lanes) gpu_lanes_free(worker->lanes);
        if (!worker->workspace) continue;
        if (worker->device->info.is_gpu)
            gpu_deallocate(worker->device->info.cuda_ordinal, worker->workspace);
        else
            pages_free(worker->workspace, WORKSPACE_BYTES);
    }
    if (reports) (reports_pinned ? pages_free_pinned : pages_free)(reports, REPORT_BYTES);
    for (int i = 0; i < MOST_DEVICES; i++) leaders[i] = NULL;
    reports = NULL;
    worker_count = 0;
}
