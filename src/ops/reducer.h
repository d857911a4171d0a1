#ifndef OPS_REDUCER_H
#define OPS_REDUCER_H

#include "array/call.h"
#include "codelets/reducer.h"

/* Returns `op`, which the ranks compare. If it is no reducer, refuses the call and returns another.
 */
const pld_reducer *reducer_check(struct call *call, const char *name, const pld_reducer *op);

/* Refuses a reducer of the user's for another type than that of the operand `operand_name`. */
void reducer_check_type(struct call *call, const char *name, const pld_reducer *op,
                        const char *operand_name, pld_type type);

#endif
