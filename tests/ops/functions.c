#include "tests/ops/functions.h"
#include "tests/support/helpers.h"

#include <stdio.h>

PLD_FUNCTION(twin, double, (double, x), { return x + 1; })
PLD_FUNCTION(look_up, double, (int64_t, i, const double *, table), { return table[i]; })
PLD_FUNCTION(left_of, double, (pld_near_f64, u), { return PLD_AT(u, -1); })
PLD_FUNCTION(blend, double, (double, x, double, y, double, share), { return x + share * (y - x); })

START_TEST(bad_maps_are_refused) {
    if (!start_runtime(setting_at(_i))) return;
    pld_array x = ramp(10), out = ramp(10), narrow = pld_vector(PLD_F32, 10);
    pld_function other = twin;
    REFUSED(pld_map(out, NULL, x), "pld_map: f is NULL");
    REFUSED(pld_map(out, &twin, x, x), "twin has 1 parameter, and is given 2 operands");
    REFUSED(pld_map_n(out, &twin, -1, &x), "is given -1 operands");
    REFUSED(pld_map_n(out, &twin, 1, NULL), "operands is NULL");
    REFUSED(pld_map(out, &twin, narrow), "x is PLD_F32, and twin takes PLD_F64");
    REFUSED(pld_map(out, &blend, x, pld_slice(x, 0, 9), x), "y has 9 elements, out has 10");
    REFUSED(pld_map(out, &twin, pld_index(1)), "x is pld_index(1)");
    REFUSED(pld_map(out, &twin, (pld_array){{0}}), "x ");
    REFUSED(pld_map(out, &look_up, pld_int(0), pld_real(1)), "table is a constant");
    REFUSED(pld_map(out, &look_up, pld_int(0), pld_at(narrow, 0)), "table is PLD_F32");
    REFUSED(pld_map(out, &left_of, x), "u as a neighbourhood, which only pld_stencil gives");
    REFUSED(pld_map(pld_real(1), &twin, x), "out is a constant");
    REFUSED(pld_map(narrow, &twin, x), "out is PLD_F32, and twin gives PLD_F64");
    other.pld_code.version++;
    REFUSED(pld_map(out, &other, x), "f has version 4, and this library reads up to version 3");
    other.pld_code.version = 0;
    REFUSED(pld_map(out, &other, x), "f was not made by PLD_FUNCTION");
    OK(pld_recover(out));
    EXPECT_RAMP(out, 0, 1);
}
END_TEST

START_TEST(a_map_is_one_task) {
    if (!start_placed(setting_at(_i))) return;
    pld_array x = ramp(1000), share = pld_scalar(PLD_F64);
    pld_copy(share, pld_real(0.5));
    OK(pld_sync());
    const int64_t before = own_tasks();
    DONE(pld_map(x, &blend, x, pld_real(4), share));
    EXPECT(own_tasks() == before + 1);
    EXPECT_RAMP(x, 2, 0.5);
}
END_TEST

/* The output is the table too, and the indices reverse it. */
START_TEST(a_table_is_read_before_it_is_written) {
    enum { LENGTH = 3000 };
    if (!start_placed(setting_at(_i))) return;
    pld_array x = ramp(LENGTH), indices = pld_like_as(x, PLD_I64);
    pld_subtract(indices, pld_int(LENGTH - 1), pld_index(0));
    pld_map(x, &look_up, indices, x);
    EXPECT_RAMP(x, LENGTH - 1, -1);
}
END_TEST

START_TEST(functions_of_one_name_stay_apart_across_a_restart) {
    for (int life = 0; life < 2; life++) {
        if (life) stop_runtime();
        if (!start_placed(setting_at(_i))) return;
        pld_array x = ramp(5000);
        pld_map(x, &twin, x);
        EXPECT_RAMP(x, 1, 1);
        pld_map(x, doubling_twin(), x);
        EXPECT_RAMP(x, 2, 2);
    }
}
END_TEST

static double host_only = 3;
/* clang-format off */
enum { LINE_OF_BOTH = __LINE__ }; PLD_FUNCTION(uses_a_global, double, (double, x), { return x * host_only; }) PLD_REDUCER(adds_a_global, double, 0, (a, b), { return a + b + (host_only - 3); })
    /* clang-format on */

    static void expect_rejection(pld_future future, const char *name) {
    char place[200];
    snprintf(place, sizeof place, "functions.c:%d: %s does not compile", LINE_OF_BOTH, name);
    FAILS(future, PLD_E_COMPILE, place);
    EXPECT_MESSAGE("\"host_only\" is undefined");
}

START_TEST(a_rejected_body_fails_on_the_gpu_alone) {
    if (!start_runtime(setting_at(_i))) return;
    pld_use(pld_gpus(0));
    pld_array x = ramp(5000), out = pld_like(x);
    for (int attempt = 0; attempt < 2; attempt++)
        expect_rejection(pld_map(out, &uses_a_global, x), "uses_a_global");
    expect_rejection(pld_add(out, out, x), "uses_a_global");
    expect_rejection(pld_scan(out, &adds_a_global, PLD_INCLUSIVE, x), "adds_a_global");
    pld_map(out, &twin, x);
    EXPECT_RAMP(out, 1, 1);
    pld_use(pld_cpus(0));
    pld_map(out, &uses_a_global, x);
    EXPECT_RAMP(out, 0, 3);
}
END_TEST

void add_functions_tests(Suite *suite) {
    add_test_in(suite, bad_maps_are_refused, "one-tile ranks");
    add_test_in(suite, a_map_is_one_task, "one-tile gpu-one-tile");
    add_test_in(suite, a_table_is_read_before_it_is_written,
                "one-tile many-tiles gpu-one-tile " WITH_PEERS);
    add_test_in(suite, functions_of_one_name_stay_apart_across_a_restart,
                "one-tile gpu-one-tile gpus-uneven-tiles");
    add_test_in(suite, a_rejected_body_fails_on_the_gpu_alone, "gpu-one-tile gpus gpu-ranks");
    add_cache_tests(suite);
#ifdef HAVE_CUDA
    add_compile_tests(suite);
#endif
}
