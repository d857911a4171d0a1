/* Holds back a program that runs far ahead of its work, so that memory stays bounded. StarPU's own
 * task limit deadlocks under an acquire. Work that a loan holds up is not counted; see loans.h. */
#ifndef FUTURE_THROTTLE_H
#define FUTURE_THROTTLE_H

#include <stdbool.h>
#include <stdint.h>

enum throttled {
    THROTTLE_TASKS, /* and messages */
    THROTTLE_CALLBACKS,
    THROTTLE_FREED_BYTES, /* of parcels and freed arrays that still have work on them */
    THROTTLE_KINDS
};

/* A rank that is stuck asks the function whether all are. */
void throttle_start(int64_t freed_bytes_limit, bool (*all_stand_still)(int64_t progress));
void throttle_add(enum throttled kind, int64_t change);

/* Waits until there is room for more tasks, or more callbacks. */
void throttle_wait(enum throttled kind);
bool throttle_is_over(enum throttled kind); /* whether that might wait */

#endif
