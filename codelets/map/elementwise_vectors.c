/* exp, log and their kin by SLEEF, within one unit in the last place. An element's bits must not
 * depend on where patches are cut. So the end of a run goes through the same code as the rest, and
 * these are the "finz" functions: the others let one large element change how its neighbours are
 * computed. */
#include "codelets/common/simd.h"
#include "codelets/map/elementwise.h"

#ifdef __x86_64__
#include <immintrin.h>
#include <math.h>

/* Calls ROW with the operation, SLEEF's name for it, its number of inputs, and the other arguments.
 */
#define FUNCTIONS(ROW, ...)         \
    ROW(exp, exp, 1, __VA_ARGS__)   \
    ROW(log, log, 1, __VA_ARGS__)   \
    ROW(sin, sin, 1, __VA_ARGS__)   \
    ROW(cos, cos, 1, __VA_ARGS__)   \
    ROW(tanh, tanh, 1, __VA_ARGS__) \
    ROW(erf, erf, 1, __VA_ARGS__)   \
    ROW(power, pow, 2, __VA_ARGS__)

typedef void vector_loop(char *out, const char *x, const char *y, size_t bytes);

enum { WIDEST = 64 }; /* bytes */
typedef float f32x8 __attribute__((vector_size(32)));
typedef double f64x4 __attribute__((vector_size(32)));
typedef float f32x16 __attribute__((vector_size(WIDEST)));
typedef double f64x8 __attribute__((vector_size(WIDEST)));

/* SLEEF's exp and pow of doubles overflow a little too soon, so libm checks their infinities. */
#define INFINITIES_f32x8(results) 0
#define INFINITIES_f32x16(results) 0
#define INFINITIES_f64x4(results) \
    _mm256_movemask_pd((__m256d)(((results) == INFINITY) | ((results) == -INFINITY)))
#define INFINITIES_f64x8(results) \
    _mm512_cmp_pd_mask(_mm512_abs_pd(results), _mm512_set1_pd(INFINITY), _CMP_EQ_OQ)

/* sleef.h declares only what the whole file is compiled for, so the functions are declared here. */
#define INPUTS_1(x, y) x
#define INPUTS_2(x, y) x, y
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types
#define DEFINE_LOOP(operation, name, inputs, Vector, suffix, features)                            \
    __attribute__((target(features)))                                                             \
    Vector Sleef_finz_##name##suffix(INPUTS_##inputs(Vector, Vector));                            \
    __attribute__((target(features))) static void name##suffix(char *out, const char *x,          \
                                                               const char *y, size_t bytes) {     \
        const bool overflows = ELEMENTWISE_##operation == ELEMENTWISE_exp ||                      \
                               ELEMENTWISE_##operation == ELEMENTWISE_power;                      \
        for (size_t at = 0; at < bytes; at += sizeof(Vector)) {                                   \
            Vector a, b;                                                                          \
            memcpy(&a, x + at, sizeof a);                                                         \
            memcpy(&b, y + at, sizeof b);                                                         \
            Vector results = Sleef_finz_##name##suffix(INPUTS_##inputs(a, b));                    \
            for (unsigned left = INFINITIES_##Vector(results); overflows && left;                 \
                 left &= left - 1) {                                                              \
                const int i = __builtin_ctz(left);                                                \
                results[i] = (__typeof__(a[0]))name(INPUTS_##inputs((double)a[i], (double)b[i])); \
            }                                                                                     \
            memcpy(out + at, &results, sizeof results);                                           \
        }                                                                                         \
    }
// NOLINTEND(bugprone-macro-parentheses)

FUNCTIONS(DEFINE_LOOP, f32x8, f8_u10avx2, "avx2,fma")
FUNCTIONS(DEFINE_LOOP, f64x4, d4_u10avx2, "avx2,fma")
FUNCTIONS(DEFINE_LOOP, f32x16, f16_u10avx512f, "avx512f")
FUNCTIONS(DEFINE_LOOP, f64x8, d8_u10avx512f, "avx512f")

#define LOOP_ROW(operation, name, ...)                                               \
    [ELEMENTWISE_##operation] = {[SIMD_AVX2] = {name##f8_u10avx2, name##d4_u10avx2}, \
                                 [SIMD_AVX512] = {name##f16_u10avx512f, name##d8_u10avx512f}},
static vector_loop *const loops[ELEMENTWISE_COUNT][SIMD_AVX512 + 1][2] = {FUNCTIONS(LOOP_ROW, )};

bool elementwise_in_vectors(const struct formula_run *run) {
    vector_loop *const loop = loops[run->operation][simd_chosen()][run->type == PLD_F64];
    if (!loop) return false;
    const size_t bytes = (size_t)run->count * type_size(run->type), rest = bytes % WIDEST,
                 most = bytes - rest;
    loop(run->out, run->x, run->y, most);
    if (!rest) return true;
    char last_x[WIDEST] = {0}, last_y[WIDEST] = {0};
    memcpy(last_x, (const char *)run->x + most, rest);
    memcpy(last_y, (const char *)run->y + most, rest);
    loop(last_x, last_x, last_y, WIDEST);
    memcpy((char *)run->out + most, last_x, rest);
    return true;
}

#else

bool elementwise_in_vectors(const struct formula_run *run) {
    (void)run;
    return false;
}

#endif
