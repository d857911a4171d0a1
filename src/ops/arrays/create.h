/* What the ways of making an array share. */
#ifndef OPS_ARRAYS_CREATE_H
#define OPS_ARRAYS_CREATE_H

#include "call/call.h"

struct shape {
    pld_type type;
    int dimensions;
    int64_t rows, columns;
    pld_layout layout;
    int64_t further[MOST_AXES - 2]; /* the other extents of a tensor */
};

/* The shape with the caller's extents. If they are those of no array, this refuses the call. */
struct shape shape_given(struct call *call, pld_type type, int dimensions, const int64_t *extents,
                         pld_layout layout);

/* Refuses the call for a bad type, layout or extent. */
void create_check(struct call *call, const struct shape *shape);

/* The same, and for a dense array that no memory could hold. */
void create_check_room(struct call *call, const struct shape *shape);

/* Checks the shape, and makes a dense array of it. Once the call is refused, the view has none. */
struct view create_dense(struct call *call, const struct shape *shape);

/* Ends the call. Returns `view`, which is put in the table unless it is there; or destroys its
 * array, if any, and returns the failure. */
pld_array create_end(struct call *call, struct view view);

#endif
