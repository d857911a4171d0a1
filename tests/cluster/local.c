/* The calls for programs that hold their data in slices. One process is a cluster of one rank. */
#include "tests/support/helpers.h"
#include "tests/support/ranks.h"

#include <stdlib.h>

/* Parts differ in length, and the one of `empty_rank` has none. */
static int64_t length_on(int rank, int empty_rank) {
    return rank == empty_rank ? 0 : 301 + 40 * rank;
}

static int64_t start_on(int rank, int empty_rank) {
    int64_t start = 0;
    for (int before = 0; before < rank; before++) start += length_on(before, empty_rank);
    return start;
}

static void expect_own_part(pld_array array, int64_t start, int64_t length) {
    int64_t owned = 0;
    for (int device = 0; device < pld_device_count(); device++) {
        const struct range range = owned_by(array, device);
        if (device_info(device).rank != pld_rank() || range.from == range.to) continue;
        EXPECT(range.from >= start && range.to <= start + length);
        owned += range.to - range.from;
    }
    EXPECT(owned == length && pld_spread_of(array) == PLD_BLOCK);
}

static void hand_over_and_back(int empty_rank) {
    const int64_t length = length_on(pld_rank(), empty_rank);
    const int64_t start = start_on(pld_rank(), empty_rank);
    const int64_t total = start_on(pld_rank_count(), empty_rank);
    const size_t bytes = (size_t)length * sizeof(double);
    double *part = allocate(length, sizeof *part);
    for (int64_t i = 0; i < length; i++) part[i] = (double)(start + i);

    bytes_moved();
    const pld_array x = pld_vector_from_local(PLD_F64, length, length ? part : NULL);
    OK(pld_check(x));
    EXPECT(pld_size(x) == total && pld_size(pld_local(x)) == length);
    expect_own_part(x, start, length);
    pld_add(x, x, x);
    OK(pld_read_local(part, bytes, pld_local(x)));
    for (int64_t i = 0; i < length; i++) {
        EXPECT(part[i] == (double)(2 * (start + i)));
        part[i] /= -2;
    }
    OK(pld_write_local(pld_local(x), part, bytes));
    OK(pld_sync());
    EXPECT(counted().bytes_sent_to_ranks == 0);
    EXPECT_RAMP(x, 0, -1);

    annotate_row("sorted, and read through a view");
    pld_sort(x, PLD_ASCENDING);
    const int64_t skipped = length ? 5 : 0;
    OK(pld_read_local(part, bytes - (size_t)skipped * sizeof *part,
                      pld_slice(x, start + skipped, start + length)));
    for (int64_t i = skipped; i < length; i++)
        EXPECT(part[i - skipped] == (double)(start + i - total + 1));
    free(part);
}

START_TEST(slices_are_handed_over_and_back) {
    if (!start_runtime(setting_at(_i))) return;
    for (int empty_rank = -1; empty_rank < pld_rank_count(); empty_rank++)
        if (begin_row("rank %d has nothing", empty_rank)) hand_over_and_back(empty_rank);
}
END_TEST

START_TEST(a_rank_owns_rows_of_a_matrix) {
    enum { ROWS = 50, COLUMNS = 3 };
    if (!start_runtime(setting_at(_i))) return;
    const pld_array matrix = pld_matrix(PLD_F64, ROWS, COLUMNS, PLD_ROW_MAJOR);
    IN_BLOCKS(matrix, NULL);
    const struct range rows = owned_by(matrix, peer_at(pld_rank()));
    const pld_array own = pld_local(matrix);
    EXPECT(pld_extent(own, 0) == rows.to - rows.from && pld_extent(own, 1) == COLUMNS);
    double values[ROWS * COLUMNS];
    for (int64_t i = 0; i < pld_size(own); i++) values[i] = (double)(rows.from * COLUMNS + i);
    OK(pld_write_local(own, values, (size_t)pld_size(own) * sizeof *values));
    EXPECT_RAMP(pld_flat(matrix), 0, 1);
}
END_TEST

/* Row r has the entries r and 1, out of order. */
static void hand_over_sparse_rows(int empty_rank) {
    enum { COLUMNS = 9 };
    const int64_t rows = length_on(pld_rank(), empty_rank),
                  start = start_on(pld_rank(), empty_rank);
    const int64_t total = start_on(pld_rank_count(), empty_rank);
    int64_t *starts = allocate(rows + 1, sizeof *starts);
    int64_t *columns = allocate(2 * rows, sizeof *columns);
    double *values = allocate(2 * rows, sizeof *values);
    for (int64_t row = 0; row < rows; row++) {
        starts[row + 1] = 2 * row + 2;
        columns[2 * row] = COLUMNS - 1;
        values[2 * row] = (double)(start + row);
        columns[2 * row + 1] = row % (COLUMNS - 1);
        values[2 * row + 1] = 1;
    }
    bytes_moved();
    const pld_array matrix = pld_sparse_from_local(PLD_F64, rows, COLUMNS, starts, columns, values);
    free(starts);
    free(columns);
    free(values);
    OK(pld_check(matrix));
    OK(pld_sync());
    EXPECT(counted().bytes_sent_to_ranks == 0);
    EXPECT(pld_extent(matrix, 0) == total && pld_size(pld_values(matrix)) == 2 * total);
    expect_own_part(matrix, start, rows);

    const pld_distribution changes[] = {{.kind = PLD_BLOCK},
                                        {.kind = PLD_COPY},
                                        {.kind = PLD_SINGLE, .device = pld_device_count() - 1}};
    for (int i = 0; i <= COUNT(changes); i++) {
        const pld_array sums = pld_vector(PLD_F64, total);
        pld_reduce(sums, PLD_SUM, PLD_EACH_ROW, matrix);
        EXPECT_RAMP(sums, 1, 1);
        EXPECT_RAMP(pld_strided(pld_values(matrix), 2), 1, 0);
        if (i < COUNT(changes)) DONE(pld_distribute(matrix, &changes[i]));
    }
}

START_TEST(sparse_rows_are_handed_over) {
    if (!start_runtime(setting_at(_i))) return;
    for (int empty_rank = -1; empty_rank < pld_rank_count(); empty_rank++)
        if (begin_row("rank %d has nothing", empty_rank)) hand_over_sparse_rows(empty_rank);
}
END_TEST

#define FAILS_ALL(call, name)                                   \
    (EXPECT_STATUS(call, PLD_E_ARGUMENT), EXPECT_MESSAGE(name), \
     EXPECT(same_on_all_ranks(pld_error())))

START_TEST(what_one_rank_gets_wrong_fails_all) {
    enum { LENGTH = 4 };
    if (!start_runtime(setting_at(_i))) return;
    const bool wrong = is_last_rank();
    double part[LENGTH] = {0};
    const int64_t starts[] = {0, 1}, column = 2, outside = 3;

    name_row("making arrays");
    const char *name = "pld_vector_from_local";
    FAILS_ALL(pld_check(pld_vector_from_local(PLD_F64, wrong ? -1 : LENGTH, part)), name);
    FAILS_ALL(pld_check(pld_vector_from_local(PLD_F64, LENGTH, wrong ? NULL : part)), name);
    FAILS_ALL(
        pld_check(pld_sparse_from_local(PLD_F64, 1, 3, starts, wrong ? &outside : &column, part)),
        "pld_sparse_from_local");

    name_row("reading and writing");
    for (int i = 0; i < LENGTH; i++) part[i] = pld_rank() * LENGTH + i;
    const pld_array x = pld_vector_from_local(PLD_F64, LENGTH, part);
    FAILS_ALL(pld_read_local(part, sizeof part - wrong, pld_local(x)), "pld_read_local");
    FAILS_ALL(pld_read_local(wrong ? NULL : part, sizeof part, pld_local(x)), "pld_read_local");
    part[0] = -1;
    FAILS_ALL(pld_write_local(pld_local(x), part, sizeof part + wrong), "pld_write_local");
    OK(pld_recover(x));
    EXPECT_RAMP(x, 0, 1);
    if (pld_rank_count() == 1) return;

    name_row("another rank's part");
    const pld_array view = wrong ? pld_slice(x, 0, LENGTH) : pld_local(x);
    FAILS_ALL(pld_read_local(part, sizeof part, view), "pld_read_local");
    EXPECT_RAMP(x, 0, 1);

    name_row("the type is not a rank's own to choose");
    FAILS_ALL(pld_check(pld_vector_from_local(wrong ? PLD_I64 : PLD_F64, LENGTH, part)),
              "different");
    stop_runtime_unchecked();
}
END_TEST

static void expect_sum_to_fail(pld_array matrix, const char *place) {
    EXPECT_STATUS(pld_check(matrix), PLD_E_VALUE);
    EXPECT_MESSAGE(place);
    EXPECT(same_on_all_ranks(pld_error()));
}

START_TEST(repeated_integers_are_right_or_fail) {
    static const struct {
        int64_t terms[3], sum; /* 0: too large */
        pld_type type;
    } rows[] = {{{INT32_MAX, 1, 0}, 0, PLD_I32},
                {{INT32_MIN, 0, -1}, 0, PLD_I32},
                {{INT32_MAX, INT32_MAX, 3}, 0, PLD_I32},
                {{INT32_MAX, 1, -1}, INT32_MAX, PLD_I32},
                {{INT32_MAX, 1, 0}, INT32_MAX + 1LL, PLD_I64},
                {{INT64_MAX, 1, 0}, 0, PLD_I64},
                {{INT64_MIN, INT64_MIN, -1}, 0, PLD_I64},
                {{INT64_MIN, -7, 7}, INT64_MIN, PLD_I64}};
    if (!start_runtime(setting_at(_i))) return;
    const int64_t starts[] = {0, 0, 3}, no_entries[] = {0, 0, 0};
    const int64_t row_indices[] = {1, 1, 1}, columns[] = {2, 2, 2};
    for (int i = 0; i < COUNT(rows); i++) {
        name_row("sum %d", i);
        const pld_type type = rows[i].type;
        const int64_t *terms = rows[i].terms;
        const int32_t narrow[] = {(int32_t)terms[0], (int32_t)terms[1], (int32_t)terms[2]};
        const void *values = type == PLD_I32 ? (const void *)narrow : terms;
        const pld_array made[] = {
            pld_sparse(type, 2, 3, starts, columns, values),
            pld_sparse_from_triplets(type, 2, 3, 3, row_indices, columns, values),
            pld_sparse_from_local(type, 2, 3, is_last_rank() ? starts : no_entries, columns,
                                  values)};
        for (int k = 0; k < COUNT(made); k++) {
            int64_t sum = 0;
            if (rows[i].sum)
                OK(pld_read_int(&sum, pld_at(pld_values(made[k]), 0)));
            else
                expect_sum_to_fail(made[k], "row 1, column 2");
            EXPECT(sum == rows[i].sum);
        }
    }
}
END_TEST

void add_local_tests(Suite *suite) {
    const char *const settings = "one-tile ranks ranks-uneven-tiles gpu-ranks";
    add_test_in(suite, slices_are_handed_over_and_back, settings);
    add_test_in(suite, a_rank_owns_rows_of_a_matrix, settings);
    add_test_in(suite, sparse_rows_are_handed_over, settings);
    add_test_in(suite, what_one_rank_gets_wrong_fails_all, "one-tile ranks");
    add_test_in(suite, repeated_integers_are_right_or_fail, "one-tile ranks");
}
