/* Keeps blocks of one size for use again. malloc is slow for what one thread takes and another
 * frees, and gives pages back to the system only to fault them in again. Any thread may give, and
 * one at a time take. */
#ifndef BASE_RECYCLER_H
#define BASE_RECYCLER_H

#include <stdatomic.h>
#include <stddef.h>

struct recycler {
    size_t bytes;
    struct recycled *own;
    _Alignas(64) _Atomic(struct recycled *) given;
    atomic_int given_count;
};

/* NULL without memory. The caller is about to write so many bytes of it, and of the next. */
void *recycler_take(struct recycler *recycler, size_t used_bytes);
void recycler_give(struct recycler *recycler, int count, void *const *blocks);
void recycler_clear(struct recycler *recycler);

#endif
