/* Outside pld_copy, a constant, a scalar or an index converts to an integer type only if that holds
 * it exactly. Otherwise the call fails with PLD_E_VALUE. */
#ifndef CALL_SCALAR_H
#define CALL_SCALAR_H

#include "call/call.h"
#include "codelets/map/narrow.h"

/* Among a call's checks: refuses a constant that the type does not hold. pld_index must have been
 * broadcast, and is refused if its last value is not held. So is a complex number, unless the type
 * is complex. */
void scalar_check(struct call *call, const char *name, struct view view, pld_type type);

#endif
