#include "codelets/scan/scan.h"

#include "call/perform.h"
#include "ops/check.h"
#include "ops/user_code/reducer.h"
#include "patterns/arithmetic.h"
#include "patterns/chain.h"
#include "patterns/place.h"
#include "patterns/rows.h"
#include "patterns/sparse/sparse.h"
#include "patterns/terms.h"

#include <pleiad/scan.h>

enum { OUT, X };
enum { KIND, AXIS };
enum variant { OF_A_VECTOR, ALONG };

static void check(struct call *call, const struct operation_value *value, struct view *views) {
    const struct view *in = &views[X], *out = &views[OUT];
    const int64_t kind = value->options[KIND];
    call->takes = TAKES_ALL;
    views[X] = call_input(call, "x", value->arrays[X]);
    views[OUT] = call_output(call, "out", value->arrays[OUT]);
    const pld_reducer *op = reducer_check(call, "op", value->reducers[0]);
    CALL_REQUIRE(call, kind == PLD_INCLUSIVE || kind == PLD_EXCLUSIVE,
                 "kind is %d, not PLD_INCLUSIVE or PLD_EXCLUSIVE", (int)kind);
    if (value->class->variant == OF_A_VECTOR) {
        call_require_dimensions(call, "x", in, 1);
        call_require_dimensions(call, "out", out, 1);
    }
    require_axis(call, value->options[AXIS], "x", in);
    require_same_shape(call, "x", in, "out", out);
    reducer_check_type(call, "op", op, "x", in->type);
    reducer_check_output(call, reducer_may_widen(op), out->type, "x", in->type);
}

/* Each step waits for the last, which costs a CPU as much as several flops. */
static double flops_of(const pld_reducer *op) { return 4 * reducer_flops(op); }

static void scan_vector(struct call *call, const struct view *out, const struct view *x,
                        const void *argument) {
    const struct scan_argument *how = argument;
    chain_scan(call, how->op, how->is_exclusive, flops_of(how->op), out, x);
}

/* Of any views that are not complex. */
static void scan_lines(struct call *call, struct scan_argument how, int axis, struct view out,
                       struct view x) {
    struct map_operand rows[] = {{out, PLD_WRITE, false}, {x, PLD_READ, false}};
    if (x.dimensions > 1) as_rows(call, axis, 2, rows);
    const struct view held[] = {as_held(call, &rows[OUT].view, PLD_WRITE),
                                as_terms(call, &rows[X].view, out.type)};
    how.op = reducer_held(how.op, x.type);
    const int64_t length = x.extent[axis];
    if (call_ok(call) && x.dimensions == 1)
        scan_vector(call, &held[OUT], &held[X], &how);
    else if (length > SCAN_ROWS_LONGEST)
        rows_one_by_one(call, &held[OUT], &held[X], scan_vector, &how);
    else
        rows_submit(
            call,
            (struct job){&scan_rows_kernel, &how, sizeof how, flops_of(how.op) * (double)length}, 2,
            held);
    stand_ins_return(call, NULL);
}

/* In place. The running products of pairs of neighbours are every second result, and give the
 * others. */
// NOLINTNEXTLINE(misc-no-recursion): as deep as the length has bits
static void multiply_along(struct call *call, int axis, struct view x) {
    const int64_t length = x.extent[axis];
    if (length < 2 || !call_ok(call)) return;
    const struct view odds = view_range(x, axis, 1, length, 2),
                      pairs = call_temporary(call, x.type, &odds, NULL);
    const struct view evens = view_range(x, axis, 2, length, 2);
    ARITHMETIC(call, multiply, pairs, view_range(x, axis, 0, length - 1, 2), odds);
    multiply_along(call, axis, pairs);
    ARITHMETIC(call, multiply, evens, view_between(pairs, axis, 0, evens.extent[axis]), evens);
    map_copy(call, &odds, &pairs);
    call_drop(call, &pairs);
}

static void scan_complex(struct call *call, struct scan_argument how, int axis, struct view out,
                         struct view x) {
    if (how.op == PLD_SUM) {
        for (int part = 0; part < 2; part++)
            scan_lines(call, how, axis, view_of_parts(out, part), view_of_parts(x, part));
        return;
    }
    if (!view_size(&x)) return;
    const int64_t length = x.extent[axis], shift = how.is_exclusive;
    const struct view products = call_temporary(call, PLD_C128, &x, NULL),
                      later = view_between(products, axis, shift, length);
    ARITHMETIC(call, copy, view_between(products, axis, 0, shift), view_of(pld_int(1)));
    ARITHMETIC(call, copy, later, view_between(x, axis, 0, length - shift));
    multiply_along(call, axis, later);
    map_copy(call, &out, &products);
}

static void submit(struct call *call, const struct operation_value *value, struct view *views) {
    const struct view *in = &views[X], *out = &views[OUT];
    const struct scan_argument how = {value->reducers[0], value->options[KIND] == PLD_EXCLUSIVE,
                                      true, true};
    const struct work work = {.bytes = (double)(view_bytes(in) + view_bytes(out)),
                              .flops = flops_of(how.op) * (double)view_size(in)};
    call_place(call, work, 0, 2,
               (struct operand[]){{*out, PLD_WRITE}, {view_stored(in), PLD_READ}});
    (type_is_complex(in->type) ? scan_complex : scan_lines)(call, how, (int)value->options[AXIS],
                                                            *out, sparse_expand(call, in));
}

pld_future pld_scan(pld_array out, const pld_reducer *op, pld_scan_kind kind, pld_array x) {
    static const struct operation_class class = {__func__, check, submit, OF_A_VECTOR};
    return PERFORM(class, .arrays = {out, x}, .reducers = {op}, .options = {kind});
}

pld_future pld_scan_along(pld_array out, const pld_reducer *op, pld_scan_kind kind, int axis,
                          pld_array x) {
    static const struct operation_class class = {__func__, check, submit, ALONG};
    return PERFORM(class, .arrays = {out, x}, .reducers = {op}, .options = {kind, axis});
}
