/* Solving with sparse triangles, and their diagonals. */
#include "tests/factors/factors.h"

#include <math.h>
#include <stdlib.h>

struct triplets {
    int64_t count, *rows, *columns;
    double *values;
};

static struct triplets triplets_new(int64_t most) {
    return (struct triplets){0, allocate(most, sizeof(int64_t)), allocate(most, sizeof(int64_t)),
                             allocate(most, sizeof(double))};
}

static void add_entry(struct triplets *t, int64_t row, int64_t column, double entry) {
    t->rows[t->count] = row, t->columns[t->count] = column, t->values[t->count++] = entry;
}

static pld_array sparse_of(struct triplets t, pld_type type, int64_t rows, int64_t columns) {
    float *floats = allocate(t.count, sizeof *floats);
    for (int64_t i = 0; i < t.count; i++) floats[i] = (float)t.values[i];
    const pld_array a = pld_sparse_from_triplets(type, rows, columns, t.count, t.rows, t.columns,
                                                 type == PLD_F32 ? (void *)floats : t.values);
    free(floats), free(t.rows), free(t.columns), free(t.values);
    return a;
}

/* The other triangle has NaN, and so does a diagonal that is not to be read. */
static void solve_a_triangle(void) {
    dense_free_all();
    const pld_type type = ONE_OF(REAL_TYPES);
    const pld_triangle stored = ONE_OF(PLD_LOWER, PLD_UPPER);
    const bool is_unit = chance(3), is_transposed = chance(2);
    const int64_t order = chance(20) ? 0 : 1 + draw(is_large_row() ? 900 : 60),
                  sparseness = ONE_OF(1, 3, 20);
    const struct dense a =
        dense_triangle(dense_noise(order, order, (uint64_t)draw(INT64_MAX)), stored, NAN);
    struct triplets t = triplets_new(order * order);
    EACH_ELEMENT(a, i, j) {
        double *entry = &ELEMENT(a, i, j);
        const bool is_stored = (i == j && !is_unit) || chance(sparseness);
        *entry = i != j ? *entry / 32 : is_unit ? NAN : *entry + 2;
        if (is_stored) add_entry(&t, is_transposed ? j : i, is_transposed ? i : j, *entry);
        if (!is_stored || isnan(*entry)) *entry = i == j;
    }
    const pld_array sparse = sparse_of(t, type, order, order);
    if (chance(2)) DONE(pld_distribute(sparse, &(pld_distribution){.kind = PLD_BLOCK}));

    struct specimen *b = specimen_new(type,
                                      chance(2) ? (struct shape){1, {order, 1, 1, 1}}
                                                : (struct shape){2, {order, draw(5), 1, 1}},
                                      SMALL);
    const struct specimen *alpha = specimen_new(type, draw_shape(0, 0), SMALL);
    const struct dense sides = dense_new(order, b->shape.extent[1]),
                       x = dense_new(order, sides.columns);
    for (int64_t i = 0; i < size_of(b->shape); i++)
        sides.values[i] = (double)creall(b->values[i] * *alpha->values);
    const pld_array factor = chance(2) ? alpha->view : pld_real((double)creall(*alpha->values));
    RUN(pld_trsm(b->view, factor, is_transposed ? pld_transposed(sparse) : sparse, stored,
                 is_unit));
    specimen_read(b), specimen_expect(b, 0);
    for (int64_t i = 0; i < size_of(b->shape); i++) x.values[i] = (double)creall(b->values[i]);
    expect_solution(x, a, sides, type);
    pld_free(sparse);
}

static void take_a_diagonal(void) {
    const pld_type type = ONE_OF(REAL_TYPES);
    const int64_t rows = draw(300), columns = draw(300), length = rows < columns ? rows : columns;
    struct specimen *out = specimen_new(type, (struct shape){1, {length, 1, 1, 1}}, ANY);
    struct triplets t = triplets_new(3 * rows);
    for (int64_t i = 0; i < length; i++) out->values[i] = 0;
    for (int64_t i = 0; i < 3 * rows; i++) {
        const int64_t row = i / 3, column = row + i % 3 - 1;
        if (column < 0 || column >= columns || chance(3)) continue;
        add_entry(&t, row, column, (double)i);
        if (row == column) out->values[row] = (double)i;
    }
    const pld_array sparse = sparse_of(t, type, rows, columns);
    if (chance(2)) DONE(pld_distribute(sparse, &(pld_distribution){.kind = PLD_BLOCK}));
    RUN(pld_sparse_diagonal(out->view, chance(2) ? pld_transposed(sparse) : sparse));
    specimen_expect(out, 0);
    pld_free(sparse);
}

START_TEST(sparse_triangles_are_solved) {
    if (!start_placed(setting_at(_i))) return;
    rows_run((const struct family[]){
        {"triangle", solve_a_triangle, 48}, {"diagonal", take_a_diagonal, 8}, {0}});
    dense_free_all();
}
END_TEST

/* As a dense matrix it would take 200 GB. The sums are exact. */
START_TEST(a_mesh_is_solved_as_it_is) {
    if (!start_placed(setting_at(_i))) return;
    enum { SIDE = 400, ORDER = SIDE * SIDE };
    struct triplets t = triplets_new(3L * ORDER);
    for (int64_t i = 0; i < ORDER; i++) {
        if (i >= SIDE) add_entry(&t, i, i - SIDE, -1);
        if (i % SIDE) add_entry(&t, i, i - 1, -1);
        add_entry(&t, i, i, 4);
    }
    const pld_array l = sparse_of(t, PLD_F64, ORDER, ORDER), x = ramp(ORDER), b = pld_like(x),
                    c = pld_like(x);
    pld_gemv(b, pld_int(1), pld_transposed(l), x, pld_int(0));
    pld_gemv(c, pld_int(1), l, b, pld_int(0));
    pld_cholesky_solve(c, l, PLD_LOWER);
    EXPECT_RAMP(c, 0, 1);

    name_row("NaN and a missing diagonal hold nothing up");
    pld_copy(pld_at(b, 5), pld_real(NAN));
    pld_trsm(b, pld_int(1), l, PLD_LOWER, false);
    EXPECT(isnan(value_of(pld_at(b, ORDER - 1))) && isfinite(value_of(pld_at(b, SIDE))));
    t = triplets_new(1);
    add_entry(&t, 0, 0, 1);
    const pld_array two = ramp(2);
    pld_trsm(two, pld_int(1), sparse_of(t, PLD_F64, 2, 2), PLD_LOWER, false);
    EXPECT(isinf(value_of(pld_at(two, 1))));
}
END_TEST

void add_sparse_triangle_tests(Suite *suite) {
    add_test_in(
        suite, sparse_triangles_are_solved,
        "one-tile two-memories gpu-one-tile gpu-uneven-tiles gpus ranks-uneven-tiles gpu-ranks");
    add_test_in(suite, a_mesh_is_solved_as_it_is,
                "one-tile large-tiles gpu-one-tile gpu-large-tiles gpus ranks");
}
