#include "array/view.h"

#include <inttypes.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

_Static_assert(offsetof(struct view, failure) == sizeof(pld_array), "a view must fit a pld_array");
_Static_assert(sizeof(pld_future) == 2 * sizeof(int64_t), "it takes the place of two strides");

struct view view_of(pld_array array) {
    struct view view;
    memcpy(&view, &array, sizeof array);
    view.failure = (pld_future){{0}}, view.array = NULL;
    if (view.kind != VIEW_DENSE) memcpy(&view.failure, &view.stride[2], sizeof view.failure);
    if (view.dimensions > MOST_AXES) view.kind = VIEW_NOTHING, view.dimensions = 0;
    return view;
}

pld_array view_export(struct view view) {
    pld_array array;
    if (view.kind != VIEW_DENSE) memcpy(&view.stride[2], &view.failure, sizeof view.failure);
    memcpy(&array, &view, sizeof array);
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

struct view view_of_shape(struct array *array, const struct view *shape) {
    const bool by_rows = line_axis(shape) == ROWS;
    struct view view =
        view_of_array(array, shape->dimensions, shape->extent[ROWS], shape->extent[COLUMNS],
                      by_rows ? PLD_ROW_MAJOR : PLD_COLUMN_MAJOR);
    int64_t stride = 1;
    for (int i = 0; i < shape->dimensions && view_is_tensor(shape); i++) {
        const int axis = by_rows ? shape->dimensions - 1 - i : i;
        view.extent[axis] = shape->extent[axis], view.stride[axis] = stride;
        stride *= shape->extent[axis];
    }
    return view;
}

struct view view_of_vector(struct array *array) {
    return view_of_array(array, 1, array->lines, 1, PLD_ROW_MAJOR);
}

struct view view_of_lines(struct array *array) {
    return view_of_array(array, 2, array->lines, array->width, PLD_ROW_MAJOR);
}

struct view view_of_area(struct array *array, struct area area) {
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

struct view view_part(struct view view, struct piece piece) {
    if (piece.extent[ROWS] && piece.extent[COLUMNS]) view.offset = piece_offset(&view, piece);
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

/* With new first axes, so that its own are the last of a tensor's. */
static struct view as_tensor(struct view view, int dimensions) {
    const int added = dimensions - view.dimensions;
    for (int axis = dimensions - 1; axis >= 0; axis--) {
        view.extent[axis] = axis < added ? 1 : view.extent[axis - added];
        view.stride[axis] = axis < added ? 1 : view.stride[axis - added];
    }
    return view;
}

bool view_broadcast(struct view *view, const struct view *shape) {
    if (view->dimensions > shape->dimensions) return false;
    if (views_have_one_shape(view, shape)) return true;
    struct view result = view_is_tensor(shape) ? as_tensor(*view, shape->dimensions) : *view;
    if (view->dimensions == 1 && shape->dimensions == 2) result = view_transposed(result);
    for (int axis = 0; axis < view_axes(shape); axis++) {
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
    for (int axis = 0; axis < view_axes(&view); axis++)
        if (!view.stride[axis]) view.extent[axis] = least_of(view.extent[axis], 1);
    return view;
}

int64_t last_offset(const struct view *view) {
    int64_t offset = view->offset;
    for (int axis = 0; axis < view_axes(view); axis++)
        offset += (view->extent[axis] - 1) * view->stride[axis];
    return offset;
}

/* 0 where there is no second element. */
static int64_t step_along(const struct view *view, int axis) {
    return view->extent[axis] > 1 ? view->stride[axis] : 0;
}

int slow_axis(const struct view *view) {
    int slow = ROWS;
    for (int axis = COLUMNS; axis < view_axes(view); axis++)
        if (step_along(view, axis) > step_along(view, slow)) slow = axis;
    return slow;
}

/* Whether two views of one array lie at different places in each period, as two columns do. Strides
 * that are whole periods add nothing to how far one reaches. */
static bool views_interleave(const struct view *a, const struct view *b, int64_t period) {
    const int64_t gap = ((b->offset - a->offset) % period + period) % period;
    int64_t reach[2] = {0, 0};
    for (int i = 0; i < 2; i++)
        for (int axis = 0; axis < view_axes(i ? b : a); axis++)
            reach[i] += ((i ? b : a)->extent[axis] - 1) * ((i ? b : a)->stride[axis] % period);
    return reach[0] < gap && gap + reach[1] < period;
}

/* The real and the imaginary parts interleave with a period of 2. */
bool views_may_overlap(const struct view *a, const struct view *b) {
    if (!a->array || a->array != b->array || !view_size(a) || !view_size(b)) return false;
    const int64_t parts = view_parts(a);
    if (parts != view_parts(b)) return true;
    if (a->offset > last_offset(b) || b->offset > last_offset(a)) return false;
    const int64_t period = most_of(step_along(a, slow_axis(a)), step_along(b, slow_axis(b)));
    return !views_interleave(a, b, most_of(period, 1)) &&
           (parts == 1 || !views_interleave(a, b, 2));
}

bool views_coincide(const struct view *a, const struct view *b) {
    bool same = a->array == b->array && a->offset == b->offset && view_axes(a) == view_axes(b) &&
                (a->type == b->type || type_size(a->type) == type_size(b->type));
    for (int axis = 0; axis < view_axes(a); axis++)
        same = same && a->extent[axis] == b->extent[axis] &&
               (a->extent[axis] == 1 || a->stride[axis] == b->stride[axis]);
    return same;
}

struct phrase view_shape(const struct view *view) {
    struct phrase phrase = {"is a scalar"};
    if (view->dimensions == 1)
        snprintf(phrase.text, sizeof phrase.text, "has %" PRId64 " element%s", view->extent[ROWS],
                 view->extent[ROWS] == 1 ? "" : "s");
    size_t length = 0;
    for (int axis = 0; axis < view->dimensions && view->dimensions > 1; axis++)
        length += (size_t)snprintf(phrase.text + length, sizeof phrase.text - length, "%s %" PRId64,
                                   axis ? " x" : "is", view->extent[axis]);
    return phrase;
}

struct view view_stored(const struct view *view) {
    return view->kind == VIEW_SPARSE ? view_of_vector(view->array) : *view;
}
