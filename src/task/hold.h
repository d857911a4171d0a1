/* Holding tiles, for messages and for the caller. */
#ifndef TASK_HOLD_H
#define TASK_HOLD_H

#include "task/tile.h"

/* Keeps later tasks that conflict with the access off a tile, and calls `granted` once the earlier
 * ones are over. With a device, the tile must have been brought there, and stays. It must not be
 * cut into cells. */
struct tile_hold {
    struct tile *tile;
    const struct device *device;
};
void tile_hold(struct tile_hold hold, pld_access access, void (*granted)(void *), void *argument);
void tile_let_go(struct tile_hold hold);

/* tile_hold for an errand, which the window has noted. */
void tile_hold_in_window(struct tile_hold hold, pld_access access, void (*granted)(void *),
                         void *argument);

/* tile_hold on the caller's behalf: the operation ends once it is granted. */
void tile_lend(struct tile_hold hold, pld_access access, struct operation *operation);

#endif
