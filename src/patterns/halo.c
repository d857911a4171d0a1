#include "patterns/halo.h"

#include "call/placement.h"

struct piece halo_around(const struct view *view, struct piece piece, const int64_t radii[2]) {
    for (int axis = ROWS; axis <= COLUMNS; axis++) {
        const int64_t first = piece.first[axis], end = piece_end(piece, axis);
        piece = piece_between(piece, axis, first - least_of(radii[axis], first),
                              end + least_of(radii[axis], view->extent[axis] - end));
    }
    return piece;
}

/* Its indices may pass the ends of the view along the axis on which that is cut. */
static struct piece around_wrapping(const struct view *view, struct piece piece,
                                    const int64_t radii[2]) {
    const int cut_axis = view_cut_axis(view);
    for (int axis = ROWS; axis <= COLUMNS; axis++) {
        const int64_t extent = view->extent[axis], reach = least_of(radii[axis], extent);
        const int64_t from = piece.first[axis] - reach, to = piece_end(piece, axis) + reach;
        const bool may_pass = axis == cut_axis && view_is_cut(view, axis);
        const bool fits = may_pass ? to - from < extent : from >= 0 && to <= extent;
        piece = piece_between(piece, axis, fits ? from : 0, fits ? to : extent);
    }
    return piece;
}

static struct piece within_tile_of(const struct view *view, struct piece piece,
                                   struct piece around) {
    const int axis = view_cut_axis(view);
    int64_t from = most_of(0, around.first[axis]), to;
    while ((to = view_next_cut(view, axis, from)) <= piece.first[axis]) from = to;
    return piece_between(around, axis, from, least_of(to, piece_end(around, axis)));
}

/* A side that passes an end of the view goes on at the other. */
static struct view join_ends(struct call *call, const struct view *view, struct piece side,
                             const struct device *device) {
    const int axis = view_cut_axis(view);
    const int64_t extent = view->extent[axis], head = extent - side.first[axis];
    const struct view shape = view_part(*view, side);
    const struct view joined = call_temporary(call, view->type, &shape, device);
    for (int i = 0; i < 2 && call_ok(call); i++) {
        const int64_t from = i ? head : 0, to = i ? side.extent[axis] : head;
        const int64_t first = i ? 0 : side.first[axis];
        const struct view target =
            view_part(joined, piece_between(view_whole(&joined), axis, from, to));
        const struct view source =
            view_part(*view, piece_between(side, axis, first, first + to - from));
        map_copy(call, &target, &source);
    }
    return joined;
}

static struct view take_side(struct call *call, const struct view *view, struct piece side,
                             const struct device *device) {
    const int axis = view_cut_axis(view);
    const int64_t extent = view->extent[axis];
    side.first[axis] = (side.first[axis] + extent) % extent;
    if (piece_end(side, axis) > extent) return join_ends(call, view, side, device);

    const struct view part = view_part(*view, side);
    if (!piece_is_in_one_tile(view, side)) return map_snapshot(call, &part, view->type, device);
    if (!view_size(&part) || distribution_is_copy(view->array->distribution)) return part;
    const struct device *home = call_device_for(call, view, side);
    if (home == device) return part;
    const struct view side_copy = map_snapshot(call, &part, view->type, home);
    if (home->info.rank == device->info.rank || !call_ok(call)) return side_copy;
    /* It sets out now, and not when its task is submitted, after others. */
    const struct view arrived = map_snapshot(call, &side_copy, view->type, device);
    call_drop(call, &side_copy);
    return arrived;
}

struct halo halo_take(struct call *call, const struct view *view, struct piece piece,
                      const int64_t radii[2], bool wraps, const struct device *device) {
    const int axis = view_cut_axis(view);
    const struct piece around = (wraps ? around_wrapping : halo_around)(view, piece, radii);
    struct halo halo = {.middle = within_tile_of(view, piece, around)};
    const struct piece sides[] = {
        piece_between(around, axis, around.first[axis], halo.middle.first[axis]),
        piece_between(around, axis, piece_end(halo.middle, axis), piece_end(around, axis))};
    for (int i = 0; i < 2; i++) {
        halo.sides[i] = take_side(call, view, sides[i], device);
        halo.is_copied[i] = halo.sides[i].array != view->array;
    }
    return halo;
}

void halo_drop(struct call *call, const struct halo *halo) {
    for (int i = 0; i < 2; i++)
        if (halo->is_copied[i]) call_drop(call, &halo->sides[i]);
}
