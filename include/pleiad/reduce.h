/* Reductions of dense and sparse arrays. */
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

/* `out` has x's type. Under PLD_SUM and PLD_PRODUCT it may be wider: PLD_I64 of PLD_I32,
 * PLD_I64 or PLD_U64 of an unsigned type, PLD_F64 of any of those or a real, and PLD_C128 of
 * PLD_C64. */
pld_future pld_reduce(pld_array out, const pld_reducer *op, pld_over over, pld_array x);

#define PLD_AXIS(k) (1u << (k)) /* sets of axes: PLD_AXIS(0) | PLD_AXIS(1) */

/* Reduces along those axes. `out` lacks them, or has them with an extent of 1. */
pld_future pld_reduce_along(pld_array out, const pld_reducer *op, unsigned axes, pld_array x);

/* The distinct keys in ascending order, and the reduction of each one's x, which broadcasts. `keys`
 * is a vector in any order, in which -0 is 0 and all NaNs are one key. `out`'s type is as in
 * pld_reduce; `count` and the outputs' lengths are as in pld_compact. */
pld_future pld_reduce_by_key(pld_array distinct, pld_array out, pld_array count,
                             const pld_reducer *op, pld_array keys, pld_array x);

/* Reduces each row or each column with `first`, and those values to a scalar with `then`. */
pld_future pld_reduce_2d(pld_array out, const pld_reducer *first, pld_over over,
                         const pld_reducer *then, pld_array matrix);

/* The position of the first NaN, else of the first least or greatest element (-0 ties with +0),
 * else -1. In a whole array of either layout, a position counts in row-major order. `out` is
 * PLD_I64, or PLD_I32 if every position fits. */
pld_future pld_argmin(pld_array out, pld_over over, pld_array x);
pld_future pld_argmax(pld_array out, pld_over over, pld_array x);

#ifdef __cplusplus
}
#endif

#endif
