/* Do time and memory grow no faster than the algorithm must, at ten times the size? */
#include "bench/bench.h"

#include <math.h>
#include <stdio.h>

enum algorithm { ADDITION, SUM, SORT, EIGENVALUES };
static const char *const names[] = {"an addition", "a sum", "a sort", "all eigenvalues"};

struct state {
    enum algorithm algorithm;
    int64_t count;
    pld_array x, y, total;
};

static double total_of(const struct state *s, const pld_reducer *op, pld_array x) {
    double total;
    pld_reduce(s->total, op, PLD_ALL, x);
    require_ok(pld_read_real(&total, s->total));
    return total;
}

static void restore(void *state) {
    const struct state *s = state;
    pld_random_uniform(s->x, 1);
    require_ok(pld_wait(pld_copy(s->y, pld_int(1))));
}

static void run(void *state) {
    const struct state *s = state;
    if (s->algorithm == ADDITION) pld_add(s->y, s->y, s->x);
    if (s->algorithm == SUM) pld_reduce(pld_at(s->y, 0), PLD_SUM, PLD_ALL, s->x);
    if (s->algorithm == SORT) pld_sort(s->x, PLD_ASCENDING);
    if (s->algorithm == EIGENVALUES)
        pld_tridiag_eigenvalues(s->y, s->x, pld_slice(s->x, 1, s->count), NULL);
    require_ok(pld_sync());
}

/* With the library's own operations, so that no copy of the data counts as memory. The elements are
 * uniform in [0, 1), and eigenvalues sum to the trace. */
static void check(void *state) {
    const struct state *s = state;
    const double count = (double)s->count, sum = total_of(s, PLD_SUM, s->x);
    require(fabs(sum - count / 2) < 3 * sqrt(count), "the elements' sum");
    if (s->algorithm == SORT) {
        const pld_array gaps = pld_slice(s->y, 1, s->count);
        pld_subtract(gaps, pld_slice(s->x, 1, s->count), pld_slice(s->x, 0, s->count - 1));
        require(total_of(s, PLD_MIN, gaps) >= 0, "sorted keys");
        return;
    }
    const double added = s->algorithm == EIGENVALUES ? 0 : count - (s->algorithm == SUM);
    require(fabs(total_of(s, PLD_SUM, s->y) - added - sum) < 1e-9 * count, "the result's sum");
}

static double work_of(enum algorithm algorithm, int64_t count) {
    const double n = (double)count;
    return algorithm == EIGENVALUES ? n * n : algorithm == SORT ? n * log2(n) : n;
}

/* The peak stays in the pool, and that of a larger size covers that of a smaller. */
static void measure(double *seconds, double *bytes, const struct job *job, int64_t count) {
    struct state s = {(enum algorithm)job->columns, count, pld_vector(PLD_F64, count),
                      pld_vector(PLD_F64, count), pld_scalar(PLD_F64)};
    *seconds = time_median(&(struct trial){restore, run, check}, &s, 3, 0.05);
    *bytes = bytes_in_use(job->needs_gpu);
    pld_free(s.x);
    pld_free(s.y);
    require_ok(pld_sync());
}

static void grow(const struct job *job) {
    const enum algorithm algorithm = (enum algorithm)job->columns;
    const int64_t count =
        machine.quick ? job->size / (algorithm == EIGENVALUES ? 10 : 100) : job->size;
    double seconds[3], bytes[3];
    pld_use(job->needs_gpu ? pld_on_device(0) : pld_cpus(0));
    measure(&seconds[0], &bytes[0], job, 100); /* loads the code */
    measure(&seconds[1], &bytes[1], job, count);
    measure(&seconds[2], &bytes[2], job, 10 * count);

    char what[100];
    snprintf(what, sizeof what, "%s of %lld f64 on the %s", names[algorithm], 10 * (long long)count,
             job->needs_gpu ? "GPU" : "CPUs");
    const double due = work_of(algorithm, 10 * count) / work_of(algorithm, count);
    report(job, (struct figures){SECONDS, seconds[2], due * seconds[1], "a tenth, scaled"},
           "time of %s", what);
    if (algorithm != EIGENVALUES && !machine.quick) /* smaller arrays are lost in the noise */
        report(job,
               (struct figures){BYTES, bytes[2] - bytes[0], 10 * (bytes[1] - bytes[0]),
                                "a tenth, scaled"},
               "memory of %s", what);
}

#define GROWTH(name, on, algorithm, count) \
    { "growth-" name, on(grow), PLD_F64, {AT_MOST, 1.25, 0}, .size = (count), (algorithm) }
const struct job growth_jobs[] = {GROWTH("cpu-addition", ON_ANY, ADDITION, 30000000),
                                  GROWTH("cpu-sum", ON_ANY, SUM, 30000000),
                                  GROWTH("cpu-sort", ON_ANY, SORT, 10000000),
                                  GROWTH("cpu-eigen", ON_ANY, EIGENVALUES, 2000),
                                  GROWTH("gpu-addition", ON_GPU, ADDITION, 30000000),
                                  GROWTH("gpu-sum", ON_GPU, SUM, 30000000),
                                  GROWTH("gpu-sort", ON_GPU, SORT, 30000000),
                                  GROWTH("gpu-eigen", ON_GPU, EIGENVALUES, 10000),
                                  {0}};
