#include "array/exchange.h"

#include "array/map.h"
#include "array/parcel.h"
#include "array/placement.h"
#include "codelets/split.h"
#include "runtime/message.h"

#include <stdlib.h>

/* Adds one device's stretch, unless there is only counting to do. */
static void add_runs(struct runs *runs, const struct view *vector, const struct device *device,
                     int64_t from, int64_t to) {
    const int64_t size = (int64_t)type_size(vector->type), length = to - from;
    /* Its elements and as much workspace must fit; and after an exchange its parcels too. */
    const int64_t room =
        length == view_size(vector) ? device->capacity / 9 * 4 : device->capacity / 10 * 3;
    const bool fits = !device->info.is_gpu || length * size <= room;
    const int64_t count = fits ? 1 : divide_up(length, most_of(1, device->capacity / 4 / size));
    for (int64_t i = 0; i < count && runs->each; i++) {
        const int64_t first = from + length / count * i + least_of(i, length % count);
        const int64_t end = first + length / count + (i < length % count);
        runs->each[runs->count + i] =
            (struct run){.device = device, .source = view_slice(*vector, first, end)};
    }
    runs->count += count;
}

static void find_runs(struct runs *runs, const struct call *call, const struct view *vector) {
    const struct device *device = NULL;
    int64_t from = 0;
    runs->count = 0;
    for (struct piece piece = {0}; view_next_piece(vector, &piece);) {
        const struct device *next = call_device_for(call, vector, piece);
        if (device && next != device) add_runs(runs, vector, device, from, piece.first[ROWS]);
        if (next != device) from = piece.first[ROWS];
        device = next;
    }
    if (device) add_runs(runs, vector, device, from, view_size(vector));
}

struct runs runs_cut(struct call *call, const struct view *vector) {
    struct runs runs = {0};
    if (call_ok(call)) find_runs(&runs, call, vector);
    if (runs.count) runs.each = malloc((size_t)runs.count * sizeof *runs.each);
    if (runs.each) {
        find_runs(&runs, call, vector);
        return runs;
    }
    operation_refuse(call->operation, PLD_E_MEMORY, "no host memory is left");
    return (struct runs){0};
}

void runs_free(struct runs *runs) { free(runs->each); }

static bool is_in_place(const struct run *run) { return run->elements.array == run->source.array; }

void run_gather(struct call *call, struct run *run) {
    const struct view *source = &run->source;
    const struct device *keeper = piece_tile(source, view_whole(source))->keeper;
    const bool will_do = source->stride[ROWS] == 1 &&
                         view_next_cut(source, ROWS, 0) == view_size(source) &&
                         (!keeper || keeper->info.rank == run->device->info.rank);
    run->elements = will_do ? *source : map_snapshot(call, source, source->type, run->device);
}

void run_return(struct call *call, const struct run *run) {
    if (is_in_place(run)) return;
    map_copy(call, &run->source, &run->elements);
    call_drop(call, &run->elements);
}

static struct window window_on(const struct view *plan, int64_t move, bool is_in_run) {
    return (struct window){piece_tile(plan, view_whole(plan)), move + MOVE_COUNT,
                           is_in_run ? move + MOVE_FROM : -1};
}

static void cut(struct call *call, const struct run *run, const struct view *parcel,
                const struct view *plan, int64_t move) {
    struct piece_operand operands[] = {whole_operand(parcel, PLD_WRITE),
                                       whole_operand(&run->elements, PLD_READ),
                                       whole_operand(plan, PLD_READ)};
    operands[0].window = window_on(plan, move, false);
    operands[1].window = window_on(plan, move, true);
    operands[1].piece = operands[0].piece; /* an estimate, until the task is ready */
    piece_submit_directly(call, run->device, &copy_job, 3, operands);
}

/* Returns the parcel on the receiver's rank. */
static struct view dispatch(struct call *call, const struct runs *runs, const struct view *plan,
                            int64_t from, int64_t to) {
    const struct run *sender = &runs->each[from], *receiver = &runs->each[to];
    const bool sends = device_is_local(sender->device),
               receives = device_is_local(receiver->device);
    if (!sends && !receives) return (struct view){0};
    const int64_t expected =
        divide_up(least_of(view_size(&sender->source), view_size(&receiver->source)), runs->count);
    const struct view parcel = call_temporary_vector(call, sender->source.type, expected,
                                                     (sends ? sender : receiver)->device);
    struct tile *tile = piece_tile(&parcel, view_whole(&parcel));
    if (sends) cut(call, sender, &parcel, plan, split_move(runs->count, from, to));
    if (!sends) message_receive(call->operation, tile, sender->device->info.rank);
    if (receives) return parcel;
    message_send(call->operation, tile, receiver->device->info.rank);
    call_drop(call, &parcel);
    return (struct view){0};
}

static void receive(struct call *call, const struct runs *runs, int64_t to, const struct view *plan,
                    const struct view *parcels, struct job join) {
    const struct run *run = &runs->each[to];
    const int64_t count = runs->count;
    struct piece_operand *operands = calloc((size_t)count + 2, sizeof *operands);
    if (!operands) {
        operation_refuse(call->operation, PLD_E_MEMORY, "no host memory is left");
        return;
    }
    operands[0] = whole_operand(&run->elements, PLD_WRITE);
    for (int64_t from = 0; from < count; from++) {
        operands[1 + from] = whole_operand(&parcels[from], PLD_READ);
        operands[1 + from].window = window_on(plan, split_move(count, from, to), false);
    }
    operands[1 + count] = whole_operand(plan, PLD_READ);
    join.flops *= (double)view_size(&run->elements);
    piece_submit_directly(call, run->device, &join, (int)count + 2, operands);
    for (int64_t from = 0; from < count; from++) call_drop(call, &parcels[from]);
    free(operands);
}

void runs_exchange(struct call *call, const struct runs *runs, const struct view *plan,
                   struct job join) {
    const int64_t count = runs->count;
    int64_t receivers = 0;
    for (int64_t to = 0; to < count; to++) receivers += device_is_local(runs->each[to].device);
    struct view *parcels = calloc((size_t)(receivers * count) + 1, sizeof *parcels);
    if (!parcels) operation_refuse(call->operation, PLD_E_MEMORY, "no host memory is left");
    if (!call_ok(call) || !parcels) {
        free(parcels);
        return;
    }
    /* As a write, so that a plan which does not reach the host is marked. */
    parcel_publish(call, plan->array, 0);
    task_bring(call->operation, plan->array->tiles[0], device_main_host(), PLD_READ_WRITE);

    for (int64_t from = 0; from < count; from++)
        for (int64_t to = 0, receiver = 0; to < count; to++) {
            const struct view parcel = dispatch(call, runs, plan, from, to);
            if (device_is_local(runs->each[to].device)) parcels[receiver++ * count + from] = parcel;
        }

    const struct view *parcel = parcels;
    for (int64_t to = 0; to < count; to++) {
        struct run *run = &runs->each[to];
        if (!is_in_place(run)) { /* a new tile need not be fetched first */
            call_drop(call, &run->elements);
            run->elements = call_temporary(call, run->source.type, &run->source, run->device);
        }
        if (!device_is_local(run->device)) continue;
        receive(call, runs, to, plan, parcel, join);
        parcel += count;
    }
    free(parcels);
}
