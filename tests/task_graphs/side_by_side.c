/* Work on different parts of one array does not take turns. */
#include "tests/task_graphs/task_graphs.h"

#include <unistd.h>

static bool is_in_cells(pld_array array) { return first_tile_of(array)->cells != NULL; }

static void pass_a_stuck_task(pld_array matrix, pld_access access) {
    DONE(pld_copy(matrix, pld_int(1)));
    const pld_future stuck = get_stuck((pld_operand){quarter(matrix, 0), access, .whole = true});
    DONE(pld_add(quarter(matrix, 2), quarter(matrix, 2), quarter(matrix, 3)));
    DONE(run_on(add_argument, UPDATES(quarter(matrix, 1)), 2));
    EXPECT(sum_of(pld_block(matrix, 0, SIDE, HALF, SIDE)) == 4 * HALF * HALF);
    const pld_future behind_it = pld_negate(pld_row(matrix, 0), pld_row(matrix, 0));
    EXPECT_STATUS(pld_wait_for(behind_it, 0.01), PLD_E_TIMEOUT);
    may_end = true;
    DONE(stuck);
    EXPECT(sum_of(matrix) == 7 * HALF * HALF - 8 * HALF);
}

START_TEST(work_on_other_blocks_passes_a_long_task) {
    if (!start_with_cores(setting_at(_i))) return;
    static double memory[SIDE][SIDE + 3];
    const pld_array matrices[] = {
        pld_matrix(PLD_F64, SIDE, SIDE, PLD_ROW_MAJOR),
        pld_matrix(PLD_F64, SIDE, SIDE, PLD_COLUMN_MAJOR),
        pld_wrap_matrix(PLD_F64, SIDE, SIDE, PLD_ROW_MAJOR, SIDE + 3, memory)};
    for (int i = 0; i < COUNT(matrices); i++) {
        name_row("matrix %d", i);
        pass_a_stuck_task(matrices[i], PLD_READ_WRITE);
        if (!current_setting()->tile_bytes) pass_a_stuck_task(matrices[i], PLD_READ);
    }
    run_on(add_argument, UPDATES(quarter(matrices[2], 3)), 5);
    DONE(pld_free(matrices[2]));
    EXPECT(memory[SIDE - 1][SIDE - 1] == 6 && memory[0][0] == -1 && memory[1][SIDE] == 0);
}
END_TEST

START_TEST(a_held_up_operation_holds_up_no_other_slice) {
    if (!start_runtime(setting_at(_i))) return;
    const pld_array x = ramp(8);
    struct gate gate;
    close_gate(&gate);
    const pld_future held = pld_add(pld_slice(x, 0, 4), pld_slice(x, 0, 4), gate.array);
    OK(pld_wait_for(pld_negate(pld_slice(x, 4, 8), pld_slice(x, 4, 8)), 200));
    EXPECT(!pld_ready(held));
    open_gate(&gate);
    EXPECT_RAMP(pld_slice(x, 4, 8), -4, -1);
}
END_TEST

static pld_status meet_another(const pld_tile *tile, const void *argument) {
    stuck_count++;
    while (stuck_count < 2) usleep(100);
    return add_argument(tile, argument);
}

START_TEST(a_codelet_over_a_large_array_uses_several_cores) {
    if (!start_with_cores(setting_at(_i))) return;
    const pld_array x = ramp(1000003);
    DONE(run_on(meet_another, (pld_operand){x, .access = PLD_READ_WRITE}, 5));
    EXPECT_RAMP(x, 5, 1);
    stuck_count = 2;
    pld_use(pld_cpus(1));
    DONE(run_on(meet_another, (pld_operand){x, .access = PLD_READ_WRITE}, 5));
    EXPECT(stuck_count == 3);
}
END_TEST

START_TEST(an_operation_on_all_joins_the_cells) {
    enum { SLICES = 3000 };
    if (!start_runtime(setting_at(_i))) return;
    const pld_array x = pld_vector(PLD_F64, SLICES);
    for (int i = 0; i < SLICES; i++) {
        const int at = i * 7 % SLICES;
        run_on(add_argument, UPDATES(pld_slice(x, at, at + 1)), at);
    }
    EXPECT(is_in_cells(x));
    DONE(pld_add(x, x, x));
    EXPECT(!is_in_cells(x));
    const int64_t before = own_kernels();
    DONE(pld_add(x, x, pld_int(1)));
    EXPECT(own_kernels() == before + 1);
    EXPECT_RAMP(x, 1, 2);

    name_row("a few cells stay while they are used");
    for (int i = 0; i < 100; i++) {
        if (i < 50) run_on(add_argument, UPDATES(pld_slice(x, 0, 1)), 0);
        pld_negate(x, x);
        EXPECT(i >= 50 || is_in_cells(x));
    }
    EXPECT(!is_in_cells(x));
    EXPECT_RAMP(x, 1, 2);
}
END_TEST

START_TEST(a_replay_reaches_across_cells) {
    if (!start_runtime(setting_at(_i))) return;
    const pld_array x = ramp(SIDE), y = pld_like(x);
    pld_graph *graph;
    OK(pld_record_begin());
    pld_add(y, x, x);
    OK(pld_record_end(&graph));
    for (int round = 1; round <= 3; round++) {
        for (int64_t i = 0; i < SIDE; i += 4) {
            run_on(add_argument, UPDATES(pld_slice(x, i, i + 4)), 1);
            run_on(add_argument, UPDATES(pld_slice(y, i, i + 4)), 1);
        }
        pld_replay(graph);
        EXPECT_RAMP(y, 2 * round, 2);
    }
    pld_graph_free(graph);
}
END_TEST

void add_side_by_side_tests(Suite *suite) {
    add_test_in(suite, work_on_other_blocks_passes_a_long_task, TILINGS " gpu-one-tile");
    add_test_in(suite, a_held_up_operation_holds_up_no_other_slice, "one-tile");
    add_test_in(suite, a_codelet_over_a_large_array_uses_several_cores, "one-tile");
    add_test_in(suite, an_operation_on_all_joins_the_cells, "one-tile");
    add_test_in(suite, a_replay_reaches_across_cells, EVERYWHERE);
}
