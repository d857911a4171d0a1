/* A rank keeps the parcels that it has been sent, so that a piece crosses once, until it is
 * written. The sender and the receiver each keep a list for the pair, and change it alike as they
 * go through the same calls. So neither has to ask. All of this needs runtime_lock. */
#ifndef ARRAY_KEPT_H
#define ARRAY_KEPT_H

#include "array/view.h"
#include "net/cluster.h"

/* A piece that one rank reads of another's tile. Only those two may ask about it. */
struct crossing {
    const struct view *view;
    struct piece piece;
    int from, to;
};

/* Whether the receiver has it. If so, `parcel` is set, on the receiver. */
bool kept_find(struct array **parcel, struct crossing crossing);

/* Whether there is room for it; and to add it, with the receiver's parcel, which is then the
 * list's. Without memory, the second refuses the operation. */
bool kept_has_room(struct crossing crossing);
void kept_add(struct operation *operation, struct crossing crossing, struct array *parcel);

/* How often either has had something to do. */
int64_t kept_use_count(void);

/* Drops the oldest of a pair, until the rest fit. Not while a task that uses them is being made. */
void kept_trim(int from, int to);

/* All ranks may keep a small tile, in their own tile in its place. As with a parcel, a copy from
 * before a failure does not count. */
static inline bool tile_is_everywhere(const struct tile *tile) {
    return tile->is_everywhere || (tile->copied_at && tile->copied_at > cluster_failure_count());
}
void kept_add_everywhere(struct array *array, struct tile *tile);

/* Whether a write to any of its tiles may concern this rank, for what it has of them. */
bool kept_concerns(struct array *array);

/* Every rank calls these: for an area that is written, and for an array that changes otherwise. */
void kept_drop(struct tile *tile, struct area area);
void kept_drop_all(struct array *array);

void kept_stop(void); /* once all arrays are gone */

#endif
