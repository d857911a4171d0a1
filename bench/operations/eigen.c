#include "bench/bench.h"

#include <float.h>
#include <lapacke.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A random matrix, and what LAPACK made of it in its one run. */
struct problem {
    int order;
    size_t bytes;
    double *diagonal, *off_diagonal, *expected, *found;
    const char *routine, *kind;
    double seconds;
    double epsilons; /* how far the two may differ, relative to the largest eigenvalue */
};

/* This runs before the fork, so it must not start OpenMP. */
static struct problem *make_problem(const struct job *job, const char *routine) {
    int order = (int)(machine.quick ? job->size / 8 : job->size);
    struct problem *p = malloc(sizeof *p);
    double *memory = calloc(4 * (size_t)order, sizeof *memory);
    require(p && memory, "enough host memory");
    *p = (struct problem){.order = order,
                          .bytes = (size_t)order * sizeof *memory,
                          .routine = routine,
                          .kind = "random"};
    p->diagonal = memory;
    p->off_diagonal = p->diagonal + order;
    p->expected = p->off_diagonal + order;
    p->found = p->expected + order;
    lapack_int seed[] = {1, 2, 3, 5};
    enum { UNIFORM_AROUND_ZERO = 2 };
    LAPACKE_dlarnv(UNIFORM_AROUND_ZERO, seed, 2 * order, memory);
    return p;
}

static void *solve_by_dsterf(struct problem *p) {
    memcpy(p->expected, p->diagonal, p->bytes);
    memcpy(p->found, p->off_diagonal, p->bytes);
    double start = seconds_now();
    require(LAPACKE_dsterf(p->order, p->expected, p->found) == 0, "dsterf to succeed");
    p->seconds = seconds_now() - start;
    p->epsilons = 4 * sqrt(p->order); /* the error of QL grows with its number of sweeps */
    return p;
}

void *run_dsterf(void *job) { return solve_by_dsterf(make_problem(job, "LAPACK dsterf")); }

/* Copies of Wilkinson's matrix of order 21, glued by small entries. */
void *run_dsterf_on_clusters(void *job) {
    struct problem *p = make_problem(job, "LAPACK dsterf");
    p->kind = "glued Wilkinson";
    for (int i = 0; i < p->order; i++) {
        p->diagonal[i] = abs(i % 21 - 10);
        p->off_diagonal[i] = i % 21 == 20 ? 1e-8 : 1;
    }
    return solve_by_dsterf(p);
}

void *run_dstebz(void *job) {
    struct problem *p = make_problem(job, "LAPACK dstebz");
    lapack_int count, blocks, *indices = calloc(2 * (size_t)p->order, sizeof *indices);
    require(indices != NULL, "enough host memory");
    double start = seconds_now();
    lapack_int info =
        LAPACKE_dstebz('A', 'E', p->order, 0, 0, 0, 0, 0, p->diagonal, p->off_diagonal, &count,
                       &blocks, p->expected, indices, indices + p->order);
    p->seconds = seconds_now() - start;
    require(info == 0 && count == p->order, "dstebz to succeed");
    p->epsilons = 6;
    free(indices);
    return p;
}

void *run_dstemr(void *job) {
    struct problem *p = make_problem(job, "LAPACK dstemr");
    const size_t order = (size_t)p->order;
    double *copy = malloc(2 * p->bytes), *vectors = malloc(order * p->bytes);
    lapack_int count, *supports = calloc(2 * order, sizeof *supports);
    require(copy && vectors && supports, "enough host memory");
    memcpy(copy, p->diagonal, 2 * p->bytes);
    memset(vectors, 1, order * p->bytes);
    const double start = seconds_now();
    const lapack_int info =
        LAPACKE_dstemr(LAPACK_COL_MAJOR, 'V', 'A', p->order, copy, copy + order, 0, 0, 0, 0, &count,
                       p->expected, vectors, p->order, p->order, supports, &(lapack_logical){0});
    p->seconds = seconds_now() - start;
    require(info == 0 && count == p->order, "dstemr to succeed");
    p->epsilons = 4 * sqrt(p->order);
    free(copy), free(vectors), free(supports);
    return p;
}

/* From the caller's memory to the caller's memory, as LAPACK works. */
static void run_pleiad(void *state) {
    const struct problem *p = state;
    pld_array diagonal = pld_vector(PLD_F64, p->order), out = pld_like(diagonal);
    pld_array off_diagonal = pld_vector(PLD_F64, p->order - 1);
    pld_write_async(diagonal, p->diagonal, p->bytes);
    pld_write_async(off_diagonal, p->off_diagonal, p->bytes - sizeof(double));
    pld_tridiag_eigenvalues(out, diagonal, off_diagonal, NULL);
    require_ok(pld_read(p->found, p->bytes, out));
    pld_free(diagonal);
    pld_free(off_diagonal);
    pld_free(out);
}

static void check_pleiad(void *state) {
    const struct problem *p = state;
    double slack = p->epsilons * DBL_EPSILON * fmax(-p->expected[0], p->expected[p->order - 1]);
    for (int i = 0; i < p->order; i++)
        require(fabs(p->found[i] - p->expected[i]) <= slack, "LAPACK's eigenvalues");
    memset(p->found, 0, p->bytes);
}

void eigenvalues(const struct job *job) {
    struct problem *p = job->prepared;
    pld_use(job->needs_gpu ? pld_on_device(0) : pld_cpus((int)job->columns));
    double pleiad = time_warm(&(struct trial){NULL, run_pleiad, check_pleiad}, p);
    char baseline[64];
    snprintf(baseline, sizeof baseline, "%s%s on one core",
             job->needs_gpu || !job->columns ? FOR_SCALE : "", p->routine);
    report(job, (struct figures){SECONDS, pleiad, p->seconds, baseline},
           "all eigenvalues, n = %d, f64, %s, on %s", p->order, p->kind,
           job->needs_gpu ? "the GPU"
           : job->columns ? "one core"
                          : "the CPUs");
}

/* ---- With their vectors, which stay on the device */

struct with_vectors {
    struct problem *p;
    pld_array diagonal, off_diagonal, values, vectors;
};

static void run_vectors(void *state) {
    const struct with_vectors *s = state;
    require_ok(pld_wait(
        pld_tridiag_eigenvectors(s->values, s->vectors, s->diagonal, s->off_diagonal, NULL)));
}

/* V diag(values) V^T x must be the matrix times x. */
static void check_vectors(void *state) {
    const struct with_vectors *s = state;
    struct problem *p = s->p;
    const pld_array y = pld_like(s->values);
    require_ok(pld_read(p->found, p->bytes, s->values));
    check_pleiad(p);
    pld_gemv(y, pld_int(1), pld_transposed(s->vectors), s->diagonal, pld_int(0));
    pld_multiply(y, y, s->values);
    pld_gemv(y, pld_int(1), s->vectors, y, pld_int(0));
    require_ok(pld_read(p->found, p->bytes, y));
    const double *x = p->diagonal, *beside = p->off_diagonal;
    for (int i = 0; i < p->order; i++) {
        const double wanted = x[i] * x[i] + (i ? beside[i - 1] * x[i - 1] : 0) +
                              (i + 1 < p->order ? beside[i] * x[i + 1] : 0);
        require(fabs(p->found[i] - wanted) < 1e-12, "vectors that give the matrix back");
    }
    pld_free(y);
    spoil_array(s->vectors);
}

void eigenvectors(const struct job *job) {
    struct problem *p = job->prepared;
    pld_use(job->needs_gpu ? pld_on_device(0) : pld_cpus(0));
    struct with_vectors s = {p, pld_vector(PLD_F64, p->order), pld_vector(PLD_F64, p->order - 1),
                             pld_vector(PLD_F64, p->order),
                             pld_matrix(PLD_F64, p->order, p->order, PLD_COLUMN_MAJOR)};
    require_ok(pld_write(s.diagonal, p->diagonal, p->bytes));
    require_ok(pld_write(s.off_diagonal, p->off_diagonal, p->bytes - sizeof(double)));
    report(job,
           (struct figures){SECONDS,
                            time_warm(&(struct trial){NULL, run_vectors, check_vectors}, &s),
                            p->seconds, FOR_SCALE "LAPACK dstemr on one core"},
           "all tridiagonal eigenvectors, n = %d, f64, on %s", p->order,
           job->needs_gpu ? "the GPU" : "the CPUs");
}
