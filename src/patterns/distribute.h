/* Moving an array to another distribution. */
#ifndef PATTERNS_DISTRIBUTE_H
#define PATTERNS_DISTRIBUTE_H

#include "call/call.h"

/* Gives an array a new distribution, which it then owns, and moves the bytes that change owner. */
void distribute(struct call *call, struct array *array, struct distribution *distribution);

/* Cuts an automatic array anew, as a call's first use of it would have, unless it is cut so. */
void distribute_for(struct call *call, struct array *array);

/* From now on, it has the tiles of an array that streams through a GPU. Its owners stay. */
void distribute_in_small_tiles(struct call *call, struct array *array);

/* In a cluster, for a codelet's one task, which runs where its output lives. An automatic array
 * that such tasks write whole is given to one rank, once: that of a much larger `input`, or else
 * each in turn. If it is spread, that is only once two in a row have written it. */
void distribute_for_task(struct call *call, const struct view *out, const struct view *input);

/* The indices along cut_axis_of a settled view that a device owns. */
struct interval owned_range(const struct view *given, const struct device *device);

#endif
