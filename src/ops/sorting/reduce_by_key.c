/* Sorts the keys, numbers their runs, and scatters each x into its run's place. */
#include "call/perform.h"
#include "ops/check.h"
#include "ops/sorting/sort.h"
#include "ops/user_code/reducer.h"
#include "patterns/arithmetic.h"
#include "patterns/chain.h"
#include "patterns/moving/compact.h"
#include "patterns/moving/gather.h"
#include "patterns/moving/scatter.h"
#include "patterns/place.h"
#include "patterns/terms.h"

#include <pleiad/view.h>

enum { DISTINCT, OUT, COUNT, KEYS, X };

static void check(struct call *call, const struct operation_value *value, struct view *views) {
    const struct view *keys = &views[KEYS], *x = &views[X];
    call->takes = TAKES_UNSIGNED;
    views[KEYS] = call_input(call, "keys", value->arrays[KEYS]);
    views[X] = call_input(call, "x", value->arrays[X]);
    views[DISTINCT] = call_update(call, "distinct", value->arrays[DISTINCT]);
    views[OUT] = call_update(call, "out", value->arrays[OUT]);
    views[COUNT] = call_output(call, "count", value->arrays[COUNT]);
    const pld_reducer *op = reducer_check(call, "op", value->reducers[0]);

    call_require_dimensions(call, "keys", keys, 1);
    call_require_dimensions(call, "distinct", &views[DISTINCT], 1);
    call_require_dimensions(call, "out", &views[OUT], 1);
    call_require_dimensions(call, "count", &views[COUNT], 0);
    require_same_type(call, "distinct", &views[DISTINCT], "keys", keys);
    require_integer(call, "count", &views[COUNT], view_size(keys));
    struct view shape = *keys;
    shape.type = views[OUT].type;
    map_check_input(call, "x", *x, "keys", &shape, x->dimensions);
    reducer_check_type(call, "op", op, "out", shape.type);
    if (x->dimensions) reducer_check_output(call, reducer_may_widen(op), shape.type, "x", x->type);
}

#define APPLY(call, name, type, ...) \
    arithmetic_submit(call, ELEMENTWISE_##name, type, (struct view[]){__VA_ARGS__})

/* A copy in which equal keys have equal bits. */
static struct view plain_keys(struct call *call, const struct view *keys) {
    const struct view plain =
        map_snapshot(call, keys, type_is_narrow(keys->type) ? PLD_I32 : keys->type, NULL);
    if (!type_is_real(keys->type)) return plain;
    const struct view is_number = call_temporary(call, PLD_I32, &plain, NULL);
    APPLY(call, add, plain.type, plain, plain, view_of(pld_real(0)));
    APPLY(call, equal, plain.type, is_number, plain, plain);
    APPLY(call, where, plain.type, plain, plain, view_of(pld_real(NAN)), is_number);
    call_drop(call, &is_number);
    return plain;
}

/* As it is held. */
static struct view in_order(struct call *call, const struct view *x, const struct view *order) {
    const struct view held = as_held(call, x, PLD_READ),
                      ordered = call_temporary(call, held.type, order, NULL);
    if (call_ok(call)) gather_submit(call, &ordered, &held, order, GATHER_CHECKS);
    return ordered;
}

/* 1 where a key differs from the one before, which is then no NaN. The first is 0. */
static struct view changes_in(struct call *call, const struct view *sorted, pld_type type) {
    const int64_t length = view_size(sorted);
    const struct view changes = call_temporary(call, type, sorted, NULL);
    const struct view later = view_slice(changes, 1, length),
                      same = call_temporary(call, type, &later, NULL);
    const struct view before = view_slice(*sorted, 0, length - 1);
    APPLY(call, copy, type, view_slice(changes, 0, 1), view_of(pld_int(0)));
    APPLY(call, equal, sorted->type, later, before, before);
    APPLY(call, equal, sorted->type, same, before, view_slice(*sorted, 1, length));
    APPLY(call, subtract, type, later, later, same);
    call_drop(call, &same);
    return changes;
}

/* In the type in which the output is held, and in the keys' order. */
static struct view terms_of(struct call *call, const struct view *views, const struct view *order) {
    const pld_type type = views[OUT].type;
    struct view x = scalar_narrow(call, "x", views[X], type);
    const bool varies = view_size(&x) > 1;
    if (x.kind == VIEW_INDEX) x = *order;
    if (x.kind == VIEW_CONSTANT) x = constant_as(x, type);
    x = as_terms(call, &x, type);
    if (varies) x = in_order(call, &x, order);
    const struct view terms = call_temporary(call, type_as_signed(type), order, NULL);
    APPLY(call, copy, terms.type, terms, x);
    return terms;
}

static void reduce_runs(struct call *call, const pld_reducer *op, const struct view *views,
                        const struct view *count) {
    const pld_type type = type_as_signed(views[OUT].type);
    op = reducer_held(op, views[OUT].type);
    const pld_type whole = view_size(&views[KEYS]) <= INT32_MAX ? PLD_I32 : PLD_I64;
    const struct view keys = plain_keys(call, &views[KEYS]);
    const struct view order = call_temporary(call, whole, &keys, NULL);
    if (!call_ok(call)) return;
    sort_vector(call, &order, &keys, (struct sort_rows_argument){.gives_positions = true});
    const struct view sorted = in_order(call, &keys, &order), terms = terms_of(call, views, &order);
    call_drop(call, &keys);
    const struct view begins = changes_in(call, &sorted, whole);
    const struct view totals = call_temporary(call, type, &sorted, NULL);
    if (!call_ok(call)) return;

    const struct view runs = order; /* which is no longer needed */
    chain_scan(call, PLD_SUM, false, 4, &runs, &begins);
    APPLY(call, copy, type, totals, identity_of(op, type));
    scatter_submit(call, op, &totals, &runs, &terms, false);

    APPLY(call, copy, whole, view_slice(begins, 0, 1), view_of(pld_int(1)));
    const struct view distinct = as_held(call, &views[DISTINCT], PLD_READ_WRITE),
                      out = as_held(call, &views[OUT], PLD_READ_WRITE);
    if (call_ok(call)) compact_submit(call, &distinct, count, &sorted, &begins);
    APPLY(call, less, PLD_I64, begins, view_of(pld_index(0)), *count);
    if (call_ok(call)) compact_submit(call, &out, count, &totals, &begins);
    stand_ins_return(call, NULL);
}

static void submit(struct call *call, const struct operation_value *value, struct view *views) {
    const int64_t length = view_size(&views[KEYS]);
    const struct operand operands[] = {{views[KEYS], PLD_READ}, {views[X], PLD_READ}};
    call_place(call, sort_work(&views[KEYS], length), 4 * view_bytes(&views[KEYS]), 2, operands);
    if (!call_ok(call)) return;
    const struct view count =
        length ? call_temporary(call, PLD_I64, &views[COUNT], call->device) : view_of(pld_int(0));
    if (length) reduce_runs(call, value->reducers[0], views, &count);
    APPLY(call, copy, views[COUNT].type, views[COUNT], count);
}

pld_future pld_reduce_by_key(pld_array distinct, pld_array out, pld_array count,
                             const pld_reducer *op, pld_array keys, pld_array x) {
    static const struct operation_class class = {__func__, check, submit, 0};
    return PERFORM(class, .arrays = {distinct, out, count, keys, x}, .reducers = {op});
}
