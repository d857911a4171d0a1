/* Private copies of an output, into which several devices add at once. */
#ifndef ARRAY_COMBINE_H
#define ARRAY_COMBINE_H

#include "array/call.h"

/* The device's copy in a list, which starts as NULL. A new one holds the identity. */
struct view combine_copy(struct call *call, struct array **copies, const struct view *out,
                         const pld_reducer *op, const struct device *device);

/* Reduces the copies into the output, where that lives, and empties the list. */
void combine_merge(struct call *call, struct array **copies, const struct view *out,
                   const pld_reducer *op);

/* Merges those that earlier calls have left with an array, if any. */
void combine_settle(struct array *array);

#endif
