/* One line's transform by the FFTW that configure chose. It is loaded at first use, so a program
 * with no transform on a CPU does not need it. */
#ifndef CODELETS_FOURIER_FFTW_H
#define CODELETS_FOURIER_FFTW_H

#include "codelets/fourier/fft.h"
#include "codelets/fourier/plans.h"

enum { FFTW_ALIGNMENT = 16 };

/* `from` and `to` are two aligned buffers with room for the line, which are not touched. */
pld_status fftw_borrow(struct plan **plan, bool is_single, enum fft_kind kind, int64_t length,
                       void *from, void *to);

/* Between aligned, contiguous lines that do not overlap. Only FFT_TO_REAL changes `from`. */
void fftw_run(const struct plan *plan, const void *from, void *to);
#endif
