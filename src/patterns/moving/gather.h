/* Gathering rows across tiles, devices and ranks. */
#ifndef PATTERNS_MOVING_GATHER_H
#define PATTERNS_MOVING_GATHER_H

#include "call/call.h"

/* What an index outside x does: it fails the call, or leaves its row of `out` as it was. */
enum gather_rule { GATHER_CHECKS, GATHER_SKIPS };

/* For a placed call. All are dense, and any may overlap. */
void gather_submit(struct call *call, const struct view *out, const struct view *x,
                   const struct view *indices, enum gather_rule rule);

#endif
