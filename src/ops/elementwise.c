#include "ops/elementwise.h"

#include "call/perform.h"
#include "call/scalar.h"
#include "ops/check.h"
#include "patterns/place.h"
#include "patterns/sparse/sparse.h"

#include <pleiad/elementwise.h>

static const char *const input_names[] = {"x", "y"}, *const factor_names[] = {"alpha", "beta"};

void elementwise_require_type(struct call *call, enum elementwise operation, const char *name,
                              const struct view *out) {
    if (!elementwise_formulas[operation].takes_integers) require_real(call, name, out);
}

/* The usual input, which a kernel takes as it is. */
static bool is_plain(const struct view *input, const struct view *out, pld_type type) {
    return input->kind == VIEW_DENSE && input->type == type &&
           input->dimensions == out->dimensions && input->extent[ROWS] == out->extent[ROWS] &&
           input->extent[COLUMNS] == out->extent[COLUMNS];
}

void elementwise_run(struct call *call, enum elementwise operation, pld_type type,
                     const struct view *views) {
    const struct formula *formula = &elementwise_formulas[operation];
    const int arrays = formula->outputs + formula->inputs, count = arrays + formula->factors;
    struct operand stored[ELEMENTWISE_MOST_OPERANDS];
    stored->access = PLD_WRITE;
    struct work work = {.flops = formula->flops * (double)view_size(views)};
    for (int i = 0; i < count; i++) {
        stored[i] =
            (struct operand){view_stored(&views[i]), i < formula->outputs ? PLD_WRITE : PLD_READ};
        if (views[i].array) work.bytes += (double)view_bytes(&stored[i].view);
    }
    call_place(call, work, 0, count, stored);

    struct map_operand operands[ELEMENTWISE_MOST_OPERANDS];
    for (int i = 0; i < count; i++) {
        const int input = i - formula->outputs;
        const bool is_factor = i >= arrays,
                   is_condition = !is_factor && input == ELEMENTWISE_CONDITION;
        const bool converts = operation == ELEMENTWISE_copy || is_condition;
        operands[i] = (struct map_operand){views[i], stored[i].access, is_factor};
        if (input < 0 || is_plain(&views[i], views, type)) continue;
        struct view *view = &operands[i].view, shape = *views;
        shape.type = (uint8_t)(is_condition ? PLD_F64 : type);
        if (!converts)
            *view = scalar_narrow(call, is_factor ? factor_names[i - arrays] : input_names[input],
                                  *view, type);
        if (!is_factor) *view = map_prepare_input(call, *view, &shape, converts);
    }
    const struct elementwise_argument argument = {operation};
    map_submit(call, (struct job){&elementwise_kernel, &argument, sizeof argument, formula->flops},
               count, operands);
}

void elementwise_submit(struct call *call, const struct operation_value *value,
                        struct view *views) {
    elementwise_run(call, (enum elementwise)value->class->variant, views->type, views);
}

static void check(struct call *call, const struct operation_value *value, struct view *views) {
    const enum elementwise operation = (enum elementwise)value->class->variant;
    const int count = (int)least_of(elementwise_formulas[operation].inputs, ELEMENTWISE_MOST_EACH);
    for (int i = 0; i < count; i++)
        views[1 + i] = call_input(call, input_names[i], value->arrays[1 + i]);
    views[0] = call_output(call, "out", value->arrays[0]);
    elementwise_require_type(call, operation, "out", views);
    for (int i = 0; i < count; i++)
        map_check_input(call, input_names[i], views[1 + i], "out", views,
                        operation == ELEMENTWISE_copy);
}

static void check_transpose(struct call *call, const struct operation_value *value,
                            struct view *views) {
    const struct view in = call_input(call, "matrix", value->arrays[1]), *out = &views[0];
    views[0] = call_output(call, "out", value->arrays[0]);
    views[1] = view_transposed(in);
    call_require_dimensions(call, "matrix", &in, 2);
    call_require_dimensions(call, "out", out, 2);
    require_same_type(call, "matrix", &in, "out", out);
    CALL_REQUIRE(call,
                 out->extent[ROWS] == in.extent[COLUMNS] && out->extent[COLUMNS] == in.extent[ROWS],
                 "matrix %s, out %s; its extents must be the same, exchanged", view_shape(&in).text,
                 view_shape(out).text);
}

pld_future pld_transpose(pld_array out, pld_array matrix) {
    static const struct operation_class class = {__func__, check_transpose, elementwise_submit,
                                                 ELEMENTWISE_copy};
    return PERFORM(class, .arrays = {out, matrix});
}

#define PARAMETERS_1 pld_array x
#define PARAMETERS_2 pld_array x, pld_array y
#define INPUTS_1 x
#define INPUTS_2 x, y
#define FORMULA(...)
#define ELEMENTWISE(name, inputs, ...)                                                    \
    pld_future pld_##name(pld_array out, PARAMETERS_##inputs) {                           \
        static const struct operation_class class = {__func__, check, elementwise_submit, \
                                                     ELEMENTWISE_##name};                 \
        return PERFORM(class, .arrays = {out, INPUTS_##inputs});                          \
    }
#include "codelets/map/elementwise.def"
