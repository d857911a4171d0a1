/* Both rounds are the same scheme. An item joins a group that is not before any that it depends on,
 * or begins a new one. So chains on different tiles or devices come apart, however they were mixed.
 */
#include "task/window/window_plan.h"

#include "device/pool.h"
#include "task/window/layout.h"

#include <stdlib.h>

enum {
    LOOK_BACK = 128,      /* groups */
    FEWEST_ON_CPUS = 8192 /* elements, below which all stays in the cache without a pass */
};

/* A future is ready only when its whole bundle is over. */
#define LONGEST_ON_GPU 4e-3
#define LONGEST_ON_CPUS 1e-3
#define TINY_SECONDS 10e-6 /* not worth another core */

/* A unit, or a bundle. */
struct group {
    struct task *first, *last;
    int64_t size; /* a unit's elements; 0 if no pass takes it */
    int64_t bytes, scratch_bytes;
    double seconds;
    int tile_count;
    bool must_fetch, is_closed;
    bool is_continued; /* what its last task writes is next used by a step that could join it */
    int last_long;     /* of a bundle, the latest unit that is not tiny, or -1 */
    int after;         /* of a unit, the latest that it depends on, or -1 */
};

static struct group units[WINDOW_MOST_TASKS], bundles[WINDOW_MOST_TASKS];
static int unit_count, bundle_count;
static uint64_t round_number;
static struct pass *spare_pass;
static int64_t most_bytes[MOST_DEVICES];

/* ---- What both rounds share */

static int latest_before(const struct task *task) {
    int after = -1;
    EACH_USE(use, task) {
        const struct tile_round *round = tile_round(use->tile, round_number);
        after = (int)most_of(after, use->changes ? round->last_use : round->last_change);
    }
    return after;
}

static int64_t bytes_new_to(int group, const struct task *task) {
    int64_t bytes = 0;
    EACH_USE(use, task)
    if (use->tile->windowed.round.latest != group) bytes += use->tile->planned_bytes;
    return bytes;
}

static void enter(struct group *groups, int index, const struct task *task) {
    EACH_USE(use, task) {
        struct tile_round *round = &use->tile->windowed.round;
        if (round->latest != index)
            groups[index].bytes += use->tile->planned_bytes, groups[index].tile_count++;
        round->latest = index;
        if (round->last_use < index) round->last_use = index;
        if (use->changes) round->last_change = index;
    }
}

static bool may_share(const struct task *a, const struct task *b) {
    return a->device == b->device && !a->is_alone && !b->is_alone && a->priority == b->priority &&
           a->note.label == b->note.label && !memcmp(&a->holds, &b->holds, sizeof a->holds);
}

/* A group needs all its memory at once. A GPU makes room by evicting, but a host cannot. */
static bool has_room(const struct device *device, int64_t bytes) {
    enum { SMALL_BYTES = 1 << 20 };
    int64_t *most = &most_bytes[device->slot], used = 0, kept;
    if (bytes <= least_of(SMALL_BYTES, device->capacity / 4)) return true;
    if (!*most && !device->info.is_gpu) pool_usage(&used, &kept, device);
    if (!*most) *most = used > device->capacity / 2 ? 1 : device->capacity / 4;
    return bytes <= *most;
}

static double own_seconds(const struct task *task) {
    return task->needs.seconds - cost_of_a_task(task->device);
}

/* ---- Units */

/* A pass must see which operands share memory. At their home, cells lie in that of their whole. */
static struct pass_place place_of(const struct use *use, const struct device *device) {
    const struct tile *tile = use->tile;
    if (!tile || tile->home != device) return (struct pass_place){tile, use->offset};
    const int64_t *from = tile->area.from;
    return (struct pass_place){tile->whole, from[AREA_LINES] * tile->shape.pitch +
                                                from[AREA_BYTES] + use->offset};
}

static struct pass_step step_of(const struct task *task, struct pass_place *places) {
    for (int i = 0; places && i < task->count; i++)
        places[i] = place_of(&task->uses[i], task->device);
    return (struct pass_step){task->kernel, task->argument, task->tiles, places, task->flops};
}

static int64_t fusable_size(const struct task *task) {
    const struct pass_step step = step_of(task, NULL);
    const int64_t size = task->is_alone ? 0 : pass_step_size(&step);
    return task->device->info.is_gpu || size >= FEWEST_ON_CPUS ? size : 0;
}

static bool add_step(struct pass *pass, const struct task *task) {
    struct pass_place places[PASS_MOST_TILES];
    if (task->count > PASS_MOST_TILES) return false;
    const struct pass_step step = step_of(task, places);
    return pass_add(pass, &step);
}

static bool fuse_into(int index, struct task *task) {
    struct group *unit = &units[index];
    struct task *first = unit->first;
    if (!unit->size || !may_share(first, task) ||
        !has_room(task->device, unit->bytes + bytes_new_to(index, task)))
        return false;
    if (!first->pass) {
        if (!spare_pass) spare_pass = pass_new();
        if (spare_pass) pass_clear(spare_pass);
        if (!spare_pass || !add_step(spare_pass, first)) return false;
    }
    if (!add_step(first->pass ? first->pass : spare_pass, task)) return false;
    if (!first->pass) first->pass = spare_pass, spare_pass = NULL;
    unit->last = unit->last->next = task;
    return true;
}

/* A step that is too small for a pass of its own may be the one for each of a pass's lines. */
static bool is_worth_trying(int index, int64_t size) {
    return index >= 0 && (size == units[index].size || units[index].first->pass ||
                          (units[index].size && size && units[index].size % size == 0 && size > 1));
}

static bool is_beside(const struct group *unit, const struct task *task, int64_t size) {
    return unit->is_continued && unit->size == size && unit->first->device == task->device &&
           unit->first->tiles->first_row == task->tiles->first_row &&
           unit->first->tiles->first_column == task->tiles->first_column;
}

/* Tries the unit that it depends on; one that reads the same; and, as for a b + c d, one whose
 * result may be about to meet its own. */
static int find_pass(struct task *task, int64_t size, bool is_continued, int after) {
    if (is_worth_trying(after, size) && fuse_into(after, task)) return after;
    if (!size) return -1;
    int reader = -1;
    EACH_USE(use, task) reader = (int)most_of(reader, use->tile->windowed.round.last_use);
    if (reader > after && units[reader].size == size && fuse_into(reader, task)) return reader;
    for (int i = unit_count - 1; is_continued && i > after && i >= unit_count - LOOK_BACK; i--)
        if (is_beside(&units[i], task, size)) return fuse_into(i, task) ? i : -1;
    return -1;
}

static void add_to_units(struct task *task, int64_t size, bool is_continued) {
    const int after = latest_before(task);
    int index = find_pass(task, size, is_continued, after);
    if (index < 0) {
        index = unit_count++;
        units[index] = (struct group){task, task, size, .after = -1};
    }
    struct group *unit = &units[index];
    unit->first->unit_length++;
    unit->first->unit_threads = (int)most_of(unit->first->unit_threads, task->needs.threads);
    unit->scratch_bytes = most_of(unit->scratch_bytes, task->needs.scratch_bytes);
    if (own_seconds(task) > unit->seconds) unit->seconds = own_seconds(task);
    unit->must_fetch |= task->must_fetch;
    unit->is_continued = is_continued;
    if (after != index && after > unit->after) unit->after = after;
    enter(units, index, task);
}

/* The store of an array that is freed before anything else reads it is never made. */
static void close_pass(int index) {
    struct group *unit = &units[index];
    struct task *first = unit->first;
    for (const struct task *task = first; task; task = task->next) EACH_USE(use, task) {
            const struct tile_in_window *state = &use->tile->windowed;
            if (use->writes && state->is_freed && !state->uses && state->round.last_use == index &&
                !use->tile->home)
                pass_drop_stores(first->pass, use->tile);
        }
    const int64_t bytes = (int64_t)pass_close(first->pass, first->unit_threads);
    if (!first->device->info.is_gpu && bytes > KERNEL_CHEAP_SCRATCH)
        unit->scratch_bytes = most_of(unit->scratch_bytes, bytes);
}

/* Returns the tiles that are freed, and have no task left in the window. */
static struct tile *make_units(struct task *const *tasks, int count) {
    static int64_t sizes[WINDOW_MOST_TASKS];
    static bool are_continued[WINDOW_MOST_TASKS];
    struct tile *freed = NULL;
    round_number++;
    for (int i = count - 1; i >= 0; i--) {
        sizes[i] = fusable_size(tasks[i]);
        are_continued[i] = false;
        EACH_USE(use, tasks[i]) {
            struct tile_round *round = tile_round(use->tile, round_number);
            if (use->writes && round->latest > i && sizes[round->latest] == sizes[i])
                are_continued[i] = true;
            round->latest = i;
            tile_leave_window(use->tile, &freed);
        }
    }
    round_number++;
    unit_count = 0;
    for (int i = 0; i < count; i++) add_to_units(tasks[i], sizes[i], are_continued[i]);
    for (int i = 0; i < unit_count; i++)
        if (units[i].first->pass) close_pass(i);
    return freed;
}

/* ---- Bundles */

/* On the CPUs, independent units that take some time stay apart, for other cores. */
static bool may_join(const struct group *bundle, const struct group *unit, int64_t bytes) {
    const struct task *task = unit->first;
    const bool on_gpu = task->device->info.is_gpu;
    if (bundle->is_closed || unit->must_fetch || !may_share(bundle->first, task) ||
        bundle->seconds + unit->seconds > (on_gpu ? LONGEST_ON_GPU : LONGEST_ON_CPUS) ||
        !has_room(task->device, bundle->bytes + bytes))
        return false;
    return on_gpu || (bundle->first->most_workers == task->most_workers &&
                      (unit->seconds < TINY_SECONDS || unit->after >= bundle->last_long));
}

static int find_bundle(const struct group *unit) {
    const struct device *device = unit->first->device;
    int after = -1, index = bundle_count - 1;
    for (const struct task *task = unit->first; task; task = task->next)
        after = (int)most_of(after, latest_before(task));
    if (after >= 0 && bundles[after].first->device != device) bundles[after].is_closed = true;
    if (!device->info.is_gpu && after >= 0 && bundles[after].first->device == device) index = after;
    while (index > after && index > bundle_count - LOOK_BACK &&
           bundles[index].first->device != device)
        index--;
    if (index < 0 || index < after) return -1;
    int64_t bytes = unit->scratch_bytes;
    for (const struct task *task = unit->first; task; task = task->next)
        bytes += bytes_new_to(index, task);
    return may_join(&bundles[index], unit, bytes) ? index : -1;
}

/* A tile may be local to the bundle in which it is first overwritten. */
static void note_home(int index, const struct task *task) {
    EACH_USE(use, task) {
        struct tile_in_window *state = &use->tile->windowed;
        if (task->is_alone ||
            (state->round.latest < 0 ? use_needs_values(use) : state->round.latest != index))
            state->round.is_shared = true;
    }
}

static void add_to_bundles(int number) {
    const struct group *unit = &units[number];
    int index = find_bundle(unit);
    if (index < 0) {
        index = bundle_count++;
        bundles[index] = (struct group){unit->first, .last_long = -1};
        unit->first->bundle =
            (struct bundle){unit->first, .most_workers = unit->first->most_workers};
    }
    struct group *group = &bundles[index];
    struct bundle *bundle = &group->first->bundle;
    for (struct task *task = unit->first; task; task = task->next) {
        note_home(index, task);
        enter(bundles, index, task);
        bundle->for_leader |= task->for_leader;
        task->unit_scratch_bytes = unit->scratch_bytes;
    }
    if (group->last) group->last->next = unit->first;
    group->last = unit->last;
    group->bytes += unit->scratch_bytes;
    group->seconds += unit->seconds;
    group->is_closed = task_may_report(unit->last);
    if (unit->seconds >= TINY_SECONDS) group->last_long = number;
    bundle->threads = (int)most_of(bundle->threads, unit->first->unit_threads);
    bundle->tile_count = group->tile_count;
    bundle->seconds = group->seconds + cost_of_a_task(unit->first->device);
}

void window_plan(struct window_plan *plan, struct task *const *tasks, int count) {
    memset(most_bytes, 0, sizeof most_bytes);
    struct tile *freed = make_units(tasks, count);
    round_number++;
    bundle_count = 0;
    for (int i = 0; i < unit_count; i++) add_to_bundles(i);

    plan->freed = NULL;
    for (struct tile *tile = freed, *next; tile; tile = next) {
        struct tile_in_window *state = &tile->windowed;
        next = state->next;
        if (!tile->handle && !tile->home && !state->round.is_shared) state->is_local = true;
        struct tile **list =
            state->is_local ? &bundles[state->round.latest].first->bundle.locals : &plan->freed;
        state->next = *list, *list = tile;
    }
    plan->count = bundle_count;
    for (int i = 0; i < bundle_count; i++) {
        plan->bundles[i] = &bundles[i].first->bundle;
        bundle_lay_out(plan->bundles[i], ++round_number);
    }
}

void window_plan_stop(void) {
    free(spare_pass);
    spare_pass = NULL;
}
