/* StarPU moves whole tiles. A parcel is a temporary tile that holds one piece, packed, with its
 * mark, so that only the piece moves. Parcels are all that crosses ranks. */
#ifndef CALL_PARCEL_H
#define CALL_PARCEL_H

#include "call/piece.h"

/* Whether a task on this device, of the tile's rank, should have a parcel rather than the tile. */
bool parcel_is_better(const struct call *call, const struct view *view, struct piece piece,
                      const struct device *device);

/* Packs a cutout of a vector on one device, for a task on another. The piece is only an estimate of
 * its length. Returns the parcel on the rank of `to`, and elsewhere a view of no array. */
struct view parcel_of_cutout(struct call *call, const struct device *from, const struct device *to,
                             const struct piece_operand *contents, const struct view *plan);

/* Gives every rank a tile's values, unless they have them. */
void parcel_publish(struct call *call, struct array *array, int64_t index);

/* The same for all of an array's tiles; and every device of a copy receives them. */
void parcel_publish_all(struct call *call, struct array *array);

#endif
