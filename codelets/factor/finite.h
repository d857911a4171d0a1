/* Looking for NaN and infinities before LAPACK or cuSOLVER meets them. */
#ifndef CODELETS_FACTOR_FINITE_H
#define CODELETS_FACTOR_FINITE_H

#include "codelets/common/reals.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Of a triangle, only the row or the column in which it ends on the diagonal is named. In a
 * Cholesky factorisation, that is where NaN arrives from elsewhere. */
enum finite_part { ALL_OF_IT, LOWER_TRIANGLE, UPPER_TRIANGLE };

struct finite_argument {
    int64_t first_row, first_column; /* of the view in the whole matrix */
    enum finite_part part;
    int64_t order; /* no row or column of the view is as large */
};

/* The one operand does not change, but is given for writing, so that a failure marks it. */
extern const struct kernel finite_kernel;

#define ALL_FINITE INT64_MAX

/* The report for one element. Of several, the least counts. */
ANY_DEVICE int64_t judge_element(const pld_tile *x, struct finite_argument how, int64_t i,
                                 int64_t j) {
    const int64_t row = x->first_row + i, column = x->first_column + j;
    if (how.part == LOWER_TRIANGLE ? row < column : how.part == UPPER_TRIANGLE && row > column)
        return ALL_FINITE;
    const double value = real_in(x, i, j);
    if (value - value == 0) return ALL_FINITE;
    return 1 + (how.part == UPPER_TRIANGLE ? column * how.order + row : row * how.order + column);
}

pld_status finite_cuda(const pld_tile *tiles, const void *argument, void *stream);

#ifdef __cplusplus
}
#endif
#endif
