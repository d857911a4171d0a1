/* Most patterns take matrices that suit their tiles, and most kernels the ELEMENT_TYPES. Any other
 * operand is seen as such a matrix where it can be. Otherwise a temporary array stands in for it,
 * which is filled first if it is read, and copied back at the end if it is written.
 *
 * All this is for a placed call. */
#ifndef PATTERNS_STAND_IN_H
#define PATTERNS_STAND_IN_H

#include "patterns/map.h"

/* Copies back the stand-ins that were made since call->stand_ins was `mark`, and drops them. */
void stand_ins_return(struct call *call, struct stand_in *mark);

/* A packed array of the view's shape and layout; see call_temporary for `at`. */
struct view stand_in_at(struct call *call, const struct view *view, pld_access access,
                        const struct device *at);

static inline struct view stand_in_for(struct call *call, const struct view *view,
                                       pld_access access) {
    return stand_in_at(call, view, access, NULL);
}

/* ---- Shapes */

/* How operands with one number of dimensions become matrices: their axes are put in order, and
 * those before `split` are the rows. */
struct joining {
    struct order order;
    int split;
    bool packs_rows; /* each row must be contiguous, and in one tile */
};

/* Outputs come first. An input that is the very elements of the first goes on being so. Whole
 * operands stay as they are. */
void as_matrices(struct call *call, struct joining how, int count, struct map_operand *operands);

/* For operands of one shape, and work that treats each element alike. This takes the split that
 * copies least, and if `order` is NULL, that of the first operand in memory. Scalars, vectors and
 * matrices keep their axes. */
void as_elements(struct call *call, const struct order *order, int count,
                 struct map_operand *operands);

/* With a row for each line along the axis. The lines of one operand may be longer than another's.
 */
void as_rows(struct call *call, int axis, int count, struct map_operand *operands);

/* Whether it is a scalar, a vector, a sparse matrix, or a matrix as pld_block gives them: with
 * contiguous lines in its layout. All patterns take those. The second gives one of the same shape.
 */
bool view_is_plain(const struct view *view);
struct view as_plain(struct call *call, const struct view *view, pld_access access);

/* Makes it plain if it can, with the same elements in the order of its layout. */
bool view_flatten(struct view *view);

/* ---- Types, once an operand is no tensor and suits its tiles */

/* A stand-in of a wider type. */
struct view as_converted(struct call *call, const struct view *view, pld_type type,
                         pld_access access);

/* As kernels hold it: PLD_U32 and PLD_U64 as signed integers with the same bits, and narrow ones
 * widened to PLD_I32, of which an output keeps the low bits. Complex numbers stay as they are. */
struct view as_held(struct call *call, const struct view *view, pld_access access);

/* The same for indices or counts up to `largest`, which must keep their values. */
struct view as_positions(struct call *call, const struct view *view, pld_access access,
                         int64_t largest);

#endif
