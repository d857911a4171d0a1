/* Choosing the device for a call. */
#ifndef CALL_PLACEMENT_H
#define CALL_PLACEMENT_H

#include "call/call.h"

struct operand {
    struct view view;
    pld_access access;
};

/* Sets the call's device among those that its allowance permits.
 * `workspace` is what a task needs on the device beside one tile of each operand. */
void call_choose_device(struct call *call, struct work work, int64_t workspace, int count,
                        const struct operand *operands);

/* That breaks ties for the first device. After it, this deals independent tasks out over all
 * the devices of that kind. */
void call_take_turns(struct call *call, struct work work, int count,
                     const struct operand *operands);

/* The bytes of the view's largest tile. */
int64_t largest_tile_bytes(const struct view *view);

/* Where a placed call works on a piece: at its owner, if the placement allows. */
const struct device *call_device_for(const struct call *call, const struct view *view,
                                     struct piece piece);

/* Whether that is on the owner's rank, for all tiles. */
bool call_keeps_to_ranks(const struct call *call);

/* Where a rank reads a tile for the caller: where the tile is, and on the host if it can. */
const struct device *device_for_reading(const struct tile *tile, int rank);

/* Whether a tile itself can go to a new keeper, rather than be copied into a new one. */
bool tile_may_pass_to(const struct array *array, int64_t tile, const struct device *keeper);

/* For work that is costly for each element of a vector `out`, and needs little else: a temporary
 * vector spread over all the devices that are worth using, by their arithmetic. It is `out` itself
 * if one device will do, or the caller has distributed it. */
struct view call_share_out(struct call *call, const struct view *out, struct work work);

#endif
