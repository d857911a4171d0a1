/* Selecting elements of a vector, or whole rows of a matrix. */
#ifndef PLEIAD_SELECT_H
#define PLEIAD_SELECT_H

#include <pleiad/array.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Puts the x[i] whose keep[i] is not 0 at the start of `out`, in order; of matrices, whole rows.
 * `keep` is a vector of any type, in which -0 is 0 and NaN is not. x broadcasts to its length, so
 * pld_index(0) gives the positions. `out` may be x itself.
 *
 * `count` receives how many there are. It is a PLD_I64 scalar, or PLD_I32 if keep's length fits.
 * `out` may have any length: it takes as many as fit, and its tail stays as it was. */
pld_future pld_compact(pld_array out, pld_array count, pld_array x, pld_array keep);

/* out[i] = x[indices[i]]; of matrices, whole rows. `indices` is a vector of either integer type.
 * An index out of range fails with PLD_E_VALUE. If x is much larger than `out` and lies on other
 * devices, the indices go to it and it stays there. */
pld_future pld_gather(pld_array out, pld_array x, pld_array indices);

#ifdef __cplusplus
}
#endif

#endif
