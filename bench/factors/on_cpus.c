#include "bench/factors/factors.h"

#include <lapacke.h>
#include <string.h>

struct by_lapack {
    enum method method;
    int order, *pivots, info;
    size_t bytes;
    double *given, *a;
};

static void restore(void *state) {
    const struct by_lapack *s = state;
    memcpy(s->a, s->given, s->bytes);
}

/* The plain routines would first look for NaN. */
static void run(void *state) {
    struct by_lapack *s = state;
    s->info =
        s->method == LU
            ? LAPACKE_dgetrf_work(LAPACK_COL_MAJOR, s->order, s->order, s->a, s->order, s->pivots)
            : LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', s->order, s->a, s->order);
}

static void check(void *state) {
    require(!((const struct by_lapack *)state)->info, "LAPACK to succeed");
}

static void factor_on_cpus(const struct job *job) {
    const int64_t order = order_that_fits(job, 8, 0);
    const size_t bytes = (size_t)(order * order) * sizeof(double);
    pld_use(pld_cpus(0));
    struct factoring f = factoring_new((enum method)job->columns, order, PLD_COLUMN_MAJOR, NULL);
    const double pleiad = time_warm(&factoring_trial, &f);
    struct by_lapack s = {f.method,
                          (int)order,
                          touched_memory((size_t)order * sizeof(int)),
                          0,
                          bytes,
                          touched_memory(bytes),
                          touched_memory(bytes)};
    require_ok(pld_read(s.given, bytes, f.a));
    report(job,
           (struct figures){SECONDS, pleiad, time_warm(&(struct trial){restore, run, check}, &s),
                            "OpenBLAS's LAPACK on as many threads"},
           "%s of %ld^2 f64 on the CPUs", method_name(f.method), order);
}

static void substitute(void *state) {
    const struct triangle *t = state;
    for (int row = 0; row < t->order; row++) {
        const int last = t->starts[row + 1] - 1;
        double sum = t->x[row];
        for (int entry = t->starts[row]; entry < last; entry++)
            sum -= t->values[entry] * t->x[t->columns[entry]];
        t->x[row] = sum / t->values[last];
    }
}

static void restore_sides(void *state) {
    const struct triangle *t = state;
    memcpy(t->x, t->b, (size_t)t->order * sizeof *t->x);
}

static void triangle_on_cpus(const struct job *job) {
    pld_use(pld_cpus(0));
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        struct triangle t = triangle_new(dimensions, false);
        const double pleiad = time_warm(&triangle_trial, &t);
        report(job,
               (struct figures){
                   SECONDS, pleiad,
                   time_warm(&(struct trial){restore_sides, substitute, triangle_check}, &t),
                   "a serial loop"},
               "%s, on the CPUs", t.name);
    }
}

const struct job factor_jobs[] = {
    {"factor-gpu-cholesky",
     ON_GPU(factor_on_gpu),
     PLD_F64,
     {AT_MOST, 1.05, 0},
     16384,
     .columns = CHOLESKY},
    {"factor-gpu-lu", ON_GPU(factor_on_gpu), PLD_F64, {AT_MOST, 1.05, 0}, 16384, .columns = LU},
    {"factor-gpu-qr", ON_GPU(factor_on_gpu), PLD_F64, {AT_MOST, 1.05, 0}, 16384, .columns = QR},
    {"factor-gpu-eigenvectors",
     ON_GPU(factor_on_gpu),
     PLD_F64,
     {AT_MOST, 1.05, 0},
     8192,
     .columns = EIGENVECTORS},
    {"factor-gpu-svd", ON_GPU(factor_on_gpu), PLD_F64, {AT_MOST, 1.05, 0}, 4096, .columns = SVD},
    {"factor-from-host", ON_GPU(factor_from_host), PLD_F64, {FASTER, 1.3, 0}, .size = 32768},
    {"factor-cpus-cholesky",
     ON_ANY(factor_on_cpus),
     PLD_F64,
     {FASTER, 1.3, 0},
     8192,
     .columns = CHOLESKY},
    {"factor-cpus-lu", ON_ANY(factor_on_cpus), PLD_F64, {FASTER, 1.1, 0}, 8192, .columns = LU},
#ifdef HAVE_SCALAPACK
    {"factor-ranks",
     ON_ANY(factor_on_ranks),
     PLD_F64,
     {AT_MOST, 1, 0},
     16384,
     .on_rank = factor_on_rank},
#endif
    {"factor-tridiagonal-cpus",
     ON_ANY(eigenvectors),
     PLD_F64,
     {FASTER, 8, 0},
     8192,
     .prepare = run_dstemr},
    {"factor-tridiagonal-gpu",
     ON_GPU(eigenvectors),
     PLD_F64,
     {FASTER, 40, 0},
     8192,
     .prepare = run_dstemr},
    {"factor-sparse-gpu", ON_GPU(triangle_on_gpu), PLD_F64, .target = {AT_MOST, 1.1, 0}},
    {"factor-sparse-cpus", ON_ANY(triangle_on_cpus), PLD_F64, .target = {AT_MOST, 1.1, 0}},
    {0}};
