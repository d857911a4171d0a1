/* Sorting keys with their positions, which are integers of the same width. */
#include "bench/operations/selection.h"

#include <stdlib.h>

struct state {
    struct keys keys;
    void *positions; /* as found */
    bool is_checked; /* against the keys, which is slow; the later results must only equal that */
    uint64_t digest;
    pld_array unsorted, x, values;
    struct cub_buffers cub_keys, cub_values;
    void *cub_unsorted, *cub_positions;
};

static int64_t position_at(const struct state *s, int64_t i) {
    return s->keys.type == PLD_F32 ? ((const int32_t *)s->positions)[i]
                                   : ((const int64_t *)s->positions)[i];
}

static double key_from(const struct state *s, int64_t position) {
    const void *keys = s->keys.unsorted;
    return s->keys.type == PLD_F32 ? ((const float *)keys)[position]
                                   : ((const double *)keys)[position];
}

/* Pairs of key and position that strictly ascend can only be all of them, in the stable order. */
static void check_positions(struct state *s) {
    const int64_t count = s->keys.count;
    uint64_t digest = 0;
    int64_t wrong = 0;
#pragma omp parallel for reduction(+ : digest, wrong)
    for (int64_t i = 0; i < count; i++) {
        const int64_t own = position_at(s, i);
        digest += (uint64_t)own * ((uint64_t)i * (uint64_t)i + 1);
        wrong += own < 0 || own >= count;
    }
    require(wrong == 0, "positions of keys");
#pragma omp parallel for reduction(+ : wrong)
    for (int64_t i = 1; i < (s->is_checked ? 0 : count); i++) {
        const int64_t before = position_at(s, i - 1), own = position_at(s, i);
        const double low = key_from(s, before), high = key_from(s, own);
        wrong += (low > high) | ((low == high) & (before >= own));
    }
    dismiss_team();
    require(wrong == 0 && (!s->is_checked || digest == s->digest), "the stable order of the keys");
    s->digest = digest;
    s->is_checked = true;
}

static void restore_pleiad(void *state) {
    const struct state *s = state;
    pld_copy(s->x, s->unsorted);
    pld_copy(s->values, pld_index(0));
    require_ok(pld_sync());
}

static void run_pairs(void *state) {
    const struct state *s = state;
    require_ok(pld_wait(pld_sort_pairs(s->x, s->values, PLD_ASCENDING)));
}

static void run_argsort(void *state) {
    const struct state *s = state;
    require_ok(pld_wait(pld_argsort(s->values, s->x, PLD_ASCENDING)));
}

static void run_keys(void *state) {
    require_ok(pld_wait(pld_sort(((const struct state *)state)->x, PLD_ASCENDING)));
}

static void check_keys_alone(void *state) {
    const struct state *s = state;
    read_and_check_keys(&s->keys, s->x);
}

static void check_values(void *state) {
    struct state *s = state;
    require_ok(pld_read(s->positions, s->keys.bytes, s->values));
    check_positions(s);
}

static void check_pairs(void *state) {
    check_keys_alone(state);
    check_values(state);
}

#ifdef HAVE_CUDA
static void restore_cub(void *state) {
    const struct state *s = state;
    gpu_copy(s->cub_keys.data, s->cub_unsorted, s->keys.bytes);
    gpu_copy(s->cub_values.data, s->cub_positions, s->keys.bytes);
}

static void run_cub(void *state) {
    struct state *s = state;
    cub_sort_pairs(&s->cub_keys, &s->cub_values);
    gpu_wait();
}

static void check_cub(void *state) {
    struct state *s = state;
    gpu_copy(s->positions, s->cub_values.data, s->keys.bytes);
    check_positions(s);
}

static double time_cub(struct state *s) {
    const size_t bytes = s->keys.bytes;
    struct cub_buffers *const both[] = {&s->cub_keys, &s->cub_values};
    for (int i = 0; i < 2; i++)
        *both[i] = (struct cub_buffers){s->keys.type, (int)s->keys.count, gpu_allocate(bytes),
                                        .spare = gpu_allocate(bytes)};
    cub_sort_pairs(&s->cub_keys, &s->cub_values);
    s->cub_keys.scratch = gpu_allocate(s->cub_keys.scratch_bytes);
    s->cub_unsorted = gpu_allocate(bytes);
    s->cub_positions = gpu_allocate(bytes);
    restore_pleiad(s);
    require_ok(pld_read(s->positions, bytes, s->values));
    gpu_copy(s->cub_positions, s->positions, bytes);
    gpu_copy(s->cub_unsorted, s->keys.unsorted, bytes);

    const double seconds = time_warm(&(struct trial){restore_cub, run_cub, check_cub}, s);
    for (int i = 0; i < 2; i++) cub_free(both[i]);
    gpu_free(s->cub_unsorted);
    gpu_free(s->cub_positions);
    return seconds;
}
#endif

static struct figures time_baseline(struct state *s, bool on_gpu) {
#ifdef HAVE_CUDA
    if (on_gpu) return (struct figures){SECONDS, 0, time_cub(s), "CUB's SortPairs"};
#else
    (void)on_gpu;
#endif
    const struct trial trial = {restore_pleiad, run_keys, check_keys_alone};
    return (struct figures){SECONDS, 0, time_warm(&trial, s),
                            FOR_SCALE "`pld_sort` of the keys alone"};
}

void sort_pairs(const struct job *job) {
    const int64_t count = fitted_size(job, 10, 14);
    const pld_type integer = job->type == PLD_F32 ? PLD_I32 : PLD_I64;
    const char *device = job->needs_gpu ? "GPU" : "CPUs";
    pld_use(job->needs_gpu ? pld_on_device(0) : pld_cpus(0));
    struct state s = {random_keys(job->type, count), .unsorted = pld_vector(job->type, count),
                      .x = pld_vector(job->type, count), .values = pld_vector(integer, count)};
    s.positions = touched_memory(s.keys.bytes);
    require_ok(pld_write(s.unsorted, s.keys.unsorted, s.keys.bytes));

    struct figures figures = time_baseline(&s, job->needs_gpu);
    figures.pleiad = time_warm(&(struct trial){restore_pleiad, run_pairs, check_pairs}, &s);
    report(job, figures, "sort 2^%d pairs of %s and %s on the %s", log2_of(count),
           element_name(job->type), element_name(integer), device);
    figures.pleiad = time_warm(&(struct trial){restore_pleiad, run_argsort, check_values}, &s);
    report(&(struct job){.target = {NO_TARGET, 0, 0}}, figures, "argsort 2^%d %s on the %s",
           log2_of(count), element_name(job->type), device);
    free(s.positions);
    free_keys(&s.keys);
}
