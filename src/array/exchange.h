/* The exchange pattern: a vector is cut into runs, and every run sends every run a parcel. The
 * graph is static, but the parcels are sized at run time, by a plan that tasks compute. */
#ifndef ARRAY_EXCHANGE_H
#define ARRAY_EXCHANGE_H

#include "array/piece.h"

/* One device's consecutive elements, or a quarter of a GPU's memory if they would not fit there
 * with their workspace. So the number of runs never depends on tile_bytes. */
struct run {
    const struct device *device;
    struct view source;   /* its slice of the vector */
    struct view elements; /* contiguous and in one tile: the source itself, or a temporary array */
};

struct runs {
    int64_t count;
    struct run *each;
};

/* Cuts a vector that is not empty. Nothing is submitted yet. */
struct runs runs_cut(struct call *call, const struct view *vector);

/* Fills a run's elements from its source; and puts them back. */
void run_gather(struct call *call, struct run *run);
void run_return(struct call *call, const struct run *run);

/* Moves elements between the runs as a plan says (see split.h). Each run keeps its length, and is
 * overwritten by a task whose other operands are its parcels, in the order of their senders, and
 * the plan. The job's flops are for each element. */
void runs_exchange(struct call *call, const struct runs *runs, const struct view *plan,
                   struct job join);

void runs_free(struct runs *runs);

#endif
