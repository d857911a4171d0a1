/* Eigenvalues and eigenvectors of symmetric matrices, tridiagonal or dense. */
#ifndef PLEIAD_EIGEN_H
#define PLEIAD_EIGEN_H

#include <pleiad/blas.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The diagonal has n elements and the off-diagonal n - 1 (none if n is 0). Both have the output's
 * type, PLD_F32 or PLD_F64. Eigenvalues come in ascending order, with multiplicity. NaN or an
 * infinity in the matrix fails the operation with PLD_E_VALUE. `options` may be NULL. */
typedef struct {
    int64_t first;       /* index of the first one wanted; the output's length says how many */
    double tolerance;    /* absolute; 0: a few eps x the largest magnitude */
    int64_t reserved[8]; /* must be zero */
} pld_eigen_options;

pld_future pld_tridiag_eigenvalues(pld_array out, pld_array diagonal, pld_array off_diagonal,
                                   const pld_eigen_options *options);

/* Those in (low, high]; the bounds may be infinite. `count`, an integer scalar, says how many there
 * are. `out` skips the `first` lowest of them and takes as many as fit; its tail stays as it was.
 */
pld_future pld_tridiag_eigenvalues_between(pld_array out, pld_array count, pld_array diagonal,
                                           pld_array off_diagonal, double low, double high,
                                           const pld_eigen_options *options);

/* `values` is as for pld_tridiag_eigenvalues, and `vectors` has a column for each, of norm 1. They
 * are orthogonal, also within a cluster, and to those that another call gives for other indices. */
pld_future pld_tridiag_eigenvectors(pld_array values, pld_array vectors, pld_array diagonal,
                                    pld_array off_diagonal, const pld_eigen_options *options);

/* The same for a dense matrix, of which one triangle is read. The vectors of one call are
 * orthogonal. A tolerance saves no time. */
pld_future pld_eigenvalues(pld_array values, pld_array a, pld_triangle stored,
                           const pld_eigen_options *options);
pld_future pld_eigenvectors(pld_array values, pld_array vectors, pld_array a, pld_triangle stored,
                            const pld_eigen_options *options);

#ifdef __cplusplus
}
#endif

#endif
