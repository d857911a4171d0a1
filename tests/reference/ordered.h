/* Reducers that are associative but not commutative, one for each type. */
#ifndef TESTS_REFERENCE_ORDERED_H
#define TESTS_REFERENCE_ORDERED_H

#include "tests/reference/number.h"

/* An integer's halves m and c stand for t -> (2m + 1) t + c, and a is applied before b. The factor
 * is odd, so no element is ever forgotten. */
static inline uint64_t compose(uint64_t a, uint64_t b, int half) {
    const uint64_t low = ((uint64_t)1 << half) - 1, am = a >> half & low, bm = b >> half & low;
    return (2 * am * bm + am + bm) << half | (((2 * bm + 1) * a + b) & low);
}

PLD_REDUCER(compose_i32, int32_t, 0, (a, b), {
    const uint32_t am = (uint32_t)a >> 16, bm = (uint32_t)b >> 16;
    return (int32_t)((2 * am * bm + am + bm) << 16 | (uint16_t)((2 * bm + 1) * a + b));
})
PLD_REDUCER(compose_i64, int64_t, 0, (a, b), {
    const uint64_t am = (uint64_t)a >> 32, bm = (uint64_t)b >> 32;
    return (int64_t)((2 * am * bm + am + bm) << 32 | (uint32_t)((2 * bm + 1) * a + b));
})
PLD_REDUCER(last_positive_f32, float, 0, (a, b), { return b > 0 ? b : a; })
PLD_REDUCER(last_positive_f64, double, 0, (a, b), { return b > 0 ? b : a; })

static inline const pld_reducer *ordered_reducer(pld_type type) {
    const pld_reducer *const all[] = {[PLD_I32] = &compose_i32,
                                      [PLD_I64] = &compose_i64,
                                      [PLD_F32] = &last_positive_f32,
                                      [PLD_F64] = &last_positive_f64};
    return all[type];
}

/* The same, serially. The identity is 0. */
static inline number ordered_step(pld_type type, number a, number b) {
    if (element_types[type].is_real) return b > 0 ? b : a;
    return number_wrap(type, compose((uint64_t)(int64_t)a, (uint64_t)(int64_t)b,
                                     4 * (int)element_types[type].size));
}

#endif
