/* Arrays in the caller's own memory. */
#ifndef ARRAY_WRAP_H
#define ARRAY_WRAP_H

#include "array/call.h"

struct wrapping {
    char *data;
    struct tile_shape shape;
    const struct device *home;
    bool is_pinned;

    /* From pld_acquire to pld_release. */
    struct tile_hold *holds;
    int64_t hold_count;
    bool is_granted, is_lent_for_writing;
    pthread_t borrower;

    /* It stays listed after pld_free, until the memory is the caller's again. */
    bool is_freed;
    pld_future freed;
    struct wrapping *next;
};

/* Releases the array if it is acquired. */
void wrap_release(struct array *array);

/* Brings the memory up to date, as part of the operation that frees the array. */
void wrap_end(struct call *call, struct array *array);
void wraps_clear(void);

/* Whether an access of this thread would wait for this thread's own pld_release. */
bool wrap_blocks_this_thread(const struct array *array, bool writes);

#endif
