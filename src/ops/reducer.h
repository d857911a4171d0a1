#ifndef OPS_REDUCER_H
#define OPS_REDUCER_H

#include "array/call.h"

/* What a reducer does. Anything else refuses the call. */
enum reduction reduction_of(struct call *call, const char *name, const pld_reducer *op);

#endif
