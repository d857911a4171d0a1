/* What the tests of factorisations share. They judge by residuals, with tolerances from epsilon,
 * the size and the norm. */
#ifndef TESTS_FACTORS_FACTORS_H
#define TESTS_FACTORS_FACTORS_H

#include "tests/tensors/specimen.h"

void add_factor_rule_tests(Suite *suite);
void add_large_factor_tests(Suite *suite);
void add_eigenvector_tests(Suite *suite);
void add_sparse_triangle_tests(Suite *suite);

/* A row-major matrix on the host. All of them last until dense_free_all. */
struct dense {
    int64_t rows, columns;
    double *values;
};

#define ELEMENT(a, i, j) ((a).values[(i) * (a).columns + (j)])
#define EACH_ELEMENT(a, i, j)                  \
    for (int64_t i = 0; (i) < (a).rows; (i)++) \
        for (int64_t j = 0; (j) < (a).columns; (j)++)

struct dense dense_new(int64_t rows, int64_t columns); /* of zeros */
void dense_free_all(void);

/* Multiples of 1/64 in [-1, 1], which floats hold. The second has `order` added to its diagonal. */
struct dense dense_noise(int64_t rows, int64_t columns, uint64_t seed);
struct dense dense_positive(int64_t order, uint64_t seed);

struct dense dense_identity(int64_t order);
struct dense dense_transposed(struct dense a);
struct dense dense_product(struct dense a, struct dense b);
struct dense dense_scaled(struct dense a, struct dense column_scales);

/* With this in place of the other triangle. */
struct dense dense_triangle(struct dense a, pld_triangle kept, double other);

/* Frobenius's; NaN if any element is. */
double dense_norm(struct dense a);

/* Between a matrix and any array; a vector is a column. */
struct dense dense_of(pld_array array);
pld_array array_of(pld_type type, pld_layout layout, struct dense a);

/* They differ by at most a few eps x sqrt(size) x `scale`, in the norm. */
#define EXPECT_NEAR(a, b, type, size, scale) \
    expect_near_at(__FILE__, __LINE__, a, b, type, size, scale)
void expect_near_at(const char *file, int line, struct dense a, struct dense b, pld_type type,
                    int64_t size, double scale);

void expect_orthonormal(struct dense q, pld_type type);
void expect_cholesky(struct dense factor, struct dense a, pld_triangle stored, pld_type type);
void expect_lu(struct dense factors, struct dense rows, struct dense a, pld_type type);
void expect_svd(struct dense u, struct dense values, struct dense vt, struct dense a,
                pld_type type);
void expect_eigenpairs(struct dense values, struct dense vectors, struct dense a, pld_type type);

/* Or for a tall matrix, that x gives the least squares. */
void expect_solution(struct dense x, struct dense a, struct dense b, pld_type type);

#endif
