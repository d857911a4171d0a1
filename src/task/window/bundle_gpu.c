#include "task/window/bundle_gpu.h"

#include "device/counters.h"
#include "device/gpu.h"
#include "task/window/repeats.h"
#include "task/workers/workers.h"

enum { FEWEST_UNITS = 4 }; /* for which a graph or a lane pays */

/* Consecutive units that can all be recorded, and so can also run on any stream. */
struct stretch {
    struct task *first, *end;
    int unit_count, lane_count;
};

static bool is_recordable(const struct task *task) {
    const struct kernel *kernel = task->kernel;
    return kernel && kernel->is_recordable && (kernel->code_hash || !task_function(task));
}

static struct stretch stretch_from(struct task *first) {
    struct stretch stretch = {first, first, 0, 1};
    for (; stretch.end && is_recordable(stretch.end); stretch.end = unit_after(stretch.end)) {
        stretch.unit_count++;
        if (stretch.end->lane >= stretch.lane_count) stretch.lane_count = stretch.end->lane + 1;
    }
    return stretch;
}

static void describe(struct repeats *repeats, const struct task *task) {
    const pld_tile *extras = task->tiles + task->count;
    const struct kernel *kernel = task->kernel;
    const uint64_t words[] = {(uintptr_t)kernel,
                              (uint64_t)task->lane << 32 | (uint64_t)task->unit_length,
                              task->pass ? pass_stores(task->pass) : 0,
                              task_function(task) ? kernel->code_hash(task->argument) : 0,
                              (uintptr_t)extras[TILE_SCRATCH].data,
                              (uint64_t)task->count};
    repeats_add(repeats, words, sizeof words);
    repeats_add(repeats, task->argument, task->argument_bytes);
    for (const pld_tile *tile = task->tiles; tile < extras; tile++) {
        const int64_t seen[] = {(intptr_t)tile->data,   tile->type,         tile->rows,
                                tile->columns,          tile->row_stride,   tile->column_stride,
                                tile->first_row,        tile->first_column, tile_source(tile),
                                tile_constant(tile).i64};
        repeats_add(repeats, seen, sizeof seen);
        if (!tile_is_tensor(tile) && !type_is_complex(tile->type)) continue;
        repeats_add(repeats, tile->more_extents, sizeof tile->more_extents);
        repeats_add(repeats, tile->more_strides, sizeof tile->more_strides);
    }
}

static enum pass_outcome record_unit(struct task *first, const struct site *site) {
    const enum pass_outcome outcome = first->pass ? unit_run_pass(first, site) : PASS_DECLINED;
    if (outcome != PASS_DECLINED) return outcome;
    for (const struct task *task = first, *end = unit_after(first); task != end; task = task->next)
        if (task->kernel->cuda(task->tiles, task->argument, site->stream)) {
            kernel_take_reason();
            return PASS_DECLINED;
        }
    return PASS_RAN;
}

/* Recording runs nothing, so after a failure the tasks can still meet it one by one. */
static void *record(struct repeats *repeats, struct stretch stretch, const struct site *sites) {
    if (!gpu_record_begin()) return NULL;
    enum pass_outcome outcome = PASS_RAN;
    for (struct task *unit = stretch.first; unit != stretch.end && outcome == PASS_RAN;
         unit = unit_after(unit)) {
        gpu_record_in_lane(unit->lane);
        outcome = record_unit(unit, &sites[unit->lane]);
    }
    void *graph = gpu_record_end(outcome == PASS_RAN);
    if (outcome != PASS_NOT_YET) repeats_keep(repeats, graph);
    return graph;
}

/* A graph is launched on one stream, so that is where its tiles are opened. */
static bool run_as_graph(struct worker *worker, struct stretch stretch, const struct site *lanes) {
    struct site sites[GPU_LANES] = {0};
    for (int i = 0; i < stretch.lane_count; i++)
        sites[i] = lanes[i], sites[i].stream = lanes->stream;
    if (!worker->repeats) worker->repeats = repeats_new();
    if (!worker->repeats || !tasks_open(stretch.first, stretch.end, sites)) return false;
    repeats_begin(worker->repeats);
    for (const struct task *task = stretch.first; task != stretch.end; task = task->next)
        describe(worker->repeats, task);
    bool is_due;
    void *graph = repeats_find(worker->repeats, &is_due);
    if (is_due) graph = record(worker->repeats, stretch, sites);
    if (!graph || gpu_graph_launch(graph, sites->stream)) return false;
    counters_add(COUNT_REPEATS, 1);
    tasks_settle_as_run(stretch.first, stretch.end);
    return true;
}

static void run_in_turn(struct task *first, const struct task *end, const struct site *site) {
    for (struct task *task = first; task != end; task = task->next) task->lane = 0;
    for (struct task *unit = first; unit != end; unit = unit_after(unit)) unit_run(unit, site);
}

static void run_stretch(struct worker *worker, struct stretch stretch, const struct site *site) {
    struct site sites[GPU_LANES] = {*site};
    if (stretch.lane_count > 1 && !worker->lanes)
        worker->lanes = gpu_lanes_new(KERNEL_CHEAP_SCRATCH, KERNEL_TICKET_BYTES);
    if (!worker->lanes) {
        stretch.lane_count = 1;
        for (struct task *task = stretch.first; task != stretch.end; task = task->next)
            task->lane = 0;
    }
    for (int i = 1; i < stretch.lane_count; i++)
        sites[i] = (struct site){worker->lanes->streams[i], worker->lanes->workspaces[i],
                                 site->arena, site->report};
    if (run_as_graph(worker, stretch, sites)) return;
    if (stretch.lane_count == 1 ||
        gpu_lanes_fork(worker->lanes, stretch.lane_count, site->stream)) {
        run_in_turn(stretch.first, stretch.end, site);
        return;
    }
    for (struct task *unit = stretch.first; unit != stretch.end; unit = unit_after(unit))
        unit_run(unit, sites);
    gpu_lanes_join(worker->lanes, stretch.lane_count, site->stream);
}

/* A trace times each unit. */
void bundle_run_on_gpu(struct bundle *bundle, const struct site *site) {
    for (struct task *unit = bundle->first; unit;) {
        struct stretch stretch = stretch_from(unit);
        if (!stretch.unit_count) stretch.end = unit_after(unit);
        if (stretch.unit_count >= FEWEST_UNITS && bundle->is_brisk && !trace_is_on())
            run_stretch(bundle->worker, stretch, site);
        else
            run_in_turn(unit, stretch.end, site);
        unit = stretch.end;
    }
}
