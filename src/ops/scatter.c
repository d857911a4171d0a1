#include "patterns/moving/scatter.h"

#include "call/perform.h"
#include "call/scalar.h"
#include "ops/check.h"
#include "ops/user_code/reducer.h"
#include "patterns/map.h"
#include "patterns/place.h"
#include "patterns/sparse/sparse.h"
#include "patterns/terms.h"

#include <pleiad/scatter.h>

static struct view apart_from(struct call *call, struct view input, const struct view *out) {
    return views_may_overlap(&input, out) ? map_snapshot(call, &input, input.type, NULL) : input;
}

enum { OUT, INDICES, X, NAMED /* the shape of the part of `out` that the indices name */ };

static void check(struct call *call, const struct operation_value *value, struct view *views) {
    const struct view *out = &views[OUT], *indices = &views[INDICES];
    call->takes = TAKES_UNSIGNED;
    views[INDICES] = call_input(call, "indices", value->arrays[INDICES]);
    views[X] = call_input(call, "x", value->arrays[X]);
    const pld_reducer *op = reducer_check(call, "op", value->reducers[0]);
    views[OUT] = call_accumulate(call, "out", value->arrays[OUT], op);

    reducer_check_type(call, "op", op, "out", out->type);
    call_require_dimensions(call, "indices", indices, 1);
    require_integer(call, "indices", indices, 0);
    require_vector_or_matrix(call, "out", out);
    views[NAMED] = (struct view){.type = out->type,
                                 .layout = PLD_ROW_MAJOR,
                                 .dimensions = out->dimensions,
                                 .extent = {indices->extent[ROWS], out->extent[COLUMNS]}};
    map_check_input(call, "x", views[X], "the part of out that the indices name", &views[NAMED],
                    false);
}

static void submit(struct call *call, const struct operation_value *value, struct view *views) {
    const struct view *out = &views[OUT], *shape = &views[NAMED];
    const pld_reducer *op = value->reducers[0];
    struct view where = views[INDICES], what = views[X];
    const struct operand operands[] = {
        {where, PLD_READ}, {view_stored(&what), PLD_READ}, {*out, PLD_READ_WRITE}};
    const struct work work = {
        .bytes = (double)(view_bytes(&where) + (what.array ? view_bytes(&operands[1].view) : 0)),
        .flops = 8 * (double)view_size(shape)};
    call_place(call, work, 0, 3, operands);
    what = scalar_narrow(call, "x", what, shape->type);
    what = map_prepare_input(call, what, shape, false);
    if (what.kind == VIEW_INDEX) what = map_snapshot(call, &what, what.type, NULL);
    what = as_plain(call, &what, PLD_READ);
    struct view to = as_plain(call, out, PLD_READ_WRITE);
    to = as_held(call, &to, PLD_READ_WRITE);
    what = apart_from(call, as_held(call, &what, PLD_READ), &to);
    where = apart_from(call, as_positions(call, &where, PLD_READ, out->extent[ROWS]), &to);
    if (call_ok(call))
        scatter_submit(call, reducer_held(op, out->type), &to, &where, &what,
                       defers_merging(out, op));
    stand_ins_return(call, NULL);
}

pld_future pld_scatter(pld_array out, const pld_reducer *op, pld_array indices, pld_array x) {
    static const struct operation_class class = {__func__, check, submit, 0};
    return PERFORM(class, .arrays = {out, indices, x}, .reducers = {op});
}
