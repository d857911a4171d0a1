/* Each run of x is packed by a chain of tasks, one for each piece. With one run and `out` beside it
 * in one tile, that is all. Otherwise the runs are packed apart, their counts make a plan, and an
 * exchange brings the elements to the runs of `out`. */
#include "patterns/moving/compact.h"

#include "call/placement.h"
#include "codelets/select/compact.h"
#include "patterns/map.h"
#include "patterns/moving/exchange.h"

#include <pleiad/view.h>

struct inputs {
    const struct view *x, *keep;
};

static int64_t next_cut(struct inputs inputs, int64_t at) {
    return least_of(view_next_cut(inputs.x, ROWS, at), view_next_cut(inputs.keep, ROWS, at));
}

static void pack(struct call *call, const struct run *run, struct piece_operand out,
                 const struct view *count, struct inputs inputs) {
    const int64_t first = run->piece.first[ROWS], end = first + run->piece.extent[ROWS];
    for (int64_t at = first, next; at < end && call_ok(call); at = next) {
        next = least_of(end, next_cut(inputs, at));
        const struct piece piece = {{at, 0}, {next - at, 1}};
        const struct compact_argument argument = {.appends = at > first};
        if (argument.appends) out.access = PLD_READ_WRITE;
        const struct piece_operand operands[COMPACT_OPERANDS] = {
            out,
            whole_operand(count, argument.appends ? PLD_READ_WRITE : PLD_WRITE),
            {inputs.x, piece, .access = PLD_READ},
            {inputs.keep, piece, .access = PLD_READ}};
        piece_submit(call, run->device,
                     &(struct job){&compact_kernel, &argument, sizeof argument, 0},
                     COMPACT_OPERANDS, operands);
    }
}

/* Whether packing into `out` overwrites only such elements of the input as have been read. */
static bool trails(const struct view *out, const struct view *input) {
    return !views_may_overlap(out, input) ||
           (out->stride[ROWS] == input->stride[ROWS] && out->offset <= input->offset);
}

static void pack_in_place(struct call *call, const struct run *run, const struct view *out,
                          const struct view *count, struct inputs inputs) {
    const bool will_do =
        next_cut(inputs, 0) == view_size(inputs.x) && !views_may_overlap(count, out);
    const struct view total = will_do ? *count : call_temporary(call, PLD_I64, count, run->device);
    pack(call, run, whole_operand(out, PLD_READ_WRITE), &total, inputs);
    if (!will_do) map_copy(call, count, &total);
}

/* Returns the runs' counts. */
static struct view pack_apart(struct call *call, const struct runs *runs, const struct view *out,
                              struct inputs inputs) {
    const struct view counts = call_temporary_vector(call, PLD_I64, runs->count, runs->each->store);
    for (int64_t i = 0; i < runs->count && call_ok(call); i++) {
        struct run *run = &runs->each[i];
        const int64_t most = least_of(run->piece.extent[ROWS], view_size(out));
        *run->held = call_temporary_vector(call, out->type, most, run->device);
        const struct view count = call_temporary_vector(call, PLD_I64, 1, run->device);
        pack(call, run, whole_operand(run->held, PLD_WRITE), &count, inputs);
        map_paste(call, &counts, i, &count);
        call_drop(call, &count);
    }
    return counts;
}

static struct view make_plan(struct call *call, const struct runs *senders,
                             const struct runs *receivers, const struct view *counts) {
    const struct device *judge = senders->each->store;
    struct compact_plan_argument argument = {.receivers = most_of(1, receivers->count)};
    const int64_t length = plan_length(senders->count, argument.receivers) + 1;
    const struct view plan = call_temporary_vector(call, PLD_I64, length, judge);
    for (; argument.to < argument.receivers; argument.to++) {
        argument.first = argument.end;
        if (receivers->count) argument.end += receivers->each[argument.to].piece.extent[ROWS];
        const struct piece_operand operands[COMPACT_PLAN_OPERANDS] = {
            whole_operand(&plan, argument.to ? PLD_READ_WRITE : PLD_WRITE),
            whole_operand(counts, PLD_READ)};
        piece_submit(call, judge,
                     &(struct job){&compact_plan_kernel, &argument, sizeof argument, 0},
                     COMPACT_PLAN_OPERANDS, operands);
    }
    return plan;
}

static void receive(struct call *call, const struct exchange *exchange, int64_t receiver,
                    const struct view *out) {
    const struct run *run = &exchange->receivers->each[receiver];
    const struct view stretch = view_part(*out, run->piece);
    for (struct piece piece = {0}; call_ok(call) && view_next_piece(&stretch, &piece);) {
        const struct view part = view_part(stretch, piece), held = run_hold(call, run, &part);
        const struct join_argument argument = {exchange->senders->count, piece.first[ROWS]};
        const struct piece_operand output = whole_operand(&held, PLD_READ_WRITE);
        exchange_join(call, exchange, receiver,
                      &(struct job){&join_kernel, &argument, sizeof argument, 0}, &output);
        run_return(call, run, &part, &held);
    }
    exchange_drop(call, exchange, receiver);
}

static void pack_and_exchange(struct call *call, const struct runs *senders, const struct view *out,
                              const struct view *count, struct inputs inputs) {
    struct runs receivers = {0};
    if (view_size(out)) receivers = runs_cut(call, out, (int64_t)type_size(out->type));
    const struct view counts = pack_apart(call, senders, out, inputs);
    const struct view plan = make_plan(call, senders, &receivers, &counts);
    const struct exchange exchange = {senders, &receivers, plan, .vectors = 1, .lends = true};
    if (receivers.count) exchange_send(call, &exchange);
    for (int64_t i = 0; i < receivers.count; i++) receive(call, &exchange, i, out);
    const struct view total = view_slice(plan, view_size(&plan) - 1, view_size(&plan));
    map_copy(call, count, &total);
}

void compact_submit(struct call *call, const struct view *out, const struct view *count,
                    const struct view *x, const struct view *keep) {
    if (!call_ok(call)) return;
    if (!view_size(keep)) {
        const struct view zero = map_prepare_input(call, view_of(pld_int(0)), count, false);
        map_copy(call, count, &zero);
        return;
    }
    const struct inputs inputs = {x, keep};
    const struct view *guide = x->array && x->stride[ROWS] ? x : keep;
    struct runs runs = runs_cut(call, guide, (int64_t)type_size(x->type));
    const bool is_beside =
        runs.count == 1 &&
        (!view_size(out) || (run_reaches(runs.each, out) &&
                             call_device_for(call, out, view_whole(out)) == runs.each->device));
    if (is_beside && trails(out, x) && trails(out, keep))
        pack_in_place(call, runs.each, out, count, inputs);
    else if (runs.count)
        pack_and_exchange(call, &runs, out, count, inputs);
}
