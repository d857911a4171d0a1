/* A double as its bits, and back; and bits that look random. */
#ifndef CODELETS_COMMON_BITS_H
#define CODELETS_COMMON_BITS_H

#include "codelets/common/kernel.h"

ANY_DEVICE __attribute__((always_inline)) int64_t bits_of(double real) {
    int64_t bits;
    memcpy(&bits, &real, sizeof bits);
    return bits;
}

ANY_DEVICE __attribute__((always_inline)) double real_of(int64_t bits) {
    double real;
    memcpy(&real, &bits, sizeof real);
    return real;
}

/* SplitMix64's number for an index (Steele, Lea and Flood, 2014). */
ANY_DEVICE uint64_t scrambled(uint64_t index) {
    uint64_t bits = (index + 1) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

#endif
