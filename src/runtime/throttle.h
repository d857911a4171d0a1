/* Holds back a program that runs far ahead of its work, so that memory stays bounded. StarPU's own
 * task limit deadlocks under an acquire. */
#ifndef RUNTIME_THROTTLE_H
#define RUNTIME_THROTTLE_H

#include <stdbool.h>
#include <stdint.h>

enum throttled {
    THROTTLE_TASKS,
    THROTTLE_CALLBACKS,
    THROTTLE_FREED_BYTES, /* of parcels and freed arrays that still have work on them */
    THROTTLE_HOLDS,       /* tiles that the caller holds: work may be unable to drain */
    THROTTLE_KINDS
};

void throttle_start(int64_t freed_bytes_limit);
void throttle_add(enum throttled kind, int64_t change);

/* Whether the caller holds a tile, so that nothing may wait for earlier work to drain. */
bool throttle_is_off(void);

/* Waits until there is room for more tasks, or more callbacks. */
void throttle_wait(enum throttled kind);

#endif
