/* Compacting a vector across tiles, devices and ranks. */
#ifndef PATTERNS_MOVING_COMPACT_H
#define PATTERNS_MOVING_COMPACT_H

#include "call/call.h"

/* Whether an x that is not stored can be made as it is needed. */
static inline bool compact_makes(const struct view *x) {
    return x->kind == VIEW_INDEX &&
           (x->type == PLD_I64 || (x->type == PLD_I32 && view_size(x) <= INT32_MAX));
}

/* For a placed call. x has keep's length and out's type. Any of the four may overlap. */
void compact_submit(struct call *call, const struct view *out, const struct view *count,
                    const struct view *x, const struct view *keep);

#endif
