/* Where a factorisation runs, and on which tiles. It is one task on the whole matrix, or a tile
 * algorithm on a block-cyclic array. If the caller's is not such an array, one stands in for it. */
#ifndef PATTERNS_FACTOR_TILING_H
#define PATTERNS_FACTOR_TILING_H

#include "call/piece.h"

struct tiling {
    int count; /* of the devices, the fastest of which is the call's; 0: one task, on that */
    const struct device **devices;
    int64_t side; /* of a square tile */
};

/* For a placed call, with so much arithmetic to do on a plain, square matrix. */
struct tiling tiling_for(struct call *call, const struct view *a, double flops);

/* Of the devices on which the call would work on the view's tiles. */
const struct device *fastest_owner(const struct call *call, const struct view *view);

/* A temporary array. Without tiles, it is one column-major tile. `tile` may be NULL, for squares.
 */
struct view tiling_array(struct call *call, const struct tiling *tiling, const struct view *shape,
                         const int64_t *tile);
struct view column_major_tile(struct call *call, pld_type type, int64_t rows, int64_t columns,
                              const struct device *device);

/* Copies all tiles of `tiled`, or those that reach into its lower triangle, in or out. */
enum coverage { ALL_TILES, LOWER_TILES };
void tiles_load(struct call *call, const struct view *tiled, const struct view *a,
                enum coverage which);
void tiles_store(struct call *call, const struct view *a, const struct view *tiled,
                 enum coverage which);

/* For a tile algorithm that overwrites `a`: a view with its values, whose tiles are dealt, and by
 * `shape` if they are new. The second gives `a` the result. */
struct view tiles_open(struct call *call, const struct tiling *tiling, const struct view *a,
                       const struct view *shape, const int64_t *tile, enum coverage which);
void tiles_close(struct call *call, const struct view *a, const struct view *tiled,
                 enum coverage which);

#endif
