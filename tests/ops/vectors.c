/* Level-1 BLAS and transposes: what neither the harness nor cases_vectors.c covers. */
#include "tests/ops/cases.h"
#include "tests/support/helpers.h"

#include <stdlib.h>

static pld_array reals(int64_t length) { return pld_vector(PLD_F64, length); }
static pld_array integers(int64_t length) { return pld_vector(PLD_I32, length); }
static pld_array real(void) { return pld_scalar(PLD_F64); }
static pld_array matrix(pld_type type, int64_t rows, int64_t columns) {
    return pld_matrix(type, rows, columns, PLD_ROW_MAJOR);
}

START_TEST(refusals_name_their_cause) {
    if (!start_runtime(setting_at(_i))) return;
    const pld_array x = ramp(10), one = pld_real(1), m = matrix(PLD_F64, 2, 5);
    REFUSED(pld_dot(real(), x, reals(12)), "pld_dot: y has 12 elements, x has 10");
    REFUSED(pld_dot(real(), x, integers(10)), "y is PLD_I32, x is PLD_F64");
    REFUSED(pld_dot(real(), x, one), "y is a scalar");
    REFUSED(pld_dot(reals(1), x, x), "out must be a scalar");
    REFUSED(pld_asum(pld_scalar(PLD_F32), x), "only a wider output");
    REFUSED(pld_asum(real(), m), "x must be a vector, but is 2 x 5; see pld_flat");
    REFUSED(pld_asum(real(), pld_index(0)), "x is pld_index");
    REFUSED(pld_nrm2(real(), integers(3)), "pld_nrm2: x is PLD_I32");
    REFUSED(pld_iamax(real(), x), "pld_iamax: out is PLD_F64");
    REFUSED(pld_scal(one, one), "x is a constant");
    REFUSED(pld_scal(reals(10), x), "alpha must be a constant or a scalar");
    REFUSED(pld_scal(reals(10), pld_index(0)), "a scalar, not pld_index");
    REFUSED(pld_axpy(reals(10), one, reals(1)), "pld_axpy: x has 1 element, y has 10");
    REFUSED(pld_rot(integers(2), integers(2), one, one), "pld_rot: x is PLD_I32");
    REFUSED(pld_rot(reals(2), reals(2), one, x), "sine must be a constant or a scalar");
    REFUSED(pld_geam(pld_like(m), one, m, one, pld_transposed(m)), "b is 5 x 2, c is 2 x 5");
    REFUSED(pld_transpose(pld_like(m), m), "pld_transpose: matrix is 2 x 5, out is 2 x 5");
    REFUSED(pld_transpose(matrix(PLD_F32, 5, 2), m), "pld_copy converts");
    REFUSED(pld_transpose(matrix(PLD_F64, 1, 10), x), "matrix must be a matrix");

    name_row("a refusal marks both outputs, and keeps their bytes");
    const pld_array y = ramp(11);
    REFUSED(pld_swap(x, y), "pld_swap: x has 10 elements, y has 11");
    REFUSED(pld_asum(real(), x), "pld_swap");
    REFUSED(pld_asum(real(), y), "pld_swap");
    OK(pld_recover(x));
    OK(pld_recover(y));
    EXPECT_RAMP(x, 0, 1);
    EXPECT_RAMP(y, 0, 1);
}
END_TEST

START_TEST(each_call_is_one_kernel_and_moves_nothing) {
    if (!start_placed(setting_at(_i))) return;
    const pld_array m = matrix(PLD_F32, 100000, 2), turned = matrix(PLD_F32, 2, 100000);
    const pld_array x = pld_column(m, 0), y = pld_column(m, 1);
    const pld_array factor = real(), position = pld_scalar(PLD_I32);
    pld_copy(x, pld_int(3));
    pld_copy(y, pld_int(4));
    OK(pld_sync());
    counted();
    const int64_t before = own_kernels();

    pld_dot(factor, x, y);
    pld_asum(factor, x);
    pld_nrm2(factor, pld_slice(y, 0, 4));
    pld_iamax(position, x);
    pld_scal(x, factor);
    pld_axpy(y, factor, x);
    pld_swap(x, y);
    pld_rot(x, y, position, pld_int(1));
    pld_geam(x, factor, x, pld_int(2), y);
    pld_transpose(turned, m);
    OK(pld_sync());
    const pld_counters gain = counted();
    EXPECT(own_kernels() - before == 10);
    EXPECT(gain.bytes_to_gpus + gain.bytes_from_gpus == 0);
    EXPECT_ALL(pld_row(turned, 0), 8 * 24 - 2 * 196);
    EXPECT_ALL(pld_row(turned, 1), -196);
}
END_TEST

/* Extents on both sides of every block's, and every bit pattern: a signalling NaN stays one. */
START_TEST(transposes_of_all_shapes_keep_their_bits) {
    if (!start_placed(setting_at(_i))) return;
    const int64_t extents[] = {1, 2, 3, 4, 9, 31, 64, 65, 130, 257, 1100};
    uint64_t random = 1;
    for (int i = 0; i < COUNT(extents) * COUNT(extents) * 2 - 2; i++) {
        const int64_t rows = extents[i / 2 / COUNT(extents)],
                      columns = extents[i / 2 % COUNT(extents)];
        const pld_type type = (pld_type)(PLD_I32 + i % 2 + 2 * random_below(&random, 2));
        const size_t size = element_types[type].size;
        name_row("%lld x %lld %s", (long long)rows, (long long)columns, element_types[type].name);
        void *given =
            random_elements(size == 4 ? PLD_I32 : PLD_I64, rows * columns, DATA_SPREAD, &random);
        const pld_array m = matrix(type, rows, columns), out = matrix(type, columns, rows);
        OK(pld_write(m, given, (size_t)(rows * columns) * size));
        pld_transpose(out, m);
        void *found = case_read(out);
        for (int64_t k = 0; k < rows * columns; k++)
            EXPECT(element_bits(given, size, k) ==
                   element_bits(found, size, k % columns * rows + k / columns));
        pld_free(m);
        pld_free(out);
        free(given);
        free(found);
    }
}
END_TEST

/* The block that ends last differs from run to run. */
START_TEST(reductions_repeat_their_bits) {
    if (!start_placed(setting_at(_i))) return;
    const pld_array x = reals(3000001), y = pld_like(x), results = matrix(PLD_F64, 3, 20);
    pld_random_uniform(x, 1);
    pld_random_uniform(y, 2);
    for (int64_t i = 0; i < 20; i++) {
        const pld_array column = pld_column(results, i);
        pld_dot(pld_at(column, 0), x, y);
        pld_nrm2(pld_at(column, 1), x);
        pld_reduce(pld_at(column, 2), PLD_SUM, PLD_ALL, y);
    }
    const double about[] = {750000, 1000, 1500000};
    for (int k = 0; k < COUNT(about); k++) {
        const double first = value_of(pld_at(pld_row(results, k), 0));
        EXPECT(fabs(first / about[k] - 1) < 0.01);
        EXPECT_ALL(pld_row(results, k), first);
    }
}
END_TEST

START_TEST(indices_past_2_to_the_32) {
    if (!start_large(setting_at(_i), 16)) return;
    const int64_t size = ((int64_t)1 << 32) + 1001, high = size - 5, low = size - 900;
    const pld_array x = integers(size), result = pld_scalar(PLD_I64);
    pld_copy(x, pld_int(1));
    pld_scal(x, pld_int(-2));
    case_set(x, high, 9);
    case_set(x, low, 1);
    pld_iamax(result, x);
    EXPECT_SCALAR(result, (number)high);
    pld_iamin(result, x);
    EXPECT_SCALAR(result, (number)low);
    pld_asum(result, x);
    EXPECT_SCALAR(result, (number)(2 * size + 6));
    pld_dot(result, x, x);
    EXPECT_SCALAR(result, (number)(4 * size + 74));
    REFUSED(pld_iamax(pld_scalar(PLD_I32), x), "too narrow");

    name_row("random numbers do not start over");
    pld_random_uniform(x, 1);
    EXPECT(case_get(pld_at(x, 0)) != case_get(pld_at(x, (int64_t)1 << 32)));
    EXPECT(case_get(pld_at(x, size - 1)) != -2);
}
END_TEST

void add_vectors_tests(Suite *suite) {
    const char *const both = "one-tile gpu-one-tile";
    add_test_in(suite, refusals_name_their_cause, "one-tile");
    add_test_in(suite, each_call_is_one_kernel_and_moves_nothing, both);
    add_test_in(suite, transposes_of_all_shapes_keep_their_bits, both);
    add_test_in(suite, reductions_repeat_their_bits, both);
    add_large_test_in(suite, indices_past_2_to_the_32, both);
}
