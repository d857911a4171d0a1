/* Each device's memory for tiles. Freed blocks are kept for reuse, since allocating on a GPU and
 * touching fresh host pages both cost more than most tasks. */
#ifndef DEVICE_POOL_H
#define DEVICE_POOL_H

#include "device/device.h"

struct block {
    char *data;
    int64_t bytes;
    bool is_pinned;
    struct block *next;
};

void pools_start(void);

/* What a block for `bytes` counts against the device's capacity. */
int64_t pool_footprint(int64_t bytes);

/* NULL if the device has no room now. */
struct block *pool_take(const struct device *device, int64_t bytes);
void pool_give(const struct device *device, struct block *block);

/* Pins a large block of a host's, if it can, for as long as the pool has it. */
void pool_pin(const struct device *host, struct block *block);

/* Returns the kept blocks to the system. */
void pool_trim(const struct device *device);

void pool_usage(int64_t *used, int64_t *kept, const struct device *device);

/* StarPU retries a failed allocation forever. The pool is exhausted when retrying is hopeless:
 * blocks have been refused for a while, in which the device ran nothing and received nothing. */
bool pool_is_exhausted(const struct device *device);
void pool_note_running(const struct device *device, int change);
void pool_note_transfer(const struct device *device, int64_t bytes);

#endif
