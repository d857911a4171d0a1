/* The suite of tensors: the harness of specimen.h, and what it cannot draw. */
#include "tests/tensors/specimen.h"

#include "codelets/fourier/plans.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

#define EXTENTS(...) \
    COUNT(((int64_t[]){__VA_ARGS__})), (int64_t[]) { __VA_ARGS__ }
#define TENSOR(type, ...) pld_tensor(type, EXTENTS(__VA_ARGS__), PLD_ROW_MAJOR)

static void run_all_families(void) {
    const struct family *const lists[] = {elementwise_families, reduction_families,
                                          order_families,       function_families,
                                          product_families,     fourier_families};
    for (int i = 0; i < COUNT(lists); i++) rows_run(lists[i]);
}

START_TEST(operations_match_plain_loops) {
    if (start_placed(setting_at(_i))) run_all_families();
}
END_TEST

START_TEST(the_window_changes_no_bit) { run_both_ways(setting_at(_i), run_all_families); }
END_TEST

START_TEST(views_follow_their_rules) {
    start_placed(setting_at(_i));
    const pld_array t = TENSOR(PLD_C64, 2, 3, 4),
                    by_columns = pld_tensor(PLD_U8, EXTENTS(2, 3, 4), PLD_COLUMN_MAJOR);
    EXPECT(pld_dimensions(t) == 3 && pld_extent(t, 2) == 4 && pld_size(t) == 24 &&
           pld_extent(t, 3) == -1);
    EXPECT(pld_layout_of(pld_permuted(t, (int[]){2, 1, 0})) == PLD_COLUMN_MAJOR);
    EXPECT(pld_layout_of(pld_permuted(by_columns, (int[]){2, 1, 0})) == PLD_ROW_MAJOR);
    EXPECT(pld_layout_of(pld_permuted(by_columns, (int[]){1, 0, 2})) == PLD_ROW_MAJOR);
    EXPECT(pld_layout_of(pld_pick(by_columns, 1, 2)) == PLD_COLUMN_MAJOR);
    EXPECT(pld_extent(pld_range(t, 2, 1, 4, 2), 2) == 2 && pld_extent(pld_new_axis(t, 1), 2) == 3);
    EXPECT(pld_type_of(pld_imaginary_part(t)) == PLD_F32 && pld_size(pld_flat(t)) == 24);
    EXPECT(pld_dimensions(pld_like_as(t, PLD_U16)) == 3);
    INVALID(pld_tensor(PLD_F32, 5, (int64_t[5]){0}, PLD_ROW_MAJOR), "dimensions is 5");
    INVALID(TENSOR(PLD_F32, 2, -1, 2), "extents[1] is -1");
    INVALID(TENSOR(PLD_F32, 0, INT64_MAX, 2), "more than 2^63");
    INVALID(pld_tensor(PLD_F32, 3, NULL, PLD_ROW_MAJOR), "extents is NULL");
    INVALID(pld_range(t, 3, 0, 1, 1), "axis is 3, but the array is 2 x 3 x 4");
    INVALID(pld_range(t, 1, 2, 4, 1), "[2, 4) along axis 1");
    INVALID(pld_range(t, 1, 0, 3, 0), "step is 0");
    INVALID(pld_pick(t, 0, 2), "index is 2");
    INVALID(pld_new_axis(pld_new_axis(t, 0), 0), "4 dimensions already");
    INVALID(pld_permuted(t, (int[]){0, 1, 1}), "axes has 1 twice");
    INVALID(pld_reshaped(t, EXTENTS(5, 5)), "25 elements");
    INVALID(pld_reshaped(pld_range(t, 2, 0, 3, 1), EXTENTS(18)), "not packed");
    INVALID(pld_real_part(by_columns), "is PLD_U8");
    INVALID(pld_sparse(PLD_U32, 1, 1, (int64_t[]){0, 0}, NULL, NULL),
            "a sparse matrix has signed integers");
}
END_TEST

PLD_FUNCTION(far_along_rows, double, (pld_near_f64, u), { return PLD_AT(u, 0, 2, 0); })
PLD_FUNCTION(far_down, double, (pld_near_f64, u), { return PLD_AT(u, 2, 0); })

START_TEST(bad_calls_name_their_cause) {
    if (!start_placed(setting_at(_i))) return;
#define Z TENSOR(PLD_C128, 4, 6)
#define R TENSOR(PLD_F64, 4, 6)
#define CUBE TENSOR(PLD_F64, 5, 5, 5)
#define BYTES TENSOR(PLD_U8, 6)
    REFUSED(pld_copy(R, Z), "is complex, which PLD_F64 cannot hold");
    REFUSED(pld_add(R, R, pld_complex(1, 1)), "is complex");
    REFUSED(pld_add(Z, Z, TENSOR(PLD_F32, 4, 6)), "y is PLD_F32");
    REFUSED(pld_abs(Z, Z), "magnitudes are real");
    REFUSED(pld_minimum(Z, Z, Z), "takes no complex numbers");
    REFUSED(pld_less(R, Z, Z), "takes no complex numbers");
    REFUSED(pld_sort_along(Z, 0, PLD_ASCENDING), "takes no complex numbers");
    REFUSED(pld_reduce(pld_scalar(PLD_C128), PLD_MAX, PLD_ALL, Z), "have no order");
    REFUSED(pld_axpy(BYTES, pld_int(1), BYTES), "takes no unsigned integers");
    REFUSED(pld_gather(CUBE, CUBE, TENSOR(PLD_I32, 5)), "at most two dimensions");
    REFUSED(pld_reduce(TENSOR(PLD_F64, 5), PLD_SUM, PLD_EACH_ROW, CUBE), "see pld_reduce_along");
    REFUSED(pld_reduce_along(TENSOR(PLD_F64, 5, 5), PLD_SUM, PLD_AXIS(3), CUBE), "axes has axis 3");
    REFUSED(pld_gemm(CUBE, pld_int(1), TENSOR(PLD_F64, 2, 5, 5), CUBE, pld_int(0)),
            "a is 2 x 5 x 5");
    REFUSED(pld_argsort(BYTES, TENSOR(PLD_F32, 300), PLD_ASCENDING), "has 300 elements");
    REFUSED(pld_argsort(TENSOR(PLD_U8, 300), TENSOR(PLD_F32, 300), PLD_ASCENDING),
            "too narrow for values up to 299");
    REFUSED(pld_fft(Z, PLD_FORWARD, PLD_AXIS(1), R), "n / 2 + 1");
    REFUSED(pld_fft(TENSOR(PLD_C128, 4, 4), PLD_INVERSE, PLD_AXIS(1), R), "goes only forward");
    REFUSED(pld_fft(Z, PLD_FORWARD, 1, TENSOR(PLD_C64, 4, 6)), "one precision");
    REFUSED(pld_fft(Z, (pld_direction)0, 1, Z), "not a pld_direction");
    REFUSED(pld_convolve(R, R, TENSOR(PLD_F64, 3), PLD_CYCLIC), "see pld_new_axis");
    REFUSED(pld_convolve(R, R, R, PLD_NEAREST), "not PLD_CYCLIC or PLD_PADDED");
    REFUSED(pld_stencil(R, &far_along_rows, &(pld_window){2, .edge = PLD_NEAREST}, R),
            "three offsets");
    FAILS(pld_stencil(CUBE, &far_along_rows, &(pld_window){.edge = PLD_NEAREST, .radii = {2, 1, 2}},
                      CUBE),
          PLD_E_VALUE, "offset 2");
    FAILS(pld_stencil(R, &far_down, &(pld_window){.edge = PLD_CYCLIC, .radii = {1, 3}}, R),
          PLD_E_VALUE, "along that axis");
    FAILS(pld_add(BYTES, BYTES, pld_int(256)), PLD_E_VALUE, "256, which PLD_U8 cannot hold");
    FAILS(pld_add(TENSOR(PLD_U64, 2), pld_int(1), pld_int(-1)), PLD_E_VALUE,
          "-1, which PLD_U64 cannot hold");
    const pld_array large = pld_scalar(PLD_U64);
    pld_copy(large, pld_uint(UINT64_MAX));
    FAILS(pld_add(BYTES, BYTES, large), PLD_E_VALUE, "cannot hold");
    FAILS(pld_random_poisson(BYTES, pld_real(200), 1), PLD_E_VALUE, "counts of PLD_U8");
    uint64_t whole = 0;
    OK(pld_read_uint(&whole, large));
    EXPECT(whole == UINT64_MAX);
    EXPECT_STATUS(pld_read_int(&(int64_t){0}, large), PLD_E_VALUE);
    EXPECT_STATUS(pld_read_uint(&whole, pld_int(-1)), PLD_E_VALUE);
    EXPECT_STATUS(pld_read_real(&(double){0}, pld_complex(1, 0)), PLD_E_ARGUMENT);
}
END_TEST

static void expect_complex(pld_future (*call)(pld_array, pld_array, pld_array), pld_array x,
                           pld_array y, double complex wanted) {
    const pld_array out = pld_scalar(PLD_C128);
    double got[2];
    call(out, x, y);
    OK(pld_read(got, sizeof got, out));
    const double parts[] = {creal(wanted), cimag(wanted)};
    for (int i = 0; i < 2; i++)
        if (signbit(got[i]) != signbit(parts[i]) ||
            !(got[i] == parts[i] || fabs(got[i] / parts[i] - 1) < 1e-13))
            FAIL("%g%+gi, not %g%+gi", got[0], got[1], parts[0], parts[1]);
}

static pld_future root(pld_array out, pld_array x, pld_array unused) {
    return (void)unused, pld_sqrt(out, x);
}
static pld_future exponential(pld_array out, pld_array x, pld_array unused) {
    return (void)unused, pld_exp(out, x);
}

START_TEST(complex_arithmetic_is_right_at_the_extremes) {
    if (!start_placed(setting_at(_i))) return;
    const pld_array none = pld_int(0);
    expect_complex(pld_divide, pld_complex(DBL_MAX, DBL_MAX), pld_complex(DBL_MAX, DBL_MAX),
                   CMPLX(1, 0));
    expect_complex(pld_divide, pld_complex(1e-300, 2e-300), pld_complex(1e-300, 1e-300),
                   CMPLX(1.5, 0.5));
    expect_complex(pld_multiply, pld_complex(INFINITY, 1), pld_real(2), CMPLX(INFINITY, 2));
    expect_complex(root, pld_complex(-4, -0.0), none, CMPLX(0, -2));
    expect_complex(root, pld_real(-4), none, CMPLX(0, 2));
    expect_complex(root, pld_complex(DBL_MAX, DBL_MAX), none, csqrt(CMPLX(DBL_MAX, DBL_MAX)));
    expect_complex(root, pld_complex(0, 0x1p-1073), none, CMPLX(0x1p-537, 0x1p-537));
    expect_complex(exponential, pld_complex(710, 0.8), none, cexp(CMPLX(710, 0.8)));
    expect_complex(exponential, pld_complex(INFINITY, 0), none, CMPLX(INFINITY, 0));
}
END_TEST

START_TEST(floats_become_the_nearest_pixels) {
    if (!start_placed(setting_at(_i))) return;
    const float levels[] = {NAN, -INFINITY, -1, 0.9F, 254.9F, 256, 65534.5F, 3e9F, INFINITY};
    const pld_array x = TENSOR(PLD_F32, COUNT(levels));
    const pld_array narrow = pld_like_as(x, PLD_U8), wide = pld_like_as(x, PLD_U16);
    uint8_t bytes[COUNT(levels)];
    uint16_t words[COUNT(levels)];
    OK(pld_write(x, levels, sizeof levels));
    pld_copy(narrow, x);
    pld_copy(wide, x);
    OK(pld_read(bytes, sizeof bytes, narrow));
    OK(pld_read(words, sizeof words, wide));
    EXPECT(!memcmp(bytes, (uint8_t[]){0, 0, 0, 0, 254, 255, 255, 255, 255}, sizeof bytes));
    EXPECT(!memcmp(words, (uint16_t[]){0, 0, 0, 0, 254, 256, 65534, 65535, 65535}, sizeof words));
}
END_TEST

START_TEST(rows_of_every_short_length_are_sorted) {
    enum { ROWS = 19, PRIME = 263 };
    if (!start_placed(setting_at(_i))) return;
    static int64_t given[ROWS * PRIME], sorted[ROWS * PRIME], places[ROWS * PRIME];
    for (int64_t length = 1; length < PRIME; length++) {
        const size_t bytes = (size_t)(ROWS * length) * sizeof *given;
        const pld_array wide = TENSOR(PLD_I64, ROWS, length), indices = pld_like(wide);
        const pld_array keys = pld_like_as(wide, (pld_type)(PLD_I32 + length % 4));
        for (int64_t i = 0; i < ROWS * length; i++)
            given[i] = (i * i * (i / length + 5) + 7) % PRIME / 3 - 40;
        OK(pld_write(wide, given, bytes));
        pld_copy(keys, wide);
        pld_argsort_along(indices, keys, 1, PLD_ASCENDING);
        pld_sort_along(keys, 1, PLD_ASCENDING);
        pld_copy(wide, keys);
        OK(pld_read(sorted, bytes, wide));
        OK(pld_read(places, bytes, indices));
        for (int64_t i = 0; i < ROWS * length; i++) {
            const bool follows = i % length == 0 || sorted[i - 1] < sorted[i] ||
                                 (sorted[i - 1] == sorted[i] && places[i - 1] < places[i]);
            if (!follows || sorted[i] != given[i - i % length + places[i]])
                FAIL("element %" PRId64 ", in rows of %" PRId64, i, length);
        }
        pld_free(wide), pld_free(indices), pld_free(keys);
    }
}
END_TEST

/* Bin (i, j, k) of 2 x 3 x 4 takes the greatest sample whose low bits say so. */
static pld_status keep_greatest(const pld_tile *tiles, const void *unused) {
    const pld_tile *samples = &tiles[0], *bins = &tiles[1];
    for (int64_t i = 0; i < samples->rows; i++) {
        const uint32_t x = ((const uint32_t *)samples->data)[i * samples->row_stride], at = x % 24;
        uint32_t *bin = (uint32_t *)bins->data + at / 12 * bins->row_stride +
                        at / 4 % 3 * bins->column_stride + at % 4 * bins->more_strides[0];
        if (x > *bin) *bin = x;
    }
    return (void)unused, PLD_OK;
}

START_TEST(codelets_accumulate_into_unsigned_tensors) {
    start_runtime(setting_at(_i));
    enum { SAMPLES = 3000 };
    uint32_t samples[SAMPLES], wanted[24] = {0}, got[24];
    for (uint32_t i = 0; i < SAMPLES; i++) {
        const uint32_t x = samples[i] = i * 2654435761U;
        if (x > wanted[x % 24]) wanted[x % 24] = x;
    }
    const pld_array x = TENSOR(PLD_U32, SAMPLES), bins = TENSOR(PLD_U32, 2, 3, 4);
    pld_distribute(x, &(pld_distribution){.kind = PLD_BLOCK});
    pld_distribute(bins, &(pld_distribution){.kind = PLD_COPY, .combine = PLD_MAX});
    OK(pld_write(x, samples, sizeof samples));
    pld_task(&(pld_codelet){.name = "keep_greatest", .cpu = keep_greatest}, 2,
             (pld_operand[]){{x, .access = PLD_READ}, {bins, PLD_ACCUMULATE, .whole = true}}, NULL,
             0);
    OK(pld_read(got, sizeof got, bins));
    EXPECT(!memcmp(got, wanted, sizeof got));
}
END_TEST

START_TEST(equal_keys_of_reals_are_one) {
    if (!start_placed(setting_at(_i))) return;
    const pld_array keys = TENSOR(PLD_F64, 5), distinct = TENSOR(PLD_F64, 3),
                    counts = TENSOR(PLD_I32, 3), count = pld_scalar(PLD_I32);
    OK(pld_write(keys, (double[]){NAN, -0.0, -NAN, 0.0, -1}, 5 * sizeof(double)));
    pld_reduce_by_key(distinct, counts, count, PLD_SUM, keys, pld_int(1));
    double found[3];
    int32_t times[3];
    OK(pld_read(found, sizeof found, distinct));
    OK(pld_read(times, sizeof times, counts));
    EXPECT(value_of(count) == 3 && found[0] == -1 && found[1] == 0 && isnan(found[2]));
    EXPECT(times[0] == 1 && times[1] == 2 && times[2] == 2);
}
END_TEST

START_TEST(plans_are_bounded_in_number) {
    if (!start_placed(setting_at(_i))) return;
    const pld_array line = TENSOR(PLD_C64, 2 * PLANS_FOR_A_DEVICE + 8);
    for (int64_t length = 8; length < pld_size(line); length += current_setting()->gpu ? 2 : 1) {
        const pld_array part = pld_slice(line, 0, length);
        pld_copy(part, pld_int(1));
        pld_fft(part, PLD_FORWARD, 1, part);
        EXPECT(fabs(value_of(pld_at(pld_real_part(part), 0)) - (double)length) < 1e-3);
    }
    EXPECT(plans_count() == PLANS_FOR_A_DEVICE);
    stop_runtime();
    EXPECT(plans_count() == 0);
}
END_TEST

/* A failed part marks a tensor, and an overwrite through a permuted view lifts the mark. */
START_TEST(marks_pass_through_stand_ins) {
    if (!start_placed(setting_at(_i))) return;
    const pld_array means = TENSOR(PLD_F32, 9, 8, 7), counts = TENSOR(PLD_U8, 9, 7, 8),
                    sums = TENSOR(PLD_U64, 9, 8);
    const pld_array turned = pld_permuted(counts, (int[]){0, 2, 1});
    pld_copy(pld_at(pld_flat(means), 200), pld_real(-1));
    FAILS(pld_random_poisson(turned, means, 1), PLD_E_VALUE, "mean is negative");
    FAILS(pld_reduce_along(sums, PLD_SUM, PLD_AXIS(1), counts), PLD_E_VALUE, "mean is negative");
    DONE(pld_copy(turned, pld_index(1)));
    DONE(pld_reduce_along(sums, PLD_SUM, PLD_AXIS(1), counts));
    EXPECT(value_of(pld_pick(pld_pick(sums, 0, 8), 0, 7)) == 7 * 7);
}
END_TEST

PLD_FUNCTION(across, double, (pld_near_f64, u),
             { return PLD_AT(u, -1, 0, 0) + PLD_AT(u, 1, 5, 0); })

START_TEST(only_what_must_cross_does) {
    enum { SIDE = 48, PLANE = sizeof(double) * SIDE * SIDE, SLACK = 16 << 10 };
    if (!start_runtime(setting_at(_i))) return;
    const int64_t peers = peer_count();
    const pld_array cube = TENSOR(PLD_F64, SIDE, SIDE, SIDE),
                    waves = TENSOR(PLD_C128, SIDE, SIDE, SIDE);
    IN_BLOCKS(cube, NULL);
    IN_BLOCKS(waves, NULL);
    const pld_array next = pld_like(cube);
    pld_copy(cube, pld_real(1)), pld_copy(next, cube), pld_copy(waves, cube);
    bytes_moved();
    pld_stencil(next, &across, &(pld_window){.edge = PLD_NEAREST, .radii = {1, 5, 0}}, cube);
    EXPECT(bytes_moved() <= 2 * (peers - 1) * PLANE + SLACK);
    pld_fft(waves, PLD_FORWARD, PLD_AXIS(1) | PLD_AXIS(2), waves);
    pld_sort_along(next, 1, PLD_ASCENDING);
    EXPECT(bytes_moved() <= SLACK);
    pld_fft(waves, PLD_FORWARD, PLD_AXIS(0) | PLD_AXIS(1) | PLD_AXIS(2), waves);
    const int64_t moved = bytes_moved(), all = 2L * SIDE * PLANE;
    if (moved > 2 * all * (peers - 1) / peers + SLACK) FAIL("%ld bytes of %ld moved", moved, all);
}
END_TEST

START_TEST(each_rank_has_its_slabs) {
    if (!start_placed(setting_at(_i))) return;
    for (pld_layout layout = PLD_ROW_MAJOR; layout <= PLD_COLUMN_MAJOR; layout++) {
        const pld_array t = pld_tensor(PLD_C64, EXTENTS(12, 4, 12), layout),
                        sum = pld_scalar(PLD_C64);
        IN_BLOCKS(t, NULL);
        const pld_array own = pld_local(pld_range(pld_imaginary_part(t), 1, 0, 4, 2));
        float values[12 * 2 * 12], back[COUNT(values)] = {0}, total[2];
        for (int i = 0; i < COUNT(values); i++) values[i] = 1 + (float)(i % 2);
        const size_t bytes = (size_t)pld_size(own) * sizeof *values;
        OK(pld_write_local(own, values, bytes));
        OK(pld_read_local(back, bytes, own));
        EXPECT(!memcmp(values, back, bytes));
        pld_reduce(sum, PLD_SUM, PLD_ALL, t);
        OK(pld_read(total, sizeof total, sum));
        EXPECT(total[0] == 0 && total[1] == 1.5 * COUNT(values));
        const struct range range = owned_by(t, peer_at(0));
        EXPECT(range.from == 0 && range.to == 12 / peer_count());
    }
}
END_TEST

void add_tensor_tests(Suite *suite) {
    add_test_in(suite, operations_match_plain_loops,
                "many-tiles two-memories-large three-memories gpu-one-tile gpu-uneven-tiles gpus "
                "ranks-uneven-tiles unlike-ranks gpu-ranks");
    add_test_in(suite, the_window_changes_no_bit, "one-tile gpu-large-tiles");
    add_test_in(suite, views_follow_their_rules, "one-tile");
    add_test_in(suite, bad_calls_name_their_cause, "one-tile gpu-one-tile ranks");
    add_test_in(suite, complex_arithmetic_is_right_at_the_extremes, "one-tile gpu-one-tile");
    add_test_in(suite, floats_become_the_nearest_pixels, "one-tile gpu-one-tile");
    add_test_in(suite, rows_of_every_short_length_are_sorted, "one-tile simd-base gpu-one-tile");
    add_test_in(suite, codelets_accumulate_into_unsigned_tensors, "one-tile three-memories ranks");
    add_test_in(suite, equal_keys_of_reals_are_one, "one-tile gpu-one-tile ranks");
    add_test_in(suite, plans_are_bounded_in_number, "one-tile gpu-one-tile");
    add_test_in(suite, marks_pass_through_stand_ins,
                "one-tile many-tiles gpu-uneven-tiles ranks-uneven-tiles");
    add_test_in(suite, only_what_must_cross_does, "ranks");
    add_test_in(suite, each_rank_has_its_slabs, "three-memories ranks");
}
