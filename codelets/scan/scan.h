/* Scanning one piece of a vector. Pieces form a chain, along which a carry holds the reduction of
 * what came before. */
#ifndef CODELETS_SCAN_SCAN_H
#define CODELETS_SCAN_SCAN_H

#include "codelets/reduce/reducer.h"
#include "codelets/scan/scan_launch.h"

#ifdef __cplusplus
extern "C" {
#endif

struct scan_argument {
    const pld_reducer *op;
    bool is_exclusive;
    bool first; /* the carry holds nothing yet, and is not read */
    bool last;  /* the carry is not written */
};

/* A carry is a PLD_I64 vector of this length, aligned to 16 bytes. It begins with an element for
 * the user's reducer, else with the part of a `struct partial` that matters; the rest is ignored.
 */
enum { SCAN_CARRY_WORDS = 2 };

/* A link combines EARLIER, which is another carry or empty, then its own carry, then x. The output
 * may be the very elements of x. If it is empty only the carry is made, but its type still counts.
 */
enum { SCAN_OUT, SCAN_X, SCAN_CARRY, SCAN_EARLIER, SCAN_OPERANDS };
extern const struct kernel scan_kernel;

/* Scans each row by itself. Its operands are only SCAN_OUT and SCAN_X, with any strides. */
enum { SCAN_ROWS_LONGEST = 1 << 16 };
extern const struct kernel scan_rows_kernel;
struct scan_rows_launch scan_rows_launch_of(const pld_tile *tiles,
                                            const struct scan_argument *argument);
pld_status scan_rows_cuda(const pld_tile *tiles, const void *argument, void *stream);

/* A link's tiles and argument, for any kind of device; without the notices. */
struct scan_launch scan_launch_of(const pld_tile *tiles, const struct scan_argument *argument);

pld_status scan_cuda(const pld_tile *tiles, const void *argument, void *stream);
size_t scan_cuda_scratch(const pld_tile *tiles, const void *argument);

/* With the user's reducer. The last only compiles, for an architecture. */
pld_status scan_jit(const pld_reducer *op, struct scan_launch *launch, unsigned blocks,
                    void *stream);
pld_status scan_rows_jit(const pld_reducer *op, struct scan_rows_launch *launch, unsigned blocks,
                         void *stream);
pld_status scan_compile(const pld_reducer *op, int architecture);

#ifdef __cplusplus
}
#endif

#endif
