/* Fourier transforms of each row of a piece, by FFTW or cuFFT. Nothing is divided by the length. */
#ifndef CODELETS_FOURIER_FFT_H
#define CODELETS_FOURIER_FFT_H

#include "codelets/common/kernel.h"

#ifdef __cplusplus
extern "C" {
#endif

enum fft_kind { FFT_FORWARD, FFT_BACKWARD, FFT_FROM_REAL, FFT_TO_REAL };
enum { FFT_MOST_AXES = 3, FFT_LAST = FFT_MOST_AXES - 1 };

/* A row is a packed array whose extents are the lengths and then `inner`, along which it is a
 * batch. Lengths that are not needed come first, and are 1. The complex side of a real transform
 * has half of the last length and one more, and its `inner` is 1. */
struct fft_argument {
    int64_t kind; /* an enum fft_kind */
    int64_t lengths[FFT_MOST_AXES], inner;
};

/* Rows are contiguous. The input may be the output's very elements. FFT_TO_REAL overwrites its
 * input. On a GPU, real rows start where a complex number could. */
enum { FFT_OUT, FFT_X, FFT_OPERANDS };
extern const struct kernel fft_kernel;

static inline bool fft_is_real(const struct fft_argument *how) {
    return how->kind >= FFT_FROM_REAL;
}

/* The extent of the complex side. */
static inline int64_t fft_extent(const struct fft_argument *how, int axis) {
    return fft_is_real(how) && axis == FFT_LAST ? how->lengths[axis] / 2 + 1 : how->lengths[axis];
}

/* Whether its prime factors are at most 7, which both libraries do fastest. */
static inline bool fft_is_smooth(int64_t length) {
    for (int factor = 2; factor <= 7; factor++)
        while (length > 1 && length % factor == 0) length /= factor;
    return length <= 1;
}

/* For other lengths, cuFFT's workspace may be so many times the data. */
enum { FFT_ROUGH_WORKSPACE = 8 };

pld_status fft_cuda(const pld_tile *tiles, const void *argument, void *stream);
size_t fft_cuda_scratch(const pld_tile *tiles, const void *argument);

#ifdef __cplusplus
}
#endif
#endif
