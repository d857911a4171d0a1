#include "tests/factors/factors.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_MATRICES = 256 };
static double *made[MOST_MATRICES];
static int made_count;

struct dense dense_new(int64_t rows, int64_t columns) {
    EXPECT(made_count < MOST_MATRICES);
    made[made_count] = allocate(rows * columns, sizeof(double));
    return (struct dense){rows, columns, made[made_count++]};
}

void dense_free_all(void) {
    while (made_count) free(made[--made_count]);
}

struct dense dense_noise(int64_t rows, int64_t columns, uint64_t seed) {
    const struct dense a = dense_new(rows, columns);
    EACH_ELEMENT(a, i, j) ELEMENT(a, i, j) = (double)random_below(&seed, 129) / 64 - 1;
    return a;
}

struct dense dense_positive(int64_t order, uint64_t seed) {
    const struct dense a = dense_noise(order, order, seed);
    EACH_ELEMENT(a, i, j)
    ELEMENT(a, i, j) = i == j ? ELEMENT(a, i, i) + (double)order + 1 : ELEMENT(a, j, i);
    return a;
}

struct dense dense_identity(int64_t order) {
    const struct dense a = dense_new(order, order);
    for (int64_t i = 0; i < order; i++) ELEMENT(a, i, i) = 1;
    return a;
}

struct dense dense_transposed(struct dense a) {
    const struct dense turned = dense_new(a.columns, a.rows);
    EACH_ELEMENT(a, i, j) ELEMENT(turned, j, i) = ELEMENT(a, i, j);
    return turned;
}

struct dense dense_product(struct dense a, struct dense b) {
    EXPECT(a.columns == b.rows);
    const struct dense c = dense_new(a.rows, b.columns);
    EACH_ELEMENT(a, i, k)
    for (int64_t j = 0; j < b.columns; j++) ELEMENT(c, i, j) += ELEMENT(a, i, k) * ELEMENT(b, k, j);
    return c;
}

struct dense dense_scaled(struct dense a, struct dense column_scales) {
    const struct dense b = dense_new(a.rows, a.columns);
    EACH_ELEMENT(a, i, j) ELEMENT(b, i, j) = ELEMENT(a, i, j) * column_scales.values[j];
    return b;
}

struct dense dense_triangle(struct dense a, pld_triangle kept, double other) {
    const struct dense b = dense_new(a.rows, a.columns);
    EACH_ELEMENT(a, i, j)
    ELEMENT(b, i, j) = (kept == PLD_LOWER ? i >= j : i <= j) ? ELEMENT(a, i, j) : other;
    return b;
}

double dense_norm(struct dense a) {
    long double sum = 0;
    EACH_ELEMENT(a, i, j) sum += (long double)ELEMENT(a, i, j) * ELEMENT(a, i, j);
    return (double)sqrtl(sum);
}

struct dense dense_of(pld_array array) {
    if (pld_dimensions(array) == 1) array = pld_as_column(array);
    const struct dense a = dense_new(pld_extent(array, 0), pld_extent(array, 1));
    const pld_array copy = pld_matrix(PLD_F64, a.rows, a.columns, PLD_ROW_MAJOR);
    pld_copy(copy, array);
    OK(pld_read(a.values, (size_t)(a.rows * a.columns) * sizeof *a.values, copy));
    pld_free(copy);
    return a;
}

pld_array array_of(pld_type type, pld_layout layout, struct dense a) {
    const pld_array copy = pld_matrix(PLD_F64, a.rows, a.columns, PLD_ROW_MAJOR),
                    array = pld_matrix(type, a.rows, a.columns, layout);
    OK(pld_write(copy, a.values, (size_t)(a.rows * a.columns) * sizeof *a.values));
    pld_copy(array, copy);
    pld_free(copy);
    return array;
}

void expect_near_at(const char *file, int line, struct dense a, struct dense b, pld_type type,
                    int64_t size, double scale) {
    EXPECT(a.rows == b.rows && a.columns == b.columns);
    const struct dense difference = dense_new(a.rows, a.columns);
    EACH_ELEMENT(a, i, j) ELEMENT(difference, i, j) = ELEMENT(a, i, j) - ELEMENT(b, i, j);
    const double error = dense_norm(difference),
                 allowed = 8 * epsilon_of(type) * sqrt((double)size + 4) * scale;
    if (!(error <= allowed)) fail_at(file, line, "the error is %g, and may be %g", error, allowed);
}

void expect_orthonormal(struct dense q, pld_type type) {
    EXPECT_NEAR(dense_product(dense_transposed(q), q), dense_identity(q.columns), type, q.rows,
                sqrt((double)q.columns));
}

void expect_cholesky(struct dense factor, struct dense a, pld_triangle stored, pld_type type) {
    const struct dense l =
        dense_triangle(stored == PLD_LOWER ? factor : dense_transposed(factor), PLD_LOWER, 0);
    EXPECT_NEAR(dense_product(l, dense_transposed(l)), a, type, a.rows, dense_norm(a));
}

void expect_lu(struct dense factors, struct dense rows, struct dense a, pld_type type) {
    const struct dense l = dense_triangle(factors, PLD_LOWER, 0),
                       u = dense_triangle(factors, PLD_UPPER, 0);
    const struct dense permuted = dense_new(a.rows, a.columns), uses = dense_new(a.rows, 1);
    for (int64_t i = 0; i < a.rows; i++) {
        const int64_t row = (int64_t)rows.values[i];
        EXPECT(row >= 0 && row < a.rows && uses.values[row]++ == 0);
        ELEMENT(l, i, i) = 1;
        for (int64_t j = 0; j < a.columns; j++) ELEMENT(permuted, i, j) = ELEMENT(a, row, j);
    }
    EACH_ELEMENT(l, i, j) EXPECT(fabs(ELEMENT(l, i, j)) <= 1 + 2 * epsilon_of(type));
    EXPECT_NEAR(dense_product(l, u), permuted, type, a.rows, dense_norm(u));
}

void expect_svd(struct dense u, struct dense values, struct dense vt, struct dense a,
                pld_type type) {
    for (int64_t i = 0; i < values.rows; i++)
        EXPECT(!signbit(values.values[i]) && (i == 0 || values.values[i] <= values.values[i - 1]));
    expect_orthonormal(u, type), expect_orthonormal(dense_transposed(vt), type);
    EXPECT_NEAR(dense_product(dense_scaled(u, values), vt), a, type, a.rows + a.columns,
                dense_norm(a));
}

void expect_eigenpairs(struct dense values, struct dense vectors, struct dense a, pld_type type) {
    for (int64_t i = 1; i < values.rows; i++) EXPECT(values.values[i - 1] <= values.values[i]);
    expect_orthonormal(vectors, type);
    EXPECT_NEAR(dense_product(a, vectors), dense_scaled(vectors, values), type, a.rows,
                dense_norm(a));
}

void expect_solution(struct dense x, struct dense a, struct dense b, pld_type type) {
    const double scale = dense_norm(a) * dense_norm(x) + dense_norm(b);
    const struct dense fit = dense_product(a, x);
    if (a.rows == a.columns) {
        EXPECT_NEAR(fit, b, type, a.rows, scale);
        return;
    }
    const struct dense turned = dense_transposed(a);
    EXPECT_NEAR(dense_product(turned, fit), dense_product(turned, b), type, a.columns,
                dense_norm(a) * scale);
}
