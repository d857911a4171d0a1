/* A body means the same on every device. */
#include "tests/bodies.h"
#include "tests/cases.h"

#include <stdlib.h>

static pld_array like_as(pld_array model, pld_type type) {
    return case_keep(pld_like_as(model, type));
}

/* Were these taken in float, they would be off by 1e-8. */
static void math_is_in_double(const struct scene *scene) {
    pld_array x = case_planted(scene, 0, 1.5), out = like_as(x, PLD_F64);
    pld_map(out, &exponential, x);
    EXPECT(fabsl(case_get(pld_at(out, scene->spot)) - expl(1.5)) < 1e-14);
    EXPECT_SCALAR(pld_at(out, case_other_spot(scene)), 1);
    pld_map(out, &third_of_positive_part, case_planted(scene, 1, NAN));
    EXPECT_PLANTED(out, scene->spot, 1.0 / 3, 0);
}

static void integers_have_roots(const struct scene *scene) {
    pld_array x = case_planted(scene, 2, -1), out = like_as(x, PLD_F64);
    pld_map(out, &root_of_integer, x);
    EXPECT_PLANTED(out, scene->spot, sqrt(2), NAN);
}

static void reals_are_classified(const struct scene *scene) {
    const struct {
        number x;
        int kinds;
    } rows[] = {{NAN, IS_NAN},
                {-INFINITY, IS_INFINITE | IS_NEGATIVE},
                {INFINITY, IS_INFINITE | IS_ABOVE_THE_LARGEST},
                {-0.0, IS_FINITE | IS_NEGATIVE},
                {FLT_MIN / 4, IS_FINITE | IS_SUBNORMAL}};
    pld_array x = case_filled(scene->type, scene->length, 1), out = like_as(x, PLD_I32);
    for (int i = 0; i < COUNT(rows); i++) {
        case_set(x, scene->spot, rows[i].x);
        pld_map(out, &kinds_of, x);
        EXPECT_PLANTED(out, scene->spot, IS_FINITE | IS_NORMAL, rows[i].kinds);
    }
}

static void macros_are_expanded(const struct scene *scene) {
    pld_array x = case_planted(scene, 2, -1);
    pld_map(x, &scaled_or_infinite, x);
    EXPECT_PLANTED(x, scene->spot, 2 * SCALE, INFINITY);
}

static void clipping_passes_over_nan(const struct scene *scene) {
    pld_array x = case_planted(scene, 9, NAN), out = like_as(x, PLD_F32);
    pld_map(out, &clipped_root, x, pld_real(4));
    EXPECT_PLANTED(out, scene->spot, 2, 0);
    pld_map(out, &clipped_root, x, pld_real(NAN));
    EXPECT_PLANTED(out, scene->spot, 3, 0);
}

/* (1 + 2^-12)^2 - 1 keeps its 2^-24 only if the product is not rounded. */
static void only_fma_is_fused(const struct scene *scene) {
    pld_array x = case_filled(scene->type, scene->length, 1 + 0x1p-12), out = like_as(x, PLD_F32);
    pld_map(out, &square_less_one, x, pld_int(false));
    EXPECT_ALL(out, 0x1p-11);
    pld_map(out, &square_less_one, x, pld_int(true));
    EXPECT_ALL(out, 0x1p-11 + 0x1p-24);
}

static void bodies_are_plain_c(const struct scene *scene) {
    pld_array x = case_planted(scene, 6, 27);
    pld_map(x, &collatz_steps, x);
    EXPECT_PLANTED(x, scene->spot, 8, 111);
}

static void typedefs_are_known(const struct scene *scene) {
    pld_array x = case_planted(scene, 2, -1);
    pld_map(x, &polynomial, x, case_vector(PLD_F32, 3, (number[]){1, 2, 3}), pld_int(3));
    EXPECT_PLANTED(x, scene->spot, 11, 2);
}

static void twelve_operands_keep_their_places(const struct scene *scene) {
    pld_array x = case_planted(scene, 1, 9), out = like_as(x, PLD_I64);
    pld_array two = case_filled(PLD_I32, scene->length, 2), three = case_filled(PLD_F32, 1, 3);
    pld_map(out, &digits, x, two, three, pld_real(4.5), pld_at(two, 1), pld_int(6), x, two, three,
            pld_int(0), pld_at(three, 0), case_vector(PLD_F64, 2, (number[]){0, 7}));
    EXPECT_PLANTED(out, scene->spot, 123426123037, 923426923037);
}

static void scalars_convert_as_in_a_copy(const struct scene *scene) {
    pld_array out = case_filled(PLD_I32, scene->length, 1);
    pld_map(out, &same_int, pld_real(1e30));
    EXPECT_ALL(out, INT32_MAX);
    pld_map(out, &same_int, pld_at(case_filled(scene->type, 1, NAN), 0));
    EXPECT_ALL(out, 0);
}

static void pairs_and_indices_broadcast(const struct scene *scene) {
    const int64_t rows = scene->length / 7 + 1, columns = 37;
    pld_array down = case_keep(pld_vector(PLD_F64, rows));
    pld_array across = case_keep(pld_vector(PLD_F64, columns));
    pld_copy(down, pld_index(0));
    pld_copy(across, pld_index(0));
    for (pld_layout layout = PLD_ROW_MAJOR; layout <= PLD_COLUMN_MAJOR; layout++) {
        pld_array out = case_keep(pld_matrix(PLD_F64, rows, columns, layout));
        pld_map(out, &place_code, pld_as_column(down), across, pld_index(0), pld_index(1));
        double *got = case_read(out);
        for (int64_t r = 0; r < rows; r++)
            for (int64_t c = 0; c < columns; c++)
                EXPECT_NUMBER(got[layout == PLD_ROW_MAJOR ? r * columns + c : c * rows + r],
                              (number)(r * 10001000 + c * 10001));
        free(got);
    }
}

enum { F32 = 1 << PLD_F32, F64 = 1 << PLD_F64, I32 = 1 << PLD_I32, I64 = 1 << PLD_I64 };

const struct edge_case function_cases[] = {
    {"function: exp and fmax of a float", math_is_in_double, F32, AT_EACH_SPOT},
    {"function: sqrt of an integer", integers_have_roots, I32, AT_EACH_SPOT},
    {"function: isnan and its kin", reals_are_classified, F32, AT_EACH_SPOT},
    {"function: INFINITY and the user's macros", macros_are_expanded, F32, AT_EACH_SPOT},
    {"function: fminf and fmaxf of NaN", clipping_passes_over_nan, F32, AT_EACH_SPOT},
    {"function: a * b + c", only_fma_is_fused, F32, ONCE},
    {"function: loops, locals and C++'s keywords", bodies_are_plain_c, I64, AT_EACH_SPOT},
    {"function: typedefs", typedefs_are_known, F32, ONCE},
    {"function: twelve operands", twelve_operands_keep_their_places, I64, ONCE},
    {"function: scalars of another type", scalars_convert_as_in_a_copy, REALS, ONCE},
    {"function: all pairs, and indices", pairs_and_indices_broadcast, F64, ONCE},
    {0},
};
