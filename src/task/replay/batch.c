#include "task/replay/batch_steps.h"

#include "device/gpu.h"
#include "device/pool.h"
#include "task/cells.h"
#include "task/window/bundle.h"
#include "task/window/window.h"

#include <stdalign.h>
#include <stdlib.h>

enum { ALIGNMENT = 256, MOST_STEPS = 1 << 16 };
#define GRAPH_NODE_SECONDS 1.5e-6
#define WORTH_FUSING_SECONDS 30e-6

struct batch *batch_new(const struct device *device) {
    struct batch *batch = calloc(1, sizeof *batch);
    if (!batch) return NULL;
    batch->device = device;
    batch->holds = 1;
    batch->steps_end = &batch->steps;
    batch->buffer_count = BATCH_ARENA + 1;
    return batch;
}

const struct device *batch_device(const struct batch *batch) { return batch->device; }
double batch_seconds(const struct batch *batch) { return batch->seconds; }
bool batch_loses_to_window(const struct batch *batch) {
    return window_is_on() && batch->fusable_count > 1;
}

/* ---- Adding steps */

static struct step *new_step(struct batch *batch, const struct task_request *request) {
    const size_t count = (size_t)request->count, align = alignof(max_align_t);
    const size_t head = sizeof(struct step) + count * sizeof(struct spot) +
                        (count + TILE_EXTRAS) * sizeof(pld_tile);
    const size_t argument_at = (head + align - 1) / align * align;
    struct step *step = calloc(1, argument_at + request->argument_bytes);
    if (!step) return NULL;
    *step = (struct step){.kernel = request->kernel,
                          .call = request->call,
                          .count = request->count,
                          .threads = 1,
                          .spots = (struct spot *)(step + 1),
                          .argument = (char *)step + argument_at};
    step->tiles = (pld_tile *)(step->spots + count);
    for (size_t i = 0; i < count; i++) step->tiles[i] = request->operands[i].part;
    if (request->argument_bytes) memcpy(step->argument, request->argument, request->argument_bytes);
    *batch->steps_end = step;
    batch->steps_end = &step->next;
    batch->step_count++;
    return step;
}

static pld_status zero_on_cpu(const pld_tile *tile, const void *argument) {
    memset(tile->data, 0, *(const size_t *)argument);
    return PLD_OK;
}

static pld_status zero_on_gpu(const pld_tile *tile, const void *argument, void *stream) {
    const char *why = gpu_zero(tile->data, *(const size_t *)argument, stream);
    return why ? kernel_fail(PLD_E_EXECUTION, why) : PLD_OK;
}

/* A new tile reads as zeros, unless its first task overwrites it. */
static bool house(struct batch *batch, const struct task_operand *operand) {
    static const struct kernel zero = {.name = "zero", .cpu = zero_on_cpu, .cuda = zero_on_gpu};
    struct tile *tile = operand->tile;
    if (!tile || !tile->temporary || tile->batch_end) return true;
    const int64_t offset = divide_up(batch->temporary_bytes, ALIGNMENT) * ALIGNMENT;
    batch->temporary_bytes = tile->batch_end = offset + tile->bytes;
    if (operand->renews) return true;

    const size_t bytes = (size_t)tile->bytes;
    struct step *step = new_step(batch, &(struct task_request){&zero, &bytes, sizeof bytes,
                                                               .count = 1, .operands = operand});
    if (step) step->spots[0] = (struct spot){BATCH_ARENA, offset};
    return step != NULL;
}

/* A tile that is overwritten before it is read is only written, whatever follows. */
static void merge_access(struct task_operand *buffer, const struct task_operand *operand) {
    if (buffer->renews) return;
    buffer->renews =
        operand->renews && buffer->access != PLD_READ_WRITE && buffer->access != PLD_READ;
    if (buffer->access != operand->access)
        buffer->access = buffer->access ? PLD_READ_WRITE : operand->access;
}

static bool locate(struct batch *batch, struct spot *spot, pld_tile *part,
                   const struct task_operand *operand) {
    struct tile *tile = operand->tile;
    *spot = (struct spot){tile ? BATCH_ARENA : -1, 0};
    if (tile) {
        struct footing footing = operand->footing;
        spot->offset = footing_fit(&footing, part, tile, batch->device);
    }
    if (tile && tile->temporary) spot->offset += tile->batch_end - tile->bytes;
    if (!tile || tile->temporary) return !operand->cutout.plan;
    do spot->buffer++;
    while (spot->buffer < batch->buffer_count && batch->buffers[spot->buffer].tile != tile);
    if (spot->buffer == BATCH_MOST_BUFFERS) return false;
    batch->buffer_count += spot->buffer == batch->buffer_count;
    batch->buffers[spot->buffer].tile = tile;
    merge_access(&batch->buffers[spot->buffer], operand);
    return !operand->cutout.plan;
}

static void account(struct batch *batch, struct step *step, const struct task_request *request) {
    const struct device *device = batch->device;
    const struct task_needs needs = task_needs_of(request, step->tiles);
    step->threads = needs.threads;
    step->has_scratch = needs.scratch_bytes > 0;
    batch->scratch_bytes = most_of(batch->scratch_bytes, needs.scratch_bytes);
    batch->serial_count += step->kernel->is_serial && request->threads != 1;
    const double seconds = needs.seconds - cost_of_a_task(device);
    const struct pass_step fused = {step->kernel, step->argument, step->tiles, NULL,
                                    request->flops};
    batch->seconds += seconds;
    batch->fusable_count += seconds > WORTH_FUSING_SECONDS && pass_step_size(&fused);
    if (!device->info.is_gpu) return;
    batch->seconds += GRAPH_NODE_SECONDS;
    if (!step->kernel->is_transfer) return;
    const pld_tile *tile = step->tiles;
    const int64_t bytes = tile_elements(tile) * (int64_t)type_size(tile->type);
    *(request->operands->access == PLD_READ ? &step->bytes_from_gpu : &step->bytes_to_gpu) = bytes;
    batch->seconds += (double)bytes / device->link;
}

static struct step *add(struct batch *batch, const struct task_request *request) {
    if (request->device != batch->device || !request->kernel || batch->step_count >= MOST_STEPS)
        return NULL;
    for (int i = 0; i < request->count; i++)
        if (!house(batch, &request->operands[i])) return NULL;
    struct step *step = new_step(batch, request);
    /* A task reads its inputs before it renews its outputs. */
    for (int renews = 0; step && renews < 2; renews++)
        for (int i = 0; i < request->count; i++)
            if (request->operands[i].renews == renews &&
                !locate(batch, &step->spots[i], &step->tiles[i], &request->operands[i]))
                return NULL;
    if (step) account(batch, step, request);
    return step;
}

void batch_add(struct operation *operation, const struct task_request *request) {
    if (!add(operation->batch, request))
        operation_refuse(operation, PLD_E_DEVICE, "a task does not fit the batch");
}

/* Any thread may come to run a script's steps, so they are brief, and none of the user's. */
static struct step *note(struct batch *batch, const struct task_request *request) {
    enum { MOST_SCRIPT_STEPS = 2048 };
    const double before = batch->seconds;
    struct step *step = batch->is_spoiled ? NULL : add(batch, request);
    const struct kernel *kernel = request->kernel;
    batch->is_spoiled =
        !step || step->threads > 1 || step->has_scratch || kernel->explain || kernel->is_serial ||
        (kernel->name_of && kernel->name_of(request->argument)) ||
        batch->seconds - before > BRIEF_SECONDS || batch->step_count > MOST_SCRIPT_STEPS;
    return batch->is_spoiled ? NULL : step;
}

void batch_note_task(struct batch *batch, const struct task_request *request) {
    note(batch, request);
}

const struct kernel batch_send_kernel = {.name = "send"},
                    batch_receive_kernel = {.name = "receive"};

void batch_note_message(struct batch *batch, struct tile *tile, int peer, bool is_receive) {
    batch->is_spoiled |= !tile;
    if (!tile) return;
    const struct task_operand operand = {
        tile->is_token ? NULL : tile,
        {.type = PLD_I32, .rows = tile->is_token ? 0 : tile->planned_bytes},
        is_receive ? PLD_WRITE : PLD_READ,
        .renews = is_receive};
    struct step *step = note(
        batch, &(struct task_request){is_receive ? &batch_receive_kernel : &batch_send_kernel,
                                      .device = batch->device, .count = 1, .operands = &operand});
    if (step) step->peer = peer;
}

/* ---- Life */

void batch_let_go(struct batch *batch) {
    if (--batch->holds) return;
    for (struct step *step = batch->steps, *next; step; step = next) {
        next = step->next;
        if (step->graph) gpu_graph_free(step->graph);
        free(step);
    }
    for (int i = 0; i < batch->segment_count; i++) free(batch->segments[i].addresses);
    free(batch->segments);
    free(batch);
}

static void segment_is_over(const void *argument) {
    batch_let_go(((const struct segment_argument *)argument)->batch);
}

static void explain_last_step(char *text, size_t size, int64_t report, const void *argument) {
    const struct step *last = ((const struct segment_argument *)argument)->segment->last;
    last->kernel->explain(text, size, report, last->argument);
}

static bool add_leg(struct batch *batch, struct step *first, struct step *last) {
    struct segment *segment = &batch->segments[batch->segment_count++];
    *segment =
        (struct segment){.kernel = {.name = "the graph",
                                    .cpu = segment_run_on_cpu,
                                    .cuda = segment_run_on_gpu,
                                    .explain = last->kernel->explain ? explain_last_step : NULL,
                                    .is_over = segment_is_over,
                                    .writes_before_reporting = true},
                         .first = first,
                         .end = last->next,
                         .last = last,
                         .needs = {.threads = 1},
                         .addresses = calloc((size_t)batch->buffer_count + 1, sizeof(void *))};
    for (const struct step *step = first; step && step != segment->end; step = step->next) {
        segment->needs.threads = (int)most_of(segment->needs.threads, step->threads);
        segment->kernel.is_serial |= step->kernel->is_serial;
    }
    batch->seconds += cost_of_a_task(batch->device);
    return segment->addresses != NULL;
}

static bool cut_legs(struct batch *batch) {
    size_t count = 1;
    for (const struct step *step = batch->steps; step; step = step->next)
        count += step->kernel->explain != NULL;
    batch->segments = malloc(count * sizeof *batch->segments);
    if (!batch->segments) return false;
    for (struct step *step = batch->steps, *first = step; step; step = step->next) {
        if (step->next && !step->kernel->explain) continue;
        if (!add_leg(batch, first, step)) return false;
        first = step->next;
    }
    for (int i = 0; i < batch->segment_count; i++)
        batch->segments[i].needs.seconds = batch->seconds / batch->segment_count;
    return true;
}

bool batch_close(struct batch *batch) {
    const struct device *device = batch->device;
    if (batch->is_spoiled) return false;
    batch->temporary_bytes = divide_up(batch->temporary_bytes, ALIGNMENT) * ALIGNMENT;
    const int64_t arena_bytes = most_of(batch->temporary_bytes + batch->scratch_bytes, 1);
    int64_t bytes = pool_footprint(arena_bytes);
    for (int i = BATCH_ARENA + 1; i < batch->buffer_count; i++)
        bytes += pool_footprint(batch->buffers[i].tile->planned_bytes);
    /* A user's tasks on the CPUs run side by side only if they stay apart. */
    if (bytes > device->capacity / 4 || (!device->info.is_gpu && batch->serial_count > 1))
        return false;

    struct tile *arena = tile_new((struct tile_shape){arena_bytes, 1, arena_bytes}, NULL, NULL);
    if (!arena) return false;
    arena->temporary = true;
    batch->buffers[BATCH_ARENA] =
        (struct task_operand){.tile = arena, .access = PLD_WRITE, .renews = true};
    return cut_legs(batch);
}

void batch_submit(struct operation *operation, struct batch *batch) {
    struct task_operand later[BATCH_MOST_BUFFERS];
    for (int i = 0; i < batch->buffer_count && batch->segment_count > 1; i++)
        later[i] = (struct task_operand){
            .tile = batch->buffers[i].tile,
            .access = batch->buffers[i].access == PLD_READ ? PLD_READ : PLD_READ_WRITE};
    for (int i = 0; i < batch->segment_count && !operation->refused; i++) {
        const struct segment_argument argument = {batch, &batch->segments[i]};
        batch->holds++;
        cells_launch(operation,
                     &(struct task_request){&argument.segment->kernel, &argument, sizeof argument,
                                            batch->device, .count = batch->buffer_count,
                                            .operands = i ? later : batch->buffers,
                                            .needs = &argument.segment->needs,
                                            .reporter = argument.segment->last->call});
        if (operation->refused) batch->holds--;
        /* What the first segment renewed is lost if a later one is refused. */
        if (operation->refused && i) operation->wrote = true;
    }
}

void batch_free(struct batch *batch) {
    if (!batch) return;
    if (batch->buffers[BATCH_ARENA].tile) tile_free(batch->buffers[BATCH_ARENA].tile, NULL);
    batch_let_go(batch);
}
