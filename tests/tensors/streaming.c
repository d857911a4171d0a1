/* Tensors that are larger than the GPU's memory give what the CPUs give. */
#include "tests/support/helpers.h"

#define BOX 160, 256, 320 /* 50 MiB of floats, and twice that as complex numbers */

static pld_array box(pld_type type) { return pld_tensor(type, 3, (int64_t[]){BOX}, PLD_ROW_MAJOR); }

static pld_array flat(pld_array x) { return pld_reshaped(x, 1, (int64_t[]){pld_size(x)}); }

static pld_array transformed(unsigned axes, pld_array x) {
    const pld_array out = box(PLD_C64);
    pld_copy(out, x);
    pld_fft(out, PLD_FORWARD, axes, out);
    return out;
}

static pld_array along_all_axes(pld_array x) { return transformed(7, x); }
static pld_array along_the_cut_axis(pld_array x) { return transformed(1, x); }

static pld_array as_one_vector(pld_array x) {
    const pld_array out = pld_vector(PLD_C64, pld_size(x));
    pld_copy(out, flat(x));
    pld_fft(out, PLD_FORWARD, 1, out);
    return out;
}

static pld_array convolved(pld_array x) {
    const pld_array out = box(PLD_F32);
    const pld_array kernel = pld_tensor(PLD_F32, 3, (int64_t[]){9, 9, 9}, PLD_ROW_MAJOR);
    pld_random_uniform(kernel, 2);
    pld_convolve(out, x, kernel, PLD_CYCLIC);
    pld_free(kernel);
    return out;
}

static pld_array summed(pld_array x) {
    const pld_array out = pld_vector(PLD_F32, pld_extent(x, 1));
    pld_reduce_along(out, PLD_SUM, PLD_AXIS(0) | PLD_AXIS(2), x);
    return out;
}

static pld_array scanned(pld_array x) {
    const pld_array out = box(PLD_F32);
    pld_scan_along(out, PLD_SUM, PLD_INCLUSIVE, 0, x);
    return out;
}

static pld_array sorted(pld_array x) {
    const pld_array out = box(PLD_F32);
    pld_copy(out, x);
    pld_sort_along(out, 0, PLD_ASCENDING);
    return out;
}

static pld_array largest(pld_array x) {
    const pld_array out = pld_vector(PLD_F32, 1000), indices = pld_vector(PLD_I64, 1000);
    pld_top(out, indices, flat(x), PLD_DESCENDING);
    pld_free(indices);
    return out;
}

static pld_array multiplied(pld_array x) {
    const int64_t side = pld_extent(x, 1);
    const pld_array out =
        pld_tensor(PLD_F32, 3, (int64_t[]){pld_extent(x, 0), side, side}, PLD_ROW_MAJOR);
    pld_gemm(out, pld_real(1), x, pld_permuted(x, (int[]){0, 2, 1}), pld_real(0));
    return out;
}

PLD_FUNCTION(seven_points, float, (pld_near_f32, u), {
    return PLD_AT(u, -1, 0, 0) + PLD_AT(u, 1, 0, 0) + PLD_AT(u, 0, -1, 0) + PLD_AT(u, 0, 1, 0) +
           PLD_AT(u, 0, 0, -1) + PLD_AT(u, 0, 0, 1) - 6 * PLD_AT(u, 0, 0, 0);
})

static pld_array diffused(pld_array x) {
    const pld_array out = box(PLD_F32);
    pld_stencil(out, &seven_points, &(pld_window){.radius = 1, .edge = PLD_CYCLIC}, x);
    return out;
}

static double norm_of(pld_array x) {
    const pld_array norm = pld_scalar(PLD_F64);
    pld_nrm2(norm, flat(x));
    const double value = value_of(norm);
    pld_free(norm);
    return value;
}

START_TEST(tensors_stream_through_a_small_gpu) {
    // clang-format off
#define CASE(name) {#name, name}
    // clang-format on
    static const struct {
        const char *name;
        pld_array (*compute)(pld_array x);
    } cases[] = {CASE(along_all_axes), CASE(along_the_cut_axis),
                 CASE(as_one_vector),  CASE(convolved),
                 CASE(summed),         CASE(scanned),
                 CASE(sorted),         CASE(largest),
                 CASE(multiplied),     CASE(diffused)};
    if (!start_placed(setting_at(_i))) return;
    const pld_array x = box(PLD_F32);
    pld_random_normal(x, 1);
    for (int i = 0; i < COUNT(cases); i++) {
        if (!begin_row("%s", cases[i].name)) continue;
        OK(pld_sync());
        counted();
        const pld_array got = cases[i].compute(x);
        OK(pld_sync());
        EXPECT(counted().gpu_tasks > 0);
        const pld_place placement = pld_use(pld_cpus(0));
        const pld_array wanted = cases[i].compute(x);
        pld_subtract(got, got, wanted);
        EXPECT(norm_of(got) < 1e-5 * norm_of(wanted));
        pld_use(placement);
        pld_free(got), pld_free(wanted);
    }
}
END_TEST

void add_tensor_streaming_tests(Suite *suite) {
    add_test_in(suite, tensors_stream_through_a_small_gpu, "gpu-small-memory gpus-small-memory");
}
