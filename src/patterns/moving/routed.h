/* Gathering and scattering across ranks. Each index goes only to the run that holds its row, and
 * only that row crosses. These return false, with nothing submitted, where that does not apply.
 * Nothing overlaps `out`. */
#ifndef PATTERNS_MOVING_ROUTED_H
#define PATTERNS_MOVING_ROUTED_H

#include "patterns/moving/gather.h"

#include <pleiad/reduce.h>

bool routed_gather(struct call *call, const struct view *out, const struct view *x,
                   const struct view *indices, enum gather_rule rule);

bool routed_scatter(struct call *call, const pld_reducer *op, const struct view *out,
                    const struct view *indices, const struct view *x);

#endif
