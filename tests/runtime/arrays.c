/* What is refused, and in which words. */
#include "tests/support/helpers.h"

#include <math.h>

START_TEST(bad_arrays_carry_their_cause) {
    start_runtime(setting_named("one-tile"));
    INVALID(pld_vector(PLD_F32, -3), "pld_vector: length is -3");
    INVALID(pld_scalar(99), "type is 99");
    INVALID(pld_matrix(PLD_F32, 2, -2, PLD_ROW_MAJOR), "columns is -2");
    INVALID(pld_matrix(PLD_F32, 2, 2, 0), "layout is 0");
    INVALID((pld_array){0}, "zeroed");
    INVALID(pld_like((pld_array){0}), "model");
    const pld_array huge = pld_matrix(PLD_F64, INT64_MAX, INT64_MAX, PLD_ROW_MAJOR);
    EXPECT(pld_size(huge) == -1 && pld_dimensions(huge) == -1 && pld_type_of(huge) == 0);
    FAILS(pld_sort(pld_row(huge, 0), PLD_ASCENDING), PLD_E_MEMORY, "pld_matrix");
    FAILS(pld_free(huge), PLD_E_MEMORY, "pld_matrix");

    const int64_t starts[] = {0, 2, 1}, indices[] = {0, 5};
    const double values[] = {1, 2};
    INVALID(pld_sparse(PLD_F64, 2, 9, starts, indices, values), "row_starts[2] is 1");
    INVALID(pld_sparse(PLD_F64, 1, 9, starts + 1, indices, values), "row_starts[0] is 2");
    INVALID(pld_sparse(PLD_F64, 1, 5, starts, indices, values), "column_indices[1] is 5");
    INVALID(pld_sparse(PLD_F64, 1, 9, starts, indices, NULL), "values is NULL");
    INVALID(pld_sparse(PLD_F64, 1, 9, NULL, indices, values), "row_starts is NULL");
    INVALID(pld_sparse_from_triplets(PLD_F64, 5, 9, 2, indices, indices, values), "row_indices[1]");
    INVALID(pld_sparse_from_triplets(PLD_F64, 9, 9, -1, indices, indices, values), "count is -1");
    INVALID(pld_sparse_from_triplets(PLD_F64, 9, INT64_MAX, 0, NULL, NULL, NULL), "positions");
}
END_TEST

START_TEST(bad_views_carry_their_cause) {
    start_runtime(setting_named("one-tile"));
    const pld_array x = ramp(10), m = pld_matrix(PLD_I32, 3, 4, PLD_COLUMN_MAJOR);
    const pld_array sparse = pld_sparse_from_triplets(PLD_F32, 2, 2, 0, NULL, NULL, NULL);
    INVALID(pld_slice(x, 4, 11), "[4, 11), but the vector has 10 elements");
    INVALID(pld_slice(x, 4, 3), "[4, 3)");
    INVALID(pld_slice(m, 0, 1), "3 x 4");
    INVALID(pld_strided(x, 0), "step is 0");
    INVALID(pld_at(pld_strided(pld_slice(x, -1, 2), 0), 99), "pld_slice");
    INVALID(pld_at(x, 10), "index is 10");
    INVALID(pld_block(m, 0, 3, 2, 5), "[2, 5)");
    INVALID(pld_row(m, 3), "row is 3");
    INVALID(pld_column(sparse, 0), "sparse");
    INVALID(pld_flat(pld_block(m, 0, 2, 0, 4)), "not packed");
    INVALID(pld_transposed(x), "matrix");
    INVALID(pld_values(m), "sparse");
    INVALID(pld_with_zeros(x), "sparse");
    INVALID(pld_index(4), "dimension is 4");
    EXPECT(pld_size(pld_strided(x, INT64_MAX)) == 1 && pld_extent(x, 1) == -1);
    EXPECT(pld_layout_of(pld_transposed(m)) == PLD_ROW_MAJOR && pld_extent(pld_like(m), 1) == 4);
    EXPECT(pld_type_of(pld_like_as(m, PLD_F32)) == PLD_F32 && pld_size(sparse) == 4);

    REFUSED(pld_free(pld_slice(x, 0, 10)), "views");
    REFUSED(pld_free(pld_real(1)), "constants");
    const pld_array view = pld_slice(x, 1, 3);
    EXPECT_RAMP(view, 1, 1);
    DONE(pld_free(x));
    ramp(10); /* takes the same slot */
    INVALID(view, "freed");
    REFUSED(pld_free(x), "freed");
    REFUSED(pld_sort(view, PLD_ASCENDING), "keys has been freed");
}
END_TEST

static pld_array f64s(int64_t length) { return pld_vector(PLD_F64, length); }
static pld_array f64(void) { return pld_scalar(PLD_F64); }

START_TEST(refusals_name_the_operand_and_the_values) {
    start_runtime(setting_named("one-tile"));
    const pld_array x = ramp(10), integers = pld_vector(PLD_I32, 10);
    const pld_array m = pld_matrix(PLD_F64, 3, 4, PLD_ROW_MAJOR);
    const pld_array sparse = pld_sparse_from_triplets(PLD_F64, 3, 4, 0, NULL, NULL, NULL);
    REFUSED(pld_add(f64s(10), x, f64s(12)), "pld_add: y has 12 elements, out has 10");
    REFUSED(pld_add(f64s(10), integers, x), "x is PLD_I32, out is PLD_F64");
    REFUSED(pld_copy(f64s(4), m), "x is 3 x 4");
    REFUSED(pld_copy(pld_like(m), f64s(3)), "x has 3 elements, out is 3 x 4");
    REFUSED(pld_copy(f64s(4), pld_index(1)), "pld_index(1)");
    REFUSED(pld_copy(pld_real(1), f64()), "constant");

    REFUSED(pld_reduce(f64(), NULL, PLD_ALL, x), "op is NULL");
    REFUSED(pld_reduce(f64(), PLD_SUM, 0, x), "over is 0");
    REFUSED(pld_reduce(f64s(1), PLD_SUM, PLD_ALL, x), "out must be a scalar");
    REFUSED(pld_reduce(f64s(4), PLD_SUM, PLD_EACH_ROW, m), "out has 4 elements, x has 3 rows");
    REFUSED(pld_reduce(f64s(10), PLD_SUM, PLD_EACH_ROW, x), "pld_as_column");
    REFUSED(pld_reduce(f64(), PLD_MAX, PLD_ALL, integers), "PLD_I32");
    REFUSED(pld_reduce(pld_scalar(PLD_F32), PLD_SUM, PLD_ALL, x), "wider");
    REFUSED(pld_reduce(f64(), PLD_SUM, PLD_ALL, pld_index(0)), "pld_index");
    REFUSED(pld_reduce_2d(f64(), PLD_SUM, PLD_ALL, PLD_MAX, m), "PLD_ALL");
    REFUSED(pld_reduce_2d(f64(), PLD_SUM, PLD_EACH_ROW, NULL, m), "then is NULL");
    REFUSED(pld_argmin(f64(), PLD_ALL, x), "PLD_I64");
    const pld_array wide = pld_sparse_from_triplets(PLD_F32, 1, 1LL << 32, 0, NULL, NULL, NULL);
    REFUSED(pld_argmax(pld_scalar(PLD_I32), PLD_ALL, wide), "up to 4294967295");
    REFUSED(pld_sort(pld_like(m), PLD_ASCENDING), "keys must be a vector");

    const pld_array e = f64s(9), count = pld_scalar(PLD_I64);
    REFUSED(pld_tridiag_eigenvalues(f64s(10), x, x, NULL), "one fewer");
    REFUSED(pld_tridiag_eigenvalues(f64s(4), x, e, &(pld_eigen_options){.first = 7}), "first is 7");
    REFUSED(pld_tridiag_eigenvalues(f64s(4), x, e, &(pld_eigen_options){.first = -1}),
            "first is -1");
    REFUSED(pld_tridiag_eigenvalues(f64s(4), x, e, &(pld_eigen_options){.tolerance = NAN}),
            "tolerance");
    REFUSED(pld_tridiag_eigenvalues(pld_like(integers), x, e, NULL), "PLD_I32");
    REFUSED(pld_tridiag_eigenvalues_between(f64s(4), count, x, e, 2, 1, NULL),
            "low is 2, high is 1");
    REFUSED(pld_tridiag_eigenvalues_between(f64s(4), f64(), x, e, 1, 2, NULL), "count is PLD_F64");

    double values[12] = {0};
    REFUSED(pld_read_async(values, sizeof values, x), "bytes is 96");
    REFUSED(pld_read_async(NULL, 80, x), "to is NULL");
    REFUSED(pld_read_async(values, sizeof values, sparse), "sparse");
    REFUSED(pld_write_async(f64s(12), NULL, sizeof values), "from is NULL");
    REFUSED(pld_copy(sparse, m), "pld_values");
    EXPECT_STATUS(pld_read_real(values, x), PLD_E_ARGUMENT);
    EXPECT_STATUS(pld_read_int(NULL, f64()), PLD_E_ARGUMENT);
    EXPECT_RAMP(x, 0, 1);
}
END_TEST

START_TEST(constants_are_scalars) {
    if (!start_placed(setting_at(_i))) return;
    int64_t whole;
    EXPECT_STATUS(pld_read_int(&whole, pld_real(-1e300)), PLD_E_VALUE);
    EXPECT_STATUS(pld_read_int(&whole, pld_real(0.5)), PLD_E_VALUE);
    EXPECT_MESSAGE("pld_read_int: scalar is 0.5");
    OK(pld_read_int(&whole, pld_real(-0x1p63)));
    EXPECT(whole == INT64_MIN && value_of(pld_int(-7)) == -7 && value_of(f64()) == 0);
    const pld_array total = f64();
    pld_reduce(total, PLD_PRODUCT, PLD_ALL, pld_real(2.5));
    EXPECT(value_of(total) == 2.5);
}
END_TEST

void add_array_tests(Suite *suite) {
    add_test(suite, bad_arrays_carry_their_cause);
    add_test(suite, bad_views_carry_their_cause);
    add_test(suite, refusals_name_the_operand_and_the_values);
    add_test_in(suite, constants_are_scalars, "one-tile gpu-one-tile");
}
