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

static inline struct tile *parcel_tile(const struct view *parcel) {
    return piece_tile(parcel, view_whole(parcel));
}

/* The rest concern only this rank. */

/* An empty parcel for the piece, at a device. */
struct view parcel_for(struct call *call, const struct piece_operand *operand,
                       const struct device *device);

/* Copies the piece into the parcel, or back. The task runs beside the piece's tile. */
enum direction { CUT, PASTE };
void parcel_ferry(struct call *call, struct piece_operand there, const struct view *parcel,
                  enum direction direction);

/* The piece itself if it is a packed tile, else a parcel of it. */
struct view parcel_to_send(struct call *call, const struct piece_operand *operand);

/* Sends a piece; overwrites it with what a rank sends; and receives a new parcel of some shape. */
void parcel_send(struct call *call, const struct piece_operand *operand, int to);
void parcel_receive(struct call *call, const struct piece_operand *operand, int from);
struct view parcel_from(struct call *call, const struct view *like, int from);

#endif
