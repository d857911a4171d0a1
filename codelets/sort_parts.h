/* What the files of the sort and the merge take from one another. */
#ifndef CODELETS_SORT_PARTS_H
#define CODELETS_SORT_PARTS_H

#include "codelets/sort.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Highway's vqsort: ascending, in place, on the calling thread. */
void vqsort_32(uint32_t *keys, int64_t count);
void vqsort_64(uint64_t *keys, int64_t count);

/* Any keys, in the sort's own order. */
void sort_in_place(void *keys, int64_t count, pld_type type, bool descending);

pld_status sort_cuda(const pld_tile *tiles, const void *argument, void *stream);
size_t sort_cuda_scratch(const pld_tile *tiles, const void *argument);

#ifdef __cplusplus
}
#endif

#endif
