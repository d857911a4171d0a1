#include "cli/data.h"

#include <inttypes.h>

static pld_type result_type(pld_type type, const pld_reducer *op) {
    if (!type_is_integer(type) || (op != PLD_SUM && op != PLD_PRODUCT)) return type;
    return type_is_unsigned(type) ? PLD_U64 : PLD_I64;
}

static unsigned all_axes(pld_array x) { return PLD_AXIS(pld_dimensions(x)) - 1; }

static pld_array new_result(pld_type type, unsigned axes, pld_array x) {
    int64_t extents[PLD_MOST_DIMENSIONS];
    int dimensions = 0;
    for (int axis = 0; axis < pld_dimensions(x); axis++)
        if (!(axes & PLD_AXIS(axis))) extents[dimensions++] = pld_extent(x, axis);
    return pld_tensor(type, dimensions, extents, PLD_ROW_MAJOR);
}

static bool may_wrap(const pld_reducer *op, pld_array x) {
    if (!type_is_integer(pld_type_of(x))) return false;
    return op == PLD_PRODUCT ||
           (op == PLD_SUM && (type_size(pld_type_of(x)) == 8 || pld_size(x) > UINT32_MAX));
}

/* The library's integers wrap, and so are off by a multiple of 2^64. The same reduction in f64 is
 * off by far less, so the gap between the two shows whether that multiple is 0. */
static bool check_no_wrap(const request *asked, pld_array result, const pld_reducer *op,
                          unsigned axes, pld_array x) {
    if (pld_size(result) == 0) return true;
    pld_array estimate = new_result(PLD_F64, axes, x), gap = pld_like(estimate);
    pld_array whole_gap = pld_like_as(result, PLD_I64), worst = pld_scalar(PLD_I64);
    pld_reduce_along(estimate, op, axes, x);
    pld_copy(gap, result);
    pld_subtract(gap, gap, estimate);
    pld_abs(gap, gap);
    /* This stops at INT64_MAX. NaN, of a product that overflowed before a 0, rightly gives 0. */
    pld_copy(whole_gap, gap);
    int64_t place = 0, widest = 0;
    if (pld_dimensions(result)) {
        const int64_t count = pld_size(result);
        pld_argmax(worst, PLD_ALL, whole_gap);
        if (!succeeded(asked, pld_read_int(&place, worst))) return false;
        whole_gap = pld_at(pld_reshaped(whole_gap, 1, &count), place);
        estimate = pld_at(pld_reshaped(estimate, 1, &count), place);
    }
    double about = 0;
    if (!succeeded(asked, pld_read_int(&widest, whole_gap))) return false;
    if (widest < INT64_MAX) return true;
    if (!succeeded(asked, pld_read_real(&about, estimate))) return false;
    const char *name = op == PLD_SUM ? "sum" : "product";
    const char *type = type_short_name(pld_type_of(result));
    if (!pld_dimensions(result))
        return complain_of_input(asked, "the %s, about %g, does not fit in %s", name, about, type);
    return complain_of_input(asked, "the %s of %s %" PRId64 ", about %g, does not fit in %s", name,
                             pld_dimensions(x) != 2 ? "result"
                             : axes == PLD_AXIS(1)  ? "row"
                                                    : "column",
                             place, about, type);
}

/* Replaces x by its reduction. */
static bool reduce_once(pld_array *x, const pld_reducer *op, unsigned axes, const request *asked) {
    pld_array operand = *x;
    *x = new_result(result_type(pld_type_of(operand), op), axes, operand);
    return job_wait(asked, pld_reduce_along(*x, op, axes, operand), "reducing") &&
           (!may_wrap(op, operand) || check_no_wrap(asked, *x, op, axes, operand));
}

static bool has_order(const pld_reducer *op) { return op == PLD_MIN || op == PLD_MAX; }

static bool check(const contents *data, const request *asked) {
    if (data->dimensions > 2 && asked->over != PLD_ALL)
        return complain_of_input(asked, "it has %d dimensions, and no rows or columns; give --axes",
                                 data->dimensions);
    if (type_is_complex(data->type) && (has_order(asked->op) || has_order(asked->then)))
        return complain_of_input(asked, "it holds complex numbers, which have no order");
    return data_check_axes(asked, data->dimensions) &&
           (!asked->axes || asked->then ||
            data_check_output(asked, data->dimensions - __builtin_popcount(asked->axes)));
}

static bool reduce(input *in, const request *asked) {
    /* The CPUs read the values faster than those would reach a GPU. */
    if (!check(&in->data, asked) || !job_start(asked, 0)) return false;
    pld_array x = data_array(in);
    if (in->data.dimensions < 2 && asked->over != PLD_ALL) x = pld_as_column(x);
    if (contents_is_sparse(&in->data) && asked->with_zeros) x = pld_with_zeros(x);
    if (!succeeded(asked, pld_check(x))) return false;
    const unsigned axes = asked->axes              ? asked->axes
                          : asked->over == PLD_ALL ? all_axes(x)
                                                   : PLD_AXIS(asked->over == PLD_EACH_ROW);
    return reduce_once(&x, asked->op, axes, asked) &&
           (!asked->then || reduce_once(&x, asked->then, all_axes(x), asked)) &&
           data_write(asked, x, NULL);
}

bool run_reduce(const request *asked) { return data_run(asked, reduce); }
