/* pld_stencil. The harness tries it on every kind of operand, with offsets known only at run time;
 * here is the rest. */
#include "codelets/stencil.h"
#include "tests/runtime.h"

#include <math.h>
#include <stdlib.h>

/* No two offsets have the same weight, and all sums are exact. */
PLD_FUNCTION(weigh, double, (pld_near_f64, u, pld_near_i32, v, double, x, const double *, scale), {
    double sum = x;
    for (int i = -2; i <= 2; i++)
        for (int j = -2; j <= 2; j++) sum += (5 * i + j + 13) * PLD_AT(u, i, j);
    return sum + scale[1] * (PLD_AT(v, -2, 1) - 3 * PLD_AT(v, 1, -2));
})
PLD_FUNCTION(cross, double, (pld_near_f64, u),
             { return PLD_AT(u, -1, 0) + PLD_AT(u, 1, 0) + PLD_AT(u, 0, -1) + PLD_AT(u, 0, 1); })
PLD_FUNCTION(shift, double, (pld_near_f64, u, int64_t, offset), { return PLD_AT(u, offset); })
PLD_FUNCTION(gap, double, (pld_near_f64, u), { return PLD_AT(u, 3) - PLD_AT(u, -3); })

#define U pld_near_f32
PLD_FUNCTION(dozen, double,
             (U, a, U, b, U, c, U, d, U, e, U, f, U, g, U, h, U, i, U, j, U, k, U, l), {
                 return PLD_AT(a, 1) + PLD_AT(b, 1) + PLD_AT(c, 1) + PLD_AT(d, 1) + PLD_AT(e, 1) +
                        PLD_AT(f, 1) + PLD_AT(g, 1) + PLD_AT(h, 1) + PLD_AT(i, 1) + PLD_AT(j, 1) +
                        PLD_AT(k, 1) - PLD_AT(l, -1);
             })

static const pld_window nearest = {.radius = 1, .edge = PLD_NEAREST};

START_TEST(mistakes_are_refused) {
    if (!start_runtime(setting_at(_i))) return;
    const pld_array x = ramp(10), out = ramp(10), one = pld_int(1);
    const pld_array a = pld_matrix(PLD_F64, 3, 4, PLD_ROW_MAJOR), b = pld_like(a);
    REFUSED(pld_stencil(out, &shift, NULL, x, one), "pld_stencil: window is NULL");
    REFUSED(pld_stencil(b, &cross, &nearest, pld_slice(out, 0, 4)), "window is NULL");
    OK(pld_recover(out));
    EXPECT_RAMP(out, 0, 1);

    REFUSED(pld_stencil(out, &shift, &((pld_window){-1, .edge = PLD_CYCLIC}), x, one),
            "radius is -1");
    REFUSED(pld_stencil(out, &shift, &((pld_window){INT64_MAX, .edge = PLD_UNTOUCHED}), x, one),
            "from 0 to 2147483647");
    REFUSED(pld_stencil(out, &shift, &(pld_window){.radius = 1}, x, one), "edge is 0");
    REFUSED(pld_stencil(out, &shift, &((pld_window){1, PLD_PADDED, 0, {1}}), x, one), "reserved");
    REFUSED(pld_stencil(out, NULL, &nearest, x, one), "NULL");
    REFUSED(pld_stencil(out, &shift, &nearest, x), "shift");
    REFUSED(pld_stencil(out, &shift, &nearest, ramp(11), one), "has 11 elements");
    REFUSED(pld_stencil(out, &shift, &nearest, pld_like_as(x, PLD_F32), one), "PLD_F32");
    REFUSED(pld_stencil(pld_like_as(x, PLD_I32), &shift, &nearest, x, one), "shift gives PLD_F64");
    REFUSED(pld_stencil(pld_scalar(PLD_F64), &gap, &nearest, pld_at(x, 0)), "is a scalar");
    REFUSED(pld_stencil(out, &cross, &nearest, x), "cross gives PLD_AT two offsets");
    REFUSED(pld_stencil(b, &gap, &nearest, a), "gap gives PLD_AT one offset");

    name_row("an untouched rim keeps the mark");
    REFUSED(pld_stencil(b, &cross, &((pld_window){1, .edge = PLD_UNTOUCHED}), a), "one offset");
    DONE(pld_stencil(b, &cross, &nearest, a));
}
END_TEST

struct grid {
    int64_t rows, columns;
    pld_window window;
};

static double value_at(const struct grid *grid, int64_t row, int64_t column) {
    int64_t at[] = {row, column};
    const int64_t extent[] = {grid->rows, grid->columns};
    for (int axis = 0; axis < 2; axis++) {
        if (at[axis] >= 0 && at[axis] < extent[axis]) continue;
        if (grid->window.edge == PLD_PADDED) return grid->window.padding;
        at[axis] = grid->window.edge == PLD_CYCLIC ? (at[axis] + 2 * extent[axis]) % extent[axis]
                   : at[axis] < 0                  ? 0
                                                   : extent[axis] - 1;
    }
    return (double)((at[0] * 7919 + at[1] * at[1]) % 1009);
}

static pld_array matrix_of(const struct grid *grid, const double *values, pld_type type,
                           pld_layout layout) {
    const pld_array by_rows = pld_matrix(PLD_F64, grid->rows, grid->columns, PLD_ROW_MAJOR);
    const pld_array matrix = pld_matrix(type, grid->rows, grid->columns, layout);
    OK(pld_write(by_rows, values, (size_t)pld_size(by_rows) * sizeof *values));
    pld_copy(matrix, by_rows);
    pld_free(by_rows);
    return matrix;
}

static double weighed(const struct grid *grid, int64_t row, int64_t column) {
    double sum = value_at(grid, row, column);
    if (grid->window.edge == PLD_UNTOUCHED &&
        (row < 2 || column < 2 || row >= grid->rows - 2 || column >= grid->columns - 2))
        return sum;
    for (int i = -2; i <= 2; i++)
        for (int j = -2; j <= 2; j++) sum += (5 * i + j + 13) * value_at(grid, row + i, column + j);
    return sum + value_at(grid, row - 2, column + 1) - 3 * value_at(grid, row + 1, column - 2);
}

static void try_weighing(const struct grid *grid, pld_layout layout, pld_layout other) {
    const int64_t size = grid->rows * grid->columns;
    double *values = allocate(size, sizeof *values);
    for (int64_t i = 0; i < size; i++)
        values[i] = value_at(grid, i / grid->columns, i % grid->columns);
    const pld_array out = matrix_of(grid, values, PLD_F64, layout);
    const pld_array u = matrix_of(grid, values, PLD_F64, layout);
    const pld_array v = matrix_of(grid, values, PLD_I32, other);
    const pld_array got = matrix_of(grid, values, PLD_F64, PLD_ROW_MAJOR), scale = ramp(2);
    pld_stencil(out, &weigh, &grid->window, u, v, out, scale);
    pld_copy(got, out);
    OK(pld_read(values, (size_t)size * sizeof *values, got));
    for (int64_t i = 0; i < size; i++)
        if (values[i] != weighed(grid, i / grid->columns, i % grid->columns))
            FAIL("element %lld is %g", (long long)i, values[i]);
    const pld_array all[] = {out, u, v, got, scale};
    for (int i = 0; i < COUNT(all); i++) pld_free(all[i]);
    free(values);
}

/* Large enough for inner blocks, a team, and the GPU's specialised kernels. */
START_TEST(every_edge_of_every_shape) {
    if (!start_runtime(setting_at(_i))) return;
    const int64_t shapes[][2] = {{1, 1}, {5, 6}, {257, 1201}, {45001, 7}, {9, 35003}};
    pld_use(placement_at(0).place);
    for (int i = 0; i < COUNT(shapes); i++)
        for (pld_edge edge = PLD_NEAREST; edge <= PLD_UNTOUCHED; edge++) {
            const struct grid grid = {shapes[i][0], shapes[i][1], {2, edge, .padding = -7}};
            const int turn = i + (int)edge;
            if (runs_on_ranks() && i > 1 && (int)edge != i) continue;
            if (begin_row("%d x %d, edge %d", (int)grid.rows, (int)grid.columns, edge))
                try_weighing(&grid, PLD_ROW_MAJOR + turn % 2, PLD_ROW_MAJOR + turn / 2 % 2);
        }
}
END_TEST

START_TEST(any_radius_on_vectors) {
    enum { LENGTH = 300 };
    if (!start_placed(setting_at(_i))) return;
    const pld_array x = ramp(LENGTH), out = pld_like(x);
    pld_stencil(out, &shift, &((pld_window){1000, .edge = PLD_CYCLIC}), x, pld_int(-910));
    EXPECT_RAMP(pld_slice(out, 0, 10), LENGTH - 10, 1);
    EXPECT_RAMP(pld_slice(out, 10, LENGTH), 0, 1);
    pld_stencil(out, &shift, &((pld_window){INT32_MAX, .edge = PLD_NEAREST}), x,
                pld_int(INT32_MAX));
    EXPECT_RAMP(out, LENGTH - 1, 0);
    pld_stencil(out, &shift, &((pld_window){INT32_MAX, PLD_PADDED, .padding = 5}), x,
                pld_int(-LENGTH));
    EXPECT_RAMP(out, 5, 0);
    pld_stencil(out, &shift, &((pld_window){INT32_MAX, .edge = PLD_UNTOUCHED}), x, pld_int(0));
    EXPECT_RAMP(out, 5, 0);

    name_row("an offset beyond the radius counts as the radius");
    pld_stencil(out, &shift, &nearest, x, pld_int(1 << 30));
    EXPECT_RAMP(pld_slice(out, 0, LENGTH - 1), 1, 1);
    pld_stencil(out, &gap, &((pld_window){0, .edge = PLD_CYCLIC}), x);
    EXPECT_RAMP(out, 0, 0);

    name_row("twelve neighbourhoods");
    const pld_array y = pld_like_as(x, PLD_F32);
    pld_copy(y, x);
    pld_stencil(out, &dozen, &nearest, y, y, y, y, y, y, y, y, y, y, y, y);
    EXPECT_RAMP(pld_slice(out, 1, LENGTH - 1), 22, 10);

    name_row("recorded, and in place");
    pld_graph *graph;
    OK(pld_record_begin());
    pld_stencil(x, &shift, &((pld_window){1, .edge = PLD_CYCLIC}), x, pld_int(1));
    OK(pld_record_end(&graph));
    for (int i = 0; i < 5; i++) pld_replay(graph);
    pld_graph_free(graph);
    EXPECT_RAMP(pld_slice(x, 0, LENGTH - 5), 5, 1);
    EXPECT_RAMP(pld_slice(x, LENGTH - 5, LENGTH), 0, 1);
}
END_TEST

START_TEST(one_tile_takes_one_task) {
    if (!start_placed(setting_at(_i))) return;
    const pld_array x = ramp(200003), out = ramp(200003);
    for (pld_edge edge = PLD_NEAREST; edge <= PLD_UNTOUCHED; edge++) {
        counted();
        DONE(pld_stencil(out, &gap, &((pld_window){3, .edge = edge}), x));
        const pld_counters gain = counted();
        EXPECT(gain.cpu_tasks + gain.gpu_tasks == 1 && gain.gpu_tasks == current_setting()->gpu);
        EXPECT_RAMP(pld_slice(out, 3, 200000), 6, 0);
    }
}
END_TEST

START_TEST(only_halos_move) {
    enum { LINES = 400, WIDTH = 70, RADIUS = 3, STEPS = 4 };
    if (!start_runtime(setting_at(_i))) return;
    for (int row = 0; row < 8; row++) {
        const pld_window window = {RADIUS, .edge = PLD_NEAREST + row / 2};
        name_row("edge %d, layout %d", window.edge, row % 2);
        pld_array now = row % 2 ? pld_matrix(PLD_F64, WIDTH, LINES, PLD_COLUMN_MAJOR)
                                : pld_matrix(PLD_F64, LINES, WIDTH, PLD_ROW_MAJOR);
        spread_over_peers(now, (pld_distribution){.kind = PLD_OVERLAP, .radius = RADIUS}, NULL);
        pld_array next = pld_like(now);
        pld_copy(now, pld_real(1));
        bytes_moved();
        for (int step = 0; step < STEPS; step++) {
            pld_stencil(next, &cross, &window, now);
            const pld_array spare = now;
            now = next, next = spare;
        }
        const int64_t borders = peer_count() - (window.edge != PLD_CYCLIC);
        const int64_t halos = borders * STEPS * 2 * RADIUS * WIDTH * (int64_t)sizeof(double);
        /* Tiles thinner than the radius each fetch a part of the same halo. */
        const int64_t moved = bytes_moved(),
                      most = current_setting()->tile_bytes ? 2 * halos : halos;
        EXPECT(moved >= halos && moved <= most);
        EXPECT_RAMP(pld_slice(row % 2 ? pld_row(now, 30) : pld_column(now, 30), 10, LINES - 10),
                    pow(4, STEPS), 0);
    }
}
END_TEST

START_TEST(kernels_compile_for_a_gpu) {
#ifdef HAVE_CUDA
    static double memory;
    for (int64_t extent = 10; extent <= 100000; extent *= 100) {
        const int64_t width = extent == 1000 ? extent : 10;
        pld_tile tiles[9];
        for (int i = 0; i < COUNT(tiles); i++)
            tiles[i] = (pld_tile){&memory, PLD_F64, extent, width, width, .column_stride = 1};
        const struct stencil_argument argument = {&weigh, 2, .rule = EDGE_PADDED};
        if (stencil_compile(tiles, &argument, 90)) FAIL("%s", kernel_take_reason());
    }
#else
    skip_test("the build has no CUDA");
#endif
}
END_TEST

void add_stencils_tests(Suite *suite) {
    add_test_in(suite, mistakes_are_refused, "one-tile ranks");
    add_test_in(suite, every_edge_of_every_shape,
                "one-tile large-tiles gpu-one-tile gpus unlike-ranks");
    add_test_in(suite, any_radius_on_vectors,
                "one-tile many-tiles gpu-many-tiles ranks-uneven-tiles");
    add_test_in(suite, one_tile_takes_one_task, "one-tile gpu-one-tile");
    add_test_in(suite, only_halos_move, WITH_PEERS " two-memories ranks-uneven-tiles");
    add_test(suite, kernels_compile_for_a_gpu);
}
