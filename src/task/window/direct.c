#include "task/window/direct.h"

#include "base/clock.h"
#include "base/pause.h"
#include "base/threads.h"
#include "task/window/bundle.h"

#include <sched.h>

#define PATIENCE_SECONDS 1e-3
enum { LARGEST_NEW_TILE_BYTES = 1 << 20 };

bool direct_suits(const struct task *task) {
    return task->device == device_main_host() && task->needs.seconds <= BRIEF_SECONDS &&
           task->needs.threads == 1 && !task->is_alone && !task->scratch && !task->must_fetch &&
           !task_may_run_users_code(task) && !task_may_report(task);
}

/* Whether it can be used without StarPU's knowing. */
static bool is_at_hand(struct tile *tile, bool changes) {
    const struct device *host = device_main_host();
    if (tile->handle) return tile_is_settled_at(tile, host, changes);
    return tile->whole == tile && (!tile->home || tile->home == host) &&
           tile->planned_bytes <= LARGEST_NEW_TILE_BYTES;
}

static bool take_tiles(const struct task *task) {
    EACH_USE(use, task) {
        if (!is_at_hand(use->tile, use->changes)) return false;
    }
    EACH_USE(use, task) use->tile->was_used_directly |= !use->tile->handle;
    return true;
}

static bool starpu_is_idle(void) { return !bundles_are_pending() && hold_sets_are_over(); }

/* After one delay, all that follows would queue up in StarPU for good. So this lets StarPU catch
 * up, as long as it has only brief work and gets on with it. */
static bool starpu_catches_up(void) {
    static int64_t stuck_at = -1;
    int64_t ended = bundles_ended();
    for (double since = clock_now(); !starpu_is_idle(); sched_yield()) {
        if (ended == stuck_at || bundles_are_long() || loans_exist() || pause_is_on()) return false;
        if (ended != bundles_ended()) ended = bundles_ended(), since = clock_now();
        if (clock_now() > since + PATIENCE_SECONDS) stuck_at = ended;
    }
    return true;
}

/* Tasks that are still to be run, and the tiles of which they are the last users. */
struct chain {
    struct task *first, *last;
    struct tile *freed;
};

static void chain_add(struct chain *chain, struct task *task) {
    EACH_USE(use, task) tile_leave_window(use->tile, &chain->freed);
    *(chain->first ? &chain->last->next : &chain->first) = task;
    chain->last = task;
}

static void chain_run(struct chain *chain) {
    if (chain->first) bundle_run_in_turn(chain->first);
    chain->first = NULL;
}

int direct_run(struct task *const *tasks, int count, bool may_wait,
               void (*hand_over)(struct errand *)) {
    for (int i = 0; i < count; i++)
        if (!direct_suits(tasks[i])) return 0;
    if (trace_is_on() || !thread_may_run_kernels() ||
        !(starpu_is_idle() || (may_wait && starpu_catches_up())))
        return 0;
    const double patience = may_wait ? PATIENCE_SECONDS : 0;
    struct chain chain = {0};
    int done = 0;
    while (done < count && take_tiles(tasks[done])) {
        struct errand *errand = tasks[done]->errand;
        const bool comes_first = errand && errand->comes_first;
        if (comes_first) chain_run(&chain);
        if (comes_first && !errand->try_now(errand, patience)) break;
        chain_add(&chain, tasks[done++]);
        if (!errand || comes_first) continue;
        chain_run(&chain);
        if (!errand->try_now(errand, patience)) {
            hand_over(errand);
            break;
        }
        tiles_release(chain.freed);
        chain.freed = NULL;
    }
    chain_run(&chain);
    tiles_release(chain.freed);
    return done;
}
