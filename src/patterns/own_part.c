#include "patterns/own_part.h"

#include "array/kept.h"
#include "call/broadcast.h"
#include "call/piece_task.h"
#include "call/placement.h"
#include "net/cluster.h"

static bool is_everywhere(const struct array *array) {
    for (int64_t i = 0; i < array->grid.count; i++)
        if (!tile_is_everywhere(array->grid.tiles[i])) return false;
    return true;
}

/* The indices along the axis at which an operand may concern this rank. */
static struct interval range_for(const struct map_operand *operand, int axis, struct reach reach) {
    const struct view *view = &operand->view;
    const struct interval none = {0, 0}, all = {0, INT64_MAX};
    if (!view->array || !view_size(view)) return none;
    const bool is_read = operand->access == PLD_READ;
    if (!is_read && kept_concerns(view->array)) return all;
    if (view->array->grid.is_dealt) return all;
    const struct interval own = view_own_range(view);
    const bool is_cut = !operand->whole && view_is_cut(view, axis);
    if (is_read && !is_cut && is_everywhere(view->array)) return none;
    if (distribution_is_copy(view->array->distribution) && !is_everywhere(view->array)) return all;
    if (own.from == own.to) return none;
    const struct interval near = {own.from - reach.radius, own.to + reach.radius};
    if (!is_cut || (reach.wraps && (near.from < 0 || near.to > view->extent[axis]))) return all;
    return reach.radius ? view_tiles_around(view, near) : own;
}

struct piece own_part(const struct call *call, struct piece part, int count,
                      const struct map_operand *operands, struct reach reach) {
    if (!view_spans_ranks(&operands->view) || !call_keeps_to_ranks(call)) return part;
    const int axis = view_cut_axis(&operands->view);
    struct interval hull = {INT64_MAX, 0};
    reach.radius = least_of(reach.radius, operands->view.extent[axis]);
    for (int i = 0; i < count; i++) {
        const struct interval range = range_for(&operands[i], axis, reach);
        if (range.from < range.to)
            hull = (struct interval){least_of(hull.from, range.from), most_of(hull.to, range.to)};
    }
    const int64_t from = most_of(hull.from, part.first[axis]);
    const int64_t to = least_of(hull.to, piece_end(part, axis));
    return from < to ? piece_between(part, axis, from, to) : (struct piece){0};
}

/* ---- Dealt tiles */

bool is_on_every_rank(const struct view *view) {
    return !view->array || !view_size(view) || is_everywhere(view->array);
}

bool is_dealt_plainly(const struct view *view) {
    return view->kind == VIEW_DENSE && view->dimensions == 2 && view_size(view) &&
           distribution_is_cyclic(view->array->distribution) &&
           least_of(view->stride[ROWS], view->stride[COLUMNS]) == 1 &&
           most_of(view->stride[ROWS], view->stride[COLUMNS]) == view_leading(view);
}

/* The owners along a line repeat with the grid of devices. */
static bool has_own_tile(const struct view *view, int axis, int64_t at) {
    const int64_t *grid = view->array->distribution->grid;
    struct piece element = {.extent = {1, 1}};
    element.first[axis] = at;
    int64_t *across = &element.first[!axis];
    for (int64_t left = most_of(grid[0], grid[1]); left && *across < view->extent[!axis]; left--) {
        if (device_is_local(piece_tile(view, element)->keeper)) return true;
        *across = view_next_cut(view, !axis, *across);
    }
    return false;
}

struct spans own_spans(struct call *call, int axis, int count, const struct view *const *views) {
    const int64_t extent = views[0]->extent[axis];
    int64_t most = 0, found = 0;
    for (int i = 0; i < count; i++) {
        const int64_t *tile = views[i]->array->distribution->tile;
        most += extent / tile[views[i]->stride[axis] == 1 ? AREA_BYTES : AREA_LINES] + 2;
        if (views[i]->array->leading == 1) most += extent / tile[AREA_LINES];
    }
    struct interval *each = call_scratch(call, most, sizeof *each);
    for (int64_t at = 0, end; each && at < extent; at = end) {
        bool is_own = false;
        end = extent;
        for (int i = 0; i < count; i++) {
            end = least_of(end, view_next_cut(views[i], axis, at));
            is_own = is_own || has_own_tile(views[i], axis, at);
        }
        if (is_own) each[found++] = (struct interval){at, end};
    }
    return (struct spans){found, each};
}

void own_cutting(struct call *call, struct cutting *cutting, int count,
                 const struct map_operand *operands) {
    const struct view *dealt[PIECE_MOST_OPERANDS];
    int dealt_count = 0;
    cutting->part = own_part(call, cutting->part, count, operands, (struct reach){0});
    if (!in_cluster() || !is_dealt_plainly(&operands->view) || !call_keeps_to_ranks(call)) return;
    for (int i = 0; i < count; i++) {
        const struct view *view = &operands[i].view;
        const bool is_read = operands[i].access == PLD_READ;
        if (!operands[i].whole && is_dealt_plainly(view) &&
            (is_read || !kept_concerns(view->array)))
            dealt[dealt_count++] = view;
        else if (!is_read || !is_on_every_rank(view))
            return;
    }
    for (int axis = ROWS; axis <= COLUMNS && dealt_count; axis++)
        cutting->taken[axis] = own_spans(call, axis, dealt_count, dealt);
}

/* ---- Before a pattern narrows its view */

void share_small_inputs(struct call *call, const struct view *guide, int count,
                        const struct map_operand *operands) {
    if (!view_spans_ranks(guide)) return;
    for (int i = 0; i < count; i++) {
        const struct view *view = &operands[i].view;
        if (operands[i].access == PLD_READ &&
            (operands[i].whole || !view->stride[view_cut_axis(guide)]))
            broadcast_if_small(call, view);
    }
}

void note_written_by_owners(const struct view *view) {
    if (!view->array || !kept_concerns(view->array)) return;
    for (struct piece piece = {0}; view_next_piece(view, &piece);)
        piece_note_written(&(struct piece_operand){view, piece, .access = PLD_WRITE});
}
