/* Factorisations of one tile, by LAPACK or cuSOLVER. The matrix is the first operand. It has real,
 * finite elements, and is overwritten. Matrices are column-major, and vectors contiguous. */
#ifndef CODELETS_FACTOR_FACTOR_H
#define CODELETS_FACTOR_FACTOR_H

#include "codelets/common/reals.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The two kernels with pivots report the first bad one. */
struct pivot_argument {
    int64_t first_column; /* in the whole matrix */
};

/* The lower triangle of a matrix, which may also be row-major, becomes L. */
extern const struct kernel cholesky_kernel;

/* The matrix is not wide. Row i of L U is row order[i], a PLD_I64, of what it was. */
enum { LU_A, LU_ORDER, LU_OPERANDS };
extern const struct kernel lu_kernel;

/* The matrix's first k = min(m, n) columns become Q. R is k x n, with nonsense below its diagonal.
 */
enum { QR_A, QR_R, QR_OPERANDS };
extern const struct kernel qr_kernel;

/* The matrix's upper triangle becomes R, and the second operand b becomes Q^T b. */
enum { REFLECT_A, REFLECT_B, REFLECT_OPERANDS };
extern const struct kernel reflect_kernel;

/* Of the lower triangle, ascending. The matrix becomes the vectors, if they are wanted. */
struct spectrum_argument {
    bool wants_vectors;
};
enum { SPECTRUM_A, SPECTRUM_VALUES, SPECTRUM_OPERANDS };
extern const struct kernel spectrum_kernel;

/* The matrix is not wide. u and vt are empty if they are not wanted. */
enum { SVD_A, SVD_VALUES, SVD_U, SVD_VT, SVD_OPERANDS };
extern const struct kernel svd_kernel;

/* Frees what cuSOLVER holds, once no task is left. It changes the calling thread's device. */
void solver_stop(void);

/* ---- For the kernels themselves */

/* Of a column-major matrix. */
static inline int64_t leading_of(const pld_tile *matrix) {
    return matrix->columns > 1 ? matrix->column_stride : most_of(matrix->rows, 1);
}

/* A report is twice the pivot's column, plus one of these. */
enum { PIVOT_IS_TOO_SMALL = 1, PIVOT_OVERFLOWS = 2 };
#define NO_BAD_PIVOT INT64_MAX

/* The report for one pivot. `info` is the library's: 0, or 1 more than the column where it gave up.
 */
ANY_DEVICE int64_t judge_pivot(const pld_tile *factors, int64_t column, int info) {
    const double pivot = real_in(factors, column, column);
    if (column + 1 == info || pivot == 0) return 2 * column + PIVOT_IS_TOO_SMALL;
    return pivot - pivot == 0 ? NO_BAD_PIVOT : 2 * column + PIVOT_OVERFLOWS;
}

#define FACTOR_ON_CUDA(name)                                                           \
    pld_status name##_cuda(const pld_tile *tiles, const void *argument, void *stream); \
    size_t name##_cuda_scratch(const pld_tile *tiles, const void *argument);
FACTOR_ON_CUDA(cholesky)
FACTOR_ON_CUDA(lu)
FACTOR_ON_CUDA(qr)
FACTOR_ON_CUDA(reflect)
FACTOR_ON_CUDA(spectrum)
FACTOR_ON_CUDA(svd)
#undef FACTOR_ON_CUDA

#ifdef __cplusplus
}
#endif
#endif
