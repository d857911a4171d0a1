/* Eigenvalues of a symmetric tridiagonal matrix, by bisection. */
#ifndef PLEIAD_EIGEN_H
#define PLEIAD_EIGEN_H

#include <pleiad/array.h>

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

#ifdef __cplusplus
}
#endif

#endif
