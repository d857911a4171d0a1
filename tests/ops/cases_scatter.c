#include "tests/ops/cases.h"
#include "tests/support/helpers.h"

/* The output is a slice, so the elements beside it are out of range too. */
static void indices_out_of_range(const struct scene *scene) {
    const struct element_type *t = &element_types[scene->type];
    const number bad[] = {-1, (number)scene->length, t->least, t->greatest,
                          scene->type == PLD_I64 ? 0x1p32 : -2};
    const pld_array indices = case_planted(scene, 3, bad[random_below(scene->random, COUNT(bad))]);
    const pld_array all = pld_vector(PLD_F32, scene->length + 2);
    const pld_array out = pld_slice(all, 1, scene->length + 1);
    FAILS(pld_scatter(out, PLD_SUM, indices, pld_int(1)), PLD_E_VALUE, "pld_scatter");
    EXPECT_MESSAGE("index");
    FAILS(pld_copy(out, out), PLD_E_VALUE, "pld_scatter");
    /* Work on other indices may have been done, and then the mark stays. */
    if (pld_recover(all) == PLD_OK) {
        EXPECT_ALL(all, 0);
        DONE(pld_free(all));
    } else {
        FAILS(pld_free(all), PLD_E_VALUE, "pld_scatter");
    }

    case_set(indices, scene->spot, (number)scene->length - 1);
    const pld_array counts = case_filled(PLD_I32, scene->length, 0);
    pld_scatter(counts, PLD_SUM, indices, pld_int(1));
    EXPECT_SCALAR(pld_at(counts, scene->length - 1), 1);
    EXPECT_PLANTED(pld_slice(counts, 0, scene->length - 1), 3, 0, (number)scene->length - 1);
}

static void no_index_fits_an_empty_output(const struct scene *scene) {
    const pld_array out = pld_vector(PLD_F64, 0), indices = case_filled(scene->type, 2, 0);
    DONE(pld_scatter(out, PLD_SUM, pld_slice(indices, 0, 0), pld_int(1)));
    FAILS(pld_scatter(out, PLD_SUM, indices, pld_int(1)), PLD_E_VALUE, "pld_scatter");
    pld_wait(pld_free(out));
}

static void all_meet_at_one_place(const struct scene *scene) {
    const pld_array indices = case_filled(PLD_I32, scene->length, (number)scene->spot);
    const pld_array out = case_filled(scene->type, scene->length, 5);
    pld_scatter(out, PLD_SUM, indices, pld_int(2));
    EXPECT_PLANTED(out, scene->spot, 5, (number)(5 + 2 * scene->length));
    pld_scatter(out, PLD_MIN, indices, case_planted(scene, 4, -3));
    EXPECT_PLANTED(out, scene->spot, 5, -3);
    pld_scatter(out, PLD_PRODUCT, indices, case_planted(scene, 1, 7));
    EXPECT_PLANTED(out, scene->spot, 5, -21);
    pld_scatter(out, PLD_MAX, indices, case_planted(scene, -30, 9));
    EXPECT_PLANTED(out, scene->spot, 5, 9);
}

static void nan_wins_and_zeros_are_ordered(const struct scene *scene) {
    const pld_array indices = case_filled(PLD_I64, scene->length, 1);
    for (int greatest = 0; greatest < 2; greatest++) {
        const pld_reducer *op = greatest ? PLD_MAX : PLD_MIN;
        const number winner = greatest ? 0.0 : -0.0;
        const pld_array out = case_filled(scene->type, 3, -winner);
        pld_scatter(out, op, indices, case_planted(scene, -winner, winner));
        EXPECT_PLANTED(out, 1, -winner, winner);
        pld_scatter(out, op, indices, case_planted(scene, 1, NAN));
        pld_scatter(out, op, indices, pld_int(2));
        EXPECT_PLANTED(out, 1, -winner, NAN);
    }
}

static void whole_rows_are_combined(const struct scene *scene) {
    const pld_array indices =
        case_planted(&(struct scene){PLD_I32, scene->length, scene->spot, NULL}, 2, 0);
    for (pld_layout layout = PLD_ROW_MAJOR; layout <= PLD_COLUMN_MAJOR; layout++) {
        const pld_array out = case_keep(pld_matrix(scene->type, 3, 2, layout));
        pld_scatter(out, PLD_SUM, indices, case_vector(scene->type, 2, (number[]){1, -2}));
        EXPECT_PLANTED(pld_row(out, 0), 1, 1, -2);
        EXPECT_ALL(pld_row(out, 1), 0);
        const number others = (number)scene->length - 1;
        EXPECT_PLANTED(pld_row(out, 2), 1, others, -2 * others);
    }
}

/* Element i goes to the far end, whose own element must be read as it was. */
static void the_output_is_also_an_input(const struct scene *scene) {
    const int64_t last = scene->length - 1;
    const pld_array x = case_ramp(scene->type, scene->length), reversed = case_keep(pld_like(x));
    pld_subtract(reversed, pld_int(last), x);
    pld_scatter(x, PLD_SUM, reversed, x);
    EXPECT_ALL(x, (number)last);
    pld_scatter(reversed, PLD_SUM, reversed, case_ramp(scene->type, scene->length));
    pld_add(reversed, reversed, pld_index(0));
    pld_add(reversed, reversed, pld_index(0));
    EXPECT_ALL(reversed, (number)(2 * last));
}

static void wrong_operands_are_refused(const struct scene *scene) {
    const pld_array out = case_filled(scene->type, 4, 6), x = case_filled(scene->type, 3, 1);
    const pld_array indices = case_filled(PLD_I32, 3, 0);
    const pld_array matrix = case_keep(pld_matrix(PLD_I32, 3, 1, PLD_ROW_MAJOR));
    const pld_array other_type = case_filled(scene->type == PLD_F32 ? PLD_F64 : PLD_F32, 3, 1);
    const struct {
        const pld_reducer *op;
        pld_array indices, x;
    } calls[] = {{NULL, indices, x},
                 {PLD_SUM, other_type, x},
                 {PLD_SUM, matrix, x},
                 {PLD_SUM, indices, other_type},
                 {PLD_SUM, indices, pld_slice(x, 0, 2)}};
    for (int i = 0; i < COUNT(calls); i++) {
        annotate_row("call %d", i);
        REFUSED(pld_scatter(out, calls[i].op, calls[i].indices, calls[i].x), "pld_scatter");
        OK(pld_recover(out));
    }
    EXPECT_ALL(out, 6);
}

/* Outputs for which the bins are a block's or a thread's, a plain table, and a hash table. */
static int64_t output_length(int64_t indices, int kind) {
    return kind == 0 ? 3 : kind == 1 ? 5 * indices : 100 * indices;
}

/* At 2^24 a float no longer notices a 1, so the terms must meet before they reach it. */
static void floats_meet_before_they_are_added(const struct scene *scene) {
    const int64_t count = 2 * (scene->length / 6);
    const pld_array indices = case_filled(PLD_I32, count, 2), ones = case_filled(PLD_F32, count, 1);
    /* Of two devices, each has an odd number of terms. Several GPUs share them out unasked. */
    if (current_setting()->machine == RANKS) IN_BLOCKS(indices, NULL);
    for (int kind = 0; kind < (current_setting()->tile_bytes ? 1 : 3); kind++) {
        const pld_array out = case_filled(PLD_F32, output_length(count, kind), 0x1p24);
        pld_scatter(out, PLD_SUM, indices, ones);
        pld_scatter(out, PLD_SUM, indices, pld_int(1));
        EXPECT_PLANTED(out, 2, 0x1p24, 0x1p24 + 2 * count);
    }
}

static void a_copy_that_combines_keeps_counting(const struct scene *scene) {
    const pld_array out = case_filled(scene->type, 3, 0), index = case_filled(PLD_I32, 1, 1);
    pld_distribute(out, &(pld_distribution){.kind = PLD_COPY, .combine = PLD_SUM});
    pld_scatter(out, PLD_SUM, index, pld_real(0x1p24));
    for (int i = 0; i < 10; i++) pld_scatter(out, PLD_SUM, index, pld_int(1));
    EXPECT_PLANTED(out, 1, 0, 0x1p24 + 10);
}

/* Each tile of the input has too little to change the sum. */
static void many_tiles_of_floats_add_up(const struct scene *scene) {
    const int64_t count = 300 * scene->length / 3;
    if (current_setting()->tile_bytes > 256) return;
    const pld_array out = case_filled(PLD_F32, 1, 0x1p34);
    pld_scatter(out, PLD_SUM, case_filled(PLD_I32, count, 0), case_filled(PLD_F32, count, 1));
    EXPECT_ALL(out, (float)(0x1p34 + (double)count));
}

/* Large and small factors alternate, so any lane or thread that takes every other one overflows. */
static void products_overflow_only_in_order(const struct scene *scene) {
    const double large = scene->type == PLD_F32 ? 0x1p100 : 0x1p900;
    const int64_t count = 2 * scene->length;
    const pld_array x = case_filled(scene->type, count, 1 / large),
                    indices = case_filled(PLD_I64, count, 1);
    pld_copy(pld_strided(x, 2), pld_real(large));
    for (int kind = 0; kind < (current_setting()->tile_bytes ? 1 : 3); kind++) {
        const pld_array out = case_filled(scene->type, output_length(count, kind), 3);
        pld_scatter(out, PLD_PRODUCT, indices, x);
        EXPECT_ALL(out, 3);
    }

    annotate_row("the factors alone overflow");
    const pld_array out = case_filled(scene->type, 2, 1 / large);
    pld_distribute(out, &(pld_distribution){.kind = PLD_COPY, .combine = PLD_PRODUCT});
    pld_scatter(out, PLD_PRODUCT, pld_slice(indices, 0, 2), pld_real(large));
    EXPECT_PLANTED(out, 1, 1 / large, large);

    annotate_row("reductions and scans");
    pld_reduce(pld_at(out, 0), PLD_PRODUCT, PLD_ALL, x);
    EXPECT_SCALAR(pld_at(out, 0), 1);
    pld_scan(x, PLD_PRODUCT, PLD_INCLUSIVE, x);
    EXPECT_ALL(pld_strided(x, 2), large);
    EXPECT_SCALAR(pld_at(x, count - 1), 1);
}

const struct edge_case scatter_cases[] = {
    {"scattering floats onto a large one", floats_meet_before_they_are_added, 1 << PLD_F32, ONCE},
    {"scattering floats into copies", a_copy_that_combines_keeps_counting, 1 << PLD_F32, ONCE},
    {"scattering many tiles of floats", many_tiles_of_floats_add_up, 1 << PLD_F32, ONCE},
    {"scattering large and small factors", products_overflow_only_in_order, REALS, ONCE},
    {"an index out of range", indices_out_of_range, INTEGERS, AT_EACH_SPOT},
    {"scattering into nothing", no_index_fits_an_empty_output, INTEGERS, ONCE},
    {"scattering to one place", all_meet_at_one_place, EVERY_TYPE, AT_EACH_SPOT},
    {"scattering NaN and zeros", nan_wins_and_zeros_are_ordered, REALS, AT_EACH_SPOT},
    {"scattering rows", whole_rows_are_combined, EVERY_TYPE, ONCE},
    {"scattering in place", the_output_is_also_an_input, INTEGERS, ONCE},
    {"scattering wrong operands", wrong_operands_are_refused, EVERY_TYPE, ONCE},
    {0},
};
