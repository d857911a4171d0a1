/* The baselines are cuSOLVER's and cuSPARSE's fastest routines, with their workspaces ready. */
#include "bench/factors/factors.h"
#include "bench/gpu.h"

#include <cuda_runtime_api.h>
#include <cusolverDn.h>
#include <cusparse.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define REAL CUDA_R_64F

static void require_library(int status) { require(!status, "CUDA's libraries to succeed"); }

struct by_solver {
    enum method method;
    int64_t order;
    size_t bytes, work_bytes;
    cusolverDnHandle_t handle;
    cusolverDnParams_t params;
    void *given, *a, *u, *v, *list, *work;
    int *info;
    double *host; /* for a matrix that comes from there, and goes back */
    int panels;   /* in which only the triangle is copied; 1: all of it */
};

/* In place of asking, the workspace is as large as the method may want. */
static struct by_solver solver_new(enum method method, int64_t order) {
    const size_t bytes = (size_t)(order * order) * sizeof(double);
    struct by_solver s = {method, order, bytes,
                          (method >= EIGENVECTORS ? 6 * bytes : 0) + (256 << 20),
                          .a = gpu_allocate(bytes)};
    s.list = gpu_allocate((size_t)order * sizeof(double)), s.work = gpu_allocate(s.work_bytes),
    s.info = gpu_allocate(sizeof(int));
    if (method == SVD) s.u = gpu_allocate(bytes), s.v = gpu_allocate(bytes);
    require_library(cusolverDnCreate(&s.handle));
    require_library(cusolverDnCreateParams(&s.params));
    return s;
}

static void restore(void *state) {
    const struct by_solver *s = state;
    gpu_copy(s->a, s->given, s->bytes);
    gpu_wait();
}

static void run(void *state) {
    const struct by_solver *s = state;
    const int64_t n = s->order;
#define WORKSPACE s->work, s->work_bytes, NULL, 0, s->info
    switch (s->method) {
    case CHOLESKY:
        require_library(cusolverDnXpotrf(s->handle, s->params, CUBLAS_FILL_MODE_LOWER, n, REAL,
                                         s->a, n, REAL, WORKSPACE));
        break;
    case LU:
        require_library(
            cusolverDnXgetrf(s->handle, s->params, n, n, REAL, s->a, n, s->list, REAL, WORKSPACE));
        break;
    case QR:
        require_library(cusolverDnXgeqrf(s->handle, s->params, n, n, REAL, s->a, n, REAL, s->list,
                                         REAL, WORKSPACE));
        require_library(cusolverDnDorgqr(s->handle, (int)n, (int)n, (int)n, s->a, (int)n, s->list,
                                         s->work, (int)(s->work_bytes / sizeof(double)), s->info));
        break;
    case EIGENVECTORS:
        require_library(cusolverDnXsyevd(s->handle, s->params, CUSOLVER_EIG_MODE_VECTOR,
                                         CUBLAS_FILL_MODE_LOWER, n, REAL, s->a, n, REAL, s->list,
                                         REAL, WORKSPACE));
        break;
    case SVD:
        require_library(cusolverDnXgesvdp(s->handle, s->params, CUSOLVER_EIG_MODE_VECTOR, 1, n, n,
                                          REAL, s->a, n, REAL, s->list, REAL, s->u, n, REAL, s->v,
                                          n, REAL, WORKSPACE, &(double){0}));
    }
    gpu_wait();
}

static void check(void *state) {
    int info;
    gpu_copy(&info, ((const struct by_solver *)state)->info, sizeof info);
    require_library(info);
}

void factor_on_gpu(const struct job *job) {
    const int64_t order = order_that_fits(job, 1, 20);
    pld_use(pld_on_device(0));
    struct factoring f = factoring_new((enum method)job->columns, order, PLD_COLUMN_MAJOR, NULL);
    struct by_solver s = solver_new(f.method, order);
    s.given = gpu_allocate(s.bytes);
    const pld_array given = pld_wrap_matrix(PLD_F64, order, order, PLD_COLUMN_MAJOR, 0, s.given);
    pld_copy(given, f.a);
    require_ok(pld_wait(pld_free(given)));
    const double baseline = time_warm(&(struct trial){restore, run, check}, &s);
    report(job, (struct figures){SECONDS, time_warm(&factoring_trial, &f), baseline, "cuSOLVER"},
           "%s of %ld^2 f64", method_name(f.method), order);
    if (f.method > LU) return;
    f = factoring_new(f.method, order, PLD_ROW_MAJOR, NULL);
    report(&(struct job){.target.kind = NO_TARGET},
           (struct figures){SECONDS, time_warm(&factoring_trial, &f), baseline,
                            "cuSOLVER, column-major"},
           "%s of %ld^2 f64, row-major", method_name(f.method), order);
}

/* ---- From the host and back. Element (i, j) is 1 / (1 + |i - j|), and 1 more on the diagonal. */

static void fill_host(void *state) {
    const struct by_solver *s = state;
    const int64_t n = s->order;
    double *band = touched_memory(2 * (size_t)n * sizeof *band);
    for (int64_t i = 0; i < 2 * n; i++) band[i] = (i == n) + 1 / (1 + fabs((double)(i - n)));
#pragma omp parallel for
    for (int64_t j = 0; j < n; j++) memcpy(s->host + j * n, band + n - j, (size_t)n * sizeof *band);
    dismiss_team();
    free(band);
}

/* The last column of L L^T takes all of L. */
static void check_host(void *state) {
    const struct by_solver *s = state;
    const int64_t n = s->order;
    double *sums = memset(touched_memory((size_t)n * sizeof *sums), 0, (size_t)n * sizeof *sums);
#pragma omp parallel for reduction(+ : sums[:n]) schedule(static, 64)
    for (int64_t j = 0; j < n; j++)
        for (int64_t i = j; i < n; i++) sums[i] += s->host[i + j * n] * s->host[n - 1 + j * n];
    dismiss_team();
    for (int64_t i = 0; i < n; i++)
        require(fabs(sums[i] - (i == n - 1) - 1 / (double)(n - i)) < 1e-13,
                "the factor in the caller's memory");
    free(sums);
}

static void copy_panels(const struct by_solver *s, double *to, const double *from) {
    const size_t n = (size_t)s->order, width = n / (size_t)s->panels, size = sizeof *to;
    for (size_t j = 0; j < n; j += width)
        require_library(cudaMemcpy2DAsync(to + j * (n + 1), n * size, from + j * (n + 1), n * size,
                                          (n - j) * size, width, cudaMemcpyDefault, NULL));
}

static void run_between_copies(void *state) {
    const struct by_solver *s = state;
    copy_panels(s, s->a, s->host);
    run(state);
    copy_panels(s, s->host, s->a);
    gpu_wait();
}

static void run_wrapped(void *state) {
    const struct by_solver *s = state;
    const pld_array a = pld_wrap_matrix(PLD_F64, s->order, s->order, PLD_COLUMN_MAJOR, 0, s->host);
    const pld_future factored = pld_cholesky(a, PLD_LOWER);
    require_ok(pld_wait(pld_free(a)));
    require_ok(pld_wait(factored));
}

void factor_from_host(const struct job *job) {
    const struct trial by_hand = {fill_host, run_between_copies, check_host},
                       wrapped = {fill_host, run_wrapped, check_host};
    struct by_solver s = solver_new(CHOLESKY, order_that_fits(job, 2, 4));
    require((s.host = pld_host_alloc(s.bytes)), "enough pinned memory");
    pld_use(pld_on_device(0));
    const double pleiad = time_warm(&wrapped, &s);
    s.panels = 1;
    report(job, (struct figures){SECONDS, pleiad, time_warm(&by_hand, &s), "copy, cuSOLVER, copy"},
           "Cholesky of %ld^2 f64, from pinned memory and back", s.order);
    s.panels = 32;
    report(&(struct job){.target.kind = NO_TARGET},
           (struct figures){SECONDS, pleiad, time_warm(&by_hand, &s),
                            "the same, copying only the triangle"},
           "Cholesky of %ld^2 f64, from pinned memory and back", s.order);

    pld_host_free(s.host);
    require_ok(pld_shutdown());
    require_ok(
        pld_init(&(pld_config){.device_bytes = machine.quick ? 16 << 20 : (int64_t)s.bytes / 4}));
    require((s.host = pld_host_alloc(s.bytes)), "enough pinned memory");
    report(&(struct job){.target = {AT_MOST, 2, 0}},
           (struct figures){SECONDS, time_warm(&wrapped, &s), pleiad, "Pleiad with room for all"},
           "the same with device_bytes at a quarter of the matrix");
    pld_host_free(s.host);
}

/* ---- Sparse triangles. cuSPARSE has analysed the matrix beforehand. */

struct by_sparse {
    struct triangle *t;
    cusparseHandle_t handle;
    cusparseSpMatDescr_t matrix;
    cusparseDnVecDescr_t b, x;
    cusparseSpSVDescr_t analysis;
    void *solved;
};

#define SOLVE_ARGUMENTS(s)                                                                       \
    (s)->handle,                                                                                 \
        (s)->t->is_transposed ? CUSPARSE_OPERATION_TRANSPOSE : CUSPARSE_OPERATION_NON_TRANSPOSE, \
        &(double){1}, (s)->matrix, (s)->b, (s)->x, REAL, CUSPARSE_SPSV_ALG_DEFAULT, (s)->analysis

static void *on_gpu(const void *data, size_t bytes) {
    void *copy = gpu_allocate(bytes);
    gpu_copy(copy, data, bytes);
    return copy;
}

static struct by_sparse sparse_new(struct triangle *t) {
    const size_t order = (size_t)t->order, entries = (size_t)t->entries;
    struct by_sparse s = {t, .solved = gpu_allocate(order * sizeof(double))};
    require_library(cusparseCreate(&s.handle));
    require_library(cusparseCreateCsr(
        &s.matrix, t->order, t->order, t->entries, on_gpu(t->starts, (order + 1) * sizeof(int)),
        on_gpu(t->columns, entries * sizeof(int)), on_gpu(t->values, entries * sizeof(double)),
        CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, REAL));
    require_library(cusparseSpMatSetAttribute(s.matrix, CUSPARSE_SPMAT_FILL_MODE,
                                              &(cusparseFillMode_t){CUSPARSE_FILL_MODE_LOWER},
                                              sizeof(cusparseFillMode_t)));
    require_library(
        cusparseCreateDnVec(&s.b, t->order, on_gpu(t->b, order * sizeof(double)), REAL));
    require_library(cusparseCreateDnVec(&s.x, t->order, s.solved, REAL));
    require_library(cusparseSpSV_createDescr(&s.analysis));
    size_t bytes;
    require_library(cusparseSpSV_bufferSize(SOLVE_ARGUMENTS(&s), &bytes));
    require_library(cusparseSpSV_analysis(SOLVE_ARGUMENTS(&s), gpu_allocate(bytes)));
    return s;
}

static void run_sparse(void *state) {
    const struct by_sparse *s = state;
    require_library(cusparseSpSV_solve(SOLVE_ARGUMENTS(s)));
    gpu_wait();
}

static void check_sparse(void *state) {
    const struct by_sparse *s = state;
    gpu_copy(s->t->x, s->solved, (size_t)s->t->order * sizeof(double));
    triangle_check(s->t);
}

void triangle_on_gpu(const struct job *job) {
    pld_use(pld_on_device(0));
    for (int i = 0; i < 4; i++) {
        struct triangle t = triangle_new(2 + i / 2, i % 2);
        struct by_sparse s = sparse_new(&t);
        const double baseline = time_warm(&(struct trial){NULL, run_sparse, check_sparse}, &s);
        report(job,
               (struct figures){SECONDS, time_warm(&triangle_trial, &t), baseline,
                                "cuSPARSE, once analysed"},
               "%s", t.name);
    }
}
