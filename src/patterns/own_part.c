#include "patterns/own_part.h"

#include "array/kept.h"
#include "call/broadcast.h"
#include "call/piece_task.h"
#include "call/placement.h"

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
