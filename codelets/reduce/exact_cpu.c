/* A block's terms are all multiples of 2^bottom, and at most 2^top. If those are close, a plain sum
 * of doubles is exact. If not, the terms' upper bits are split off and added apart, as often as it
 * takes (Rump, Ogita and Oishi, SIAM J. Sci. Comput. 31, 2008). */
#include "codelets/reduce/exact_cpu.h"

#include "codelets/common/prefetch.h"

enum {
    LANES = 32,
    AHEAD = 8192,       /* bytes, by which prefetching leads */
    HEADROOM = 4,       /* powers of two, by which a block may exceed the last */
    WARY_BLOCKS = 64,   /* that are split after one that had to be */
    HIGHEST_TOP = 1000, /* from which on a sum might overflow */
    SLICE = 43,         /* bits of each term; a block's sum needs 10 more */
    MOST_SLICES = 12    /* beyond which it is quicker to add each term by itself */
};
_Static_assert(EXACT_BLOCK <= 1 << (53 - SLICE), "a block's sum fits a double");

void exact_begin(struct exact *sum) { *sum = (struct exact){.low = EXACT_DIGITS, .high = -1}; }

static void deposit(struct exact *sum, struct exact_term term) {
    if (!(term.words[0] | term.words[1] | term.words[2])) return;
    for (int i = 0; i < 3; i++)
        sum->words[term.first + i] += term.is_negative ? -(int64_t)term.words[i] : term.words[i];
    if (term.first == EXACT_DIGITS) return;
    if (term.first < sum->low) sum->low = term.first;
    if (term.first + 2 > sum->high) sum->high = term.first + 2;
    for (int i = 0; i < 3; i++)
        if (llabs(sum->words[term.first + i]) >> 60) exact_carry(sum);
}

struct block {
    const void *x, *y;
    int64_t count;
    bool streams;
};

struct range {
    int top, bottom; /* top is past any exponent if a term is not finite, or a square not plain */
};

enum { UNUSUAL = 1 << 20 };

/* The greatest and the least magnitude so far, as bits. Less 1, a zero is the greatest of unsigned
 * numbers, and so does not count as the least. */
struct extremes {
    uint32_t most_narrow[LANES], least_narrow[LANES];
    uint64_t most[LANES], least[LANES];
};

SIMD_BODY bool looks_at_floats(struct rule rule) {
    return rule.type == PLD_F32 && rule.terms != OF_PRODUCTS;
}

/* A square's range follows from its element's. */
SIMD_BODY void look_at(struct extremes *seen, int lane, struct rule rule, const struct block *block,
                       int64_t at) {
    if (looks_at_floats(rule)) {
        const uint32_t bits = (uint32_t)word_of(PLD_F32, block->x, at) & INT32_MAX;
        seen->most_narrow[lane] = bits > seen->most_narrow[lane] ? bits : seen->most_narrow[lane];
        seen->least_narrow[lane] =
            bits - 1 < seen->least_narrow[lane] ? bits - 1 : seen->least_narrow[lane];
    } else {
        if (rule.terms == OF_SQUARES) rule.terms = OF_ELEMENTS;
        const uint64_t bits = bits_of(real_term(rule, block->x, block->y, at)) & INT64_MAX;
        seen->most[lane] = bits > seen->most[lane] ? bits : seen->most[lane];
        seen->least[lane] = bits - 1 < seen->least[lane] ? bits - 1 : seen->least[lane];
    }
}

SIMD_BODY struct range range_of(struct rule rule, const struct extremes *seen) {
    uint32_t most_narrow = 0, least_narrow = UINT32_MAX;
    uint64_t most = 0, least = UINT64_MAX;
    for (int i = 0; i < LANES && looks_at_floats(rule); i++) {
        most_narrow = seen->most_narrow[i] > most_narrow ? seen->most_narrow[i] : most_narrow;
        least_narrow = seen->least_narrow[i] < least_narrow ? seen->least_narrow[i] : least_narrow;
    }
    for (int i = 0; i < LANES && !looks_at_floats(rule); i++) {
        most = seen->most[i] > most ? seen->most[i] : most;
        least = seen->least[i] < least ? seen->least[i] : least;
    }
    if (looks_at_floats(rule)) {
        const int times = rule.terms == OF_SQUARES ? 2 : 1, top = (int)(most_narrow >> 23);
        return (struct range){top == 0xff ? UNUSUAL : times * (top - 126),
                              times * ((int)most_of(least_narrow >> 23, 1) - 150)};
    }
    const int top = most >> 52 == 0x7ff ? UNUSUAL : (int)(most >> 52) - 1022;
    const int bottom = (int)most_of((int64_t)(least >> 52), 1) - 1075;
    if (!type_is_real(rule.type)) return (struct range){top, (int)most_of(bottom, 0)};
    if (rule.terms != OF_SQUARES) return (struct range){top, bottom};
    return (struct range){top <= 480 && bottom + 52 >= -480 ? 2 * top : UNUSUAL, 2 * bottom + 52};
}

SIMD_BODY double total_of(double *lanes) {
#pragma GCC unroll 5
    for (int half = LANES / 2; half; half /= 2)
        for (int i = 0; i < half; i++) lanes[i] += lanes[i + half];
    return lanes[0];
}

/* If it `splits`, each term is rounded to a multiple of 2^(top - SLICE) for the upper sum. What is
 * left goes to the lower sum, or else is stored in `rest`. */
struct slicing {
    bool splits;
    int top;
    double *rest;
};

struct slices {
    double upper, lower;
    struct range range;
};

SIMD_BODY void slice_one(struct slicing how, double rounder, double term, int64_t at, double *upper,
                         double *lower) {
    const double rounded = how.splits ? term + rounder - rounder : term;
    *upper += rounded;
    if (how.rest)
        how.rest[at] = term - rounded;
    else if (how.splits)
        *lower += term - rounded;
}

SIMD_BODY struct slices slice(struct rule rule, struct block block, struct slicing how) {
    const int64_t size = (int64_t)type_size(rule.type);
    const double rounder = 1.5 * real_of(most_of(how.top - SLICE + 52 + 1023, 1) << 52);
    double upper[LANES] = {0}, lower[LANES] = {0};
    struct extremes seen = {.most = {0}};
    memset(seen.least_narrow, 0xff, sizeof seen.least_narrow);
    memset(seen.least, 0xff, sizeof seen.least);
    int64_t at = 0;
    for (; at + LANES <= block.count; at += LANES) {
        if (block.streams) prefetch_far(block.x, at * size + AHEAD, LANES * size);
        if (block.streams && rule.terms == OF_PRODUCTS)
            prefetch_far(block.y, at * size + AHEAD, LANES * size);
#pragma omp simd
        for (int i = 0; i < LANES; i++) look_at(&seen, i, rule, &block, at + i);
#pragma omp simd
        for (int i = 0; i < LANES; i++)
            slice_one(how, rounder, real_term(rule, block.x, block.y, at + i), at + i, &upper[i],
                      &lower[i]);
    }
    for (int i = 0; i < block.count - at; i++) {
        look_at(&seen, i, rule, &block, at + i);
        slice_one(how, rounder, real_term(rule, block.x, block.y, at + i), at + i, &upper[i],
                  &lower[i]);
    }
    return (struct slices){total_of(upper), how.splits ? total_of(lower) : 0,
                           range_of(rule, &seen)};
}

static void deposit_slices(struct exact *sum, struct slices slices) {
    deposit(sum, exact_term_of(slices.upper, 0));
    deposit(sum, exact_term_of(slices.lower, 0));
}

SIMD_BODY void slice_all_body(struct exact *sum, double *terms, int64_t count, struct range range) {
    const struct rule rule = {.type = PLD_F64};
    const struct block block = {terms, NULL, count, false};
    if (!terms) __builtin_unreachable();
    for (; range.top - range.bottom > 2 * SLICE; range.top -= SLICE)
        deposit(sum, exact_term_of(
                         slice(rule, block, (struct slicing){true, range.top, terms}).upper, 0));
    deposit_slices(sum, slice(rule, block, (struct slicing){true, range.top, NULL}));
}
SIMD_FUNCTION(slice_all, slice_all_body,
              (struct exact * sum, double *terms, int64_t count, struct range range),
              (sum, terms, count, range))

static void take_singly(struct exact *sum, struct rule rule, const struct block *block) {
    for (int64_t i = 0; i < block->count && !sum->words[EXACT_NAN]; i++)
        deposit(sum, rule.terms == OF_SQUARES
                         ? exact_square_of(real_at(rule.type, block->x, i))
                         : exact_term_of(real_term(rule, block->x, block->y, i), 0));
}

/* The block is read once, on the guess that it is like the last, and again only if it was not. */
SIMD_BODY void take(struct exact *sum, struct rule rule, const struct block *block) {
    const bool may_be_plain = type_size(rule.type) == 4 && rule.terms <= OF_MAGNITUDES;
    const bool splits = !may_be_plain || sum->wary_blocks > 0;
    const int top = sum->last_top + HEADROOM;
    const struct slices slices = splits ? slice(rule, *block, (struct slicing){true, top, NULL})
                                        : slice(rule, *block, (struct slicing){0});
    const struct range range = slices.range;
    const int bits = range.top - range.bottom;
    if (range.top > HIGHEST_TOP || bits > MOST_SLICES * SLICE) {
        take_singly(sum, rule, block);
        return;
    }
    if (bits > 0) sum->last_top = range.top;
    sum->wary_blocks = bits > SLICE ? WARY_BLOCKS : (int)most_of(sum->wary_blocks - 1, 0);
    if (splits ? range.top <= top && top - range.bottom <= 2 * SLICE : bits <= SLICE) {
        deposit_slices(sum, slices);
        return;
    }
    _Alignas(CACHE_LINE) double terms[EXACT_BLOCK];
    for (int64_t i = 0; i < block->count; i++) terms[i] = real_term(rule, block->x, block->y, i);
    slice_all(sum, terms, block->count, range);
}

SIMD_BODY void take_typed(struct exact *sum, enum reduce_terms terms, pld_type type,
                          const struct block *block) {
#define RULE_ROW(METHOD, TERMS, integers, reals)                         \
    if (terms == (TERMS) && (type_is_real(type) ? (reals) : (integers))) \
        take(sum, (struct rule){METHOD, type, .terms = (TERMS)}, block);
    // NOLINTNEXTLINE(bugprone-branch-clone,misc-redundant-expression): rows of a table
    EXACT_RULES(RULE_ROW)
#undef RULE_ROW
}

SIMD_BODY void take_any_body(struct exact *sum, struct rule rule, const struct block *block) {
    WITH_TYPE(rule.type, known, take_typed(sum, rule.terms, known, block));
}
SIMD_FUNCTION(take_any, take_any_body,
              (struct exact * sum, struct rule rule, const struct block *block), (sum, rule, block))

void exact_take(struct exact *sum, struct rule rule, const void *x, const void *y, int64_t count,
                bool streams) {
    take_any(sum, rule, &(struct block){x, y, count, streams});
}

void exact_merge(struct exact *sum, struct exact *other) {
    exact_carry(other);
    for (int i = 0; i < EXACT_WORDS; i++) sum->words[i] += other->words[i];
    if (other->low < sum->low) sum->low = other->low;
    if (other->high > sum->high) sum->high = other->high;
}

SIMD_BODY void merge_packed_body(struct exact *sum, const struct exact_packed *other) {
    int low = sum->low, high = sum->high;
#pragma omp simd reduction(min : low) reduction(max : high)
    for (int i = 0; i < EXACT_DIGITS; i++) {
        const int is_used = -(other->words[i] != 0);
        const int lowest = (i & is_used) | (EXACT_DIGITS & ~is_used), highest = i | ~is_used;
        low = lowest < low ? lowest : low, high = highest > high ? highest : high;
    }
    for (int i = low; i <= high; i++) sum->words[i] += other->words[i];
    for (int i = EXACT_DIGITS; i < EXACT_WORDS; i++) sum->words[i] += other->words[i];
    sum->low = low, sum->high = high;
}
SIMD_FUNCTION(merge_packed, merge_packed_body,
              (struct exact * sum, const struct exact_packed *other), (sum, other))

void exact_merge_packed(struct exact *sum, const struct exact_packed *other) {
    merge_packed(sum, other);
}

void exact_put(struct exact *sum, struct rule rule, const struct sink *sink) {
    struct exact_packed *carry = (struct exact_packed *)sink->carry;
    if (!sink->first) exact_merge_packed(sum, carry);
    if (sink->last) {
        real_store(exact_result(sum, rule.terms == OF_SQUARES, sink->narrow), sink->out, 0,
                   sink->narrow);
        return;
    }
    exact_carry(sum);
    *carry = (struct exact_packed){0};
    for (int i = sum->low; i <= sum->high; i++) carry->words[i] = (int32_t)sum->words[i];
    for (int i = EXACT_DIGITS; i < EXACT_WORDS; i++) carry->words[i] = (int32_t)sum->words[i];
}
