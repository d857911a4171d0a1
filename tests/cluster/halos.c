/* Work on ranks at sizes that have an inside, lists of rows, and slices. All values are whole
 * numbers, so every order of adding gives the same. */
#include "tests/cluster/grids.h"
#include "tests/support/ranks.h"

#include <unistd.h>

enum { ROWS = 30011, COLUMNS = 29000, MOST_IN_A_ROW = 7, WIDTH = 3 };
#define ON_RANKS "ranks gpu-ranks"

static const double uneven[MOST_PEERS] = {5, 1, 3, 2}, some_empty[MOST_PEERS] = {0, 2, 1, 0, 1};
static const double *const weightings[] = {NULL, uneven, some_empty};

static void expect_values(pld_array array, const double *expected) {
    double *values = allocate(pld_size(array), sizeof *values);
    OK(pld_read(values, (size_t)pld_size(array) * sizeof *values, array));
    for (int64_t i = 0; i < pld_size(array); i++)
        if (values[i] != expected[i])
            FAIL("element %lld is %g, not %g", (long long)i, values[i], expected[i]);
    free(values);
}

/* Row-major, with small whole numbers. `values` has room for them. */
static pld_array filled(double *values, int64_t rows, int64_t width, const double *weights,
                        uint64_t *random) {
    const pld_array array = pld_matrix(PLD_F64, rows, width, PLD_ROW_MAJOR);
    for (int64_t i = 0; i < rows * width; i++) values[i] = (double)random_below(random, 9) - 4;
    IN_BLOCKS(array, weights);
    OK(pld_write(array, values, (size_t)(rows * width) * sizeof *values));
    return array;
}

/* ---- Sparse matrices */

static int64_t starts[ROWS + 1], columns[ROWS * MOST_IN_A_ROW];
static double entries[ROWS * MOST_IN_A_ROW], tall[ROWS * WIDTH], wide[COLUMNS * WIDTH];

/* Near the diagonal; but a row of the first or last few hundred in every 10,000 reaches anywhere.
 */
static pld_array ragged_matrix(uint64_t *random) {
    int64_t at = 0;
    for (int64_t row = 0; row < ROWS; starts[++row] = at)
        for (int64_t count = random_below(random, MOST_IN_A_ROW + 1); count; count--) {
            const bool is_far = (row + 200) % 10000 < 400;
            const int64_t near = row * (COLUMNS - 50) / ROWS + random_below(random, 50);
            columns[at] = is_far ? random_below(random, COLUMNS) : near;
            entries[at++] = (double)random_below(random, 5) + 1;
        }
    return pld_sparse(PLD_F64, ROWS, COLUMNS, starts, columns, entries);
}

/* to = 2 a from + beta to, or the same with a transposed. */
static void multiply_here(double *to, const double *from, int64_t width, double beta,
                          bool is_turned) {
    for (int64_t i = 0; i < (is_turned ? COLUMNS : ROWS) * width; i++) to[i] *= beta;
    for (int64_t row = 0; row < ROWS; row++)
        for (int64_t i = starts[row]; i < starts[row + 1]; i++)
            for (int64_t j = 0; j < width; j++)
                to[(is_turned ? columns[i] : row) * width + j] +=
                    2 * entries[i] * from[(is_turned ? row : columns[i]) * width + j];
}

static void try_products(pld_array a, int64_t width, const double *weights, uint64_t *random) {
    const pld_array x = filled(wide, COLUMNS, width, weights, random),
                    y = filled(tall, ROWS, width, NULL, random);
    const pld_array two = pld_at(ramp(ROWS), 2);
    for (int beta = 0; beta <= 3; beta += 3) {
        pld_gemm(y, two, a, x, pld_int(beta));
        multiply_here(tall, wide, width, beta, false);
        expect_values(y, tall);
        pld_gemm(x, two, pld_transposed(a), y, pld_int(beta));
        multiply_here(wide, tall, width, beta, true);
        expect_values(x, wide);
        pld_distribute(y, &(pld_distribution){.kind = PLD_BLOCK, .like = &a});
    }
    for (int64_t i = 0; i < ROWS; i++) tall[i] = 0.5;
    multiply_here(wide, tall, 1, 0, true);
    pld_reduce(pld_column(x, width - 1), PLD_SUM, PLD_EACH_COLUMN, a);
    expect_values(pld_column(x, width - 1), wide);
}

START_TEST(planned_products_are_right) {
    if (!start_runtime(setting_at(_i))) return;
    uint64_t random = 1;
    const pld_array a = ragged_matrix(&random);
    for (int i = 0; i < COUNT(weightings); i++) {
        IN_BLOCKS(a, weightings[i]);
        for (int j = 0; j < COUNT(weightings); j++) {
            name_row("weights %d and %d", i, j);
            try_products(a, (i + j) % 2 ? WIDTH : 1, weightings[j], &random);
        }
    }
}
END_TEST

START_TEST(a_matrix_of_one_column_needs_no_plan) {
    if (!start_runtime(setting_at(_i))) return;
    for (int64_t row = 0; row <= ROWS; row++)
        starts[row] = row, columns[row] = 0, entries[row] = (double)row;
    const pld_array a = pld_sparse(PLD_F64, ROWS, 1, starts, columns, entries);
    const pld_array b = pld_matrix(PLD_F64, 1, WIDTH, PLD_ROW_MAJOR),
                    c = pld_matrix(PLD_F64, ROWS, WIDTH, PLD_ROW_MAJOR);
    pld_copy(b, pld_index(1));
    pld_gemm(c, pld_int(1), a, b, pld_int(0));
    EXPECT_RAMP(pld_column(c, 2), 0, 2);
}
END_TEST

/* In floats, each rank's own sum would overflow. */
START_TEST(column_sums_of_floats_stay_doubles_between_ranks) {
    enum { HEIGHT = 60, BREADTH = 300, SIZE = HEIGHT * BREADTH };
    static float values[SIZE];
    if (!start_runtime(setting_at(_i))) return;
    for (int64_t i = 0; i < SIZE; i++)
        values[i] = i < SIZE / 2 ? 0x1p127F : -0x1p127F, columns[i] = i % BREADTH;
    for (int64_t row = 0; row <= HEIGHT; row++) starts[row] = row * BREADTH;
    const pld_array matrices[] = {pld_matrix(PLD_F32, HEIGHT, BREADTH, PLD_ROW_MAJOR),
                                  pld_sparse(PLD_F32, HEIGHT, BREADTH, starts, columns, values)};
    const pld_array sums = pld_vector(PLD_F32, BREADTH), wider = pld_like_as(sums, PLD_F64);
    OK(pld_write(matrices[0], values, sizeof values));
    for (int i = 0; i < COUNT(matrices); i++) {
        IN_BLOCKS(matrices[i], NULL);
        pld_copy(sums, pld_int(1));
        pld_reduce(sums, PLD_SUM, PLD_EACH_COLUMN, matrices[i]);
        pld_copy(wider, sums);
        EXPECT_RAMP(wider, 0, 0);
    }
}
END_TEST

/* ---- Gathering and scattering */

START_TEST(routed_rows_are_right) {
    enum { COUNT_OF_INDICES = 70001 };
    static int64_t indices[COUNT_OF_INDICES];
    static double rows[COUNT_OF_INDICES * WIDTH];
    if (!start_runtime(setting_at(_i))) return;
    uint64_t random = 2;
    for (int i = 0; i < 2 * COUNT(weightings); i++) {
        name_row("case %d", i);
        const int64_t width = i % 2 ? WIDTH : 1, count = i < 2 ? COUNT_OF_INDICES : 9001;
        const pld_array x = filled(tall, ROWS, width, weightings[i / 2], &random);
        const pld_array out = filled(rows, count, width, weightings[i % 3], &random),
                        where = pld_vector(PLD_I64, count);
        for (int64_t k = 0; k < count; k++) indices[k] = random_below(&random, k % 3 ? ROWS : 5);
        OK(pld_write(where, indices, (size_t)count * sizeof *indices));
        pld_gather(out, x, where);
        for (int64_t k = 0; k < count * width; k++)
            rows[k] = tall[indices[k / width] * width + k % width];
        expect_values(out, rows);
        pld_scatter(x, PLD_SUM, where, out);
        pld_scatter(x, PLD_SUM, where, pld_int(1));
        for (int64_t k = 0; k < count * width; k++)
            tall[indices[k / width] * width + k % width] += rows[k] + 1;
        expect_values(x, tall);

        pld_copy(pld_at(where, 8000), pld_int(ROWS));
        FAILS(pld_gather(out, x, where), PLD_E_VALUE, "position 8000");
        FAILS(pld_scatter(x, PLD_MAX, where, pld_int(1)), PLD_E_VALUE, "position 8000");
        while (pld_sync()) continue;
    }
}
END_TEST

/* ---- Stencils, and a copy that goes in slices */

PLD_FUNCTION(far_pair, double, (pld_near_f64, u),
             { return PLD_AT(u, -2, 0) + 3 * PLD_AT(u, 2, 1); })

START_TEST(a_stencil_in_strips_is_right) {
    enum { HEIGHT = 1201, BREADTH = 200 };
    static double now[HEIGHT * BREADTH], expected[HEIGHT * BREADTH];
    if (!start_runtime(setting_at(_i))) return;
    uint64_t random = 3;
    for (int i = 0; i < COUNT(weightings); i++) {
        name_row("weights %d", i);
        const pld_array out = filled(now, HEIGHT, BREADTH, weightings[i / 2], &random);
        const pld_array grid = filled(now, HEIGHT, BREADTH, weightings[i], &random);
        for (int64_t row = 0; row < HEIGHT; row++)
            for (int64_t j = 0; j < BREADTH; j++)
                expected[row * BREADTH + j] =
                    now[(row + HEIGHT - 2) % HEIGHT * BREADTH + j] +
                    3 * now[(row + 2) % HEIGHT * BREADTH + (j + 1) % BREADTH];
        pld_stencil(out, &far_pair, &(pld_window){.radius = 2, .edge = PLD_CYCLIC}, grid);
        expect_values(out, expected);
        pld_distribute(out, &(pld_distribution){.kind = PLD_COPY});
        expect_values(out, expected);
    }
}
END_TEST

/* ---- Overlap. The other ranks make the call only once the first has run so many kernels of it. */

static void await_kernels(int64_t count) {
    for (int naps = 0; pld_rank() == 0 && own_kernels() < count; naps++) {
        if (naps == 500000)
            FAIL("%lld kernels wait for the halo", (long long)(count - own_kernels()));
        usleep(100);
    }
    sum_over_ranks(0);
}

START_TEST(the_inside_does_not_wait_for_the_halo) {
    enum { SIDE = 512 };
    if (!start_runtime(setting_at(_i))) return;
    const pld_array a = laplacian(SIDE), x = ones_beside(a), y = pld_like(x);
    const pld_array grid = pld_matrix(PLD_F64, SIDE, SIDE, PLD_ROW_MAJOR), next = pld_like(grid);
    pld_copy(grid, pld_int(1));
    for (int i = 0; i < 3; i++) {
        name_row("%s", i < 2 ? "a sparse product" : "a stencil");
        OK(pld_sync());
        /* Besides the inside, there is the halo to pack, and a sparse border's own rows. */
        const int64_t kernels = own_kernels() + (i == 1 ? 3 : 2);
        if (i && pld_rank() != 0) await_kernels(kernels);
        if (i < 2) pld_gemv(y, pld_int(1), a, x, pld_int(0));
        if (i == 2)
            pld_stencil(next, &far_pair, &(pld_window){.radius = 2, .edge = PLD_NEAREST}, grid);
        if (i && pld_rank() == 0) await_kernels(kernels);
    }
    EXPECT_RAMP(pld_flat(next), 4, 0);
    EXPECT(value_of(pld_at(y, 0)) == 2);
}
END_TEST

void add_halo_tests(Suite *suite) {
    add_test_in(suite, planned_products_are_right, ON_RANKS);
    add_test_in(suite, column_sums_of_floats_stay_doubles_between_ranks, ON_RANKS);
    add_test_in(suite, a_matrix_of_one_column_needs_no_plan, ON_RANKS);
    add_test_in(suite, routed_rows_are_right, ON_RANKS);
    add_test_in(suite, a_stencil_in_strips_is_right, ON_RANKS);
    add_test_in(suite, the_inside_does_not_wait_for_the_halo, "ranks");
}
