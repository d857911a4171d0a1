/* Fourier transforms and convolutions. */
#ifndef PLEIAD_FOURIER_H
#define PLEIAD_FOURIER_H

#include <pleiad/reduce.h>
#include <pleiad/stencil.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The exponent's sign is - for PLD_FORWARD and + for the others. Only PLD_INVERSE divides by the
 * length. */
typedef enum { PLD_FORWARD = 1, PLD_BACKWARD, PLD_INVERSE } pld_direction;

/* Transforms along `axes`, a set of PLD_AXIS, of any lengths; the other axes are a batch. Both
 * arrays have one precision. A real x goes only forward, into the half spectrum: n / 2 + 1 elements
 * along the highest-numbered of `axes`, as in NumPy's rfftn. A real `out` comes back from one, and
 * its extent says whether n is even. `out` may be x; any other x stays as it was. */
pld_future pld_fft(pld_array out, pld_direction direction, unsigned axes, pld_array x);

/* out[i] is the sum over k of kernel[k] x[i + c - k] in all dimensions, where c is half the
 * kernel's extent, rounded down, as in scipy.ndimage. `edge` is PLD_CYCLIC, or PLD_PADDED with
 * zeros. All have one real or complex type, `out` has x's shape, and the kernel may be of any size.
 */
pld_future pld_convolve(pld_array out, pld_array x, pld_array kernel, pld_edge edge);

#ifdef __cplusplus
}
#endif

#endif
