/* Internal: the arithmetic of a body, alike on every device. Use no name from here.
 *
 * a * b + c is never fused. A compiler may fuse a vector loop and its remainder in different ways,
 * and a result would then depend on the tiling. */
#ifndef PLEIAD_INTERNAL_MATH_H
#define PLEIAD_INTERNAL_MATH_H

#define PLD_INTERNAL_INLINE __attribute__((always_inline, unused)) static inline

/* Marks a function into which bodies are inlined. */
#if defined __OPTIMIZE__ && !defined __clang__
#define PLD_INTERNAL_OPTIMISED \
    __attribute__((optimize("O3", "no-trapping-math", "fp-contract=off")))
#else
#define PLD_INTERNAL_OPTIMISED
#endif

/* The functions that C++ overloads and C does not: X(result, name, parameters, arguments). */
/* clang-format off */
#define PLD_INTERNAL_X(X, name) X(double, name, (double pld_x), (pld_x))
#define PLD_INTERNAL_XY(X, name) X(double, name, (double pld_x, double pld_y), (pld_x, pld_y))
#define PLD_INTERNAL_OVERLOADED(X)                                                                 \
    PLD_INTERNAL_X(X, acos) PLD_INTERNAL_X(X, acosh) PLD_INTERNAL_X(X, asin)                       \
    PLD_INTERNAL_X(X, asinh) PLD_INTERNAL_X(X, atan) PLD_INTERNAL_X(X, atanh)                      \
    PLD_INTERNAL_X(X, cbrt) PLD_INTERNAL_X(X, ceil) PLD_INTERNAL_X(X, cos) PLD_INTERNAL_X(X, cosh) \
    PLD_INTERNAL_X(X, erf) PLD_INTERNAL_X(X, erfc) PLD_INTERNAL_X(X, exp) PLD_INTERNAL_X(X, exp2)  \
    PLD_INTERNAL_X(X, expm1) PLD_INTERNAL_X(X, fabs) PLD_INTERNAL_X(X, floor)                      \
    PLD_INTERNAL_X(X, lgamma) PLD_INTERNAL_X(X, log) PLD_INTERNAL_X(X, log10)                      \
    PLD_INTERNAL_X(X, log1p) PLD_INTERNAL_X(X, log2) PLD_INTERNAL_X(X, logb)                       \
    PLD_INTERNAL_X(X, nearbyint) PLD_INTERNAL_X(X, rint) PLD_INTERNAL_X(X, round)                  \
    PLD_INTERNAL_X(X, sin) PLD_INTERNAL_X(X, sinh) PLD_INTERNAL_X(X, tan) PLD_INTERNAL_X(X, tanh)  \
    PLD_INTERNAL_X(X, tgamma) PLD_INTERNAL_X(X, trunc) PLD_INTERNAL_XY(X, atan2)                   \
    PLD_INTERNAL_XY(X, copysign) PLD_INTERNAL_XY(X, fdim) PLD_INTERNAL_XY(X, fmod)                 \
    PLD_INTERNAL_XY(X, hypot) PLD_INTERNAL_XY(X, nextafter) PLD_INTERNAL_XY(X, pow)                \
    PLD_INTERNAL_XY(X, remainder)                                                                  \
    X(double, fma, (double pld_x, double pld_y, double pld_z), (pld_x, pld_y, pld_z))              \
    X(double, frexp, (double pld_x, int *pld_n), (pld_x, pld_n))                                   \
    X(double, ldexp, (double pld_x, int pld_n), (pld_x, pld_n))                                    \
    X(double, scalbn, (double pld_x, int pld_n), (pld_x, pld_n))                                   \
    X(double, modf, (double pld_x, double *pld_y), (pld_x, pld_y))                                 \
    X(double, remquo, (double pld_x, double pld_y, int *pld_n), (pld_x, pld_y, pld_n))             \
    X(int, ilogb, (double pld_x), (pld_x))                                                         \
    X(long, lrint, (double pld_x), (pld_x)) X(long long, llrint, (double pld_x), (pld_x))          \
    X(long, lround, (double pld_x), (pld_x)) X(long long, llround, (double pld_x), (pld_x))

/* Those that a body gets in a form that vectorises, in the same shape. */
#define PLD_INTERNAL_REPLACED(X)                                                                   \
    PLD_INTERNAL_X(X, sqrt) PLD_INTERNAL_XY(X, fmin) PLD_INTERNAL_XY(X, fmax)                      \
    X(float, sqrtf, (float pld_x), (pld_x))                                                        \
    X(float, fminf, (float pld_x, float pld_y), (pld_x, pld_y))                                    \
    X(float, fmaxf, (float pld_x, float pld_y), (pld_x, pld_y))
/* clang-format on */

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types, names and lists

/* A square root vectorises only if it is declared not to set errno. That is said of another name
 * for it, so the rest of the program keeps its errno. */
#if defined __CUDACC_RTC__
#define PLD_INTERNAL_ROOT(T, f, bits) \
    PLD_INTERNAL_INLINE T pld_internal_sqrt##f(T pld_x) { return sqrt##f(pld_x); }
#elif defined __clang__ || defined __CUDACC__
#define PLD_INTERNAL_ROOT(T, f, bits) \
    extern T pld_internal_sqrt##f(T) __asm__("sqrt" #f) __attribute__((const));
#else
#define PLD_INTERNAL_ROOT(T, f, bits)                                                      \
    extern __typeof__(__builtin_sqrtf##bits) __builtin_sqrtf##bits __attribute__((const)); \
    PLD_INTERNAL_INLINE T pld_internal_sqrt##f(T pld_x) { return __builtin_sqrtf##bits(pld_x); }
#endif

/* Of two zeros C allows either; these give the first, on every device. From version 14, gcc makes
 * branches of the plain form, and then cannot vectorise the loop. */
#if defined __GNUC__ && __GNUC__ >= 14 && !defined __clang__ && !defined __CUDACC__
#define PLD_INTERNAL_EXTREME(T, name, bits, beats)                                    \
    PLD_INTERNAL_INLINE T name(T pld_x, T pld_y) {                                    \
        __INT##bits##_TYPE__ pld_a, pld_b;                                            \
        __builtin_memcpy(&pld_a, &pld_x, sizeof pld_a);                               \
        __builtin_memcpy(&pld_b, &pld_y, sizeof pld_b);                               \
        pld_a ^= (pld_a ^ pld_b) & -(!!__builtin_isnan(pld_x) | (pld_y beats pld_x)); \
        __builtin_memcpy(&pld_x, &pld_a, sizeof pld_x);                               \
        return pld_x;                                                                 \
    }
#else
#define PLD_INTERNAL_EXTREME(T, name, bits, beats)                                 \
    PLD_INTERNAL_INLINE T name(T pld_x, T pld_y) {                                 \
        return __builtin_isnan(pld_x) ? pld_y : pld_y beats pld_x ? pld_y : pld_x; \
    }
#endif

#define PLD_INTERNAL_REPLACEMENTS(T, f, bits)              \
    PLD_INTERNAL_ROOT(T, f, bits)                          \
    PLD_INTERNAL_EXTREME(T, pld_internal_fmin##f, bits, <) \
    PLD_INTERNAL_EXTREME(T, pld_internal_fmax##f, bits, >)
PLD_INTERNAL_REPLACEMENTS(float, f, 32)
PLD_INTERNAL_REPLACEMENTS(double, , 64)

/* PLD_INTERNAL_MATH declares, in a block, names that hide those of <math.h>. */
#ifdef __cplusplus
#ifdef __CUDACC_RTC__
#define PLD_INTERNAL_LIBM(name) ::name
#else
#define PLD_INTERNAL_LIBM(name) __builtin_##name
#endif
#define PLD_INTERNAL_FORWARD(result, name, parameters, arguments) \
    PLD_INTERNAL_INLINE result name parameters { return PLD_INTERNAL_LIBM(name) arguments; }
#define PLD_INTERNAL_REPLACE(result, name, parameters, arguments) \
    PLD_INTERNAL_INLINE result name parameters { return pld_internal_##name arguments; }
extern "C++" {
namespace pld_internal {
PLD_INTERNAL_OVERLOADED(PLD_INTERNAL_FORWARD)
PLD_INTERNAL_REPLACED(PLD_INTERNAL_REPLACE)
} // namespace pld_internal
}
#define PLD_INTERNAL_USE(result, name, parameters, arguments) using ::pld_internal::name;
#define PLD_INTERNAL_MATH \
    PLD_INTERNAL_OVERLOADED(PLD_INTERNAL_USE) PLD_INTERNAL_REPLACED(PLD_INTERNAL_USE)
#else
/* gcc does not inline through a pointer at every level of optimisation, but it nests functions. */
#ifdef __clang__
#define PLD_INTERNAL_USE(result, name, parameters, arguments) \
    __attribute__((unused)) result(*const name) parameters = pld_internal_##name;
#else
#define PLD_INTERNAL_USE(result, name, parameters, arguments)                             \
    __extension__ __attribute__((always_inline, unused)) inline result(name) parameters { \
        return pld_internal_##name arguments;                                             \
    }
#endif
#define PLD_INTERNAL_MATH                                                         \
    _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wshadow\"") \
        PLD_INTERNAL_REPLACED(PLD_INTERNAL_USE) _Pragma("GCC diagnostic pop")
#endif

// NOLINTEND(bugprone-macro-parentheses)

/* Opens the function that holds a body, whose parameters are declared in a block after it. */
#ifdef __clang__
#define PLD_INTERNAL_PROLOGUE _Pragma("clang fp contract(off)") PLD_INTERNAL_MATH
#else
#define PLD_INTERNAL_PROLOGUE PLD_INTERNAL_MATH
#endif

#endif
