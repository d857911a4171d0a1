/* Users' task graphs: parts of one array side by side, failures by part, priorities, pld_after,
 * scratch, and where tasks go. */
#include "array/view.h"
#include "base/fault.h"
#include "tests/ops/codelets.h"
#include "tests/support/helpers.h"
#include "tests/support/ranks.h"

#include <limits.h>
#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#define TILINGS "one-tile uneven-tiles"
#define EVERYWHERE TILINGS " three-memories gpu-one-tile gpus ranks"
#define READS(view) ((pld_operand){view, PLD_READ, .whole = true})
#define UPDATES(view) ((pld_operand){view, PLD_READ_WRITE, .whole = true})

enum { SIDE = 40, HALF = SIDE / 2 };

static pld_future run_on(pld_status (*cpu)(const pld_tile *, const void *), pld_operand operand,
                         int argument) {
    return pld_task(&(pld_codelet){.name = "test", .cpu = cpu}, 1, &operand, &argument,
                    sizeof argument);
}

static pld_status add_argument(const pld_tile *tile, const void *argument) {
    for (int64_t r = 0; r < tile->rows; r++)
        for (int64_t c = 0; c < tile->columns; c++) *real_in(tile, r, c) += *(const int *)argument;
    return PLD_OK;
}

static pld_status refuse(const pld_tile *tile, const void *argument) {
    (void)tile;
    return pld_fail(PLD_E_VALUE, "pivot %d is 0", *(const int *)argument);
}

static double sum_of(pld_array array) {
    const pld_array total = pld_scalar(PLD_F64);
    pld_reduce(total, PLD_SUM, PLD_ALL, array);
    const double sum = value_of(total);
    pld_free(total);
    return sum;
}

static pld_array quarter(pld_array matrix, int64_t index) {
    const int64_t row = index / 2 * HALF, column = index % 2 * HALF;
    return pld_block(matrix, row, row + HALF, column, column + HALF);
}

static const struct tile *first_tile_of(pld_array array) {
    const struct view view = view_of(array);
    return table_find(view.slot, view.generation)->grid.tiles[0];
}

static bool is_in_cells(pld_array array) { return first_tile_of(array)->cells != NULL; }

/* ---- Side by side. A test that fails here hangs, since the first task ends only after the others.
 */

static atomic_int stuck_count;
static atomic_bool may_end;

static pld_status stay_stuck(const pld_tile *tiles, const void *argument) {
    (void)tiles, (void)argument;
    stuck_count++;
    while (!may_end) usleep(100);
    return PLD_OK;
}

static pld_future get_stuck(pld_operand operand) {
    may_end = false;
    const int before = stuck_count;
    const pld_future future = run_on(stay_stuck, operand, 0);
    while (stuck_count == before) usleep(100);
    return future;
}

static bool start_with_cores(const struct setting *setting) {
    if (!start_runtime(setting)) return false;
    if (starpu_cpu_worker_get_count() > 1) return true;
    skip_test("there is one CPU worker");
    return false;
}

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

/* ---- Runs of codelets, which are ordered by leases */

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

/* ---- Failures */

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

/* ---- Priorities */

static int order[8], order_count;

static pld_status note_order(const pld_tile *tile, const void *argument) {
    (void)tile;
    order[order_count++] = *(const int *)argument;
    return PLD_OK;
}

START_TEST(ready_tasks_go_by_priority_and_then_by_age) {
    static const int priorities[] = {0, INT_MIN, 3, -1, INT_MAX, 0, 3, 1};
    static const int expected[] = {4, 2, 6, 7, 0, 5, 3, 1};
    OK(pld_init(&(pld_config){.cpus = 1, .gpus = PLD_NONE}));
    for (int threads = 0; threads < 2; threads++) {
        name_row("pld_cpus(%d)", threads);
        pld_use(pld_cpus(threads));
        order_count = 0;
        get_stuck(UPDATES(pld_scalar(PLD_F64)));
        for (int i = 0; i < COUNT(priorities); i++) {
            EXPECT(pld_use_priority(priorities[i]) == (i ? priorities[i - 1] : 0));
            run_on(note_order, UPDATES(pld_scalar(PLD_F64)), i);
        }
        pld_use_priority(0);
        may_end = true;
        OK(pld_sync());
        EXPECT(order_count == COUNT(expected) && !memcmp(order, expected, sizeof expected));
    }
    OK(pld_shutdown());
}
END_TEST

/* ---- pld_after */

START_TEST(work_after_a_future_waits_for_it) {
    if (!start_runtime(setting_at(_i))) return;
    const pld_array x = ramp(300), unused = pld_vector(PLD_F64, 4);
    struct gate gate;
    close_gate(&gate);
    const pld_future first = behind(&gate), after = pld_after(pld_slice(x, 0, 100), first);
    pld_after(unused, first);
    const pld_future waits = pld_all(2, (pld_future[]){pld_negate(unused, unused), after});
    const pld_future reads = pld_add(pld_at(x, 299), pld_at(x, 299), pld_at(x, 0));
    OK(pld_wait_for(pld_add(pld_at(x, 100), pld_at(x, 100), pld_int(0)), 200));
    if (pld_rank() == 0) {
        EXPECT_STATUS(pld_wait_for(waits, 0.02), PLD_E_TIMEOUT);
        EXPECT(!pld_ready(reads));
    }
    open_gate(&gate);
    DONE(waits);
    EXPECT_RAMP(x, 0, 1);
    DONE(pld_after(x, first));
    REFUSED(pld_after(pld_int(1), first), "constant");
}
END_TEST

START_TEST(work_after_a_failure_fails_with_its_cause) {
    if (!start_runtime(setting_at(_i))) return;
    const pld_array x = ramp(300), bad = ramp(1), out = pld_like(x);
    ON_DEVICE(bad, pld_device_count() - 1);
    ON_DEVICE(out, 0);
    IN_BLOCKS(x, NULL);
    DONE(pld_copy(out, x));
    const pld_future after = pld_after(x, run_on(refuse, UPDATES(bad), 3));
    FAILS(pld_copy(out, x), PLD_E_VALUE, "pivot 3");
    FAILS(pld_negate(pld_at(out, 0), pld_at(x, 0)), PLD_E_VALUE, "pivot 3");
    FAILS(after, PLD_E_VALUE, "pivot 3");
    OK(pld_recover(x));
    EXPECT_RAMP(x, 0, 1);
}
END_TEST

static pld_status submit_late(pld_status status, void *array) {
    while (!may_end) usleep(100);
    return status ? status : pld_wait(pld_copy(*(pld_array *)array, pld_int(2)));
}

/* So many would be held back by the throttle, which would then keep the callback's call out. */
START_TEST(a_callback_can_submit_while_much_waits_for_it) {
    enum { MANY = 30000 };
    if (!start_runtime(setting_at(_i))) return;
    pld_array x = ramp(1), other = ramp(1);
    pld_after(x, pld_then(pld_all(0, NULL), submit_late, &other));
    for (int i = 0; i < MANY; i++) run_on(add_argument, UPDATES(x), 1);
    may_end = true;
    EXPECT_RAMP(x, MANY, 0);
    EXPECT_RAMP(other, 2, 0);
}
END_TEST

/* ---- Scratch */

static pld_status use_scratch(const pld_tile *tiles, const void *count) {
    const pld_tile *scratch = &tiles[*(const int *)count];
    if ((uintptr_t)scratch->data % 256) return pld_fail(PLD_E_VALUE, "it is not aligned");
    memset(scratch->data, 1, (size_t)scratch->rows);
    for (int64_t i = 0; i < scratch->rows && *(const int *)count; i++)
        *real_in(tiles, 0, 0) += ((const char *)scratch->data)[i];
    return PLD_OK;
}

START_TEST(a_task_gets_its_own_scratch) {
    if (!start_runtime(setting_at(_i))) return;
    static const int64_t sizes[] = {1, 1 << 20, 3000001};
    const pld_array x = pld_vector(PLD_F64, 4);
    pld_codelet codelet = {.name = "scratchy", .cpu = use_scratch};
    for (int i = 0; i < 4 * COUNT(sizes); i++) {
        codelet.scratch_bytes = sizes[i / 4];
        pld_task(&codelet, 1, &UPDATES(pld_at(x, i % 4)), &(int){1}, sizeof(int));
    }
    EXPECT_RAMP(x, 1 + (1 << 20) + 3000001, 0);
    DONE(pld_task(&codelet, 0, NULL, &(int){0}, sizeof(int)));
    codelet.scratch_bytes = -1;
    REFUSED(pld_task(&codelet, 0, NULL, NULL, 0), "scratch_bytes");
    codelet.scratch_bytes = (int64_t)1 << 50;
    EXPECT_STATUS(pld_wait(pld_task(&codelet, 0, NULL, &(int){0}, sizeof(int))), PLD_E_MEMORY);
}
END_TEST

/* ---- Where tasks go, and what moves */

static atomic_int own_count;

static pld_status count_and_add(const pld_tile *tiles, const void *unused) {
    (void)unused;
    own_count++;
    *real_in(tiles, 0, 0) += *real_in(&tiles[1], tiles[1].rows - 1, 0);
    return PLD_OK;
}

static pld_future add_last(pld_array out, pld_array in) {
    return pld_task(&(pld_codelet){.cpu = count_and_add}, 2,
                    (pld_operand[]){UPDATES(out), READS(in)}, NULL, 0);
}

START_TEST(a_piece_crosses_once_until_it_is_written) {
    enum { LENGTH = 1000, PART = 100, BYTES = PART * sizeof(double) };
    if (!start_runtime(setting_at(_i))) return;
    const pld_array far = ramp(LENGTH), out = ramp(1), part = pld_slice(far, 0, PART);
    ON_DEVICE(far, pld_device_count() - 1);
    ON_DEVICE(out, pld_gpu_count());
    pld_copy(far, pld_index(0));
    bytes_moved();
    for (int i = 0; i < 50; i++) add_last(out, part);
    EXPECT(bytes_moved() == BYTES);

    name_row("another part is written");
    pld_negate(pld_slice(far, PART, 2L * PART), pld_slice(far, PART, 2L * PART));
    add_last(out, part);
    EXPECT(bytes_moved() == 0);
    name_row("the part is written");
    pld_copy(pld_at(far, PART - 1), pld_int(1000));
    for (int i = 0; i < 2; i++) add_last(out, part);
    EXPECT(bytes_moved() == BYTES);
    EXPECT_RAMP(out, 51 * (PART - 1) + 2000, 0);
}
END_TEST

START_TEST(tasks_on_arrays_of_their_own_spread_over_the_ranks) {
    enum { ARRAYS = 12, STEPS = 4 };
    if (!start_runtime(setting_at(_i))) return;
    for (int64_t length = 10; length < 100000; length *= 2000) {
        name_row("%lld elements", (long long)length);
        pld_array arrays[ARRAYS];
        const pld_array term = ramp(3);
        for (int i = 0; i < ARRAYS; i++) arrays[i] = ramp(length);
        own_count = 0;
        for (int i = 0; i < ARRAYS * STEPS; i++) add_last(arrays[i % ARRAYS], term);
        OK(pld_sync());
        EXPECT(own_count >= ARRAYS * (STEPS - 1) / pld_rank_count());
        EXPECT(sum_over_ranks(own_count) == (int64_t)ARRAYS * STEPS);
        for (int i = 0; i < ARRAYS; i++) EXPECT(value_of(pld_at(arrays[i], 0)) == 2 * STEPS);
    }
}
END_TEST

static pld_status nap(const pld_tile *tiles, const void *microseconds) {
    usleep((useconds_t) * (const int *)microseconds);
    *real_in(tiles, 0, 0) += 1;
    return PLD_OK;
}

static pld_status nap_on_gpu(const pld_tile *tiles, const void *microseconds, void *stream) {
    (void)tiles, (void)stream;
    usleep((useconds_t)((const int *)microseconds)[1]);
    return PLD_OK;
}

/* Each counts the times that it ran on a CPU. */
START_TEST(a_codelet_goes_where_it_has_been_quicker) {
    enum { RUNS = 40 };
    if (!start_runtime(setting_at(_i))) return;
    static const pld_codelet codelets[] = {{"for CPUs", nap, .cuda = nap_on_gpu},
                                           {"for GPUs", nap, .cuda = nap_on_gpu}};
    static const int microseconds[][2] = {{0, 50000}, {50000, 0}};
    const pld_array counts[] = {ramp(1), ramp(1)};
    for (int i = 0; i < 2 * RUNS; i++)
        DONE(pld_task(&codelets[i % 2], 1, &UPDATES(counts[i % 2]), microseconds[i % 2],
                      sizeof *microseconds));
    EXPECT(value_of(pld_at(counts[0], 0)) >= RUNS - 4 && value_of(pld_at(counts[1], 0)) <= 4);
}
END_TEST

void add_task_graph_tests(Suite *suite) {
    add_test_in(suite, work_on_other_blocks_passes_a_long_task, TILINGS " gpu-one-tile");
    add_test_in(suite, a_held_up_operation_holds_up_no_other_slice, "one-tile");
    add_test_in(suite, a_codelet_over_a_large_array_uses_several_cores, "one-tile");
    add_test_in(suite, an_operation_on_all_joins_the_cells, "one-tile");
    add_test_in(suite, a_replay_reaches_across_cells, EVERYWHERE);
    add_test_in(suite, a_run_that_ends_in_a_long_read_holds_up_only_writers,
                "one-tile gpu-one-tile");
    add_test_in(suite, a_failure_in_a_run_reaches_what_follows, "one-tile");
    add_test_in(suite, runs_keep_their_order_among_other_calls, "one-tile gpu-one-tile ranks");
    add_test_in(suite, a_failure_marks_only_its_own_block, EVERYWHERE);
    add_test_in(suite, many_failures_leave_no_failed_element_readable, "one-tile");
    add_test_in(suite, a_join_that_cannot_fetch_a_cell_loses_nothing, "three-memories");
    add_test_in(suite, pld_fail_gives_its_text_only_to_its_own_task, "one-tile");
    add_test(suite, ready_tasks_go_by_priority_and_then_by_age);
    add_test_in(suite, work_after_a_future_waits_for_it, EVERYWHERE);
    add_test_in(suite, work_after_a_failure_fails_with_its_cause, EVERYWHERE);
    add_test_in(suite, a_callback_can_submit_while_much_waits_for_it, "one-tile");
    add_test_in(suite, a_task_gets_its_own_scratch, "one-tile ranks");
    add_test_in(suite, a_piece_crosses_once_until_it_is_written, "three-memories ranks");
    add_test_in(suite, tasks_on_arrays_of_their_own_spread_over_the_ranks, "ranks");
    add_test_in(suite, a_codelet_goes_where_it_has_been_quicker, "gpu-one-tile");
}
