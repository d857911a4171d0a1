#include "tests/ops/cases.h"

#include <float.h>
#include <stdlib.h>

static void integers_divided_by_zero(const struct scene *scene) {
    pld_array x = case_filled(scene->type, scene->length, -7), out = case_keep(pld_like(x));
    pld_divide(out, x, case_planted(scene, 2, 0));
    EXPECT_PLANTED(out, scene->spot, -3, 0);
    pld_divide(out, x, pld_int(0));
    EXPECT_ALL(out, 0);
}

static void the_smallest_integer_wraps(const struct scene *scene) {
    number least = element_types[scene->type].least;
    pld_array x = case_planted(scene, -6, least), out = case_keep(pld_like(x));
    pld_divide(out, x, case_filled(scene->type, scene->length, -1));
    EXPECT_PLANTED(out, scene->spot, 6, least);
    pld_subtract(out, x, pld_int(1));
    EXPECT_PLANTED(out, scene->spot, -7, element_types[scene->type].greatest);
    pld_divide(out, x, pld_int(-1));
    EXPECT_PLANTED(out, scene->spot, 6, least);
    pld_multiply(out, x, x);
    EXPECT_PLANTED(out, scene->spot, 36, 0);
    pld_abs(out, x);
    EXPECT_PLANTED(out, scene->spot, 6, least);
    pld_negate(x, x);
    EXPECT_PLANTED(x, scene->spot, 6, least);
}

static void real_functions_refuse_integers(const struct scene *scene) {
    const struct {
        const char *name;
        pld_future (*call)(pld_array, pld_array);
    } functions[] = {{"pld_sqrt", pld_sqrt}, {"pld_exp", pld_exp},    {"pld_log", pld_log},
                     {"pld_sin", pld_sin},   {"pld_cos", pld_cos},    {"pld_tanh", pld_tanh},
                     {"pld_erf", pld_erf},   {"pld_floor", pld_floor}};
    pld_array x = case_filled(scene->type, scene->length, 4);
    for (int i = 0; i < COUNT(functions); i++) {
        EXPECT_STATUS(pld_wait(functions[i].call(x, x)), PLD_E_ARGUMENT);
        EXPECT_MESSAGE(functions[i].name);
        OK(pld_recover(x));
        EXPECT_ALL(x, 4);
    }
}

static void copies_to_integers_saturate(const struct scene *scene) {
    const struct {
        number from, to_i32, to_i64;
    } rows[] = {
        {NAN, 0, 0},
        {INFINITY, INT32_MAX, INT64_MAX},
        {-INFINITY, INT32_MIN, INT64_MIN},
        {0x1p31, INT32_MAX, 0x1p31},
        {-0x1p32, INT32_MIN, -0x1p32},
        {0x1p63, INT32_MAX, INT64_MAX},
        {-0x1p64, INT32_MIN, INT64_MIN},
        {-2.75, -2, -2},
    };
    pld_array x = case_filled(scene->type, scene->length, 1.5);
    pld_array narrow = case_keep(pld_like_as(x, PLD_I32)),
              wide = case_keep(pld_like_as(x, PLD_I64));
    for (int i = 0; i < COUNT(rows); i++) {
        case_set(x, scene->spot, rows[i].from);
        pld_copy(narrow, x);
        pld_copy(wide, x);
        EXPECT_PLANTED(narrow, scene->spot, 1, rows[i].to_i32);
        EXPECT_PLANTED(wide, scene->spot, 1, rows[i].to_i64);

        /* From a wider integer, from a scalar and from a constant. */
        pld_copy(pld_at(narrow, 0), pld_at(wide, scene->spot));
        pld_copy(pld_at(narrow, 1), pld_at(x, scene->spot));
        pld_copy(pld_at(narrow, 2), pld_real((double)rows[i].from));
        EXPECT_ALL(pld_slice(narrow, 0, 3), rows[i].to_i32);
    }
}

static void zero_times_nan_or_infinity(const struct scene *scene) {
    const number specials[] = {NAN, INFINITY};
    for (int i = 0; i < COUNT(specials); i++) {
        pld_array x = case_planted(scene, 3, specials[i]);
        pld_multiply(x, x, pld_real(0));
        EXPECT_PLANTED(x, scene->spot, 0, NAN);
    }
}

static void minimum_and_maximum_see_nan_and_signs(const struct scene *scene) {
    pld_array x = case_planted(scene, -0.0, NAN),
              zeros = case_filled(scene->type, scene->length, 0);
    pld_array out = case_keep(pld_like(x));
    for (int swapped = 0; swapped < 2; swapped++) {
        pld_minimum(out, swapped ? zeros : x, swapped ? x : zeros);
        EXPECT_PLANTED(out, scene->spot, -0.0, NAN);
        pld_maximum(out, swapped ? zeros : x, swapped ? x : zeros);
        EXPECT_PLANTED(out, scene->spot, 0, NAN);
    }
}

static void expect_ramp(pld_array x, int64_t first, int64_t step) {
    void *packed = case_read(x);
    pld_type type = pld_type_of(x);
    for (int64_t i = 0, size = pld_size(x); i < size; i++)
        EXPECT_NUMBER(number_load(type, packed, i), (number)(first + i * step));
    free(packed);
}

static void the_output_overlaps_an_input(const struct scene *scene) {
    int64_t n = scene->length;
    pld_array x = case_ramp(scene->type, n);
    pld_copy(pld_slice(x, 1, n), pld_slice(x, 0, n - 1));
    expect_ramp(pld_slice(x, 1, n), 0, 1);

    x = case_ramp(scene->type, n);
    pld_copy(pld_slice(x, 0, n - 1), pld_slice(x, 1, n));
    expect_ramp(pld_slice(x, 0, n - 1), 1, 1);

    x = case_ramp(scene->type, n);
    pld_add(pld_slice(x, 1, n - 1), pld_slice(x, 0, n - 2), pld_slice(x, 2, n));
    expect_ramp(pld_slice(x, 1, n - 1), 2, 2);

    x = case_ramp(scene->type, n);
    pld_copy(pld_strided(x, 2), pld_slice(x, 0, (n + 1) / 2));
    expect_ramp(pld_strided(x, 2), 0, 1);
}

static void an_element_of_the_output_is_added(const struct scene *scene) {
    pld_array x = case_planted(scene, 1, 5);
    pld_add(x, x, pld_at(x, scene->spot));
    EXPECT_PLANTED(x, scene->spot, 6, 10);
}

static void a_matrix_is_transposed_in_place(const struct scene *scene) {
    int64_t side = (int64_t)sqrt((double)scene->length) + 1;
    pld_array m = case_keep(pld_matrix(scene->type, side, side, PLD_ROW_MAJOR));
    pld_copy(pld_flat(m), pld_index(0));
    pld_copy(m, pld_transposed(m));
    for (int64_t r = 0; r < side; r++) expect_ramp(pld_row(m, r), r, side);

    /* Element (r, c) was c x side + r, and becomes (r + c) x (side + 1). */
    pld_add(m, m, pld_transposed(m));
    for (int64_t r = 0; r < side; r++) expect_ramp(pld_row(m, r), r * (side + 1), side + 1);
}

static void comparisons_give_any_type(const struct scene *scene) {
    const pld_array x = case_planted(scene, 2, 3), y = case_filled(scene->type, scene->length, 3);
    for (pld_type type = PLD_I32; type <= PLD_F64; type++) {
        const pld_array out = case_keep(pld_like_as(x, type));
        pld_less(out, x, y);
        EXPECT_PLANTED(out, scene->spot, 1, 0);
        pld_less_equal(out, y, x);
        EXPECT_PLANTED(out, scene->spot, 0, 1);
        pld_equal(out, pld_index(0), pld_int(scene->spot));
        EXPECT_PLANTED(out, scene->spot, 0, 1);
        pld_equal(out, x, pld_at(y, 0));
        EXPECT_PLANTED(out, scene->spot, 0, 1);
    }
    const pld_array other = case_keep(pld_like_as(x, scene->type == PLD_I32 ? PLD_F32 : PLD_I32));
    EXPECT_STATUS(pld_wait(pld_less(y, x, other)), PLD_E_ARGUMENT);
    EXPECT_MESSAGE("pld_copy converts");
    OK(pld_recover(y));
}

static void integers_are_compared_with_a_constants_own_value(const struct scene *scene) {
    const number most = element_types[scene->type].greatest;
    const struct {
        double constant;
        bool less[2], equal[2]; /* 2 and the greatest integer, beside the constant */
    } rows[] = {{2.5, {1, 0}, {0, 0}},    {2, {0, 0}, {1, 0}},        {1.5, {0, 0}, {0, 0}},
                {0x1p63, {1, 1}, {0, 0}}, {INFINITY, {1, 1}, {0, 0}}, {-1e300, {0, 0}, {0, 0}},
                {NAN, {0, 0}, {0, 0}}};
    const pld_array x = case_planted(scene, 2, most), out = case_keep(pld_like(x));
    for (int i = 0; i < COUNT(rows); i++) {
        const pld_array constant = pld_real(rows[i].constant);
        const bool *less = rows[i].less, *equal = rows[i].equal,
                   is_number = !isnan(rows[i].constant);
        pld_less(out, x, constant);
        EXPECT_PLANTED(out, scene->spot, less[0], less[1]);
        pld_equal(out, constant, x);
        EXPECT_PLANTED(out, scene->spot, equal[0], equal[1]);
        pld_less_equal(out, x, constant);
        EXPECT_PLANTED(out, scene->spot, less[0] || equal[0], less[1] || equal[1]);
        pld_less_equal(out, constant, x);
        EXPECT_PLANTED(out, scene->spot, is_number && !less[0], is_number && !less[1]);
        pld_less(out, constant, x);
        EXPECT_PLANTED(out, scene->spot, is_number && !less[0] && !equal[0], is_number && !less[1]);
    }
}

static void reals_are_compared_with_a_rounded_constant(const struct scene *scene) {
    const pld_array x = case_planted(scene, 0.1, NAN), out = case_keep(pld_like_as(x, PLD_I32));
    pld_equal(out, x, pld_real(0.1));
    EXPECT_PLANTED(out, scene->spot, 1, 0);
    pld_less_equal(out, x, x);
    EXPECT_PLANTED(out, scene->spot, 1, 0);
}

/* What is not chosen does not spread, even if it is NaN; a NaN is not 0, and -0 is. */
static void where_takes_a_condition_of_any_type(const struct scene *scene) {
    const bool is_real = element_types[scene->type].is_real;
    const number odd = is_real ? NAN : -1;
    const pld_array x = case_planted(scene, 5, odd), out = case_keep(pld_like(x));
    const number truths[] = {
        [PLD_I32] = INT32_MIN, [PLD_I64] = 0x1p32, [PLD_F32] = NAN, [PLD_F64] = 1e-300};
    for (pld_type type = PLD_I32; type <= PLD_F64; type++) {
        const pld_array condition = case_filled(type, scene->length, truths[type]);
        case_set(condition, scene->spot, -0.0);
        pld_where(out, condition, x, pld_int(7));
        EXPECT_PLANTED(out, scene->spot, 5, 7);
        pld_where(out, pld_at(condition, scene->spot), out, x);
        EXPECT_PLANTED(out, scene->spot, 5, odd);
    }
    pld_where(out, pld_real(0.25), pld_int(1), x);
    EXPECT_ALL(out, 1);
    pld_where(out, pld_index(0), pld_int(1), pld_int(2));
    EXPECT_PLANTED(out, 0, 1, 2);
}

static void results_near_the_largest_stay_finite(const struct scene *scene) {
    const bool is_float = scene->type == PLD_F32;
    const number largest = is_float ? FLT_MAX : DBL_MAX, power = is_float ? 88.72283F : 709.7827128;
    const pld_array out = case_keep(pld_vector(scene->type, scene->length));
    pld_exp(out, case_planted(scene, 0, power));
    EXPECT(fabsl(case_get(pld_at(out, scene->spot)) / expl(power) - 1) < 1e-6);
    pld_power(out, case_planted(scene, 1, -largest * (1 - 1e-10)), pld_int(1));
    EXPECT(is_float || fabsl(case_get(pld_at(out, scene->spot)) / largest + 1) < 1e-6);
    pld_exp(out, case_planted(scene, 0, 710));
    EXPECT_PLANTED(out, scene->spot, 1, INFINITY);
}

const struct edge_case elementwise_cases[] = {
    {"integers divided by 0", integers_divided_by_zero, INTEGERS, AT_EACH_SPOT},
    {"the smallest integer", the_smallest_integer_wraps, INTEGERS, AT_EACH_SPOT},
    {"real functions of integers", real_functions_refuse_integers, INTEGERS, ONCE},
    {"copies to integers", copies_to_integers_saturate, REALS, AT_EACH_SPOT},
    {"0 times NaN or inf", zero_times_nan_or_infinity, REALS, AT_EACH_SPOT},
    {"minimum and maximum", minimum_and_maximum_see_nan_and_signs, REALS, AT_EACH_SPOT},
    {"overlapping slices", the_output_overlaps_an_input, EVERY_TYPE, ONCE},
    {"adding an element of the output", an_element_of_the_output_is_added, EVERY_TYPE,
     AT_EACH_SPOT},
    {"transposing in place", a_matrix_is_transposed_in_place, EVERY_TYPE, ONCE},
    {"comparisons", comparisons_give_any_type, EVERY_TYPE, AT_EACH_SPOT},
    {"integers beside a constant", integers_are_compared_with_a_constants_own_value, INTEGERS,
     ONCE},
    {"reals beside a constant", reals_are_compared_with_a_rounded_constant, REALS, ONCE},
    {"results near the largest", results_near_the_largest_stay_finite, REALS, AT_EACH_SPOT},
    {"where", where_takes_a_condition_of_any_type, EVERY_TYPE, AT_EACH_SPOT},
    {0},
};
