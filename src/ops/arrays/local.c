/* The calls in which each rank speaks of its own part of a vector or matrix. */
#include "call/local.h"

#include "array/kept.h"
#include "call/broadcast.h"
#include "call/holdups.h"
#include "future/future.h"
#include "net/cluster.h"
#include "ops/arrays/create.h"
#include "ops/check.h"
#include "patterns/host.h"
#include "patterns/stand_in.h"

#include <inttypes.h>
#include <stdlib.h>

pld_array pld_vector_from_local(pld_type type, int64_t length, const void *values) {
    struct call call = call_begin(__func__);
    call_require_unrecorded(&call);
    struct shape shape = {type, 1, length, 1, PLD_ROW_MAJOR, {0}};
    create_check_room(&call, &shape);
    host_check_memory(&call, "values", values, length > 0);
    int64_t first = 0;
    struct distribution *distribution = local_distribution(&call, length, &first);
    if (distribution) shape.rows = distribution->lines;
    const struct view all = create_dense(&call, &shape);
    if (!all.array) {
        free(distribution);
        return create_end(&call, all);
    }

    all.array->distribution = distribution;
    const struct view own = view_slice(all, first, first + length);
    call.floats = false;
    array_settle(call.operation, all.array);
    host_write(&call, &own, values);
    const pld_future written = call.operation->future;
    const pld_array result = create_end(&call, all);
    future_settle(written);
    return result;
}

/* What lies in this rank's tiles, which lie together. */
static struct view own_part(const struct view *view) {
    struct view slabs = *view;
    struct interval own = {0, 0};
    if (!in_cluster()) return *view;
    view_as_slabs(&slabs);
    for (struct piece piece = {0}; view_next_piece(&slabs, &piece);) {
        if (!tile_is_on_rank_of(piece_tile(&slabs, piece), device_main_host())) continue;
        if (own.from == own.to) own.from = piece.first[ROWS];
        own.to = piece_end(piece, ROWS);
    }
    return view_between(*view, cut_axis_of(view), own.from, own.to);
}

pld_array pld_local(pld_array array) {
    struct call call = call_begin_alone(__func__);
    struct view view = call_peek(&call, "the array", array);
    CALL_REQUIRE(&call, view.kind == VIEW_DENSE,
                 "it takes a dense array, or pld_values of a sparse one");
    call_settle(&call, &view);
    require_contiguous_parts(&call, &view);
    const bool is_ok = call_ok(&call);
    if (is_ok && !distribution_is_copy(view.array->distribution)) view = own_part(&view);
    view.is_derived = view.is_local = true;
    const pld_future future = call_end(&call);
    if (!is_ok) view.kind = VIEW_FAILED, view.failure = future;
    return view_export(view);
}

static int64_t elements_here(const struct view *view) {
    const struct view part = own_part(view);
    return view_size(&part);
}

/* A plain view with its elements in the order of the caller's memory. A stand-in is beside the
 * view. */
static struct view flattened(struct call *call, struct view view, pld_access access) {
    if (view_flatten(&view)) return view;
    const struct tile *tile = piece_tile(&view, view_whole(&view));
    const struct device *at =
        tile && access == PLD_WRITE && tile->keeper ? tile->keeper : device_main_host();
    call->allowance = (struct allowance){.cpus = true, .gpus = true};
    call->device = at;
    view = stand_in_at(call, &view, access, at);
    view_flatten(&view);
    return view;
}

/* The operand differs from rank to rank, so nothing is submitted before all have agreed. */
static void check_owned(struct call *call, const char *name, const struct view *view) {
    CALL_REQUIRE(call, view->kind == VIEW_DENSE, "%s is not a dense array", name);
    require_contiguous_parts(call, view);
    if (!view->array) return;
    view->array->is_in_place = true;
    CALL_REQUIRE(call,
                 distribution_is_copy(view->array->distribution) ||
                     elements_here(view) == view_size(view),
                 "%s %s, of which rank %d owns %" PRId64 "; see pld_local", name,
                 view_shape(view).text, ranks_own(), elements_here(view));
}

pld_status pld_write_local(pld_array to, const void *from, size_t bytes) {
    holdups_await_release(to, true);
    struct call call = call_begin(__func__);
    call.takes_local = true;
    const struct view view = call_output(&call, "to", to);
    check_owned(&call, "to", &view);
    host_check(&call, "from", &view, from, bytes);
    call_require_may_wait(&call);
    const int64_t total = local_tally(&call, call_ok(&call) ? elements_here(&view) : 0).total;
    if (call_ok(&call)) {
        call.outputs->is_renewed = call.outputs->is_broad =
            total == view.array->lines * view.array->width * view_parts(&view);
        for (int64_t i = 0; i < view.array->grid.count; i++)
            view.array->grid.tiles[i]->is_everywhere = false;
        kept_drop_all(view.array);
        const struct view flat = flattened(&call, view, PLD_WRITE);
        host_write(&call, &flat, from);
        stand_ins_return(&call, NULL);
    }
    return pld_wait(call_end(&call));
}

pld_status pld_read_local(void *to, size_t bytes, pld_array from) {
    holdups_await_release(from, false);
    struct call call = call_begin(__func__);
    call.takes_local = true;
    const struct view view = call_input(&call, "from", from);
    check_owned(&call, "from", &view);
    host_check(&call, "to", &view, to, bytes);
    call_require_may_wait(&call);
    local_agree(&call);
    if (call_ok(&call) && distribution_is_copy(view.array->distribution))
        broadcast_array(&call, view.array);
    if (call_ok(&call))
        host_read_on(&call, to, (struct view[]){flattened(&call, view, PLD_READ)}, ranks_own());
    return pld_wait(call_end(&call));
}
