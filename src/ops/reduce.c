#include "ops/reduce.h"

#include "call/perform.h"
#include "ops/check.h"
#include "ops/function.h"
#include "ops/reducer.h"
#include "patterns/place.h"
#include "patterns/sparse/sparse.h"

#include <inttypes.h>

static int64_t result_count(pld_over over, const struct view *x) {
    return over == PLD_ALL ? 1 : x->extent[over == PLD_EACH_ROW ? ROWS : COLUMNS];
}

static void check_input(struct call *call, pld_over over, const char *name, const struct view *x) {
    CALL_REQUIRE(call, over >= PLD_ALL && over <= PLD_EACH_COLUMN, "over is %d, not a pld_over",
                 (int)over);
    require_own_shape(call, name, x);
    CALL_REQUIRE(call, over == PLD_ALL || x->dimensions == 2,
                 "%s %s, but only a matrix has rows and columns; see pld_as_column", name,
                 view_shape(x).text);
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

static void fold_by(struct call *call, const struct view *out, const pld_reducer *op, pld_over over,
                    const struct view *x) {
    fold_submit(call, reduce_fold_for(op, x->type), over, out, 1,
                &(struct map_operand){*x, PLD_READ, false});
}

enum { OUT, X };

static pld_over over_of(const struct operation_value *value) { return (pld_over)value->options[0]; }

static void check_reduce(struct call *call, const struct operation_value *value,
                         struct view *views) {
    views[X] = call_input(call, "x", value->arrays[X]);
    views[OUT] = call_output(call, "out", value->arrays[OUT]);
    const pld_reducer *op = reducer_check(call, "op", value->reducers[0]);
    reduce_check(call, &views[OUT], op, over_of(value), "x", &views[X]);
}

static void submit_reduce(struct call *call, const struct operation_value *value,
                          struct view *views) {
    const struct view in = place(call, &views[OUT], &views[X], reducer_flops(value->reducers[0]));
    fold_by(call, &views[OUT], value->reducers[0], over_of(value), &in);
}

pld_future pld_reduce(pld_array out, const pld_reducer *op, pld_over over, pld_array x) {
    static const struct operation_class class = {__func__, check_reduce, submit_reduce, 0};
    return PERFORM(class, .arrays = {out, x}, .reducers = {op}, .options = {over});
}

static void check_2d(struct call *call, const struct operation_value *value, struct view *views) {
    const struct view *in = &views[X], *out = &views[OUT];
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
    fold_by(call, &between, first, over_of(value), in);
    fold_by(call, out, then, PLD_ALL, &between);
}

pld_future pld_reduce_2d(pld_array out, const pld_reducer *first, pld_over over,
                         const pld_reducer *then, pld_array matrix) {
    static const struct operation_class class = {__func__, check_2d, submit_2d, 0};
    return PERFORM(class, .arrays = {out, matrix}, .reducers = {first, then}, .options = {over});
}

static void check_find(struct call *call, const struct operation_value *value, struct view *views) {
    const struct view *in = &views[X];
    const pld_over over = over_of(value);
    views[X] = call_input(call, "x", value->arrays[X]);
    views[OUT] = call_output(call, "out", value->arrays[OUT]);
    check_shapes(call, over, &views[OUT], "x", in);
    if (!call_ok(call)) return;
    const int64_t positions =
        over == PLD_ALL ? view_size(in) : in->extent[over == PLD_EACH_ROW ? COLUMNS : ROWS];
    require_integer(call, "out", &views[OUT], positions - 1);
}

static void submit_find(struct call *call, const struct operation_value *value,
                        struct view *views) {
    const struct view in = place(call, &views[OUT], &views[X], 1);
    const struct fold fold = {
        .argument = {(enum reduction)value->class->variant, OF_ELEMENTS, in.type, .flops = 1}};
    fold_submit(call, fold, over_of(value), &views[OUT], 1,
                &(struct map_operand){in, PLD_READ, false});
}

pld_future pld_argmin(pld_array out, pld_over over, pld_array x) {
    static const struct operation_class class = {__func__, check_find, submit_find, REDUCE_ARGMIN};
    return PERFORM(class, .arrays = {out, x}, .options = {over});
}

pld_future pld_argmax(pld_array out, pld_over over, pld_array x) {
    static const struct operation_class class = {__func__, check_find, submit_find, REDUCE_ARGMAX};
    return PERFORM(class, .arrays = {out, x}, .options = {over});
}
