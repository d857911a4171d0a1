/* Sums, transposes and random numbers. */
#include "bench/operations/vectors.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* ---- Sums */

struct sums make_sums(int64_t count, int repeats) {
    float *values = random_reals(PLD_F32, count, 2);
    double total = 0;
#pragma omp parallel for reduction(+ : total)
    for (int64_t i = 0; i < count; i++) total += values[i] = (float)(int)(1.9F * values[i]);
    dismiss_team();
    return (struct sums){count, 1, repeats, values, .total = (float)total, .op = PLD_SUM};
}

void shape_sums(struct sums *s, int64_t columns) {
    const int64_t count = s->rows * s->columns;
    const pld_array before = s->x;
    s->rows = count / columns;
    s->columns = columns;
    s->x = pld_matrix(PLD_F32, s->rows, columns, PLD_ROW_MAJOR);
    if (!pld_type_of(before)) {
        require_ok(pld_write(s->x, s->values, (size_t)count * sizeof(float)));
        return;
    }
    pld_copy(pld_flat(s->x), pld_flat(before));
    require_ok(pld_wait(pld_free(before)));
}

static void spoil_sums(void *sums) { spoil_array(((const struct sums *)sums)->out); }

static void run_sums(void *sums) {
    const struct sums *s = sums;
    for (int i = 1; i < s->repeats; i++) pld_reduce(s->out, s->op, s->over, s->x);
    require_ok(pld_wait(pld_reduce(s->out, s->op, s->over, s->x)));
}

static void check_sums(void *sums) {
    const struct sums *s = sums;
    const size_t bytes = (size_t)pld_size(s->out) * sizeof(float);
    require_ok(pld_read(s->found, bytes, s->out));
    require(memcmp(s->found, s->expected, bytes) == 0, "exact sums");
}

static void add_up_lines(const struct sums *s, int64_t count) {
    float *sums = s->expected;
    const bool by_rows = s->over == PLD_EACH_ROW;
    const int64_t length = by_rows ? s->columns : s->rows;
    const int64_t band = by_rows ? 1 : count / 16 < 16 ? count : count / 16;
    memset(sums, 0, (size_t)count * sizeof *sums);
#pragma omp parallel for
    for (int64_t first = 0; first < count; first += band) {
        float sum = 0;
        if (by_rows) {
#pragma omp simd reduction(+ : sum)
            for (int64_t i = 0; i < length; i++) sum += s->values[first * length + i];
            sums[first] = sum;
        }
        const int64_t end = first + band < count ? first + band : count;
        for (int64_t i = 0; i < length && !by_rows; i++)
            for (int64_t k = first; k < end; k++) sums[k] += s->values[i * count + k];
    }
    dismiss_team();
}

double time_sums(struct sums *s, pld_over over) {
    const int64_t count = over == PLD_ALL ? 1 : over == PLD_EACH_ROW ? s->rows : s->columns;
    s->over = over;
    s->out = over == PLD_ALL ? pld_scalar(PLD_F32) : pld_vector(PLD_F32, count);
    s->found = touched_memory((size_t)count * sizeof(float));
    s->expected = touched_memory((size_t)count * sizeof(float));
    s->expected[0] = s->total;
    if (over != PLD_ALL) add_up_lines(s, count);

    const struct trial trial = {spoil_sums, run_sums, check_sums};
    time_once(&trial, s);
    const double seconds = time_median(&trial, s, 5, 0.05);
    pld_free(s->out);
    free(s->found);
    free(s->expected);
    return seconds / s->repeats;
}

static void run_loop(void *sums) {
    struct sums *s = sums;
    *s->found = native_sum(s->values, s->rows);
}

static void check_loop(void *sums) {
    const struct sums *s = sums;
    require(*s->found == s->total, "an exact sum from the loop");
    *s->found = NAN;
}

static void sum_on_cpus(const struct job *job) {
    pld_use(pld_cpus(0));
    struct sums s = make_sums(fitted_size(job, 3, 0), 1);
    shape_sums(&s, 1);
    const double pleiad = time_sums(&s, PLD_ALL);
    s.found = &(float){NAN};
    const double loop = time_warm(&(struct trial){NULL, run_loop, check_loop}, &s);
    report(job, (struct figures){SECONDS, pleiad, loop, "an OpenMP loop"},
           "sum 2^%d f32 on the CPUs", log2_of(s.rows));
    free(s.values);
}

static void thin_sums_on_cpus(const struct job *job) {
    pld_use(pld_cpus(0));
    const int64_t count = machine.quick ? job->size / 10 : job->size, widths[] = {2, count / 2};
    struct sums s = make_sums(count, 1);
    shape_sums(&s, machine.quick ? 1250 : 4000);
    const double square[] = {time_sums(&s, PLD_EACH_ROW), time_sums(&s, PLD_EACH_COLUMN)};
    for (int i = 0; i < 2; i++) {
        shape_sums(&s, widths[i]);
        for (int down = 0; down < 2; down++)
            report(job,
                   (struct figures){SECONDS, time_sums(&s, down ? PLD_EACH_COLUMN : PLD_EACH_ROW),
                                    square[down], FOR_SCALE "Pleiad on a square matrix"},
                   "%s sums of %" PRId64 " x %" PRId64 " f32 on the CPUs", down ? "column" : "row",
                   s.rows, s.columns);
    }
    free(s.values);
}

/* ---- Transposes */

struct turning {
    pld_array matrix, out;
    int64_t order;
    size_t size; /* of an element */
    char *given, *found;
};

static void spoil_transpose(void *turning) {
    require_ok(pld_wait(pld_copy(((struct turning *)turning)->out, pld_int(0))));
}

static void run_transpose(void *turning) {
    const struct turning *t = turning;
    require_ok(pld_wait(pld_transpose(t->out, t->matrix)));
}

static void check_transpose(const struct turning *t) {
    enum { BAND = 16 }; /* which divides the order */
    const size_t order = (size_t)t->order, size = t->size;
    require_ok(pld_read(t->given, order * order * size, t->matrix));
    require_ok(pld_read(t->found, order * order * size, t->out));
    int64_t wrong = 0;
#pragma omp parallel for reduction(+ : wrong)
    for (size_t first = 0; first < order; first += BAND)
        for (size_t c = 0; c < order; c++)
            for (size_t r = first; r < first + BAND; r++)
                wrong += memcmp(t->given + (r * order + c) * size,
                                t->found + (c * order + r) * size, size) != 0;
    dismiss_team();
    require(wrong == 0, "the transpose");
}

static void run_host_copy(void *turning) {
    const struct turning *t = turning;
    const size_t part = (size_t)(t->order * t->order / 16) * t->size;
#pragma omp parallel for
    for (size_t i = 0; i < 16; i++) memcpy(t->found + i * part, t->given + i * part, part);
}

static void transpose(const struct job *job) {
    struct turning t = {.order = job->size, .size = element_bytes(job->type)};
    while (t.order * t.order > most_elements(job->type, 5, 4)) t.order /= 2;
    const size_t bytes = (size_t)(t.order * t.order) * t.size;
    pld_use(job->needs_gpu ? pld_on_device(0) : pld_cpus(0));
    t.matrix = pld_matrix(job->type, t.order, t.order, PLD_ROW_MAJOR);
    t.out = pld_like(t.matrix);
    t.given = touched_memory(bytes), t.found = touched_memory(bytes);
    pld_random_uniform(t.matrix, 1);
    const double pleiad =
        time_warm(&(struct trial){spoil_transpose, run_transpose, check_later}, &t);
    check_transpose(&t);

    double copy =
        job->needs_gpu ? 0 : time_warm(&(struct trial){NULL, run_host_copy, check_later}, &t);
#ifdef HAVE_CUDA
    if (job->needs_gpu) copy = time_gpu_copy(bytes);
#endif
    report(job,
           (struct figures){SECONDS, pleiad, copy,
                            job->needs_gpu ? FOR_SCALE "a device copy"
                                           : FOR_SCALE "memcpy on all cores"},
           "transpose %" PRId64 "^2 %s on the %s", t.order, element_name(job->type),
           job->needs_gpu ? "GPU" : "CPUs");
    free(t.given);
    free(t.found);
}

/* ---- Random numbers */

enum { FILL, UNIFORM, NORMAL, POISSON, LAWS };
static const struct {
    const char *name;
    double mean, variance;
} laws[] = {
    {"", 7, 0}, {"uniform", 0.5, 1.0 / 12}, {"normal", 0, 1}, {"Poisson (mean 100)", 100, 100}};

struct drawing {
    int law;
    uint64_t seed;
    pld_array x, moments;
};

static void run_draw(void *drawing) {
    struct drawing *d = drawing;
    const pld_array mean = pld_real(laws[d->law].mean);
    if (d->law == FILL) require_ok(pld_wait(pld_copy(d->x, mean)));
    if (d->law == UNIFORM) require_ok(pld_wait(pld_random_uniform(d->x, d->seed++)));
    if (d->law == NORMAL) require_ok(pld_wait(pld_random_normal(d->x, d->seed++)));
    if (d->law == POISSON) require_ok(pld_wait(pld_random_poisson(d->x, mean, d->seed++)));
}

/* To within six standard errors, or about that. It leaves x spoiled. */
static void check_draw(void *drawing) {
    const struct drawing *d = drawing;
    const double n = (double)pld_size(d->x), variance = laws[d->law].variance;
    double moments[2];
    pld_subtract(d->x, d->x, pld_real(laws[d->law].mean));
    pld_reduce(pld_at(d->moments, 0), PLD_SUM, PLD_ALL, d->x);
    pld_dot(pld_at(d->moments, 1), d->x, d->x);
    pld_copy(d->x, pld_real(NAN));
    require_ok(pld_read(moments, sizeof moments, d->moments));
    require_ok(pld_sync());
    require(fabs(moments[0] / n) <= 6 * sqrt(variance / n), "the law's mean");
    require(fabs(moments[1] / n - variance) <= 9 * variance / sqrt(n), "the law's variance");
}

static void draw(const struct job *job) {
    pld_use(job->needs_gpu ? pld_on_device(0) : pld_cpus(0));
    struct drawing d = {.x = pld_vector(job->type, fitted_size(job, 1, 1)),
                        .moments = pld_vector(PLD_F64, 2)};
    const struct trial trial = {NULL, run_draw, check_draw};
    const double fill = time_warm(&trial, &d);
    for (d.law = UNIFORM; d.law < LAWS; d.law++)
        report(job,
               (struct figures){SECONDS, time_warm(&trial, &d), fill,
                                FOR_SCALE "filling with a constant"},
               "2^%d %s %s on the %s", log2_of(pld_size(d.x)), laws[d.law].name,
               element_name(job->type), job->needs_gpu ? "GPU" : "CPUs");
}

const struct job vectors_jobs[] = {
    {"sum-gpu", ON_GPU(sum_on_gpu), PLD_F32, {AT_MOST, 1.03, 0}, .size = 1 << 28},
    {"sum-tall", ON_GPU(line_sums_on_gpu), PLD_F32, {AT_MOST, 1.2, 0}, .size = 1 << 28, 1 << 2},
    {"sum-square", ON_GPU(line_sums_on_gpu), PLD_F32, {AT_MOST, 1.2, 0}, .size = 1 << 28, 1 << 10},
    {"sum-wide", ON_GPU(line_sums_on_gpu), PLD_F32, {AT_MOST, 1.2, 0}, .size = 1 << 28, 1 << 18},
    {"sum-cpu", ON_ANY(sum_on_cpus), PLD_F32, {AT_MOST, 1.15, 0}, .size = 1 << 28},
    {"sum-cpu-thin", ON_ANY(thin_sums_on_cpus), PLD_F32, {AT_MOST, 1.5, 0}, .size = 20000000},
    {"level1-reduce", ON_GPU(level_1_reductions), PLD_F32, {AT_MOST, 1.15, 0}, .size = 1 << 28},
    {"level1-update", ON_GPU(level_1_updates), PLD_F32, {AT_MOST, 1.15, 0}, .size = 1 << 28},
    {"level1-small", ON_GPU(level_1_latency), PLD_F32, {NO_TARGET, 0, 0}, .size = 1 << 20},
    {"transpose-i32", ON_GPU(transpose), PLD_I32, {AT_MOST, 1.15, 0}, .size = 1 << 14},
    {"transpose-i64", ON_GPU(transpose), PLD_I64, {AT_MOST, 1.15, 0}, .size = 1 << 14},
    {"transpose-f32", ON_GPU(transpose), PLD_F32, {AT_MOST, 1.15, 0}, .size = 1 << 14},
    {"transpose-f64", ON_GPU(transpose), PLD_F64, {AT_MOST, 1.15, 0}, .size = 1 << 14},
    {"transpose-cpu", ON_ANY(transpose), PLD_F32, {NO_TARGET, 0, 0}, .size = 1 << 14},
    {"random-gpu", ON_GPU(draw), PLD_F32, {NO_TARGET, 0, 0}, .size = 1 << 28},
    {"random-cpu", ON_ANY(draw), PLD_F32, {NO_TARGET, 0, 0}, .size = 1 << 24},
    {0}};
