/* Loops that choose their instruction set at run time, since a binary must run on another machine
 * than built it. target_clones would do the same, but crashes under gcc's ThreadSanitizer. */
#ifndef CODELETS_COMMON_SIMD_H
#define CODELETS_COMMON_SIMD_H

/* Each set includes those before it. */
enum simd_set { SIMD_BASE, SIMD_AVX2, SIMD_AVX512 };

/* The widest set that may be chosen. Tests lower it while no runtime is running. */
extern enum simd_set simd_limit;

/* The set that the library's loops and the user's run with. */
static inline enum simd_set simd_chosen(void) {
#ifdef __x86_64__
    if (simd_limit >= SIMD_AVX512 && __builtin_cpu_supports("avx512vl") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw"))
        return SIMD_AVX512;
    if (simd_limit >= SIMD_AVX2 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return SIMD_AVX2;
#endif
    return SIMD_BASE;
}

#define SIMD_BODY static inline __attribute__((always_inline))

/* Defines `static void name parameters` as a call of the SIMD_BODY function `body` with
 * `arguments`, compiled for each instruction set. An OpenMP region belongs outside the body: the
 * compiler outlines it before inlining, for the base instruction set. */
// NOLINTBEGIN(bugprone-macro-parentheses): the lists bring their own
#if defined(__x86_64__) && !defined(SIMD_BASE_ONLY) /* for builds that must be quick */
#define SIMD_FUNCTION(name, body, parameters, arguments) \
    SIMD_COPIES(name, body, parameters, arguments) /* expands `name` before it is pasted */
#define SIMD_COPIES(name, body, parameters, arguments)                                            \
    __attribute__((                                                                               \
        target("avx512f,avx512vl,avx512dq,avx512bw,fma"))) static void name##_avx512 parameters { \
        body arguments;                                                                           \
    }                                                                                             \
    __attribute__((target("avx2,fma"))) static void name##_avx2 parameters { body arguments; }    \
    static void name parameters {                                                                 \
        const enum simd_set simd_set = simd_chosen();                                             \
        if (simd_set == SIMD_AVX512)                                                              \
            name##_avx512 arguments;                                                              \
        else if (simd_set == SIMD_AVX2)                                                           \
            name##_avx2 arguments;                                                                \
        else                                                                                      \
            body arguments;                                                                       \
    }
#else
#define SIMD_FUNCTION(name, body, parameters, arguments) \
    static void name parameters { body arguments; }
#endif
// NOLINTEND(bugprone-macro-parentheses)

#endif
