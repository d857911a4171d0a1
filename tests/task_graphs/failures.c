/* A failure marks the part that was to be written, and no more. */
#include "base/fault.h"
#include "tests/task_graphs/task_graphs.h"

START_TEST(a_failure_marks_only_its_own_block) {
    if (!start_runtime(setting_at(_i))) return;
    const pld_array matrix = pld_matrix(PLD_F64, SIDE, SIDE, PLD_ROW_MAJOR);
    pld_copy(matrix, pld_int(1));
    FAILS(run_on(refuse, UPDATES(quarter(matrix, 1)), 7), PLD_E_VALUE, "pivot 7 is 0");
    DONE(run_on(add_argument, UPDATES(quarter(matrix, 0)), 1));
    FAILS(pld_add(quarter(matrix, 3), quarter(matrix, 3), quarter(matrix, 1)), PLD_E_VALUE,
          "pivot 7");

    const pld_array total = pld_scalar(PLD_F64);
    FAILS(pld_reduce(total, PLD_SUM, PLD_ALL, matrix), PLD_E_VALUE, "pivot 7");
    EXPECT(sum_of(pld_block(matrix, 0, SIDE, 0, HALF)) == 3 * HALF * HALF);
    DONE(pld_copy(quarter(matrix, 3), pld_int(0)));
    FAILS(pld_reduce(total, PLD_SUM, PLD_ALL, matrix), PLD_E_VALUE, "pivot 7");
    for (int64_t row = 0; row < HALF; row++) pld_copy(pld_row(quarter(matrix, 1), row), pld_int(4));
    EXPECT(sum_of(matrix) == 7 * HALF * HALF);

    name_row("a built-in operation, and the free");
    const pld_array x = ramp(SIDE), indices = pld_vector(PLD_I64, HALF);
    pld_copy(indices, pld_int(SIDE));
    FAILS(pld_gather(pld_slice(x, 0, HALF), pld_slice(x, HALF, SIDE), indices), PLD_E_VALUE,
          "range");
    EXPECT_RAMP(pld_slice(x, HALF, SIDE), HALF, 1);
    run_on(refuse, UPDATES(quarter(matrix, 2)), 8);
    FAILS(pld_free(matrix), PLD_E_VALUE, "pivot 8");
}
END_TEST

START_TEST(many_failures_leave_no_failed_element_readable) {
    enum { LENGTH = 6000 };
    if (!start_runtime(setting_at(_i))) return;
    const pld_array x = ramp(LENGTH), copy = pld_like(x), bad = pld_scalar(PLD_F64);
    FAILS(run_on(refuse, UPDATES(bad), 1), PLD_E_VALUE, "pivot");
    for (int64_t i = 0; i < LENGTH; i += 2) pld_copy(pld_at(x, i), bad);
    double value;
    for (int64_t i = 0; i < LENGTH; i += 2)
        EXPECT_STATUS(pld_read_real(&value, pld_at(x, i)), PLD_E_VALUE);
    EXPECT(value_of(pld_at(x, 1)) == 1);
    OK(pld_recover(x));
    DONE(pld_copy(copy, x));
    EXPECT_RAMP(copy, 0, 1);
}
END_TEST

START_TEST(a_join_that_cannot_fetch_a_cell_loses_nothing) {
    if (!start_runtime(setting_at(_i))) return;
    for (int reads_again = 0; reads_again < 2; reads_again++) {
        const pld_array x = ramp(SIDE), copy = pld_like(x);
        for (int64_t i = 0; i < 2; i++) {
            pld_use(pld_on_device((int)i));
            DONE(run_on(add_argument, UPDATES(pld_slice(x, i * HALF, (i + 1) * HALF)), 7));
        }
        pld_use(pld_on_device(0));
        fault_arm(FAULT_TRANSFER, 0, INT64_MAX);
        FAILS(pld_copy(copy, x), PLD_E_TRANSFER, "injected");
        EXPECT(fault_disarm(FAULT_TRANSFER));
        if (reads_again) EXPECT_RAMP(x, 7, 1);
        DONE(pld_free(x));
    }
}
END_TEST

static pld_status fail_in_callback(pld_status status, void *unused) {
    (void)status, (void)unused;
    return pld_fail(PLD_E_FILE, "no room for %s", "notes");
}

static pld_status think_better(const pld_tile *tile, const void *argument) {
    (void)tile;
    if (*(const int *)argument) return PLD_E_EXECUTION;
    pld_fail(PLD_E_VALUE, "a passing worry");
    return PLD_OK;
}

START_TEST(pld_fail_gives_its_text_only_to_its_own_task) {
    if (!start_runtime(setting_at(_i))) return;
    const pld_array x = ramp(1);
    pld_use(pld_cpus(1));
    DONE(run_on(think_better, UPDATES(x), 0));
    FAILS(run_on(think_better, UPDATES(x), 1), PLD_E_EXECUTION, "test");
    EXPECT(!strstr(pld_error(), "worry"));
    FAILS(pld_then(pld_all(0, NULL), fail_in_callback, NULL), PLD_E_FILE, "no room for notes");
}
END_TEST

void add_task_failure_tests(Suite *suite) {
    add_test_in(suite, a_failure_marks_only_its_own_block, EVERYWHERE);
    add_test_in(suite, many_failures_leave_no_failed_element_readable, "one-tile");
    add_test_in(suite, a_join_that_cannot_fetch_a_cell_loses_nothing, "three-memories");
    add_test_in(suite, pld_fail_gives_its_text_only_to_its_own_task, "one-tile");
}
