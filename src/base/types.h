/* The table of element types, and what follows from it. This compiles as C, C++ and CUDA, and under
 * NVRTC. Each function folds to a constant, or to a single load, where the type is a constant.
 *
 * The views of a refused call may hold any value as their type. So a value that is not in the table
 * has an answer too, but never that of a type: its size is 0, and nothing is read for it. Check
 * the call before dividing by a size. */
#ifndef BASE_TYPES_H
#define BASE_TYPES_H

#include <math.h>
#include <pleiad/array.h>
#include <stdbool.h>
#include <stdlib.h>

#ifdef __CUDACC__
#define ANY_DEVICE static inline __host__ __device__
#else
#define ANY_DEVICE static inline
#endif

/* Inlined, so that a loop with a constant type or method keeps only its own case. */
#define FOLDED ANY_DEVICE __attribute__((always_inline))

/* The answer for a type that is not in the table. Only the host has one: a GPU is never given such
 * a type, and testing for it there adds many instructions to a kernel's loops. The static analyser
 * cannot see that an array's type was checked when it was made, and would report each division by
 * its size. */
#if defined(__CUDA_ARCH__) || defined(__clang_analyzer__)
#define IF_UNKNOWN(answer) (__builtin_unreachable(), answer)
#else
#define IF_UNKNOWN(answer) (answer)
#endif

enum type_class { TYPE_INTEGER, TYPE_REAL };

/* Calls ROW for each type with its name, C type, class, short name and .npy code, and then the
 * other arguments. The size is that of the C type. */
#define ELEMENT_TYPES(ROW, ...)                                 \
    ROW(PLD_I32, int32_t, TYPE_INTEGER, i32, "i4", __VA_ARGS__) \
    ROW(PLD_I64, int64_t, TYPE_INTEGER, i64, "i8", __VA_ARGS__) \
    ROW(PLD_F32, float, TYPE_REAL, f32, "f4", __VA_ARGS__)      \
    ROW(PLD_F64, double, TYPE_REAL, f64, "f8", __VA_ARGS__)

// NOLINTBEGIN(bugprone-macro-parentheses): a row is a part of a declaration or an expression

union element {
#define TYPE_ROW(NAME, T, CLASS, short_name, ...) T short_name;
    ELEMENT_TYPES(TYPE_ROW, )
#undef TYPE_ROW
};

ANY_DEVICE bool type_has_size(pld_type type, size_t size) {
#define TYPE_ROW(NAME, T, ...) (size == sizeof(T) && type == NAME) ||
    return ELEMENT_TYPES(TYPE_ROW, ) false;
#undef TYPE_ROW
}

/* Types of one size are tested together, which takes fewer branches than a test for each. */
ANY_DEVICE size_t type_size(pld_type type) {
#define TYPE_ROW(NAME, T, ...) type_has_size(type, sizeof(T)) ? sizeof(T):
    return ELEMENT_TYPES(TYPE_ROW, ) IF_UNKNOWN(0);
#undef TYPE_ROW
}

ANY_DEVICE bool type_is_of(enum type_class wanted, pld_type type) {
#define TYPE_ROW(NAME, T, CLASS, ...) (wanted == CLASS && type == NAME) ||
    return ELEMENT_TYPES(TYPE_ROW, ) false;
#undef TYPE_ROW
}

ANY_DEVICE bool type_is_real(pld_type type) { return type_is_of(TYPE_REAL, type); }
ANY_DEVICE bool type_is_valid(pld_type type) {
    return type_is_of(TYPE_INTEGER, type) || type_is_real(type);
}

/* A type as the library's messages, C, the command and .npy files spell it. */
struct type_names {
    const char *name, *in_c, *short_name, *npy_code;
};

static inline struct type_names type_names_of(pld_type type) {
#define TYPE_ROW(NAME, T, CLASS, short_name, npy_code, ...)                 \
    if (type == NAME) {                                                     \
        const struct type_names names = {#NAME, #T, #short_name, npy_code}; \
        return names;                                                       \
    }
    ELEMENT_TYPES(TYPE_ROW, )
#undef TYPE_ROW
    const struct type_names none = {"no type", "no type", "no type", "no type"};
    return none;
}

static inline const char *type_name(pld_type type) { return type_names_of(type).name; }
static inline const char *type_short_name(pld_type type) { return type_names_of(type).short_name; }

/* Element `at` of an array of integers. Any other type counts as unknown, and gives 0. */
FOLDED int64_t integer_at(pld_type type, const void *data, int64_t at) {
#define TYPE_ROW(NAME, T, CLASS, ...) \
    (CLASS == TYPE_INTEGER && type == NAME) ? (int64_t)((const T *)data)[at]:
    return ELEMENT_TYPES(TYPE_ROW, ) IF_UNKNOWN(0);
#undef TYPE_ROW
}

/* Element `at` of an array of any type; NaN for an unknown one. */
FOLDED double real_at(pld_type type, const void *data, int64_t at) {
#define TYPE_ROW(NAME, T, ...) type == NAME ? (double)((const T *)data)[at]:
    return ELEMENT_TYPES(TYPE_ROW, ) IF_UNKNOWN(NAN);
#undef TYPE_ROW
}

/* Runs a copy of the statement in which `known` is the type as a constant. Kernels use it on the
 * host. Their types have been checked, so an unknown one is a bug, and ends the process. */
#define WITH_TYPE(type, known, ...) ELEMENT_TYPES(WITH_TYPE_ROW, type, known, __VA_ARGS__) abort()
#define WITH_TYPE_ROW(NAME, T, CLASS, short_name, npy_code, type, known, ...) \
    if ((type) == NAME) {                                                     \
        const pld_type known = NAME;                                          \
        __VA_ARGS__;                                                          \
    } else

#ifdef __CUDACC__
template <typename T> constexpr pld_type type_of = pld_type(0);
#define TYPE_ROW(NAME, T, ...) template <> inline constexpr pld_type type_of<T> = NAME;
ELEMENT_TYPES(TYPE_ROW, )
#undef TYPE_ROW
#endif

// NOLINTEND(bugprone-macro-parentheses)

#endif
