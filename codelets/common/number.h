/* A value of any type, for the few kernels that take all types, and for checks on the host. */
#ifndef CODELETS_COMMON_NUMBER_H
#define CODELETS_COMMON_NUMBER_H

#include "codelets/common/convert.h"

struct number {
    enum type_class kind;
    int64_t integer; /* of an unsigned one, its bits */
    double real, imaginary;
};

FOLDED struct number number_of_integer(enum type_class kind, int64_t integer) {
    const struct number number = {
        kind, integer, kind == TYPE_UNSIGNED ? (double)(uint64_t)integer : (double)integer, 0};
    return number;
}

FOLDED struct number number_of_parts(enum type_class kind, double real, double imaginary) {
    const struct number number = {kind, 0, real, imaginary};
    return number;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types

union any_element {
#define TYPE_ROW(NAME, T, CLASS, short_name, ...) T short_name;
    ALL_TYPES(TYPE_ROW, )
#undef TYPE_ROW
};

/* In a GPU's memory a complex number is aligned to its size, and so moves in one instruction. */
#ifdef __CUDA_ARCH__
#define PAIR_AT(T, data, at) (*(T *)__builtin_assume_aligned((T *)(data) + (at), sizeof(T)))
#else
#define PAIR_AT(T, data, at) (((T *)(data))[at])
#endif

FOLDED struct number number_at(pld_type type, const void *data, int64_t at) {
    switch (type) {
#define TYPE_ROW(NAME, T, ...) \
    case NAME: return number_of_integer(TYPE_UNSIGNED, (int64_t)((const T *)data)[at]);
        UNSIGNED_TYPES(TYPE_ROW, )
#undef TYPE_ROW
#define TYPE_ROW(NAME, T, ...)                                           \
    case NAME: {                                                         \
        const T pair = PAIR_AT(const T, data, at);                       \
        return number_of_parts(TYPE_COMPLEX, pair.real, pair.imaginary); \
    }
        COMPLEX_TYPES(TYPE_ROW, )
#undef TYPE_ROW
    default:
        return type_is_real(type) ? number_of_parts(TYPE_REAL, real_at(type, data, at), 0)
                                  : number_of_integer(TYPE_INTEGER, integer_at(type, data, at));
    }
}

FOLDED bool number_is_whole(struct number x) {
    return x.kind == TYPE_INTEGER || x.kind == TYPE_UNSIGNED;
}

/* As pld_copy converts: to the nearest value in range. */
FOLDED int64_t number_as_signed(struct number x) {
    if (!number_is_whole(x)) return from_real_i64(x.real);
    return x.kind == TYPE_UNSIGNED && x.integer < 0 ? INT64_MAX : x.integer;
}

FOLDED uint64_t number_as_unsigned(struct number x, uint64_t greatest) {
    const uint64_t whole = x.kind == TYPE_UNSIGNED  ? (uint64_t)x.integer
                           : x.kind == TYPE_INTEGER ? (uint64_t)most_of(x.integer, 0)
                           : x.real >= 0x1p64       ? UINT64_MAX
                           : x.real > 0             ? (uint64_t)x.real
                                                    : 0;
    return whole < greatest ? whole : greatest;
}

/* An integer is rounded once. */
FOLDED float number_as_float(struct number x) {
    return x.kind == TYPE_UNSIGNED  ? (float)(uint64_t)x.integer
           : x.kind == TYPE_INTEGER ? (float)x.integer
                                    : (float)x.real;
}

/* For one of the ELEMENT_TYPES. Bytes past the type's are 0. */
FOLDED union element number_as_element(pld_type type, struct number x) {
    union element element;
    element.i64 = 0;
    if (type == PLD_I32) element.i32 = from_integer_i32(number_as_signed(x));
    if (type == PLD_I64) element.i64 = number_as_signed(x);
    if (type == PLD_F32) element.f32 = number_as_float(x);
    if (type == PLD_F64) element.f64 = x.real;
    return element;
}

FOLDED void number_put(pld_type type, void *data, int64_t at, struct number x) {
    const struct complex_64 narrow = {number_as_float(x), (float)x.imaginary};
    const struct complex_128 wide = {x.real, x.imaginary};
    switch (type) {
    case PLD_I32: ((int32_t *)data)[at] = from_integer_i32(number_as_signed(x)); break;
    case PLD_I64: ((int64_t *)data)[at] = number_as_signed(x); break;
    case PLD_F32: ((float *)data)[at] = narrow.real; break;
    case PLD_F64: ((double *)data)[at] = wide.real; break;
    case PLD_C64: PAIR_AT(struct complex_64, data, at) = narrow; break;
    case PLD_C128: PAIR_AT(struct complex_128, data, at) = wide; break;
#define TYPE_ROW(NAME, T, ...) \
    case NAME: ((T *)data)[at] = (T)number_as_unsigned(x, type_greatest(NAME)); break;
        UNSIGNED_TYPES(TYPE_ROW, )
#undef TYPE_ROW
    }
}

// NOLINTEND(bugprone-macro-parentheses)

/* Whether it converts to the type with no more than a real's rounding. */
ANY_DEVICE bool number_fits(pld_type type, struct number x) {
    if (!type_is_integer(type)) return x.kind != TYPE_COMPLEX || type_is_complex(type);
    const uint64_t greatest = type_greatest(type);
    const int64_t least = type_is_unsigned(type) ? 0 : -(int64_t)greatest - 1;
    if (x.kind == TYPE_INTEGER && x.integer < 0) return x.integer >= least;
    if (number_is_whole(x)) return (uint64_t)x.integer <= greatest;
    const double limit = 2 * (double)((greatest >> 1) + 1);
    return x.kind == TYPE_REAL && x.real >= (double)least && x.real < limit &&
           x.real == trunc(x.real);
}

/* Whether every value of one type does. */
ANY_DEVICE bool type_holds_all(pld_type to, pld_type from) {
    if (!type_is_integer(to)) return !type_is_complex(from) || type_is_complex(to);
    return type_is_integer(from) && type_greatest(from) <= type_greatest(to) &&
           (type_is_unsigned(from) || !type_is_unsigned(to));
}

/* A constant's 8 bytes. Those of a complex one are its real part, as a double. */
ANY_DEVICE struct number number_of_constant(pld_type type, union element value, double imaginary) {
    if (type_is_unsigned(type))
        return number_of_integer(TYPE_UNSIGNED,
                                 (int64_t)((uint64_t)value.i64 & type_greatest(type)));
    if (type_is_complex(type)) return number_of_parts(TYPE_COMPLEX, value.f64, imaginary);
    return type_is_real(type) ? number_of_parts(TYPE_REAL, convert(PLD_F64, type, value).f64, 0)
                              : number_of_integer(TYPE_INTEGER, convert(PLD_I64, type, value).i64);
}

ANY_DEVICE struct number tile_number(const pld_tile *constant) {
    return number_of_constant(constant->type, tile_constant(constant), tile_imaginary(constant));
}

#endif
