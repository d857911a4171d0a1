/* Stencils, beside a copy of the same bytes. */
#include "bench/gpu.h"
#include "bench/operations/vectors.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

PLD_FUNCTION(five_point, float, (pld_near_f32, u), {
    return 0.5F * PLD_AT(u, 0, 0) +
           0.125F * (PLD_AT(u, -1, 0) + PLD_AT(u, 1, 0) + PLD_AT(u, 0, -1) + PLD_AT(u, 0, 1));
})
PLD_FUNCTION(differs, int64_t, (float, a, float, b), { return a != b; })

struct state {
    int64_t side;
    size_t bytes;
    float *values, *smoothed; /* the second by a plain loop */
    pld_array u, out, expected, wrong;
    void *from, *to; /* the baseline's */
};

static float smoothed_at(const float *row, const float *above, const float *below, int64_t left,
                         int64_t at, int64_t right) {
    return 0.5F * row[at] + 0.125F * (above[at] + below[at] + row[left] + row[right]);
}

static struct state make_state(const struct job *job, int gpu_copies) {
    int64_t side = job->size;
    while (side * side > most_elements(PLD_F32, 6, gpu_copies)) side /= 2;
    const size_t bytes = (size_t)(side * side) * sizeof(float);
    struct state s = {side, bytes, random_reals(PLD_F32, side * side, 5),
                      .smoothed = touched_memory(bytes)};
#pragma omp parallel for
    for (int64_t i = 0; i < side; i++) {
        const float *row = s.values + i * side;
        for (int64_t j = 0; j < side; j++)
            s.smoothed[i * side + j] =
                smoothed_at(row, i ? row - side : row, i + 1 < side ? row + side : row, j - (j > 0),
                            j, j + (j + 1 < side));
    }
    dismiss_team();
    s.u = pld_matrix(PLD_F32, side, side, PLD_ROW_MAJOR);
    s.out = pld_like(s.u), s.expected = pld_like(s.u), s.wrong = pld_scalar(PLD_I64);
    require_ok(pld_write(s.u, s.values, bytes));
    require_ok(pld_write(s.expected, s.smoothed, bytes));
    return s;
}

static void spoil_output(void *state) { spoil_array(((const struct state *)state)->out); }

static void run_stencil(void *state) {
    const struct state *s = state;
    const pld_window window = {.radius = 1, .edge = PLD_NEAREST};
    require_ok(pld_wait(pld_stencil(s->out, &five_point, &window, s->u)));
}

static void check_stencil(void *state) {
    const struct state *s = state;
    int64_t wrong = -1;
    pld_map_reduce(s->wrong, PLD_SUM, PLD_ALL, &differs, s->out, s->expected);
    require_ok(pld_read_int(&wrong, s->wrong));
    require(wrong == 0, "exactly the plain loop's values");
}

static void report_beside(const struct job *job, struct state *s, const struct trial *copy,
                          const char *copy_name, const char *place) {
    const double seconds = time_warm(&(struct trial){spoil_output, run_stencil, check_stencil}, s);
    report(job, (struct figures){SECONDS, seconds, time_warm(copy, s), copy_name},
           "5-point stencil on %lld^2 f32, %s", (long long)s->side, place);
    free(s->values);
    free(s->smoothed);
}

static void copy_on_cpus(void *state) {
    const struct state *s = state;
    native_copy(s->smoothed, s->values, s->side * s->side);
}

/* Of the last row, which is then spoilt for the next run. */
static void check_copy(void *state) {
    const struct state *s = state;
    const int64_t last = (s->side - 1) * s->side;
    const size_t bytes = (size_t)s->side * sizeof(float);
    require(memcmp(s->smoothed + last, s->values + last, bytes) == 0, "a true copy");
    memset(s->smoothed + last, 0, bytes);
}

static void stencil_on_cpus(const struct job *job) {
    pld_use(pld_cpus(0));
    struct state s = make_state(job, 0);
    report_beside(job, &s, &(struct trial){NULL, copy_on_cpus, check_copy},
                  FOR_SCALE "a copy on all cores", "on the CPUs");
}

#ifdef HAVE_CUDA
static void copy_on_gpu(void *state) {
    const struct state *s = state;
    gpu_copy(s->to, s->from, s->bytes);
}

static void check_gpu_copy(void *state) {
    const struct state *s = state;
    const int64_t last = (s->side - 1) * s->side;
    gpu_copy(s->smoothed + last, (float *)s->to + last, (size_t)s->side * sizeof(float));
    check_copy(state);
}

static void stencil_on_gpu(const struct job *job) {
    pld_use(pld_on_device(0));
    struct state s = make_state(job, 5);
    s.from = gpu_allocate(s.bytes), s.to = gpu_allocate(s.bytes);
    gpu_copy(s.from, s.values, s.bytes);
    report_beside(job, &s, &(struct trial){NULL, copy_on_gpu, check_gpu_copy},
                  FOR_SCALE "a device copy", "on the GPU");
    gpu_free(s.from);
    gpu_free(s.to);
}
#endif

const struct job stencils_jobs[] = {
    {"stencil-gpu", ON_GPU(stencil_on_gpu), PLD_F32, {AT_MOST, 1.4, 0}, .size = 1 << 14},
    {"stencil-cpu", ON_ANY(stencil_on_cpus), PLD_F32, {NO_TARGET, 0, 0}, .size = 1 << 13},
    {0}};
