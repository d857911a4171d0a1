/* The factorisations. All are for a placed call, and for plain, dense views that have elements. */
#ifndef PATTERNS_FACTOR_FACTOR_H
#define PATTERNS_FACTOR_FACTOR_H

#include "patterns/factor/tiling.h"

/* Of the lower triangle of `l`, which is the caller's matrix, or with `is_turned` its transpose. */
void cholesky_submit(struct call *call, const struct view *l, bool is_turned);

/* Factorises `a` in place, and returns the rows as a temporary PLD_I64 vector. */
struct view lu_submit(struct call *call, const struct view *a);

/* The same in two steps, for a caller that keeps `a`. The first gives a temporary array in its
 * shape, which the second factorises once it has finite values. */
struct view lu_array(struct call *call, const struct tiling *tiling, const struct view *a);
struct view lu_of_array(struct call *call, const struct tiling *tiling, const struct view *array);

/* x = a^-1 b for a square `a`, where a NULL `b` is the identity; and least squares for a tall one.
 * x and b are matrices. */
void solve_square(struct call *call, const struct view *x, const struct view *a,
                  const struct view *b);
void solve_tall(struct call *call, const struct view *x, const struct view *a,
                const struct view *b);

/* What a GPU must hold at once for the kernel of QR, the SVD or the spectrum. */
int64_t decomposing_bytes(const struct kernel *kernel, const struct view *a);

/* The rest gather the matrix on the call's device. An output that is not wanted is NULL. */
void qr_submit(struct call *call, const struct view *q, const struct view *r, const struct view *a);
void svd_submit(struct call *call, const struct view *u, const struct view *values,
                const struct view *vt, const struct view *a);
void pseudoinverse_submit(struct call *call, const struct view *out, const struct view *a,
                          double cutoff);
void spectrum_submit(struct call *call, const struct view *values, const struct view *vectors,
                     const struct view *a, bool is_lower, int64_t first);

#endif
