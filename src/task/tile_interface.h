/* The StarPU data interface of tiles. */
#ifndef TASK_TILE_INTERFACE_H
#define TASK_TILE_INTERFACE_H

#include "task/tile.h"

/* Gives the tile its handle. `home` has its values, or is NULL if they are all zeros. */
void tile_register(struct tile *tile, const struct device *home);

/* Destroys the tile once the tasks that StarPU has for it are over. */
void tile_unregister(struct tile *tile);

#endif
