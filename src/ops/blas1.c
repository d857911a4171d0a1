#include "call/perform.h"
#include "ops/check.h"
#include "ops/elementwise.h"
#include "ops/reducer.h"
#include "patterns/fold.h"
#include "patterns/place.h"

#include <pleiad/blas.h>

static void require_alike(struct call *call, const char *name, const struct view *view,
                          const char *model_name, const struct view *model) {
    require_own_shape(call, name, view);
    CALL_REQUIRE(call,
                 view->dimensions == model->dimensions &&
                     view->extent[ROWS] == model->extent[ROWS] &&
                     view->extent[COLUMNS] == model->extent[COLUMNS],
                 "%s %s, %s %s", name, view_shape(view).text, model_name, view_shape(model).text);
    require_same_type(call, name, view, model_name, model);
}

/* ---- Reductions */

static void check_result(struct call *call, enum reduction reduction, enum reduce_terms terms,
                         const struct view *out, const struct view *x) {
    call_require_dimensions(call, "out", out, 0);
    if (reduction == REDUCE_ARGMIN || reduction == REDUCE_ARGMAX) {
        require_integer(call, "out", out, view_size(x) - 1);
        return;
    }
    if (terms == OF_SQUARES) require_real(call, "x", x);
    reducer_check_output(call, true, out->type, "x", x->type);
}

enum { OUT, X, Y };

static enum reduce_terms terms_of(const struct operation_value *value) {
    return (enum reduce_terms)value->options[0];
}

static int input_count(const struct operation_value *value) {
    return terms_of(value) == OF_PRODUCTS ? 2 : 1;
}

static void check_reduction(struct call *call, const struct operation_value *value,
                            struct view *views) {
    const struct view *x = &views[X];
    views[X] = call_input(call, "x", value->arrays[X]);
    views[Y] = input_count(value) == 2 ? call_input(call, "y", value->arrays[Y]) : *x;
    views[OUT] = call_output(call, "out", value->arrays[OUT]);
    require_own_shape(call, "x", x);
    CALL_REQUIRE(call, x->dimensions == 1, "x must be a vector, but %s%s", view_shape(x).text,
                 x->dimensions ? "; see pld_flat" : "");
    require_alike(call, "y", &views[Y], "x", x);
    check_result(call, (enum reduction)value->class->variant, terms_of(value), &views[OUT], x);
}

static void submit_reduction(struct call *call, const struct operation_value *value,
                             struct view *views) {
    const int count = input_count(value);
    const struct operand operands[] = {
        {views[OUT], PLD_WRITE}, {views[X], PLD_READ}, {views[Y], PLD_READ}};
    const struct work work = {.bytes = count * (double)view_bytes(&views[X]),
                              .flops = 2 * (double)view_size(&views[X])};
    call_place(call, work, 0, 1 + count, operands);

    const struct fold fold = {.argument = {(enum reduction)value->class->variant, terms_of(value),
                                           views[X].type, .flops = 2}};
    const struct map_operand inputs[] = {{views[X], PLD_READ, false}, {views[Y], PLD_READ, false}};
    fold_submit(call, fold, PLD_ALL, &views[OUT], count, inputs);
}

pld_future pld_iamax(pld_array out, pld_array x) {
    static const struct operation_class class = {__func__, check_reduction, submit_reduction,
                                                 REDUCE_ARGMAX};
    return PERFORM(class, .arrays = {out, x}, .options = {OF_MAGNITUDES});
}

pld_future pld_iamin(pld_array out, pld_array x) {
    static const struct operation_class class = {__func__, check_reduction, submit_reduction,
                                                 REDUCE_ARGMIN};
    return PERFORM(class, .arrays = {out, x}, .options = {OF_MAGNITUDES});
}

pld_future pld_asum(pld_array out, pld_array x) {
    static const struct operation_class class = {__func__, check_reduction, submit_reduction,
                                                 REDUCE_SUM};
    return PERFORM(class, .arrays = {out, x}, .options = {OF_MAGNITUDES});
}

pld_future pld_nrm2(pld_array out, pld_array x) {
    static const struct operation_class class = {__func__, check_reduction, submit_reduction,
                                                 REDUCE_SUM};
    return PERFORM(class, .arrays = {out, x}, .options = {OF_SQUARES});
}

pld_future pld_dot(pld_array out, pld_array x, pld_array y) {
    static const struct operation_class class = {__func__, check_reduction, submit_reduction,
                                                 REDUCE_SUM};
    return PERFORM(class, .arrays = {out, x, y}, .options = {OF_PRODUCTS});
}

/* ---- Updates. Each check leaves the views as elementwise_submit takes them. */

static void check_scal(struct call *call, const struct operation_value *value, struct view *views) {
    const pld_array x = value->arrays[0], alpha = value->arrays[1];
    views[0] = views[1] = call_update(call, "x", x);
    views[2] = factor_input(call, "alpha", alpha, x);
}

pld_future pld_scal(pld_array x, pld_array alpha) {
    static const struct operation_class class = {__func__, check_scal, elementwise_submit,
                                                 ELEMENTWISE_scal};
    return PERFORM(class, .arrays = {x, alpha});
}

static void check_axpy(struct call *call, const struct operation_value *value, struct view *views) {
    const pld_array y = value->arrays[0], alpha = value->arrays[1], x = value->arrays[2];
    views[1] = call_input(call, "x", x);
    views[0] = views[2] = call_update(call, "y", y);
    views[3] = factor_input(call, "alpha", alpha, y);
    require_alike(call, "x", &views[1], "y", &views[0]);
}

pld_future pld_axpy(pld_array y, pld_array alpha, pld_array x) {
    static const struct operation_class class = {__func__, check_axpy, elementwise_submit,
                                                 ELEMENTWISE_axpy};
    return PERFORM(class, .arrays = {y, alpha, x});
}

static void check_swap(struct call *call, const struct operation_value *value, struct view *views) {
    views[0] = views[2] = call_update(call, "x", value->arrays[0]);
    views[1] = views[3] = call_update(call, "y", value->arrays[1]);
    require_alike(call, "x", &views[0], "y", &views[1]);
}

pld_future pld_swap(pld_array x, pld_array y) {
    static const struct operation_class class = {__func__, check_swap, elementwise_submit,
                                                 ELEMENTWISE_swap};
    return PERFORM(class, .arrays = {x, y});
}

static void check_rot(struct call *call, const struct operation_value *value, struct view *views) {
    const pld_array x = value->arrays[0];
    check_swap(call, value, views);
    views[4] = factor_input(call, "cosine", value->arrays[2], x);
    views[5] = factor_input(call, "sine", value->arrays[3], x);
    elementwise_require_type(call, ELEMENTWISE_rot, "x", &views[0]);
}

pld_future pld_rot(pld_array x, pld_array y, pld_array cosine, pld_array sine) {
    static const struct operation_class class = {__func__, check_rot, elementwise_submit,
                                                 ELEMENTWISE_rot};
    return PERFORM(class, .arrays = {x, y, cosine, sine});
}

/* The kernel leaves out a term whose factor is 0. If that is known here, it need not be fetched. */
static struct view term(const struct view *view, const struct view *by) {
    const bool is_zero =
        by->kind == VIEW_CONSTANT && convert(PLD_F64, by->type, by->value).f64 == 0;
    return is_zero ? *by : *view;
}

static void check_geam(struct call *call, const struct operation_value *value, struct view *views) {
    enum { C, A, B, ALPHA, BETA };
    const struct view a = call_input(call, "a", value->arrays[A]);
    const struct view b = call_input(call, "b", value->arrays[B]);
    views[C] = call_output(call, "c", value->arrays[C]);
    views[ALPHA] = factor_input(call, "alpha", value->arrays[ALPHA], value->arrays[C]);
    views[BETA] = factor_input(call, "beta", value->arrays[BETA], value->arrays[C]);
    require_alike(call, "a", &a, "c", &views[C]);
    require_alike(call, "b", &b, "c", &views[C]);
    views[A] = term(&a, &views[ALPHA]);
    views[B] = term(&b, &views[BETA]);
}

pld_future pld_geam(pld_array c, pld_array alpha, pld_array a, pld_array beta, pld_array b) {
    static const struct operation_class class = {__func__, check_geam, elementwise_submit,
                                                 ELEMENTWISE_geam};
    return PERFORM(class, .arrays = {c, a, b, alpha, beta});
}
