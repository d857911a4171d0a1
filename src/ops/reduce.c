#include "ops/reduce.h"

#include "call/perform.h"
#include "ops/check.h"
#include "ops/user_code/function.h"
#include "ops/user_code/reducer.h"
#include "patterns/arithmetic.h"
#include "patterns/place.h"
#include "patterns/reduce_axes.h"
#include "patterns/sparse/sparse.h"
#include "patterns/terms.h"

#include <inttypes.h>

static int64_t result_count(pld_over over, const struct view *x) {
    return over == PLD_ALL ? 1 : x->extent[over == PLD_EACH_ROW ? ROWS : COLUMNS];
}

static void check_input(struct call *call, pld_over over, const char *name, const struct view *x) {
    CALL_REQUIRE(call, over >= PLD_ALL && over <= PLD_EACH_COLUMN, "over is %d, not a pld_over",
                 (int)over);
    require_own_shape(call, name, x);
    CALL_REQUIRE(call, over == PLD_ALL || x->dimensions == 2,
                 "%s %s, but only a matrix has rows and columns; see %s", name, view_shape(x).text,
                 view_is_tensor(x) ? "pld_reduce_along" : "pld_as_column");
}

static void check_shapes(struct call *call, pld_over over, const struct view *out, const char *name,
                         const struct view *x) {
    const int64_t results = result_count(over, x);
    check_input(call, over, name, x);
    call_require_dimensions(call, "out", out, over != PLD_ALL);
    CALL_REQUIRE(call, view_size(out) == results, "out %s, %s has %" PRId64 " %s",
                 view_shape(out).text, name, results, over == PLD_EACH_ROW ? "rows" : "columns");
}

void reduce_check(struct call *call, const struct view *out, const pld_reducer *op, pld_over over,
                  const char *name, const struct view *x) {
    check_shapes(call, over, out, name, x);
    reducer_check_type(call, "op", op, name, x->type);
    reducer_check_output(call, reducer_may_widen(op), out->type, name, x->type);
}

struct fold reduce_fold_for(const pld_reducer *op, pld_type type) {
    return (struct fold){
        .argument = {reducer_reduction(op), OF_ELEMENTS, type, op, .flops = reducer_flops(op)}};
}

/* Places the call, and returns x in memory. `flops` are for each element. */
static struct view place(struct call *call, const struct view *out, const struct view *x,
                         double flops) {
    const struct operand operands[] = {{*out, PLD_WRITE}, {view_stored(x), PLD_READ}};
    const struct view *stored = &operands[1].view;
    const struct work work = {.bytes = (double)(view_bytes(out) + view_bytes(stored)),
                              .flops = flops * (double)view_size(stored)};
    /* A sparse band's columns, and their sorting. */
    const int64_t workspace = x->kind == VIEW_SPARSE ? 8 * largest_tile_bytes(stored) : 0;
    call_place(call, work, workspace, 2, operands);
    return x->array ? *x : map_gather(call, x);
}

void reduce_over(struct call *call, const struct view *out, const pld_reducer *op, pld_over over,
                 const struct view *x) {
    if (!call_ok(call)) return;
    if (!view_is_tensor(x) && type_has_kernels(x->type) && view_suits_tiles(x)) {
        fold_submit(call, reduce_fold_for(op, x->type), over, out, 1,
                    &(struct map_operand){*x, PLD_READ, false});
        return;
    }
    const unsigned axes =
        over == PLD_ALL ? all_axes(x) : PLD_AXIS(over == PLD_EACH_ROW ? COLUMNS : ROWS);
    reduce_axes(call, with_reduced_axes(*out, axes, x->dimensions), op, reducer_flops(op), axes,
                *x);
}

enum { OUT, X };

static pld_over over_of(const struct operation_value *value) { return (pld_over)value->options[0]; }

static void check_reduce(struct call *call, const struct operation_value *value,
                         struct view *views) {
    call->takes = TAKES_ALL;
    views[X] = call_input(call, "x", value->arrays[X]);
    views[OUT] = call_output(call, "out", value->arrays[OUT]);
    const pld_reducer *op = reducer_check(call, "op", value->reducers[0]);
    reduce_check(call, &views[OUT], op, over_of(value), "x", &views[X]);
}

static void submit_reduce(struct call *call, const struct operation_value *value,
                          struct view *views) {
    const struct view in = place(call, &views[OUT], &views[X], reducer_flops(value->reducers[0]));
    reduce_over(call, &views[OUT], value->reducers[0], over_of(value), &in);
}

pld_future pld_reduce(pld_array out, const pld_reducer *op, pld_over over, pld_array x) {
    static const struct operation_class class = {__func__, check_reduce, submit_reduce, 0};
    return PERFORM(class, .arrays = {out, x}, .reducers = {op}, .options = {over});
}

/* ---- Along axes */

static bool is_reduced_shape(const struct view *out, unsigned axes, const struct view *x) {
    const bool keeps_axes = out->dimensions == x->dimensions;
    int own = 0;
    for (int axis = 0; axis < x->dimensions; axis++) {
        const bool is_reduced = axes & PLD_AXIS(axis);
        if (is_reduced && !keeps_axes) continue;
        if (out->extent[own++] != (is_reduced ? 1 : x->extent[axis])) return false;
    }
    return own == out->dimensions;
}

static void check_along(struct call *call, const struct operation_value *value,
                        struct view *views) {
    struct view *out = &views[OUT], *x = &views[X];
    const unsigned axes = (unsigned)value->options[0];
    call->takes = TAKES_ALL;
    *x = call_input(call, "x", value->arrays[X]);
    *out = call_output(call, "out", value->arrays[OUT]);
    const pld_reducer *op = reducer_check(call, "op", value->reducers[0]);
    require_own_shape(call, "x", x);
    require_axes_among(call, axes, "x", x);
    CALL_REQUIRE(call, is_reduced_shape(out, axes, x),
                 "x %s, out %s; it must lack the axes, or have them with an extent of 1",
                 view_shape(x).text, view_shape(out).text);
    reducer_check_type(call, "op", op, "x", x->type);
    reducer_check_output(call, reducer_may_widen(op), out->type, "x", x->type);
}

static void submit_along(struct call *call, const struct operation_value *value,
                         struct view *views) {
    const unsigned axes = (unsigned)value->options[0];
    const pld_reducer *op = value->reducers[0];
    const struct view x = place(call, &views[OUT], &views[X], reducer_flops(op));
    struct view out = with_reduced_axes(views[OUT], axes, x.dimensions);
    if (x.kind != VIEW_SPARSE || !axes) {
        reduce_axes(call, out, op, reducer_flops(op), axes, sparse_expand(call, &x));
        return;
    }
    out = view_pick(out, axes == PLD_AXIS(ROWS) ? ROWS : COLUMNS, 0);
    reduce_over(call, &out, op,
                axes == all_axes(&x)     ? PLD_ALL
                : axes == PLD_AXIS(ROWS) ? PLD_EACH_COLUMN
                                         : PLD_EACH_ROW,
                &x);
}

pld_future pld_reduce_along(pld_array out, const pld_reducer *op, unsigned axes, pld_array x) {
    static const struct operation_class class = {__func__, check_along, submit_along, 0};
    return PERFORM(class, .arrays = {out, x}, .reducers = {op}, .options = {axes});
}

/* ---- Twice over */

static void check_2d(struct call *call, const struct operation_value *value, struct view *views) {
    const struct view *in = &views[X], *out = &views[OUT];
    call->takes = TAKES_UNSIGNED | TAKES_COMPLEX;
    views[X] = call_input(call, "matrix", value->arrays[X]);
    views[OUT] = call_output(call, "out", value->arrays[OUT]);
    const pld_reducer *first = reducer_check(call, "first", value->reducers[0]);
    const pld_reducer *then = reducer_check(call, "then", value->reducers[1]);
    CALL_REQUIRE(call, over_of(value) != PLD_ALL,
                 "over is PLD_ALL, not PLD_EACH_ROW or PLD_EACH_COLUMN");
    call_require_dimensions(call, "matrix", in, 2);
    check_input(call, over_of(value), "matrix", in);
    call_require_dimensions(call, "out", out, 0);
    reducer_check_type(call, "first", first, "matrix", in->type);
    reducer_check_output(call, reducer_may_widen(first) || reducer_may_widen(then), out->type,
                         "matrix", in->type);
    reducer_check_type(call, "then", then, "out", out->type);
}

static void submit_2d(struct call *call, const struct operation_value *value, struct view *views) {
    const struct view *in = &views[X], *out = &views[OUT];
    const pld_reducer *first = value->reducers[0], *then = value->reducers[1];
    place(call, out, in, reducer_flops(first));
    const struct view between =
        call_temporary_vector(call, reducer_may_widen(first) ? out->type : in->type,
                              result_count(over_of(value), in), NULL);
    reduce_over(call, &between, first, over_of(value), in);
    reduce_over(call, out, then, PLD_ALL, &between);
}

pld_future pld_reduce_2d(pld_array out, const pld_reducer *first, pld_over over,
                         const pld_reducer *then, pld_array matrix) {
    static const struct operation_class class = {__func__, check_2d, submit_2d, 0};
    return PERFORM(class, .arrays = {out, matrix}, .reducers = {first, then}, .options = {over});
}

/* ---- Positions */

static void check_find(struct call *call, const struct operation_value *value, struct view *views) {
    const struct view *in = &views[X];
    const pld_over over = over_of(value);
    call->takes = TAKES_TENSORS | TAKES_UNSIGNED;
    views[X] = call_input(call, "x", value->arrays[X]);
    views[OUT] = call_output(call, "out", value->arrays[OUT]);
    check_shapes(call, over, &views[OUT], "x", in);
    if (!call_ok(call)) return;
    const int64_t positions =
        over == PLD_ALL ? view_size(in) : in->extent[over == PLD_EACH_ROW ? COLUMNS : ROWS];
    require_integer(call, "out", &views[OUT], positions - 1);
}

/* Signed integers in the order of these unsigned ones. */
static struct view in_signed_order(struct call *call, const struct view *x) {
    if (!type_is_unsigned(x->type) || type_is_narrow(x->type)) return as_held(call, x, PLD_READ);
    const struct view bits = view_as_signed(*x), shifted = call_temporary(call, bits.type, x, NULL);
    ARITHMETIC(call, add, shifted, bits,
               view_of(pld_int(x->type == PLD_U32 ? INT32_MIN : INT64_MIN)));
    return shifted;
}

static void submit_find(struct call *call, const struct operation_value *value,
                        struct view *views) {
    struct map_operand input = {place(call, &views[OUT], &views[X], 1), PLD_READ, false};
    as_elements(call, &NATURAL_ORDER, 1, &input);
    input.view = in_signed_order(call, &input.view);
    const struct view out = as_positions(call, &views[OUT], PLD_WRITE, view_size(&views[X]));
    const struct fold fold = {.argument = {(enum reduction)value->class->variant, OF_ELEMENTS,
                                           input.view.type, .flops = 1}};
    fold_submit(call, fold, over_of(value), &out, 1, &input);
    stand_ins_return(call, NULL);
}

pld_future pld_argmin(pld_array out, pld_over over, pld_array x) {
    static const struct operation_class class = {__func__, check_find, submit_find, REDUCE_ARGMIN};
    return PERFORM(class, .arrays = {out, x}, .options = {over});
}

pld_future pld_argmax(pld_array out, pld_over over, pld_array x) {
    static const struct operation_class class = {__func__, check_find, submit_find, REDUCE_ARGMAX};
    return PERFORM(class, .arrays = {out, x}, .options = {over});
}
