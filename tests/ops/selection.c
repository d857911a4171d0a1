/* pld_compact and pld_gather, where the harness does not reach. */
#include "tests/ops/selection.h"
#include "tests/support/ranks.h"

#include <stdio.h>

#define EVERY_KIND "one-tile uneven-tiles two-memories gpu-one-tile gpus-uneven-tiles ranks"

/* PLD_I64 indices first + step * i. */
static pld_array stepping(int64_t length, int64_t first, int64_t step) {
    const pld_array indices = pld_vector(PLD_I64, length);
    pld_multiply(indices, pld_index(0), pld_int(step));
    DONE(pld_add(indices, indices, pld_int(first)));
    return indices;
}

/* Keeps every third element, from the first on. */
static pld_array thirds(int64_t length) {
    const pld_array keep = pld_vector(PLD_F32, length);
    DONE(pld_copy(pld_strided(keep, 3), pld_real(NAN)));
    return keep;
}

START_TEST(an_index_out_of_range_fails) {
    enum { LENGTH = 5000 };
    if (!start_placed(setting_at(_i))) return;
    const pld_array x = ramp(LENGTH);
    const int64_t strays[] = {-1, LENGTH, INT64_MIN, INT64_MAX, (int64_t)1 << 32};
    const int64_t spots[] = {0, 124, 125, LENGTH - 1, 2};
    for (int i = 0; i < COUNT(strays); i++) {
        const int64_t length = spots[i] == 2 ? 3 : LENGTH;
        name_row("%lld at %lld", (long long)strays[i], (long long)spots[i]);
        const pld_array indices = stepping(length, LENGTH - 1, -1), out = ramp(length);
        case_set(indices, spots[i], (number)strays[i]);
        case_set(indices, length - 1, (number)strays[i]);
        FAILS(pld_gather(out, x, indices), PLD_E_VALUE, "is out of range");
        if (!setting_at(_i)->tile_bytes && !runs_on_ranks()) {
            char text[64];
            snprintf(text, sizeof text, "position %lld ", (long long)spots[i]);
            EXPECT_MESSAGE(text);
            OK(pld_recover(out));
            EXPECT_RAMP(out, 0, 1);
        }
        pld_gather(out, x, stepping(length, LENGTH - 1, -1));
        EXPECT_RAMP(out, LENGTH - 1, -1);
    }
    name_row("nothing to gather from");
    FAILS(pld_gather(ramp(1), ramp(0), stepping(1, 0, 0)), PLD_E_VALUE, "position 0");
}
END_TEST

START_TEST(the_output_may_overlap_anything) {
    enum { LENGTH = 99999 };
    if (!start_placed(setting_at(_i))) return;
    const int64_t length = setting_at(_i)->tile_bytes ? LENGTH / 41 : LENGTH, kept = length / 3;
    const pld_array keep = thirds(length), count = pld_scalar(PLD_I32);
    for (int64_t shift = 0; shift <= 10; shift += 5) {
        name_row("compacting to %lld from 5", (long long)shift);
        const pld_array x = ramp(length + 10), out = pld_slice(x, shift, shift + length);
        pld_compact(out, count, pld_slice(x, 5, 5 + length), keep);
        EXPECT_SCALAR(count, (number)kept);
        EXPECT_RAMP(pld_slice(out, 0, kept), 5, 3);
        EXPECT_RAMP(pld_slice(out, kept, length), (double)(shift + kept), 1);
    }

    name_row("the count in what is compacted");
    const pld_array x = stepping(length, 0, 1), copy = pld_vector(PLD_F64, length - 1);
    pld_compact(x, pld_at(x, length - 1), x, x);
    pld_copy(copy, pld_slice(x, 0, length - 1));
    EXPECT_RAMP(copy, 1, 1);
    EXPECT_SCALAR(pld_at(x, length - 1), (number)(length - 1));

    name_row("a permutation applied to itself");
    const pld_array reversal = stepping(length - 1, length - 2, -1);
    pld_gather(reversal, reversal, reversal);
    pld_copy(copy, reversal);
    EXPECT_RAMP(copy, 0, 1);
}
END_TEST

static void compact_and_gather(pld_array x, pld_array keep, pld_array reversal, pld_array out) {
    const int64_t length = pld_size(x), kept = (length + 2) / 3;
    const pld_array count = pld_scalar(PLD_I64);
    pld_gather(out, x, reversal);
    pld_compact(out, count, out, keep);
    EXPECT_SCALAR(count, (number)kept);
    EXPECT_RAMP(pld_slice(out, 0, kept), (double)(length - 1), -3);
    EXPECT_RAMP(pld_slice(out, kept, length), (double)(length - 1 - kept), -1);
}

START_TEST(tasks_grow_as_tiles_do) {
    enum { TILES = 100, MOST_EACH = 12 };
    if (!start_runtime(setting_at(_i))) return;
    const int64_t length = TILES * setting_at(_i)->tile_bytes / 8;
    const pld_array x = ramp(length), keep = thirds(length), out = pld_like(x);
    const pld_array reversal = stepping(length, length - 1, -1);
    const int64_t before = own_kernels();
    compact_and_gather(x, keep, reversal, out);
    pld_sort_pairs(reversal, out, PLD_ASCENDING);
    OK(pld_sync());
    const int64_t tasks = sum_over_ranks(own_kernels() - before);
    if (tasks > (int64_t)MOST_EACH * TILES * (1 + pld_rank_count()))
        FAIL("%lld tasks for %d tiles", (long long)tasks, TILES);
}
END_TEST

START_TEST(what_does_not_fit_a_gpu_is_selected_in_turns) {
    if (!start_placed(setting_at(_i))) return;
    const int64_t length = setting_at(_i)->device_bytes * pld_gpu_count() / 6;
    const pld_array x = ramp(length);
    compact_and_gather(x, thirds(length), stepping(length, length - 1, -1), pld_like(x));
}
END_TEST

START_TEST(only_what_is_selected_moves) {
    enum { LENGTH = 1 << 20, FEW = 64, STEP = LENGTH / FEW, SLACK = 64 << 10 };
    if (!start_runtime(setting_at(_i))) return;
    const pld_array x = ramp(LENGTH), out = ramp(FEW), indices = stepping(FEW, LENGTH - 1, -STEP);
    const pld_array keep = pld_vector(PLD_I32, LENGTH), count = pld_scalar(PLD_I64);
    IN_BLOCKS(x, NULL);
    IN_BLOCKS(keep, NULL);
    ON_DEVICE(out, peer_at(1));
    pld_copy(pld_strided(keep, STEP), pld_int(1));

    bytes_moved();
    pld_gather(out, x, indices);
    EXPECT(bytes_moved() < SLACK);
    EXPECT_RAMP(out, LENGTH - 1, -STEP);

    bytes_moved();
    pld_compact(out, count, x, keep);
    EXPECT(bytes_moved() < SLACK);
    EXPECT_RAMP(out, 0, STEP);

    name_row("from one other device");
    ON_DEVICE(x, peer_at(0));
    bytes_moved();
    pld_gather(out, x, indices);
    EXPECT(bytes_moved() < SLACK);
    EXPECT_RAMP(out, LENGTH - 1, -STEP);
}
END_TEST

START_TEST(a_replay_selects_afresh) {
    enum { LENGTH = 9000, KEPT = LENGTH / 3 };
    if (!start_placed(setting_at(_i))) return;
    const pld_array x = ramp(LENGTH), keep = thirds(LENGTH), kept = ramp(KEPT), out = ramp(KEPT);
    const pld_array count = pld_scalar(PLD_I64), order = pld_vector(PLD_I32, KEPT);
    pld_graph *graph;
    OK(pld_record_begin());
    pld_compact(kept, count, x, keep);
    pld_argsort(order, kept, PLD_DESCENDING);
    pld_gather(out, kept, order);
    pld_sort_pairs(out, kept, PLD_ASCENDING);
    pld_sort(out, PLD_DESCENDING);
    OK(pld_record_end(&graph));
    for (int round = 1; round <= 3; round++) {
        pld_add(x, x, pld_int(1));
        pld_replay(graph);
        EXPECT_RAMP(out, LENGTH - 3 + round, -3);
        EXPECT_RAMP(kept, LENGTH - 3 + round, -3);
    }
    pld_graph_free(graph);
}
END_TEST

START_TEST(wrong_selections_are_refused) {
    if (!start_runtime(setting_named("one-tile"))) return;
    const pld_array x = ramp(10), keep = thirds(10), indices = stepping(4, 0, 1);
    const pld_array rows = pld_matrix(PLD_F64, 10, 3, PLD_ROW_MAJOR);
    REFUSED(pld_gather(ramp(5), x, indices), "pld_gather: indices has 4 elements, out has 5");
    REFUSED(pld_gather(ramp(10), x, keep), "indices is PLD_F32");
    REFUSED(pld_gather(ramp(4), keep, indices), "x is PLD_F32, out is PLD_F64");
    REFUSED(pld_gather(ramp(4), rows, indices), "x is 10 x 3, out has 4 elements");
    REFUSED(pld_gather(pld_matrix(PLD_F64, 4, 2, PLD_ROW_MAJOR), rows, indices), "out is 4 x 2");
    REFUSED(pld_gather(ramp(4), pld_real(1), indices), "x must be a vector or a matrix");
    REFUSED(pld_gather(ramp(4), x, pld_int(1)), "indices must be a vector");

    REFUSED(pld_compact(ramp(4), pld_scalar(PLD_I64), x, indices),
            "pld_compact: x has 10 elements, keep has 4");
    REFUSED(pld_compact(ramp(4), pld_scalar(PLD_F64), x, keep), "count is PLD_F64");
    REFUSED(pld_compact(ramp(4), pld_vector(PLD_I64, 1), x, keep), "count must be a scalar");
    REFUSED(pld_compact(ramp(4), pld_scalar(PLD_I64), keep, keep), "x is PLD_F32, out is PLD_F64");
    REFUSED(pld_compact(ramp(4), pld_scalar(PLD_I64), x, rows), "keep must be a vector");
    REFUSED(pld_compact(pld_scalar(PLD_F64), pld_scalar(PLD_I64), x, keep), "out must be a vector");
}
END_TEST

START_TEST(selections_reach_past_2_to_the_32) {
    if (!start_large(setting_at(_i), 32)) return;
    const int64_t length = ((int64_t)1 << 32) + 9;
    const pld_array x = pld_vector(PLD_I32, length), count = pld_scalar(PLD_I64);
    const pld_array found = pld_vector(PLD_I64, 1), value = pld_vector(PLD_I32, 1);
    case_set(x, length - 2, -7);
    pld_compact(found, count, pld_index(0), x);
    pld_gather(value, x, found);
    EXPECT_ALL(found, (number)(length - 2));
    EXPECT_ALL(value, -7);

    pld_add(x, x, pld_int(1));
    case_set(x, 3, 0);
    pld_compact(x, count, x, x);
    EXPECT_SCALAR(count, (number)(length - 1));
    EXPECT_PLANTED(pld_slice(x, length - 20, length), 17, 1, -6);

    case_set(x, 5, 8);
    pld_sort(x, PLD_DESCENDING);
    EXPECT_PLANTED(pld_slice(x, length - 20, length), 19, 1, -6);
    EXPECT_PLANTED(pld_slice(x, 0, 20), 0, 1, 8);
}
END_TEST

void add_selection_tests(Suite *suite) {
    add_test_in(suite, an_index_out_of_range_fails, EVERY_KIND);
    add_test_in(suite, the_output_may_overlap_anything, EVERY_KIND);
    add_test_in(suite, tasks_grow_as_tiles_do, "many-tiles ranks-uneven-tiles");
    add_test_in(suite, what_does_not_fit_a_gpu_is_selected_in_turns,
                "gpu-small-memory gpus-small-memory");
    add_test_in(suite, only_what_is_selected_moves, WITH_PEERS);
    add_test_in(suite, a_replay_selects_afresh, EVERY_KIND);
    add_large_test_in(suite, selections_reach_past_2_to_the_32, "gpu-one-tile");
    add_test(suite, wrong_selections_are_refused);
    add_pairs_tests(suite);
}
