/* Sort each run. With several: find exact splitters, exchange the keys, and merge. */
#include "codelets/sort.h"

#include "array/exchange.h"
#include "array/piece.h"
#include "array/placement.h"
#include "codelets/merge.h"
#include "codelets/split.h"

#include <inttypes.h>
#include <math.h>
#include <pleiad/sort.h>

#define MERGE_FLOPS 50.0 /* for each key */

/* A comparison sort on CPUs; on a GPU, a dozen launches and a pass for each byte of the key. */
static struct work work_of(const struct view *keys) {
    const double count = (double)view_size(keys), size = (double)type_size(keys->type);
    return (struct work){.bytes = count * size * 2 * size,
                         .flops = count * log2(count) * size,
                         .gpu_seconds = 60e-6};
}

static void sort_run(struct call *call, const struct run *run, bool descending) {
    const struct sort_argument argument = {descending};
    const struct job job = {&sort_kernel, &argument, sizeof argument, work_of(&run->source).flops};
    const struct piece_operand keys = whole_operand(&run->elements, PLD_READ_WRITE);
    piece_submit(call, run->device, &job, SORT_OPERANDS, &keys);
}

static void require_room_for_counts(struct call *call, const struct runs *runs) {
    const struct device *device = runs->each->device;
    const double bytes =
        (double)runs->count * (double)split_counts_length(runs->count) * sizeof(int64_t);
    if (bytes > (double)device->capacity / 2)
        operation_refuse(call->operation, PLD_E_MEMORY,
                         "device %d (%s), with %" PRId64
                         " bytes, is too small even to sort the keys in %" PRId64 " runs",
                         device->index, device->info.name, device->capacity, runs->count);
}

/* Returns the plan of the exchange. */
static struct view find_splitters(struct call *call, const struct runs *runs, bool descending) {
    const struct device *judge = runs->each->device;
    const int64_t count = runs->count, length = split_counts_length(count);
    struct split_argument argument = {runs->each->source.type, descending, 0, count};
    const struct view none = {.type = PLD_I64};
    const struct view state =
        call_temporary_vector(call, PLD_I64, split_state_length(count), judge);
    const struct view plan = call_temporary_vector(call, PLD_I64, split_plan_length(count), judge);

    for (const int rounds = (int)type_size(argument.type); argument.round < rounds;) {
        const struct view counts = call_temporary_vector(call, PLD_I64, count * length, judge);
        for (int64_t i = 0; i < count; i++) {
            const struct piece_operand operands[COUNT_OPERANDS] = {
                {&counts, {{i * length, 0}, {length, 1}}, .access = PLD_WRITE},
                whole_operand(argument.round ? &state : &none, PLD_READ),
                whole_operand(&runs->each[i].elements, PLD_READ)};
            piece_submit(call, runs->each[i].device,
                         &(struct job){&split_count_kernel, &argument, sizeof argument, 0},
                         COUNT_OPERANDS, operands);
        }
        const struct piece_operand operands[NARROW_OPERANDS] = {
            whole_operand(&state, argument.round ? PLD_READ_WRITE : PLD_WRITE),
            whole_operand(argument.round + 1 == rounds ? &plan : &none, PLD_WRITE),
            whole_operand(&counts, PLD_READ)};
        piece_submit(call, judge,
                     &(struct job){&split_narrow_kernel, &argument, sizeof argument, 0},
                     NARROW_OPERANDS, operands);
        call_drop(call, &counts);
        argument.round++;
    }
    return plan;
}

static void sort(struct call *call, const struct view *keys, bool descending) {
    call_place(call, work_of(keys), view_bytes(keys) * 2 - largest_tile_bytes(keys), 1,
               &(struct operand){*keys, PLD_READ_WRITE});
    struct runs runs = runs_cut(call, keys);
    if (runs.count > 1) require_room_for_counts(call, &runs);
    for (int64_t i = 0; i < runs.count; i++) {
        run_gather(call, &runs.each[i]);
        sort_run(call, &runs.each[i], descending);
    }
    if (runs.count > 1 && call_ok(call)) {
        const struct view plan = find_splitters(call, &runs, descending);
        const struct merge_argument argument = {{descending}, runs.count};
        runs_exchange(call, &runs, &plan,
                      (struct job){&merge_kernel, &argument, sizeof argument, MERGE_FLOPS});
    }
    for (int64_t i = 0; i < runs.count; i++) run_return(call, &runs.each[i]);
    runs_free(&runs);
}

pld_future pld_sort(pld_array keys, pld_order order) {
    struct call call = call_begin(__func__);
    const struct view view = call_update(&call, "keys", keys);
    call_require_dimensions(&call, "keys", &view, 1);
    CALL_REQUIRE(&call, order == PLD_ASCENDING || order == PLD_DESCENDING,
                 "order is %d, not a pld_order", (int)order);
    call_note(&call, order);
    if (call_ok(&call) && view_size(&view))
        sort(&call, &view, order == PLD_DESCENDING);
    else
        call_place(&call, (struct work){0}, 0, 0, NULL);
    return call_end(&call);
}
