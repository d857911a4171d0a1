#include "bench/programs/programs.h"

#include "bench/programs/gradients.h"

#include <math.h>
#include <stdlib.h>

struct loop {
    struct trial once;
    void *state;
    int in_a_row;
};

static void restore_loop(void *state) {
    const struct loop *loop = state;
    loop->once.restore(loop->state);
    require_ok(pld_sync());
}

static void run_loop(void *state) {
    const struct loop *loop = state;
    for (int i = 0; i < loop->in_a_row; i++) loop->once.run(loop->state);
    require_ok(pld_sync());
}

static void check_loop(void *state) {
    const struct loop *loop = state;
    loop->once.check(loop->state);
}

/* The window makes a CUDA graph only of a sequence that has come several times. */
static double time_loop(struct trial once, void *state, int in_a_row) {
    enum { WARM_UPS = 8 };
    struct loop loop = {once, state, in_a_row};
    for (int i = 0; i < WARM_UPS; i++) restore_loop(&loop), run_loop(&loop);
    return time_warm(&(struct trial){restore_loop, run_loop, check_loop}, &loop) / in_a_row;
}

/* ---- Programs on x and y, of which one element of the result is checked */

struct data {
    pld_array x, y, rows, out, probe;
    float *xs, *ys;
    double expected, tolerance;
};

static pld_array random_array(float **values, int64_t rows, int64_t columns, uint64_t seed) {
    const pld_array array = columns == 1 ? pld_vector(PLD_F32, rows)
                                         : pld_matrix(PLD_F32, rows, columns, PLD_ROW_MAJOR);
    *values = random_reals(PLD_F32, rows * columns, seed);
    require_ok(pld_write(array, *values, (size_t)(rows * columns) * sizeof **values));
    return array;
}

static struct data random_data(int64_t rows, int64_t columns) {
    struct data s = {.rows = pld_vector(PLD_F32, columns == 1 ? 1 : rows), .tolerance = 1e-5};
    s.x = random_array(&s.xs, rows, columns, 1);
    s.y = random_array(&s.ys, rows, columns, 2);
    s.out = pld_like(s.x);
    s.probe = pld_scalar(PLD_F32);
    dismiss_team();
    return s;
}

static void clear_probe(void *state) { pld_copy(((struct data *)state)->probe, pld_int(0)); }

static void check_probe(void *state) {
    const struct data *s = state;
    float found;
    require_ok(pld_read(&found, sizeof found, s->probe));
    require(fabs(found - s->expected) <= s->tolerance * fabs(s->expected), "a program's result");
}

static double time_data(struct data *s, void (*run)(void *), int in_a_row) {
    const double seconds = time_loop((struct trial){clear_probe, run, check_probe}, s, in_a_row);
    pld_free(s->x), pld_free(s->y), pld_free(s->rows), pld_free(s->out);
    free(s->xs), free(s->ys);
    return seconds;
}

static void expression(void *state) {
    const struct data *s = state;
    const pld_array t = pld_like(s->x);
    pld_multiply(t, s->x, pld_real(2));
    pld_add(t, t, s->y);
    pld_multiply(t, t, t);
    pld_reduce(s->probe, PLD_SUM, PLD_ALL, t);
    pld_free(t);
}

static double time_expression_after(double seconds, int64_t size, int in_a_row) {
    struct data s = random_data(size, 1);
    for (int64_t i = 0; i < size; i++) {
        const double t = 2.0 * s.xs[i] + s.ys[i];
        s.expected += t * t;
    }
    for (const double end = seconds_now() + seconds; seconds_now() < end; require_ok(pld_sync()))
        expression(&s);
    return time_data(&s, expression, in_a_row);
}

double time_expression(int64_t size, int in_a_row) {
    return time_expression_after(0, size, in_a_row);
}

/* A GPU interprets the pass while its own kernel is compiled, which takes about a second. */
double time_compiled_expression(int64_t size, int in_a_row) {
    return time_expression_after(4, size, in_a_row);
}

static void softmax(void *state) {
    const struct data *s = state;
    pld_reduce(s->rows, PLD_MAX, PLD_EACH_ROW, s->x);
    pld_subtract(s->out, s->x, pld_as_column(s->rows));
    pld_exp(s->out, s->out);
    pld_reduce(s->rows, PLD_SUM, PLD_EACH_ROW, s->out);
    pld_divide(s->out, s->out, pld_as_column(s->rows));
}

double time_softmax(int64_t size, int in_a_row) {
    struct data s = random_data(size, SOFTMAX_COLUMNS);
    const float *last = s.xs + (size - 1) * SOFTMAX_COLUMNS;
    double sum = 0;
    for (int j = 0; j < SOFTMAX_COLUMNS; j++) sum += exp((double)last[j]);
    s.probe = pld_block(s.out, size - 1, size, 0, 1), s.expected = exp((double)*last) / sum;
    return time_data(&s, softmax, in_a_row);
}

static void jacobi(void *state) {
    const struct data *s = state;
    const int64_t n = pld_extent(s->x, 0);
    const pld_array inner = pld_block(s->out, 1, n - 1, 1, n - 1);
    pld_add(inner, pld_block(s->x, 0, n - 2, 1, n - 1), pld_block(s->x, 2, n, 1, n - 1));
    pld_add(inner, inner, pld_block(s->x, 1, n - 1, 0, n - 2));
    pld_add(inner, inner, pld_block(s->x, 1, n - 1, 2, n));
    pld_multiply(inner, inner, pld_real(0.25));
}

double time_jacobi(int64_t size, int in_a_row) {
    struct data s = random_data(size, size);
    const float *at = s.xs + (size - 2) * (size + 1);
    s.probe = pld_block(s.out, size - 2, size - 1, size - 2, size - 1);
    s.expected = (at[-size] + at[size] + at[-1] + at[1]) / 4;
    return time_data(&s, jacobi, in_a_row);
}

static void addition(void *state) {
    const struct data *s = state;
    pld_add(s->y, s->y, s->x);
}

double time_addition(int64_t size, int in_a_row) {
    struct data s = random_data(size, 1);
    s.probe = pld_at(s.y, size - 1), s.expected = (double)in_a_row * s.xs[size - 1];
    s.tolerance = 1e-7 * in_a_row;
    return time_data(&s, addition, in_a_row);
}

static void read_back(void *state) {
    const struct data *s = state;
    double sum;
    pld_reduce(s->probe, PLD_SUM, PLD_ALL, s->x);
    require_ok(pld_read_real(&sum, s->probe));
}

double time_read_back(int64_t size, int in_a_row) {
    struct data s = random_data(size, 1);
    for (int64_t i = 0; i < size; i++) s.expected += s.xs[i];
    return time_data(&s, read_back, in_a_row);
}

static void gemm(void *state) {
    const struct data *s = state;
    pld_gemm(s->out, pld_real(1), s->x, s->y, pld_real(0));
}

double time_gemm(int64_t size, int in_a_row) {
    struct data s = random_data(size, size);
    for (int64_t k = 0; k < size; k++) s.expected += (double)s.xs[k] * s.ys[k * size];
    s.probe = pld_block(s.out, 0, 1, 0, 1), s.tolerance = 1e-4;
    return time_data(&s, gemm, in_a_row);
}

double time_gradients(int64_t size, int in_a_row) {
    struct gradients s = gradients_make(size);
    return time_loop((struct trial){gradients_restart, gradients_iterate, gradients_check}, &s,
                     in_a_row);
}

/* ---- Copying arrays, and sorting each copy */

struct sorts {
    int count;
    struct keys keys;
    pld_array given[SEPARATE_SORTS], sorted[SEPARATE_SORTS];
};

static void spoil_sorts(void *state) {
    const struct sorts *s = state;
    for (int i = 0; i < s->count; i++) pld_copy(s->sorted[i], pld_real(NAN));
}

static void run_sorts(void *state) {
    const struct sorts *s = state;
    for (int i = 0; i < s->count; i++) {
        pld_copy(s->sorted[i], s->given[i]);
        pld_sort(s->sorted[i], PLD_ASCENDING);
    }
}

static void check_sorts(void *state) {
    const struct sorts *s = state;
    for (int i = 0; i < s->count; i++) read_and_check_keys(&s->keys, s->sorted[i]);
    dismiss_team();
}

static double time_sorts(int count, int64_t size, int in_a_row) {
    struct sorts s = {count, .keys = random_keys(PLD_F32, size)};
    for (int i = 0; i < count; i++) {
        s.given[i] = pld_vector(PLD_F32, size), s.sorted[i] = pld_like(s.given[i]);
        require_ok(pld_write(s.given[i], s.keys.unsorted, s.keys.bytes));
    }
    const double seconds =
        time_loop((struct trial){spoil_sorts, run_sorts, check_sorts}, &s, in_a_row);
    free_keys(&s.keys);
    return seconds;
}

double time_sort(int64_t size, int in_a_row) { return time_sorts(1, size, in_a_row); }

double time_separate_sorts(int64_t size, int in_a_row) {
    return time_sorts(SEPARATE_SORTS, size, in_a_row);
}
