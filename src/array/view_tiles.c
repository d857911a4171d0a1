/* Where a view lies among its array's tiles; see view.h. */
#include "array/view.h"

#include "net/cluster.h"

static int64_t tile_at(const struct view *view, int64_t offset) {
    return array_tile_at(view->array, view_parts(view) == 2 ? offset / 2 : offset);
}

/* How many indices along the slow axis come before an offset. */
static int64_t count_before(const struct view *view, int64_t offset) {
    const int axis = slow_axis(view);
    if (offset <= view->offset) return 0;
    if (!view->stride[axis]) return view->extent[axis];
    return least_of(view->extent[axis], divide_up(offset - view->offset, view->stride[axis]));
}

/* A step may go down some lines and along some elements. The end of a line cuts too. */
static int64_t next_cut_in_strips(const struct view *view, int axis, int64_t at) {
    const struct array *array = view->array;
    const int64_t offset = view->offset + at * view->stride[axis], leading = view_leading(view);
    const int64_t down = view->stride[axis] / leading, along = view->stride[axis] % leading;
    const struct area area = array_area_of(array, tile_at(view, offset));
    const int64_t end = area.to[AREA_BYTES] / (int64_t)type_size(view->type);
    int64_t count = view->extent[axis] - at;
    if (down) count = least_of(count, divide_up(area.to[AREA_LINES] - offset / leading, down));
    if (along) count = least_of(count, divide_up(end - offset % leading, along));
    return at + count;
}

int64_t view_next_cut(const struct view *view, int axis, int64_t at) {
    const struct array *array = view->array;
    if (!array || array->grid.count <= 1 || at + 1 >= view->extent[axis] || !view_size(view))
        return view->extent[axis];
    if (array->grid.strips > 1) return next_cut_in_strips(view, axis, at);
    if (axis != slow_axis(view)) return view->extent[axis];
    const int64_t band = tile_at(view, view->offset + at * view->stride[axis]);
    return count_before(view, array->grid.bounds[band + 1] * view_leading(view));
}

int64_t view_tile_of(const struct view *view, struct piece piece) {
    return tile_at(view, piece_offset(view, piece));
}

bool view_spans_ranks(const struct view *view) {
    if (!in_cluster() || !view->array || view->array->grid.count < 2 || !view_size(view))
        return false;
    struct tile *const *tiles = view->array->grid.tiles;
    return view_is_dealt(view) ||
           !tile_is_on_rank_of(tiles[tile_at(view, view->offset)],
                               tiles[tile_at(view, last_offset(view))]->keeper);
}

/* The first of the tiles, which are in the order of their ranks, that is on this rank or a later.
 */
static int64_t first_tile_from(const struct grid *grid, int rank) {
    int64_t low = 0, high = grid->count;
    while (low < high) {
        const int64_t middle = low + (high - low) / 2;
        if (grid->tiles[middle]->keeper->info.rank < rank)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct interval range_in_tiles(const struct view *view, int64_t first, int64_t end) {
    const int64_t *bounds = view->array->grid.bounds, leading = view_leading(view);
    return (struct interval){count_before(view, bounds[first] * leading),
                             count_before(view, bounds[end] * leading)};
}

struct interval view_own_range(const struct view *view) {
    const struct grid *grid = &view->array->grid;
    return range_in_tiles(view, first_tile_from(grid, ranks_own()),
                          first_tile_from(grid, ranks_own() + 1));
}

struct interval view_tiles_around(const struct view *view, struct interval range) {
    const int axis = slow_axis(view);
    const int64_t first = most_of(range.from, 0), last = least_of(range.to, view->extent[axis]) - 1;
    return range_in_tiles(view, tile_at(view, view->offset + first * view->stride[axis]),
                          tile_at(view, view->offset + last * view->stride[axis]) + 1);
}

bool view_next_piece(const struct view *view, struct piece *piece) {
    const int outer = slow_axis(view) == COLUMNS, inner = !outer;
    piece->first[inner] += piece->extent[inner];
    if (piece->first[inner] == view->extent[inner]) {
        piece->first[inner] = 0;
        piece->first[outer] += piece->extent[outer];
    }
    if (!view_size(view) || piece->first[outer] == view->extent[outer]) return false;
    for (int axis = ROWS; axis <= COLUMNS; axis++)
        piece->extent[axis] = view_next_cut(view, axis, piece->first[axis]) - piece->first[axis];
    return true;
}

/* In the array. A vector that goes round the end of a line has an area of whole lines. */
static struct footing footing_of(const struct view *view, struct piece piece) {
    const int64_t leading = view_leading(view), size = (int64_t)type_size(view->type);
    const int64_t first = piece_offset(view, piece), line = leading == 1 ? first : first / leading;
    int64_t from = first - line * leading, to = from + 1, end = line + 1, count = 1;
    struct footing footing = {.first = {line, from * size}, .pitch = leading * size};
    for (int axis = 0; axis < view_axes(view); axis++) {
        const int64_t extent = axis <= COLUMNS ? piece.extent[axis] : view->extent[axis];
        const int64_t stride = view->stride[axis], steps = stride ? extent - 1 : 0;
        const int64_t down = !steps || stride < leading ? 0
                             : stride == leading        ? 1
                                                        : stride / leading;
        end += steps * down, to += steps * (stride - down * leading), count *= steps + 1;
    }
    if (to > leading) end += (to - 1) / leading, from = 0, to = leading;
    footing.area = (struct area){{line, from * size}, {end, to * size}};
    footing.fills = count == (end - line) * (to - from);
    return footing;
}

struct view view_around(const struct view *view) {
    struct area area = footing_of(view, view_whole(view)).area;
    const int64_t size = (int64_t)type_size(view->array->type);
    area.to[AREA_BYTES] = divide_up(area.to[AREA_BYTES], size) * size;
    area.from[AREA_BYTES] -= area.from[AREA_BYTES] % size;
    return view_of_area(view->array, area);
}

static bool is_in_one_band(const struct view *view, struct area area) {
    const int64_t band = array_band_at(view->array, area.from[AREA_LINES]);
    return area.to[AREA_LINES] <= view->array->grid.bounds[band + 1];
}

static bool is_in_one_strip(const struct view *view, struct area area) {
    const struct area tile = array_area_of(view->array, tile_at(view, view->offset));
    return tile.from[AREA_BYTES] <= area.from[AREA_BYTES] &&
           area.to[AREA_BYTES] <= tile.to[AREA_BYTES];
}

bool piece_is_in_one_tile(const struct view *view, struct piece piece) {
    if (!view->array || view->array->grid.count <= 1 || !piece.extent[ROWS] ||
        !piece.extent[COLUMNS] || !view_depth(view))
        return true;
    if (view->kind == VIEW_SPARSE) return false;
    return area_contains(array_area_of(view->array, view_tile_of(view, piece)),
                         footing_of(view, piece).area);
}

struct cut view_first_cut(struct view view) {
    const bool by_bands = !is_in_one_band(&view, footing_of(&view, view_whole(&view)).area);
    struct view steps = view;
    for (int axis = 0; axis < view_axes(&view) && !by_bands; axis++)
        steps.stride[axis] %= view_leading(&view);
    const int axis = slow_axis(&steps);
    int64_t fits = 1, too_long = view.extent[axis];
    while (too_long - fits > 1) {
        view.extent[axis] = fits + (too_long - fits) / 2;
        const struct area area = footing_of(&view, view_whole(&view)).area;
        *((by_bands ? is_in_one_band : is_in_one_strip)(&view, area) ? &fits : &too_long) =
            view.extent[axis];
    }
    return (struct cut){axis, fits};
}

static int64_t common_divisor(int64_t a, int64_t b) {
    for (int64_t rest; b; a = b, b = rest) rest = a % b;
    return a;
}

bool view_suits_tiles(const struct view *view) {
    if (view->dimensions < 2 || view->kind != VIEW_DENSE || view->array->grid.count <= 1 ||
        !view_size(view))
        return true;
    const struct grid *grid = &view->array->grid;
    const int axis = slow_axis(view);
    const int64_t leading = view_leading(view), stride = view->stride[axis];
    /* From the first element at an index of the slow axis to the last. */
    const int64_t reach = last_offset(view) - view->offset - (view->extent[axis] - 1) * stride;
    if (axis > COLUMNS) return view_is_in_one_tile(view);
    if (!reach) return true;
    if (grid->strips > 1 && (stride % leading || view_is_tensor(view)))
        return view_is_in_one_tile(view);
    const int64_t period = stride == leading ? leading : common_divisor(stride, leading);
    if (view->offset % period + reach < period) return true;
    if (grid->strips > 1 || reach >= stride) return view_is_in_one_tile(view);
    for (int64_t at = 0; at < view->extent[axis];) {
        const int64_t tile = tile_at(view, view->offset + at * stride);
        at = view_next_cut(view, axis, at);
        if (tile_at(view, view->offset + (at - 1) * stride + reach) != tile) return false;
    }
    return true;
}

struct footing piece_footing(const struct view *view, struct piece piece) {
    struct footing footing = footing_of(view, piece);
    if (view->array->grid.count == 1) return footing;
    const struct area tile = array_area_of(view->array, view_tile_of(view, piece));
    for (int axis = 0; axis < AREA_AXES; axis++) {
        footing.first[axis] -= tile.from[axis];
        footing.area.from[axis] -= tile.from[axis], footing.area.to[axis] -= tile.from[axis];
    }
    return footing;
}

bool view_covers_tile(const struct view *view, int64_t tile) {
    const struct array *array = view->array;
    if (array->grid.count == 1) return view_covers_array(view);
    if (!view_suits_tiles(view) || !view_size(view)) return false;
    if (array->grid.strips > 1) {
        const struct footing footing = footing_of(view, view_whole(view));
        return footing.fills && area_contains(footing.area, array_area_of(array, tile));
    }
    const int64_t *bounds = &array->grid.bounds[tile];
    const int64_t inside = count_before(view, bounds[1] * view_leading(view)) -
                           count_before(view, bounds[0] * view_leading(view));
    return inside * (view_size(view) / view->extent[slow_axis(view)]) ==
           (bounds[1] - bounds[0]) * array->width * view_parts(view);
}
