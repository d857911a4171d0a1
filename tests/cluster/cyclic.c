/* PLD_BLOCK_CYCLIC: where its tiles live, what its products move, and what it refuses. The harness
 * and the random programs check every operation's values on it. */
#include "array/view.h"
#include "tests/faults/faults.h"
#include "tests/support/ranks.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { TILE = 16, TILES = 6, ORDER = TILE * TILES, TILE_BYTES = sizeof(double) * TILE * TILE };

static pld_array dealt(pld_array array, int64_t grid_rows) {
    const pld_distribution cyclic = {PLD_BLOCK_CYCLIC, .tile = {TILE, TILE}, .grid = {grid_rows}};
    DONE(spread_over_peers(array, cyclic, NULL));
    return array;
}

static pld_array dealt_matrix(pld_layout layout, double value) {
    const pld_array matrix = dealt(pld_matrix(PLD_F64, ORDER, ORDER, layout), 1);
    DONE(pld_copy(matrix, pld_real(value)));
    return matrix;
}

static int owner_of(pld_array array, int64_t row, int64_t column) {
    struct view view = view_of(array);
    view.array = table_find(view.slot, view.generation);
    return piece_tile(&view, (struct piece){{row, column}, {1, 1}})->keeper->index;
}

static double element(pld_array matrix, int64_t row, int64_t column) {
    return value_of(pld_at(pld_row(matrix, row), column));
}

START_TEST(tiles_live_at_their_places_in_the_grid) {
    if (!start_runtime(setting_at(_i))) return;
    const int peers = peer_count();
    for (int form = 0; form < 4; form++) {
        const int64_t rows = form % 2 ? peers : 1, columns = peers / rows;
        const pld_array matrix = dealt(
            pld_matrix(PLD_I32, ORDER, ORDER - 5, form / 2 ? PLD_COLUMN_MAJOR : PLD_ROW_MAJOR),
            rows);
        const pld_array like = pld_like(matrix);
        DONE(pld_copy(like, matrix));
        EXPECT(pld_spread_of(like) == PLD_BLOCK_CYCLIC);
        for (int64_t i = 0; i < TILES; i++)
            for (int64_t j = 0; j < TILES; j++) {
                const int expected = peer_at((int)(i % rows * columns + j % columns));
                EXPECT(owner_of(matrix, i * TILE + TILE - 1, j * TILE) == expected);
                EXPECT(owner_of(like, i * TILE, j * TILE + 1) == expected);
            }
    }
    const pld_array vector = dealt(ramp(ORDER), 0);
    for (int64_t i = 0; i < TILES; i++)
        EXPECT(owner_of(vector, i * TILE, 0) == peer_at((int)i % peers));
    EXPECT_RAMP(vector, 0, 1);
}
END_TEST

START_TEST(bad_grids_and_contiguous_parts_are_refused) {
    if (!start_runtime(setting_at(_i))) return;
    const pld_array x = dealt(ramp(ORDER), 0), other = ramp(ORDER);
    const struct {
        pld_distribution wanted;
        const char *text;
    } rows[] = {{{PLD_BLOCK_CYCLIC, .tile = {-1, 0}}, "negative"},
                {{PLD_BLOCK_CYCLIC, .grid = {INT64_MAX, 2}}, "to fill it"},
                {{PLD_BLOCK_CYCLIC, .grid = {0, 1000}}, "to fill it"},
                {{PLD_BLOCK_CYCLIC, .like = &x}, "takes none"},
                {{PLD_BLOCK, .tile = {4, 4}}, "only PLD_BLOCK_CYCLIC"},
                {{PLD_BLOCK, .like = &x}, "has no blocks"}};
    for (int i = 0; i < COUNT(rows); i++)
        REFUSED(pld_distribute(other, &rows[i].wanted), rows[i].text);
    REFUSED(pld_distribute(banded_matrix(), &(pld_distribution){.kind = PLD_BLOCK_CYCLIC}),
            "sparse");
    DONE(pld_distribute(other,
                        &(pld_distribution){PLD_BLOCK_CYCLIC, .tile = {INT64_MAX, INT64_MAX}}));
    EXPECT_RAMP(other, 0, 1);

    int64_t from, to;
    EXPECT_STATUS(pld_owned_range(&from, &to, x, 0), PLD_E_ARGUMENT);
    EXPECT_MESSAGE("not contiguous");
    INVALID(pld_local(x), "not contiguous");
    DONE(pld_distribute(x, &(pld_distribution){.kind = PLD_AUTOMATIC}));
    OK(pld_check(pld_local(x)));
    EXPECT_RAMP(x, 0, 1);
}
END_TEST

/* A tile goes once to each other device whose tiles need it. The grid has one row. */
START_TEST(products_move_each_tile_once_to_each_reader) {
    if (!start_runtime(setting_at(_i))) return;
    const int64_t others = peer_count() - 1, all = (int64_t)TILES * TILES * TILE_BYTES;
    const pld_array a = dealt_matrix(PLD_ROW_MAJOR, 1), b = dealt_matrix(PLD_COLUMN_MAJOR, 2);
    const pld_array c = dealt_matrix(PLD_ROW_MAJOR, 3);
    bytes_moved();
    pld_gemm(c, pld_int(1), a, b, pld_int(1));
    EXPECT(bytes_moved() == others * all);
    pld_gemm(c, pld_int(-1), a, b, pld_int(1));
    pld_syrk(c, PLD_LOWER, pld_int(1), a, pld_int(1));
    EXPECT(bytes_moved() == 0);
    EXPECT(element(c, ORDER - 1, 0) == 3 + ORDER && element(c, TILE, TILE + 1) == 3);

    name_row("a solve");
    pld_copy(a, pld_int(1));
    bytes_moved();
    pld_trsm(b, pld_int(1), a, PLD_LOWER, false);
    EXPECT(bytes_moved() == others * TILES * (TILES + 1) / 2 * TILE_BYTES);
    EXPECT(element(b, 0, ORDER - 1) == 2 && element(b, ORDER - 1, 0) == 0);

    name_row("a vector, and a sum");
    const pld_array x = ramp(ORDER), y = pld_like(x), total = pld_scalar(PLD_F64);
    pld_copy(c, pld_int(1));
    bytes_moved();
    pld_gemv(y, pld_int(1), c, x, pld_int(0));
    pld_reduce(total, PLD_SUM, PLD_ALL, c);
    EXPECT(bytes_moved() < all / 8);
    EXPECT_RAMP(y, ORDER * (ORDER - 1) / 2.0, 0);
    EXPECT(value_of(total) == ORDER * ORDER);
}
END_TEST

/* Adding each tile's 0.1 in turn would be off by more. */
START_TEST(long_sums_of_floats_do_not_drift) {
    enum { DEPTH = 20000, FEW = 4 };
    if (!start_runtime(setting_at(_i))) return;
    const pld_array a = pld_matrix(PLD_F32, FEW, DEPTH, PLD_ROW_MAJOR);
    const pld_array c = pld_matrix(PLD_F32, FEW, FEW, PLD_ROW_MAJOR), y = pld_vector(PLD_F32, FEW);
    DONE(pld_distribute(a, &(pld_distribution){PLD_BLOCK_CYCLIC, .tile = {FEW, 2}}));
    pld_copy(a, pld_real(0.3));
    pld_copy(c, pld_real(-0.0));
    pld_syrk(c, PLD_UPPER, pld_int(1), a, pld_int(0));
    pld_gemv(y, pld_int(1), a, pld_row(a, 0), pld_int(0));
    const double exact = DEPTH * (double)0.3F * 0.3F;
    EXPECT(fabs(element(c, 0, 1) / exact - 1) < 1e-5 &&
           fabs(value_of(pld_at(y, 1)) / exact - 1) < 1e-5);
    EXPECT(element(c, 1, 0) == 0 && signbit(element(c, 1, 0)));
}
END_TEST

START_TEST(a_dealt_matrix_is_saved) {
    if (!start_runtime(setting_at(_i))) return;
    char path[64];
    snprintf(path, sizeof path, "/tmp/pleiad-test-%lld.npy",
             (long long)sum_over_ranks(pld_rank() ? 0 : getpid()));
    const pld_array matrix = dealt_matrix(PLD_ROW_MAJOR, 0);
    pld_copy(pld_flat(matrix), pld_index(0));
    DONE(pld_save(path, matrix));
    EXPECT_RAMP(pld_flat(pld_load(path, NULL)), 0, 1);
    if (pld_rank() == 0) unlink(path);
}
END_TEST

void add_cyclic_tests(Suite *suite) {
    add_test_in(suite, tiles_live_at_their_places_in_the_grid, WITH_PEERS);
    add_test_in(suite, bad_grids_and_contiguous_parts_are_refused, "one-tile ranks");
    add_test_in(suite, products_move_each_tile_once_to_each_reader, "three-memories ranks");
    add_test_in(suite, long_sums_of_floats_do_not_drift, "one-tile");
    add_test_in(suite, a_dealt_matrix_is_saved, "one-tile ranks");
}
