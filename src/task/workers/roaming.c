#include "task/workers/roaming.h"

#include "base/clock.h"
#include "base/hash.h"
#include "device/pool.h"
#include "task/workers/ready_queue.h"

#include <math.h>

enum { HISTORIES = 1024, SIZES_IN_AN_OCTAVE = 3 };
enum { TRIALS = 2 };              /* on each kind of device; the first may pay for loading code */
#define NEWEST_SHARE 0.25         /* of a time, in the mean */
#define LONGEST_TRIAL_SECONDS 0.1 /* that a trial is expected to lose */

/* Of one codelet, with operands of about one size. Pairs are for a CPU core and for a GPU. */
struct history {
    uint64_t key;
    int begun[2], ended[2];
    double seconds[2];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct history histories[HISTORIES];
static double last_ends[MOST_DEVICES];
static atomic_bool is_timing; /* some codelet has run */

/* What codelets' tasks of some priorities have still to do on each GPU. */
enum { LEVELS = 32 };
static struct level {
    int priority, count;
    double seconds;
} levels[MOST_DEVICES][LEVELS];

void roaming_forget(void) { memset(histories, 0, sizeof histories); }

static struct work work_of(const struct task *task) {
    struct work work = {.flops = task->flops};
    EACH_USE(use, task) {
        if (use < task->uses + task->count) work.bytes += (double)area_bytes(use->footing.area);
    }
    return work;
}

/* Of two places, it takes the one that has it, or else the one that is used less. */
static struct history *history_for(const struct task *task, struct work work) {
    const int64_t size = (int64_t)(SIZES_IN_AN_OCTAVE * log2(1 + work.bytes + work.flops));
    const uint64_t key = hash(task->kernel->code_hash(task->argument), &size, sizeof size);
    struct history *one = &histories[key % HISTORIES], *other = &histories[(key >> 32) % HISTORIES];
    if (one->key == key || other->key == key) return one->key == key ? one : other;
    if (other->begun[0] + other->begun[1] < one->begun[0] + one->begun[1]) one = other;
    *one = (struct history){.key = key};
    return one;
}

/* ---- Priorities */

static struct level *enter_level(const struct task *task, double seconds) {
    struct level *all = levels[task->device->slot], *level = NULL;
    for (struct level *at = all; at < all + LEVELS && task->device->info.is_gpu; at++)
        if (at->count ? at->priority == task->priority : !level) level = at;
    if (!level) return NULL;
    *level = (struct level){task->priority, level->count + 1,
                            (level->count ? level->seconds : 0) + seconds};
    return level;
}

/* The task overtakes those of lower priorities. */
static double waiting_seconds(const struct task *task, const struct device *device) {
    double seconds = ready_queue_delay(device);
    const struct level *all = levels[device->slot];
    for (const struct level *at = all; at < all + LEVELS && device->info.is_gpu; at++)
        if (at->count && at->priority < task->priority) seconds -= at->seconds;
    return fmax(seconds, 0);
}

/* ---- Choosing */

struct option {
    const struct device *device;
    double waiting, moving, running;
};

static double running_seconds(const struct history *history, const struct device *device,
                              struct work work) {
    const bool is_gpu = device->info.is_gpu;
    if (history->ended[is_gpu]) return history->seconds[is_gpu];
    const double guess = is_gpu ? cost_on(device, work) : cost_on_one_core(device, work);
    return fmax(guess, UNKNOWN_SECONDS);
}

/* Data stays where it is until the time lost by that equals the cost of moving, as in placement.c.
 * So the loss so far is taken off that cost. */
static double moving_seconds(const struct task *task, const struct device *device) {
    double seconds = 0, lost = 0;
    EACH_USE(use, task) {
        const struct device *source =
            use_needs_values(use) ? tile_source_for(use->tile, device) : NULL;
        if (!source || source == device) continue;
        seconds += cost_of_moving(use->tile->bytes, source, device);
        lost = fmax(lost, use->tile->staying_seconds);
    }
    return fmax(0, seconds - lost);
}

static bool fits(const struct task *task, const struct device *device) {
    int64_t bytes = task->needs.scratch_bytes;
    EACH_USE(use, task) bytes += pool_footprint(use->tile->bytes);
    return device == task->device || bytes <= device->capacity / 4;
}

static double ending(struct option option) {
    return option.waiting + option.moving + option.running;
}

static void note_staying(const struct task *task, struct option chosen, struct option soonest) {
    const double loss = chosen.waiting + chosen.running - soonest.waiting - soonest.running;
    EACH_USE(use, task) {
        struct tile *tile = use->tile;
        if (tile_source_for(tile, chosen.device) != chosen.device)
            tile->staying_seconds = 0;
        else if (tile_source_for(tile, soonest.device) != soonest.device)
            tile->staying_seconds = tile->staying_seconds + fmin(loss, chosen.running);
    }
}

/* A kind of device that has not been tried enough comes first, unless that would cost much. */
static struct option choose(const struct task *task, const struct history *history,
                            struct work work) {
    struct option best = {task->device, INFINITY, 0, 0}, soonest = best, untried = {0};
    for (int slot = 0; slot < local_count(); slot++) {
        const struct device *device = local_device(slot);
        if (!(task->roaming.choices >> slot & 1) || !fits(task, device)) continue;
        const struct option option = {device, waiting_seconds(task, device),
                                      moving_seconds(task, device),
                                      running_seconds(history, device, work)};
        const double gain = ending(best) - ending(option);
        if (gain > 0 || (gain == 0 && device == task->device)) best = option;
        if (option.waiting + option.running < soonest.waiting + soonest.running) soonest = option;
        if (history->begun[device->info.is_gpu] < TRIALS &&
            (!untried.device || ending(option) < ending(untried)))
            untried = option;
    }
    if (untried.device && history->begun[best.device->info.is_gpu] >= TRIALS &&
        ending(untried) < ending(best) + LONGEST_TRIAL_SECONDS)
        best = untried;
    note_staying(task, best, soonest);
    return best;
}

void roaming_choose(struct bundle *bundle) {
    struct task *task = bundle->first;
    if (local_count() < 2 || !task->kernel->code_hash) return;
    const struct work work = work_of(task);
    is_timing = true;
    pthread_mutex_lock(&lock);
    struct history *history = task->roaming.history = history_for(task, work);
    const struct option chosen =
        task->roaming.choices
            ? choose(task, history, work)
            : (struct option){task->device, 0, 0, running_seconds(history, task->device, work)};
    history->begun[chosen.device->info.is_gpu] += history->begun[chosen.device->info.is_gpu] < 1000;
    bundle->seconds = chosen.running + chosen.moving;
    task->device = chosen.device;
    task->roaming.level = enter_level(task, bundle->seconds);
    ready_queue_expect(bundle);
    pthread_mutex_unlock(&lock);

    for (int i = 0; i < task->count; i++) {
        struct use *use = &task->uses[i];
        if (use->tile)
            use->offset = footing_fit(&use->footing, &task->tiles[i], use->tile, task->device);
    }
}

/* ---- Timing */

void roaming_note_start(struct bundle *bundle) {
    if (bundle->first->roaming.history) bundle->first->roaming.started = clock_now();
}

/* A GPU's task is launched while those before it still run, and begins when they end. */
void roaming_note_end(struct bundle *bundle) {
    const struct task *task = bundle->first;
    struct history *history = task->roaming.history;
    const bool is_gpu = task->device->info.is_gpu;
    if (!history && (!is_gpu || !is_timing)) return;
    const double now = clock_now();
    pthread_mutex_lock(&lock);
    double *last_end = &last_ends[task->device->slot];
    const double seconds = now - fmax(task->roaming.started, is_gpu ? *last_end : 0);
    *last_end = now;
    struct level *level = task->roaming.level;
    if (level) level->count--, level->seconds -= bundle->seconds;
    if (history && task->outcome == RAN) {
        double *mean = &history->seconds[is_gpu];
        const int before = history->ended[is_gpu];
        *mean = !before           ? seconds
                : before < TRIALS ? fmin(*mean, seconds)
                                  : *mean + NEWEST_SHARE * (seconds - *mean);
        history->ended[is_gpu] += before < TRIALS;
    }
    pthread_mutex_unlock(&lock);
}
