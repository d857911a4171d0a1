/* Merging sorted parts into one sorted run. */
#ifndef CODELETS_SORT_MERGE_H
#define CODELETS_SORT_MERGE_H

#include "codelets/sort/sort.h"

/* All are contiguous vectors. The outputs are the keys, and the values if there are any. Each
 * output's parts follow, which together are as long as it is, and then the exchange's plan, which
 * the kernel does not need. Equal keys keep the order of their parts. */
struct merge_argument {
    struct sort_argument order;
    int outputs;
    int64_t parts;
    bool only_joins; /* on CPUs: the parts are laid end to end, for a GPU to sort */
};

extern const struct kernel merge_kernel;

#endif
