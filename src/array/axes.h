/* Views of the same elements along other axes, or as another type. None checks its arguments. */
#ifndef ARRAY_AXES_H
#define ARRAY_AXES_H

#include "array/view.h"
#include "codelets/common/number.h"

#include <pleiad/view.h>

/* All axes of a view, the slowest first. */
struct order {
    int axes[MOST_AXES];
};

#define NATURAL_ORDER ((struct order){{0, 1, 2, 3}})

/* As its layout has them; and as they lie in memory, where those of extent 1 follow the slowest. */
struct order order_in_layout(const struct view *view);
struct order order_in_memory(const struct view *view);

/* The same order among the axes of the set, and among the others, which then come first. */
struct order order_ending_in(struct order order, int dimensions, unsigned axes);

/* The set of the places that those axes have in the order. */
unsigned places_in(struct order order, int dimensions, unsigned axes);

/* Axis k is the old order.axes[k]. It is row-major. */
struct view view_arranged(struct view view, struct order order);

struct view view_range(struct view view, int axis, int64_t from, int64_t to, int64_t step);
struct view view_pick(struct view view, int axis, int64_t index);
struct view view_with_axis(struct view view, int axis);

static inline struct view view_between(struct view view, int axis, int64_t from, int64_t to) {
    return view_range(view, axis, from, to, 1);
}

/* Why the caller's extents are those of no array, or an empty phrase. */
struct phrase extents_fault(int dimensions, const int64_t *extents);

/* Only a shape, of no array. */
struct view shape_of_extents(int dimensions, const int64_t *extents, pld_layout layout);

/* The product of the extents of axes [from, to). */
int64_t extents_between(const struct view *view, int from, int to);

/* Makes it a row-major matrix with the axes before `split` as its rows, and the others as its
 * columns. False if the elements of either are not evenly spaced. */
bool view_join(struct view *view, int split);

/* Gives it other extents, with its elements in the order of its layout. False if they are not
 * evenly spaced in that order. */
bool view_reshape(struct view *view, int dimensions, const int64_t *extents);

/* Whether its elements ascend in memory in the order of its layout; and also lie side by side. */
bool view_ascends(const struct view *view);
bool view_is_packed(const struct view *view);

/* A matrix with the layout that its strides have. */
struct view view_upright(struct view matrix);

/* Of complex numbers: the real or the imaginary parts; and both in turn along an axis that has a
 * stride or an extent of 1. */
struct view view_of_parts(struct view view, bool imaginary);
struct view view_doubled(struct view view, int axis);

/* An unsigned constant, index, PLD_U32 or PLD_U64 as the signed integers with those bits. */
struct view view_as_signed(struct view view);

/* A constant's value; the constant as pld_copy converts it; and whether that is 0. */
struct number constant_number(const struct view *constant);
struct view constant_as(struct view constant, pld_type type);
bool is_constant_zero(const struct view *view, pld_type type);

/* The axis along which its array's distribution cuts it. */
int cut_axis_of(const struct view *view);

/* Makes it the vector of the first element at each index of that axis. False if the other elements
 * there may lie in other tiles. */
bool view_as_slabs(struct view *view);

#endif
