#include "array/axes.h"

#include <inttypes.h>
#include <stdio.h>

struct order order_in_layout(const struct view *view) {
    struct order order = NATURAL_ORDER;
    for (int i = 0; i < view->dimensions && view->layout == PLD_COLUMN_MAJOR; i++)
        order.axes[i] = view->dimensions - 1 - i;
    return order;
}

struct order order_in_memory(const struct view *view) {
    struct order order = order_in_layout(view);
    const int slow = slow_axis(view);
    int64_t keys[MOST_AXES];
    for (int axis = 0; axis < view->dimensions; axis++)
        keys[axis] = axis == slow              ? INT64_MAX
                     : view->extent[axis] <= 1 ? INT64_MAX - 1
                                               : view->stride[axis];
    for (int i = 1; i < view->dimensions; i++)
        for (int *at = &order.axes[i]; at > order.axes && keys[at[0]] > keys[at[-1]]; at--) {
            const int axis = at[0];
            at[0] = at[-1], at[-1] = axis;
        }
    return order;
}

struct order order_ending_in(struct order order, int dimensions, unsigned axes) {
    struct order result = NATURAL_ORDER;
    int count = 0;
    for (unsigned is_in = 0; is_in < 2; is_in++)
        for (int i = 0; i < dimensions; i++)
            if ((axes >> order.axes[i] & 1) == is_in) result.axes[count++] = order.axes[i];
    return result;
}

unsigned places_in(struct order order, int dimensions, unsigned axes) {
    unsigned places = 0;
    for (int i = 0; i < dimensions; i++) places |= (axes >> order.axes[i] & 1) << i;
    return places;
}

struct view view_arranged(struct view view, struct order order) {
    struct view result = view;
    for (int i = 0; i < view.dimensions; i++) {
        result.extent[i] = view.extent[order.axes[i]];
        result.stride[i] = view.stride[order.axes[i]];
        if (view.kind == VIEW_INDEX && view.value.i64 == order.axes[i]) result.value.i64 = i;
    }
    result.layout = PLD_ROW_MAJOR;
    return result;
}

struct view view_range(struct view view, int axis, int64_t from, int64_t to, int64_t step) {
    view.extent[axis] = divide_up(to - from, step);
    if (view_size(&view)) view.offset += from * view.stride[axis];
    if (view.extent[axis] > 1) view.stride[axis] *= step;
    return view;
}

/* Sets the number of dimensions, and what lies beyond them. */
static struct view with_dimensions(struct view view, int dimensions) {
    view.dimensions = (uint8_t)dimensions;
    for (int axis = dimensions; axis < MOST_AXES; axis++)
        view.extent[axis] = view.stride[axis] = axis <= COLUMNS;
    if (dimensions < 2) view.layout = PLD_ROW_MAJOR;
    if (dimensions == 1 && view.extent[ROWS] <= 1) view.stride[ROWS] = 1;
    return view;
}

struct view view_pick(struct view view, int axis, int64_t index) {
    view = view_between(view, axis, index, index + 1);
    for (; axis + 1 < view.dimensions; axis++)
        view.extent[axis] = view.extent[axis + 1], view.stride[axis] = view.stride[axis + 1];
    return with_dimensions(view, view.dimensions - 1);
}

struct view view_with_axis(struct view view, int axis) {
    for (int later = view.dimensions; later > axis; later--)
        view.extent[later] = view.extent[later - 1], view.stride[later] = view.stride[later - 1];
    view.extent[axis] = view.stride[axis] = 1;
    return with_dimensions(view, view.dimensions + 1);
}

struct phrase extents_fault(int dimensions, const int64_t *extents) {
    struct phrase fault = {""};
    int64_t size = 1;
    if (dimensions < 0 || dimensions > MOST_AXES)
        snprintf(fault.text, sizeof fault.text, "dimensions is %d, and must be from 0 to %d",
                 dimensions, MOST_AXES);
    else if (dimensions && !extents)
        return (struct phrase){"extents is NULL"};
    for (int axis = 0; axis < dimensions && !*fault.text; axis++) {
        if (extents[axis] < 0)
            snprintf(fault.text, sizeof fault.text,
                     "extents[%d] is %" PRId64 ", and must not be negative", axis, extents[axis]);
        else if (__builtin_mul_overflow(size, most_of(extents[axis], 1), &size))
            return (struct phrase){"the product of the extents is more than 2^63"};
    }
    return fault;
}

struct view shape_of_extents(int dimensions, const int64_t *extents, pld_layout layout) {
    struct view shape = {.layout = (uint8_t)layout};
    for (int axis = 0; axis < dimensions; axis++) shape.extent[axis] = extents[axis];
    return with_dimensions(shape, dimensions);
}

int64_t extents_between(const struct view *view, int from, int to) {
    int64_t product = 1;
    for (int axis = from; axis < to; axis++) product *= view->extent[axis];
    return product;
}

/* The one stride of axes [from, to) taken together, or -1 if they have none. */
static int64_t joint_stride(const struct view *view, int from, int to) {
    int64_t stride = 1, count = 1;
    for (int axis = to - 1; axis >= from && view_size(view); axis--) {
        if (view->extent[axis] == 1) continue;
        if (count == 1) stride = view->stride[axis];
        if (view->stride[axis] != count * stride) return -1;
        count *= view->extent[axis];
    }
    return stride;
}

bool view_join(struct view *view, int split) {
    struct view matrix = with_dimensions(*view, 2);
    const int bounds[] = {0, split, view->dimensions};
    for (int axis = ROWS; axis <= COLUMNS; axis++) {
        matrix.extent[axis] = extents_between(view, bounds[axis], bounds[axis + 1]);
        matrix.stride[axis] = joint_stride(view, bounds[axis], bounds[axis + 1]);
        if (matrix.stride[axis] < 0) return false;
    }
    matrix.layout = PLD_ROW_MAJOR;
    *view = matrix;
    return true;
}

static int64_t stride_in_layout(const struct view *view) {
    const struct view arranged = view_arranged(*view, order_in_layout(view));
    return joint_stride(&arranged, 0, view->dimensions);
}

bool view_reshape(struct view *view, int dimensions, const int64_t *extents) {
    int64_t stride = stride_in_layout(view);
    if (stride < 0) return false;
    for (int i = 0; i < dimensions; i++) {
        const int axis = view->layout == PLD_COLUMN_MAJOR ? i : dimensions - 1 - i;
        view->extent[axis] = extents[axis], view->stride[axis] = stride;
        stride *= most_of(extents[axis], 1);
    }
    *view = with_dimensions(*view, dimensions);
    return true;
}

bool view_is_packed(const struct view *view) { return stride_in_layout(view) == 1; }

bool view_ascends(const struct view *view) {
    const struct order order = order_in_layout(view);
    int64_t slower = INT64_MAX;
    for (int i = 0; i < view->dimensions; i++) {
        const int axis = order.axes[i];
        if (view->extent[axis] <= 1 || !view->stride[axis]) continue;
        if (view->stride[axis] > slower) return false;
        slower = view->stride[axis];
    }
    return true;
}

struct view view_upright(struct view matrix) {
    const struct view distinct = view_distinct(matrix);
    if (view_size(&distinct) > 1)
        matrix.layout = slow_axis(&matrix) == ROWS ? PLD_ROW_MAJOR : PLD_COLUMN_MAJOR;
    return matrix;
}

struct view view_of_parts(struct view view, bool imaginary) {
    view.type = (uint8_t)type_of_parts(view.type);
    view.offset = 2 * view.offset + imaginary;
    for (int axis = 0; axis < view.dimensions; axis++)
        if (view.extent[axis] > 1) view.stride[axis] *= 2;
    return view;
}

struct view view_doubled(struct view view, int axis) {
    view = view_of_parts(view, false);
    view.extent[axis] *= 2, view.stride[axis] = 1;
    return view;
}

struct view view_as_signed(struct view view) {
    if (!view.array || !type_is_narrow(view.type)) view.type = (uint8_t)type_as_signed(view.type);
    return view;
}

struct number constant_number(const struct view *constant) {
    return number_of_constant(constant->type, constant->value, constant->imaginary);
}

struct view constant_as(struct view constant, pld_type type) {
    const struct number given = constant_number(&constant);
    const bool is_single = type == PLD_C64;
    constant.type = (uint8_t)type, constant.value.i64 = 0;
    constant.imaginary = !type_is_complex(type) ? 0
                         : is_single            ? (float)given.imaginary
                                                : given.imaginary;
    if (type_is_complex(type))
        constant.value.f64 = is_single ? number_as_float(given) : given.real;
    else if (type_is_unsigned(type))
        constant.value.i64 = (int64_t)number_as_unsigned(given, type_greatest(type));
    else
        constant.value = number_as_element(type, given);
    return constant;
}

bool is_constant_zero(const struct view *view, pld_type type) {
    if (view->kind != VIEW_CONSTANT || !type_is_valid(type)) return false;
    const struct view converted = constant_as(*view, type);
    const struct number value = constant_number(&converted);
    return value.real == 0 && value.imaginary == 0;
}

int cut_axis_of(const struct view *view) {
    const int slow = slow_axis(view);
    const bool spans_lines =
        view_size(view) > 1 && view->stride[slow] >= view_leading(view) && view->extent[slow] > 1;
    return spans_lines ? slow : line_axis(view);
}

bool view_as_slabs(struct view *view) {
    const int axis = cut_axis_of(view);
    const struct view arranged =
        view_arranged(*view, order_ending_in(NATURAL_ORDER, view->dimensions, ~PLD_AXIS(axis)));
    const bool are_whole = view_suits_tiles(&arranged) && !view_is_cut(&arranged, COLUMNS);
    *view = with_dimensions(arranged, 1);
    if (!view_size(&arranged)) view->extent[COLUMNS] = 0;
    return are_whole;
}
