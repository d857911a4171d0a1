/* What an array in the caller's own memory has besides its tiles. */
#ifndef ARRAY_WRAPPING_H
#define ARRAY_WRAPPING_H

#include "base/regions.h"
#include "task/tile.h"

#include <sys/queue.h>

struct wrapping {
    struct region region; /* first, so that a region leads to its wrapping */
    char *data;
    const struct device *home;
    bool is_pinned;

    /* From pld_acquire to pld_release. */
    struct tile_hold *holds;
    int64_t hold_count;
    bool is_granted, is_lent_for_writing;
    struct loan loan;

    /* It stays listed after pld_free, until the memory is the caller's again. */
    bool is_freed;
    pld_future freed;
    TAILQ_ENTRY(wrapping) in_freed;
};

#endif
