/* Merging sorted parts into one sorted run. */
#ifndef CODELETS_MERGE_H
#define CODELETS_MERGE_H

#include "codelets/sort.h"

#ifdef __cplusplus
extern "C" {
#endif

/* All are contiguous vectors, and the parts together are as long as the output. The operand after
 * them is the exchange's plan, which the kernel does not need. */
enum { MERGE_OUT, MERGE_PARTS };

struct merge_argument {
    struct sort_argument order;
    int64_t parts;
};

ANY_DEVICE const pld_tile *merge_extras(const pld_tile *tiles, const void *argument) {
    return tiles + MERGE_PARTS + ((const struct merge_argument *)argument)->parts + 1;
}

extern const struct kernel merge_kernel;

pld_status merge_cuda(const pld_tile *tiles, const void *argument, void *stream);

#ifdef __cplusplus
}
#endif

#endif
