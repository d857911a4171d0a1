/* Runs of codelets, which are ordered by leases. */
#include "tests/task_graphs/task_graphs.h"

#include <math.h>
#include <stdlib.h>

static void begin_a_run(pld_array x) {
    for (int i = 0; i < 5; i++) run_on(add_argument, UPDATES(x), 1);
    EXPECT(first_tile_of(x)->lease != NULL);
}

START_TEST(a_run_that_ends_in_a_long_read_holds_up_only_writers) {
    if (!start_with_cores(setting_at(_i))) return;
    const pld_array x = ramp(8);
    begin_a_run(x);
    const pld_future stuck = get_stuck(READS(x));
    EXPECT_RAMP(x, 5, 1);
    const pld_future behind_it = pld_negate(x, x);
    EXPECT_STATUS(pld_wait_for(behind_it, 0.01), PLD_E_TIMEOUT);
    may_end = true;
    DONE(stuck);
    EXPECT_RAMP(x, -5, -1);
}
END_TEST

START_TEST(a_failure_in_a_run_reaches_what_follows) {
    if (!start_runtime(setting_at(_i))) return;
    const pld_array x = ramp(8);
    begin_a_run(x);
    run_on(refuse, UPDATES(x), 3);
    EXPECT_STATUS(pld_wait(run_on(add_argument, UPDATES(x), 1)), PLD_E_VALUE);
    EXPECT_STATUS(pld_wait(pld_negate(x, x)), PLD_E_VALUE);
    DONE(pld_copy(x, pld_int(2)));
    begin_a_run(x);
    EXPECT_RAMP(x, 7, 0);
}
END_TEST

static double mixed(double own, double a, double b) { return fmod(3 * own + 5 * a + b + 1, 1009); }

static pld_status mix(const pld_tile *tiles, const void *unused) {
    (void)unused;
    *real_in(tiles, 0, 0) =
        mixed(*real_in(tiles, 0, 0), *real_in(&tiles[1], 0, 0), *real_in(&tiles[2], 0, 0));
    return PLD_OK;
}

/* Half of the numbers are slices of one array. */
START_TEST(runs_keep_their_order_among_other_calls) {
    enum { NUMBERS = 12, STEPS = 20000 };
    if (!start_runtime(setting_at(_i))) return;
    const pld_array all = pld_vector(PLD_F64, NUMBERS / 2);
    pld_array numbers[NUMBERS];
    double expected[NUMBERS] = {0};
    for (int i = 0; i < NUMBERS; i++)
        numbers[i] = i % 2 ? pld_vector(PLD_F64, 1) : pld_slice(all, i / 2, i / 2 + 1);
    unsigned seed = 1;
    for (int step = 0; step < STEPS; step++) {
        const int out = rand_r(&seed) % NUMBERS, a = rand_r(&seed) % NUMBERS;
        const int b = rand_r(&seed) % NUMBERS, kind = rand_r(&seed) % 100;
        if (kind == 0) {
            EXPECT(sum_of(numbers[a]) == expected[a]);
        } else if (kind == 1) {
            pld_maximum(numbers[out], numbers[a], numbers[b]);
            expected[out] = fmax(expected[a], expected[b]);
        } else if (a != out && b != out) {
            const pld_operand operands[] = {UPDATES(numbers[out]), READS(numbers[a]),
                                            READS(numbers[b])};
            pld_task(&(pld_codelet){.name = "mix", .cpu = mix}, 3, operands, NULL, 0);
            expected[out] = mixed(expected[out], expected[a], expected[b]);
        }
    }
    for (int i = 0; i < NUMBERS; i++) EXPECT(sum_of(numbers[i]) == expected[i]);
}
END_TEST

void add_lease_tests(Suite *suite) {
    add_test_in(suite, a_run_that_ends_in_a_long_read_holds_up_only_writers,
                "one-tile gpu-one-tile");
    add_test_in(suite, a_failure_in_a_run_reaches_what_follows, "one-tile");
    add_test_in(suite, runs_keep_their_order_among_other_calls, "one-tile gpu-one-tile ranks");
}
