/* Running a segment of a batch, inside its task. */
#include "task/replay/batch_steps.h"

#include "device/counters.h"
#include "device/gpu.h"
#include "trace/record/trace.h"

#include <omp.h>
#include <stdio.h>

enum { MOST_FAILED_CAPTURES = 3 }; /* another thread's CUDA call can spoil one */

struct run {
    struct batch *batch;
    const pld_tile *buffers;
    void *stream;
};

pld_status batch_run_step(struct batch *batch, struct step *step, const pld_tile *buffers,
                          void *stream) {
    for (int i = 0; i < step->count; i++) {
        const struct spot spot = step->spots[i];
        if (spot.buffer >= 0) step->tiles[i].data = (char *)buffers[spot.buffer].data + spot.offset;
    }
    pld_tile *extras = step->tiles + step->count;
    memcpy(extras, buffers + batch->buffer_count, TILE_EXTRAS * sizeof *extras);
    if (step->has_scratch)
        extras[TILE_SCRATCH].data = (char *)buffers[BATCH_ARENA].data + batch->temporary_bytes;

    const struct kernel *kernel = step->kernel;
    omp_set_num_threads(step->threads);
    const pld_status status = batch->device->info.is_gpu
                                  ? kernel->cuda(step->tiles, step->argument, stream)
                                  : kernel->cpu(step->tiles, step->argument);
    if (!status) return PLD_OK;
    const char *why = kernel_take_reason();
    snprintf(batch->reason, sizeof batch->reason, "%s: %s", kernel_name(kernel, step->argument),
             why ? why : pld_status_name(status));
    return kernel_fail(status, batch->reason);
}

static pld_status run_steps(const struct run *run, struct step *step, const struct step *end) {
    pld_status status = PLD_OK;
    for (; step != end && !status; step = step->next)
        status = batch_run_step(run->batch, step, run->buffers, run->stream);
    return status;
}

pld_status segment_run_on_cpu(const pld_tile *buffers, const void *argument) {
    const struct segment_argument *given = argument;
    return run_steps(&(struct run){given->batch, buffers, NULL}, given->segment->first,
                     given->segment->end);
}

/* A report's address differs from task to task, and a trace times each copy. */
static bool is_capturable(const struct step *step) {
    if (step->kernel->is_transfer && trace_is_on()) return false;
    return !step->kernel->eludes_capture && !step->kernel->explain;
}

/* Runs the capturable steps from this one on, as a graph if it can. */
static pld_status run_stretch(const struct run *run, struct step *first, const struct step *end) {
    if (first->graph) {
        for (const struct step *step = first; step != first->graph_end; step = step->next) {
            if (step->bytes_to_gpu) counters_add(COUNT_BYTES_TO_GPUS, step->bytes_to_gpu);
            if (step->bytes_from_gpu) counters_add(COUNT_BYTES_FROM_GPUS, step->bytes_from_gpu);
        }
    } else {
        first->graph_end = first;
        while (first->graph_end != end && is_capturable(first->graph_end))
            first->graph_end = first->graph_end->next;
        if (first->failed_captures < MOST_FAILED_CAPTURES && gpu_capture_begin(run->stream)) {
            const pld_status status = run_steps(run, first, first->graph_end);
            first->graph = gpu_capture_end(run->stream, !status);
            first->failed_captures += !first->graph;
        }
        if (!first->graph) return run_steps(run, first, first->graph_end);
    }
    const char *why = gpu_graph_launch(first->graph, run->stream);
    return why ? kernel_fail(PLD_E_EXECUTION, why) : PLD_OK;
}

/* Notes the present addresses too. */
static bool has_moved(const struct run *run, struct segment *segment) {
    bool moved = false;
    _Static_assert(TILE_SCRATCH == 0, "the scratch follows the buffers");
    for (int i = 0; i <= run->batch->buffer_count; i++) {
        moved = moved || segment->addresses[i] != run->buffers[i].data;
        segment->addresses[i] = run->buffers[i].data;
    }
    return moved;
}

/* A graph holds addresses, so it is captured when they repeat. By then a plain run has also done
 * what kernels do only once, such as compiling. */
pld_status segment_run_on_gpu(const pld_tile *buffers, const void *argument, void *stream) {
    const struct segment_argument *given = argument;
    const struct run run = {given->batch, buffers, stream};
    struct segment *segment = given->segment;
    pld_status status = PLD_OK;
    if (has_moved(&run, segment)) {
        for (struct step *step = segment->first; step != segment->end; step = step->next) {
            if (step->graph) gpu_graph_free(step->graph);
            step->graph = NULL;
        }
        status = run_steps(&run, segment->first, segment->end);
        if (status) segment->addresses[BATCH_ARENA] = NULL;
        return status;
    }
    for (struct step *step = segment->first; step != segment->end && !status;) {
        const bool captures = is_capturable(step);
        status = captures ? run_stretch(&run, step, segment->end)
                          : batch_run_step(run.batch, step, run.buffers, run.stream);
        step = captures ? step->graph_end : step->next;
    }
    return status;
}
