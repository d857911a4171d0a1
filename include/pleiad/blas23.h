/* BLAS, levels 2 and 3: products of matrices.
 *
 * alpha and beta are constants or scalars of any type, and convert to the output's as pld_copy
 * does. With a beta of 0 the output is not read, and with an inner extent of 0 it is only scaled.
 * With an alpha of 0 the product is left out; but if that alpha is a scalar rather than a constant,
 * NaN or an infinity in a matrix may still reach the output on a GPU. pld_transposed replaces
 * BLAS's flags, also those for the side. Integers wrap. */
#ifndef PLEIAD_BLAS23_H
#define PLEIAD_BLAS23_H

#include <pleiad/array.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The triangle of a square view, with the diagonal, that holds its values. The other is ignored. */
typedef enum { PLD_LOWER = 1, PLD_UPPER } pld_triangle;

/* y = alpha a x + beta y. `a` may be sparse, and then only its stored entries are multiplied. */
pld_future pld_gemv(pld_array y, pld_array alpha, pld_array a, pld_array x, pld_array beta);

/* The same for a symmetric `a`. */
pld_future pld_symv(pld_array y, pld_array alpha, pld_array a, pld_triangle stored, pld_array x,
                    pld_array beta);

/* a += alpha x y^T. */
pld_future pld_ger(pld_array a, pld_array alpha, pld_array x, pld_array y);

/* c = alpha a b + beta c. `a` or `b` may be sparse. */
pld_future pld_gemm(pld_array c, pld_array alpha, pld_array a, pld_array b, pld_array beta);

/* The same for a symmetric `a`. */
pld_future pld_symm(pld_array c, pld_array alpha, pld_array a, pld_triangle stored, pld_array b,
                    pld_array beta);

/* c = alpha a a^T + beta c, in one triangle of c. The other stays as it was. */
pld_future pld_syrk(pld_array c, pld_triangle stored, pld_array alpha, pld_array a, pld_array beta);

/* Overwrites `b`, a matrix or a vector of reals, with the x for which a x = alpha b. `a` is
 * triangular, and with `unit_diagonal` its diagonal is taken to be 1. A zero on the diagonal is no
 * failure: it gives infinities or NaN. */
pld_future pld_trsm(pld_array b, pld_array alpha, pld_array a, pld_triangle stored,
                    bool unit_diagonal);

#ifdef __cplusplus
}
#endif

#endif
