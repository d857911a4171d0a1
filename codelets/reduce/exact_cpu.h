/* Exact sums on the CPUs; see exact.h. Each thread has a sum of its own. */
#ifndef CODELETS_REDUCE_EXACT_CPU_H
#define CODELETS_REDUCE_EXACT_CPU_H

#include "codelets/reduce/exact.h"
#include "codelets/reduce/reduce_partial.h"

enum { EXACT_BLOCK = 1024 };

void exact_begin(struct exact *sum);

/* Takes the terms of at most EXACT_BLOCK consecutive elements; `y` has the other factors of
 * products. If `streams`, what follows them in memory will be taken next. */
void exact_take(struct exact *sum, struct rule rule, const void *x, const void *y, int64_t count,
                bool streams);

void exact_merge(struct exact *sum, struct exact *other);
void exact_merge_packed(struct exact *sum, const struct exact_packed *other);

/* As sink_put, for the one result. */
void exact_put(struct exact *sum, struct rule rule, const struct sink *sink);

#endif
