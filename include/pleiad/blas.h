/* BLAS. Operands may be any views, and may overlap: the result is as if all were read first.
 * Integer results wrap. Complex numbers go through scal, axpy, geam, dot, nrm2, gemv and gemm,
 * which conjugate nothing. Unsigned integers are refused.
 *
 * alpha, beta, cosine and sine are constants or scalars of any type, and convert to the output's.
 * One that an integer type cannot hold exactly fails with PLD_E_VALUE. A scalar is read where the
 * work runs, so nothing waits for its value. */
#ifndef PLEIAD_BLAS_H
#define PLEIAD_BLAS_H

#include <pleiad/array.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Level 1: reductions of vectors to a scalar */

/* The first index, from 0, of the greatest or least magnitude; of the first NaN if there is one;
 * and -1 if x is empty. `out` is PLD_I64, or PLD_I32 if the indices fit. */
pld_future pld_iamax(pld_array out, pld_array x);
pld_future pld_iamin(pld_array out, pld_array x);

/* The sum of the magnitudes, and of the products. As for PLD_SUM, `out` may be wider than x, and
 * PLD_F32 is added in double precision. */
pld_future pld_asum(pld_array out, pld_array x);
pld_future pld_dot(pld_array out, pld_array x, pld_array y);

/* The Euclidean norm of reals or complex numbers; `out` is real, and may be wider. Only the result
 * itself can overflow or underflow. NaN if any element is, and otherwise infinite if any is. */
pld_future pld_nrm2(pld_array out, pld_array x);

/* ---- Level 1 and geam: updates of arrays that have one shape and one type */

/* x = alpha x, and y = alpha x + y. 0 times NaN or infinity is NaN. */
pld_future pld_scal(pld_array x, pld_array alpha);
pld_future pld_axpy(pld_array y, pld_array alpha, pld_array x);

/* Of vectors or matrices. x is written before y, which decides an element that they share. */
pld_future pld_swap(pld_array x, pld_array y);

/* (x, y) = (cosine x + sine y, cosine y - sine x), for PLD_F32 and PLD_F64. Shared elements end as
 * in pld_swap. */
pld_future pld_rot(pld_array x, pld_array y, pld_array cosine, pld_array sine);

/* c = alpha a + beta b. A term whose factor is 0 is left out, whatever its elements are. */
pld_future pld_geam(pld_array c, pld_array alpha, pld_array a, pld_array beta, pld_array b);

/* ---- Levels 2 and 3: products of matrices.
 *
 * With a beta of 0 the output is not read, and with an inner extent of 0 it is only scaled. With an
 * alpha of 0 the product is left out. A long inner extent of PLD_F32 is added in parts, so that
 * the sum neither stalls nor drifts. pld_transposed replaces BLAS's
 * flags, also those for the side. */

/* The triangle of a square view, with the diagonal, that holds its values. The other is ignored. */
typedef enum { PLD_LOWER = 1, PLD_UPPER } pld_triangle;

/* y = alpha a x + beta y. `a` may be sparse, and then only its stored entries are multiplied. */
pld_future pld_gemv(pld_array y, pld_array alpha, pld_array a, pld_array x, pld_array beta);

/* The same for a symmetric `a`. */
pld_future pld_symv(pld_array y, pld_array alpha, pld_array a, pld_triangle stored, pld_array x,
                    pld_array beta);

/* a += alpha x y^T. */
pld_future pld_ger(pld_array a, pld_array alpha, pld_array x, pld_array y);

/* c = alpha a b + beta c. `a` or `b` may be sparse. If c has three dimensions, this multiplies each
 * pair of matrices along the first axis, along which `a` and `b` broadcast. */
pld_future pld_gemm(pld_array c, pld_array alpha, pld_array a, pld_array b, pld_array beta);

/* The same for a symmetric `a`. */
pld_future pld_symm(pld_array c, pld_array alpha, pld_array a, pld_triangle stored, pld_array b,
                    pld_array beta);

/* c = alpha a a^T + beta c, in one triangle of c. The other stays as it was. */
pld_future pld_syrk(pld_array c, pld_triangle stored, pld_array alpha, pld_array a, pld_array beta);

/* Overwrites `b`, a matrix or a vector of reals, with the x for which a x = alpha b. `a` is
 * triangular, and with `unit_diagonal` its diagonal is taken to be 1. A zero on the diagonal is no
 * failure: it gives infinities or NaN. A sparse `a` takes time and memory that follow its entries.
 */
pld_future pld_trsm(pld_array b, pld_array alpha, pld_array a, pld_triangle stored,
                    bool unit_diagonal);

#ifdef __cplusplus
}
#endif

#endif
