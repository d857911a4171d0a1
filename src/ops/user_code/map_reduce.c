#include "call/perform.h"
#include "ops/check.h"
#include "ops/reduce.h"
#include "ops/user_code/function.h"
#include "ops/user_code/reducer.h"
#include "patterns/place.h"
#include "patterns/terms.h"

#include <inttypes.h>

static bool is_element(const pld_function *f, int k) {
    return parameter_kind(&f->pld_code.parameters[k]) == PLD_INTERNAL_ELEMENT;
}

/* The shape of f's values. Where the results differ by pld_index alone, `out` says how many there
 * are. */
static struct view shape_of(struct call *call, const struct view *out, pld_over over,
                            const pld_function *f, const struct view *views) {
    const int axis = over == PLD_EACH_ROW ? ROWS : COLUMNS;
    struct view shape = {.type = (uint8_t)parameter_own_type(&f->pld_code.result),
                         .extent = {1, 1}};
    bool has_elements = false, has_index = false, indexes_results = false;
    for (int k = 0; k < f->pld_code.count; k++) {
        if (!is_element(f, k)) continue;
        const bool is_index = views[k].kind == VIEW_INDEX;
        if (views[k].array) shape_widen(&shape, views[k]);
        has_elements = true;
        has_index = has_index || is_index;
        indexes_results = indexes_results || (is_index && views[k].value.i64 == axis);
    }
    CALL_REQUIRE(
        call, has_elements && (shape.dimensions || !has_index),
        "no operand of %s has a shape to reduce over: pld_index and pointers have none, so "
        "give it a vector or a matrix as an element",
        f->pld_code.result.name);
    if (over != PLD_ALL && !view_is_tensor(&shape) && indexes_results &&
        view_as_matrix(shape).extent[axis] == 1) {
        shape = view_as_matrix(shape);
        shape.extent[axis] = out->extent[ROWS];
    }
    shape.layout = PLD_ROW_MAJOR;
    int64_t size = 1;
    for (int i = 0; i < shape.dimensions; i++)
        CALL_REQUIRE(call, !__builtin_mul_overflow(size, shape.extent[i], &size),
                     "the operands broadcast to %s, more than 2^63 values",
                     view_shape(&shape).text + strlen("is "));
    return shape;
}

/* Whether the operands are small beside the values, and so may move to wherever the work is. */
static bool is_all_pairs(const pld_function *f, const struct view *views,
                         const struct view *shape) {
    for (int k = 0; k < f->pld_code.count; k++)
        if (is_element(f, k) && view_size(&views[k]) >= view_size(shape)) return false;
    return true;
}

/* A view of the shape whose tiles, which are never used, share its longer side among devices. */
static struct view share_out_whole(struct call *call, const struct view *out,
                                   const struct view *shape, struct work work) {
    const int axis = shape->extent[ROWS] >= shape->extent[COLUMNS] ? ROWS : COLUMNS;
    struct view side = *out;
    side.extent[ROWS] = shape->extent[axis];
    side = call_share_out(call, &side, work);
    if (axis == ROWS) side.dimensions = shape->dimensions;
    view_broadcast(&side, shape);
    return side;
}

enum { OUT, SHAPE, INPUTS };
enum { OVER = OPERAND_COUNT + 1 };

static void check(struct call *call, const struct operation_value *value, struct view *views) {
    const pld_function *f = value->function;
    const pld_over over = (pld_over)value->options[OVER];
    call->takes = TAKES_TENSORS | TAKES_UNSIGNED;
    function_inputs(call, value, false, views + INPUTS);
    views[OUT] = call_output(call, "out", value->arrays[OUT]);
    const pld_reducer *op = reducer_check(call, "op", value->reducers[0]);
    if (!call_ok(call)) return;

    views[SHAPE] = shape_of(call, &views[OUT], over, f, views + INPUTS);
    function_check_shapes(call, f, views + INPUTS, "f's result", &views[SHAPE]);
    reduce_check(call, &views[OUT], op, over, "f's result", &views[SHAPE]);
}

/* The inputs as matrices of held types. Returns their shape. */
static struct view hold_inputs(struct call *call, const pld_function *f, struct view shape,
                               struct map_operand *inputs) {
    as_elements(call, NULL, f->pld_code.count, inputs);
    function_hold(call, f->pld_code.count, inputs);
    while (inputs->whole) inputs++;
    if (view_is_tensor(&shape))
        shape = (struct view){.layout = PLD_ROW_MAJOR,
                              .dimensions = 2,
                              .extent = {inputs->view.extent[ROWS], inputs->view.extent[COLUMNS]}};
    return shape;
}

static void submit(struct call *call, const struct operation_value *value, struct view *checked) {
    const pld_function *f = value->function;
    const pld_reducer *op = value->reducers[0];
    const pld_over over = (pld_over)value->options[OVER];
    const pld_type type = checked[SHAPE].type;
    const struct view *views = checked + INPUTS;
    struct map_operand prepared[1 + FUNCTION_MOST_OPERANDS];
    const struct work work = function_place(call, f, (struct operand){checked[OUT], PLD_WRITE},
                                            views, &checked[SHAPE], prepared);
    if (terms_must_widen(type, checked[OUT].type)) { /* which a kernel cannot do as it goes */
        const struct view values = prepared->view =
            call_temporary(call, type, &checked[SHAPE], NULL);
        function_map(call, f, function_flops(&f->pld_code), prepared);
        reduce_over(call, &checked[OUT], op, over, &values);
        return;
    }
    const struct view shape = hold_inputs(call, f, checked[SHAPE], prepared + 1),
                      out = as_held(call, &checked[OUT], PLD_WRITE);
    struct fold fold = reduce_fold_for(reducer_held(op, type), type_as_signed(type));
    fold.argument.function = f;
    fold.argument.flops += function_flops(&f->pld_code);
    struct view results = out, shares = out;
    if (is_all_pairs(f, views, &shape) && over == PLD_ALL)
        shares = share_out_whole(call, &out, &shape, work);
    else if (is_all_pairs(f, views, &shape))
        results = call_share_out(call, &out, work);
    if (shares.array != out.array) fold.shares = &shares;
    fold_submit(call, fold, over, &results, f->pld_code.count, prepared + 1);
    if (results.array != out.array) map_copy(call, &out, &results);
    stand_ins_return(call, NULL);
}

pld_future pld_map_reduce_n(pld_array out, const pld_reducer *op, pld_over over,
                            const pld_function *f, int count, const pld_array *operands) {
    static const struct operation_class class = {"pld_map_reduce", check, submit, 0};
    return PERFORM(class, .arrays = {out}, .function = f, .reducers = {op},
                   .options = {count, over}, .attached = {attach_operands(count, operands)});
}
