/* Reductions of vectors, matrices and sparse matrices. */
#ifndef PLEIAD_REDUCE_H
#define PLEIAD_REDUCE_H

#include <pleiad/array.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Of no elements they give 0, 1, the type's largest value (+inf) and its smallest (-inf). Integer
 * sums and products wrap. A minimum or maximum is NaN if any element is; -0 is less than +0.
 * PLD_REDUCER makes others. */
typedef struct pld_reducer pld_reducer;
extern const pld_reducer *const PLD_SUM, *const PLD_PRODUCT, *const PLD_MIN, *const PLD_MAX;

/* PLD_ALL gives a scalar. The others take a matrix and give a vector, with one value for each row
 * or each column. Only the stored entries of a sparse matrix count; see pld_with_zeros. */
typedef enum { PLD_ALL = 1, PLD_EACH_ROW, PLD_EACH_COLUMN } pld_over;

/* `out` has x's type. Under PLD_SUM and PLD_PRODUCT it may be wider: PLD_I64 of PLD_I32, PLD_F64
 * of any type. */
pld_future pld_reduce(pld_array out, const pld_reducer *op, pld_over over, pld_array x);

/* Reduces each row or each column with `first`, and those values to a scalar with `then`. */
pld_future pld_reduce_2d(pld_array out, const pld_reducer *first, pld_over over,
                         const pld_reducer *then, pld_array matrix);

/* The position of the first NaN, else of the first least or greatest element (-0 ties with +0),
 * else -1. In a whole matrix of either layout, a position is row x columns + column. `out` is
 * PLD_I64, or PLD_I32 if every position fits. */
pld_future pld_argmin(pld_array out, pld_over over, pld_array x);
pld_future pld_argmax(pld_array out, pld_over over, pld_array x);

#ifdef __cplusplus
}
#endif

#endif
