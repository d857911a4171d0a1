#include "tests/bench/gpu.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BACK_TO_BACK = 100 };

struct state {
    int64_t rows, columns;
    int repeats; /* sums that are submitted before the one wait */
    float *values, total;
    struct cub_buffers cub;
    pld_array x, out;
    const pld_reducer *op;
    pld_over over;
    float *expected, *found; /* one for each element of `out` */
};

/* The values are -1, 0 and 1 at random, so partial sums stay small and every order is exact. */
static struct state make_state(int64_t rows, int64_t columns, int repeats) {
    int64_t count = rows * columns;
    float *values = random_reals(PLD_F32, count, 2);
    double total = 0;
#pragma omp parallel for reduction(+ : total)
    for (int64_t i = 0; i < count; i++) total += values[i] = (float)(int)(1.9F * values[i]);
    dismiss_team();

    pld_use(pld_on_device(0));
    struct state s = {
        rows, columns, repeats, values, (float)total, .cub = cub_prepare_sum(count), .op = PLD_SUM};
    s.x = columns == 1 ? pld_vector(PLD_F32, rows)
                       : pld_matrix(PLD_F32, rows, columns, PLD_ROW_MAJOR);
    require_ok(pld_write(s.x, values, (size_t)count * sizeof *values));
    gpu_copy(s.cub.data, values, (size_t)count * sizeof *values);
    return s;
}

static void spoil_output(void *state) {
    require_ok(pld_wait(pld_copy(((const struct state *)state)->out, pld_real(NAN))));
}

static void run_pleiad(void *state) {
    const struct state *s = state;
    for (int i = 1; i < s->repeats; i++) pld_reduce(s->out, s->op, s->over, s->x);
    require_ok(pld_wait(pld_reduce(s->out, s->op, s->over, s->x)));
}

static void check_pleiad(void *state) {
    const struct state *s = state;
    int64_t count = pld_size(s->out), wrong = 0;
    require_ok(pld_read(s->found, (size_t)count * sizeof(float), s->out));
    for (int64_t i = 0; i < count; i++) wrong += s->found[i] != s->expected[i];
    require(wrong == 0, "exact sums");
}

static double time_pleiad(struct state *s, pld_over over) {
    int64_t count = over == PLD_ALL ? 1 : over == PLD_EACH_ROW ? s->rows : s->columns;
    s->over = over;
    s->out = over == PLD_ALL ? pld_scalar(PLD_F32) : pld_vector(PLD_F32, count);
    s->found = touched_memory((size_t)count * sizeof(float));
    s->expected =
        memset(touched_memory((size_t)count * sizeof(float)), 0, (size_t)count * sizeof(float));
    if (over == PLD_ALL) s->expected[0] = s->total;
    for (int64_t r = 0; r < s->rows && over != PLD_ALL; r++)
        for (int64_t c = 0; c < s->columns; c++)
            s->expected[over == PLD_EACH_ROW ? r : c] += s->values[r * s->columns + c];

    double seconds = time_warm(&(struct trial){spoil_output, run_pleiad, check_pleiad}, s);
    pld_free(s->out);
    free(s->found);
    free(s->expected);
    return seconds / s->repeats;
}

static void spoil_cub_output(void *state) {
    gpu_copy(((const struct state *)state)->cub.spare, &(float){NAN}, sizeof(float));
}

static void run_cub(void *state) {
    struct state *s = state;
    for (int i = 0; i < s->repeats; i++) cub_sum(&s->cub);
    gpu_wait();
}

static void check_cub(void *state) {
    const struct state *s = state;
    float total;
    gpu_copy(&total, s->cub.spare, sizeof total);
    require(total == s->total, "an exact sum from CUB");
}

static double time_cub(struct state *s) {
    double seconds = time_warm(&(struct trial){spoil_cub_output, run_cub, check_cub}, s);
    cub_free(&s->cub);
    return seconds / s->repeats;
}

void reduce_on_gpu(const struct job *job, const pld_reducer *sum, const char *name) {
    struct state s = make_state(fitted_size(job, 2, 2), 1, BACK_TO_BACK);
    s.op = sum;
    double cub = time_cub(&s);
    report(job, (struct figures){SECONDS, time_pleiad(&s, PLD_ALL), cub, "CUB"},
           "%s 2^%d f32 on the GPU, each of %d back to back", name, log2_of(s.rows), BACK_TO_BACK);
    free(s.values);
}

void sum_on_gpu(const struct job *job) { reduce_on_gpu(job, PLD_SUM, "sum"); }

void line_sums_on_gpu(const struct job *job) {
    int64_t most = most_elements(job->type, 3, 3), rows = job->size, columns = job->columns;
    while (rows * columns > most) *(rows > columns ? &rows : &columns) /= 2;
    struct state s = make_state(rows, columns, 1);
    double cub = time_cub(&s);
    for (pld_over over = PLD_EACH_ROW; over <= PLD_EACH_COLUMN; over++)
        report(job, (struct figures){SECONDS, time_pleiad(&s, over), cub, "CUB's sum of all"},
               "%s sums of 2^%d x 2^%d f32 on the GPU", over == PLD_EACH_ROW ? "row" : "column",
               log2_of(rows), log2_of(columns));
    free(s.values);
}
