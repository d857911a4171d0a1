/* What the operations share that run on the elementwise kernel. */
#ifndef OPS_ELEMENTWISE_H
#define OPS_ELEMENTWISE_H

#include "call/perform.h"
#include "patterns/arithmetic.h"

/* Refuses integers for an operation that does not take them. */
void elementwise_require_type(struct call *call, enum elementwise operation, const char *name,
                              const struct view *out);

/* For a class whose variant is an `enum elementwise`. The views are in the kernel's order, and one
 * that is updated is both an output and an input. */
operation_step elementwise_submit;

/* The same for any operation, which computes in this type. */
void elementwise_run(struct call *call, enum elementwise operation, pld_type type,
                     const struct view *views);

#endif
