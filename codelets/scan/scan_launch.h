/* What the host tells scan_skeleton.cuh. */
#ifndef CODELETS_SCAN_SCAN_LAUNCH_H
#define CODELETS_SCAN_SCAN_LAUNCH_H

#include "codelets/common/kernel.h"

/* A thread takes so many packs of 16 bytes. The number is odd, so that the threads of a warp start
 * in different banks of shared memory. Larger blocks make the chain between them shorter. */
enum { SCAN_THREADS = 256, SCAN_PACKS = 11, SCAN_BLOCK_BYTES = 16 * SCAN_THREADS * SCAN_PACKS };
enum { SCAN_BLOCKS = 4 }; /* on a multiprocessor at least, which bounds the registers */

struct scan_launch {
    void *out; /* NULL if only the carry is wanted */
    const void *x;
    int64_t count, out_step, x_step;
    const void *earlier, *carry_in; /* what comes before x, in this order; either may be NULL */
    void *carry_out;                /* or NULL */
    void *notices;                  /* zeros: twice a state's bytes for each block but the last */
    union element identity;
    pld_type x_type; /* the output's, or one that widens to it */
    bool is_exclusive, loads_packs, stores_packs;
};

/* For scan_rows.cuh: `first` is the first row's, with no carries. */
struct scan_rows_launch {
    struct scan_launch first;
    int64_t rows, out_row_step, x_row_step;
    int lane_bits; /* of the threads that share a row */
};

#endif
