#include "array/view.h"
#include "net/cluster.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

_Static_assert(sizeof(struct view) <= sizeof(pld_array), "a view must fit a pld_array");

struct view view_of(pld_array array) {
    struct view view;
    memcpy(&view, &array, sizeof view);
    return view;
}

pld_array view_export(struct view view) {
    pld_array array = {{0}};
    view.array = NULL;
    memcpy(&array, &view, sizeof view);
    return array;
}

struct view view_of_array(struct array *array, int dimensions, int64_t rows, int64_t columns,
                          pld_layout layout) {
    const bool by_rows = layout == PLD_ROW_MAJOR;
    return (struct view){.kind = VIEW_DENSE,
                         .type = (uint8_t)array->type,
                         .layout = (uint8_t)layout,
                         .dimensions = (uint8_t)dimensions,
                         .slot = array->slot,
                         .generation = array->generation,
                         .extent = {rows, columns},
                         .stride = {by_rows ? array->leading : 1, by_rows ? 1 : array->leading},
                         .array = array};
}

struct view view_of_vector(struct array *array) {
    return view_of_array(array, 1, array->lines, 1, PLD_ROW_MAJOR);
}

struct view view_of_lines(struct array *array) {
    return view_of_array(array, 2, array->lines, array->width, PLD_ROW_MAJOR);
}

static struct view view_of_area(struct array *array, struct area area) {
    const int64_t size = (int64_t)type_size(array->type);
    return view_part(
        view_of_lines(array),
        (struct piece){{area.from[AREA_LINES], area.from[AREA_BYTES] / size},
                       {area_extent(area, AREA_LINES), area_extent(area, AREA_BYTES) / size}});
}

struct view view_of_tile(struct array *array, int64_t tile) {
    return view_of_area(array, array_area_of(array, tile));
}

const char *view_fault(const struct view *view, struct cause **cause) {
    *cause = NULL;
    switch (view->kind) {
    case VIEW_CONSTANT:
    case VIEW_INDEX: return NULL;
    case VIEW_FAILED: *cause = operation_cause(view->failure); return NULL;
    case VIEW_DENSE:
    case VIEW_SPARSE: return table_find(view->slot, view->generation) ? NULL : "has been freed";
    default: return "is not an array: it is zeroed or uninitialised";
    }
}

static int64_t offset_of(const struct view *view, struct piece piece) {
    return view->offset + piece.first[ROWS] * view->stride[ROWS] +
           piece.first[COLUMNS] * view->stride[COLUMNS];
}

struct view view_part(struct view view, struct piece piece) {
    if (piece.extent[ROWS] && piece.extent[COLUMNS]) view.offset = offset_of(&view, piece);
    view.extent[ROWS] = piece.extent[ROWS];
    view.extent[COLUMNS] = piece.extent[COLUMNS];
    return view;
}

struct view view_slice(struct view vector, int64_t from, int64_t to) {
    return view_part(vector, (struct piece){{from, 0}, {to - from, 1}});
}

struct view view_transposed(struct view view) {
    struct view result = view;
    for (int axis = ROWS; axis <= COLUMNS; axis++) {
        result.extent[axis] = view.extent[!axis];
        result.stride[axis] = view.stride[!axis];
    }
    result.layout = view.layout == PLD_ROW_MAJOR ? PLD_COLUMN_MAJOR : PLD_ROW_MAJOR;
    return result;
}

bool view_broadcast(struct view *view, const struct view *shape) {
    if (view->dimensions > shape->dimensions) return false;
    if (view->dimensions == shape->dimensions && view->extent[ROWS] == shape->extent[ROWS] &&
        view->extent[COLUMNS] == shape->extent[COLUMNS])
        return true;
    struct view result = *view;
    if (view->dimensions == 1 && shape->dimensions == 2) result = view_transposed(result);
    for (int axis = ROWS; axis <= COLUMNS; axis++) {
        if (result.extent[axis] == shape->extent[axis]) continue;
        if (result.extent[axis] != 1) return false;
        result.extent[axis] = shape->extent[axis];
        result.stride[axis] = 0;
    }
    result.dimensions = shape->dimensions;
    *view = result;
    return true;
}

struct view view_distinct(struct view view) {
    for (int axis = ROWS; axis <= COLUMNS; axis++)
        if (!view.stride[axis]) view.extent[axis] = least_of(view.extent[axis], 1);
    return view;
}

static int64_t last_offset(const struct view *view) {
    return offset_of(view,
                     (struct piece){.first = {view->extent[ROWS] - 1, view->extent[COLUMNS] - 1}});
}

static int64_t longest_stride(const struct view *view) {
    return most_of(view->extent[ROWS] > 1 ? view->stride[ROWS] : 0,
                   view->extent[COLUMNS] > 1 ? view->stride[COLUMNS] : 0);
}

/* How far its elements lie beyond the first, leaving out strides that are whole periods. */
static int64_t reach_within(const struct view *view, int64_t period) {
    return (view->extent[ROWS] - 1) * (view->stride[ROWS] % period) +
           (view->extent[COLUMNS] - 1) * (view->stride[COLUMNS] % period);
}

/* As two columns do, or blocks that lie side by side. */
static bool views_interleave(const struct view *a, const struct view *b) {
    const int64_t period = most_of(1, most_of(longest_stride(a), longest_stride(b)));
    const int64_t gap = ((b->offset - a->offset) % period + period) % period;
    return reach_within(a, period) < gap && gap + reach_within(b, period) < period;
}

bool views_may_overlap(const struct view *a, const struct view *b) {
    return a->array && a->array == b->array && view_size(a) && view_size(b) &&
           a->offset <= last_offset(b) && b->offset <= last_offset(a) && !views_interleave(a, b);
}

bool views_coincide(const struct view *a, const struct view *b) {
    bool same = a->array == b->array && a->offset == b->offset;
    for (int axis = ROWS; axis <= COLUMNS; axis++)
        same = same && a->extent[axis] == b->extent[axis] &&
               (a->extent[axis] == 1 || a->stride[axis] == b->stride[axis]);
    return same;
}

/* The axis along which tiles may cut it. */
static int slow_axis(const struct view *view) {
    const int64_t down = view->extent[ROWS] > 1 ? view->stride[ROWS] : 0;
    const int64_t across = view->extent[COLUMNS] > 1 ? view->stride[COLUMNS] : 0;
    return across > down ? COLUMNS : ROWS;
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
    const int64_t offset = view->offset + at * view->stride[axis], leading = array->leading;
    const int64_t down = view->stride[axis] / leading, along = view->stride[axis] % leading;
    const struct area area = array_area_of(array, array_tile_at(array, offset));
    const int64_t end = area.to[AREA_BYTES] / (int64_t)type_size(array->type);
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
    const int64_t band = array_tile_at(array, view->offset + at * view->stride[axis]);
    return count_before(view, array->grid.bounds[band + 1] * array->leading);
}

int64_t view_tile_of(const struct view *view, struct piece piece) {
    return array_tile_at(view->array, offset_of(view, piece));
}

bool view_spans_ranks(const struct view *view) {
    if (!in_cluster() || !view->array || view->array->grid.count < 2 || !view_size(view))
        return false;
    struct tile *const *tiles = view->array->grid.tiles;
    return view_is_dealt(view) ||
           !tile_is_on_rank_of(tiles[array_tile_at(view->array, view->offset)],
                               tiles[array_tile_at(view->array, last_offset(view))]->keeper);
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
    const int64_t *bounds = view->array->grid.bounds, leading = view->array->leading;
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
    return range_in_tiles(view,
                          array_tile_at(view->array, view->offset + first * view->stride[axis]),
                          array_tile_at(view->array, view->offset + last * view->stride[axis]) + 1);
}

bool view_next_piece(const struct view *view, struct piece *piece) {
    const int outer = slow_axis(view), inner = !outer;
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
    const int64_t leading = view->array->leading, size = (int64_t)type_size(view->type);
    const int64_t first = offset_of(view, piece), line = leading == 1 ? first : first / leading;
    int64_t from = first - line * leading, to = from + 1, end = line + 1, count = 1;
    struct footing footing = {.first = {line, from * size}, .pitch = leading * size};
    for (int axis = ROWS; axis <= COLUMNS; axis++) {
        const int64_t stride = view->stride[axis], steps = stride ? piece.extent[axis] - 1 : 0;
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
    return view_of_area(view->array, footing_of(view, view_whole(view)).area);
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
    if (array->grid.strips > 1) {
        const struct footing footing = footing_of(view, view_whole(view));
        return footing.fills && area_contains(footing.area, array_area_of(array, tile));
    }
    const int64_t *bounds = &array->grid.bounds[tile];
    const int64_t inside = count_before(view, bounds[1] * array->leading) -
                           count_before(view, bounds[0] * array->leading);
    return inside * view->extent[!slow_axis(view)] == (bounds[1] - bounds[0]) * array->width;
}

struct phrase view_shape(const struct view *view) {
    struct phrase phrase = {"is a scalar"};
    if (view->dimensions == 1)
        snprintf(phrase.text, sizeof phrase.text, "has %" PRId64 " element%s", view->extent[ROWS],
                 view->extent[ROWS] == 1 ? "" : "s");
    if (view->dimensions == 2)
        snprintf(phrase.text, sizeof phrase.text, "is %" PRId64 " x %" PRId64, view->extent[ROWS],
                 view->extent[COLUMNS]);
    return phrase;
}

struct view view_stored(const struct view *view) {
    return view->kind == VIEW_SPARSE ? view_of_vector(view->array) : *view;
}
