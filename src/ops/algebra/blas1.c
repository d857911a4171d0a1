/* BLAS, level 1. */
#include "call/perform.h"
#include "ops/check.h"
#include "ops/elementwise.h"
#include "ops/user_code/reducer.h"
#include "patterns/fold.h"
#include "patterns/place.h"

#include <pleiad/blas.h>

static void require_alike(struct call *call, const char *name, const struct view *view,
                          const char *model_name, const struct view *model) {
    require_own_shape(call, name, view);
    require_same_shape(call, name, view, model_name, model);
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
    if (terms == OF_SQUARES && !type_is_complex(x->type)) require_real(call, "x", x);
    reducer_check_output(call, true, out->type,
                         terms == OF_SQUARES && type_is_complex(x->type) ? "a part of x" : "x",
                         terms == OF_SQUARES ? type_of_parts(x->type) : x->type);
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
    call->takes = terms_of(value) == OF_MAGNITUDES ? 0 : TAKES_COMPLEX;
    views[X] = call_input(call, "x", value->arrays[X]);
    views[Y] = input_count(value) == 2 ? call_input(call, "y", value->arrays[Y]) : *x;
    views[OUT] = call_output(call, "out", value->arrays[OUT]);
    require_own_shape(call, "x", x);
    CALL_REQUIRE(call, x->dimensions == 1, "x must be a vector, but %s%s", view_shape(x).text,
                 x->dimensions ? "; see pld_flat" : "");
    require_alike(call, "y", &views[Y], "x", x);
    check_result(call, (enum reduction)value->class->variant, terms_of(value), &views[OUT], x);
}

static void reduce_terms(struct call *call, enum reduction reduction, enum reduce_terms terms,
                         struct view out, struct view x, struct view y) {
    const struct fold fold = {.argument = {reduction, terms, x.type, .flops = 2}};
    const struct map_operand inputs[] = {{x, PLD_READ, false}, {y, PLD_READ, false}};
    fold_submit(call, fold, PLD_ALL, &out, terms == OF_PRODUCTS ? 2 : 1, inputs);
}

/* Of the four dot products of the parts, each of which is exact until it is rounded to a double. */
static void complex_dot(struct call *call, const struct view *views) {
    struct view sums[2][2];
    for (int i = 0; i < 4; i++) {
        sums[i / 2][i % 2] = call_temporary(call, PLD_F64, &views[OUT], call->device);
        reduce_terms(call, REDUCE_SUM, OF_PRODUCTS, sums[i / 2][i % 2],
                     view_of_parts(views[X], i / 2), view_of_parts(views[Y], i % 2));
    }
    ARITHMETIC(call, subtract, sums[0][0], sums[0][0], sums[1][1]);
    ARITHMETIC(call, add, sums[0][1], sums[0][1], sums[1][0]);
    for (int i = 0; i < 2; i++) ARITHMETIC(call, copy, view_of_parts(views[OUT], i), sums[0][i]);
}

static void submit_reduction(struct call *call, const struct operation_value *value,
                             struct view *views) {
    const int count = input_count(value);
    const struct operand operands[] = {
        {views[OUT], PLD_WRITE}, {views[X], PLD_READ}, {views[Y], PLD_READ}};
    const struct work work = {.bytes = count * (double)view_bytes(&views[X]),
                              .flops = 2 * (double)view_size(&views[X])};
    call_place(call, work, 0, 1 + count, operands);

    struct view x = views[X];
    if (type_is_complex(x.type) && count == 2) {
        complex_dot(call, views);
        return;
    }
    if (type_is_complex(x.type))
        x = view_doubled(x.stride[ROWS] == 1 ? x : map_snapshot(call, &x, x.type, NULL), ROWS);
    reduce_terms(call, (enum reduction)value->class->variant, terms_of(value), views[OUT], x,
                 views[Y]);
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
    call->takes = TAKES_TENSORS | TAKES_COMPLEX;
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
    call->takes = TAKES_TENSORS | TAKES_COMPLEX;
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
    call->takes = TAKES_TENSORS;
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
    return is_constant_zero(by, PLD_C128) ? *by : *view;
}

static void check_geam(struct call *call, const struct operation_value *value, struct view *views) {
    enum { C, A, B, ALPHA, BETA };
    call->takes = TAKES_TENSORS | TAKES_COMPLEX;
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
