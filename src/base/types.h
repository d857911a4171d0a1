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

enum type_class { TYPE_INTEGER, TYPE_REAL, TYPE_COMPLEX, TYPE_UNSIGNED };

/* They are aligned only as their parts are, like the caller's on the host; and alike for C and
 * CUDA, which share structs that hold them. */
struct complex_64 {
    float real, imaginary;
};
struct complex_128 {
    double real, imaginary;
};

/* These call ROW for each type with its name, C type, class, short name and .npy code, and then the
 * other arguments. The size is that of the C type.
 *
 * Kernels are compiled for the ELEMENT_TYPES. Operations on the others are made of those kernels,
 * and of a few that take a `struct number`. */
#define ELEMENT_TYPES(ROW, ...)                                 \
    ROW(PLD_I32, int32_t, TYPE_INTEGER, i32, "i4", __VA_ARGS__) \
    ROW(PLD_I64, int64_t, TYPE_INTEGER, i64, "i8", __VA_ARGS__) \
    ROW(PLD_F32, float, TYPE_REAL, f32, "f4", __VA_ARGS__)      \
    ROW(PLD_F64, double, TYPE_REAL, f64, "f8", __VA_ARGS__)
#define COMPLEX_TYPES(ROW, ...)                                           \
    ROW(PLD_C64, struct complex_64, TYPE_COMPLEX, c64, "c8", __VA_ARGS__) \
    ROW(PLD_C128, struct complex_128, TYPE_COMPLEX, c128, "c16", __VA_ARGS__)
#define UNSIGNED_TYPES(ROW, ...)                                  \
    ROW(PLD_U8, uint8_t, TYPE_UNSIGNED, u8, "u1", __VA_ARGS__)    \
    ROW(PLD_U16, uint16_t, TYPE_UNSIGNED, u16, "u2", __VA_ARGS__) \
    ROW(PLD_U32, uint32_t, TYPE_UNSIGNED, u32, "u4", __VA_ARGS__) \
    ROW(PLD_U64, uint64_t, TYPE_UNSIGNED, u64, "u8", __VA_ARGS__)
#define ALL_TYPES(ROW, ...) \
    ELEMENT_TYPES(ROW, __VA_ARGS__) COMPLEX_TYPES(ROW, __VA_ARGS__) UNSIGNED_TYPES(ROW, __VA_ARGS__)

// NOLINTBEGIN(bugprone-macro-parentheses): a row is a part of a declaration or an expression

union element {
#define TYPE_ROW(NAME, T, CLASS, short_name, ...) T short_name;
    ELEMENT_TYPES(TYPE_ROW, )
#undef TYPE_ROW
};

ANY_DEVICE bool type_is_of(enum type_class wanted, pld_type type) {
#define TYPE_ROW(NAME, T, CLASS, ...) (wanted == CLASS && type == NAME) ||
    return ALL_TYPES(TYPE_ROW, ) false;
#undef TYPE_ROW
}

ANY_DEVICE bool type_is_real(pld_type type) { return type_is_of(TYPE_REAL, type); }
ANY_DEVICE bool type_is_complex(pld_type type) { return type_is_of(TYPE_COMPLEX, type); }
ANY_DEVICE bool type_is_unsigned(pld_type type) { return type_is_of(TYPE_UNSIGNED, type); }

/* Signed or not. */
ANY_DEVICE bool type_is_integer(pld_type type) {
    return type_is_of(TYPE_INTEGER, type) || type_is_unsigned(type);
}

/* Whether it is one of the ELEMENT_TYPES. */
ANY_DEVICE bool type_has_kernels(pld_type type) {
    return type_is_of(TYPE_INTEGER, type) || type_is_real(type);
}

ANY_DEVICE bool type_is_valid(pld_type type) {
    return type_has_kernels(type) || type_is_complex(type) || type_is_unsigned(type);
}

ANY_DEVICE enum type_class type_class_of(pld_type type) {
    return type_is_real(type)       ? TYPE_REAL
           : type_is_unsigned(type) ? TYPE_UNSIGNED
           : type_is_complex(type)  ? TYPE_COMPLEX
                                    : TYPE_INTEGER;
}

/* The sizes lie side by side in one word, so that finding one takes no branch. */
ANY_DEVICE size_t type_size(pld_type type) {
    enum { BITS = 5 };
#define TYPE_ROW(NAME, T, ...) (uint64_t)sizeof(T) << BITS * NAME |
    const uint64_t sizes = ALL_TYPES(TYPE_ROW, ) 0;
#undef TYPE_ROW
    return type_is_valid(type) ? sizes >> BITS * type & ((1 << BITS) - 1) : IF_UNKNOWN(0);
}

ANY_DEVICE bool type_is_narrow(pld_type type) { return type == PLD_U8 || type == PLD_U16; }

/* The type in which kernels hold an unsigned integer's bits; any other type itself. */
ANY_DEVICE pld_type type_as_signed(pld_type type) {
    return !type_is_unsigned(type) ? type : type == PLD_U64 ? PLD_I64 : PLD_I32;
}

/* The real type of a complex one, and the reverse. Others stay as they are. */
ANY_DEVICE pld_type type_of_parts(pld_type type) {
    return type == PLD_C64 ? PLD_F32 : type == PLD_C128 ? PLD_F64 : type;
}
ANY_DEVICE pld_type type_as_complex(pld_type type) {
    return type == PLD_F32 ? PLD_C64 : type == PLD_F64 ? PLD_C128 : type;
}

/* Of an integer type. */
ANY_DEVICE uint64_t type_greatest(pld_type type) {
    return UINT64_MAX >> ((64 - 8 * type_size(type) + !type_is_unsigned(type)) % 64);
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
    ALL_TYPES(TYPE_ROW, )
#undef TYPE_ROW
    const struct type_names none = {"no type", "no type", "no type", "no type"};
    return none;
}

static inline const char *type_name(pld_type type) { return type_names_of(type).name; }
static inline const char *type_short_name(pld_type type) { return type_names_of(type).short_name; }

/* Element `at` of an array of signed integers. Any other type counts as unknown, and gives 0. */
FOLDED int64_t integer_at(pld_type type, const void *data, int64_t at) {
#define TYPE_ROW(NAME, T, CLASS, ...) \
    (CLASS == TYPE_INTEGER && type == NAME) ? (int64_t)((const T *)data)[at]:
    return ELEMENT_TYPES(TYPE_ROW, ) IF_UNKNOWN(0);
#undef TYPE_ROW
}

/* Element `at` of an array of one of the ELEMENT_TYPES; NaN for any other. */
FOLDED double real_at(pld_type type, const void *data, int64_t at) {
#define TYPE_ROW(NAME, T, ...) type == NAME ? (double)((const T *)data)[at]:
    return ELEMENT_TYPES(TYPE_ROW, ) IF_UNKNOWN(NAN);
#undef TYPE_ROW
}

/* Runs a copy of the statement in which `known` is the type as a constant. Kernels use it on the
 * host. Their types have been checked, so an unknown one is a bug, and ends the process. */
#define WITH_TYPE(type, known, ...) ELEMENT_TYPES(WITH_TYPE_ROW, type, known, __VA_ARGS__) abort()
#define WITH_ANY_TYPE(type, known, ...) ALL_TYPES(WITH_TYPE_ROW, type, known, __VA_ARGS__) abort()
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
