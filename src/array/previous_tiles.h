/* An array's tiles from before a redistribution. They are kept until all ranks have filled the new
 * ones, so that a failure loses nothing: pld_recover goes back to them. */
#ifndef ARRAY_PREVIOUS_TILES_H
#define ARRAY_PREVIOUS_TILES_H

#include "array/sparsity.h"

struct previous_tiles {
    int part_count;
    struct array parts[MOST_PARTS];
    struct bands bands;
    pld_future future; /* of the redistribution */

    /* The module's own. */
    struct previous_tiles *older;
    atomic_int holds;
    atomic_bool has_succeeded;
    int64_t versions; /* of the new tiles, when the redistribution ended */
};

/* Takes the array's tiles, distributions and bands. NULL once the operation is refused. */
struct previous_tiles *previous_tiles_take(struct operation *operation, struct array *array);

/* If tasks fill the new tiles, the first keeps the old ones until the second is told how those
 * ended, and the sum of the new tiles' tile_changes. */
void previous_tiles_hold(struct previous_tiles *previous);
void previous_tiles_conclude(void *argument, bool has_failed, int64_t versions);

/* The first is for when no task does; the second undoes the last redistribution. */
void previous_tiles_forget(struct array *array);
void previous_tiles_restore(struct array *array);

/* Once the last redistribution has ended, and while the array's tiles are held: whether it failed;
 * and whether nothing has written this rank's tiles since. */
bool previous_tiles_has_failed(struct array *array);
bool previous_tiles_is_current(struct array *array);

void previous_tiles_drop(struct array *array);

#endif
