/* Sorting several short rows at once, on one CPU thread. */
#ifndef CODELETS_SORT_SORT_NETWORK_H
#define CODELETS_SORT_SORT_NETWORK_H

#include "codelets/sort/sort_rows.h"

enum { NETWORK_LONGEST = 256, NETWORK_LINE_BYTES = 64 };
enum { NETWORK_SCRATCH_BYTES = 2 * NETWORK_LONGEST * NETWORK_LINE_BYTES };

static inline int64_t network_rows(pld_type keys) {
    return NETWORK_LINE_BYTES / (int64_t)type_size(keys);
}

/* Does what sort_rows_kernel does, for so many rows from `first` on, or those that are left. */
void network_sort(const struct rows *out, const struct rows *in,
                  const struct sort_rows_argument *how, int64_t first, void *scratch);

#endif
