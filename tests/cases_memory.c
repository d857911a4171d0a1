/* The edge cases of size: too little memory for a sort, and positions past 2^31. */
#include "tests/cases.h"
#include "tests/suites.h"

#include <stdlib.h>
#include <string.h>

static void sort_or_leave_intact(int64_t bytes) {
    uint64_t random = row_seed();
    int64_t count = bytes / (int64_t)sizeof(int64_t);
    void *keys = random_elements(PLD_I64, count, DATA_SPREAD, &random);
    pld_array x = pld_vector(PLD_I64, count);
    pld_use(pld_cpus(0));
    OK(pld_write(x, keys, (size_t)bytes));

    pld_use(pld_gpus(0));
    pld_status status = pld_wait(pld_sort(x, PLD_ASCENDING));
    if (status != PLD_OK) {
        EXPECT_STATUS(status, PLD_E_MEMORY);
        EXPECT_MESSAGE("pld_sort");
        OK(pld_recover(x));
        void *left = case_read(x);
        EXPECT(memcmp(left, keys, (size_t)bytes) == 0);
        free(left);

        /* Left to itself, the library has the CPUs to turn to. */
        pld_use(pld_anywhere());
        DONE(pld_sort(x, PLD_ASCENDING));
    }
    case_expect_sorted(x, PLD_ASCENDING, keys);
    DONE(pld_free(x));
    free(keys);
}

START_TEST(a_sort_without_room_loses_nothing) {
    const struct setting *setting = setting_at(_i);
    if (!start_runtime(setting)) return;
    if (begin_row("room for the keys, not for the workspace"))
        sort_or_leave_intact(setting->device_bytes / 3 * 2);
    if (begin_row("no room for the keys")) sort_or_leave_intact(setting->device_bytes / 3 * 4);
}
END_TEST

START_TEST(positions_past_2_to_the_31) {
    if (!test_option("PLEIAD_TEST_LARGE")) {
        skip_test("positions past 2^31 take over 8 GiB; PLEIAD_TEST_LARGE=1 tests them");
        return;
    }
    if (!start_runtime(setting_at(_i))) return;
    pld_use(placement_at(0).place);
    const int64_t rows = (1 << 16) + 1, columns = 1 << 15, size = rows * columns;
    const int64_t high = size - 5, low = (int64_t)1 << 31;
    pld_array m = pld_matrix(PLD_I32, rows, columns, PLD_ROW_MAJOR), x = pld_flat(m);
    pld_array result = pld_scalar(PLD_I64), sums = pld_vector(PLD_I64, rows);
    pld_array narrow = pld_scalar(PLD_I32);

    name_row("elementwise");
    pld_copy(x, pld_int(1));
    pld_add(m, m, m);
    case_set(x, high, 9);
    case_set(x, low, -4);
    EXPECT_PLANTED(pld_slice(x, low - 100, low + 100), 100, 2, -4);
    EXPECT_PLANTED(pld_column(m, columns - 5), rows - 1, 2, 9);

    name_row("reductions");
    pld_reduce(result, PLD_SUM, PLD_ALL, x);
    EXPECT_SCALAR(result, (number)(2 * size + 1));
    pld_reduce(sums, PLD_SUM, PLD_EACH_ROW, m);
    EXPECT_PLANTED(sums, rows - 1, (number)(2 * columns), (number)(2 * columns + 1));
    pld_argmax(result, PLD_ALL, x);
    EXPECT_SCALAR(result, (number)high);
    pld_argmin(result, PLD_ALL, m);
    EXPECT_SCALAR(result, (number)low);
    EXPECT_STATUS(pld_wait(pld_argmax(narrow, PLD_ALL, x)), PLD_E_ARGUMENT);

    name_row("sorting a range");
    pld_sort(pld_slice(x, low - 100, size), PLD_ASCENDING);
    EXPECT_PLANTED(pld_slice(x, low - 200, size - 1), 100, 2, -4);
    EXPECT_SCALAR(pld_at(x, size - 1), 9);

    name_row("pld_index, which saturates");
    pld_copy(x, pld_index(0));
    EXPECT_PLANTED(pld_slice(x, low - 2, size), 0, INT32_MAX, INT32_MAX - 1);
}
END_TEST

void add_memory_case_tests(Suite *suite) {
    add_test_in(suite, a_sort_without_room_loses_nothing, "gpu-small-memory");
    add_test_in(suite, positions_past_2_to_the_31, "one-tile gpu-one-tile");
}
