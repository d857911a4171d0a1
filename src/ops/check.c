#include "ops/check.h"

#include "array/axes.h"
#include "call/scalar.h"

#include <inttypes.h>
#include <pleiad/blas.h>

struct view factor_input(struct call *call, const char *name, pld_array factor, pld_array output) {
    const struct view view = call_input(call, name, factor);
    CALL_REQUIRE(call, view.kind != VIEW_INDEX, "%s must be a constant or a scalar, not pld_index",
                 name);
    CALL_REQUIRE(call, !view.dimensions, "%s must be a constant or a scalar, but %s", name,
                 view_shape(&view).text);
    const pld_type type = view_of(output).type;
    if (type_is_valid(type)) scalar_check(call, name, view, type);
    return call_ok(call) && view.kind == VIEW_CONSTANT && type_is_unsigned(view.type) &&
                   type_is_valid(type)
               ? constant_as(view, type)
               : view;
}

void require_real(struct call *call, const char *name, const struct view *view) {
    CALL_REQUIRE(call, type_is_real(view->type), "%s is %s, and must be PLD_F32 or PLD_F64", name,
                 type_name(view->type));
}

void require_integer(struct call *call, const char *name, const struct view *view,
                     int64_t largest) {
    CALL_REQUIRE(call, type_is_integer(view->type),
                 "%s is %s, and must be PLD_I64, PLD_I32 or unsigned", name, type_name(view->type));
    CALL_REQUIRE(call, largest <= 0 || (uint64_t)largest <= type_greatest(view->type),
                 "%s is %s, too narrow for values up to %" PRId64, name, type_name(view->type),
                 largest);
}

void require_same_type(struct call *call, const char *name, const struct view *view,
                       const char *model_name, const struct view *model) {
    CALL_REQUIRE(call, view->type == model->type, "%s is %s, %s is %s; pld_copy converts", name,
                 type_name(view->type), model_name, type_name(model->type));
}

void require_own_shape(struct call *call, const char *name, const struct view *view) {
    CALL_REQUIRE(call, view->kind != VIEW_INDEX, "%s is pld_index, which has no shape of its own",
                 name);
}

void require_vector_or_matrix(struct call *call, const char *name, const struct view *view) {
    CALL_REQUIRE(call, view->dimensions, "%s must be a vector or a matrix, but %s", name,
                 view->kind == VIEW_INDEX ? "pld_index has no shape of its own" : "is a scalar");
}

void require_axes(struct call *call, const char *name, const struct view *view) {
    CALL_REQUIRE(call, view->dimensions, "%s must be a vector, a matrix or a tensor, but %s", name,
                 view->kind == VIEW_INDEX ? "pld_index has no shape of its own" : "is a scalar");
}

void require_axis(struct call *call, int64_t axis, const char *name, const struct view *view) {
    require_axes(call, name, view);
    CALL_REQUIRE(call, axis >= 0 && axis < view->dimensions, "axis is %" PRId64 ", but %s %s", axis,
                 name, view_shape(view).text);
}

void require_axes_among(struct call *call, unsigned axes, const char *name,
                        const struct view *view) {
    CALL_REQUIRE(call, axes < PLD_AXIS(view->dimensions), "axes has axis %d, but %s %s",
                 31 - __builtin_clz(axes), name, view_shape(view).text);
}

void require_same_shape(struct call *call, const char *name, const struct view *view,
                        const char *other_name, const struct view *other) {
    CALL_REQUIRE(call, views_have_one_shape(view, other), "%s %s, %s %s", name,
                 view_shape(view).text, other_name, view_shape(other).text);
}

void require_contiguous_parts(struct call *call, const struct view *view) {
    CALL_REQUIRE(
        call, !view->array || !distribution_is_cyclic(view->array->distribution),
        "the array is PLD_BLOCK_CYCLIC, so a device's part is not contiguous; distribute it "
        "as PLD_BLOCK");
    struct view slabs = *view;
    CALL_REQUIRE(call, view->kind != VIEW_DENSE || view_as_slabs(&slabs),
                 "the view has elements in several tiles at one index of its slowest axis; take "
                 "the array itself");
}

struct view view_as_matrix(struct view view) {
    if (view.dimensions == 1) view = view_transposed(view);
    view.dimensions = 2;
    return view;
}

void shape_widen(struct view *shape, struct view operand) {
    if (operand.dimensions == 2 && shape->dimensions < 2) *shape = view_as_matrix(*shape);
    while (shape->dimensions < operand.dimensions) *shape = view_with_axis(*shape, 0);
    const int missing = shape->dimensions - operand.dimensions;
    for (int axis = missing; axis < shape->dimensions; axis++)
        if (shape->extent[axis] == 1) shape->extent[axis] = operand.extent[axis - missing];
}

void require_square(struct call *call, const char *name, const struct view *view) {
    CALL_REQUIRE(call, view->extent[ROWS] == view->extent[COLUMNS], "%s must be square, but %s",
                 name, view_shape(view).text);
}

void require_triangle(struct call *call, int64_t stored) {
    CALL_REQUIRE(call, stored == PLD_LOWER || stored == PLD_UPPER,
                 "stored is %d, not PLD_LOWER or PLD_UPPER", (int)stored);
}
