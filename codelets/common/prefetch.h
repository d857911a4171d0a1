#ifndef CODELETS_COMMON_PREFETCH_H
#define CODELETS_COMMON_PREFETCH_H

#include "codelets/common/simd.h"

#include <stdint.h>

enum { CACHE_LINE = 64 };

/* The bytes need not exist, so their address is not computed as a pointer. */
SIMD_BODY void prefetch(const void *base, int64_t offset, int64_t bytes) {
    for (int64_t byte = 0; byte < bytes; byte += CACHE_LINE)
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        __builtin_prefetch((const void *)((uintptr_t)base + (uintptr_t)(offset + byte)));
}

/* Only into the second cache, which can have more requests under way. */
SIMD_BODY void prefetch_far(const void *base, int64_t offset, int64_t bytes) {
    for (int64_t byte = 0; byte < bytes; byte += CACHE_LINE)
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        __builtin_prefetch((const void *)((uintptr_t)base + (uintptr_t)(offset + byte)), 0, 2);
}

#endif
