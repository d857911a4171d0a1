/* Random chains of the calls that a pass takes, among some that it does not, with the window on and
 * off. The harness holds each call by itself to the reference. */
#include "codelets/fuse/pass.h"
#include "device/counters.h"
#include "task/window/window.h"
#include "tests/ops/cases.h"
#include "tests/support/helpers.h"

#include <stdlib.h>
#include <unistd.h>

PLD_FUNCTION(blend_f32, float, (float, x, float, y, const float *, weights),
             { return x * weights[0] + y * weights[1]; })
PLD_FUNCTION(blend_f64, double, (double, x, double, y, const double *, weights),
             { return x * weights[0] + y * weights[1]; })
PLD_FUNCTION(square_f32, float, (float, x), { return x * x; })
PLD_FUNCTION(square_f64, double, (double, x), { return x * x; })

enum { OWN = 4, OTHERS = 4, LINES = 2, SCALARS = 3, MOST_STEPS = 40, MOST_ARRAYS = 24 };

struct chain {
    uint64_t random;
    pld_type type;
    bool is_matrix, by_columns, calls_functions;
    int64_t lines, width;
    pld_array own[OWN], others[OTHERS]; /* views of one shape: of the type, and of each type */
    pld_array of_lines[LINES], of_width, scalars[SCALARS], weights, count;
    pld_array all[MOST_ARRAYS];
    int array_count;
};

static int64_t below(struct chain *c, int64_t limit) { return random_below(&c->random, limit); }
static bool one_in(struct chain *c, int64_t n) { return below(c, n) == 0; }
static bool is_real(const struct chain *c) { return element_types[c->type].is_real; }

static pld_array keep(struct chain *c, pld_array array) { return c->all[c->array_count++] = array; }

/* Mostly packed; else out of line with memory, or with gaps. */
static pld_array new_view(struct chain *c, pld_type type) {
    const int64_t skipped = one_in(c, 4) ? 1 + below(c, 4) : 0, width = c->width;
    if (!c->is_matrix && one_in(c, 8)) return pld_strided(keep(c, pld_vector(type, 2 * width)), 2);
    if (!c->is_matrix)
        return pld_slice(keep(c, pld_vector(type, width + skipped)), skipped, skipped + width);
    if (c->by_columns)
        return pld_block(keep(c, pld_matrix(type, width + skipped, c->lines, PLD_COLUMN_MAJOR)),
                         skipped, skipped + width, 0, c->lines);
    return pld_block(keep(c, pld_matrix(type, c->lines, width + skipped, PLD_ROW_MAJOR)), 0,
                     c->lines, skipped, skipped + width);
}

static void create(struct chain *c) {
    static const int64_t widths[] = {3,    16,   17,   100,  128,   333,  1000,
                                     1001, 2048, 4096, 5000, 16384, 20000};
    const bool may_be_small = current_setting()->gpu && one_in(c, 4);
    const int64_t size = may_be_small ? 1 + below(c, 3000) : 20000 + below(c, 60000);
    c->is_matrix = !one_in(c, 3), c->by_columns = one_in(c, 4);
    c->width = c->is_matrix ? widths[below(c, COUNT(widths))] : size;
    c->lines = c->is_matrix ? 2 + size / c->width : 1;
    for (int i = 0; i < OWN; i++) c->own[i] = new_view(c, c->type);
    for (int i = 0; i < OTHERS; i++) c->others[i] = new_view(c, (pld_type)(PLD_I32 + i));
    for (int i = 0; i < LINES; i++) c->of_lines[i] = keep(c, pld_vector(c->type, c->lines));
    for (int i = 0; i < SCALARS; i++) c->scalars[i] = keep(c, pld_scalar(c->type));
    c->of_width = keep(c, pld_vector(c->type, c->width));
    c->weights = keep(c, pld_vector(c->type, 2));
    c->count = keep(c, pld_scalar(PLD_F64));
}

static pld_array own(struct chain *c) { return c->own[below(c, OWN)]; }
static pld_array scalar(struct chain *c) { return c->scalars[below(c, SCALARS)]; }
static pld_array of_lines(struct chain *c) { return c->of_lines[below(c, LINES)]; }
static pld_array factor(struct chain *c) {
    return one_in(c, 2) ? scalar(c) : pld_int(below(c, 5) - 2);
}

static pld_array input(struct chain *c) {
    switch (below(c, 12)) {
    case 0: return factor(c);
    case 1: return pld_index((int)below(c, 1 + c->is_matrix));
    case 2: return c->by_columns && c->is_matrix ? pld_as_column(c->of_width) : c->of_width;
    case 3:
    case 4:
        if (c->is_matrix) return c->by_columns ? of_lines(c) : pld_as_column(of_lines(c));
        return own(c);
    default: return own(c);
    }
}

static void add_formula(struct chain *c, pld_array out, pld_array x, pld_array y) {
    static pld_future (*const binary[])(pld_array, pld_array, pld_array) = {
        pld_add, pld_subtract, pld_multiply, pld_divide, pld_minimum, pld_maximum, pld_add};
    static pld_future (*const unary[])(pld_array, pld_array) = {
        pld_copy, pld_negate, pld_abs, pld_sin, pld_cos, pld_tanh, pld_erf, pld_floor, pld_exp};
    if (one_in(c, 3)) {
        unary[below(c, is_real(c) ? COUNT(unary) : 3)](out, x);
    } else if (is_real(c) && one_in(c, 8)) {
        pld_abs(out, x);
        const int64_t which = below(c, 3);
        which == 0 ? pld_sqrt(out, out) : which == 1 ? pld_log(out, out) : pld_power(out, out, y);
    } else {
        binary[below(c, COUNT(binary))](out, x, y);
    }
}

static void add_level_1(struct chain *c) {
    const int64_t first = below(c, OWN);
    const pld_array x = c->own[first], y = c->own[(first + 1 + below(c, OWN - 1)) % OWN];
    const pld_array a = factor(c), b = factor(c);
    switch (below(c, 5)) {
    case 0: pld_scal(x, a); break;
    case 1: pld_axpy(y, a, x); break;
    case 2: pld_geam(own(c), a, x, b, y); break;
    case 3: pld_swap(x, y); break;
    default: is_real(c) ? pld_rot(x, y, a, b) : pld_swap(y, x);
    }
}

static void add_reduction(struct chain *c, pld_array x) {
    const pld_reducer *const ops[] = {PLD_SUM, PLD_SUM, PLD_MIN, PLD_MAX};
    const pld_reducer *op = ops[below(c, COUNT(ops))];
    const pld_array out = scalar(c), y = own(c);
    const int64_t choice = below(c, 6);
    if (c->is_matrix && choice < 4)
        pld_reduce(of_lines(c), op, c->by_columns ? PLD_EACH_COLUMN : PLD_EACH_ROW, x);
    else if (choice == 0)
        pld_dot(out, x, y);
    else if (choice == 1)
        pld_asum(out, x);
    else if (choice == 2 && is_real(c))
        pld_nrm2(out, x);
    else
        pld_reduce(op == PLD_SUM && choice == 5 ? c->count : out, op, PLD_ALL, x);
}

static void add_with_other_types(struct chain *c, pld_array x, pld_array y) {
    static pld_future (*const comparisons[])(pld_array, pld_array,
                                             pld_array) = {pld_less, pld_less_equal, pld_equal};
    const pld_array other = c->others[below(c, OTHERS)], out = own(c);
    one_in(c, 3) ? pld_copy(other, x) : comparisons[below(c, 3)](other, out, y);
    const int64_t choice = below(c, 4);
    if (choice == 0) pld_copy(out, other);
    if (choice == 1) pld_reduce(c->count, PLD_SUM, PLD_ALL, other);
    if (choice > 1) pld_where(out, other, x, y);
}

static void add_with_temporaries(struct chain *c, pld_array x, pld_array y) {
    const pld_array first = pld_like(*c->own), second = pld_like(first), z = input(c);
    add_formula(c, first, x, y);
    add_formula(c, second, one_in(c, 2) ? first : z, x);
    add_formula(c, first, second, first);
    pld_free(second);
    one_in(c, 2) ? add_reduction(c, first) : add_formula(c, own(c), first, z);
    pld_free(first);
}

static void add_function(struct chain *c, pld_array x, pld_array y) {
    const bool is_wide = c->type == PLD_F64;
    const pld_array z = own(c);
    if (one_in(c, 3))
        pld_map_reduce(scalar(c), PLD_SUM, PLD_ALL, is_wide ? &square_f64 : &square_f32, z);
    else
        pld_map(z, is_wide ? &blend_f64 : &blend_f32, x, y, c->weights);
}

/* What no pass may take with the steps around it. */
static void add_obstacle(struct chain *c) {
    const pld_array x = own(c), y = own(c);
    const int64_t n = c->is_matrix ? 0 : c->width;
    const int64_t choice = below(c, 4);
    if (n < 2 || choice == 0)
        pld_add(x, x, c->is_matrix ? pld_at(pld_row(y, 1), 1) : pld_at(y, 0));
    else if (choice == 1)
        pld_add(pld_slice(x, 1, n), pld_slice(y, 0, n - 1), pld_slice(x, 1, n));
    else if (choice == 2)
        pld_sort(x, PLD_DESCENDING);
    else
        pld_scan(x, PLD_MAX, PLD_INCLUSIVE, y);
}

static void add_step(struct chain *c) {
    const pld_array x = input(c), y = input(c), line = of_lines(c), one = scalar(c);
    switch (below(c, 16)) {
    case 0:
    case 1: add_level_1(c); break;
    case 2:
    case 3:
    case 4: add_reduction(c, own(c)); break;
    case 5: add_with_other_types(c, x, y); break;
    case 6:
    case 7: add_with_temporaries(c, x, y); break;
    case 8: add_formula(c, of_lines(c), line, one); break;
    case 9: add_formula(c, *c->scalars, one, factor(c)); break;
    case 10: add_obstacle(c); break;
    case 11:
        if (is_real(c) && c->calls_functions) add_function(c, x, y);
        break;
    default: add_formula(c, own(c), x, y);
    }
}

static void fill_all(const struct chain *c, uint64_t seed) {
    for (int i = 0; i < c->array_count; i++)
        (element_types[pld_type_of(c->all[i])].is_real ? pld_random_normal : pld_random_uniform)(
            c->all[i], seed + (uint64_t)i);
    OK(pld_sync());
}

static void note_all(const struct chain *c) {
    for (int i = 0; i < c->array_count; i++) {
        void *packed = case_read(c->all[i]);
        annotate_row("%d", i);
        note_elements(pld_type_of(c->all[i]), packed, pld_size(c->all[i]));
        free(packed);
    }
}

/* On a GPU the same steps come several times, so that the last are a graph. */
static void run_chain(int index) {
    static const pld_type types[] = {PLD_F32, PLD_F64, PLD_F32, PLD_I32, PLD_F64, PLD_I64};
    struct chain c = {.type = types[index % COUNT(types)]};
    if (!begin_row("chain %d, of %s", index, element_types[c.type].name)) return;
    c.random = row_seed();
    c.calls_functions = !current_setting()->gpu || index % 16 == 0;
    create(&c);
    annotate_row("%lld x %lld", (long long)c.lines, (long long)c.width);
    const int64_t steps = 2 + below(&c, one_in(&c, 4) ? MOST_STEPS : 8);
    const uint64_t start = c.random;
    for (int round = 0; round < (current_setting()->gpu ? 4 : 1); round++) {
        fill_all(&c, start + (uint64_t)round);
        c.random = start;
        for (int64_t i = 0; i < steps; i++) add_step(&c);
        OK(pld_sync());
        note_all(&c);
    }
    for (int i = 0; i < c.array_count; i++) pld_free(c.all[i]);
}

static void run_chains(void) {
    const bool is_main =
        !current_setting()->tile_bytes && !current_setting()->set && pld_rank_count() == 1;
    window_ignores_silence = is_main; /* elsewhere it is also cut at random */
    for (int i = 0; i < (is_main ? 300 : 40); i++) run_chain(i);
    name_row("after all chains");
    if (current_setting()->no_window) EXPECT(counter_value(COUNT_PASSES) == 0);
    if (current_setting()->no_window || !all_rows_run() || !is_main) return;
    EXPECT(counter_value(COUNT_PASSES) > 200);
    EXPECT(!current_setting()->gpu || counter_value(COUNT_REPEATS) > 20);
}

START_TEST(chains_give_the_same_bits_without_the_window) {
    run_both_ways(setting_at(_i), run_chains);
}
END_TEST

#ifdef HAVE_CUDA
static void run_some_chains(void) {
    for (int i = 0; i < 24; i++) run_chain(i);
}

START_TEST(compiled_chains_give_the_same_bits) {
    pass_compile_at_once();
    if (run_both_ways(setting_at(_i), run_some_chains) && all_rows_run())
        EXPECT(pass_compiled_launches() > 24);
}
END_TEST

/* So long that each block takes several patches, of which the last is not whole. */
static void run_streamed_chains(void) {
    static const pld_type types[] = {PLD_F32, PLD_F64, PLD_I32, PLD_I64};
    for (int index = 0; index < 16; index++) {
        struct chain c = {.type = types[index % COUNT(types)], .lines = 1};
        if (!begin_row("long chain %d, of %s", index, element_types[c.type].name)) continue;
        c.random = row_seed();
        c.width = 10000000 + below(&c, 100000);
        for (int i = 0; i < OWN; i++) c.own[i] = keep(&c, pld_vector(c.type, c.width));
        for (int i = 0; i < SCALARS; i++) c.scalars[i] = keep(&c, pld_scalar(c.type));
        c.count = keep(&c, pld_scalar(PLD_F64));
        fill_all(&c, c.random);
        const pld_array last = pld_like(*c.own);
        for (int64_t i = below(&c, 3); i > 0; i--) add_level_1(&c);
        const pld_array x = own(&c), y = one_in(&c, 3) ? factor(&c) : own(&c);
        add_formula(&c, last, x, y);
        add_reduction(&c, last);
        if (one_in(&c, 2))
            keep(&c, last);
        else
            pld_free(last);
        note_all(&c);
        for (int i = 0; i < c.array_count; i++) pld_free(c.all[i]);
    }
}

START_TEST(streamed_chains_give_the_same_bits) {
    pass_compile_at_once();
    if (run_both_ways(setting_at(_i), run_streamed_chains) && all_rows_run())
        EXPECT(pass_compiled_launches() >= 8);
}
END_TEST

START_TEST(a_large_pass_that_repeats_gets_its_own_kernel) {
    enum { LARGE = 1 << 24, SHOWN = 100 };
    if (!start_placed(setting_at(_i))) return;
    const pld_array x = pld_vector(PLD_F64, LARGE);
    int64_t rounds = 0;
    pld_copy(x, pld_index(0));
    for (; !pass_compiled_launches(); rounds++) {
        pld_negate(x, x);
        DONE(pld_subtract(x, pld_int(1), x));
    }
    EXPECT_RAMP(pld_slice(x, 0, SHOWN), (double)rounds, 1);
}
END_TEST
#endif

/* ---- Programs that must come out as one pass */

enum { ROWS = 40, COLUMNS = 1000, TRIES = 2000 };

struct matrices {
    pld_array x, y, out, line, total, weights;
};

static void sum_of_squares(const struct matrices *m) {
    const pld_array x = m->x, y = m->y, sum = m->total;
    pld_array t = pld_like(x);
    pld_multiply(t, x, pld_real(2));
    pld_add(t, t, y);
    pld_multiply(t, t, t);
    pld_reduce(sum, PLD_SUM, PLD_ALL, t);
    pld_free(t);
}

static void expression(const struct matrices *m) {
    const pld_array t = pld_like(m->x), u = pld_like(m->x);
    pld_multiply(t, m->x, pld_real(2));
    pld_exp(u, m->y);
    pld_add(t, t, u);
    pld_nrm2(m->total, pld_flat(t));
    pld_free(t), pld_free(u);
}

static void softmax(const struct matrices *m) {
    pld_reduce(m->line, PLD_MAX, PLD_EACH_ROW, m->x);
    pld_subtract(m->out, m->x, pld_as_column(m->line));
    pld_exp(m->out, m->out);
    pld_reduce(m->line, PLD_SUM, PLD_EACH_ROW, m->out);
    pld_sqrt(m->line, m->line);
    pld_divide(m->out, m->out, pld_as_column(m->line));
}

static void with_functions(const struct matrices *m) {
    pld_sin(m->out, m->x);
    pld_map(m->out, &blend_f32, m->out, m->y, m->weights);
    pld_reduce(m->line, PLD_SUM, PLD_EACH_ROW, m->out);
    pld_axpy(m->out, pld_at(m->weights, 1), m->x);
    pld_map_reduce(m->total, PLD_SUM, PLD_ALL, &square_f32, m->out);
}

static void read_results(float *to, const struct matrices *m) {
    OK(pld_read(to, sizeof(float[ROWS][COLUMNS]), m->out));
    OK(pld_read(to + (int64_t)ROWS * COLUMNS, sizeof(float[ROWS]), m->line));
    OK(pld_read(to + (int64_t)ROWS * COLUMNS + ROWS, sizeof(float), m->total));
}

/* A GPU first compiles users' functions, so it goes on until one try has been one task and one
 * pass.
 */
static void run_named_programs(void) {
    static void (*const programs[])(const struct matrices *) = {sum_of_squares, expression, softmax,
                                                                with_functions};
    static float results[ROWS * COLUMNS + ROWS + 1];
    struct matrices m = {.x = pld_matrix(PLD_F32, ROWS, COLUMNS, PLD_ROW_MAJOR)};
    m.y = pld_like(m.x), m.out = pld_like(m.x), m.line = pld_vector(PLD_F32, ROWS);
    m.total = pld_scalar(PLD_F32), m.weights = pld_vector(PLD_F32, 2);
    window_ignores_silence = true;
    pld_random_normal(m.x, 1), pld_random_normal(m.y, 2), pld_random_normal(m.weights, 3);
    for (int i = 0; i < COUNT(programs); i++) {
        name_row("program %d", i);
        for (int tries = 0;; tries++) {
            OK(pld_sync());
            const int64_t passes = counter_value(COUNT_PASSES), tasks = own_tasks();
            programs[i](&m);
            OK(pld_sync());
            if (current_setting()->no_window) break;
            if (counter_value(COUNT_PASSES) == passes + 1 && own_tasks() == tasks + 1) break;
            EXPECT(current_setting()->gpu && tries < TRIES);
            usleep(10000);
        }
        read_results(results, &m);
        note_bits(results, sizeof results);
    }
}

START_TEST(usual_programs_are_one_pass) { run_both_ways(setting_at(_i), run_named_programs); }
END_TEST

void add_fusion_tests(Suite *suite) {
#ifdef HAVE_CUDA
    add_test_in(suite, compiled_chains_give_the_same_bits, "gpu-one-tile");
    add_test_in(suite, streamed_chains_give_the_same_bits, "gpu-one-tile");
    add_test_in(suite, a_large_pass_that_repeats_gets_its_own_kernel, "gpu-one-tile");
#endif
    add_test_in(suite, usual_programs_are_one_pass, "one-tile gpu-one-tile");
    add_test_in(
        suite, chains_give_the_same_bits_without_the_window,
        "one-tile large-tiles two-memories-large simd-base gpu-one-tile gpu-large-tiles gpus "
        "unlike-ranks gpu-ranks");
}
