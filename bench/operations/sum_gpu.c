#include "bench/gpu.h"
#include "bench/operations/vectors.h"

#include <math.h>
#include <stdlib.h>

enum { BACK_TO_BACK = 100 };

struct baseline {
    const struct sums *sums;
    struct cub_buffers cub;
};

static void spoil_cub_output(void *baseline) {
    gpu_copy(((const struct baseline *)baseline)->cub.spare, &(float){NAN}, sizeof(float));
}

static void run_cub(void *baseline) {
    struct baseline *b = baseline;
    for (int i = 0; i < b->sums->repeats; i++) cub_sum(&b->cub);
    gpu_wait();
}

static void check_cub(void *baseline) {
    const struct baseline *b = baseline;
    float total;
    gpu_copy(&total, b->cub.spare, sizeof total);
    require(total == b->sums->total, "an exact sum from CUB");
}

static double time_cub(const struct sums *s) {
    struct baseline b = {s, cub_prepare_sum(s->rows)};
    gpu_copy(b.cub.data, s->values, (size_t)s->rows * sizeof(float));
    const double seconds = time_warm(&(struct trial){spoil_cub_output, run_cub, check_cub}, &b);
    cub_free(&b.cub);
    return seconds / s->repeats;
}

void reduce_on_gpu(const struct job *job, const pld_reducer *sum, const char *name) {
    pld_use(pld_on_device(0));
    struct sums s = make_sums(fitted_size(job, 2, 2), BACK_TO_BACK);
    const double cub = time_cub(&s);
    s.op = sum;
    shape_sums(&s, 1);
    report(job, (struct figures){SECONDS, time_sums(&s, PLD_ALL), cub, "CUB"},
           "%s 2^%d f32 on the GPU, each of %d back to back", name, log2_of(s.rows), BACK_TO_BACK);
    free(s.values);
}

void sum_on_gpu(const struct job *job) { reduce_on_gpu(job, PLD_SUM, "sum"); }

/* Widths from the job's on, each 4 times the last, up to where the next job starts. The output's
 * share of the bytes is allowed on top, at the baseline's speed. */
void line_sums_on_gpu(const struct job *job) {
    pld_use(pld_on_device(0));
    const int64_t count = fitted_size(job, 3, 3);
    const int64_t end = job->columns << 8 >= job->size / 4 ? job->size : job->columns << 8;
    struct sums s = make_sums(count, 1);
    const double cub = time_cub(&s);
    for (int64_t columns = job->columns; columns < end && columns <= count / 4; columns *= 4) {
        shape_sums(&s, columns);
        for (pld_over over = PLD_EACH_ROW; over <= PLD_EACH_COLUMN; over++) {
            struct job row = *job;
            row.target.allowance =
                floor(1e6 * cub / (double)(over == PLD_EACH_ROW ? columns : s.rows)) / 1e6;
            report(
                &row,
                (struct figures){SECONDS, time_sums(&s, over), cub, FOR_SCALE "CUB's sum of all"},
                "%s sums of 2^%d x 2^%d f32 on the GPU", over == PLD_EACH_ROW ? "row" : "column",
                log2_of(s.rows), log2_of(columns));
        }
    }
    free(s.values);
}
