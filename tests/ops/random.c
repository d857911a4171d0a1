/* The harness holds every value to the documented rules. These tests hold the rules to Philox's
 * published answers, and to their laws. */
#include "tests/ops/cases.h"
#include "tests/support/helpers.h"

#include <stdlib.h>
#include <string.h>

enum { DRAWS = 200000, BINS = 100 };

/* The first is from Random123's kat_vectors, and the second from C++26's [rand.predef]. */
START_TEST(philox_gives_its_known_answers) {
    if (!start_placed(setting_at(_i))) return;
    const uint32_t known[] = {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8};
    const pld_array words = pld_vector(PLD_I32, 10000), real = pld_scalar(PLD_F32);
    pld_random_uniform(words, 0);
    for (int i = 0; i < COUNT(known); i++) EXPECT_SCALAR(pld_at(words, i), (int32_t)known[i]);
    pld_random_uniform(real, 0);
    EXPECT_SCALAR(real, 0x0.6627e8p0);
    pld_random_uniform(words, 20111115);
    EXPECT_SCALAR(pld_at(words, 9999), 1955073260);
}
END_TEST

/* Pearson's test that they are uniform in [0, 1), alone and as pairs of neighbours. By chance each
 * would fail once in 10^8. Frees them. */
static void expect_uniform(double *units) {
    for (int pairs = 0; pairs < 2; pairs++) {
        double counts[BINS] = {0}, statistic = 0, total = 0;
        for (int64_t i = 0; i < DRAWS; i += 1 + pairs, total++) {
            EXPECT(units[i] >= 0 && units[i] < 1);
            counts[pairs ? (int)(units[i] * 10) * 10 + (int)(units[i + 1] * 10)
                         : (int)(units[i] * BINS)]++;
        }
        for (int bin = 0; bin < BINS; bin++)
            statistic += pow(counts[bin] - total / BINS, 2) / (total / BINS);
        if (statistic < 38 || statistic > 202) FAIL("chi-squared is %g", statistic);
    }
    free(units);
}

/* The elements less `centre`; frees the array. */
static double *take_values(pld_array x, number centre) {
    void *packed = case_read(x);
    double *values = allocate(DRAWS, sizeof *values);
    for (int64_t i = 0; i < DRAWS; i++)
        values[i] = (double)(number_load(pld_type_of(x), packed, i) - centre);
    free(packed);
    pld_free(x);
    return values;
}

static void expect_normal(double *values, double deviation) {
    for (int64_t i = 0; i < DRAWS; i++) values[i] = erfc(-values[i] / deviation / sqrt(2)) / 2;
    expect_uniform(values);
}

START_TEST(uniform_and_normal_numbers_follow_their_laws) {
    if (!start_placed(setting_at(_i))) return;
    for (pld_type type = PLD_I32; type <= PLD_F64; type++) {
        const struct element_type *t = &element_types[type];
        name_row("uniform %s", t->name);
        pld_array x = pld_vector(type, DRAWS);
        pld_random_uniform(x, type);
        double *units = take_values(x, t->is_real ? 0 : t->least);
        for (int64_t i = 0; i < DRAWS && !t->is_real; i++) units[i] /= (double)(-2 * t->least);
        expect_uniform(units);

        name_row("normal %s", t->name);
        x = pld_vector(type, DRAWS);
        if (t->is_real) {
            pld_random_normal(x, type);
            expect_normal(take_values(x, 0), 1);
        } else {
            REFUSED(pld_random_normal(x, 1), "must be PLD_F32 or PLD_F64");
        }
    }
}
END_TEST

/* A count becomes a point anywhere in its step of the cumulative probability. */
static void expect_poisson(double *counts, double mean) {
    const int64_t limit = (int64_t)(mean + 10 * sqrt(mean)) + 20;
    double *below = allocate(limit + 1, sizeof *below);
    number logarithm = -mean;
    for (int64_t k = 1; k <= limit; logarithm += logl(mean / (number)k), k++)
        below[k] = below[k - 1] + (double)expl(logarithm);
    uint64_t random = 1;
    for (int64_t i = 0; i < DRAWS; i++) {
        const int64_t k = (int64_t)counts[i];
        EXPECT(k >= 0 && k < limit && (double)k == counts[i]);
        counts[i] = random_between(&random, below[k], below[k + 1]);
    }
    free(below);
    expect_uniform(counts);
}

START_TEST(counts_follow_poissons_law) {
    if (!start_placed(setting_at(_i))) return;
    const double means[] = {1e-300, 0.01, 0.7, 4, 9.999, 10, 10.6, 21, 333.3, 1e5, 1e9, 1e15, 4e18};
    for (int i = 0; i < COUNT(means); i++) {
        name_row("mean %g", means[i]);
        const pld_type type = means[i] > 1e6 ? PLD_I64 : (pld_type)(PLD_I32 + i % 4);
        const pld_array x = pld_vector(type, DRAWS);
        pld_random_poisson(x, pld_real(means[i]), (uint64_t)i);
        if (means[i] <= 1e6)
            expect_poisson(take_values(x, 0), means[i]);
        else
            expect_normal(take_values(x, means[i]), sqrt(means[i]));
    }
    name_row("mean 1e25");
    const pld_array real = pld_vector(PLD_F64, DRAWS), whole = pld_vector(PLD_I32, 100);
    pld_random_poisson(real, pld_real(1e25), 1);
    double *rounded = take_values(real, 1e25);
    uint64_t random = 2;
    for (int64_t i = 0; i < DRAWS; i++) rounded[i] += random_between(&random, -0x1p30, 0x1p30);
    expect_normal(rounded, sqrt(1e25));

    name_row("the ends");
    FAILS(pld_random_poisson(whole, pld_real(3e9), 1), PLD_E_VALUE, "for counts of PLD_I32");
    FAILS(pld_random_poisson(whole, case_filled(PLD_F64, 1, 3e9), 1), PLD_E_VALUE, "too large");
    pld_random_poisson(whole, pld_int(0), 1);
    EXPECT_ALL(whole, 0);
}
END_TEST

static void expect_equal(pld_array a, pld_array b) {
    const pld_array gap = pld_like(a);
    pld_subtract(gap, a, b);
    EXPECT_ALL(gap, 0);
    pld_free(gap);
}

START_TEST(means_broadcast) {
    if (!start_placed(setting_at(_i))) return;
    const pld_array by_rows = pld_matrix(PLD_I32, 30, 21, PLD_ROW_MAJOR);
    const pld_array by_columns = pld_matrix(PLD_I32, 30, 21, PLD_COLUMN_MAJOR);
    const pld_array full = pld_like_as(by_rows, PLD_F64), line = ramp(30);
    pld_scal(line, pld_real(0.75));
    const pld_array means[] = {pld_slice(line, 2, 23),
                               pld_as_column(line),
                               pld_at(line, 3),
                               pld_real(2.5),
                               pld_index(0),
                               pld_index(1),
                               full};
    for (int i = 0; i < COUNT(means); i++) {
        name_row("mean %d", i);
        pld_copy(full, means[i]);
        pld_random_poisson(by_columns, means[i], 5);
        pld_random_poisson(by_rows, full, 5);
        expect_equal(by_rows, by_columns);
    }
    name_row("in place");
    pld_copy(by_columns, full);
    pld_random_poisson(by_rows, by_columns, 6);
    pld_random_poisson(by_columns, by_columns, 6);
    expect_equal(by_rows, by_columns);
    REFUSED(pld_random_poisson(by_rows, line, 1), "mean has 30 elements, out is 30 x 21");
}
END_TEST

START_TEST(bad_means_fail_and_lose_nothing) {
    if (!start_placed(setting_at(_i))) return;
    const struct {
        double mean;
        const char *text;
    } rows[] = {{-1e-9, "mean is negative for element"},
                {NAN, "mean is NaN for element"},
                {INFINITY, "mean is too large for element"}};
    const pld_array out = ramp(3000), means = ramp(3000);
    for (int i = 0; i < COUNT(rows); i++) {
        name_row("mean %g", rows[i].mean);
        case_set(means, 2999, rows[i].mean);
        case_set(means, 1234, rows[i].mean);
        FAILS(pld_random_poisson(out, pld_real(rows[i].mean), 1), PLD_E_VALUE, "must be from 0");
        OK(pld_recover(out));
        FAILS(pld_random_poisson(out, pld_at(means, 2999), 1), PLD_E_VALUE, rows[i].text);
        OK(pld_recover(out));
        FAILS(pld_random_poisson(out, means, 1), PLD_E_VALUE, rows[i].text);
        EXPECT_MESSAGE("element 1234");
        OK(pld_recover(out));
        EXPECT_RAMP(out, 0, 1);
    }
}
END_TEST

static void expect_same(pld_array x, pld_array y) {
    void *packed[] = {case_read(x), case_read(y)};
    EXPECT(!memcmp(packed[0], packed[1], (size_t)pld_size(x) * element_types[pld_type_of(x)].size));
    free(packed[0]), free(packed[1]);
}

START_TEST(each_draw_takes_the_next_seed) {
    if (!start_placed(setting_at(_i))) return;
    const pld_array state = pld_scalar(PLD_I64), wanted = pld_vector(PLD_F64, 3000);
    const pld_array drawn[] = {pld_like(wanted), pld_like(wanted), pld_like(wanted)};
    pld_graph *graph;
    pld_copy(state, pld_int(40));
    OK(pld_record_begin());
    pld_draw_uniform(drawn[0], state);
    pld_draw_normal(drawn[1], state);
    pld_draw_poisson(drawn[2], pld_real(30), state);
    OK(pld_record_end(&graph));
    for (uint64_t seed = 40; seed < 52; seed += 3) {
        pld_replay(graph);
        pld_random_uniform(wanted, seed);
        expect_same(drawn[0], wanted);
        pld_random_normal(wanted, seed + 1);
        expect_same(drawn[1], wanted);
        pld_random_poisson(wanted, pld_real(30), seed + 2);
        expect_same(drawn[2], wanted);
    }
    pld_graph_free(graph);
    pld_draw_normal(drawn[0], state);
    pld_random_normal(wanted, 52);
    expect_same(drawn[0], wanted);
    EXPECT_SCALAR(state, 53);
    REFUSED(pld_draw_uniform(wanted, pld_scalar(PLD_I32)), "state");
    REFUSED(pld_draw_uniform(wanted, pld_int(1)), "state");
}
END_TEST

void add_random_tests(Suite *suite) {
    add_test_in(suite, each_draw_takes_the_next_seed,
                "one-tile two-memories gpu-one-tile gpu-uneven-tiles ranks-uneven-tiles");
    add_test_in(suite, philox_gives_its_known_answers, "large-tiles gpu-one-tile ranks");
    add_test_in(suite, uniform_and_normal_numbers_follow_their_laws, "one-tile gpu-one-tile");
    add_test_in(suite, counts_follow_poissons_law, "one-tile gpu-one-tile");
    add_test_in(suite, means_broadcast,
                "one-tile uneven-tiles gpu-uneven-tiles ranks-uneven-tiles");
    add_test_in(suite, bad_means_fail_and_lose_nothing, "one-tile gpu-one-tile");
}
