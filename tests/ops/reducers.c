/* Users' reducers and pld_map_reduce. The harness has them on every type, view and distribution. */
#include "tests/reference/tally.h"
#include "tests/support/helpers.h"
#include "tests/support/memory_use.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#ifdef HAVE_CUDA
#include "codelets/reduce/reducer_jit.h"
#endif

#define EVERYWHERE "one-tile uneven-tiles three-memories ranks gpu-one-tile gpus gpu-ranks"
#define ON_EACH_KIND "one-tile gpu-one-tile"

PLD_REDUCER(any_bit, int32_t, 0, (a, b), { return a | b; })
PLD_REDUCER(least, double, INFINITY, (a, b), { return b < a ? b : a; })
PLD_REDUCER(most, int64_t, INT64_MIN, (a, b), { return a < b ? b : a; })

PLD_FUNCTION(squared_gap, double, (double, x, double, y), { return (x - y) * (x - y); })
PLD_FUNCTION(term, double, (int64_t, k, double, x), { return pow(x, (double)k); })
PLD_FUNCTION(bit_of, int32_t, (int32_t, i), { return 1 << i % 7; })
PLD_FUNCTION(times, int32_t, (int32_t, x, int32_t, y), { return x * y; })
PLD_FUNCTION(root, float, (float, x), { return sqrtf(x); })
PLD_FUNCTION(first_of, double, (const double *, x), { return x[0]; })

static pld_array filled(pld_array array, double value) {
    pld_copy(array, pld_real(value));
    return array;
}

/* The output starts as something that no test expects. */
static pld_array output(pld_type type, int64_t length) {
    return filled(length < 0 ? pld_scalar(type) : pld_vector(type, length), 77);
}

static int64_t integer_of(pld_array scalar) {
    int64_t value = 0;
    OK(pld_read_int(&value, scalar));
    return value;
}

static double reduced(const pld_reducer *op, pld_array x) {
    const pld_array out = output(pld_type_of(x), -1);
    pld_reduce(out, op, PLD_ALL, x);
    return value_of(out);
}

START_TEST(the_manuals_examples) {
    if (!start_placed(setting_at(_i))) return;
    const pld_array flags = pld_vector(PLD_I32, 1000), bits = output(PLD_I32, -1);
    const pld_array x = ramp(300), y = pld_like(x), total = output(PLD_F64, -1);
    const pld_array nearest = pld_like(x), moments = output(PLD_F64, 3);
    pld_map(flags, &bit_of, pld_index(0));
    pld_add(y, x, pld_real(0.25));

    pld_reduce(bits, &any_bit, PLD_ALL, flags);

    pld_map_reduce(total, PLD_SUM, PLD_ALL, &squared_gap, x, y);
    pld_map_reduce(nearest, &least, PLD_EACH_ROW, &squared_gap, pld_as_column(x), y);
    pld_map_reduce(moments, PLD_SUM, PLD_EACH_ROW, &term, pld_index(0), x);

    EXPECT(integer_of(bits) == 127);
    EXPECT(value_of(total) == 300 * 0.0625);
    EXPECT_RAMP(nearest, 0.0625, 0);
    const double expected[] = {300, 299 * 150, 299 * 50 * 599};
    for (int k = 0; k < 3; k++)
        EXPECT(fabs(value_of(pld_at(moments, k)) / expected[k] - 1) < 1e-14);

    name_row("the columns come from the output too");
    pld_map_reduce(moments, &least, PLD_EACH_COLUMN, &squared_gap, pld_index(1),
                   pld_as_column(pld_slice(x, 5, 300)));
    for (int k = 0; k < 3; k++) EXPECT(value_of(pld_at(moments, k)) == (5 - k) * (5 - k));
}
END_TEST

START_TEST(nothing_gives_the_identity) {
    if (!start_placed(setting_at(_i))) return;
    const pld_array none = pld_vector(PLD_F64, 0), rows = output(PLD_F64, 3);
    EXPECT(reduced(&least, none) == INFINITY);
    const pld_array greatest = output(PLD_I64, -1);
    pld_reduce(greatest, &most, PLD_ALL, pld_sparse(PLD_I64, 0, 5, (int64_t[]){0}, NULL, NULL));
    EXPECT(integer_of(greatest) == INT64_MIN);

    const struct {
        const pld_reducer *op;
        double identity;
    } ops[] = {{PLD_SUM, 0}, {PLD_PRODUCT, 1}, {PLD_MAX, -INFINITY}, {&least, INFINITY}};
    for (int i = 0; i < COUNT(ops); i++) {
        name_row("reducer %d", i);
        pld_map_reduce(rows, ops[i].op, PLD_EACH_ROW, &squared_gap, pld_as_column(ramp(3)), none);
        for (int k = 0; k < 3; k++) EXPECT(value_of(pld_at(rows, k)) == ops[i].identity);
    }
}
END_TEST

/* Each 0 adds 1 to a tally, and there are too many to take one by one. */
START_TEST(every_missing_zero_counts) {
    if (!start_placed(setting_at(_i))) return;
    const int64_t width = 1000000000039;
    const pld_array a = pld_sparse(PLD_I64, 3, width, (int64_t[]){0, 2, 2, 3},
                                   (int64_t[]){0, width - 1, 7}, (int64_t[]){10, 20, 400});
    const pld_array rows = output(PLD_I64, 3), all = output(PLD_I64, -1);
    const int64_t stored[] = {31, -1, 400}, sums[] = {30, 0, 400};
    pld_reduce(rows, tally_of(PLD_I64), PLD_EACH_ROW, a);
    for (int k = 0; k < 3; k++) EXPECT(integer_of(pld_at(rows, k)) == stored[k]);
    pld_reduce(rows, tally_of(PLD_I64), PLD_EACH_COLUMN, pld_with_zeros(pld_transposed(a)));
    for (int k = 0; k < 3; k++) EXPECT(integer_of(pld_at(rows, k)) == sums[k] + width - 1);
    pld_reduce(all, tally_of(PLD_I64), PLD_ALL, pld_with_zeros(a));
    EXPECT(integer_of(all) == 430 + 3 * width - 1);
}
END_TEST

START_TEST(built_in_reducers_keep_their_meaning) {
    enum { LENGTH = 5000 };
    if (!start_placed(setting_at(_i))) return;
    const pld_array x = filled(pld_vector(PLD_F32, LENGTH), 4), real = output(PLD_F32, -1);
    pld_copy(pld_at(x, LENGTH / 2), pld_int(-1));
    pld_map_reduce(real, PLD_MIN, PLD_ALL, &root, x);
    EXPECT(isnan(value_of(real)));

    name_row("in double precision");
    pld_copy(pld_at(x, LENGTH / 2), pld_real(0x1p80));
    const pld_array wide = output(PLD_F64, -1);
    pld_map_reduce(wide, PLD_SUM, PLD_ALL, &root, x);
    EXPECT(value_of(wide) == 0x1p40 + 2 * (LENGTH - 1));

    name_row("integers wrap, unless the output is wider");
    const pld_array n = filled(pld_vector(PLD_I32, LENGTH), 1 << 15);
    const pld_array narrow = output(PLD_I32, -1), whole = output(PLD_I64, -1);
    pld_map_reduce(narrow, PLD_SUM, PLD_ALL, &times, n, n);
    pld_map_reduce(whole, PLD_SUM, PLD_ALL, &times, n, n);
    EXPECT(integer_of(narrow) == 0);
    EXPECT(integer_of(whole) == (int64_t)LENGTH << 30);
}
END_TEST

enum { MANY = 17000000 }; /* a float stops counting at 2^24 */

START_TEST(sums_of_floats_stay_accurate) {
    if (!start_placed(setting_at(_i))) return;
    const pld_reducer *sum = tally_of(PLD_F32);
    const pld_array two = output(PLD_F32, 2);
    for (pld_layout layout = PLD_ROW_MAJOR; layout <= PLD_COLUMN_MAJOR; layout++) {
        name_row("layout %d", layout);
        const pld_array m = filled(pld_matrix(PLD_F32, MANY, 2, layout), 1);
        pld_reduce(two, sum, PLD_EACH_COLUMN, m);
        EXPECT(value_of(pld_at(two, 0)) == MANY && value_of(pld_at(two, 1)) == MANY);
        EXPECT(reduced(sum, m) == 2 * MANY);
        EXPECT(fabs(reduced(sum, filled(m, 0.1)) / (0.2 * MANY) - 1) < 2e-6);
        pld_free(m);
    }
}
END_TEST

START_TEST(a_crowded_bin_keeps_counting) {
    if (!start_placed(setting_at(_i))) return;
    const pld_array indices = filled(pld_vector(PLD_I32, MANY), 3);
    pld_copy(pld_strided(indices, 1000), pld_index(0));
    if (!setting_at(_i)->gpu) pld_use(pld_cpus(1));
    const int64_t lengths[] = {MANY / 1000, 1 << 21};
    for (int i = 0; i < 2 * COUNT(lengths); i++) {
        name_row("%s sum, %lld bins", i % 2 ? "a user's" : "the", (long long)lengths[i / 2]);
        const pld_array out = pld_vector(PLD_F32, lengths[i / 2]);
        pld_scatter(out, i % 2 ? tally_of(PLD_F32) : PLD_SUM, indices, pld_int(1));
        EXPECT(fabs(value_of(pld_at(out, 3)) / (0.999 * MANY) - 1) < 1e-4);
        EXPECT(value_of(pld_at(out, 2)) == 1);
    }
}
END_TEST

START_TEST(a_users_scatter_checks_its_indices) {
    enum { LENGTH = 3000 };
    if (!start_placed(setting_at(_i))) return;
    const pld_array indices = filled(pld_vector(PLD_I64, LENGTH), 1);
    for (int64_t places = 2; places < 100000; places *= 5000)
        for (int64_t bad = -1; bad <= places; bad += places + 1) {
            name_row("index %lld of %lld", (long long)bad, (long long)places);
            const pld_array out = pld_vector(PLD_I32, places);
            pld_copy(pld_at(indices, LENGTH - 1), pld_int(bad));
            FAILS(pld_scatter(out, &any_bit, indices, pld_int(6)), PLD_E_VALUE, "position 2999");
            OK(pld_recover(out));
            EXPECT(reduced(PLD_MAX, out) == 0);
        }
}
END_TEST

START_TEST(threads_change_no_bits) {
    enum { SIDE = 700 };
    if (!start_placed(setting_at(_i))) return;
    const pld_array m = pld_matrix(PLD_F32, SIDE, SIDE, PLD_ROW_MAJOR);
    pld_copy(pld_flat(m), pld_index(0));
    for (pld_over over = PLD_ALL; over <= PLD_EACH_COLUMN; over++) {
        const pld_array out = output(PLD_F32, over == PLD_ALL ? -1 : SIDE);
        uint32_t bits[2][SIDE] = {{0}};
        for (int threads = 0; threads < 2; threads++) {
            pld_use(pld_cpus(threads));
            pld_map_reduce(out, tally_of(PLD_F32), over, &root, m);
            OK(pld_read(bits[threads], (size_t)pld_size(out) * sizeof(float), out));
        }
        EXPECT(memcmp(bits[0], bits[1], sizeof bits[0]) == 0);
    }
}
END_TEST

START_TEST(all_pairs_are_shared_and_not_stored) {
    enum { N = 12000 };
    if (!start_placed(setting_at(_i))) return;
    const pld_array x = ramp(N), rows = output(PLD_F64, N), all = output(PLD_F64, -1);
    ON_DEVICE(x, peer_at(0));
    for (pld_over over = PLD_ALL; over <= PLD_EACH_ROW; over++) {
        name_row("over %d", over);
        bytes_moved();
        const int64_t tasks = own_tasks(), peak = peak_bytes();
        DONE(pld_map_reduce(over == PLD_ALL ? all : rows, PLD_MAX, over, &squared_gap,
                            pld_as_column(x), x));
        EXPECT(own_tasks() - tasks >= (runs_on_ranks() ? 1 : peer_count()));
        EXPECT(bytes_moved() < (int64_t)peer_count() * 8 * N * (int64_t)sizeof(double));
        EXPECT(peak_bytes() - peak < (int64_t)sizeof(double) * N * N / 2);
    }
    EXPECT(value_of(all) == (N - 1) * (N - 1));
    pld_sqrt(rows, rows);
    EXPECT_RAMP(pld_slice(rows, 0, N / 2), N - 1, -1);
    EXPECT_RAMP(pld_slice(rows, N / 2, N), 0.5 * N, 1);
}
END_TEST

START_TEST(refusals_name_the_cause) {
    if (!start_placed(setting_at(_i))) return;
    const pld_array x = ramp(10), one = pld_scalar(PLD_F64), three = pld_vector(PLD_F64, 3);
    const pld_array m = pld_matrix(PLD_I32, 3, 4, PLD_ROW_MAJOR), bits = pld_scalar(PLD_I32);
    REFUSED(pld_reduce(one, &any_bit, PLD_ALL, x),
            "x is PLD_F64, but op is any_bit, a reducer of PLD_I32");
    REFUSED(pld_reduce(one, &any_bit, PLD_ALL, m), "out is PLD_F64, x is PLD_I32");
    REFUSED(pld_reduce(one, &(pld_reducer){0}, PLD_ALL, x), "op was not made by");
    pld_reducer later = least;
    later.pld_combine.pld_code.version++;
    REFUSED(pld_reduce(one, &later, PLD_ALL, x), "op has version 4");
    REFUSED(pld_reduce_2d(bits, &least, PLD_EACH_ROW, PLD_SUM, m), "but first is least");
    REFUSED(pld_reduce_2d(one, PLD_SUM, PLD_EACH_ROW, &any_bit, m), "but then is any_bit");
    REFUSED(pld_scatter(pld_like(x), &most, pld_row(m, 0), pld_int(1)), "but op is most");
    REFUSED(pld_distribute(pld_like(x), &(pld_distribution){.kind = PLD_COPY, .combine = &most}),
            "but combine is most");

    REFUSED(pld_map_reduce(one, NULL, PLD_ALL, &squared_gap, x, x), "pld_map_reduce: op is NULL");
    REFUSED(pld_map_reduce(one, PLD_SUM, PLD_ALL, NULL, x), "f is NULL");
    REFUSED(pld_map_reduce(one, PLD_SUM, 0, &squared_gap, x, x), "not a pld_over");
    REFUSED(pld_map_reduce(one, PLD_SUM, PLD_ALL, &squared_gap, x), "is given 1 operand");
    REFUSED(pld_map_reduce(one, PLD_SUM, PLD_ALL, &squared_gap, x, ramp(12)), "y has 12 elements");
    REFUSED(pld_map_reduce(one, &any_bit, PLD_ALL, &squared_gap, x, x), "f's result is PLD_F64");
    REFUSED(pld_map_reduce(bits, PLD_SUM, PLD_ALL, &squared_gap, x, x), "out is PLD_I32");
    REFUSED(pld_map_reduce(one, PLD_SUM, PLD_ALL, &squared_gap, x, pld_index(1)), "pld_index(1)");
    REFUSED(pld_map_reduce(one, PLD_SUM, PLD_ALL, &term, pld_index(0), pld_real(2)),
            "no operand of term has a shape");
    REFUSED(pld_map_reduce(one, PLD_SUM, PLD_ALL, &first_of, x), "no operand of first_of");
    REFUSED(pld_map_reduce(three, PLD_SUM, PLD_EACH_ROW, &squared_gap, x, x), "see pld_as_column");
    REFUSED(pld_map_reduce(three, PLD_SUM, PLD_EACH_ROW, &squared_gap, pld_as_column(x), x),
            "out has 3 elements, f's result has 10 rows");
}
END_TEST

/* Ranks have a reducer at different addresses anyway; here one rank even has two. */
START_TEST(ranks_compare_reducers_by_content) {
    static pld_reducer twin;
    twin = least;
    if (!start_placed(setting_at(_i))) return;
    const pld_array x = ramp(1000), total = pld_scalar(PLD_F64);
    IN_BLOCKS(x, NULL);
    EXPECT(reduced(pld_rank() ? &least : &twin, pld_slice(x, 5, 1000)) == 5);
    FAILS(pld_reduce(total, pld_rank() ? &least : tally_of(PLD_F64), PLD_ALL, x), PLD_E_ARGUMENT,
          "different");
    stop_runtime_unchecked();
}
END_TEST

static int32_t on_the_host(int32_t a, int32_t b) { return a ^ b; }
PLD_REDUCER(parity, int32_t, 0, (a, b), { return on_the_host(a, b); })

START_TEST(a_gpu_names_the_reducer_that_it_rejects) {
    if (!start_placed(setting_at(_i))) return;
    const pld_array x = filled(pld_vector(PLD_I32, 9), 2), out = pld_scalar(PLD_I32);
    FAILS(pld_map_reduce(out, &parity, PLD_ALL, &times, x, x), PLD_E_COMPILE, "parity does not");
    pld_use(pld_cpus(0));
    EXPECT(reduced(&parity, x) == 2);
}
END_TEST

#ifdef HAVE_CUDA
/* NVRTC needs no GPU, and these sources share headers with the built-in kernels. */
START_TEST(every_source_compiles_for_a_gpu) {
    const pld_type type = reducer_type(&least);
    for (int row = 0; row < 3 * REDUCER_SOURCES; row++) {
        const int source = row / 3, is_users = row % 3 == 1, is_exact = row % 3 == 2;
        if ((!is_users && source > SOURCE_ACROSS) || (is_exact && source != SOURCE_ALONG)) continue;
        name_row("source %d, reducer %d", source, row % 3);
        struct reducer_variant variant = {.source = source,
                                          .is_whole = source == SOURCE_ALONG,
                                          .is_long = source == SOURCE_ACROSS,
                                          .pack = 2,
                                          .loads = 2,
                                          .repeated = 1,
                                          .modes = {WALKER_PACKED, WALKER_SAME}};
        struct rule rule = rule_for(is_users ? REDUCE_USERS : REDUCE_SUM, &least, type, type);
        if (is_exact) rule.method = EXACT_SUM;
        const struct jit_request request =
            reducer_request(&variant, rule, source <= SOURCE_ACROSS ? &squared_gap : NULL);
        if (jit_compile(&request, 90)) FAIL("%s", kernel_take_reason());
    }
}
END_TEST
#endif

void add_reducers_tests(Suite *suite) {
    add_test_in(suite, the_manuals_examples, EVERYWHERE);
    add_test_in(suite, nothing_gives_the_identity, ON_EACH_KIND " ranks");
    add_test_in(suite, every_missing_zero_counts, ON_EACH_KIND " ranks");
    add_test_in(suite, built_in_reducers_keep_their_meaning, EVERYWHERE);
    add_test_in(suite, sums_of_floats_stay_accurate, ON_EACH_KIND);
    add_test_in(suite, a_crowded_bin_keeps_counting, ON_EACH_KIND);
    add_test_in(suite, a_users_scatter_checks_its_indices, ON_EACH_KIND);
    add_test_in(suite, threads_change_no_bits, "one-tile");
    add_test_in(suite, all_pairs_are_shared_and_not_stored, "three-memories ranks gpus");
    add_test_in(suite, refusals_name_the_cause, "one-tile");
    add_test_in(suite, ranks_compare_reducers_by_content, "ranks");
    add_test_in(suite, a_gpu_names_the_reducer_that_it_rejects, "gpu-one-tile");
#ifdef HAVE_CUDA
    add_test(suite, every_source_compiles_for_a_gpu);
#endif
}
