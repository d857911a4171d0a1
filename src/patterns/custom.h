/* Laying out the tasks of a user's codelet. */
#ifndef PATTERNS_CUSTOM_H
#define PATTERNS_CUSTOM_H

#include "array/axes.h"
#include "call/call.h"
#include "codelets/custom/custom.h"

struct custom_operand {
    struct view view; /* dense; unless whole, broadcast to the shape */
    pld_access access;
    bool whole;
    int64_t radius;             /* of its halo */
    const pld_reducer *combine; /* under PLD_ACCUMULATE */
    bool defers;                /* see defers_merging */
    struct order order;         /* the caller's axes, which the view may have been arranged in */
};

static inline bool custom_writes(const struct custom_operand *operand) {
    return operand->access == PLD_WRITE || operand->access == PLD_READ_WRITE;
}

/* One task for each piece of the shape, of whose axes the first two may be cut. An axis along which
 * a written operand is broadcast is not cut. No operand overlaps one that is written, unless it is
 * accumulated into. */
void custom_submit(struct call *call, struct custom_argument *argument, const struct view *shape,
                   const struct custom_operand *operands);

#endif
