#include "bench/operations/products.h"

#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

double element_at(pld_type type, const void *elements, int64_t index) {
    return type == PLD_F32 ? ((const float *)elements)[index] : ((const double *)elements)[index];
}

static void set_element(pld_type type, void *elements, int64_t index, double value) {
    if (type == PLD_F32)
        ((float *)elements)[index] = (float)value;
    else
        ((double *)elements)[index] = value;
}

void fill_with_signs(pld_type type, void *elements, int64_t count, uint64_t seed) {
    fill_with_reals(type, elements, count, seed);
#pragma omp parallel for
    for (int64_t i = 0; i < count; i++)
        set_element(type, elements, i, (int)(1.9 * element_at(type, elements, i)));
}

/* A product is checked as Freivalds does: c w must be a (b w). No weight is 0, so that any one
 * wrong element shows. */
static double weighed_row(const struct product *p, const void *matrix, int64_t row) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int64_t j = 0; j < p->columns; j++)
        sum += (1 + (int)(j * 37 & 1023)) * element_at(p->type, matrix, row * p->columns + j);
    return sum;
}

struct product dense_product(pld_type type, int64_t order, int64_t columns, pld_layout layout,
                             void *(*allocate)(size_t bytes)) {
    const size_t size = element_bytes(type);
    struct product p = {type,
                        order,
                        columns,
                        layout,
                        (size_t)(order * order) * size,
                        .c_bytes = (size_t)(order * columns) * size};
    p.a = allocate(p.a_bytes), p.b = allocate(p.c_bytes), p.c = allocate(p.c_bytes);
    require(p.a && p.b && p.c, "host memory");
    fill_with_signs(type, p.a, order * order, 1);
    fill_with_signs(type, p.b, order * columns, 2);

    double *of_b = touched_memory((size_t)order * sizeof *of_b);
    p.weighed_rows = touched_memory((size_t)order * sizeof *of_b);
#pragma omp parallel for
    for (int64_t k = 0; k < order; k++) of_b[k] = weighed_row(&p, p.b, k), p.weighed_rows[k] = 0;
    enum { BAND = 16 }; /* rows, which divide the order */
    const int64_t down = layout == PLD_ROW_MAJOR ? order : 1, across = order / down;
#pragma omp parallel for
    for (int64_t first = 0; first < order; first += BAND)
        for (int64_t k = 0; k < order; k++)
            for (int64_t i = first; i < first + BAND; i++)
                p.weighed_rows[i] += element_at(type, p.a, i * down + k * across) * of_b[k];
    dismiss_team();
    free(of_b);
    return p;
}

int64_t fitted_order(const struct job *job, int host_copies, int gpu_copies) {
    int64_t order = job->size;
    while (order * order * (machine.quick ? 4 : 1) >
           most_elements(job->type, host_copies, gpu_copies))
        order /= 2;
    return order;
}

void check_product(void *product) {
    const struct product *p = product;
    int64_t wrong = 0;
#pragma omp parallel for reduction(+ : wrong)
    for (int64_t i = 0; i < p->order; i++) {
        wrong += weighed_row(p, p->c, i) != p->weighed_rows[i];
        for (int64_t j = 0; j < p->columns; j++)
            set_element(p->type, p->c, i * p->columns + j, NAN);
    }
    dismiss_team();
    require(wrong == 0, "an exact product");
}

struct repetition {
    struct product *product;
    int repeats;
};

static void spoil_result(void *repetition) {
    const struct product *p = ((struct repetition *)repetition)->product;
    spoil_array(p->c_array);
}

static void run_pleiad(void *repetition) {
    const struct repetition *r = repetition;
    const struct product *p = r->product;
    pld_future last = {{0}};
    for (int i = 0; i < r->repeats; i++)
        last = (p->columns == 1 ? pld_gemv : pld_gemm)(p->c_array, pld_real(1), p->a_array,
                                                       p->b_array, pld_real(0));
    require_ok(pld_wait(last));
}

static void check_array(void *repetition) {
    struct product *p = ((struct repetition *)repetition)->product;
    require_ok(pld_read(p->c, p->c_bytes, p->c_array));
    check_product(p);
}

double time_product(struct product *p, int repeats) {
    if (!pld_type_of(p->a_array)) {
        p->a_array = pld_matrix(p->type, p->order, p->order, p->layout);
        require_ok(pld_write(p->a_array, p->a, p->a_bytes));
    }
    p->b_array = p->columns == 1 ? pld_vector(p->type, p->order)
                                 : pld_matrix(p->type, p->order, p->columns, PLD_ROW_MAJOR);
    p->c_array = pld_like(p->b_array);
    require_ok(pld_write(p->b_array, p->b, p->c_bytes));
    return time_warm(&(struct trial){spoil_result, run_pleiad, check_array},
                     &(struct repetition){p, repeats}) /
           repeats;
}

enum { BY_ROWS = 101, UPRIGHT = 111 };
static void (*sgemm)(int order, int turn_a, int turn_b, int m, int n, int k, float alpha,
                     const float *a, int lda, const float *b, int ldb, float beta, float *c,
                     int ldc);

static void run_cblas(void *product) {
    const struct product *p = product;
    const int n = (int)p->order;
    sgemm(BY_ROWS, UPRIGHT, UPRIGHT, n, n, n, 1, p->a, n, p->b, n, 0, p->c, n);
}

static bool find(void *function, void *library, const char *name) {
    void *address = library ? dlsym(library, name) : NULL;
    memcpy(function, &address, sizeof address);
    return address != NULL;
}

/* The baseline comes last, since its threads spin for a while after each call. */
static void gemm_on_cpus(const struct job *job) {
    void *library = dlopen(CBLAS_LIBRARY, RTLD_NOW);
    void (*set_threads)(int);
    require(find(&sgemm, library, "cblas_sgemm"), "a CBLAS");
    const int64_t order = fitted_order(job, 6, 0);
    struct product p = dense_product(PLD_F32, order, order, PLD_ROW_MAJOR, touched_memory);
    pld_use(pld_cpus(0));
    const double seconds = time_product(&p, 1);

    const bool is_openblas = find(&set_threads, library, "openblas_set_num_threads");
    if (is_openblas) set_threads(machine.cores);
    const double baseline = time_warm(&(struct trial){NULL, run_cblas, check_product}, &p);
    report(job,
           (struct figures){SECONDS, seconds, baseline, is_openblas ? "OpenBLAS" : "the CBLAS"},
           "gemm %d^3 f32 on %d cores", (int)order, machine.cores);
}

const struct job products_jobs[] = {
    {"gemv", ON_GPU(gemv_on_gpu), PLD_F32, {AT_MOST, 1.15, 0}, .size = 16384},
    {"gemm-f32", ON_GPU(gemm_on_gpu), PLD_F32, {AT_MOST, 1.05, 0}, .size = 8192},
    {"gemm-f64", ON_GPU(gemm_on_gpu), PLD_F64, {AT_MOST, 1.05, 0}, .size = 8192},
    {"gemm-from-host", ON_GPU(gemm_from_host), PLD_F32, {FASTER, 1.1, 0}, .size = 16384},
    {"gemm-cpu", ON_ANY(gemm_on_cpus), PLD_F32, {AT_MOST, 1.25, 0}, .size = 4096},
    {"sparse-gemv-even", ON_GPU(sparse_gemv_even), PLD_F32, {AT_MOST, 1, 0}, .size = 100000000},
    {"sparse-gemv-uneven", ON_GPU(sparse_gemv_uneven), PLD_F64, {AT_MOST, 1, 0}, .size = 100000000},
    {0}};
