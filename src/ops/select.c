/* Gathering and compacting. */
#include "call/perform.h"
#include "call/scalar.h"
#include "ops/check.h"
#include "patterns/map.h"
#include "patterns/moving/compact.h"
#include "patterns/moving/gather.h"
#include "patterns/place.h"
#include "patterns/sparse/sparse.h"
#include "patterns/stand_in.h"

#include <pleiad/select.h>
#include <pleiad/view.h>

#define CACHE_LINE_BYTES 64.0

/* Each row of x that is read costs a cache line at least. */
static struct work work_of_gather(const struct view *out) {
    const double rows = (double)out->extent[ROWS];
    return (struct work){.bytes = 2 * (double)view_bytes(out) + rows * CACHE_LINE_BYTES};
}

enum { OUT, X, INDICES };
enum { KEEP = X + 1, COUNT, KEPT_SHAPE };

static void check_gather(struct call *call, const struct operation_value *value,
                         struct view *views) {
    const struct view *where = &views[INDICES], *from = &views[X], *to = &views[OUT];
    call->takes = TAKES_UNSIGNED | TAKES_COMPLEX;
    views[INDICES] = call_input(call, "indices", value->arrays[INDICES]);
    views[X] = call_input(call, "x", value->arrays[X]);
    views[OUT] = call_output(call, "out", value->arrays[OUT]);

    call_require_dimensions(call, "indices", where, 1);
    require_integer(call, "indices", where, 0);
    require_vector_or_matrix(call, "x", from);
    require_same_type(call, "x", from, "out", to);
    CALL_REQUIRE(call,
                 from->dimensions == to->dimensions && from->extent[COLUMNS] == to->extent[COLUMNS],
                 "x %s, out %s", view_shape(from).text, view_shape(to).text);
    CALL_REQUIRE(call, where->extent[ROWS] == to->extent[ROWS], "indices %s, out %s",
                 view_shape(where).text, view_shape(to).text);
}

/* As a plain vector or matrix of a type that has kernels. A complex number is two columns. */
static struct view as_gathered(struct call *call, struct view view, pld_access access) {
    if (!type_is_complex(view.type)) {
        view = as_plain(call, &view, access);
        return as_held(call, &view, access);
    }
    struct map_operand rows = {view, access, false};
    as_matrices(call, (struct joining){NATURAL_ORDER, 1, true}, 1, &rows);
    view = view_doubled(rows.view, COLUMNS);
    return as_plain(call, &view, access);
}

static void submit_gather(struct call *call, const struct operation_value *value,
                          struct view *views) {
    (void)value;
    const struct operand operands[] = {
        {views[OUT], PLD_WRITE}, {views[INDICES], PLD_READ}, {view_stored(&views[X]), PLD_READ}};
    call_place(call, work_of_gather(&views[OUT]), 0, 3, operands);
    const struct view from = as_gathered(call, sparse_expand(call, &views[X]), PLD_READ);
    const struct view where = as_positions(call, &views[INDICES], PLD_READ, views[X].extent[ROWS]);
    const struct view to = as_gathered(call, views[OUT], PLD_WRITE);
    if (call_ok(call)) gather_submit(call, &to, &from, &where, GATHER_CHECKS);
    stand_ins_return(call, NULL);
}

pld_future pld_gather(pld_array out, pld_array x, pld_array indices) {
    static const struct operation_class class = {__func__, check_gather, submit_gather, 0};
    return PERFORM(class, .arrays = {out, x, indices});
}

/* The rows' positions are compacted, and then the rows gathered. */
static void compact_rows(struct call *call, const struct view *out, const struct view *count,
                         const struct view *x, const struct view *keep) {
    struct piece reached = view_whole(out);
    reached.extent[ROWS] = least_of(out->extent[ROWS], x->extent[ROWS]);
    const struct view head = view_part(*out, reached);
    const struct view positions = call_temporary_vector(call, PLD_I64, head.extent[ROWS], NULL);
    const struct view none = map_prepare_input(call, view_of(pld_int(-1)), &positions, false);
    struct view shape = *keep;
    shape.type = PLD_I64;
    const struct view index = map_prepare_input(call, view_of(pld_index(0)), &shape, false);
    if (!call_ok(call)) return;

    /* `count` may lie in x, which is read last. */
    const struct view total = call_temporary(call, PLD_I64, count, call->device);
    map_copy(call, &positions, &none);
    compact_submit(call, &positions, &total, &index, keep);
    gather_submit(call, &head, x, &positions, GATHER_SKIPS);
    map_copy(call, count, &total);
}

static void check_compact(struct call *call, const struct operation_value *value,
                          struct view *views) {
    const struct view *keep = &views[KEEP], *to = &views[OUT];
    call->takes = TAKES_UNSIGNED;
    views[X] = call_input(call, "x", value->arrays[X]);
    views[KEEP] = call_input(call, "keep", value->arrays[KEEP]);
    views[OUT] = call_update(call, "out", value->arrays[OUT]);
    views[COUNT] = call_output(call, "count", value->arrays[COUNT]);

    call_require_dimensions(call, "keep", keep, 1);
    call_require_dimensions(call, "count", &views[COUNT], 0);
    require_integer(call, "count", &views[COUNT], view_size(keep));
    require_vector_or_matrix(call, "out", to);
    views[KEPT_SHAPE] = (struct view){.type = to->type,
                                      .layout = PLD_ROW_MAJOR,
                                      .dimensions = to->dimensions,
                                      .extent = {keep->extent[ROWS], to->extent[COLUMNS]}};
    const char *shape_name = to->dimensions == 1 ? "keep" : "out with a row for each of keep";
    map_check_input(call, "x", views[X], shape_name, &views[KEPT_SHAPE], false);
}

static void submit_compact(struct call *call, const struct operation_value *value,
                           struct view *views) {
    (void)value;
    const struct view *keep = &views[KEEP], *to = &views[OUT], *shape = &views[KEPT_SHAPE];
    const struct operand operands[] = {
        {view_stored(&views[X]), PLD_READ}, {*keep, PLD_READ}, {*to, PLD_READ_WRITE}};
    const struct work work = {.bytes = (double)(2 * view_bytes(shape) + view_bytes(keep))};
    call_place(call, work, 0, 3, operands);
    struct view from = scalar_narrow(call, "x", views[X], shape->type);
    from = map_prepare_input(call, from, shape, false);
    from = as_gathered(call, from, PLD_READ);
    if (!from.array && (to->dimensions == 2 || !compact_makes(&from)))
        from = map_snapshot(call, &from, from.type, NULL);
    const struct view out = as_gathered(call, *to, PLD_READ_WRITE),
                      flags = as_held(call, keep, PLD_READ);
    struct view count = as_plain(call, &views[COUNT], PLD_WRITE);
    count = as_positions(call, &count, PLD_WRITE, view_size(keep));
    if (call_ok(call))
        (to->dimensions == 2 ? compact_rows : compact_submit)(call, &out, &count, &from, &flags);
    stand_ins_return(call, NULL);
}

pld_future pld_compact(pld_array out, pld_array count, pld_array x, pld_array keep) {
    static const struct operation_class class = {__func__, check_compact, submit_compact, 0};
    return PERFORM(class, .arrays = {out, x, keep, count});
}
