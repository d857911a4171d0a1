/* Checks that several families make of their operands, so that they refuse in the same words. */
#ifndef OPS_CHECK_H
#define OPS_CHECK_H

#include "call/call.h"

/* call_input for a constant or a scalar, such as alpha, that converts to the type of `output`. */
struct view factor_input(struct call *call, const char *name, pld_array factor, pld_array output);

void require_real(struct call *call, const char *name, const struct view *view);

/* For indices and counts. An output must hold `largest`; for an input that is 0. */
void require_integer(struct call *call, const char *name, const struct view *view, int64_t largest);

void require_same_type(struct call *call, const char *name, const struct view *view,
                       const char *model_name, const struct view *model);

/* Refuses pld_index. */
void require_own_shape(struct call *call, const char *name, const struct view *view);

void require_vector_or_matrix(struct call *call, const char *name, const struct view *view);
void require_square(struct call *call, const char *name, const struct view *view);
void require_triangle(struct call *call, int64_t stored);

/* In turn, these refuse a scalar; that, and an axis that the operand lacks; and a set with one. */
void require_axes(struct call *call, const char *name, const struct view *view);
void require_axis(struct call *call, int64_t axis, const char *name, const struct view *view);
void require_axes_among(struct call *call, unsigned axes, const char *name,
                        const struct view *view);

void require_same_shape(struct call *call, const char *name, const struct view *view,
                        const char *other_name, const struct view *other);

/* As it broadcasts to a matrix: a vector is a row. */
struct view view_as_matrix(struct view view);

/* Widens a shape, which starts as a scalar, to what it and the operand broadcast to. The first
 * extent other than 1 counts, so that a later operand that disagrees is the one named. */
void shape_widen(struct view *shape, struct view operand);

/* Refuses a PLD_BLOCK_CYCLIC array, or a reshaped one, of which a device's part is no one range. It
 * is settled. */
void require_contiguous_parts(struct call *call, const struct view *view);

#endif
