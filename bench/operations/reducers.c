#include "bench/operations/reducers.h"

#include <math.h>
#include <stdlib.h>

#ifdef HAVE_CUDA
#include "bench/gpu.h"

#include <cublas_v2.h>
#endif

struct state {
    int64_t count;
    float *x, *y;
    double residuals, found; /* the sum of their squares, and the baseline's result */
    pld_array arrays[2], out;
    int repeats; /* calls that are submitted before the one wait */
};

/* The values are -1, 0 and 1 at random, so the answers are whole numbers. */
static struct state make_state(const struct job *job, pld_place place, int repeats) {
    const int64_t count = fitted_size(job, 5, job->needs_gpu ? 5 : 0);
    float *x = random_reals(PLD_F32, count, 2), *y = random_reals(PLD_F32, count, 3);
    double residuals = 0;
#pragma omp parallel for reduction(+ : residuals)
    for (int64_t i = 0; i < count; i++) {
        x[i] = (float)(int)(1.9F * x[i]), y[i] = (float)(int)(1.9F * y[i]);
        residuals += (2 * x[i] + y[i]) * (2 * x[i] + y[i]);
    }
    dismiss_team();

    pld_use(place);
    struct state s = {count, x, y, residuals, .out = pld_scalar(PLD_F32), .repeats = repeats};
    for (int i = 0; i < 2; i++) {
        s.arrays[i] = pld_vector(PLD_F32, count);
        require_ok(pld_write(s.arrays[i], i ? y : x, (size_t)count * sizeof *x));
    }
    return s;
}

static void spoil_output(void *state) { spoil_array(((const struct state *)state)->out); }

static void run_pleiad(void *state) {
    const struct state *s = state;
    pld_future last = {{0}};
    for (int i = 0; i < s->repeats; i++)
        last = pld_map_reduce(s->out, PLD_SUM, PLD_ALL, plain_squared_residual, s->arrays[0],
                              s->arrays[1]);
    require_ok(pld_wait(last));
}

static void check_pleiad(void *state) {
    const struct state *s = state;
    double found;
    require_ok(pld_read_real(&found, s->out));
    require(found == (float)s->residuals, "the sum, rounded once");
}

static double time_pleiad(struct state *s) {
    return time_warm(&(struct trial){spoil_output, run_pleiad, check_pleiad}, s) / s->repeats;
}

static void run_loop(void *state) {
    struct state *s = state;
    s->found = native_squared_residuals(s->x, s->y, s->count);
}

static void check_loop(void *state) {
    const struct state *s = state;
    require(s->found == s->residuals, "an exact sum from the loop");
}

static void map_reduce_on_cpus(const struct job *job) {
    struct state s = make_state(job, pld_cpus(0), 1);
    const double pleiad = time_pleiad(&s);
    const double loop = time_warm(&(struct trial){NULL, run_loop, check_loop}, &s);
    report(job, (struct figures){SECONDS, pleiad, loop, "OpenMP at -O3 -march=native"},
           "sum of (2x + y)^2, 2^%d f32 on the CPUs, compiled at -O2", log2_of(s.count));
    free(s.x);
    free(s.y);
}

#ifdef HAVE_CUDA
enum { BACK_TO_BACK = 50 };

struct dot {
    int count;
    float *x, *y, *result, expected;
    cublasHandle_t cublas;
};

static void spoil_dot(void *state) {
    gpu_copy(((const struct dot *)state)->result, &(float){NAN}, sizeof(float));
}

static void run_dot(void *state) {
    const struct dot *d = state;
    for (int i = 0; i < BACK_TO_BACK; i++)
        require(!cublasSdot(d->cublas, d->count, d->x, 1, d->y, 1, d->result), "cuBLAS to succeed");
    gpu_wait();
}

static void check_dot(void *state) {
    const struct dot *d = state;
    float found;
    gpu_copy(&found, d->result, sizeof found);
    require(found == d->expected, "an exact product from cuBLAS");
}

static double time_dot(const struct state *s) {
    const size_t bytes = (size_t)s->count * sizeof(float);
    double expected = 0;
#pragma omp parallel for reduction(+ : expected)
    for (int64_t i = 0; i < s->count; i++) expected += s->x[i] * s->y[i];
    dismiss_team();
    struct dot d = {(int)s->count,       gpu_allocate(bytes),
                    gpu_allocate(bytes), gpu_allocate(sizeof(float)),
                    (float)expected,     NULL};
    gpu_copy(d.x, s->x, bytes);
    gpu_copy(d.y, s->y, bytes);
    require(!cublasCreate(&d.cublas) && !cublasSetPointerMode(d.cublas, CUBLAS_POINTER_MODE_DEVICE),
            "cuBLAS to start");
    const double seconds = time_warm(&(struct trial){spoil_dot, run_dot, check_dot}, &d);
    cublasDestroy(d.cublas);
    gpu_free(d.x);
    gpu_free(d.y);
    gpu_free(d.result);
    return seconds / BACK_TO_BACK;
}

static void map_reduce_on_gpu(const struct job *job) {
    struct state s = make_state(job, pld_on_device(0), BACK_TO_BACK);
    const double dot = time_dot(&s);
    report(job, (struct figures){SECONDS, time_pleiad(&s), dot, FOR_SCALE "cuBLAS's dot"},
           "sum of (2x + y)^2, 2^%d f32 on the GPU, each of %d back to back", log2_of(s.count),
           BACK_TO_BACK);
    free(s.x);
    free(s.y);
}

static void users_sum_on_gpu(const struct job *job) {
    reduce_on_gpu(job, plain_sum, "a user's sum of");
}
#endif

const struct job reducers_jobs[] = {
    {"reducer-gpu", ON_GPU(users_sum_on_gpu), PLD_F32, {AT_MOST, 1.25, 0}, .size = 1 << 28},
    {"map-reduce-gpu", ON_GPU(map_reduce_on_gpu), PLD_F32, {AT_MOST, 1.25, 0}, .size = 1 << 28},
    {"map-reduce-cpu", ON_ANY(map_reduce_on_cpus), PLD_F32, {AT_MOST, 1.25, 0}, .size = 1 << 27},
    {0}};
