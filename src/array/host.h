/* Copies between views and the caller's host memory. */
#ifndef ARRAY_HOST_H
#define ARRAY_HOST_H

#include "array/call.h"

/* The memory is packed in the view's layout. A write places the call, unless it is placed. */
void host_write(struct call *call, const struct view *to, const void *from);
void host_read(struct call *call, void *to, const struct view *from);

/* Chooses where `bytes` from the caller go. */
void host_place_write(struct call *call, const struct view *to, int64_t bytes);

#endif
