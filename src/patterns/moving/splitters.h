/* Planning the exchange between sorted runs; see codelets/sort/split.h. */
#ifndef PATTERNS_MOVING_SPLITTERS_H
#define PATTERNS_MOVING_SPLITTERS_H

#include "patterns/moving/exchange.h"

/* The exchange, from `runs` to themselves, with its plan. Each run holds its sorted keys first. */
struct exchange splitters_find(struct call *call, const struct runs *runs, bool descending);

/* About the most that this holds on one device. */
double splitters_bytes(const struct runs *runs);

#endif
