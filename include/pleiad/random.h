/* Random numbers. An element's value depends on the seed and its index alone: its place in
 * row-major order, whatever the layout, counted in the view that is given. So the same seed gives
 * the same numbers again, and each draw of a loop needs a seed of its own. The three calls are
 * independent under one seed. The manual gives the exact rules. */
#ifndef PLEIAD_RANDOM_H
#define PLEIAD_RANDOM_H

#include <pleiad/array.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Reals in [0, 1), or integers over the whole of their type. The bits are the same on every device.
 */
pld_future pld_random_uniform(pld_array out, uint64_t seed);

/* With mean 0 and variance 1, for PLD_F32 and PLD_F64. Devices may differ by rounding. */
pld_future pld_random_normal(pld_array out, uint64_t seed);

/* Counts. `mean` broadcasts, and may have any type. One that is negative, NaN, or so large that a
 * count might not fit the output's type fails the call with PLD_E_VALUE. */
pld_future pld_random_poisson(pld_array out, pld_array mean, uint64_t seed);

/* As those, with the seed in `state`, a PLD_I64 scalar that then grows by 1. So each call, and each
 * replay of a graph, draws new numbers. */
pld_future pld_draw_uniform(pld_array out, pld_array state);
pld_future pld_draw_normal(pld_array out, pld_array state);
pld_future pld_draw_poisson(pld_array out, pld_array mean, pld_array state);

#ifdef __cplusplus
}
#endif

#endif
