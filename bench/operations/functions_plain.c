#include "bench/operations/functions.h"

PLD_FUNCTION(blend, float, (float, x, float, y, float, share), { return BLEND(x, y, share); })

const pld_function *plain_blend(void) { return &blend; }
