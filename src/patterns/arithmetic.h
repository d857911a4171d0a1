/* Elementwise formulas on any views and types. */
#ifndef PATTERNS_ARITHMETIC_H
#define PATTERNS_ARITHMETIC_H

#include "codelets/map/complex.h"
#include "patterns/map.h"

/* For a placed call. The views are in the elementwise kernel's order, and pass the checks of the
 * public operation; inputs broadcast. `type` is that in which it computes. */
void arithmetic_submit(struct call *call, enum elementwise operation, pld_type type,
                       const struct view *views);

/* ARITHMETIC(call, add, out, x, y), in the output's type. */
#define ARITHMETIC(call, name, out, ...) \
    arithmetic_submit(call, ELEMENTWISE_##name, (out).type, (struct view[]){out, __VA_ARGS__})

#endif
