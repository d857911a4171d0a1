/* What the CPUs' reductions call of each other. The work is cut into jobs by its shape alone, so
 * the threads do not change the result. */
#ifndef CODELETS_REDUCE_REDUCE_CPU_H
#define CODELETS_REDUCE_REDUCE_CPU_H

#include "codelets/reduce/reduce_band.h"
#include "codelets/reduce/reduce_values.h"

enum {
    REDUCE_GRAIN = 1 << 15, /* fewer elements are not worth another thread */
    MOST_LANES = 1024,      /* their partials fill half of a level-1 cache */
    PACK_BYTES = 16384,     /* the other half */
    MOST_FED_LINES = 256,
    MOST_FED = 4096 /* values at a time */
};

/* ---- A function's values, which one thread makes as they are needed; see reduce_feed.c */

struct feed {
    const struct values *values;
    int64_t line, count, element; /* where the job in hand starts, and its lines */
    struct function_stage stage;
    _Alignas(64) union element made[MOST_FED];
};

/* Gives `length` values of each of the job's lines, from number `from`, in the order of the walk.
 */
const void *feed_next(struct feed *feed, int64_t from, int64_t length);

/* ---- A job, on the calling thread: some lines, or one segment of each */

struct lines_job {
    struct lines x;
    int64_t depth; /* lanes for each line, a power of two */
    struct sink sink;
    int64_t first_result, result_step;
    struct feed *feed; /* or NULL */
};

static inline const char *job_elements(const struct lines_job *job, int64_t size, int64_t from,
                                       int64_t length) {
    return job->feed ? (const char *)feed_next(job->feed, from, length)
                     : (const char *)job->x.data + from * job->x.stride * size;
}

/* By a built-in method. The first two take only some lines, and else return false. */
bool reduce_if_search(struct rule rule, const struct lines_job *job);
bool reduce_if_short(struct rule rule, const struct lines_job *job);
void reduce_in_lanes(struct rule rule, const struct lines_job *job);

/* By a user's reducer. With no feed, there is one contiguous line. */
void reduce_by_halves(struct rule rule, const struct lines_job *job);

struct partial reduce_one_line(struct rule rule, const struct lines *line);
/* Lines in memory. If they run along it and have at most REDUCE_GRAIN elements each, the results
 * are those of reduce_lines. */
void reduce_lines_here(struct rule rule, const struct lines *lines, const struct sink *sink);

struct partial reduce_partials(struct rule rule, const struct partial *partials, int64_t count);

/* ---- With all threads. `values` is NULL for lines in memory. */

size_t reduce_lines_scratch(struct rule rule, const struct lines *lines,
                            const struct values *values);
void reduce_lines(struct rule rule, const struct lines *lines, const struct values *values,
                  const struct sink *sink, struct partial *scratch);

/* What that does for an EXACT_SUM. A function's values must run `along`. */
void reduce_exactly(struct rule rule, const struct lines *lines, const struct values *values,
                    const struct sink *sink);

/* The transposed band lies in the scratch, and has values but no columns. */
size_t band_transposed_scratch(const struct band *x, pld_type type);
struct band band_transposed(const struct band *x, pld_type type, int64_t *scratch);

size_t reduce_sparse_scratch(const pld_tile *tiles, const void *untyped, int threads);
pld_status reduce_sparse(const pld_tile *tiles, const void *untyped);

#endif
