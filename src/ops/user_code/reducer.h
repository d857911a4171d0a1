/* Checking a user's reducer. */
#ifndef OPS_USER_CODE_REDUCER_H
#define OPS_USER_CODE_REDUCER_H

#include "call/call.h"
#include "codelets/reduce/reducer.h"

/* Returns `op`. If it is no reducer, refuses the call and returns another. */
const pld_reducer *reducer_check(struct call *call, const char *name, const pld_reducer *op);

/* Refuses a reducer of the user's for another type than that of the operand `operand_name`. */
void reducer_check_type(struct call *call, const char *name, const pld_reducer *op,
                        const char *operand_name, pld_type type);

/* A guess at the flops of one step. */
double reducer_flops(const pld_reducer *op);

static inline bool reducer_may_widen(const pld_reducer *op) {
    return op == PLD_SUM || op == PLD_PRODUCT;
}

/* Refuses an output of another type than the operand `name`, unless it `widens` and is wider. */
void reducer_check_output(struct call *call, bool widens, pld_type out, const char *name,
                          pld_type type);

#endif
