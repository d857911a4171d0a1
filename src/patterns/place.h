/* The first step of every operation that computes. */
#ifndef PATTERNS_PLACE_H
#define PATTERNS_PLACE_H

#include "call/placement.h"

/* Reads the thread's placement, or refuses the call; cuts the arrays anew if it asks for several
 * GPUs; and then does call_choose_device. */
void call_place(struct call *call, struct work work, int64_t workspace, int count,
                const struct operand *operands);

/* The same for a copy of the view, or to it. */
void call_place_copy(struct call *call, const struct view *view, pld_access access);

/* call_place has made room for a tile of each operand. This is for a placed call whose tasks also
 * need workspace, of so many times the first operand's tile. If a GPU may lack the room, the
 * operands and the call's temporary arrays get small tiles, which stream through it. */
void call_make_room(struct call *call, int spare_tiles, int count, const struct operand *operands);

#endif
