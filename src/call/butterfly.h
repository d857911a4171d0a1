/* Combining what all ranks hold, in rounds that each double what a rank knows. Every rank makes
 * these calls, with a temporary array of one shape in one tile, which they take over. */
#ifndef CALL_BUTTERFLY_H
#define CALL_BUTTERFLY_H

#include "call/piece.h"

/* Submits a task on this rank that combines `more` into `total`. */
struct combiner {
    void (*add)(struct call *call, const void *context, const struct view *total,
                const struct view *more);
    const void *context;
};

/* The combination of all ranks' arrays, in the same order on each. */
struct view butterfly_total(struct call *call, struct view own, struct combiner combiner);

/* That of this rank's and the lower ranks', in any order. */
struct view butterfly_prefix(struct call *call, struct view own, struct combiner combiner);

#endif
