/* Choosing the device for a call. */
#ifndef ARRAY_PLACEMENT_H
#define ARRAY_PLACEMENT_H

#include "array/call.h"

struct operand {
    struct view view;
    pld_access access;
};

/* Sets the call's device among those that the thread's placement allows, or refuses the call.
 * `workspace` is what a task needs on the device beside one tile of each operand. */
void call_place(struct call *call, struct work work, int64_t workspace, int count,
                const struct operand *operands);

/* The bytes of the view's largest tile. */
int64_t largest_tile_bytes(const struct view *view);

/* StarPU moves whole tiles. Whether a task on this device should have a parcel cut from the tile,
 * since the call needs little of it. */
bool prefers_parcel(const struct view *view, const struct tile *tile, const struct device *device);

#endif
