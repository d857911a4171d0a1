#include "bench/operations/selection.h"

#include <stdio.h>
#include <string.h>

struct state {
    struct keys keys;
    pld_array x;
};

static void write_keys(void *state) {
    const struct state *s = state;
    require_ok(pld_write(s->x, s->keys.unsorted, s->keys.bytes));
    require_ok(pld_sync());
}

static void run_pleiad(void *state) {
    require_ok(pld_wait(pld_sort(((const struct state *)state)->x, PLD_ASCENDING)));
}

static void check_pleiad(void *state) {
    const struct state *s = state;
    read_and_check_keys(&s->keys, s->x);
}

static void copy_keys(void *state) {
    const struct keys *keys = state;
    memcpy(keys->sorted, keys->unsorted, keys->bytes);
}

static void run_vqsort(void *state) {
    const struct keys *keys = state;
    vqsort_floats(keys->sorted, keys->count);
}

static void check_vqsort(void *state) { check_keys(state); }

void sort_on_cpus(const struct job *job) {
    int64_t count = fitted_size(job, 4, 0);
    pld_use(pld_cpus(0));
    struct state s = {random_keys(PLD_F32, count), pld_vector(PLD_F32, count)};
    double pleiad = time_warm(&(struct trial){write_keys, run_pleiad, check_pleiad}, &s);
    double vqsort = time_warm(&(struct trial){copy_keys, run_vqsort, check_vqsort}, &s.keys);
    char what[64];
    snprintf(what, sizeof what, "sort 2^%d f32 on the CPUs", log2_of(count));
    report(job, (struct figures){SECONDS, pleiad, vqsort, FOR_SCALE "vqsort on one core"}, "%s",
           what);
    free_keys(&s.keys);
    report_beside_peer(
        (struct peer){"numpy-sort", FOR_SCALE "NumPy on one core", count, {FASTER, 7, 0}}, pleiad,
        what);
}
