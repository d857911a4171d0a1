/* The four kernels of a tiled Cholesky factorisation, on the tiles of a column-major matrix of
 * doubles. The first tile is the one that changes. Define HAVE_CUDA for cuBLAS's too. */
#ifndef EXAMPLES_CHOLESKY_KERNELS_H
#define EXAMPLES_CHOLESKY_KERNELS_H

#include <cblas.h>
#include <math.h>
#include <pleiad.h>

/* A tile as BLAS takes it. The stride of a single column means nothing. */
#define MATRIX(tile) \
    (double *)(tile).data, (int)((tile).columns > 1 ? (tile).column_stride : (tile).rows)

/* Returns the first pivot that is not positive, or -1. */
static int factor_by_halves(double *a, int stride, int order) { // NOLINT(misc-no-recursion)
    if (order == 1) return *a > 0 ? (*a = sqrt(*a), -1) : 0;
    const int half = order / 2, rest = order - half;
    double *below = a + half, *corner = below + (ptrdiff_t)half * stride;
    int pivot = factor_by_halves(a, stride, half);
    if (pivot >= 0) return pivot;
    cblas_dtrsm(CblasColMajor, CblasRight, CblasLower, CblasTrans, CblasNonUnit, rest, half, 1, a,
                stride, below, stride);
    cblas_dsyrk(CblasColMajor, CblasLower, CblasNoTrans, rest, half, -1, below, stride, 1, corner,
                stride);
    pivot = factor_by_halves(corner, stride, rest);
    return pivot < 0 ? -1 : half + pivot;
}

static pld_status potrf(const pld_tile *t, const void *first_row) {
    const int pivot = factor_by_halves(MATRIX(t[0]), (int)t[0].rows);
    if (pivot < 0) return PLD_OK;
    return pld_fail(PLD_E_VALUE, "pivot %d is not positive", *(const int *)first_row + pivot);
}

static pld_status trsm(const pld_tile *t, const void *unused) {
    (void)unused;
    cblas_dtrsm(CblasColMajor, CblasRight, CblasLower, CblasTrans, CblasNonUnit, (int)t[0].rows,
                (int)t[0].columns, 1, MATRIX(t[1]), MATRIX(t[0]));
    return PLD_OK;
}

static pld_status syrk(const pld_tile *t, const void *unused) {
    (void)unused;
    cblas_dsyrk(CblasColMajor, CblasLower, CblasNoTrans, (int)t[0].rows, (int)t[1].columns, -1,
                MATRIX(t[1]), 1, MATRIX(t[0]));
    return PLD_OK;
}

static pld_status gemm(const pld_tile *t, const void *unused) {
    (void)unused;
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasTrans, (int)t[0].rows, (int)t[0].columns,
                (int)t[1].columns, -1, MATRIX(t[1]), MATRIX(t[2]), 1, MATRIX(t[0]));
    return PLD_OK;
}

#ifdef HAVE_CUDA
#include <cublas_v2.h>

#define ON_GPUS(kernel) kernel##_on_gpu
static const double one = 1, minus_one = -1;

/* Each GPU's tasks run on one thread. */
static cublasHandle_t cublas_on(void *stream) {
    static _Thread_local cublasHandle_t handle;
    if (!handle) cublasCreate(&handle);
    cublasSetStream(handle, stream);
    return handle;
}

static pld_status outcome(cublasStatus_t status) {
    return status ? pld_fail(PLD_E_EXECUTION, "%s", cublasGetStatusString(status)) : PLD_OK;
}

static pld_status trsm_on_gpu(const pld_tile *t, const void *unused, void *stream) {
    (void)unused;
    return outcome(cublasDtrsm(cublas_on(stream), CUBLAS_SIDE_RIGHT, CUBLAS_FILL_MODE_LOWER,
                               CUBLAS_OP_T, CUBLAS_DIAG_NON_UNIT, (int)t[0].rows, (int)t[0].columns,
                               &one, MATRIX(t[1]), MATRIX(t[0])));
}

static pld_status syrk_on_gpu(const pld_tile *t, const void *unused, void *stream) {
    (void)unused;
    return outcome(cublasDsyrk(cublas_on(stream), CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N,
                               (int)t[0].rows, (int)t[1].columns, &minus_one, MATRIX(t[1]), &one,
                               MATRIX(t[0])));
}

static pld_status gemm_on_gpu(const pld_tile *t, const void *unused, void *stream) {
    (void)unused;
    return outcome(cublasDgemm(cublas_on(stream), CUBLAS_OP_N, CUBLAS_OP_T, (int)t[0].rows,
                               (int)t[0].columns, (int)t[1].columns, &minus_one, MATRIX(t[1]),
                               MATRIX(t[2]), &one, MATRIX(t[0])));
}
#else
#define ON_GPUS(kernel) NULL
#endif

#endif
