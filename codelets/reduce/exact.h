/* A sum of doubles that loses nothing, and is rounded once at the end. So its bits do not depend on
 * the order of the terms. It is a fixed-point number wide enough for any double and its square
 * (Kulisch's accumulator). Adding to it is slow, so each device first adds many terms in doubles,
 * in ways that it can tell are exact. For every kind of device, and NVRTC. */
#ifndef CODELETS_REDUCE_EXACT_H
#define CODELETS_REDUCE_EXACT_H

#include "codelets/common/bits.h"

/* Digit i counts units of 2^(EXACT_LOWEST + 32 i). After them come three counts, of the terms that
 * were infinite or NaN. */
enum { EXACT_LOWEST = -2208, EXACT_DIGITS = 136 };
enum { EXACT_ABOVE = EXACT_DIGITS, EXACT_BELOW, EXACT_NAN, EXACT_WORDS };

/* A digit may exceed 32 bits until the next exact_carry. Those outside [low, high] are 0. */
struct exact {
    int64_t words[EXACT_WORDS];
    int low, high;
    int last_top, wary_blocks; /* what a CPU expects of its next blocks; see exact_cpu.c */
};

/* After exact_carry a sum fits half the room, in which it goes from task to task. */
struct exact_packed {
    int32_t words[EXACT_WORDS + 1];
};

/* The magnitude of a term, as words from `first` on. */
struct exact_term {
    int first;
    bool is_negative;
    uint32_t words[3];
};

/* Of x times 2^scale. */
FOLDED struct exact_term exact_term_of(double x, int scale) {
    const uint64_t bits = (uint64_t)bits_of(x), fraction = bits & 0xfffffffffffffU;
    const int exponent = (int)(bits >> 52) & 0x7ff;
    if (exponent == 0x7ff) {
        const struct exact_term count = {EXACT_ABOVE, false, {x > 0, x < 0, x != x}};
        return count;
    }
    const uint64_t digits = exponent ? fraction | (uint64_t)1 << 52 : fraction;
    const int place = (exponent ? exponent : 1) - 1075 + scale - EXACT_LOWEST, shift = place % 32;
    const uint64_t upper = digits >> (32 - shift);
    const struct exact_term term = {
        place / 32, x < 0, {(uint32_t)(digits << shift), (uint32_t)upper, (uint32_t)(upper >> 32)}};
    return term;
}

/* Whether the square of x neither overflows nor loses bits by being subnormal. */
FOLDED bool square_is_plain(double x) {
    return fabs(x) <= 0x1p480 && (fabs(x) >= 0x1p-480 || x == 0);
}

/* The square of any x, rounded to 53 bits. */
FOLDED struct exact_term exact_square_of(double x) {
    const int scale = square_is_plain(x) ? 0 : fabs(x) < 1 ? -1200 : 1200;
    const double scaled = x * (scale > 0 ? 0x1p-600 : scale < 0 ? 0x1p600 : 1);
    return exact_term_of(scaled * scaled, scale);
}

/* Leaves each digit from -2^31 to 2^31, so that the highest one that is not 0 has the sum's sign.
 */
ANY_DEVICE void exact_carry(struct exact *sum) {
    int64_t carry = 0;
    for (int i = sum->low; i < EXACT_DIGITS && (i <= sum->high || carry); i++) {
        const int64_t total = sum->words[i] + carry;
        sum->words[i] = (int32_t)total;
        carry = (total - (int32_t)total) >> 32;
        if (i > sum->high) sum->high = i;
    }
    for (int i = EXACT_DIGITS; i < EXACT_WORDS; i++) sum->words[i] = sum->words[i] != 0;
}

/* The magnitude of a sum that is not 0, as 64 bits that start with a 1, times 2^exponent. The last
 * is also set if any below it is. */
ANY_DEVICE uint64_t exact_leading_bits(const struct exact *sum, int sign, int *exponent) {
    uint32_t recent[3] = {0, 0, 0}, top[3] = {0, 0, 0};
    bool has_more = false, had_more = false;
    int64_t borrow = 0;
    for (int i = sum->low; i <= sum->high; i++) {
        const int64_t total = sign * sum->words[i] + borrow;
        borrow = total >> 32;
        had_more = had_more || recent[2];
        recent[2] = recent[1], recent[1] = recent[0], recent[0] = (uint32_t)total;
        if (!recent[0]) continue;
        top[0] = recent[0], top[1] = recent[1], top[2] = recent[2];
        has_more = had_more;
        *exponent = EXACT_LOWEST + 32 * (i - 1);
    }
    const int shift = 1023 + 31 - (int)(bits_of(top[0]) >> 52);
    const uint64_t rest = (uint64_t)top[2] << shift;
    *exponent -= shift;
    return ((uint64_t)top[0] << 32 | top[1]) << shift | rest >> 32 | (has_more || (uint32_t)rest);
}

/* The nearest double to the sum or its root. If it is `for_float`, it is rather one that rounds to
 * the nearest float. */
ANY_DEVICE double exact_result(struct exact *sum, bool takes_root, bool for_float) {
    const bool above = sum->words[EXACT_ABOVE], below = sum->words[EXACT_BELOW];
    if (sum->words[EXACT_NAN] || (above && below)) return NAN;
    if (above || below) return above ? INFINITY : -INFINITY;
    exact_carry(sum);
    while (sum->high >= sum->low && !sum->words[sum->high]) sum->high--;
    if (sum->high < sum->low) return 0;
    const int sign = sum->words[sum->high] < 0 ? -1 : 1;
    int exponent = 0;
    uint64_t bits = exact_leading_bits(sum, sign, &exponent);
    if (takes_root) return ldexp(sqrt((double)bits * (1 + (exponent & 1))), exponent >> 1);
    if (for_float && bits % 2048) bits = (bits - bits % 2048) | 2048;
    return sign * ldexp((double)bits, exponent);
}

#endif
