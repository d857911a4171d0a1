/* Level-1 BLAS, and geam. Operands may be any views, and may overlap: the result is as if all were
 * read first. Integer results wrap. */
#ifndef PLEIAD_BLAS1_H
#define PLEIAD_BLAS1_H

#include <pleiad/array.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Reductions of vectors to a scalar */

/* The first index, from 0, of the greatest or least magnitude; of the first NaN if there is one;
 * and -1 if x is empty. `out` is PLD_I64, or PLD_I32 if the indices fit. */
pld_future pld_iamax(pld_array out, pld_array x);
pld_future pld_iamin(pld_array out, pld_array x);

/* The sum of the magnitudes, and of the products. As for PLD_SUM, `out` may be wider than x, and
 * PLD_F32 is added in double precision. */
pld_future pld_asum(pld_array out, pld_array x);
pld_future pld_dot(pld_array out, pld_array x, pld_array y);

/* The Euclidean norm of PLD_F32 or PLD_F64; `out` may be wider. Only the result itself can overflow
 * or underflow. NaN if any element is, and otherwise infinite if any is. */
pld_future pld_nrm2(pld_array out, pld_array x);

/* ---- Updates of vectors or matrices that have one shape and one type.
 *
 * alpha, beta, cosine and sine are constants or scalars of any type, and convert to the output's as
 * in pld_copy. A scalar is read where the work runs, so nothing waits for its value. */

/* x = alpha x, and y = alpha x + y. 0 times NaN or infinity is NaN. */
pld_future pld_scal(pld_array x, pld_array alpha);
pld_future pld_axpy(pld_array y, pld_array alpha, pld_array x);

/* x is written before y, which decides an element that they share. */
pld_future pld_swap(pld_array x, pld_array y);

/* (x, y) = (cosine x + sine y, cosine y - sine x), for PLD_F32 and PLD_F64. Shared elements end as
 * in pld_swap. */
pld_future pld_rot(pld_array x, pld_array y, pld_array cosine, pld_array sine);

/* c = alpha a + beta b. A term whose factor is 0 is left out, whatever its elements are. */
pld_future pld_geam(pld_array c, pld_array alpha, pld_array a, pld_array beta, pld_array b);

#ifdef __cplusplus
}
#endif

#endif
