#include "patterns/arithmetic.h"

#include "patterns/stand_in.h"

static const char *const input_names[] = {"x", "y"}, *const factor_names[] = {"alpha", "beta"};

static enum elementwise for_unsigned(enum elementwise operation) {
    switch (operation) {
    case ELEMENTWISE_less: return ELEMENTWISE_unsigned_less;
    case ELEMENTWISE_less_equal: return ELEMENTWISE_unsigned_less_equal;
    case ELEMENTWISE_minimum: return ELEMENTWISE_unsigned_minimum;
    case ELEMENTWISE_maximum: return ELEMENTWISE_unsigned_maximum;
    case ELEMENTWISE_divide: return ELEMENTWISE_unsigned_divide;
    case ELEMENTWISE_abs: return ELEMENTWISE_copy;
    default: return operation;
    }
}

/* In the type and the shape that the kernel takes. Beside complex numbers, a real one stays real.
 */
static struct view prepare(struct call *call, enum elementwise operation, pld_type type,
                           const struct view *views, int index) {
    const struct formula *formula = formula_of(operation);
    const int input = index - formula->outputs, factor = input - formula->inputs;
    const bool is_condition = factor < 0 && input == ELEMENTWISE_CONDITION;
    const bool converts = operation == ELEMENTWISE_copy || is_condition;
    struct view view = views[index], shape = *views;
    shape.type = (uint8_t)(is_condition                             ? PLD_F64
                           : type_is_complex(view.type) || converts ? type
                                                                    : type_of_parts(type));
    if (!converts)
        view = scalar_narrow(call, factor >= 0 ? factor_names[factor] : input_names[input], view,
                             shape.type);
    if (factor >= 0 && !type_is_complex(type)) return view;
    if (factor >= 0) shape = (struct view){.type = shape.type, .extent = {1, 1}};
    view = map_prepare_input(call, view, &shape, converts);
    if (view.kind != VIEW_INDEX || !type_is_complex(type) || converts) return view;
    view = index_in_memory(call, view);
    return map_snapshot(call, &view, shape.type, NULL);
}

void arithmetic_submit(struct call *call, enum elementwise operation, pld_type type,
                       const struct view *views) {
    if (!call_ok(call)) return;
    if (type_is_unsigned(type)) operation = for_unsigned(operation);
    const struct formula *formula = formula_of(operation);
    const int arrays = formula->outputs + formula->inputs, count = arrays + formula->factors;
    struct map_operand operands[ELEMENTWISE_MOST_OPERANDS];
    for (int i = 0; i < count; i++) {
        const struct view *view = &views[i];
        const bool is_ready =
            i < formula->outputs || (view->kind == VIEW_DENSE && view->type == type &&
                                     (i >= arrays || views_have_one_shape(view, views)));
        operands[i] =
            (struct map_operand){is_ready ? *view : prepare(call, operation, type, views, i),
                                 i < formula->outputs ? PLD_WRITE : PLD_READ, i >= arrays};
    }
    const struct elementwise_argument argument = {operation};
    struct job job = {&elementwise_kernel, &argument, sizeof argument, formula->flops};
    if (operation == ELEMENTWISE_copy) {
        map_copy_by(call, &job, &operands[0].view, &operands[1].view);
        return;
    }
    if (type_is_complex(type)) job.kernel = &complex_kernel, job.flops = complex_flops(operation);
    struct stand_in *mark = call->stand_ins;
    as_elements(call, NULL, count, operands);
    for (int i = 0; i < count; i++) {
        struct view *view = &operands[i].view;
        /* The kernel takes narrow integers as they are. */
        if (type_is_unsigned(view->type) && !(view->array && type_is_narrow(view->type)))
            *view = as_held(call, view, operands[i].access);
    }
    if (call_ok(call)) map_submit(call, job, count, operands);
    stand_ins_return(call, mark);
}
