/* Some of programs.c, with CUDA and CUB on one stream. */
#include "bench/gpu.h"
#include "bench/programs/programs.h"

#include <stdlib.h>

struct additions {
    int count, in_a_row;
    float *x, *y, *on_host;
};

static void fill(const struct additions *s, float *vector, float value) {
    for (int i = 0; i < s->count; i++) s->on_host[i] = value;
    gpu_copy(vector, s->on_host, (size_t)s->count * sizeof value);
}

static void clear_sums(void *state) { fill(state, ((struct additions *)state)->y, 0); }

static void run_additions(void *state) {
    const struct additions *s = state;
    for (int i = 0; i < s->in_a_row; i++) gpu_add(s->y, s->x, s->count);
    gpu_wait();
}

static void check_additions(void *state) {
    const struct additions *s = state;
    gpu_copy(s->on_host, s->y, (size_t)s->count * sizeof *s->y);
    for (int i = 0; i < s->count; i++) require(s->on_host[i] == (float)s->in_a_row, "the sums");
}

double time_addition_by_hand(int64_t size, int in_a_row) {
    const size_t bytes = (size_t)size * sizeof(float);
    struct additions s = {(int)size, in_a_row, gpu_allocate(bytes), gpu_allocate(bytes),
                          touched_memory(bytes)};
    fill(&s, s.x, 1);
    const double seconds =
        time_warm(&(struct trial){clear_sums, run_additions, check_additions}, &s);
    gpu_free(s.x), gpu_free(s.y), free(s.on_host);
    return seconds / in_a_row;
}

struct sorts {
    int count;
    struct keys keys;
    struct cub_buffers cub;
    void *given;
};

static void run_sorts(void *state) {
    struct sorts *s = state;
    for (int i = 0; i < s->count; i++) {
        gpu_begin_copy(s->cub.data, s->given, s->keys.bytes);
        cub_sort(&s->cub);
    }
    gpu_wait();
}

static void check_sorts(void *state) {
    const struct sorts *s = state;
    gpu_copy(s->keys.sorted, s->cub.data, s->keys.bytes);
    check_keys(&s->keys);
    dismiss_team();
}

double time_sort_by_hand(int64_t size, int in_a_row) {
    struct sorts s = {in_a_row, random_keys(PLD_F32, size), cub_prepare_sort(PLD_F32, size), NULL};
    s.given = gpu_allocate(s.keys.bytes);
    gpu_copy(s.given, s.keys.unsorted, s.keys.bytes);
    const double seconds = time_warm(&(struct trial){NULL, run_sorts, check_sorts}, &s);
    gpu_free(s.given), cub_free(&s.cub), free_keys(&s.keys);
    return seconds / in_a_row;
}

double time_separate_sorts_by_hand(int64_t size, int in_a_row) {
    return SEPARATE_SORTS * time_sort_by_hand(size, SEPARATE_SORTS * in_a_row);
}
