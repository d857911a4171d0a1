/* Maps and scans. The values are multiples of 1/8 around 0, so every result is exact. */
#include "bench/operations/functions.h"

#include "bench/gpu.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BACK_TO_BACK = 10 };
#define SHARE 0.25F

PLD_REDUCER(plus, float, 0, (a, b), { return a + b; })

struct state {
    pld_type type;
    int64_t count;
    size_t bytes;
    int repeats;
    const pld_reducer *op; /* NULL for the map */
    void *values[2], *wanted, *got;
    pld_array x, y, out;
    void *gpu_from, *gpu_to, *scratch;
    size_t gpu_bytes, scratch_bytes;
};

static void *eighths(pld_type type, int64_t count, uint64_t seed) {
    void *values = random_reals(type, count, seed);
    float *narrow = values;
    double *wide = values;
#pragma omp parallel for
    for (int64_t i = 0; i < count; i++)
        if (type == PLD_F32)
            narrow[i] = (float)(int)(8 * narrow[i]) / 8;
        else
            wide[i] = (double)(int)(8 * wide[i]) / 8;
    return values;
}

static void compute_wanted(const struct state *s) {
    const float *x = s->values[0], *y = s->values[1];
    float *wanted = s->wanted;
    if (!s->op) {
#pragma omp parallel for
        for (int64_t i = 0; i < s->count; i++) wanted[i] = BLEND(x[i], y[i], SHARE);
    } else if (s->type == PLD_F32) {
        native_running_sum(wanted, x, s->count);
    } else {
        double sum = 0;
        for (int64_t i = 0; i < s->count; i++)
            ((double *)s->wanted)[i] = sum += ((const double *)s->values[0])[i];
    }
}

static struct state make_state(const struct job *job, const pld_reducer *op) {
    struct state s = {job->type, fitted_size(job, 8, job->needs_gpu ? 6 : 0), .op = op};
    s.bytes = (size_t)s.count * element_bytes(s.type);
    s.repeats = job->needs_gpu ? BACK_TO_BACK : 1;
    pld_use(job->needs_gpu ? pld_on_device(0) : pld_cpus(0));
    s.x = pld_vector(s.type, s.count), s.y = pld_like(s.x), s.out = pld_like(s.x);
    for (int i = 0; i < (op ? 1 : 2); i++) {
        s.values[i] = eighths(s.type, s.count, 1 + (uint64_t)i);
        require_ok(pld_write(i ? s.y : s.x, s.values[i], s.bytes));
    }
    s.wanted = touched_memory(s.bytes), s.got = touched_memory(s.bytes);
    compute_wanted(&s);
    dismiss_team();
    return s;
}

static void free_state(const struct state *s) {
    void *const all[] = {s->values[0], s->values[1], s->wanted, s->got};
    for (size_t i = 0; i < sizeof all / sizeof *all; i++) free(all[i]);
}

static void compare(void *state) {
    const struct state *s = state;
    int64_t wrong = 0;
#pragma omp parallel for reduction(+ : wrong)
    for (int64_t i = 0; i < s->count; i++)
        wrong += s->type == PLD_F32 ? ((float *)s->got)[i] != ((float *)s->wanted)[i]
                                    : ((double *)s->got)[i] != ((double *)s->wanted)[i];
    dismiss_team();
    require(wrong == 0, "exact results");
}

static void spoil_output(void *state) { spoil_array(((const struct state *)state)->out); }

static void run_pleiad(void *state) {
    const struct state *s = state;
    pld_future last = {{0}};
    for (int i = 0; i < s->repeats; i++)
        last = s->op ? pld_scan(s->out, s->op, PLD_INCLUSIVE, s->x)
                     : pld_map(s->out, plain_blend(), s->x, s->y, pld_real(SHARE));
    require_ok(pld_wait(last));
}

static void check_pleiad(void *state) {
    const struct state *s = state;
    require_ok(pld_read(s->got, s->bytes, s->out));
    compare(state);
}

static double time_pleiad(struct state *s) {
    return time_warm(&(struct trial){spoil_output, run_pleiad, check_pleiad}, s) / s->repeats;
}

static void run_native(void *state) {
    const struct state *s = state;
    if (s->op)
        native_running_sum(s->got, s->values[0], s->count);
    else
        native_blend(s->got, s->values[0], s->values[1], SHARE, s->count);
}

/* The loop is timed with its team at the ready. */
static void spoil_native(void *state) {
    const struct state *s = state;
#pragma omp parallel for
    for (int64_t i = 0; i < s->count; i++) ((float *)s->got)[i] = NAN;
}

static void on_cpus(const struct job *job) {
    struct state s = make_state(job, job->columns ? PLD_SUM : NULL);
    const double native = time_warm(&(struct trial){spoil_native, run_native, compare}, &s);
    report(job,
           (struct figures){SECONDS, time_pleiad(&s), native,
                            s.op ? FOR_SCALE "a loop on one core" : "OpenMP at -O3 -march=native"},
           s.op ? "scan 2^%d f32 on the CPUs" : "user's map at -O2 of 2 x 2^%d f32 on the CPUs",
           log2_of(s.count));
    free_state(&s);
}

#ifdef HAVE_CUDA
static void run_baseline(void *state) {
    struct state *s = state;
    for (int i = 0; i < s->repeats; i++)
        if (s->op)
            cub_scan(s->scratch, &s->scratch_bytes, s->type, s->gpu_to, s->gpu_from, s->count);
        else
            copy_on_gpu(s->gpu_to, s->gpu_from, s->gpu_bytes);
    gpu_wait();
}

static void check_baseline(void *state) {
    const struct state *s = state;
    gpu_copy(s->got, s->gpu_to, s->bytes);
    compare(state);
}

/* The map reads two vectors and writes one, as many bytes as a copy of one and a half. */
static void on_gpu(const struct job *job) {
    const pld_reducer *const ops[] = {NULL, PLD_SUM, &plus};
    struct state s = make_state(job, ops[job->columns]);
    s.gpu_bytes = s.op ? s.bytes : s.bytes / 2 * 3;
    s.gpu_from = gpu_allocate(s.gpu_bytes), s.gpu_to = gpu_allocate(s.gpu_bytes);
    gpu_copy(s.gpu_from, s.op ? s.values[0] : s.wanted, s.bytes);
    if (s.op) cub_scan(NULL, &s.scratch_bytes, s.type, NULL, NULL, s.count);
    s.scratch = gpu_allocate(s.scratch_bytes + 1);
    const double baseline = time_warm(&(struct trial){NULL, run_baseline, check_baseline}, &s);
    const char *const names[] = {"user's map of 2 x", "scan", "user's scan of"};
    report(job,
           (struct figures){SECONDS, time_pleiad(&s), baseline / s.repeats,
                            s.op ? "CUB" : FOR_SCALE "a copy of as many bytes"},
           "%s 2^%d %s on the GPU, each of %d back to back", names[job->columns], log2_of(s.count),
           element_name(s.type), s.repeats);
    free_state(&s);
}
#endif

const struct job functions_jobs[] = {
    {"map-gpu", ON_GPU(on_gpu), PLD_F32, {AT_MOST, 1.15, 0}, .size = 1 << 28, 0},
    {"scan-gpu-f32", ON_GPU(on_gpu), PLD_F32, {AT_MOST, 1.25, 0}, .size = 1 << 28, 1},
    {"scan-gpu-f64", ON_GPU(on_gpu), PLD_F64, {AT_MOST, 1.25, 0}, .size = 1 << 27, 1},
    {"scan-gpu-user", ON_GPU(on_gpu), PLD_F32, {AT_MOST, 1.25, 0}, .size = 1 << 28, 2},
    {"map-cpu", ON_ANY(on_cpus), PLD_F32, {AT_MOST, 1.25, 0}, .size = 1 << 27, 0},
    {"scan-cpu", ON_ANY(on_cpus), PLD_F32, {NO_TARGET, 0, 0}, .size = 1 << 27, 1},
    {"first-use",
     ON_GPU(time_first_uses),
     PLD_F32,
     {AT_MOST, 1, 0},
     .size = 1024,
     .on_rank = first_use},
    {0}};
