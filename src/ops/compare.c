/* Comparisons, and choosing by a condition. */
#include "call/perform.h"
#include "ops/elementwise.h"
#include "patterns/map.h"

#include <float.h>
#include <pleiad/elementwise.h>

enum { OUT, X, Y, CONDITION };

static const char *const names[] = {[X] = "x", [Y] = "y", [CONDITION] = "condition"};

/* How much an operand has to say about the type in which both are compared. */
static int weight_of(const struct view *view) {
    if (view->array) return view->dimensions ? 3 : 2;
    return view->kind == VIEW_INDEX;
}

static pld_type compared_type(const struct view *views) {
    const struct view *lead = &views[weight_of(&views[Y]) > weight_of(&views[X]) ? Y : X];
    return lead->kind == VIEW_INDEX ? PLD_I64 : lead->type;
}

static void check_comparison(struct call *call, const struct operation_value *value,
                             struct view *views) {
    call->takes = TAKES_TENSORS | TAKES_UNSIGNED;
    for (int i = X; i <= Y; i++) views[i] = call_input(call, names[i], value->arrays[i]);
    views[OUT] = call_output(call, "out", value->arrays[OUT]);
    CALL_REQUIRE(call,
                 !views[X].array || !views[Y].array || views[X].type == views[Y].type ||
                     weight_of(&views[X]) != weight_of(&views[Y]),
                 "x is %s, y is %s; pld_copy converts", type_name(views[X].type),
                 type_name(views[Y].type));
    struct view shape = views[OUT];
    shape.type = (uint8_t)compared_type(views);
    for (int i = X; i <= Y; i++)
        map_check_input(call, names[i], views[i], "out", &shape, views[i].kind == VIEW_CONSTANT);
}

_Static_assert(LDBL_MANT_DIG >= 64, "it must hold every integer and every double");

static long double value_of(const struct view *constant) {
    const struct number value = constant_number(constant);
    if (value.kind == TYPE_UNSIGNED) return (long double)(uint64_t)value.integer;
    return number_is_whole(value) ? (long double)value.integer : (long double)value.real;
}

/* Replaces a constant beside integers by one of their type, and returns the comparison that then
 * gives the same answers. Nothing is less than the least integer, or greater than the greatest. */
static enum elementwise fit_constant(enum elementwise operation, pld_type type, struct view *views,
                                     int side) {
    const long double greatest = (long double)type_greatest(type),
                      least = type_is_unsigned(type) ? 0 : -greatest - 1;
    const long double given = value_of(&views[side]);
    const bool is_strict = operation == ELEMENTWISE_less;
    long double bound = side == Y ? (is_strict ? ceill(given) - 1 : floorl(given))
                                  : (is_strict ? floorl(given) + 1 : ceill(given));
    bound = side == Y ? (bound > greatest ? greatest : bound) : (bound < least ? least : bound);
    const bool may_hold =
        bound >= least && bound <= greatest && (operation != ELEMENTWISE_equal || bound == given);
    if (!may_hold) bound = side == Y ? least : greatest;
    views[side] = view_of(bound < 0 ? pld_int((int64_t)bound) : pld_uint((uint64_t)bound));
    return !may_hold ? ELEMENTWISE_less : is_strict ? ELEMENTWISE_less_equal : operation;
}

static void submit_comparison(struct call *call, const struct operation_value *value,
                              struct view *views) {
    enum elementwise operation = (enum elementwise)value->class->variant;
    pld_type type = compared_type(views);
    const bool is_x_constant = views[X].kind == VIEW_CONSTANT,
               is_y_constant = views[Y].kind == VIEW_CONSTANT;
    if (is_x_constant && is_y_constant && !type_is_real(views[Y].type)) type = views[Y].type;
    if (!type_is_real(type) && (is_x_constant || is_y_constant)) {
        const bool fits_x = is_x_constant && (!is_y_constant || views[X].type != type);
        operation = fit_constant(operation, type, views, fits_x ? X : Y);
    }
    elementwise_run(call, operation, type, views);
}

pld_future pld_less(pld_array out, pld_array x, pld_array y) {
    static const struct operation_class class = {__func__, check_comparison, submit_comparison,
                                                 ELEMENTWISE_less};
    return PERFORM(class, .arrays = {out, x, y});
}

pld_future pld_less_equal(pld_array out, pld_array x, pld_array y) {
    static const struct operation_class class = {__func__, check_comparison, submit_comparison,
                                                 ELEMENTWISE_less_equal};
    return PERFORM(class, .arrays = {out, x, y});
}

pld_future pld_equal(pld_array out, pld_array x, pld_array y) {
    static const struct operation_class class = {__func__, check_comparison, submit_comparison,
                                                 ELEMENTWISE_equal};
    return PERFORM(class, .arrays = {out, x, y});
}

static void check_where(struct call *call, const struct operation_value *value,
                        struct view *views) {
    call->takes = TAKES_TENSORS | TAKES_UNSIGNED;
    for (int i = X; i <= CONDITION; i++) views[i] = call_input(call, names[i], value->arrays[i]);
    views[OUT] = call_output(call, "out", value->arrays[OUT]);
    for (int i = X; i <= CONDITION; i++)
        map_check_input(call, names[i], views[i], "out", &views[OUT], i == CONDITION);
}

pld_future pld_where(pld_array out, pld_array condition, pld_array x, pld_array y) {
    static const struct operation_class class = {__func__, check_where, elementwise_submit,
                                                 ELEMENTWISE_where};
    return PERFORM(class, .arrays = {out, x, y, condition});
}
