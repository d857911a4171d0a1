/* Every rank makes every call, but need only look at the pieces that concern it: those that it
 * computes, or of which it has an operand. So its work does not grow with the number of ranks. */
#ifndef PATTERNS_OWN_PART_H
#define PATTERNS_OWN_PART_H

#include "patterns/map.h"

/* How far from a piece its operands are read. */
struct reach {
    int64_t radius;
    bool wraps;
};

/* The stretch of `part` that holds all such pieces, and begins and ends where tiles do. The pieces
 * are computed on the rank of one operand's tile. It is all of the part if that is too hard to
 * tell.
 */
struct piece own_part(const struct call *call, struct piece part, int count,
                      const struct map_operand *operands, struct reach reach);

/* Narrows a cutting in the same way, and also where tiles are dealt. */
void own_cutting(struct call *call, struct cutting *cutting, int count,
                 const struct map_operand *operands);

/* Whether it is a matrix whose tiles are dealt, and it is easy to tell to which ranks. For some
 * such matrices of one extent along the axis, the second gives where they have tiles of this rank.
 */
bool is_dealt_plainly(const struct view *view);
struct spans own_spans(struct call *call, int axis, int count, const struct view *const *views);

/* Whether reading it needs no message. */
bool is_on_every_rank(const struct view *view);

/* If the guide is spread over ranks, gives them all the small operands that each piece reads. */
void share_small_inputs(struct call *call, const struct view *guide, int count,
                        const struct map_operand *operands);

/* For a pattern in which each rank submits only its own tasks. Every rank calls this first. */
void note_written_by_owners(const struct view *view);

#endif
