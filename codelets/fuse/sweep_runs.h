/* A run is consecutive moves of arithmetic, on values that vary along the line. A kernel that is
 * compiled for its pass does a run in one loop, with the values in registers. In a streamed
 * patch, that loop also has the loads, the stores and the total. */
#ifndef CODELETS_FUSE_SWEEP_RUNS_H
#define CODELETS_FUSE_SWEEP_RUNS_H

#include "codelets/fuse/sweep.h"
#include "codelets/jit/jit.h"

/* A pass's moves, with numbers for slots. */
struct moves {
    int count; /* of words */
    uint16_t words[SWEEP_MOST_WORDS];
};

bool moves_have_a_run(const struct moves *moves);

/* Prints the body of do_run (sweep.cuh). Returns a bit for each formula that is in no run. */
uint32_t moves_print_runs(struct jit_source *source, const struct moves *moves);

/* Prints the body of stream (sweep.cuh), for a pass whose total has that rule. */
void moves_print_stream(struct jit_source *source, const struct moves *moves, struct rule total);

#endif
