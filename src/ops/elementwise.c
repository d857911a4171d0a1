#include "ops/elementwise.h"

#include "call/perform.h"

#include "ops/check.h"
#include "patterns/place.h"

#include <pleiad/elementwise.h>

static const char *const input_names[] = {"x", "y"};

void elementwise_require_type(struct call *call, enum elementwise operation, const char *name,
                              const struct view *out) {
    if (!formula_of(operation)->takes_integers && !type_is_complex(out->type))
        require_real(call, name, out);
}

void elementwise_run(struct call *call, enum elementwise operation, pld_type type,
                     const struct view *views) {
    const struct formula *formula = formula_of(operation);
    const int count = formula->outputs + formula->inputs + formula->factors;
    struct operand stored[ELEMENTWISE_MOST_OPERANDS];
    stored->access = PLD_WRITE;
    struct work work = {.flops = formula->flops * (double)view_size(views)};
    for (int i = 0; i < count; i++) {
        stored[i] =
            (struct operand){view_stored(&views[i]), i < formula->outputs ? PLD_WRITE : PLD_READ};
        if (views[i].array) work.bytes += (double)view_bytes(&stored[i].view);
    }
    call_place(call, work, 0, count, stored);

    arithmetic_submit(call, operation, type, views);
}

void elementwise_submit(struct call *call, const struct operation_value *value,
                        struct view *views) {
    enum elementwise operation = (enum elementwise)value->class->variant;
    pld_type type = views->type;
    if (operation == ELEMENTWISE_conjugate && !type_is_complex(type)) operation = ELEMENTWISE_copy;
    if (operation == ELEMENTWISE_abs && type_is_complex(views[1].type))
        type = type_as_complex(type);
    elementwise_run(call, operation, type, views);
}

static bool is_arithmetic(enum elementwise operation) {
    return operation >= ELEMENTWISE_add && operation <= ELEMENTWISE_divide;
}

static bool takes_complex(enum elementwise operation) {
    return is_arithmetic(operation) ||
           (operation >= ELEMENTWISE_negate && operation <= ELEMENTWISE_exp) ||
           operation == ELEMENTWISE_copy || operation == ELEMENTWISE_conjugate;
}

/* The type that an input must have, or convert to. */
static pld_type input_type(enum elementwise operation, const struct view *input, pld_type out) {
    if (operation == ELEMENTWISE_abs && type_is_complex(input->type)) return type_as_complex(out);
    return is_arithmetic(operation) && input->type == type_of_parts(out) ? input->type : out;
}

static void check(struct call *call, const struct operation_value *value, struct view *views) {
    const enum elementwise operation = (enum elementwise)value->class->variant;
    const int count = (int)least_of(formula_of(operation)->inputs, ELEMENTWISE_MOST_EACH);
    call->takes = TAKES_TENSORS | TAKES_UNSIGNED | (takes_complex(operation) ? TAKES_COMPLEX : 0);
    for (int i = 0; i < count; i++)
        views[1 + i] = call_input(call, input_names[i], value->arrays[1 + i]);
    views[0] = call_output(call, "out", value->arrays[0]);
    elementwise_require_type(call, operation, "out", views);
    CALL_REQUIRE(call, operation != ELEMENTWISE_abs || !type_is_complex(views->type),
                 "out is %s, but magnitudes are real", type_name(views->type));
    for (int i = 0; i < count; i++) {
        struct view shape = *views;
        shape.type = (uint8_t)input_type(operation, &views[1 + i], shape.type);
        map_check_input(call, input_names[i], views[1 + i], "out", &shape,
                        operation == ELEMENTWISE_copy);
    }
}

static void check_transpose(struct call *call, const struct operation_value *value,
                            struct view *views) {
    call->takes = TAKES_UNSIGNED | TAKES_COMPLEX;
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

pld_future pld_conjugate(pld_array out, pld_array x) {
    static const struct operation_class class = {__func__, check, elementwise_submit,
                                                 ELEMENTWISE_conjugate};
    return PERFORM(class, .arrays = {out, x});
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
