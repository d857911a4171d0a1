/* Multiplying by the roots of unity from which a long transform is made of shorter ones. */
#ifndef CODELETS_FOURIER_TWIDDLE_H
#define CODELETS_FOURIER_TWIDDLE_H

#include "codelets/map/complex.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Element (r, c) is multiplied by exp(sign pi i m / length). For a chirp, which is a vector, m is
 * the square of the distance from r to the nearest multiple of `period`. Otherwise it is 2 r c. */
struct twiddle_argument {
    int64_t length, sign;
    int64_t period; /* 0: it is no chirp */
};

/* The operands are the output and its very elements, as a complex input. */
extern const struct kernel twiddle_kernel;

/* m / length, less a multiple of 2. It is found in integers, so it is exact for any length. */
ANY_DEVICE double twiddle_turn(const struct twiddle_argument *how, int64_t row, int64_t column) {
    __extension__ typedef unsigned __int128 wide;
    const int64_t distance = least_of(row, how->period - row);
    const int64_t m = !how->period
                          ? 2 * row * column
                          : (int64_t)((wide)distance * (wide)distance % (wide)(2 * how->length));
    return (double)(how->sign * (m > how->length ? m - 2 * how->length : m)) / (double)how->length;
}

pld_status twiddle_cuda(const pld_tile *tiles, const void *argument, void *stream);

#ifdef __cplusplus
}
#endif
#endif
