#include "task/task_run.h"

#include "device/counters.h"

#include <omp.h>

static void give_extras(struct task *task, const struct site *site) {
    pld_tile *extras = task->tiles + task->count;
    extras[TILE_REPORT].data = site->report;
    extras[TILE_TICKET].data = site->workspace + KERNEL_CHEAP_SCRATCH;
    extras[TILE_SCRATCH].data = task->scratch_at < 0 ? site->workspace
                                : site->arena        ? site->arena + task->scratch_at
                                                     : NULL;
}

/* The failure that it inherits, or NULL. */
static const struct operation *spoiler_of(const struct use *use) {
    if (!use->tile || !use->tile->marks.count || !use->reads || use->renews) return NULL;
    return marks_within(&use->tile->marks, use->footing.area);
}

/* `operation` is as for tile_open. */
static bool open_use(struct task *task, int index, bool filled, const struct site *site,
                     struct operation *operation) {
    const struct use *use = &task->uses[index];
    struct tile *tile = use->tile;
    char *data = !tile->windowed.is_local
                     ? tile_open(tile, task->device, filled, site->stream, operation)
                 : site->arena ? site->arena + tile->windowed.arena_at
                               : NULL;
    if (data && index < task->count) task->tiles[index].data = data + use->offset;
    return data != NULL;
}

/* Tiles are opened even if an input is marked, since wrapped memory must come home regardless. */
static bool open_tiles(struct task *task, const struct site *site) {
    bool opened = true;
    EACH_USE(use, task) {
        const struct operation *failed = spoiler_of(use);
        if (failed) operation_inherit(task->operation, failed->cause);
        opened = opened && !failed;
    }
    int64_t lacking = task->needs.scratch_bytes;
    for (int i = 0; i < task->use_count; i++) {
        const struct use *use = &task->uses[i];
        if (!use->tile || open_use(task, i, use_needs_values(use), site, task->operation)) continue;
        lacking = use->tile->bytes;
        opened = false;
    }
    give_extras(task, site);
    if (site->arena || !lacking) return opened;
    tile_fail_for_room(task->operation, task->device, lacking);
    return false;
}

static pld_status launch(const struct task *task, void *stream) {
    if (task->is_struck) return kernel_fail(PLD_E_EXECUTION, "a fault was injected");
    if (task->device->info.is_gpu) return task->kernel->cuda(task->tiles, task->argument, stream);
    return task->kernel->cpu(task->tiles, task->argument);
}

/* A function that does not compile has written nothing, but earlier steps of a batch may have,
 * and a user's codelet may return any status. */
static bool is_harmless(const struct task *task, pld_status status) {
    return status == PLD_E_COMPILE && !task->kernel->writes_before_reporting &&
           !task->kernel->is_serial;
}

/* It cannot fail: what it leaves undone, tile_open does for the tasks that follow. */
static void recut(const struct task *task, const struct site *site) {
    EACH_USE(old, task) {
        if (old->writes) continue;
        if (old->tile->whole == old->tile)
            tile_open(old->tile, task->device, true, site->stream, NULL);
        else
            tile_retire_cell(old->tile, site->stream);
        EACH_USE(use, task) {
            const struct area shared = area_shared(old->tile->area, use->tile->area);
            if (use->writes) marks_copy(&use->tile->marks, &old->tile->marks, shared);
        }
    }
    EACH_USE(use, task) {
        struct tile *tile = use->tile;
        if (!use->writes) continue;
        if (tile->whole != tile)
            tile_open(tile, task->device, false, site->stream, NULL);
        else if (tile_current(tile, task->device))
            tile_commit(tile, task->device);
    }
}

void task_run(struct task *task, const struct site *site) {
    const struct device *device = task->device;
    omp_set_num_threads(task->needs.threads);
    if (task->role == TASK_RECUTS) recut(task, site);
    if (task->role) return;
    if (open_tiles(task, site)) {
        const pld_status status = task->kernel ? launch(task, site->stream) : PLD_OK;
        task->outcome = !status ? RAN : is_harmless(task, status) ? SKIPPED : BROKE;
        const char *why = status ? kernel_take_reason() : NULL;
        if (status)
            operation_fail_on(task->operation, status, kernel_name(task->kernel, task->argument),
                              device->index, device->info.name,
                              why ? why : pld_status_name(status));
    }
    if (!task_may_report(task)) task_settle(task);
}

static void act_on_report(struct task *task) {
    const int64_t report = *(int64_t *)task->tiles[task->count + TILE_REPORT].data;
    if (!report) return;
    char text[ERROR_BYTES / 2];
    task->kernel->explain(text, sizeof text, report, task->argument);
    operation_fail_for_values(task->operation, task->reporter, text);
    task->outcome = task->kernel->writes_before_reporting ? BROKE : SKIPPED;
}

void task_settle(struct task *task) {
    if (task->outcome == RAN && task_may_report(task)) act_on_report(task);
    EACH_USE(use, task) {
        struct tile *tile = use->tile;
        const bool overwrites = !use->reads && use->footing.fills;
        if (task->outcome == RAN && tile->marks.count && (use->renews || overwrites))
            marks_lift(&tile->marks, use->renews ? tile->area : use->footing.area);
        if (!use->writes) continue;
        if (task->outcome != RAN)
            marks_add(&tile->marks, area_shared(tile->area, use->footing.area), task->operation);
        if (task->outcome == SKIPPED) continue;
        if (!tile->windowed.is_local) tile_commit(tile, task->device);
        if (!tile->temporary)
            atomic_store_explicit(&task->operation->wrote, true, memory_order_release);
    }
}

/* ---- Several at once */

/* A tile that an earlier one of them changes has its values by then. */
bool tasks_open(struct task *first, const struct task *end, const struct site *sites) {
    static _Atomic uint64_t openings;
    const uint64_t opening = ++openings;
    for (const struct task *task = first; task != end; task = task->next) {
        for (int i = 0; i < task->use_count; i++)
            if (spoiler_of(&task->uses[i])) return false;
        if (task->is_struck || !sites->arena) return false;
    }
    for (struct task *task = first; task != end; task = task->next) {
        const struct site *site = &sites[task->lane];
        give_extras(task, site);
        for (int i = 0; i < task->use_count; i++) {
            const struct use *use = &task->uses[i];
            if (use->tile &&
                !open_use(task, i, use_needs_values(use) && use->tile->opening != opening, site,
                          NULL))
                return false;
        }
        for (int i = 0; i < task->use_count; i++)
            if (task->uses[i].changes) task->uses[i].tile->opening = opening;
    }
    return true;
}

void tasks_settle_as_run(struct task *first, const struct task *end) {
    for (struct task *task = first; task != end; task = task->next) {
        task->outcome = RAN;
        task_settle(task);
    }
}

enum pass_outcome unit_run_pass(struct task *first, const struct site *site) {
    const pld_tile *extras = first->tiles + first->count;
#ifdef HAVE_CUDA
    if (first->device->info.is_gpu) return pass_cuda(first->pass, extras, site->stream);
#endif
    (void)site;
    omp_set_num_threads(first->unit_threads);
    return pass_cpu(first->pass, extras);
}

void unit_run(struct task *first, const struct site *sites) {
    const struct site *site = &sites[first->lane];
    const struct task *end = unit_after(first);
    const struct kernel *ran = NULL;
    for (const struct task *task = first; task != end && site->stream; task = task->next)
        trace_range_begin(task->note.range ? task->note.range : task->call);
    trace_run_begin(first->traced_step, first->device, site->stream);
    if (first->pass && tasks_open(first, end, sites) && unit_run_pass(first, site) == PASS_RAN) {
        counters_add(COUNT_PASSES, 1);
        tasks_settle_as_run(first, end);
    } else {
        for (struct task *task = first; task != end; task = task->next) task_run(task, site);
    }
    for (const struct task *task = first; task != end; task = task->next) {
        if (task->outcome != SKIPPED) ran = task->kernel;
        if (site->stream) trace_range_end();
    }
    trace_run_end(ran, first->unit_threads);
}
