/* What the window, its planning and the running of bundles share. */
#ifndef TASK_TASK_PARTS_H
#define TASK_TASK_PARTS_H

#include "codelets/fuse/pass.h"
#include "task/lease.h"
#include "task/task.h"
#include "task/workers/roaming.h"
#include "trace/record/trace.h"

enum { WINDOW_MOST_TASKS = 1024 };
/* A user's codelet may take any time, so another worker is woken rather than wait for it. */
#define UNKNOWN_SECONDS 1e-3
#define BUNDLE_CODELET "pleiad" /* the name of the one StarPU codelet */

struct use {
    struct tile *tile;
    int64_t offset; /* of its first element in the tile's memory, in bytes */
    struct footing footing;
    bool reads, writes, renews;
    bool is_new;  /* nothing has written the tile, so this task gives it its first values */
    bool changes; /* others must keep off: it writes, renews, or is new */
    struct cutout cutout;
    struct claim claim; /* if its task is ordered by leases */
};

static inline bool use_needs_values(const struct use *use) { return use->reads || !use->renews; }

/* The tasks that make one StarPU task. Their order is one that their dependencies allow. */
struct bundle {
    struct task *first;
    struct starpu_task *starpu;
    struct worker *worker;
    double seconds;
    int threads, most_workers, throttled_count;
    uint64_t number;          /* in the order submitted */
    struct bundle *queued[2]; /* see ready_queue.c, like the next two */
    int64_t crossing_bytes;
    bool is_expected;
    int unit_count, tile_count;
    bool for_leader, fetching, is_long;
    void (*ready)(struct bundle *); /* NULL unless it is ordered by leases; see leasing.h */
    atomic_int ungranted;
    bool is_brisk; /* its units are so short that launching them takes much of the time */

    /* The arena holds large scratch, and the local tiles: those that are made and freed within the
     * bundle, and that StarPU never hears of. A small one is part of the worker's workspace. */
    int64_t arena_bytes;
    struct tile *arena, *locals;
};

/* One allocation holds this, then the uses, the kernel's tiles and its argument. */
struct task {
    struct operation *operation;
    struct task_observer *observer;
    const char *call, *reporter; /* the second is NULL for the operation's own call */
    const char *purpose;
    const struct kernel *kernel;
    const struct device *device;
    struct task_needs needs;
    double flops;
    size_t argument_bytes;
    int most_workers, priority;
    int count, use_count; /* the kernel sees only the first uses */
    enum task_role role;
    struct errand *errand;
    struct roaming roaming;
    bool for_leader, is_throttled, is_recycled;
    bool is_alone;   /* it shares no StarPU task */
    bool must_fetch; /* it waits for another device */
    struct hold_set holds;
    struct trace_note note;

    /* All that it needs to be a bundle by itself, since by then it is too late to refuse it. */
    struct tile *scratch;
    void *handles, *modes; /* StarPU's lists, for many tiles */

    /* From planning. A unit is a task by itself, or a pass and its tasks. The first has these. */
    struct task *next;
    struct pass *pass;
    int unit_length, unit_threads, lane;
    int32_t traced_step;
    int64_t unit_scratch_bytes;
    int64_t scratch_at; /* in the arena; -1: the cheap scratch will do */

    bool is_struck; /* by an injected fault */
    enum { SKIPPED, RAN, BROKE } outcome;
    struct use *uses;
    pld_tile *tiles;
    void *argument;
    struct bundle bundle; /* if it is the first of one */
};

/* Runs the next statement for each of the task's uses that has a tile. */
// NOLINTBEGIN(bugprone-macro-parentheses): it declares `one`
#define EACH_USE(one, task)                                                                   \
    for (const struct use *one = (task)->uses; one < (task)->uses + (task)->use_count; one++) \
        if (one->tile)
// NOLINTEND(bugprone-macro-parentheses)

static inline const char *task_function(const struct task *task) {
    return task->kernel && task->kernel->name_of ? task->kernel->name_of(task->argument) : NULL;
}

/* A batch, which has `is_over`, does not tell. */
static inline bool task_may_run_users_code(const struct task *task) {
    return task->kernel &&
           (task->kernel->is_serial || task->kernel->is_over || task_function(task));
}

static inline bool task_is_codelet(const struct task *task) {
    return task->kernel && task->kernel->is_serial;
}

static inline bool task_may_report(const struct task *task) {
    return task->kernel && task->kernel->explain;
}

static inline struct task *unit_after(const struct task *first) {
    struct task *next = first->next;
    for (int i = 1; i < first->unit_length && next; i++) next = next->next;
    return next;
}

#endif
