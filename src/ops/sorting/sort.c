/* Sort each run. With several: find exact splitters, exchange the elements, and merge. */
#include "codelets/sort/sort.h"

#include "call/perform.h"
#include "codelets/sort/merge.h"
#include "ops/check.h"
#include "ops/sorting/sort.h"
#include "patterns/map.h"
#include "patterns/moving/splitters.h"
#include "patterns/place.h"
#include "patterns/stand_in.h"

#include <inttypes.h>
#include <math.h>
#include <pleiad/sort.h>

#define MERGE_FLOPS 50.0 /* for each key */

struct sorting {
    int count; /* of vectors: the keys, and perhaps values */
    struct view vectors[SORT_OPERANDS];
    bool descending;
    bool gives_positions; /* the keys are only read, and the values start as their positions */
};

/* Positions are sorted in the narrowest type that holds them. */
static pld_type held_type(const struct sorting *sorting, int vector) {
    const struct view *view = &sorting->vectors[vector];
    const bool are_positions = sorting->gives_positions && vector == SORT_VALUES;
    return are_positions && view_size(view) - 1 <= INT32_MAX ? PLD_I32 : view->type;
}

static int64_t bytes_each(const struct sorting *sorting) {
    int64_t bytes = 0;
    for (int i = 0; i < sorting->count; i++) bytes += (int64_t)type_size(held_type(sorting, i));
    return bytes;
}

/* A comparison sort on CPUs; on a GPU, a launch and a pass for each byte of the key. */
static struct work work_of(const struct sorting *sorting, int64_t length) {
    const double count = (double)length, size = (double)bytes_each(sorting);
    return (struct work){.bytes = count * size * 2 * (double)type_size(sorting->vectors->type),
                         .flops = count * log2(count) * size,
                         .gpu_seconds = 60e-6};
}

static void place(struct call *call, const struct sorting *sorting) {
    const int64_t length = view_size(sorting->vectors);
    int64_t workspace = 2 * length * bytes_each(sorting);
    struct operand operands[SORT_OPERANDS];
    for (int i = 0; i < sorting->count; i++) {
        const pld_access apart = i == SORT_KEYS ? PLD_READ : PLD_WRITE;
        operands[i] = (struct operand){sorting->vectors[i],
                                       sorting->gives_positions ? apart : PLD_READ_WRITE};
        if (!sorting->gives_positions) workspace -= largest_tile_bytes(&sorting->vectors[i]);
    }
    call_place(call, work_of(sorting, length), workspace, sorting->count, operands);
}

/* Before any run is sorted, so that a refusal leaves them all as they were. */
static void require_room(struct call *call, const struct sorting *sorting,
                         const struct runs *runs) {
    const double counts = splitters_bytes(runs);
    for (int64_t i = 0; i < runs->count && call_ok(call); i++) {
        const struct run *run = &runs->each[i];
        const struct device *device = run->device;
        const int64_t bytes = run->piece.extent[ROWS] * bytes_each(sorting);
        if (counts > (double)device->capacity / 2 || bytes > device->capacity / 9 * 4)
            operation_refuse(call->operation, PLD_E_MEMORY,
                             "device %d (%s), with %" PRId64
                             " bytes, is too small even to sort the keys in %" PRId64 " runs",
                             device->index, device->info.name, device->capacity, runs->count);
    }
}

static struct view positions_of(struct call *call, const struct run *run, pld_type type) {
    const struct view held = call_temporary_vector(call, type, run->piece.extent[ROWS], run->store);
    const struct view index = {.kind = VIEW_INDEX, .type = (uint8_t)type, .value.i64 = ROWS};
    const struct piece_operand operands[] = {whole_operand(&held, PLD_WRITE),
                                             {&index, run->piece, .access = PLD_READ}};
    piece_submit(call, run->store, &copy_job, 2, operands);
    return held;
}

static void sort_held(struct call *call, const struct sorting *sorting, const struct run *run) {
    const struct sort_argument argument = {sorting->descending};
    const struct job job = {&sort_kernel, &argument, sizeof argument,
                            work_of(sorting, run->piece.extent[ROWS]).flops};
    const struct piece_operand operands[SORT_OPERANDS] = {
        whole_operand(&run->held[SORT_KEYS], PLD_READ_WRITE),
        whole_operand(&run->held[SORT_VALUES], PLD_READ_WRITE)};
    piece_submit(call, run->device, &job, SORT_OPERANDS, operands);
}

/* To merge in place, a GPU needs all of each tile that the run lies in, beside its parcels and its
 * workspace. */
static bool may_merge_in_place(const struct sorting *sorting, const struct run *run) {
    if (!run->device->info.is_gpu) return true;
    int64_t bytes = 0;
    for (int i = 0; i < sorting->count; i++) {
        const struct view part = view_part(sorting->vectors[i], run->piece);
        bytes += 2 * view_bytes(&part) + most_of(view_bytes(&part), largest_tile_bytes(&part));
    }
    return bytes <= run->device->capacity / 10 * 9;
}

static void sort_run(struct call *call, const struct sorting *sorting, struct run *run) {
    const bool is_only_run = run->piece.extent[ROWS] == view_size(sorting->vectors);
    const bool in_place =
        !sorting->gives_positions && (is_only_run || may_merge_in_place(sorting, run));
    for (int i = 0; i < sorting->count; i++) {
        const struct view part = view_part(sorting->vectors[i], run->piece);
        run->held[i] = sorting->gives_positions && i == SORT_VALUES
                           ? positions_of(call, run, held_type(sorting, i))
                           : (in_place ? run_hold : run_snapshot)(call, run, &part);
    }
    sort_held(call, sorting, run);
}

static void deliver(struct call *call, const struct sorting *sorting, const struct run *run) {
    if (sorting->gives_positions) {
        call_drop(call, &run->held[SORT_KEYS]);
        run_paste(call, run, &sorting->vectors[SORT_VALUES], &run->held[SORT_VALUES]);
        return;
    }
    for (int i = 0; i < sorting->count; i++) {
        const struct view part = view_part(sorting->vectors[i], run->piece);
        run_return(call, run, &part, &run->held[i]);
    }
}

/* Whether all wait on one host for their turn on a GPU, in copies of the keys and values. */
static bool wait_on_one_host(const struct sorting *sorting, const struct runs *runs) {
    bool all_wait = true;
    for (const struct run *run = runs->each; run < runs->each + runs->count; run++)
        for (int i = 0; i < sorting->count; i++)
            all_wait = all_wait && run->store != run->device && run->store == runs->each->store &&
                       run->held[i].array != sorting->vectors[i].array;
    return all_wait;
}

/* For such runs. The host lays each one's parts end to end, straight from the others, and the GPU
 * sorts that. Parcels would be one more copy, and cross to the GPU in many small pieces. */
static void sort_again(struct call *call, const struct sorting *sorting, const struct runs *runs) {
    const struct runs hosted = {runs->count, call_scratch(call, runs->count, sizeof *runs->each)};
    for (int64_t i = 0; hosted.each && i < runs->count; i++)
        hosted.each[i] =
            (struct run){runs->each[i].store, runs->each[i].store, .piece = runs->each[i].piece};
    if (!hosted.each) return;
    struct exchange exchange = splitters_find(call, runs, sorting->descending);
    exchange.receivers = &hosted, exchange.vectors = sorting->count, exchange.lends = true;
    const struct merge_argument argument = {
        {sorting->descending}, sorting->count, runs->count, .only_joins = true};
    exchange_send(call, &exchange);
    for (int64_t i = 0; i < runs->count && call_ok(call); i++) {
        struct run run = runs->each[i];
        for (int k = 0; k < sorting->count; k++)
            run.held[k] =
                call_temporary_vector(call, run.held[k].type, run.piece.extent[ROWS], run.store);
        const struct piece_operand outputs[] = {whole_operand(&run.held[SORT_KEYS], PLD_WRITE),
                                                whole_operand(&run.held[SORT_VALUES], PLD_WRITE)};
        exchange_join(call, &exchange, i,
                      &(struct job){&merge_kernel, &argument, sizeof argument, 0}, outputs);
        sort_held(call, sorting, &run);
        deliver(call, sorting, &run);
    }
}

static void merge_runs(struct call *call, const struct sorting *sorting, const struct runs *runs) {
    struct exchange exchange = splitters_find(call, runs, sorting->descending);
    exchange.vectors = sorting->count;
    exchange_send(call, &exchange);

    /* A new tile need not be fetched first. */
    for (struct run *run = runs->each; run < runs->each + runs->count; run++)
        for (int i = 0; i < sorting->count && call_ok(call); i++) {
            struct view *held = &run->held[i];
            if (held->array == sorting->vectors[i].array) continue;
            call_drop(call, held);
            *held = call_temporary_vector(call, held->type, view_size(held), run->store);
        }

    const struct merge_argument argument = {
        {sorting->descending}, sorting->count, runs->count, false};
    for (int64_t i = 0; i < runs->count && call_ok(call); i++) {
        const struct run *run = &runs->each[i];
        const struct job job = {&merge_kernel, &argument, sizeof argument,
                                MERGE_FLOPS * (double)run->piece.extent[ROWS]};
        const struct piece_operand outputs[] = {whole_operand(&run->held[SORT_KEYS], PLD_WRITE),
                                                whole_operand(&run->held[SORT_VALUES], PLD_WRITE)};
        exchange_join(call, &exchange, i, &job, outputs);
        exchange_drop(call, &exchange, i);
        deliver(call, sorting, run);
    }
}

static void sort(struct call *call, const struct sorting *sorting) {
    struct runs runs = runs_cut(call, sorting->vectors, bytes_each(sorting));
    if (runs.count > 1) require_room(call, sorting, &runs);
    for (int64_t i = 0; i < runs.count && call_ok(call); i++)
        sort_run(call, sorting, &runs.each[i]);
    if (runs.count == 1) deliver(call, sorting, runs.each);
    if (runs.count < 2 || !call_ok(call)) return;
    if (wait_on_one_host(sorting, &runs))
        sort_again(call, sorting, &runs);
    else
        merge_runs(call, sorting, &runs);
}

void sort_vector(struct call *call, const struct view *out, const struct view *keys,
                 struct sort_rows_argument how) {
    sort(call, &(struct sorting){
                   1 + how.gives_positions, {*keys, *out}, how.descending, how.gives_positions});
}

struct work sort_work(const struct view *keys, int64_t length) {
    struct work work = work_of(&(struct sorting){1, {*keys}, false, false}, most_of(length, 1));
    const double lines = (double)view_size(keys) / (double)most_of(length, 1);
    work.bytes *= lines, work.flops *= lines;
    return work;
}

struct view as_keys(struct call *call, const struct view *keys, pld_access access) {
    return type_is_narrow(keys->type) ? as_held(call, keys, access) : *keys;
}

void require_order(struct call *call, int64_t order) {
    CALL_REQUIRE(call, order == PLD_ASCENDING || order == PLD_DESCENDING,
                 "order is %d, not a pld_order", (int)order);
}

enum variant { OF_KEYS, OF_PAIRS, OF_POSITIONS };

static void check(struct call *call, const struct operation_value *value, struct view *views) {
    const enum variant variant = (enum variant)value->class->variant;
    const char *other = variant == OF_PAIRS ? "values" : "indices";
    const struct view *keys = &views[SORT_KEYS], *values = &views[SORT_VALUES];
    call->takes = TAKES_UNSIGNED;
    views[SORT_KEYS] = (variant == OF_POSITIONS ? call_input : call_update)(
        call, "keys", value->arrays[SORT_KEYS]);
    views[SORT_VALUES] = variant == OF_KEYS ? (struct view){0}
                                            : (variant == OF_PAIRS ? call_update : call_output)(
                                                  call, other, value->arrays[SORT_VALUES]);
    if (variant == OF_POSITIONS) require_integer(call, other, values, view_size(values) - 1);
    call_require_dimensions(call, "keys", keys, 1);
    if (variant != OF_KEYS) call_require_dimensions(call, other, values, 1);
    CALL_REQUIRE(call, variant == OF_KEYS || view_size(keys) == view_size(values), "keys %s, %s %s",
                 view_shape(keys).text, other, view_shape(values).text);
    require_order(call, value->options[0]);
}

static void submit(struct call *call, const struct operation_value *value, struct view *views) {
    const struct view *keys = &views[SORT_KEYS], *values = &views[SORT_VALUES];
    struct sorting sorting = {.count = value->class->variant == OF_KEYS ? 1 : 2,
                              .vectors = {[SORT_KEYS] = *keys, [SORT_VALUES] = *values},
                              .descending = value->options[0] == PLD_DESCENDING,
                              .gives_positions = value->class->variant == OF_POSITIONS};
    if (!view_size(keys)) {
        call_place(call, (struct work){0}, 0, 0, NULL);
        return;
    }

    place(call, &sorting);
    struct view *sorted_values = &sorting.vectors[SORT_VALUES];
    *sorting.vectors = as_keys(call, keys, sorting.gives_positions ? PLD_READ : PLD_READ_WRITE);
    if (sorting.gives_positions)
        *sorted_values = as_positions(call, values, PLD_WRITE, view_size(values));
    else if (views_may_overlap(keys, values) && !type_is_narrow(values->type))
        *sorted_values = view_as_signed(stand_in_for(call, values, PLD_READ_WRITE));
    else
        *sorted_values = as_held(call, values, PLD_READ_WRITE);
    if (call_ok(call)) sort(call, &sorting);
    stand_ins_return(call, NULL);
}

pld_future pld_sort(pld_array keys, pld_order order) {
    static const struct operation_class class = {__func__, check, submit, OF_KEYS};
    return PERFORM(class, .arrays = {keys}, .options = {order});
}

pld_future pld_sort_pairs(pld_array keys, pld_array values, pld_order order) {
    static const struct operation_class class = {__func__, check, submit, OF_PAIRS};
    return PERFORM(class, .arrays = {keys, values}, .options = {order});
}

pld_future pld_argsort(pld_array indices, pld_array keys, pld_order order) {
    static const struct operation_class class = {__func__, check, submit, OF_POSITIONS};
    return PERFORM(class, .arrays = {keys, indices}, .options = {order});
}
