/* Sums of all elements, dot and asum are rounded once, so every setting has the same right answer.
 */
#include "tests/ops/cases.h"
#include "tests/support/helpers.h"

#include <stdlib.h>

#define EVERYWHERE                                                                               \
    "one-tile large-tiles three-memories simd-base simd-avx2 gpu-one-tile gpu-large-tiles gpus " \
    "unlike-ranks gpu-ranks"

enum { HALF = 60000, LENGTH = 2 * HALF + 3 };

PLD_FUNCTION(negative_f64, double, (double, x), { return -x; })

/* Pairs that cancel, over so many powers of two, and three terms that do not. */
static pld_array cancelling(pld_type type, int powers, const number *left, uint64_t *random) {
    void *packed = allocate(LENGTH, element_types[type].size);
    for (int64_t i = 0; i < HALF; i++) {
        const number x =
            number_convert(type, ldexp(random_between(random, -2, 2),
                                       (int)random_below(random, powers) - powers / 2));
        number_store(type, packed, i, x);
        number_store(type, packed, HALF + 3 + (i * 7919) % HALF, -x);
    }
    for (int i = 0; i < 3; i++) number_store(type, packed, HALF + i, left[i]);
    const pld_array x = case_keep(pld_vector(type, LENGTH));
    OK(pld_write(x, packed, LENGTH * element_types[type].size));
    free(packed);
    return x;
}

static void expect_sums(pld_array x, number wanted) {
    const pld_array out = case_keep(pld_scalar(pld_type_of(x))), ones = case_keep(pld_like(x));
    pld_reduce(out, PLD_SUM, PLD_ALL, x);
    EXPECT_SCALAR(out, wanted);
    pld_copy(ones, pld_int(1));
    pld_dot(out, x, ones); /* in a pass */
    EXPECT_SCALAR(out, wanted);
    pld_dot(out, ones, x);
    EXPECT_SCALAR(out, wanted);
    if (pld_type_of(x) != PLD_F64) return;
    pld_map_reduce(out, PLD_SUM, PLD_ALL, &negative_f64, x);
    EXPECT_SCALAR(out, wanted == 0 ? 0 : -wanted);
}

START_TEST(sums_are_rounded_once) {
    if (!start_placed(setting_at(_i))) return;
    for (pld_type type = PLD_F32; type <= PLD_F64; type++) {
        const struct element_type *t = &element_types[type];
        const number half = t->epsilon / 2, tiny = t->least_normal * t->epsilon,
                     most = t->greatest_finite;
        const struct {
            number left[3], sum;
        } rows[] = {{{0, -0.0, 0}, 0},
                    {{1, half, 0}, 1},
                    {{1, half, tiny}, 1 + 2 * half},
                    {{-1, -3 * half, tiny}, -1 - 2 * half},
                    {{1, -half / 2, -tiny}, 1 - half},
                    {{tiny, tiny, tiny}, 3 * tiny},
                    {{most, most, -most}, most},
                    {{most, most, 0}, INFINITY},
                    {{-INFINITY, most, most}, -INFINITY},
                    {{-INFINITY, INFINITY, 0}, NAN},
                    {{1, NAN, INFINITY}, NAN}};
        const int spans[] = {1, 30, 100, type == PLD_F32 ? 250 : 400, type == PLD_F32 ? 250 : 2040};
        for (int i = 0; i < COUNT(rows) * COUNT(spans); i++) {
            const int row = i / COUNT(spans), powers = spans[i % COUNT(spans)];
            if (!begin_row("%s, row %d, %d powers", t->name, row, powers)) continue;
            uint64_t random = row_seed();
            if (row > 2 && random_below(&random, 3)) continue;
            expect_sums(cancelling(type, powers, rows[row].left, &random), rows[row].sum);
            case_free_kept();
        }
    }
}
END_TEST

/* Whole numbers below 2^20 times a power of two, whose sums an integer holds. */
START_TEST(magnitudes_and_squares_are_exact) {
    if (!start_placed(setting_at(_i))) return;
    static const int scales[] = {0, -60, 60, -470, 470, -520, 520, -1040, 990};
    for (int i = 0; i < 3 + COUNT(scales); i++) {
        const pld_type type = i < 3 ? PLD_F32 : PLD_F64;
        const int scale = scales[i < 3 ? i : i - 3];
        if (!begin_row("%s times 2^%d", element_types[type].name, scale)) continue;
        uint64_t random = row_seed();
        void *packed = allocate(LENGTH, element_types[type].size);
        int64_t magnitudes = 0, squares = 0;
        for (int64_t k = 0; k < LENGTH; k++) {
            const int64_t x =
                (random_below(&random, 1 << 21) - (1 << 20)) >> random_below(&random, 20);
            number_store(type, packed, k, ldexpl((number)x, scale));
            magnitudes += llabs(x), squares += x * x;
        }
        const pld_array x = case_keep(pld_vector(type, LENGTH)),
                        out = case_keep(pld_scalar(PLD_F64));
        OK(pld_write(x, packed, LENGTH * element_types[type].size));
        free(packed);
        for (int in_pass = 0; in_pass < 2; in_pass++) {
            if (in_pass) pld_negate(x, x);
            pld_asum(out, x);
            EXPECT_SCALAR(out, ldexp((double)magnitudes, scale));
            if (in_pass) pld_negate(x, x);
            pld_nrm2(out, x);
            EXPECT_SCALAR(out, ldexp(sqrt((double)squares), scale));
        }
        case_free_kept();
    }
}
END_TEST

START_TEST(any_view_has_the_same_sum) {
    if (!start_placed(setting_at(_i))) return;
    enum { SIDE = 300 };
    const pld_array m = pld_matrix(PLD_F64, SIDE, SIDE + 7, PLD_ROW_MAJOR),
                    out = pld_scalar(PLD_F64);
    pld_random_normal(m, 1);
    pld_power(m, m, pld_int(21));
    const int64_t widths[] = {1, 3, 64, SIDE};
    for (int i = 0; i < COUNT(widths); i++) {
        name_row("%d columns", (int)widths[i]);
        const pld_array block = pld_block(m, 0, SIDE, 1, 1 + widths[i]);
        const pld_array sorted = case_keep(pld_matrix(PLD_F64, SIDE, widths[i], PLD_COLUMN_MAJOR));
        pld_copy(sorted, block);
        pld_sort(pld_flat(sorted), PLD_ASCENDING);
        pld_reduce(out, PLD_SUM, PLD_ALL, sorted);
        const number wanted = case_get(out);
        pld_reduce(out, PLD_SUM, PLD_ALL, block);
        EXPECT_SCALAR(out, wanted);
        pld_map_reduce(out, PLD_SUM, PLD_ALL, &negative_f64, pld_transposed(block));
        EXPECT_SCALAR(out, -wanted);
    }
    case_free_kept();
}
END_TEST

void add_sum_tests(Suite *suite) {
    add_test_in(suite, sums_are_rounded_once, EVERYWHERE);
    add_test_in(suite, magnitudes_and_squares_are_exact, EVERYWHERE);
    add_test_in(suite, any_view_has_the_same_sum,
                "one-tile uneven-tiles gpu-one-tile gpu-uneven-tiles");
}
