/* Giving all ranks the values of a tile. Every rank makes these calls. */
#ifndef CALL_BROADCAST_H
#define CALL_BROADCAST_H

#include "call/piece.h"

enum { BROADCAST_SMALL_BYTES = 32 << 10 }; /* that go down a tree in one piece */

/* Unless they have them. They then count as the array's own, as those of a PLD_COPY do. */
void broadcast_tile(struct call *call, struct array *array, int64_t index);

/* The same for all of an array's tiles; and every device of a copy receives them. */
void broadcast_array(struct call *call, struct array *array);

/* For a view that many ranks are about to read: if it is all of a small tile, they all keep a copy
 * of that. Returns whether they have it. */
bool broadcast_if_small(struct call *call, const struct view *view);

#endif
