/* Fourier transforms, wherever the tiles are. All is for a placed call, and nothing is divided by
 * the length. */
#ifndef PATTERNS_FOURIER_FFT_H
#define PATTERNS_FOURIER_FFT_H

#include "codelets/fourier/fft.h"
#include "patterns/place.h"
#include "patterns/stand_in.h"

#include <math.h>

/* Right after placing a call that will transform arrays of this shape along these axes. */
void fft_make_room(struct call *call, const struct view *shape, unsigned axes, int count,
                   const struct operand *operands);

/* Along a set of axes. The views have one precision and the extents that pld_fft asks for, are not
 * empty, and may overlap. If one is real, the highest of the axes is halved in the other. */
void fft_submit(struct call *call, struct view out, struct view x, unsigned axes, bool is_forward);

/* ---- Its steps. The input is the output's very elements, or does not overlap them. */

/* Each task transforms whole rows, as fft_kernel does, of the matrices that the joining makes. */
void fft_rows(struct call *call, const struct fft_argument *how, struct joining joining,
              struct view out, struct view x);

/* One vector, whose work is shared by all the devices that its tiles are on, or by all cores. */
void fft_long(struct call *call, enum fft_kind kind, struct view out, struct view x);

/* The greatest factor of the length that is at most its root. */
int64_t fft_lesser_factor(int64_t length);

/* Of so many elements, in transforms of that many. */
static inline double fft_flops(int64_t elements, int64_t length) {
    return 5 * (double)elements * log2((double)most_of(length, 2));
}

#endif
