/* Data that passes through the GPU, from and to pld_host_alloc memory, beside the copies alone. */
#include "bench/gpu.h"

#include <math.h>

struct state {
    int64_t count;
    size_t bytes;
    float *x, *y; /* the input, which nothing changes, and the output */
    float factor; /* y must be x times this */
    double total, found;
    uint64_t fingerprint;
    void *arriving, *leaving; /* the baseline's, on the GPU; the second holds x */
};

static struct state make_state(int64_t count) {
    size_t bytes = (size_t)count * sizeof(float);
    struct state s = {count, bytes, pld_host_alloc(bytes), pld_host_alloc(bytes), .factor = 1};
    require(s.x && s.y, "enough pinned memory");
    fill_with_reals(PLD_F32, s.x, count, 3);
    pld_use(pld_gpus(1));
    return s;
}

static void free_state(const struct state *s) {
    pld_host_free(s->x);
    pld_host_free(s->y);
}

static pld_array wrap(const struct state *s, float *data) {
    return pld_wrap_vector(PLD_F32, s->count, data);
}

static void run_pass(void *state) {
    const struct state *s = state;
    pld_array x = wrap(s, s->x), y = wrap(s, s->y);
    pld_multiply(y, x, pld_real(s->factor));
    pld_future x_is_back = pld_free(x);
    require_ok(pld_wait(pld_free(y)));
    require_ok(pld_wait(x_is_back));
}

static void check_pass(void *state) {
    const struct state *s = state;
    int64_t wrong = 0;
#pragma omp parallel for reduction(+ : wrong)
    for (int64_t i = 0; i < s->count; i++) {
        wrong += s->y[i] != s->factor * s->x[i];
        s->y[i] = NAN; /* so that the next run must bring its own result */
    }
    dismiss_team();
    require(wrong == 0, "exact products in the caller's memory");
}

static double time_pass(struct state *s) {
    s->factor = 2;
    return time_warm(&(struct trial){NULL, run_pass, check_pass}, s);
}

static void copy_both_ways(void *state) {
    const struct state *s = state;
    gpu_copy_both_ways(s->arriving, s->x, s->y, s->leaving, s->bytes);
}

static void copy_in(void *state) {
    const struct state *s = state;
    gpu_copy(s->arriving, s->x, s->bytes);
}

static void check_copy_in(void *state) {
    const struct state *s = state;
    gpu_copy(s->y, s->arriving, s->bytes);
    check_pass(state);
}

static void check_both_ways(void *state) {
    check_pass(state);
    check_copy_in(state);
}

static double time_copies(struct state *s, bool both_ways) {
    s->factor = 1;
    s->arriving = gpu_allocate(s->bytes);
    s->leaving = gpu_allocate(s->bytes);
    gpu_copy(s->leaving, s->x, s->bytes);
    double seconds = time_warm(both_ways ? &(struct trial){NULL, copy_both_ways, check_both_ways}
                                         : &(struct trial){NULL, copy_in, check_copy_in},
                               s);
    gpu_free(s->arriving);
    gpu_free(s->leaving);
    return seconds;
}

void overlap_transfers(const struct job *job) {
    struct state s = make_state(fitted_size(job, 2, 2));
    double copies = time_copies(&s, true);
    report(job, (struct figures){SECONDS, time_pass(&s), copies, FOR_SCALE "two-way copy"},
           "elementwise pass on the GPU, %zu MiB of `pld_host_alloc` memory each way",
           s.bytes >> 20);
    free_state(&s);
}

static void run_sum(void *state) {
    struct state *s = state;
    pld_array x = wrap(s, s->x), sum = pld_scalar(PLD_F64);
    pld_reduce(sum, PLD_SUM, PLD_ALL, x);
    require_ok(pld_read_real(&s->found, sum));
    pld_free(sum);
    require_ok(pld_wait(pld_free(x)));
}

static void check_sum(void *state) {
    const struct state *s = state;
    require(fabs(s->found - s->total) <= 1e-14 * (double)s->count, "the host's sum");
}

static double time_sum(struct state *s) {
    double total = 0;
#pragma omp parallel for reduction(+ : total)
    for (int64_t i = 0; i < s->count; i++) total += s->x[i];
    dismiss_team();
    s->total = total;
    return time_warm(&(struct trial){NULL, run_sum, check_sum}, s);
}

static void restore_keys(void *state) {
    const struct state *s = state;
#pragma omp parallel for
    for (int64_t i = 0; i < s->count; i++) s->y[i] = s->x[i];
    dismiss_team();
}

static void run_sort(void *state) {
    const struct state *s = state;
    pld_array keys = wrap(s, s->y);
    pld_sort(keys, PLD_ASCENDING);
    require_ok(pld_wait(pld_free(keys)));
}

static void check_sort(void *state) {
    const struct state *s = state;
    require_sorted(PLD_F32, s->y, s->count, s->fingerprint);
}

static double time_sort(struct state *s) {
    s->fingerprint = fingerprint(PLD_F32, s->x, s->count);
    return time_warm(&(struct trial){restore_keys, run_sort, check_sort}, s);
}

void stream_through_gpu(const struct job *job) {
    /* A quarter of the usual quick size would leave a sort no room for its workspace. */
    int64_t count = fitted_size(job, 4, 2) * (machine.quick ? 4 : 1);
    int64_t room = count * (int64_t)sizeof(float) / 4;
    require_ok(pld_shutdown());
    require_ok(pld_init(&(pld_config){.device_bytes = room}));
    struct state s = make_state(count);
    double both_ways = time_copies(&s, true), in = time_copies(&s, false);

    /* A sort of more than fits brings every key twice: to sort runs, and to merge them. */
    const struct {
        const char *name;
        double (*time)(struct state *);
        double copies;
        const char *copies_name;
    } rows[] = {{"elementwise pass over", time_pass, both_ways, FOR_SCALE "two-way copy"},
                {"sum of", time_sum, in, FOR_SCALE "copy to the GPU"},
                {"sort of", time_sort, 2 * both_ways, FOR_SCALE "two-way copy, twice"}};
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
        report(job,
               (struct figures){SECONDS, rows[i].time(&s), rows[i].copies, rows[i].copies_name},
               "%s 2^%d f32, streamed through %d MiB of the GPU", rows[i].name, log2_of(count),
               (int)(room >> 20));
    free_state(&s);
}
