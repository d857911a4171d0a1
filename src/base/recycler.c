#include "base/recycler.h"

#include <stdlib.h>

#ifdef __SANITIZE_ADDRESS__
enum { MOST_GIVEN = 0 }; /* so that it sees a use after the end */
#else
enum { MOST_GIVEN = 2048 };
#endif

struct recycled {
    struct recycled *next;
};

/* Without this, gcc would prefetch only for reading. Older processors ignore the instruction. */
#ifdef __x86_64__
__attribute__((target("prfchw")))
#endif
void *
recycler_take(struct recycler *recycler, size_t used_bytes) {
    if (!recycler->own && atomic_load_explicit(&recycler->given, memory_order_relaxed)) {
        recycler->given_count = 0;
        recycler->own = atomic_exchange(&recycler->given, NULL);
    }
    struct recycled *block = recycler->own;
    if (!block) return malloc(recycler->bytes);
    recycler->own = block->next;
    for (size_t at = 0; block->next && at < used_bytes; at += 64)
        __builtin_prefetch((char *)block->next + at, 1); /* another core has it */
    return block;
}

void recycler_give(struct recycler *recycler, int count, void *const *blocks) {
    if (recycler->given_count >= MOST_GIVEN || !count) {
        for (int i = 0; i < count; i++) free(blocks[i]);
        return;
    }
    recycler->given_count += count;
    for (int i = 1; i < count; i++) ((struct recycled *)blocks[i - 1])->next = blocks[i];
    struct recycled *last = blocks[count - 1];
    last->next = recycler->given;
    while (!atomic_compare_exchange_weak(&recycler->given, &last->next, blocks[0])) continue;
}

void recycler_clear(struct recycler *recycler) {
    while (recycler->own || recycler->given) free(recycler_take(recycler, 0));
}
