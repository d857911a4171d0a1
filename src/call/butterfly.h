/* Combining what all ranks hold, in rounds that each double what a rank knows. Every rank makes
 * these calls, with a temporary array of one shape in one tile, which they take over. */
#ifndef CALL_BUTTERFLY_H
#define CALL_BUTTERFLY_H

#include "call/piece.h"

/* Submits a task on this rank that combines `more`, which comes later, into `total`. It may spoil
 * `more`. */
struct combiner {
    void (*add)(struct call *call, const void *context, const struct view *total,
                const struct view *more);
    const void *context;
};

/* The combination of all ranks' arrays, in the same order on each. */
struct view butterfly_total(struct call *call, struct view own, struct combiner combiner);

/* That of the lower ranks' and this one's, in their order; and that of the lower ranks' alone,
 * which on the first is a view of no array. */
struct view butterfly_prefix(struct call *call, struct view own, struct combiner combiner);
struct view butterfly_before(struct call *call, struct view own, struct combiner combiner);

#endif
