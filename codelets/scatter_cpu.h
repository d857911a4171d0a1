/* What the files of the CPUs' scatter share. */
#ifndef CODELETS_SCATTER_CPU_H
#define CODELETS_SCATTER_CPU_H

#include "codelets/scatter_bins.h"

enum {
    BATCH = 512, /* indices selected at a time */

    /* Neighbouring indices use different lanes of bins, so that equal ones need not wait for each
     * other's stores. */
    LANES = 4,

    SLOT_BITS = 11,
    SLOTS = 1 << SLOT_BITS
};

/* Where elements are combined: bins, or the output. */
struct target {
    void *data;
    bool is_bins;
    int64_t first_row, rows; /* the rows of the whole output that it takes */
    int64_t row_stride, column_stride, lane_stride;
};

struct batch {
    int count;
    int64_t positions[BATCH], rows[BATCH];
};

/* One thread's elements on their way to a target, as a list of places and values. */
struct terms {
    const struct scatter *job;
    const struct target *target;
    int count;
    int64_t places[BATCH];
    union {
        int32_t narrow[BATCH];
        int64_t wide[BATCH];
    } values;

    bool has_slots;
    struct slot {
        int64_t place, word, count;
    } slots[SLOTS];
};

/* Says whether so many indices go this way, which a user's reducer and long sums of floats do. */
bool scatter_begin_terms(struct terms *terms, const struct scatter *job,
                         const struct target *target, int64_t indices);
void scatter_add_terms(struct terms *terms, const struct batch *batch);
void scatter_end_terms(struct terms *terms);

#endif
