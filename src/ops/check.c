#include "ops/check.h"

#include "call/scalar.h"

#include <inttypes.h>

struct view factor_input(struct call *call, const char *name, pld_array factor, pld_array output) {
    const struct view view = call_input(call, name, factor);
    CALL_REQUIRE(call, view.kind != VIEW_INDEX, "%s must be a constant or a scalar, not pld_index",
                 name);
    CALL_REQUIRE(call, !view.dimensions, "%s must be a constant or a scalar, but %s", name,
                 view_shape(&view).text);
    if (type_is_valid(view_of(output).type)) scalar_check(call, name, view, view_of(output).type);
    return view;
}

void require_real(struct call *call, const char *name, const struct view *view) {
    CALL_REQUIRE(call, type_is_real(view->type), "%s is %s, and must be PLD_F32 or PLD_F64", name,
                 type_name(view->type));
}

void require_integer(struct call *call, const char *name, const struct view *view,
                     int64_t largest) {
    CALL_REQUIRE(call, !type_is_real(view->type), "%s is %s, and must be PLD_I64 or PLD_I32", name,
                 type_name(view->type));
    CALL_REQUIRE(call, view->type == PLD_I64 || largest <= INT32_MAX,
                 "%s is PLD_I32, too narrow for values up to %" PRId64, name, largest);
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

void require_contiguous_parts(struct call *call, const struct view *view) {
    CALL_REQUIRE(
        call, !view->array || !distribution_is_cyclic(view->array->distribution),
        "the array is PLD_BLOCK_CYCLIC, so a device's part is not contiguous; distribute it "
        "as PLD_BLOCK");
}

struct view view_as_matrix(struct view view) {
    if (view.dimensions == 1) view = view_transposed(view);
    view.dimensions = 2;
    return view;
}

void shape_widen(struct view *shape, struct view operand) {
    if (operand.dimensions == 2) *shape = view_as_matrix(*shape);
    if (shape->dimensions == 2) operand = view_as_matrix(operand);
    shape->dimensions = (uint8_t)most_of(shape->dimensions, operand.dimensions);
    for (int axis = ROWS; axis <= COLUMNS; axis++)
        if (shape->extent[axis] == 1) shape->extent[axis] = operand.extent[axis];
}
