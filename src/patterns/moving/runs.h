/* Work in which any element may go anywhere is laid out by runs, not by tiles, so that its number
 * of tasks does not grow as the square of the number of tiles. */
#ifndef PATTERNS_MOVING_RUNS_H
#define PATTERNS_MOVING_RUNS_H

#include "call/piece.h"

enum { RUN_MOST_HELD = 2 };

/* One device's consecutive lines of a view, or a quarter of a GPU's memory if they would not fit
 * there with their workspace. So the number of runs never depends on tile_bytes. */
struct run {
    const struct device *device;
    const struct device *store; /* where it waits between tasks: the host, if runs take turns */
    struct piece piece;
    struct view held[RUN_MOST_HELD]; /* what the operation keeps for it, each in one tile */
    struct view *parcels;            /* see exchange.h */
};

struct runs {
    int64_t count;
    struct run *each;
};

/* Cuts a view that is not empty, for work that holds so many bytes for each element. Nothing is
 * submitted yet. There are no runs once the call is refused. */
struct runs runs_cut(struct call *call, const struct view *view, int64_t bytes_each);

/* The stretch of them from this rank's first to its last, which may hold others' too. */
struct runs runs_of_this_rank(const struct runs *runs);

/* Whether the view lies in one tile, of the run's rank. */
bool run_reaches(const struct run *run, const struct view *view);

/* A copy of a stored view in one tile, for the run to work on. */
struct view run_snapshot(struct call *call, const struct run *run, const struct view *view);

/* A vector that is contiguous and that the run reaches: the vector itself, or else a snapshot. The
 * second copies a snapshot back, and drops it. */
struct view run_hold(struct call *call, const struct run *run, const struct view *vector);
void run_return(struct call *call, const struct run *run, const struct view *vector,
                const struct view *held);

/* Copies a temporary array into the run's piece of `to`, as one step of overwriting all of `to`,
 * and drops it. */
void run_paste(struct call *call, const struct run *run, const struct view *to,
               const struct view *held);

#endif
