/* The plan of an eigenproblem, and the steps that make it on any device: survey the entries, bound
 * the spectrum, scale the rows, select the eigenvalues. */
#ifndef CODELETS_EIGEN_EIGEN_PLAN_H
#define CODELETS_EIGEN_EIGEN_PLAN_H

#include "codelets/common/bits.h"
#include "codelets/eigen/eigen.h"

#include <math.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

pld_status eigen_plan_cuda(const pld_tile *tiles, const void *argument, void *stream);
pld_status eigen_bisect_cuda(const pld_tile *tiles, const void *argument, void *stream);

#ifdef __cplusplus
}
#endif

/* eigen_bisect.h derives its safety from these two. */
enum { STRETCH = 16 }; /* rows between two rescalings of a Sturm sequence */
#define LEAST_COUPLING 0x1p-116

/* The head of a plan. All are doubles, since the plan travels as a vector of them. */
struct plan {
    double is_diagonal;     /* such a matrix is not scaled, and gives its entries exactly */
    double exponent;        /* the rows are the matrix over 2^exponent */
    double norm_exponent;   /* the same, but a diagonal matrix too is inside (-1, 1) over this */
    double lowest, highest; /* the Gerschgorin interval of the rows, inside (-1, 1) */
    double first, count;    /* the selected eigenvalues */
    double padding;         /* so that rows are aligned */
};

/* Rows follow the head, padded to whole stretches with rows whose eigenvalues lie above the rest.
 */
struct row {
    double diagonal;
    double coupling; /* the square of the entry left of the diagonal; at least LEAST_COUPLING */
};

ANY_DEVICE int64_t padded_order(int64_t order) { return divide_up(order, STRETCH) * STRETCH; }
ANY_DEVICE struct row *rows_of(const struct plan *plan) { return (struct row *)(plan + 1); }

/* fmin and fmax are calls on a CPU, for the sake of NaN. */
ANY_DEVICE double smaller(double a, double b) { return a < b ? a : b; }
ANY_DEVICE double larger(double a, double b) { return a > b ? a : b; }

ANY_DEVICE double power_of_two(int exponent) {
    return real_of((int64_t)((uint64_t)(exponent + 1023) << 52));
}

/* In two factors, since 2^exponent itself may be out of range. */
ANY_DEVICE double scaled(double x, int exponent) {
    return x * power_of_two(exponent / 2) * power_of_two(exponent - exponent / 2);
}

/* The least e with |x| < 2^e; 0 for 0. */
ANY_DEVICE int exponent_above(double x) {
    int exponent;
    (void)frexp(x, &exponent);
    return exponent;
}

struct matrix {
    pld_tile diagonal, off_diagonal;
};

/* Beyond either end, 0. */
ANY_DEVICE double entry(const pld_tile *vector, int64_t i) {
    if (i < 0 || i >= vector->rows) return 0;
    return vector->type == PLD_F32 ? ((const float *)vector->data)[i * vector->row_stride]
                                   : ((const double *)vector->data)[i * vector->row_stride];
}

/* A report is 1 + a fault, which is its index times FAULT_KINDS plus these flags. */
enum { FAULT_IS_NAN = 1, FAULT_IS_OFF_DIAGONAL = 2, FAULT_KINDS = 4 };
#define NO_FAULT INT64_MAX

struct survey {
    double largest_diagonal, largest_off_diagonal; /* magnitudes */
    int64_t fault;                                 /* the first */
};

ANY_DEVICE int64_t fault_of(double x, int64_t index, int flags) {
    return isfinite(x) ? NO_FAULT : index * FAULT_KINDS + flags + (isnan(x) ? FAULT_IS_NAN : 0);
}

ANY_DEVICE struct survey join_surveys(struct survey a, struct survey b) {
    const struct survey both = {larger(a.largest_diagonal, b.largest_diagonal),
                                larger(a.largest_off_diagonal, b.largest_off_diagonal),
                                least_of(a.fault, b.fault)};
    return both;
}

/* Here and below, one thread takes the rows first, first + step, ... */
ANY_DEVICE struct survey survey_rows(const struct matrix *matrix, int64_t first, int64_t step) {
    struct survey all = {0, 0, NO_FAULT};
    for (int64_t i = first; i < matrix->diagonal.rows; i += step) {
        const double d = entry(&matrix->diagonal, i), e = entry(&matrix->off_diagonal, i);
        const struct survey row = {
            fabs(d), fabs(e), least_of(fault_of(d, i, 0), fault_of(e, i, FAULT_IS_OFF_DIAGONAL))};
        all = join_surveys(all, row);
    }
    return all;
}

ANY_DEVICE int entry_exponent(struct survey survey) {
    return exponent_above(larger(survey.largest_diagonal, survey.largest_off_diagonal));
}

struct interval {
    double low, high;
};

ANY_DEVICE struct interval join_intervals(struct interval a, struct interval b) {
    const struct interval both = {smaller(a.low, b.low), larger(a.high, b.high)};
    return both;
}

/* Gerschgorin's interval over 2^entry_exponent, in which unit it cannot overflow. */
ANY_DEVICE struct interval bound_rows(const struct matrix *matrix, struct survey survey,
                                      int64_t first, int64_t step) {
    const int down = -entry_exponent(survey);
    struct interval all = {INFINITY, -INFINITY};
    for (int64_t i = first; i < matrix->diagonal.rows; i += step) {
        const double centre = scaled(entry(&matrix->diagonal, i), down);
        const double radius = fabs(scaled(entry(&matrix->off_diagonal, i - 1), down)) +
                              fabs(scaled(entry(&matrix->off_diagonal, i), down));
        const struct interval disc = {centre - radius, centre + radius};
        all = join_intervals(all, disc);
    }
    return all;
}

/* Selects every eigenvalue. */
ANY_DEVICE struct plan plan_head(int64_t order, struct survey survey, struct interval bounds) {
    struct plan plan = {1, 0, (double)entry_exponent(survey), 0, 0, 0, (double)order, 0};
    if (survey.largest_off_diagonal == 0) return plan;
    const int further = exponent_above(larger(-bounds.low, bounds.high));
    plan.is_diagonal = 0;
    plan.exponent = plan.norm_exponent = entry_exponent(survey) + further;
    plan.lowest = scaled(bounds.low, -further);
    plan.highest = scaled(bounds.high, -further);
    return plan;
}

/* Its coupling is not yet raised to LEAST_COUPLING. */
ANY_DEVICE struct row scaled_row(const struct plan *plan, const struct matrix *matrix, int64_t i) {
    const int down = -(int)plan->exponent;
    const double e = scaled(entry(&matrix->off_diagonal, i - 1), down);
    const struct row row = {scaled(entry(&matrix->diagonal, i), down), e * e};
    return row;
}

ANY_DEVICE void write_rows(struct row *rows, const struct plan *plan, const struct matrix *matrix,
                           int64_t first, int64_t step) {
    const int64_t order = matrix->diagonal.rows;
    for (int64_t i = first; i < padded_order(order); i += step) {
        struct row row = scaled_row(plan, matrix, i);
        if (i >= order) row.diagonal = plan->is_diagonal ? INFINITY : 1;
        row.coupling = larger(row.coupling, LEAST_COUPLING);
        rows[i] = row;
    }
}

/* The number of eigenvalues up to and including `bound`, from the pivots of the matrix minus the
 * bound. This form is slower than bisection's, but is monotonic and keeps a zero coupling, so that
 * it sees an eigenvalue that is exactly at the bound. An infinite pivot does no harm. */
ANY_DEVICE int64_t count_up_to(const struct plan *plan, const struct matrix *matrix, double bound) {
    if (isinf(bound)) return bound < 0 ? 0 : matrix->diagonal.rows;
    const double shift = scaled(bound, -(int)plan->exponent);
    double pivot = 1;
    int64_t count = 0;
    for (int64_t i = 0; i < matrix->diagonal.rows; i++) {
        const struct row row = scaled_row(plan, matrix, i);
        pivot = (row.diagonal - shift) - (row.coupling == 0 ? 0 : row.coupling / pivot);
        if (pivot == 0) pivot = -0.0;
        count += pivot <= 0;
    }
    return count;
}

ANY_DEVICE void select_between(struct plan *plan, const pld_tile *count, int64_t up_to_low,
                               int64_t up_to_high) {
    const int64_t selected = most_of(up_to_high - up_to_low, 0);
    plan->first = (double)up_to_low;
    plan->count = (double)selected;
    if (count->type == PLD_I32)
        *(int32_t *)count->data = (int32_t)selected;
    else
        *(int64_t *)count->data = selected;
}

/* Leaves a plan that selects nothing. */
ANY_DEVICE void report_fault(struct plan *plan, int64_t *report, int64_t fault) {
    const struct plan empty = {1, 0, 0, 0, 0, 0, 0, 0};
    *plan = empty;
    *report = fault + 1;
}

#endif
