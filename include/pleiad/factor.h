/* Factorisations of PLD_F32 and PLD_F64 matrices, and what is solved with them.
 *
 * NaN or an infinity in what is read of `a` fails with PLD_E_VALUE. So does a pivot that is not
 * positive in pld_cholesky, or is 0 in pld_lu; the message names its column, from 0. Only those two
 * write `a`, which a failure leaves damaged. `b` and `x` are vectors or matrices, and a NaN in `b`
 * just spreads. Empty matrices are accepted. q, u and vt are orthonormal at any rank. */
#ifndef PLEIAD_FACTOR_H
#define PLEIAD_FACTOR_H

#include <pleiad/blas.h>

#ifdef __cplusplus
extern "C" {
#endif

/* a = L L^T in the lower triangle, or U^T U in the upper. The other stays as it was. The second
 * overwrites `b` with the x for which a x = b. */
pld_future pld_cholesky(pld_array a, pld_triangle stored);
pld_future pld_cholesky_solve(pld_array b, pld_array factor, pld_triangle stored);

/* With partial pivoting, for a square `a`: row i of L U is row rows[i] of the old `a`. L has a
 * diagonal of ones, which is not stored. `rows` is PLD_I64 or PLD_I32. */
pld_future pld_lu(pld_array a, pld_array rows);
pld_future pld_lu_solve(pld_array b, pld_array factors, pld_array rows);

/* a is m x n, q is m x k, and r is k x n and zero below its diagonal, where k = min(m, n). */
pld_future pld_qr(pld_array q, pld_array r, pld_array a);

/* By LU if `a` is square, and by least squares if it is tall; a wide one is refused. If its
 * estimated reciprocal condition, with rows and columns scaled, is below eps, they fail rather than
 * give noise. The rows of a tall one are not scaled, since that would weight them. */
pld_future pld_solve(pld_array x, pld_array a, pld_array b);
pld_future pld_inverse(pld_array out, pld_array a);

/* Singular values below cutoff x the largest count as 0. A cutoff of 0 means max(m, n) x eps. */
pld_future pld_pseudoinverse(pld_array out, pld_array a, double cutoff);

/* Descending. u is m x k and vt is k x n. */
pld_future pld_singular_values(pld_array values, pld_array a);
pld_future pld_svd(pld_array u, pld_array values, pld_array vt, pld_array a);

/* The min(m, n) diagonal elements of a sparse matrix, with 0 where nothing is stored. */
pld_future pld_sparse_diagonal(pld_array out, pld_array sparse);

#ifdef __cplusplus
}
#endif

#endif
