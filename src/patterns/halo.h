/* What lies around a piece.
 *
 * A pattern takes the halos of all its pieces before it submits work on any. A halo is cut where it
 * lives, and would otherwise wait there behind that device's own piece. */
#ifndef PATTERNS_HALO_H
#define PATTERNS_HALO_H

#include "patterns/map.h"

/* The piece and what is within the radii of it along the rows and the columns, as far as the view
 * goes. */
struct piece halo_around(const struct view *view, struct piece piece, const int64_t radii[2]);

/* The lines before and after a piece's own tile, as views in one tile each, which may be empty. */
struct halo {
    struct piece middle; /* of the view: in the tile that holds the piece */
    struct view sides[2];
    bool is_copied[2]; /* that side is a temporary array */
};

/* Side, middle and side, in a row along view_cut_axis, hold all within the radii of the piece for a
 * task on `device`. They end where the view does, unless it `wraps`; then along each axis they hold
 * either every neighbour in its place, or all of the view. */
struct halo halo_take(struct call *call, const struct view *view, struct piece piece,
                      const int64_t radii[2], bool wraps, const struct device *device);
void halo_drop(struct call *call, const struct halo *halo);

#endif
