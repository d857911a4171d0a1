/* Products on a GPU, beside cuBLAS and cuSPARSE called directly. */
#include "bench/gpu.h"
#include "bench/operations/products.h"

#include <cublas_v2.h>
#include <cusparse.h>
#include <math.h>
#include <stdlib.h>

enum { BACK_TO_BACK = 20 }; /* for a matrix times a vector */

struct baseline {
    void *a, *b, *c; /* on the GPU */
    int repeats;
    cublasHandle_t cublas;
    cusparseHandle_t cusparse;
    cusparseSpMatDescr_t matrix;
    cusparseDnVecDescr_t x, y;
    void *buffer;
};

static void require_library(int status) { require(status == 0, "the baseline's call to succeed"); }

static const void *constant(pld_type type, int value) {
    static const float floats[] = {0, 1};
    static const double doubles[] = {0, 1};
    return type == PLD_F32 ? (const void *)&floats[value] : &doubles[value];
}

static void copy_inputs(const struct product *p) {
    const struct baseline *on_gpu = p->baseline;
    gpu_copy(on_gpu->a, p->a, p->a_bytes);
    gpu_copy(on_gpu->b, p->b, p->c_bytes);
}

static void prepare_baseline(struct product *p, struct baseline *on_gpu, int repeats) {
    *on_gpu = (struct baseline){gpu_allocate(p->a_bytes), gpu_allocate(p->c_bytes),
                                gpu_allocate(p->c_bytes), .repeats = repeats};
    p->baseline = on_gpu;
    copy_inputs(p);
    require_library(cublasCreate(&on_gpu->cublas));
    pld_use(pld_on_device(0));
}

static void spoil_baseline(void *product) {
    const struct product *p = product;
    require_library(cudaMemset(((struct baseline *)p->baseline)->c, 0xff, p->c_bytes));
    gpu_wait();
}

static void check_baseline(void *product) {
    const struct product *p = product;
    gpu_copy(p->c, ((struct baseline *)p->baseline)->c, p->c_bytes);
    check_product(product);
}

/* cuBLAS is column-major, so it is asked for c^T = b^T a^T. */
static void run_cublas(void *product) {
    const struct product *p = product;
    const struct baseline *at = p->baseline;
    const int n = (int)p->order;
    const void *one = constant(p->type, 1), *zero = constant(p->type, 0);
    const cublasOperation_t upright = CUBLAS_OP_N;
    for (int i = 0; i < at->repeats; i++)
        if (p->columns == 1)
            require_library(cublasSgemv(at->cublas,
                                        p->layout == PLD_ROW_MAJOR ? CUBLAS_OP_T : upright, n, n,
                                        one, at->a, n, at->b, 1, zero, at->c, 1));
        else if (p->type == PLD_F32)
            require_library(cublasSgemm(at->cublas, upright, upright, n, n, n, one, at->b, n, at->a,
                                        n, zero, at->c, n));
        else
            require_library(cublasDgemm(at->cublas, upright, upright, n, n, n, one, at->b, n, at->a,
                                        n, zero, at->c, n));
    gpu_wait();
}

static struct figures beside(struct product *p, void (*run)(void *), const char *name) {
    const int repeats = ((struct baseline *)p->baseline)->repeats;
    const double baseline = time_warm(&(struct trial){spoil_baseline, run, check_baseline}, p);
    return (struct figures){SECONDS, time_product(p, repeats), baseline / repeats, name};
}

void gemv_on_gpu(const struct job *job) {
    const int64_t order = fitted_order(job, 3, 4);
    for (pld_layout layout = PLD_ROW_MAJOR; layout <= PLD_COLUMN_MAJOR; layout++) {
        struct product p = dense_product(PLD_F32, order, 1, layout, touched_memory);
        struct baseline on_gpu;
        prepare_baseline(&p, &on_gpu, BACK_TO_BACK);
        report(job, beside(&p, run_cublas, "cuBLAS"),
               "gemv %d^2 f32, %s-major, on the GPU, each of %d back to back", (int)order,
               layout == PLD_ROW_MAJOR ? "row" : "column", BACK_TO_BACK);
    }
}

void gemm_on_gpu(const struct job *job) {
    const int64_t order = fitted_order(job, 3, 6);
    struct product p = dense_product(job->type, order, order, PLD_ROW_MAJOR, pld_host_alloc);
    struct baseline on_gpu;
    prepare_baseline(&p, &on_gpu, 1);
    report(job, beside(&p, run_cublas, "cuBLAS"), "gemm %d^3 %s on the GPU", (int)order,
           element_name(job->type));
}

static void run_in_turn(void *product) {
    const struct product *p = product;
    copy_inputs(p);
    run_cublas(product);
    gpu_copy(p->c, ((struct baseline *)p->baseline)->c, p->c_bytes);
}

static pld_array wrap(const struct product *p, void *data) {
    return pld_wrap_matrix(p->type, p->order, p->order, PLD_ROW_MAJOR, p->order, data);
}

static void run_wrapped(void *product) {
    const struct product *p = product;
    const pld_array a = wrap(p, p->a), b = wrap(p, p->b), c = wrap(p, p->c);
    pld_gemm(c, pld_real(1), a, b, pld_real(0));
    const pld_future back[] = {pld_free(c), pld_free(a), pld_free(b)};
    require_ok(pld_wait(pld_all(3, back)));
}

void gemm_from_host(const struct job *job) {
    const int64_t order = fitted_order(job, 3, 6);
    struct product p = dense_product(job->type, order, order, PLD_ROW_MAJOR, pld_host_alloc);
    struct baseline on_gpu;
    prepare_baseline(&p, &on_gpu, 1);
    const double baseline = time_warm(&(struct trial){NULL, run_in_turn, check_product}, &p);
    const double seconds = time_warm(&(struct trial){NULL, run_wrapped, check_product}, &p);
    report(job, (struct figures){SECONDS, seconds, baseline, "copy, cuBLAS, copy"},
           "gemm %d^3 f32 from `pld_host_alloc` memory and back", (int)order);
}

static void run_cusparse(void *product) {
    const struct product *p = product;
    const struct baseline *at = p->baseline;
    for (int i = 0; i < at->repeats; i++)
        require_library(cusparseSpMV(at->cusparse, CUSPARSE_OPERATION_NON_TRANSPOSE,
                                     constant(p->type, 1), at->matrix, at->x, constant(p->type, 0),
                                     at->y, p->type == PLD_F32 ? CUDA_R_32F : CUDA_R_64F,
                                     CUSPARSE_SPMV_ALG_DEFAULT, at->buffer));
    gpu_wait();
}

/* cuSPARSE is fastest with 32-bit indices. */
static void *narrowed_on_gpu(const int64_t *indices, int64_t count) {
    const size_t bytes = (size_t)count * sizeof(int32_t);
    int32_t *narrow = touched_memory(bytes), *on_gpu = gpu_allocate(bytes);
#pragma omp parallel for
    for (int64_t i = 0; i < count; i++) narrow[i] = (int32_t)indices[i];
    dismiss_team();
    gpu_copy(on_gpu, narrow, bytes);
    free(narrow);
    return on_gpu;
}

static void prepare_cusparse(const struct product *p, const int64_t *starts,
                             const int64_t *columns) {
    struct baseline *at = p->baseline;
    const cudaDataType type = p->type == PLD_F32 ? CUDA_R_32F : CUDA_R_64F;
    const int64_t order = p->order, entries = starts[order];
    const void *one = constant(p->type, 1), *zero = constant(p->type, 0);
    require_library(cusparseCreate(&at->cusparse));
    require_library(cusparseCreateCsr(&at->matrix, order, order, entries,
                                      narrowed_on_gpu(starts, order + 1),
                                      narrowed_on_gpu(columns, entries), at->a, CUSPARSE_INDEX_32I,
                                      CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, type));
    require_library(cusparseCreateDnVec(&at->x, order, at->b, type));
    require_library(cusparseCreateDnVec(&at->y, order, at->c, type));
    size_t bytes;
    require_library(cusparseSpMV_bufferSize(at->cusparse, CUSPARSE_OPERATION_NON_TRANSPOSE, one,
                                            at->matrix, at->x, zero, at->y, type,
                                            CUSPARSE_SPMV_ALG_DEFAULT, &bytes));
    at->buffer = gpu_allocate(bytes);
#if CUSPARSE_VERSION >= 12300
    require_library(cusparseSpMV_preprocess(at->cusparse, CUSPARSE_OPERATION_NON_TRANSPOSE, one,
                                            at->matrix, at->x, zero, at->y, type,
                                            CUSPARSE_SPMV_ALG_DEFAULT, at->buffer));
#endif
}

static uint32_t scrambled(int64_t index) {
    const uint64_t bits = (uint64_t)index * 0x9e3779b97f4a7c15;
    return (uint32_t)((bits ^ bits >> 29) * 0xbf58476d1ce4e5b9 >> 32);
}

enum { MEAN_LENGTH = 25, NEAR = 8 }; /* an even row's columns lie about NEAR apart */

/* Even rows lie around the diagonal, as a mesh's do. Uneven ones have lengths by a power law, a
 * third of them 0, and columns anywhere, as a graph's do. */
static void sparse_gemv(const struct job *job, bool is_even) {
    const int64_t entries = fitted_size(job, 8, 6), order = entries / MEAN_LENGTH;
    int64_t *starts = touched_memory((size_t)(order + 1) * sizeof *starts);
    int64_t *columns = touched_memory((size_t)entries * sizeof *columns);
    starts[0] = 0;
    for (int64_t row = 0; row < order; row++) {
        const double draw = (scrambled(row) + 1.0) * 0x1p-32;
        const double length = is_even ? MEAN_LENGTH : draw > 0.67 ? 0 : 4.6 * pow(draw, -0.9);
        starts[row + 1] =
            (int64_t)fmin((double)starts[row] + fmin(length, (double)order), (double)entries);
    }

    const size_t size = element_bytes(job->type);
    struct product p = {job->type, order, 1, .a_bytes = (size_t)starts[order] * size,
                        .c_bytes = (size_t)order * size};
    p.a = touched_memory(p.a_bytes), p.b = touched_memory(p.c_bytes),
    p.c = touched_memory(p.c_bytes);
    p.weighed_rows = touched_memory((size_t)order * sizeof(double));
    fill_with_signs(p.type, p.a, starts[order], 1);
    fill_with_signs(p.type, p.b, order, 2);
#pragma omp parallel for schedule(dynamic, 1024)
    for (int64_t row = 0; row < order; row++) {
        const int64_t length = starts[row + 1] - starts[row];
        const int64_t gap = is_even || !length ? NEAR : order / length;
        const int64_t first = is_even ? row * (order - length * gap) / order : 0;
        p.weighed_rows[row] = 0;
        for (int64_t i = 0, entry = starts[row]; i < length; i++, entry++) {
            columns[entry] = first + i * gap + scrambled(entry) % gap;
            p.weighed_rows[row] +=
                element_at(p.type, p.a, entry) * element_at(p.type, p.b, columns[entry]);
        }
    }

    struct baseline on_gpu;
    prepare_baseline(&p, &on_gpu, BACK_TO_BACK);
    prepare_cusparse(&p, starts, columns);
    p.a_array = pld_sparse(p.type, order, order, starts, columns, p.a);
    require_ok(pld_check(p.a_array));
    report(job, beside(&p, run_cusparse, "cuSPARSE"),
           "sparse gemv, %.2g %s entries in %s rows, on the GPU, each of %d back to back",
           (double)starts[order], element_name(p.type), is_even ? "even" : "very uneven",
           BACK_TO_BACK);
}

void sparse_gemv_even(const struct job *job) { sparse_gemv(job, true); }
void sparse_gemv_uneven(const struct job *job) { sparse_gemv(job, false); }
