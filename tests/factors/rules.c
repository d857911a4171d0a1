/* Bad calls, matrices with no answer, and matrices at the ends of the range. */
#include "tests/factors/factors.h"

#include <math.h>
#include <string.h>

enum { N = 40 };
#define NO_ANSWER(future, text) FAILS(future, PLD_E_VALUE, text)

static pld_array matrix(int64_t rows, int64_t columns) {
    return pld_matrix(PLD_F64, rows, columns, PLD_ROW_MAJOR);
}
static pld_array vector(int64_t length) { return pld_vector(PLD_F64, length); }
static pld_array indices(int64_t length) { return pld_vector(PLD_I64, length); }
static pld_array doubles(struct dense a) { return array_of(PLD_F64, PLD_ROW_MAJOR, a); }

START_TEST(bad_calls_are_refused) {
    start_placed(setting_at(_i));
    REFUSED(pld_cholesky(matrix(3, 4), PLD_LOWER), "a must be square, but is 3 x 4");
    REFUSED(pld_cholesky(matrix(3, 3), 0), "stored is 0");
    REFUSED(pld_cholesky(pld_matrix(PLD_I32, 3, 3, PLD_ROW_MAJOR), PLD_LOWER),
            "must be PLD_F32 or PLD_F64");
    REFUSED(pld_cholesky(pld_matrix(PLD_C64, 3, 3, PLD_ROW_MAJOR), PLD_LOWER),
            "no complex numbers");
    REFUSED(pld_cholesky_solve(vector(4), matrix(3, 3), PLD_LOWER),
            "factor is 3 x 3, b has 4 elements");
    REFUSED(pld_lu(matrix(3, 3), vector(3)), "rows is PLD_F64");
    REFUSED(pld_lu(matrix(3, 3), indices(2)), "a is 3 x 3, rows has 2 elements");
    REFUSED(pld_lu_solve(pld_vector(PLD_F32, 3), matrix(3, 3), indices(3)), "b is PLD_F32");
    REFUSED(pld_solve(vector(4), matrix(3, 4), vector(3)), "more unknowns than equations");
    REFUSED(pld_solve(matrix(3, 1), matrix(4, 3), vector(4)), "x must be a vector");
    REFUSED(pld_inverse(matrix(3, 2), matrix(3, 3)), "needs one that is 3 x 3");
    REFUSED(pld_qr(matrix(4, 4), matrix(3, 3), matrix(4, 3)), "q is 4 x 4");
    REFUSED(pld_svd(matrix(4, 3), vector(4), matrix(3, 3), matrix(4, 3)), "values has 4 elements");
    REFUSED(pld_singular_values(vector(3), vector(3)), "a must be a matrix");
    REFUSED(pld_pseudoinverse(matrix(3, 4), matrix(4, 3), NAN), "cutoff is nan");
    REFUSED(pld_eigenvalues(vector(3), matrix(3, 3), PLD_UPPER, &(pld_eigen_options){.first = 1}),
            "there are 3 eigenvalues");
    REFUSED(pld_eigenvectors(vector(2), matrix(3, 3), matrix(3, 3), PLD_UPPER, NULL),
            "vectors is 3 x 3");
    REFUSED(pld_tridiag_eigenvectors(vector(2), matrix(2, 2), vector(3), vector(2), NULL),
            "vectors is 2 x 2");
    REFUSED(pld_sparse_diagonal(vector(3), matrix(3, 3)), "see pld_diagonal");

    const pld_array rows = indices(3);
    pld_copy(rows, pld_int(3));
    NO_ANSWER(pld_lu_solve(vector(3), matrix(3, 3), rows), "out of range");
}
END_TEST

START_TEST(a_bad_pivot_travels_like_any_failure) {
    if (!start_placed(setting_at(_i))) return;
    const struct dense a = dense_positive(N, 1);
    ELEMENT(a, 29, 29) = -1;
    const pld_array factor = doubles(a), b = vector(N), unrelated = ramp(N);
    const pld_future factoring = pld_cholesky(factor, PLD_UPPER);
    NO_ANSWER(pld_cholesky_solve(b, factor, PLD_UPPER),
              "pld_cholesky: a is not positive definite: the pivot in column 29");
    NO_ANSWER(factoring, "column 29");
    EXPECT_STATUS(pld_read_real(&(double){0}, pld_at(b, 0)), PLD_E_VALUE);
    EXPECT_RAMP(unrelated, 0, 1);

    for (int64_t i = 0; i < N; i++) ELEMENT(a, i, 17) = 0;
    const pld_array rows = indices(N), x = vector(N);
    NO_ANSWER(pld_lu(doubles(a), rows), "a is singular: the pivot in column 17 is 0");
    EXPECT_STATUS(pld_read_int(&(int64_t){0}, pld_at(rows, N - 1)), PLD_E_VALUE);
    NO_ANSWER(pld_solve(x, doubles(a), ramp(N)), "column 17");
    EXPECT_STATUS(pld_read_real(&(double){0}, pld_at(x, 0)), PLD_E_VALUE);
    dense_free_all();
}
END_TEST

START_TEST(nan_and_infinities_are_found) {
    if (!start_placed(setting_at(_i))) return;
    static const char place[] = "NaN or an infinity in row 33, column 5";
    for (int is_nan = 0; is_nan < 2; is_nan++) {
        const struct dense a = dense_positive(N, 2), tall = dense_noise(3L * N, 6, 3);
        ELEMENT(a, 33, 5) = ELEMENT(tall, 33, 5) = is_nan ? NAN : -INFINITY;
        const pld_array given = doubles(a);
        NO_ANSWER(pld_cholesky(doubles(a), PLD_LOWER), "NaN or an infinity in row 33");
        NO_ANSWER(pld_cholesky(pld_transposed(doubles(a)), PLD_UPPER),
                  "NaN or an infinity in column 33");
        DONE(pld_cholesky(doubles(a), PLD_UPPER));
        NO_ANSWER(pld_lu(doubles(a), indices(N)), place);
        NO_ANSWER(pld_solve(vector(N), given, vector(N)), place);
        NO_ANSWER(pld_solve(vector(6), doubles(tall), vector(3L * N)), place);
        const pld_array everywhere = matrix(N, N); /* so that each rank names another element */
        pld_copy(everywhere, pld_real(NAN));
        NO_ANSWER(pld_lu(everywhere, indices(N)), "NaN or an infinity in row");
        NO_ANSWER(pld_qr(matrix(N, N), matrix(N, N), given), place);
        NO_ANSWER(pld_singular_values(vector(N - 1), pld_block(given, 0, N - 1, 0, N)), place);
        NO_ANSWER(pld_eigenvalues(vector(N), given, PLD_LOWER, NULL), place);
        NO_ANSWER(pld_eigenvalues(vector(N), pld_transposed(given), PLD_UPPER, NULL),
                  "row 5, column 33");
    }

    /* In b, it stays in its column. */
    for (int64_t rows = N; rows <= 5L * N; rows *= 5) {
        const struct dense a = dense_noise(rows, N, 4), b = dense_noise(rows, 2, 5);
        const pld_array x = matrix(N, 2), sides = doubles(b);
        ELEMENT(b, 7, 0) = NAN;
        DONE(pld_solve(x, doubles(a), doubles(b)));
        EXPECT(isnan(dense_norm(dense_of(pld_column(x, 0)))));
        expect_solution(dense_of(pld_column(x, 1)), a, dense_of(pld_column(sides, 1)), PLD_F64);
    }
    dense_free_all();
}
END_TEST

START_TEST(noise_is_never_a_solution) {
    if (!start_placed(setting_at(_i))) return;
    static const int64_t shapes[][2] = {{3, 3}, {N, N}, {4, 3}, {N + 9, N}, {3000, 3}, {200000, 4}};
    for (int i = 0; i < 2 * COUNT(shapes); i++) {
        const int64_t rows = shapes[i / 2][0], columns = shapes[i / 2][1];
        const pld_type type = i % 2 ? PLD_F32 : PLD_F64;
        if ((rows > 3000 && current_setting()->tile_bytes) ||
            !begin_row("%ld x %ld, %s", rows, columns, type_name(type)))
            continue;
        const struct dense a = dense_noise(rows, columns, row_seed());
        for (int64_t row = 0; row < rows; row++)
            ELEMENT(a, row, 0) = 1, ELEMENT(a, row, 2) = 0.1 + 0.7 * ELEMENT(a, row, 1);
        NO_ANSWER(pld_solve(pld_vector(type, columns), array_of(type, PLD_ROW_MAJOR, a),
                            pld_vector(type, rows)),
                  "singular");
        dense_free_all();
    }

    name_row("Wilkinson's matrix, whose factors grow as 2^n");
    const struct dense a = dense_new(64, 64);
    EACH_ELEMENT(a, i, j) ELEMENT(a, i, j) = i == j || j == 63 ? 1 : i > j ? -1 : 0;
    NO_ANSWER(pld_solve(vector(64), doubles(a), ramp(64)), "reciprocal condition");
    EACH_ELEMENT(a, i, j) ELEMENT(a, i, j) *= 1e300;
    NO_ANSWER(pld_lu(doubles(a), indices(64)), "overflow");
    dense_free_all();
}
END_TEST

/* Hilbert's matrix of order 10 has a condition number of 3.5e13, and that of order 14 of 1e19. */
START_TEST(what_can_be_solved_is) {
    if (!start_placed(setting_at(_i))) return;
    const struct dense hilbert = dense_new(14, 14);
    EACH_ELEMENT(hilbert, i, j) ELEMENT(hilbert, i, j) = 1.0 / (double)(i + j + 1);
    const pld_array all = doubles(hilbert);
    NO_ANSWER(pld_inverse(matrix(14, 14), all), "reciprocal condition");
    for (int64_t rows = 10; rows <= 14; rows += 4) {
        const pld_array a = pld_block(all, 0, rows, 0, 10), x = vector(10), b = ramp(rows);
        pld_solve(x, a, b);
        expect_solution(dense_of(x), dense_of(a), dense_of(b), PLD_F64);
    }

    name_row("rows and columns of very different sizes");
    const struct dense a = dense_positive(N, 6), wanted = dense_noise(N, 1, 7),
                       b = dense_product(a, wanted), scales = dense_new(N, 1);
    for (int64_t i = 0; i < N; i++)
        scales.values[i] = ldexp(1, (int)(i * 37 % N - N / 2) * 20),
        b.values[i] *= scales.values[i];
    const pld_array x = matrix(N, 1), by_rows = doubles(dense_transposed(dense_scaled(a, scales)));
    pld_solve(x, by_rows, doubles(b));
    EXPECT_NEAR(dense_of(x), wanted, PLD_F64, N, dense_norm(wanted));
    pld_solve(x, pld_transposed(by_rows), doubles(dense_product(a, wanted)));
    EXPECT_NEAR(dense_transposed(dense_scaled(dense_transposed(dense_of(x)), scales)), wanted,
                PLD_F64, N, dense_norm(wanted));
    dense_free_all();
}
END_TEST

static struct dense times(struct dense a, double factor) {
    const struct dense b = dense_new(a.rows, a.columns);
    EACH_ELEMENT(a, i, j) ELEMENT(b, i, j) = factor * ELEMENT(a, i, j);
    return b;
}

static void decompose_at_scale(pld_type type, struct dense a, double scale) {
    const pld_array given = array_of(type, PLD_COLUMN_MAJOR, times(a, scale)),
                    left = pld_like(given), right = pld_like(given), values = pld_vector(type, N);
    pld_qr(left, right, given);
    expect_orthonormal(dense_of(left), type);
    EXPECT_NEAR(dense_product(dense_of(left), times(dense_of(right), 1 / scale)), a, type, N,
                dense_norm(a));
    pld_svd(left, values, right, given);
    expect_svd(dense_of(left), times(dense_of(values), 1 / scale), dense_of(right), a, type);
    pld_eigenvectors(values, left, given, PLD_LOWER, NULL);
    expect_eigenpairs(times(dense_of(values), 1 / scale), dense_of(left), a, type);
    pld_pseudoinverse(left, given, 0);
    const struct dense inverse = times(dense_of(left), scale);
    EXPECT_NEAR(dense_product(dense_product(a, inverse), a), a, type, N,
                dense_norm(a) * dense_norm(a) * dense_norm(inverse));
    pld_free(given), pld_free(left), pld_free(right), pld_free(values);
    dense_free_all();
}

/* Symmetric, with eigenvalues from 1 down to 1 / condition. */
static struct dense with_condition(double condition, pld_type type) {
    const struct dense mirror = dense_identity(N), normal = dense_noise(N, 1, 8),
                       values = dense_new(N, 1);
    const double square = dense_norm(normal) * dense_norm(normal);
    EACH_ELEMENT(mirror, i, j)
    ELEMENT(mirror, i, j) -= 2 * normal.values[i] * normal.values[j] / square;
    for (int64_t i = 0; i < N; i++) values.values[i] = pow(condition, (double)-i / (N - 1));
    const struct dense a = dense_product(dense_scaled(mirror, values), mirror);
    EACH_ELEMENT(a, i, j)
    ELEMENT(a, i, j) = type == PLD_F32 ? (float)ELEMENT(a, j, i) : ELEMENT(a, j, i);
    return a;
}

START_TEST(any_scale_and_any_rank_decompose) {
    if (!start_placed(setting_at(_i))) return;
    for (pld_type type = PLD_F32; type <= PLD_F64; type++) {
        for (int sign = -1; sign <= 1; sign += 2) {
            name_row("%s at one end of its range", type_name(type));
            decompose_at_scale(type, dense_positive(N, 9),
                               ldexp(1, sign * (type == PLD_F32 ? 110 : 1000)));
        }
        name_row("%s zeros", type_name(type));
        decompose_at_scale(type, dense_new(N, N), 1);
        for (int digits = 0; digits <= 18; digits++)
            if (begin_row("%s, condition 1e%d", type_name(type), digits))
                decompose_at_scale(type, with_condition(pow(10, digits), type), 1);
    }
}
END_TEST

START_TEST(calls_return_before_their_work) {
    start_placed(setting_at(_i));
    const struct dense a = dense_positive(N, 10);
    double values[N * N];
    memcpy(values, a.values, sizeof values);
    const pld_array held = pld_wrap_matrix(PLD_F64, N, N, PLD_COLUMN_MAJOR, 0, values),
                    x = vector(N);
    OK(pld_acquire(held, PLD_READ_WRITE));
    const pld_future futures[] = {
        pld_solve(x, held, ramp(N)), pld_qr(matrix(N, N), matrix(N, N), held),
        pld_pseudoinverse(matrix(N, N), held, 0), pld_eigenvalues(vector(N), held, PLD_LOWER, NULL),
        pld_cholesky(held, PLD_LOWER)};
    for (int i = 0; i < COUNT(futures); i++) EXPECT(!pld_ready(futures[i]));
    pld_release(held);
    expect_solution(dense_of(x), a, dense_of(ramp(N)), PLD_F64);
    DONE(pld_free(held));
    expect_cholesky((struct dense){N, N, values}, a, PLD_UPPER, PLD_F64);
    dense_free_all();
}
END_TEST

void add_factor_rule_tests(Suite *suite) {
    static const char all[] =
        "one-tile uneven-tiles gpu-one-tile gpu-uneven-tiles gpus-uneven-tiles ranks-uneven-tiles";
    add_test_in(suite, bad_calls_are_refused, "one-tile");
    add_test_in(suite, a_bad_pivot_travels_like_any_failure, all);
    add_test_in(suite, nan_and_infinities_are_found, all);
    add_test_in(suite, noise_is_never_a_solution, all);
    add_test_in(suite, what_can_be_solved_is, all);
    add_test_in(suite, any_scale_and_any_rank_decompose, "one-tile gpu-one-tile");
    add_test_in(suite, calls_return_before_their_work, "one-tile uneven-tiles");
}
