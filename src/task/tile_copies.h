/* What StarPU's requests do to a tile's copies. tile.h has what tasks do to them. */
#ifndef TASK_TILE_COPIES_H
#define TASK_TILE_COPIES_H

#include "task/tile.h"

enum { STALE = -1 }; /* the version of a copy that has never held the values */

/* Claims the device's copy. Returns false if evicting other tiles might make room for it; where
 * nothing would, the claim is granted with no memory, and the task fails when it opens the tile. */
bool tile_claim(struct tile *tile, const struct device *device);
void tile_unclaim(struct tile *tile, const struct device *device);

/* Whatever goes wrong leaves the copy stale. With no stream, it is over on return. */
void tile_transfer(struct tile *tile, const struct device *to, const struct device *from,
                   void *stream);

#endif
