/* A tile is one StarPU handle, so tasks that write it take turns, even if they touch different
 * parts. So a tile is cut into cells where tasks use it: tiles in their own right, which together
 * cover it. On one device, their home, they lie in the tile's own memory. So cutting and joining
 * there copy nothing, and a task there can reach across several. Elsewhere each has a packed copy.
 *
 * Cells decide what waits for what, and what moves. They change no result, and nothing above this
 * layer need know of them. All of this needs runtime_lock. */
#ifndef TASK_CELLS_H
#define TASK_CELLS_H

#include "task/task.h"

/* task_launch, once the tiles have been cut or joined to suit the task. */
void cells_launch(struct operation *operation, const struct task_request *request);

/* Before a hold: the tile or cell that is just this area. NULL once the operation is refused. */
struct tile *cells_isolate(struct operation *operation, struct tile *tile, struct area area);

static inline bool cells_join(struct operation *operation, struct tile *tile) {
    return !tile->cells || cells_isolate(operation, tile, tile->area);
}

/* The cell that holds all of the area, if there is one; else the tile. */
const struct tile *cells_holder(const struct tile *tile, struct area area);

/* tile_free, for a tile that may be cut. Wrapped memory must have been joined. */
void cells_free(struct tile *tile, struct operation *freer);

#endif
