#include "cli/data.h"

#include <inttypes.h>

static pld_type result_type(pld_type type, const pld_reducer *op) {
    return type == PLD_I32 && (op == PLD_SUM || op == PLD_PRODUCT) ? PLD_I64 : type;
}

static pld_array new_result(pld_type type, pld_over over, pld_array x) {
    return over == PLD_ALL ? pld_scalar(type)
                           : pld_vector(type, pld_extent(x, over == PLD_EACH_ROW ? 0 : 1));
}

static bool may_wrap(const pld_reducer *op, pld_array x) {
    if (type_is_real(pld_type_of(x))) return false;
    return op == PLD_PRODUCT ||
           (op == PLD_SUM && (pld_type_of(x) == PLD_I64 || pld_size(x) > UINT32_MAX));
}

/* The library's integers wrap, and so are off by a multiple of 2^64. The same reduction in f64 is
 * off by far less, so the gap between the two shows whether that multiple is 0. */
static bool check_no_wrap(const request *asked, pld_array result, const pld_reducer *op,
                          pld_over over, pld_array x) {
    if (pld_size(result) == 0) return true;
    pld_array estimate = new_result(PLD_F64, over, x), gap = pld_like(estimate);
    pld_array whole_gap = pld_like(result), worst = pld_scalar(PLD_I64);
    pld_reduce(estimate, op, over, x);
    pld_copy(gap, result);
    pld_subtract(gap, gap, estimate);
    pld_abs(gap, gap);
    /* This stops at INT64_MAX. NaN, of a product that overflowed before a 0, rightly gives 0. */
    pld_copy(whole_gap, gap);
    int64_t place = 0, widest = 0;
    if (over != PLD_ALL) {
        pld_argmax(worst, PLD_ALL, whole_gap);
        if (!succeeded(asked, pld_read_int(&place, worst))) return false;
        whole_gap = pld_at(whole_gap, place);
        estimate = pld_at(estimate, place);
    }
    double about = 0;
    if (!succeeded(asked, pld_read_int(&widest, whole_gap))) return false;
    if (widest < INT64_MAX) return true;
    if (!succeeded(asked, pld_read_real(&about, estimate))) return false;
    const char *name = op == PLD_SUM ? "sum" : "product";
    if (over == PLD_ALL)
        return complain_of_input(asked, "the %s, about %g, does not fit in i64", name, about);
    return complain_of_input(asked, "the %s of %s %" PRId64 ", about %g, does not fit in i64", name,
                             over == PLD_EACH_ROW ? "row" : "column", place, about);
}

/* Replaces x by its reduction. */
static bool reduce_once(pld_array *x, const pld_reducer *op, pld_over over, const request *asked) {
    pld_array operand = *x;
    *x = new_result(result_type(pld_type_of(operand), op), over, operand);
    return job_wait(asked, pld_reduce(*x, op, over, operand), "reducing") &&
           (!may_wrap(op, operand) || check_no_wrap(asked, *x, op, over, operand));
}

static bool reduce(input *in, const request *asked) {
    /* The CPUs read the values faster than those would reach a GPU. */
    if (!job_start(asked, 0)) return false;
    pld_array x = data_array(in);
    if (in->data.dimensions < 2 && asked->over != PLD_ALL) x = pld_as_column(x);
    if (contents_is_sparse(&in->data) && asked->with_zeros) x = pld_with_zeros(x);
    return reduce_once(&x, asked->op, asked->over, asked) &&
           (!asked->then || reduce_once(&x, asked->then, PLD_ALL, asked)) &&
           data_write(asked, x, NULL);
}

bool run_reduce(const request *asked) { return data_run(asked, reduce); }
