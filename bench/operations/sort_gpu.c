#include "bench/operations/selection.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct state {
    struct keys keys;
    pld_array x, unsorted;
    struct cub_buffers cub;
    void *cub_unsorted;
};

static struct state make_state(pld_type type, int64_t count) {
    return (struct state){.keys = random_keys(type, count),
                          .x = pld_vector(type, count),
                          .cub = cub_prepare_sort(type, count)};
}

static void free_state(const struct state *s) {
    free_keys(&s->keys);
    cub_free(&s->cub);
}

static void restore_pleiad(void *state) {
    const struct state *s = state;
    require_ok(pld_wait(pld_copy(s->x, s->unsorted)));
}

static void run_pleiad(void *state) {
    const struct state *s = state;
    require_ok(pld_wait(pld_sort(s->x, PLD_ASCENDING)));
}

static void check_pleiad(void *state) {
    const struct state *s = state;
    read_and_check_keys(&s->keys, s->x);
}

static void restore_cub(void *state) {
    const struct state *s = state;
    gpu_copy(s->cub.data, s->cub_unsorted, s->keys.bytes);
}

static void run_cub(void *state) {
    cub_sort(&((struct state *)state)->cub);
    gpu_wait();
}

static void check_cub(void *state) {
    const struct state *s = state;
    gpu_copy(s->keys.sorted, s->cub.data, s->keys.bytes);
    check_keys(&s->keys);
}

void sort_on_gpu(const struct job *job) {
    int64_t count = fitted_size(job, 3, 6);
    pld_use(pld_on_device(0));
    struct state s = make_state(job->type, count);
    s.unsorted = pld_like(s.x);
    s.cub_unsorted = gpu_allocate(s.keys.bytes);
    require_ok(pld_write(s.unsorted, s.keys.unsorted, s.keys.bytes));
    gpu_copy(s.cub_unsorted, s.keys.unsorted, s.keys.bytes);

    double pleiad = time_warm(&(struct trial){restore_pleiad, run_pleiad, check_pleiad}, &s);
    double cub = time_warm(&(struct trial){restore_cub, run_cub, check_cub}, &s);
    char what[64];
    snprintf(what, sizeof what, "sort 2^%d %s on the GPU", log2_of(count), element_name(job->type));
    report(job, (struct figures){SECONDS, pleiad, cub, "CUB"}, "%s", what);
    gpu_free(s.cub_unsorted);
    free_state(&s);
    if (job->type != PLD_F32) return;
    report_beside_peer((struct peer){"cupy-sort", "CuPy", count, {NO_TARGET, 0, 0}}, pleiad, what);
    report_beside_peer(
        (struct peer){
            "torch-sort", FOR_SCALE "PyTorch's sort with positions", count, {NO_TARGET, 0, 0}},
        pleiad, what);
}

static void trip_with_pleiad(void *state) {
    const struct state *s = state;
    require_ok(pld_write(s->x, s->keys.unsorted, s->keys.bytes));
    pld_sort(s->x, PLD_ASCENDING);
    require_ok(pld_read(s->keys.sorted, s->keys.bytes, s->x));
}

static void trip_with_cub(void *state) {
    struct state *s = state;
    gpu_copy(s->cub.data, s->keys.unsorted, s->keys.bytes);
    cub_sort(&s->cub);
    gpu_copy(s->keys.sorted, s->cub.data, s->keys.bytes);
}

static void check_trip(void *state) { check_keys(&((const struct state *)state)->keys); }

static void *pinned_copy(void *memory, size_t bytes) {
    void *pinned = pld_host_alloc(bytes);
    require(pinned != NULL, "enough pinned memory");
    memcpy(pinned, memory, bytes);
    free(memory);
    return pinned;
}

/* Under the default placement. */
static void round_trip(const struct job *job, bool is_pinned) {
    struct state s = make_state(job->type, fitted_size(job, 3, 4));
    struct keys *keys = &s.keys;
    if (is_pinned) {
        keys->unsorted = pinned_copy(keys->unsorted, keys->bytes);
        keys->sorted = pinned_copy(keys->sorted, keys->bytes);
    }
    double pleiad = time_warm(&(struct trial){NULL, trip_with_pleiad, check_trip}, &s);
    double cub = time_warm(&(struct trial){NULL, trip_with_cub, check_trip}, &s);
    char what[96];
    snprintf(what, sizeof what, "`pld_write`, sort, `pld_read` of %zu MiB of `%s` memory",
             keys->bytes >> 20, is_pinned ? "pld_host_alloc" : "malloc");
    report(job, (struct figures){SECONDS, pleiad, cub, "`cudaMemcpy`, CUB, `cudaMemcpy`"}, "%s",
           what);
    if (is_pinned) {
        pld_host_free(keys->unsorted);
        pld_host_free(keys->sorted);
        keys->unsorted = keys->sorted = NULL;
    } else {
        report_beside_peer((struct peer){"cupy-round-trip", "CuPy", keys->count, {FASTER, 2.5, 0}},
                           pleiad, what);
    }
    free_state(&s);
}

void sort_round_trip(const struct job *job) { round_trip(job, false); }
void sort_pinned_round_trip(const struct job *job) { round_trip(job, true); }
