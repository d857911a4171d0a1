#include "task/window/window.h"

#include "base/clock.h"
#include "base/float_state.h"
#include "base/pause.h"
#include "base/threads.h"
#include "future/throttle.h"
#include "net/cluster.h"
#include "task/window/bundle.h"
#include "task/window/direct.h"
#include "task/window/leasing.h"
#include "task/window/window_plan.h"

#include <semaphore.h>

/* The first window after a pause is short, so that the device soon has work. */
enum { FEWEST_CALLS = 32, MOST_CALLS = 128 };

static pthread_mutex_t lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
static struct task *tasks[WINDOW_MOST_TASKS];
static atomic_int count;
static int call_count, call_limit = FEWEST_CALLS;
static int errand_count, unsuited_count; /* the second, of tasks that cannot be run directly */
static struct window_plan plan;
static bool is_on, may_run_here;

/* What the keeper watches. */
static _Atomic uint64_t added, emptied;
static atomic_bool is_throttled, keeper_sleeps, keeper_stops;
static bool has_keeper;
static pthread_t keeper;
static sem_t bell;
atomic_bool window_ignores_silence;

/* ---- Emptying, inside the lock */

static bool begins_call(int index) {
    return !index || tasks[index]->operation != tasks[index - 1]->operation ||
           tasks[index]->call != tasks[index - 1]->call;
}

static void wait_for_holds(struct hold_set *set, const struct tile *tile, bool changes) {
    hold_set_join(set, &tile->windowed.changer_holds);
    if (changes) hold_set_join(set, &tile->windowed.reader_holds);
}

static void pass_holds_on(const struct hold_set *set, struct tile *tile, bool changes) {
    if (changes) tile->windowed.changer_holds = *set;
    if (changes) tile->windowed.reader_holds = (struct hold_set){0};
    if (!changes) hold_set_join(&tile->windowed.reader_holds, set);
}

static void note_holds(struct task *task) {
    /* What waits for a codelet also waits for all that the codelet does, so its own name will do.
     */
    if (task_is_codelet(task))
        task->holds = hold_set_begin();
    else if (hold_sets_are_over())
        return;
    else
        EACH_USE(use, task) wait_for_holds(&task->holds, use->tile, use->changes);
    EACH_USE(use, task) pass_holds_on(&task->holds, use->tile, use->changes);
}

static void note_hold(struct tile *tile, bool changes) {
    struct hold_set set = hold_set_begin();
    wait_for_holds(&set, tile, changes);
    pass_holds_on(&set, tile, changes);
}

/* One that only asks must not be kept waiting for another rank. */
enum emptier { KEEPER, SUBMITTER, WAITER, ASKER };

static void submit_lone_task(struct task *task) {
    struct tile *freed = NULL;
    EACH_USE(use, task) tile_leave_window(use->tile, &freed);
    bundle_submit_alone(task);
    tiles_release(freed);
}

static void submit_tasks(struct task *const *some, int some_count, enum emptier who) {
    for (int i = 0; i < some_count; i++) note_holds(some[i]);
    if (some_count == 1 && some[0]->is_alone) {
        submit_lone_task(*some);
        return;
    }
    window_plan(&plan, some, some_count);
    const bool has_run = who != KEEPER && may_run_here && plan.count == 1 &&
                         bundle_run_here(*plan.bundles, who == WAITER);
    for (int i = 0; i < plan.count && !has_run; i++) bundle_submit(plan.bundles[i]);
    tiles_release(plan.freed);
}

static void hand_over(struct errand *errand) {
    for (int i = 0; i < errand->count; i++)
        note_hold(errand->tiles[i].tile, errand->tiles[i].access != PLD_READ);
    errand->hand_over(errand);
}

/* The errand's tiles count as used until it has them, so that the planning does not free them. */
static void submit_with_errand(struct task *const *some, int some_count, enum emptier who,
                               struct errand *errand) {
    struct tile *freed = NULL;
    for (int i = 0; i < errand->count; i++) errand->tiles[i].tile->windowed.uses++;
    if (some_count) submit_tasks(some, some_count, who);
    for (int i = 0; i < errand->count; i++) tile_leave_window(errand->tiles[i].tile, &freed);
    hand_over(errand);
    tiles_release(freed);
}

static void count_task(const struct task *task) {
    errand_count += task->errand != NULL;
    unsuited_count += in_cluster() && !direct_suits(task);
}

/* Submits the first `taken` tasks, in stretches between their messages. */
static void empty(int taken, enum emptier who) {
    const int left = count - taken;
    if (!taken) return;
    call_limit =
        who == KEEPER || who == WAITER ? FEWEST_CALLS : (int)least_of(2L * call_limit, MOST_CALLS);
    bool has_errands = false;
    for (int i = 0; i < taken && !has_errands; i++) has_errands = tasks[i]->errand != NULL;
    int from = has_errands && may_run_here ? direct_run(tasks, taken, who != ASKER, hand_over) : 0;
    for (int i = from; i < taken && has_errands; i++) {
        struct errand *errand = tasks[i]->errand;
        if (!errand) continue;
        const int end = errand->comes_first ? i : i + 1;
        submit_with_errand(tasks + from, end - from, who, errand);
        from = end;
    }
    if (from < taken) submit_tasks(tasks + from, taken - from, who);

    memmove(tasks, tasks + taken, (size_t)left * sizeof(struct task *));
    atomic_store_explicit(&count, left, memory_order_release);
    atomic_store_explicit(&emptied, emptied + 1, memory_order_relaxed);
    call_count = errand_count = unsuited_count = 0;
    for (int i = 0; i < left; i++) call_count += begins_call(i), count_task(tasks[i]);
}

static bool is_like(const struct task *a, const struct task *b) {
    bool alike = a->call == b->call && a->kernel == b->kernel && a->count == b->count;
    for (int i = 0; i < a->count && alike; i++)
        alike = a->uses[i].tile == b->uses[i].tile || (a->uses[i].is_new && b->uses[i].is_new);
    return alike;
}

/* Whether nothing that comes later could join the task in a pass. */
static bool ends_pass(const struct task *task) {
    const struct pass_step step = {task->kernel, task->argument, task->tiles, NULL, task->flops};
    const int64_t size = pass_step_size(&step);
    return !size || (size > 1 && tile_elements(task->tiles) <= 1);
}

/* A full window is cut where a loop begins again, so that each time it holds the same; or else
 * where no pass is cut in two. `next` is the task that is to enter. */
static int best_cut(const struct task *next) {
    const int all = count;
    if (is_like(next, *tasks)) return all;
    for (int i = all - 1; i >= all / 4; i--)
        if (is_like(tasks[i], *tasks) && begins_call(i)) return i;
    for (int i = all - 1; i >= all / 2; i--)
        if (ends_pass(tasks[i - 1]) && begins_call(i)) return i;
    return all;
}

/* ---- The keeper empties a window that the program has left alone. While StarPU has work, or the
 * submitter is being held back, there is no hurry. */

/* The system adds some tens of microseconds to a nap. They grow while the program empties the
 * window itself. */
enum { SHORTEST_NAP = 10000, LONGEST_NAP = 320000 }; /* nanoseconds */
#define BUSY_PATIENCE 300e-6
#define THROTTLED_PATIENCE 50e-3
#define OLDEST_SECONDS 1e-3 /* that a task waits while StarPU has nothing to do */
#define AWAKE_SECONDS 1e-3

struct watch {
    uint64_t added, emptied;
    double silent_since, filling_since;
};

static bool is_overdue(struct watch *watch, double now) {
    const struct watch before = *watch;
    watch->added = added, watch->emptied = emptied;
    if (watch->emptied != before.emptied || !count) watch->filling_since = now;
    if (watch->added != before.added) watch->silent_since = now;
    const double silence = now - watch->silent_since;
    if (!count || pause_is_on() || window_ignores_silence) return false;
    if (is_throttled) return silence > THROTTLED_PATIENCE;
    if (bundles_are_pending()) return silence > BUSY_PATIENCE;
    return silence > 0 || now > watch->filling_since + OLDEST_SECONDS;
}

static void *keep(void *unused) {
    struct watch watch = {0};
    long nap = SHORTEST_NAP;
    thread_prepare();
    while (!keeper_stops) {
        const double now = clock_now();
        const bool is_served = is_throttled || emptied != watch.emptied;
        nap = is_served ? least_of(2 * nap, LONGEST_NAP) : most_of(nap / 4, SHORTEST_NAP);
        if (is_overdue(&watch, now)) {
            pthread_mutex_lock(&lock);
            if (emptied == watch.emptied) empty(count, KEEPER);
            watch.emptied = emptied;
            pthread_mutex_unlock(&lock);
        }
        if (!count && now > watch.silent_since + AWAKE_SECONDS) {
            keeper_sleeps = true;
            pthread_mutex_lock(&lock);
            const bool is_empty = !count;
            pthread_mutex_unlock(&lock);
            if (is_empty) sem_wait(&bell);
            keeper_sleeps = false;
            watch.filling_since = clock_now();
        } else {
            nanosleep(&(struct timespec){.tv_nsec = nap}, NULL);
        }
    }
    return unused;
}

bool window_start(bool on, bool has_starpu_alone) {
    is_on = on, may_run_here = on && has_starpu_alone;
    leasing_start(may_run_here);
    keeper_stops = keeper_sleeps = window_ignores_silence = false;
    sem_init(&bell, 0, 0);
    has_keeper = on && !pthread_create(&keeper, NULL, keep, NULL);
    return has_keeper == on;
}

bool window_is_on(void) { return is_on; }

void window_stop(void) {
    window_plan_stop();
    roaming_forget();
    recycler_clear(&task_recycler);
    if (!has_keeper) return;
    has_keeper = false;
    keeper_stops = true;
    sem_post(&bell);
    pthread_join(keeper, NULL);
}

/* ---- Entering */

/* The throttle is asked only between one window and the next, so that no wait cuts a pass. Messages
 * that can be run directly gain nothing by waiting, and another rank may be waiting for them. */
static void make_room(const struct task *task) {
    const struct task *last = count ? tasks[count - 1] : NULL;
    const bool is_new_call =
        !last || last->operation != task->operation || last->call != task->call;
    const bool is_full = count == WINDOW_MOST_TASKS || (is_new_call && call_count >= call_limit);
    const bool is_urgent = is_new_call && may_run_here && errand_count && !unsuited_count;
    if (is_full || is_urgent) empty(is_urgent ? count : best_cut(task), SUBMITTER);
    if ((is_full || is_urgent || !last) && task->is_throttled && throttle_is_over(THROTTLE_TASKS)) {
        is_throttled = true;
        pthread_mutex_unlock(&lock);
        throttle_wait(THROTTLE_TASKS);
        pthread_mutex_lock(&lock);
        is_throttled = false;
    }
    call_count += is_new_call;
}

void window_add(struct task *task) {
    pthread_mutex_lock(&lock);
    make_room(task);
    EACH_USE(use, task) use->tile->windowed.uses++;
    count_task(task);
    tasks[count] = task;
    atomic_store_explicit(&count, count + 1, memory_order_relaxed);
    atomic_store_explicit(&added, added + 1, memory_order_relaxed);
    if (!is_on || task->is_alone)
        empty(count, SUBMITTER);
    else if (keeper_sleeps && atomic_exchange(&keeper_sleeps, false))
        sem_post(&bell);
    pthread_mutex_unlock(&lock);
}

void window_hurry(bool waits) {
    if (!count) return;
    pause_end_for_caller();
    const struct float_state floats = float_state_enter();
    pthread_mutex_lock(&lock);
    empty(count, waits ? WAITER : ASKER);
    pthread_mutex_unlock(&lock);
    float_state_leave(floats);
}

void tile_free(struct tile *tile, struct operation *freer) {
    tile->freer = freer;
    if (freer) operation_hold(freer);
    pthread_mutex_lock(&lock);
    const bool is_in_window = tile->windowed.is_freed = tile->windowed.uses > 0;
    pthread_mutex_unlock(&lock);
    if (!is_in_window) tile_release(tile);
}

void window_note_hold(struct tile *tile, bool changes) {
    pthread_mutex_lock(&lock);
    empty(count, ASKER);
    note_hold(tile, changes);
    pthread_mutex_unlock(&lock);
}
