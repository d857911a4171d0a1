/* Each call on views, distributions and placements that are drawn at random; see specimen.h. */
#include "tests/factors/factors.h"

#include <math.h>

static pld_type type;

static int64_t draw_order(void) {
    return chance(20) ? 0 : chance(8) ? 1 : is_large_row() ? 70 + draw(60) : 2 + draw(26);
}

static uint64_t begin(void) {
    dense_free_all();
    type = ONE_OF(REAL_TYPES);
    return (uint64_t)draw(INT64_MAX);
}

static struct specimen *new_matrix(int64_t rows, int64_t columns) {
    return specimen_new(type, (struct shape){2, {rows, columns, 1, 1}}, ANY);
}

static struct specimen *new_vector(pld_type of, int64_t length) {
    return specimen_new(of, (struct shape){1, {length, 1, 1, 1}}, ANY);
}

static struct specimen *filled(struct specimen *s, struct dense a) {
    for (int64_t i = 0; i < a.rows * a.columns; i++) s->values[i] = a.values[i];
    specimen_write(s);
    return s;
}

static struct specimen *given(struct dense a) { return filled(new_matrix(a.rows, a.columns), a); }

/* A vector or a matrix, with `rows` rows and as many columns as `like`, if there is one. */
static struct specimen *new_sides(int64_t rows, const struct specimen *like) {
    const bool is_vector = like ? like->shape.dimensions == 1 : chance(3);
    return is_vector ? new_vector(type, rows)
                     : new_matrix(rows, like        ? like->shape.extent[1]
                                        : chance(4) ? draw_order()
                                                    : 1 + draw(4));
}

static struct dense values_of(const struct specimen *s) {
    const struct dense a = dense_new(s->shape.extent[0], s->shape.extent[1]);
    for (int64_t i = 0; i < a.rows * a.columns; i++) a.values[i] = (double)creall(s->values[i]);
    return a;
}

/* Nothing else in its array has changed. */
static struct dense result_in(struct specimen *s) {
    specimen_read(s);
    specimen_expect(s, 0);
    return values_of(s);
}

/* Far from singular, but with its large elements anywhere, so that rows must be interchanged. */
static struct dense full_rank(int64_t rows, int64_t columns, uint64_t seed) {
    const struct dense a = dense_noise(rows, columns, seed);
    const int64_t shift = rows ? draw(rows) : 0;
    for (int64_t j = 0; j < columns; j++)
        ELEMENT(a, (rows - 1 - j + shift) % rows, j) += 3 * ceil(sqrt((double)columns));
    return a;
}

/* With some columns that are 0, or repeat another. */
static struct dense any_rank(int64_t rows, int64_t columns, uint64_t seed) {
    const struct dense a = dense_noise(rows, columns, seed);
    for (int64_t j = 0, faults = chance(2) ? 0 : 1 + draw(3); j < columns && faults; j++) {
        const int64_t other = chance(faults) ? draw(columns) : j;
        for (int64_t i = 0; i < rows && other != j; i++)
            ELEMENT(a, i, j) = other % 3 ? ELEMENT(a, i, other) : 0;
    }
    return a;
}

static void cholesky(void) {
    const uint64_t seed = begin();
    const pld_triangle stored = ONE_OF(PLD_LOWER, PLD_UPPER);
    const struct dense a = dense_positive(draw_order(), seed);
    struct specimen *factor = given(dense_triangle(a, stored, NAN)), *b = new_sides(a.rows, NULL);
    const struct dense sides = values_of(b);
    RUN(pld_cholesky(factor->view, stored), pld_cholesky_solve(b->view, factor->view, stored));
    const struct dense found = result_in(factor);
    EACH_ELEMENT(found, i, j)
    EXPECT((bool)isnan(ELEMENT(found, i, j)) != (stored == PLD_LOWER ? i >= j : i <= j));
    expect_cholesky(found, a, stored, type);
    expect_solution(result_in(b), a, sides, type);
}

static void lu(void) {
    const uint64_t seed = begin();
    const int64_t order = draw_order();
    const struct dense a =
        order < 8 || chance(2) ? full_rank(order, order, seed) : dense_noise(order, order, seed);
    struct specimen *factors = given(a), *rows = new_vector(ONE_OF(SIGNED_TYPES), order),
                    *b = new_sides(order, NULL);
    const struct dense sides = values_of(b);
    RUN(pld_lu(factors->view, rows->view), pld_lu_solve(b->view, factors->view, rows->view));
    expect_lu(result_in(factors), result_in(rows), a, type);
    expect_solution(result_in(b), a, sides, type);
}

static void solve(void) {
    const uint64_t seed = begin();
    const int64_t columns = draw_order(),
                  rows = chance(2) ? columns : columns + 1 + draw(chance(2) ? 10 : 200);
    const struct dense a = full_rank(rows, columns, seed);
    struct specimen *matrix = given(a), *b = new_sides(rows, NULL),
                    *x = rows == columns && chance(4) ? b : new_sides(columns, b);
    const struct dense sides = values_of(b);
    RUN(pld_solve(x->view, matrix->view, b->view));
    expect_solution(result_in(x), a, sides, type);
    specimen_expect(matrix, 0), specimen_expect(b, 0);
}

static void inverse(void) {
    const uint64_t seed = begin();
    const int64_t order = draw_order();
    const struct dense a = full_rank(order, order, seed);
    struct specimen *matrix = given(a), *out = chance(4) ? matrix : new_matrix(order, order);
    RUN(pld_inverse(out->view, matrix->view));
    expect_solution(result_in(out), a, dense_identity(order), type);
    specimen_expect(matrix, 0);
}

static void qr(void) {
    const uint64_t seed = begin();
    const int64_t rows = draw_order(), columns = draw_order(),
                  least = rows < columns ? rows : columns;
    const struct dense a = any_rank(rows, columns, seed);
    struct specimen *matrix = given(a),
                    *q = least == columns && chance(4) ? matrix : new_matrix(rows, least),
                    *r = new_matrix(least, columns);
    RUN(pld_qr(q->view, r->view, matrix->view));
    const struct dense left = result_in(q), right = result_in(r);
    expect_orthonormal(left, type);
    EXPECT_NEAR(right, dense_triangle(right, PLD_UPPER, 0), type, 0, 0);
    EXPECT_NEAR(dense_product(left, right), a, type, rows, dense_norm(a));
    specimen_expect(matrix, 0);
}

static void svd(void) {
    const uint64_t seed = begin();
    const int64_t rows = draw_order(), columns = draw_order(),
                  least = rows < columns ? rows : columns;
    const struct dense a = any_rank(rows, columns, seed);
    struct specimen *matrix = given(a), *u = new_matrix(rows, least),
                    *vt = new_matrix(least, columns);
    struct specimen *values = new_vector(type, least), *alone = new_vector(type, least);
    RUN(pld_svd(u->view, values->view, vt->view, matrix->view),
        pld_singular_values(alone->view, matrix->view));
    expect_svd(result_in(u), result_in(values), result_in(vt), a, type);
    EXPECT_NEAR(result_in(alone), values_of(values), type, rows + columns, dense_norm(a));
    specimen_expect(matrix, 0);
}

/* Penrose's four conditions. */
static void pseudoinverse(void) {
    const uint64_t seed = begin();
    const int64_t rows = draw_order(), columns = draw_order();
    const struct dense a = any_rank(rows, columns, seed);
    struct specimen *matrix = given(a), *out = new_matrix(columns, rows);
    RUN(pld_pseudoinverse(out->view, matrix->view, 64 * epsilon_of(type)));
    const struct dense x = result_in(out), ax = dense_product(a, x), xa = dense_product(x, a);
    const double condition = dense_norm(a) * dense_norm(x);
    EXPECT(condition < 0.01 / epsilon_of(type));
    EXPECT_NEAR(dense_product(ax, a), a, type, rows + columns, condition * dense_norm(a));
    EXPECT_NEAR(dense_product(xa, x), x, type, rows + columns, condition * dense_norm(x));
    EXPECT_NEAR(ax, dense_transposed(ax), type, rows + columns, condition);
    EXPECT_NEAR(xa, dense_transposed(xa), type, rows + columns, condition);
}

static void eigenproblem(bool is_tridiagonal) {
    const uint64_t seed = begin();
    const pld_triangle stored = ONE_OF(PLD_LOWER, PLD_UPPER);
    const int64_t order = draw_order(), first = chance(2) ? 0 : draw(order + 1),
                  count = chance(2) ? order - first : draw(order - first + 1);
    const struct dense a = any_rank(order, order, seed), d = dense_new(order, 1),
                       e = dense_new(order ? order - 1 : 0, 1);
    EACH_ELEMENT(a, i, j)
    ELEMENT(a, i, j) = is_tridiagonal && llabs(i - j) > 1 ? 0 : ELEMENT(a, j, i);
    for (int64_t i = 0; i < order; i++) d.values[i] = ELEMENT(a, i, i);
    for (int64_t i = 1; i < order; i++) e.values[i - 1] = ELEMENT(a, i, i - 1);

    const pld_eigen_options options = {.first = first};
    struct specimen *values = new_vector(type, count), *vectors = new_matrix(order, count),
                    *all = new_vector(type, order);
    if (is_tridiagonal) {
        const pld_array on = filled(new_vector(type, d.rows), d)->view,
                        beside = filled(new_vector(type, e.rows), e)->view;
        RUN(pld_tridiag_eigenvectors(values->view, vectors->view, on, beside, &options),
            pld_tridiag_eigenvalues(all->view, on, beside, NULL));
    } else {
        const pld_array half = given(dense_triangle(a, stored, NAN))->view;
        RUN(pld_eigenvectors(values->view, vectors->view, half, stored, &options),
            pld_eigenvalues(all->view, half, stored, NULL));
    }
    expect_eigenpairs(result_in(values), result_in(vectors), a, type);
    const struct dense same = {count, 1, result_in(all).values + first};
    EXPECT_NEAR(values_of(values), same, type, order, is_tridiagonal ? 0 : dense_norm(a));
}

static void dense_eigenproblem(void) { eigenproblem(false); }
static void tridiagonal_eigenproblem(void) { eigenproblem(true); }

static void run_all_families(void) {
    static const struct family families[] = {
        {"cholesky", cholesky, 24},
        {"lu", lu, 24},
        {"solve", solve, 24},
        {"inverse", inverse, 8},
        {"qr", qr, 16},
        {"svd", svd, 16},
        {"pseudoinverse", pseudoinverse, 8},
        {"dense eigenproblem", dense_eigenproblem, 16},
        {"tridiagonal eigenproblem", tridiagonal_eigenproblem, 16},
        {0}};
    rows_run(families);
    dense_free_all();
}

START_TEST(residuals_are_small) {
    if (start_placed(setting_at(_i))) run_all_families();
}
END_TEST

START_TEST(the_window_changes_no_factor) { run_both_ways(setting_at(_i), run_all_families); }
END_TEST

void add_factor_tests(Suite *suite) {
    add_test_in(suite, residuals_are_small,
                "uneven-tiles two-memories three-memories gpu-uneven-tiles gpus gpus-uneven-tiles "
                "ranks-uneven-tiles "
                "unlike-ranks gpu-ranks gpu-ranks-uneven-tiles");
    add_test_in(suite, the_window_changes_no_factor, "one-tile gpu-one-tile");

    add_factor_rule_tests(suite);
    add_large_factor_tests(suite);
    add_eigenvector_tests(suite);
    add_sparse_triangle_tests(suite);
}
