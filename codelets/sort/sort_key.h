/* The order of a sort, as an unsigned key for each bit pattern: the same on every device.
 *
 * Flipping every bit of a negative float, or the sign bit of any other signed element, gives keys
 * that ascend with the value and have the negative NaNs lowest. Subtracting the number of those
 * wraps them round to the top: -inf ... -0, +0 ... +inf, positive NaNs, negative NaNs. */
#ifndef CODELETS_SORT_SORT_KEY_H
#define CODELETS_SORT_SORT_KEY_H

#include "codelets/common/kernel.h"

#define SIGN_BIT_32 (UINT32_C(1) << 31)
#define SIGN_BIT_64 (UINT64_C(1) << 63)
#define SIGN_OF(bits, kind) ((kind) == TYPE_UNSIGNED ? 0 : SIGN_BIT_##bits)
#define NEGATIVE_NANS_32 ((UINT32_C(1) << 23) - 1)
#define NEGATIVE_NANS_64 ((UINT64_C(1) << 52) - 1)

ANY_DEVICE uint32_t sort_key_32(uint32_t bits, enum type_class kind, bool descending) {
    const uint32_t if_real = -(uint32_t)(kind == TYPE_REAL);
    const uint32_t flipped = bits ^ (SIGN_OF(32, kind) | (-(bits >> 31) & if_real));
    return (flipped - (NEGATIVE_NANS_32 & if_real)) ^ -(uint32_t)descending;
}

ANY_DEVICE uint32_t sort_bits_32(uint32_t key, enum type_class kind, bool descending) {
    const uint32_t if_real = -(uint32_t)(kind == TYPE_REAL);
    const uint32_t flipped = (key ^ -(uint32_t)descending) + (NEGATIVE_NANS_32 & if_real);
    return flipped ^ (SIGN_OF(32, kind) | (((flipped >> 31) - 1) & if_real));
}

ANY_DEVICE uint64_t sort_key_64(uint64_t bits, enum type_class kind, bool descending) {
    const uint64_t if_real = -(uint64_t)(kind == TYPE_REAL);
    const uint64_t flipped = bits ^ (SIGN_OF(64, kind) | (-(bits >> 63) & if_real));
    return (flipped - (NEGATIVE_NANS_64 & if_real)) ^ -(uint64_t)descending;
}

ANY_DEVICE uint64_t sort_bits_64(uint64_t key, enum type_class kind, bool descending) {
    const uint64_t if_real = -(uint64_t)(kind == TYPE_REAL);
    const uint64_t flipped = (key ^ -(uint64_t)descending) + (NEGATIVE_NANS_64 & if_real);
    return flipped ^ (SIGN_OF(64, kind) | (((flipped >> 63) - 1) & if_real));
}

ANY_DEVICE uint64_t sort_key_at(const void *keys, int64_t at, pld_type type, bool descending) {
    const enum type_class kind = type_class_of(type);
    if (type_size(type) == 4) return sort_key_32(((const uint32_t *)keys)[at], kind, descending);
    return sort_key_64(((const uint64_t *)keys)[at], kind, descending);
}

#endif
