/* The arithmetic of all reductions, the same on every kind of device: what a partial result is,
 * how it takes an element, how two combine, and what is stored in the end. */
#ifndef CODELETS_REDUCE_REDUCE_PARTIAL_H
#define CODELETS_REDUCE_REDUCE_PARTIAL_H

#include "codelets/common/bits.h"
#include "codelets/reduce/reduce.h"

#include <math.h>
#include <string.h>

/*                      `value`                      `extra` */
enum method {
    WRAPPING_SUM,     /* modulo 2^64 */
    WRAPPING_PRODUCT, /* modulo 2^64 */
    REAL_SUM,         /* a double                     a double: what rounding took from it */
    REAL_PRODUCT,     /* a double                     the power of PRODUCT_UNIT that scales it */
    EXACT_SUM,        /* of reals with one result; its carry is rather that of exact.h */
    LEAST_KEY,        /* see key_of */
    FIRST_LEAST_KEY,  /* see key_of                   its position, or -1 */
    USERS             /* a word; see word_of */
};

/* The built-in rules, for each of which there are loops: the method, the terms, and whether the
 * elements may be integers, and reals. */
#define BUILT_IN_RULES(ROW)                         \
    ROW(WRAPPING_SUM, OF_ELEMENTS, true, false)     \
    ROW(WRAPPING_SUM, OF_MAGNITUDES, true, false)   \
    ROW(WRAPPING_SUM, OF_PRODUCTS, true, false)     \
    ROW(WRAPPING_PRODUCT, OF_ELEMENTS, true, false) \
    ROW(REAL_SUM, OF_ELEMENTS, true, true)          \
    ROW(REAL_PRODUCT, OF_ELEMENTS, true, true)      \
    ROW(LEAST_KEY, OF_ELEMENTS, true, true)         \
    ROW(FIRST_LEAST_KEY, OF_ELEMENTS, true, true)   \
    ROW(FIRST_LEAST_KEY, OF_MAGNITUDES, true, true)
#define EXACT_RULES(ROW)                      \
    ROW(EXACT_SUM, OF_ELEMENTS, true, true)   \
    ROW(EXACT_SUM, OF_MAGNITUDES, true, true) \
    ROW(EXACT_SUM, OF_PRODUCTS, true, true)   \
    ROW(EXACT_SUM, OF_SQUARES, false, true)

struct __attribute__((aligned(16))) partial {
    int64_t value, extra;
};

struct rule {
    enum method method;
    pld_type type; /* of the elements */
    int32_t flip;  /* all ones for a maximum, which is the least of the complemented keys */
    enum reduce_terms terms;
    const struct pld_reducer *users;
};

static inline struct rule rule_for(enum reduction reduction, const struct pld_reducer *users,
                                   pld_type type, pld_type out_type) {
    const bool real = type_is_real(type) || out_type == PLD_F64;
    const int32_t flip = reduction == REDUCE_MAX || reduction == REDUCE_ARGMAX ? -1 : 0;
    struct rule rule = {FIRST_LEAST_KEY, type, flip, OF_ELEMENTS, users};
    if (reduction == REDUCE_SUM) rule.method = real ? REAL_SUM : WRAPPING_SUM;
    if (reduction == REDUCE_PRODUCT) rule.method = real ? REAL_PRODUCT : WRAPPING_PRODUCT;
    if (reduction == REDUCE_MIN || reduction == REDUCE_MAX) rule.method = LEAST_KEY;
    if (reduction == REDUCE_USERS) rule.method = USERS;
    return rule;
}

/* A user's reducer works on words. A source for NVRTC defines these two for its own reducer (see
 * reducer_jit.c), and the GPU kernels that are built in advance are given none. */
#ifndef __CUDACC__
#include "codelets/reduce/reducer.h"
#define USERS_IDENTITY(op) reducer_empty(op)
#define USERS_COMBINE(op, a, b) reducer_combine(op, a, b)
#elif !defined(USERS_IDENTITY)
#define USERS_IDENTITY(op) 0
#define USERS_COMBINE(op, a, b) 0
#endif

/* The bits of data[at], as a signed integer of their width. */
FOLDED int64_t word_of(pld_type type, const void *data, int64_t at) {
    int32_t narrow = 0;
    int64_t wide = 0;
    if (type_size(type) == 4) memcpy(&narrow, (const int32_t *)data + at, sizeof narrow);
    if (type_size(type) == 8) memcpy(&wide, (const int64_t *)data + at, sizeof wide);
    return narrow + wide;
}

FOLDED struct partial partial_of(int64_t value, int64_t extra) {
    const struct partial partial = {value, extra};
    return partial;
}

/* Knuth's two-sum. Once a sum is not finite its error is NaN, and is left out at the end. */
FOLDED struct partial add_exactly(double a, double b, double error) {
    const double sum = a + b, from_b = sum - a;
    return partial_of(bits_of(sum), bits_of(error + ((a - (sum - from_b)) + (b - from_b))));
}

/* Factors stay between 2^-500 and 2^500, so no product overflows before the end. Otherwise a lane
 * that met only the large elements and one that met only the small would make inf x 0. */
#define PRODUCT_UNIT 0x1p600
FOLDED struct partial rescale(double value, int64_t power) {
    const bool large = fabs(value) > 0x1p500, small = fabs(value) < 0x1p-500;
    const double factor = large ? 1 / PRODUCT_UNIT : small ? PRODUCT_UNIT : 1;
    return partial_of(bits_of(value * factor), power + (large ? 1 : small ? -1 : 0));
}

FOLDED double unscale(struct partial product) {
    const double unit = product.extra < 0 ? 1 / PRODUCT_UNIT : PRODUCT_UNIT;
    const int64_t steps = product.extra < 0 ? -product.extra : product.extra;
    return real_of(product.value) * (steps > 0 ? unit : 1) * (steps > 1 ? unit : 1) *
           (steps > 2 ? unit : 1);
}

/* Turn the bits of a real into an integer of the same order, and back. */
FOLDED int32_t order_32(int32_t bits) { return bits < 0 ? bits ^ INT32_MAX : bits; }
FOLDED int64_t order_64(int64_t bits) { return bits < 0 ? bits ^ INT64_MAX : bits; }

/* By a mask of all ones or none. With ?: gcc makes branches, and then does not vectorise. */
FOLDED int64_t choose(int64_t mask, int64_t a, int64_t b) { return (a & mask) | (b & ~mask); }

/* An element, or its magnitude. That of the least PLD_I64 is right modulo 2^64. */
FOLDED uint64_t integer_term(struct rule rule, const void *data, int64_t at) {
    const int64_t x = integer_at(rule.type, data, at);
    return rule.terms == OF_MAGNITUDES && x < 0 ? 0 - (uint64_t)x : (uint64_t)x;
}

/* An integer of the element's width, least for the element that wins: NaN before all others.
 * Adding 0 makes -0 tie with +0. Less 1, even the magnitude of the least integer fits its type.
 * A search for a position vectorises only with masks, and a plain minimum is faster without. */
FOLDED int64_t key_of(struct rule rule, const void *data, int64_t at) {
    const bool of_magnitude = rule.terms == OF_MAGNITUDES;
    if (!type_is_real(rule.type)) {
        const uint64_t key = integer_term(rule, data, at) - of_magnitude;
        return rule.type == PLD_I32 ? (int32_t)key ^ rule.flip : (int64_t)key ^ rule.flip;
    }
    if (rule.type == PLD_F64) {
        const double x = ((const double *)data)[at];
        const int64_t bits = bits_of(rule.method == LEAST_KEY || of_magnitude ? x : x + 0.0);
        const int64_t key = (of_magnitude ? bits & INT64_MAX : order_64(bits)) ^ rule.flip;
        return rule.method != LEAST_KEY ? choose(-(int64_t)(x != x), INT64_MIN, key)
               : x != x                 ? INT64_MIN
                                        : key;
    }
    const float x = ((const float *)data)[at];
    const float tied = rule.method == LEAST_KEY || of_magnitude ? x : x + 0.0F;
    const int32_t bits = (int32_t)word_of(PLD_F32, &tied, 0);
    const int32_t key = (of_magnitude ? bits & INT32_MAX : order_32(bits)) ^ rule.flip,
                  nan = -(int32_t)(x != x);
    return rule.method != LEAST_KEY ? (INT32_MIN & nan) | (key & ~nan) : nan ? INT32_MIN : key;
}

FOLDED bool key_is_less(struct rule rule, int64_t a, int64_t b) {
    return type_size(rule.type) == 4 ? (int32_t)a < (int32_t)b : a < b;
}

FOLDED struct partial partial_identity(struct rule rule) {
    const int64_t last_key = rule.type == PLD_I32   ? INT32_MAX
                             : rule.type == PLD_I64 ? INT64_MAX
                             : rule.type == PLD_F32 ? 0x7f800000 /* infinity */
                                                    : 0x7ff0000000000000;
    switch (rule.method) {
    case WRAPPING_PRODUCT: return partial_of(1, 0);
    case REAL_PRODUCT: return partial_of(bits_of(1), 0);
    case LEAST_KEY: return partial_of(last_key, 0);
    case FIRST_LEAST_KEY: return partial_of(last_key, -1);
    case USERS: return partial_of(USERS_IDENTITY(rule.users), 0);
    default: return partial_of(0, 0);
    }
}

FOLDED struct partial partial_combine(struct rule rule, struct partial a, struct partial b) {
    switch (rule.method) {
    case WRAPPING_SUM: return partial_of((int64_t)((uint64_t)a.value + (uint64_t)b.value), 0);
    case WRAPPING_PRODUCT: return partial_of((int64_t)((uint64_t)a.value * (uint64_t)b.value), 0);
    case REAL_SUM:
        return add_exactly(real_of(a.value), real_of(b.value), real_of(a.extra) + real_of(b.extra));
    case REAL_PRODUCT: return rescale(real_of(a.value) * real_of(b.value), a.extra + b.extra);
    case USERS: return partial_of(USERS_COMBINE(rule.users, a.value, b.value), 0);
    case LEAST_KEY: return partial_of(key_is_less(rule, b.value, a.value) ? b.value : a.value, 0);
    default: {
        const bool earlier = (uint64_t)b.extra < (uint64_t)a.extra;
        const bool wins = (b.value < a.value) | ((b.value == a.value) & earlier);
        return partial_of(wins ? b.value : a.value, wins ? b.extra : a.extra);
    }
    }
}

FOLDED struct partial take_key(struct rule rule, struct partial a, int64_t key, int64_t position) {
    const int64_t wins = -(int64_t)key_is_less(rule, key, a.value) | -(int64_t)(a.extra < 0);
    return partial_of(choose(wins, key, a.value), choose(wins, position, a.extra));
}

/* What an exact sum adds for element `at`. `y` has the other factors of products. A double holds
 * the product of two floats; that of two doubles is rounded, and never fused with the addition. */
FOLDED double real_term(struct rule rule, const void *x, const void *y, int64_t at) {
    const double element = real_at(rule.type, x, at);
    if (rule.terms <= OF_MAGNITUDES) return rule.terms == OF_ELEMENTS ? element : fabs(element);
    const double factor = rule.terms == OF_SQUARES ? element : real_at(rule.type, y, at);
#ifdef __CUDA_ARCH__
    return __dmul_rn(element, factor);
#else
    return element * factor;
#endif
}

/* Takes in data[at], whose position must not be before that of any element taken so far. */
FOLDED struct partial partial_take(struct rule rule, struct partial a, const void *data, int64_t at,
                                   int64_t position) {
    switch (rule.method) {
    case REAL_SUM: { /* a double has some 20 bits to spare for narrow elements */
        const double x = real_at(rule.type, data, at);
        if (type_size(rule.type) == 4) return partial_of(bits_of(real_of(a.value) + x), a.extra);
        return add_exactly(real_of(a.value), x, real_of(a.extra));
    }
    case USERS: return partial_combine(rule, a, partial_of(word_of(rule.type, data, at), 0));
    case REAL_PRODUCT: {
        const double x = real_at(rule.type, data, at);
        return partial_combine(rule, a,
                               rule.type == PLD_F64 ? rescale(x, 0) : partial_of(bits_of(x), 0));
    }
    case LEAST_KEY: return partial_combine(rule, a, partial_of(key_of(rule, data, at), 0));
    case FIRST_LEAST_KEY: return take_key(rule, a, key_of(rule, data, at), position);
    default: return partial_combine(rule, a, partial_of((int64_t)integer_term(rule, data, at), 0));
    }
}

/* The same, for a WRAPPING_SUM OF_PRODUCTS. */
FOLDED struct partial partial_take_product(struct rule rule, struct partial a, const void *x,
                                           const void *y, int64_t at) {
    const uint64_t product = integer_term(rule, x, at) * integer_term(rule, y, at);
    return partial_combine(rule, a, partial_of((int64_t)product, 0));
}

/* Takes in `count` elements that are 0, of which the first has this position. For a built-in
 * method, one counts as much as any number. */
FOLDED struct partial partial_take_zeros(struct rule rule, struct partial a, int64_t count,
                                         int64_t position) {
    struct partial zeros = partial_of(rule.flip, rule.method == FIRST_LEAST_KEY ? position : 0);
    if (rule.method != USERS) return count > 0 ? partial_combine(rule, a, zeros) : a;
    for (; count > 0; count /= 2) {
        if (count % 2) a = partial_combine(rule, a, zeros);
        if (count > 1) zeros = partial_combine(rule, zeros, zeros);
    }
    return a;
}

FOLDED double real_result(struct rule rule, struct partial partial) {
    if (rule.method == REAL_PRODUCT) return unscale(partial);
    if (rule.method == REAL_SUM) {
        const double sum = real_of(partial.value), error = real_of(partial.extra);
        return sum + (fabs(error) < INFINITY ? error : 0);
    }
    if (rule.type == PLD_F64)
        return partial.value == INT64_MIN ? NAN : real_of(order_64(partial.value ^ rule.flip));
    const int32_t key = (int32_t)partial.value, bits = order_32(key ^ rule.flip);
    float real;
    memcpy(&real, &bits, sizeof real);
    return key == INT32_MIN ? NAN : real;
}

/* These store a result in out[at], whose elements have 4 bytes if `narrow`, and else 8. */
FOLDED void real_store(double result, void *out, int64_t at, bool narrow) {
    if (narrow)
        ((float *)out)[at] = (float)result;
    else
        ((double *)out)[at] = result;
}

FOLDED void partial_store(struct rule rule, struct partial partial, void *out, int64_t at,
                          bool narrow) {
    if (rule.method == REAL_SUM || rule.method == REAL_PRODUCT ||
        (rule.method == LEAST_KEY && type_is_real(rule.type))) {
        real_store(real_result(rule, partial), out, at, narrow);
        return;
    }
    const int64_t result = rule.method == FIRST_LEAST_KEY ? partial.extra
                           : rule.method == LEAST_KEY     ? partial.value ^ rule.flip
                                                          : partial.value;
    if (narrow)
        ((int32_t *)out)[at] = (int32_t)result;
    else
        ((int64_t *)out)[at] = result;
}

/* Where results go: see `first` and `last` in struct reduce_argument. */
struct sink {
    struct partial *carry;
    void *out;
    int64_t stride;
    bool narrow, first, last;
    void *ticket; /* the task's, for an exact sum on a GPU */
};

FOLDED void sink_put(struct rule rule, const struct sink *sink, int64_t result,
                     struct partial partial) {
    if (!sink->first) partial = partial_combine(rule, sink->carry[result], partial);
    if (sink->last)
        partial_store(rule, partial, sink->out, result * sink->stride, sink->narrow);
    else
        sink->carry[result] = partial;
}

#endif
