/* Arrays in the caller's own memory. */
#ifndef OPS_ARRAYS_WRAP_H
#define OPS_ARRAYS_WRAP_H

#include "array/wrapping.h"
#include "call/call.h"

/* Releases the array if it is acquired. */
void wrap_release(struct array *array);

/* Brings the memory up to date, as part of the operation that frees the array, once it is
 * released. */
void wrap_end(struct call *call, struct array *array);
void wraps_clear(void);

#endif
