/* The rows pattern: each task has whole rows of all its operands, for work along an axis. */
#ifndef PATTERNS_ROWS_H
#define PATTERNS_ROWS_H

#include "patterns/map.h"

/* One row as a vector; and some columns of all rows. */
struct view row_at(const struct view *rows, int64_t row);
struct view columns_between(const struct view *rows, int64_t from, int64_t to);

/* A row-major temporary matrix; see call_temporary for `at`. */
struct view rows_new(struct call *call, pld_type type, int64_t rows, int64_t columns,
                     const struct device *at);

/* The output comes first. All have as many rows, of any lengths, or else are of no array. A kernel
 * meets no overlap but an input that is the very elements of the output. The job's flops are for
 * each row. */
enum { ROWS_MOST_OPERANDS = 4 };
void rows_submit(struct call *call, struct job job, int count, const struct view *operands);

/* For rows so long that each is a vector's worth of work. This calls `submit` for each in turn.
 * `in` may be `out`, and has its shape. */
void rows_one_by_one(struct call *call, const struct view *out, const struct view *in,
                     void (*submit)(struct call *, const struct view *out, const struct view *in,
                                    const void *context),
                     const void *context);

#endif
