/* pld_stencil. The harness tries it on every kind of operand, with offsets known only at run time;
 * here is the rest. */
#include "codelets/stencil/stencil.h"
#include "tests/support/helpers.h"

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

PLD_FUNCTION(shift_both, double, (pld_near_f64, u, int64_t, down, int64_t, across),
             { return PLD_AT(u, down, across); })
PLD_FUNCTION(sum_of_five, double, (pld_near_f64, u), {
    double sum = 0;
    for (int i = -2; i <= 2; i++) sum += PLD_AT(u, i);
    return sum;
})
PLD_FUNCTION(far_if_above, double, (pld_near_f64, u, double, limit),
             { return PLD_AT(u, 0) > limit ? PLD_AT(u, 2) : PLD_AT(u, 1); })
PLD_FUNCTION(either, double, (pld_near_f64, u, pld_near_f64, v), {
    int turn = 0;
    const double first = PLD_AT(turn++ ? v : u, 0);
    return first + 1000 * turn;
})

static double two_ahead(pld_near_f64 near) { return PLD_AT(near, 2); }
PLD_FUNCTION(through_a_helper, double, (pld_near_f64, u), { return PLD_AT(u, 0) + two_ahead(u); })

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

    REFUSED(pld_stencil(out, &shift, &(pld_window){-1, .edge = PLD_CYCLIC}, x, one),
            "radius is -1");
    REFUSED(pld_stencil(out, &shift, &(pld_window){INT64_MAX, .edge = PLD_UNTOUCHED}, x, one),
            "from 0 to 2147483647");
    REFUSED(pld_stencil(out, &shift, &(pld_window){.radius = 1}, x, one), "edge is 0");
    REFUSED(pld_stencil(out, &shift, &(pld_window){0, PLD_PADDED, 0, {1, -1}}, x, one),
            "radii[1] is -1");
    REFUSED(pld_stencil(out, NULL, &nearest, x, one), "NULL");
    REFUSED(pld_stencil(out, &shift, &nearest, x), "shift");
    REFUSED(pld_stencil(out, &shift, &nearest, ramp(11), one), "has 11 elements");
    REFUSED(pld_stencil(out, &shift, &nearest, pld_like_as(x, PLD_F32), one), "PLD_F32");
    REFUSED(pld_stencil(pld_like_as(x, PLD_I32), &shift, &nearest, x, one), "shift gives PLD_F64");
    REFUSED(pld_stencil(pld_scalar(PLD_F64), &gap, &nearest, pld_at(x, 0)), "is a scalar");
    REFUSED(pld_stencil(out, &cross, &nearest, x), "cross gives PLD_AT two offsets");
    REFUSED(pld_stencil(b, &gap, &nearest, a), "gap gives PLD_AT one offset");

    name_row("an untouched rim keeps the mark");
    REFUSED(pld_stencil(b, &cross, &(pld_window){1, .edge = PLD_UNTOUCHED}, a), "one offset");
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
    pld_stencil(out, &shift, &(pld_window){1000, .edge = PLD_CYCLIC}, x, pld_int(-910));
    EXPECT_RAMP(pld_slice(out, 0, 10), LENGTH - 10, 1);
    EXPECT_RAMP(pld_slice(out, 10, LENGTH), 0, 1);
    pld_stencil(out, &shift, &(pld_window){INT32_MAX, .edge = PLD_NEAREST}, x, pld_int(INT32_MAX));
    EXPECT_RAMP(out, LENGTH - 1, 0);
    pld_stencil(out, &shift, &(pld_window){INT32_MAX, PLD_PADDED, .padding = 5}, x,
                pld_int(-LENGTH));
    EXPECT_RAMP(out, 5, 0);
    pld_stencil(out, &shift, &(pld_window){INT32_MAX, .edge = PLD_UNTOUCHED}, x, pld_int(0));
    EXPECT_RAMP(out, 5, 0);

    name_row("a cyclic radius takes no more room than the array");
    pld_stencil(out, &shift, &(pld_window){INT32_MAX, .edge = PLD_CYCLIC}, x,
                pld_int(INT64_C(-7000000) * LENGTH - 10));
    EXPECT_RAMP(pld_slice(out, 0, 10), LENGTH - 10, 1);
    EXPECT_RAMP(pld_slice(out, 10, LENGTH), 0, 1);

    name_row("twelve neighbourhoods");
    const pld_array y = pld_like_as(x, PLD_F32);
    pld_copy(y, x);
    pld_stencil(out, &dozen, &nearest, y, y, y, y, y, y, y, y, y, y, y, y);
    EXPECT_RAMP(pld_slice(out, 1, LENGTH - 1), 22, 10);

    name_row("recorded, and in place");
    pld_graph *graph;
    OK(pld_record_begin());
    pld_stencil(x, &shift, &(pld_window){1, .edge = PLD_CYCLIC}, x, pld_int(1));
    OK(pld_record_end(&graph));
    for (int i = 0; i < 5; i++) pld_replay(graph);
    pld_graph_free(graph);
    EXPECT_RAMP(pld_slice(x, 0, LENGTH - 5), 5, 1);
    EXPECT_RAMP(pld_slice(x, LENGTH - 5, LENGTH), 0, 1);
}
END_TEST

START_TEST(many_neighbourhoods_follow_a_fused_pass) {
    enum { LENGTH = 20000 };
    if (!start_placed(setting_at(_i))) return;
    const pld_array x = ramp(LENGTH), out = pld_like(x), y = pld_like_as(x, PLD_F32);
    for (int i = 0; i < 20; i++) { /* the window may be emptied between two calls */
        pld_copy(y, x), pld_abs(y, y);
        DONE(pld_stencil(out, &dozen, &nearest, y, y, y, y, y, y, y, y, y, y, y, y));
    }
    EXPECT_RAMP(pld_slice(out, 1, LENGTH - 1), 22, 10);
}
END_TEST

#define STRAYS(future, offset, radius) \
    FAILS(future, PLD_E_VALUE, "the offset " #offset ", and the window's radius is " #radius)

/* The longer vector takes a team, and the GPU's specialised kernels. */
START_TEST(an_offset_beyond_the_radius_fails) {
    if (!start_placed(setting_at(_i))) return;
    const int64_t length = current_setting()->tile_bytes ? 300 : 200003;
    const pld_array x = ramp(length), out = pld_like(x);
    STRAYS(pld_stencil(out, &shift, &nearest, x, pld_int(-2)), -2, 1);
    STRAYS(pld_copy(pld_like(out), out), -2, 1);
    STRAYS(pld_stencil(out, &shift, &(pld_window){1000, .edge = PLD_CYCLIC}, x, pld_int(1001)),
           1001, 1000);
    FAILS(pld_stencil(out, &shift, &nearest, x, pld_int(INT64_C(1) << 32)), PLD_E_VALUE,
          "or a farther one");
    FAILS(pld_stencil(out, &gap, &(pld_window){.edge = PLD_NEAREST}, x), PLD_E_VALUE,
          "3, and the window's radius is 0");
    FAILS(pld_stencil(out, &sum_of_five, &nearest, x), PLD_E_VALUE,
          "2, and the window's radius is 1");

    name_row("only an offset that is used counts");
    DONE(pld_stencil(out, &far_if_above, &nearest, x, pld_int(length)));
    EXPECT_RAMP(pld_slice(out, 0, length - 1), 1, 1);
    STRAYS(pld_stencil(out, &far_if_above, &nearest, x, pld_int(length - 2)), 2, 1);

    name_row("in a replay");
    const pld_array offset = pld_scalar(PLD_I64);
    pld_graph *graph;
    OK(pld_record_begin());
    pld_stencil(out, &shift, &nearest, x, offset);
    OK(pld_record_end(&graph));
    for (int i = 0; i < 3; i++) DONE(pld_replay(graph));
    pld_copy(offset, pld_int(5));
    STRAYS(pld_replay(graph), 5, 1);
    pld_graph_free(graph);

    name_row("a neighbourhood is evaluated once");
    pld_stencil(out, &either, &nearest, x, x);
    EXPECT_RAMP(out, 1000, 1);

    name_row("in a function that the body calls");
    pld_use(pld_cpus(0));
    STRAYS(pld_stencil(out, &through_a_helper, &nearest, x), 2, 1);
}
END_TEST

START_TEST(a_huge_radius_serves_a_narrow_matrix) {
    enum { ROWS = 50, COLUMNS = 3 };
    if (!start_placed(setting_at(_i))) return;
    const pld_array a = pld_matrix(PLD_F64, ROWS, COLUMNS, PLD_ROW_MAJOR), out = pld_like(a);
    pld_copy(pld_flat(a), pld_index(0));
    pld_stencil(out, &shift_both, &(pld_window){INT32_MAX, .edge = PLD_CYCLIC}, a,
                pld_int(INT64_C(-1000) * ROWS), pld_int(1000 * COLUMNS + 1));
    EXPECT_RAMP(pld_column(out, 0), 1, COLUMNS);
    EXPECT_RAMP(pld_column(out, 2), 0, COLUMNS);
    pld_stencil(out, &shift_both, &(pld_window){INT32_MAX, .edge = PLD_NEAREST}, a, pld_int(0),
                pld_int(INT32_MAX));
    EXPECT_RAMP(pld_column(out, 0), COLUMNS - 1, COLUMNS);
    STRAYS(pld_stencil(out, &shift_both, &nearest, a, pld_int(1), pld_int(2)), 2, 1);
}
END_TEST

static int64_t farthest_offset(const pld_internal_code *code) {
    return most_of(stencil_farthest_offset(code, 0), stencil_farthest_offset(code, 1));
}

/* Such a stencil takes the kernel that has no check. */
START_TEST(plain_offsets_are_read_from_the_text) {
    EXPECT(farthest_offset(&cross.pld_code) == 1);
    EXPECT(farthest_offset(&gap.pld_code) == 3);
    EXPECT(farthest_offset(&dozen.pld_code) == 1);
    const pld_function *const unknown[] = {&shift, &sum_of_five, &either, &through_a_helper};
    for (int i = 0; i < COUNT(unknown); i++)
        EXPECT(farthest_offset(&unknown[i]->pld_code) == INT64_MAX);
}
END_TEST

/* What PLD_FUNCTION made of PLD_AT(u, 3) in a program of version 1. */
static void first_version_loop(void *out, const pld_internal_source *u, int64_t count) {
    const int64_t offset = pld_internal_within(u->strides.radius, 3) * u->strides.row;
    for (int64_t i = 0; i < count; i++) ((double *)out)[i] = ((const double *)u->data)[i + offset];
}

static const pld_function *first_version(void) {
    static pld_function f = {
        .pld_loops = {first_version_loop, first_version_loop, first_version_loop}};
    f.pld_code = gap.pld_code;
    f.pld_code.version = 0x504c4401;
    f.pld_code.body = "{ return ((u).pld_centre[pld_internal_in_vector((u).pld_strides, 3)]); }";
    return &f;
}

START_TEST(code_of_version_1_runs) {
    if (!start_placed(setting_at(_i))) return;
    const pld_array x = ramp(100), out = pld_like(x);
    pld_stencil(out, first_version(), &(pld_window){3, .edge = PLD_CYCLIC}, x);
    EXPECT_RAMP(pld_slice(out, 0, 97), 3, 1);
    EXPECT_RAMP(pld_slice(out, 97, 100), 0, 1);
}
END_TEST

START_TEST(one_tile_takes_one_task) {
    if (!start_placed(setting_at(_i))) return;
    const pld_array x = ramp(200003), out = ramp(200003);
    for (pld_edge edge = PLD_NEAREST; edge <= PLD_UNTOUCHED; edge++) {
        counted();
        DONE(pld_stencil(out, &gap, &(pld_window){3, .edge = edge}, x));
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

PLD_FUNCTION(in_a_cube, double, (pld_near_f64, u),
             { return PLD_AT(u, 1, -2, 0) - PLD_AT(u, 0, 0, 1); })

START_TEST(kernels_compile_for_a_gpu) {
#ifdef HAVE_CUDA
    static double memory;
    for (int64_t extent = 10; extent <= 100000; extent *= 100) {
        const int64_t width = extent == 1000 ? extent : 10;
        pld_tile tiles[9];
        for (int i = 0; i < COUNT(tiles); i++)
            tiles[i] = (pld_tile){&memory, PLD_F64, extent, width, width, .column_stride = 1};
        const struct stencil_argument argument = {
            &weigh, {2, 2}, {2, 2}, .dimensions = 2, .is_watched = true, .rule = EDGE_PADDED};
        if (stencil_compile(tiles, &argument, 90)) FAIL("%s", kernel_take_reason());
        const struct stencil_argument others = {extent == 10 ? first_version() : &either,
                                                {3, 3},
                                                {3},
                                                .dimensions = 2,
                                                .rule = EDGE_CYCLIC};
        if (stencil_compile(tiles, &others, 90)) FAIL("%s", kernel_take_reason());
        const struct stencil_argument of_tensor = {&in_a_cube,
                                                   {1, 2, 1},
                                                   {1, 2, 1},
                                                   {extent, 2, width / 2},
                                                   3,
                                                   {0, 1, 2},
                                                   .is_watched = extent == 10,
                                                   .rule =
                                                       extent == 1000 ? EDGE_PADDED : EDGE_CYCLIC};
        if (stencil_compile(tiles, &of_tensor, 90)) FAIL("%s", kernel_take_reason());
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
    add_test_in(suite, many_neighbourhoods_follow_a_fused_pass, "one-tile");
    add_test_in(suite, an_offset_beyond_the_radius_fails,
                "one-tile many-tiles gpu-one-tile ranks-uneven-tiles");
    add_test_in(suite, a_huge_radius_serves_a_narrow_matrix,
                "one-tile many-tiles gpu-one-tile gpu-many-tiles");
    add_test(suite, plain_offsets_are_read_from_the_text);
    add_test_in(suite, code_of_version_1_runs, "one-tile gpu-one-tile");
    add_test_in(suite, one_tile_takes_one_task, "one-tile gpu-one-tile");
    add_test_in(suite, only_halos_move, WITH_PEERS " two-memories ranks-uneven-tiles");
    add_test(suite, kernels_compile_for_a_gpu);
}
