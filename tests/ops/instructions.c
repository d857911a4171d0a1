/* A setting that names an instruction set must run that set's copy of every loop. The harness
 * relies on it, since the copies give the same results. */
#include "codelets/common/simd.h"
#include "tests/support/helpers.h"
#include "tests/support/suites.h"

#if defined(__x86_64__) && !defined(SIMD_BASE_ONLY)

/* ---- The library's loops. A call from the body tells which copy it lies in. */

static void *volatile call_site;

static __attribute__((noinline)) void *caller(void) {
    void *volatile address = __builtin_return_address(0);
    return address;
}

SIMD_BODY void note_call_site_body(void) { call_site = caller(); }
SIMD_FUNCTION(note_call_site, note_call_site_body, (void), ())

/* Through a pointer, so that the copy is not inlined here. */
static void *call_site_in(void (*volatile copy)(void)) {
    copy();
    return call_site;
}

START_TEST(the_librarys_loops_use_the_set) {
    const struct setting *setting = setting_at(_i);
    const enum simd_set best = simd_chosen();
    if (!start_runtime(setting)) return;
    const void *chosen = call_site_in(note_call_site);
    if (best >= SIMD_AVX2)
        EXPECT((chosen == call_site_in(note_call_site_avx2)) == (*setting->set == SIMD_AVX2));
    if (best >= SIMD_AVX512)
        EXPECT((chosen == call_site_in(note_call_site_avx512)) == (*setting->set == SIMD_AVX512));
    stop_runtime();
    EXPECT(simd_chosen() == best);
}
END_TEST

#endif

/* ---- The user's loops. Each copy is replaced by one that stores its set. */

PLD_FUNCTION(same, int32_t, (int32_t, x), { return x; })

#define LOOP_THAT_STORES(name, set)                                                  \
    static void name(void *out, const pld_internal_source *sources, int64_t count) { \
        (void)sources;                                                               \
        for (int64_t i = 0; i < count; i++) ((int32_t *)out)[i] = (set);             \
    }
LOOP_THAT_STORES(store_base, SIMD_BASE)
LOOP_THAT_STORES(store_avx2, SIMD_AVX2)
LOOP_THAT_STORES(store_avx512, SIMD_AVX512)

START_TEST(the_users_loops_use_the_set) {
    const struct setting *setting = setting_at(_i);
    if (!start_placed(setting)) return;
    static pld_function which_set;
    which_set = same;
    which_set.pld_loops[PLD_INTERNAL_BASE] = store_base;
    which_set.pld_loops[PLD_INTERNAL_AVX2] = store_avx2;
    which_set.pld_loops[PLD_INTERNAL_AVX512] = store_avx512;
    const pld_array x = pld_vector(PLD_I32, 1);
    pld_copy(x, pld_int(-1));
    pld_map(x, &which_set, x);
    EXPECT(value_of(pld_at(x, 0)) == *setting->set);
}
END_TEST

void add_instruction_set_tests(Suite *suite) {
    const char *const each_set = "simd-base simd-avx2 simd-avx512";
#if defined(__x86_64__) && !defined(SIMD_BASE_ONLY)
    add_test_in(suite, the_librarys_loops_use_the_set, each_set);
#endif
    add_test_in(suite, the_users_loops_use_the_set, each_set);
}
