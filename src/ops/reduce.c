#include "array/fold.h"
#include "array/map.h"
#include "array/placement.h"
#include "array/sparse.h"
#include "ops/reducer.h"

#include <inttypes.h>

static enum reduction reduction_of(struct call *call, const char *name, const pld_reducer *op) {
    op = reducer_check(call, name, op);
    CALL_REQUIRE(call, reducer_is_built_in(op), "%s is not built in", name);
    return reducer_reduction(op);
}

static bool may_widen(enum reduction reduction) {
    return reduction == REDUCE_SUM || reduction == REDUCE_PRODUCT;
}

static void check_type(struct call *call, bool widens, const struct view *out,
                       const struct view *x) {
    const bool is_wider = out->type == PLD_F64 || (out->type == PLD_I64 && x->type == PLD_I32);
    CALL_REQUIRE(call, out->type == x->type || (widens && is_wider), "out is %s, x is %s%s",
                 type_name(out->type), type_name(x->type),
                 widens ? "; only a wider output may differ" : "");
}

/* Returns the number of results. */
static int64_t check_input(struct call *call, pld_over over, const struct view *x) {
    CALL_REQUIRE(call, over >= PLD_ALL && over <= PLD_EACH_COLUMN, "over is %d, not a pld_over",
                 (int)over);
    CALL_REQUIRE(call, x->kind != VIEW_INDEX, "x is pld_index, which has no shape of its own");
    CALL_REQUIRE(call, over == PLD_ALL || x->dimensions == 2,
                 "x %s, but only a matrix has rows and columns; see pld_as_column",
                 view_shape(x).text);
    call_note(call, over);
    return over == PLD_ALL ? 1 : x->extent[over == PLD_EACH_ROW ? ROWS : COLUMNS];
}

static void check_shapes(struct call *call, pld_over over, const struct view *out,
                         const struct view *x) {
    const int64_t results = check_input(call, over, x);
    call_require_dimensions(call, "out", out, over != PLD_ALL);
    CALL_REQUIRE(call, view_size(out) == results, "out %s, x has %" PRId64 " %s",
                 view_shape(out).text, results, over == PLD_EACH_ROW ? "rows" : "columns");
}

/* Places the call, and returns x in memory. */
static struct view place(struct call *call, const struct view *out, const struct view *x) {
    if (!call_ok(call)) return *x;
    const struct operand operands[] = {{*out, PLD_WRITE}, {view_stored(x), PLD_READ}};
    const struct view *stored = &operands[1].view;
    const struct work work = {.bytes = (double)(view_bytes(out) + view_bytes(stored)),
                              .flops = (double)view_size(stored)};
    /* A sparse band's columns, and their sorting. */
    const int64_t workspace = x->kind == VIEW_SPARSE ? 8 * largest_tile_bytes(stored) : 0;
    call_place(call, work, workspace, 2, operands);
    return x->array ? *x : map_gather(call, x);
}

pld_future pld_reduce(pld_array out, const pld_reducer *op, pld_over over, pld_array x) {
    struct call call = call_begin(__func__);
    struct view in = call_input(&call, "x", x);
    const struct view result = call_output(&call, "out", out);
    const enum reduction reduction = reduction_of(&call, "op", op);
    check_shapes(&call, over, &result, &in);
    check_type(&call, may_widen(reduction), &result, &in);
    in = place(&call, &result, &in);
    fold_built_in(&call, reduction, over, &result, &in);
    return call_end(&call);
}

pld_future pld_reduce_2d(pld_array out, const pld_reducer *first, pld_over over,
                         const pld_reducer *then, pld_array matrix) {
    struct call call = call_begin(__func__);
    const struct view in = call_input(&call, "matrix", matrix);
    const struct view result = call_output(&call, "out", out);
    const enum reduction inner = reduction_of(&call, "first", first);
    const enum reduction outer = reduction_of(&call, "then", then);
    CALL_REQUIRE(&call, over != PLD_ALL, "over is PLD_ALL, not PLD_EACH_ROW or PLD_EACH_COLUMN");
    call_require_dimensions(&call, "matrix", &in, 2);
    const int64_t count = check_input(&call, over, &in);
    call_require_dimensions(&call, "out", &result, 0);
    check_type(&call, may_widen(inner) || may_widen(outer), &result, &in);
    place(&call, &result, &in);

    const struct view between =
        call_temporary_vector(&call, may_widen(inner) ? result.type : in.type, count, NULL);
    fold_built_in(&call, inner, over, &between, &in);
    fold_built_in(&call, outer, PLD_ALL, &result, &between);
    return call_end(&call);
}

static pld_future find(const char *name, enum reduction reduction, pld_array out, pld_over over,
                       pld_array x) {
    struct call call = call_begin(name);
    struct view in = call_input(&call, "x", x);
    const struct view result = call_output(&call, "out", out);
    check_shapes(&call, over, &result, &in);
    CALL_REQUIRE(&call, !type_is_real(result.type), "out is %s, and must be PLD_I64 or PLD_I32",
                 type_name(result.type));
    if (!call_ok(&call)) return call_end(&call);
    const int64_t positions =
        over == PLD_ALL ? view_size(&in) : in.extent[over == PLD_EACH_ROW ? COLUMNS : ROWS];
    CALL_REQUIRE(&call, result.type == PLD_I64 || positions - 1 <= INT32_MAX,
                 "out is PLD_I32, too narrow for %" PRId64 " positions", positions);
    in = place(&call, &result, &in);
    fold_built_in(&call, reduction, over, &result, &in);
    return call_end(&call);
}

pld_future pld_argmin(pld_array out, pld_over over, pld_array x) {
    return find(__func__, REDUCE_ARGMIN, out, over, x);
}

pld_future pld_argmax(pld_array out, pld_over over, pld_array x) {
    return find(__func__, REDUCE_ARGMAX, out, over, x);
}
