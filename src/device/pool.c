#include "device/pool.h"

#include "base/clock.h"
#include "base/fault.h"
#include "device/gpu.h"
#include "device/pages.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>

/* Sizes are rounded to one of 64 steps between powers of two, and each has its list. */
enum { ALIGNMENT = 256, STEP_BITS = 6, SIZE_CLASSES = 64 << STEP_BITS };
enum { HOST_SLACK_BYTES = 32 << 20 };
enum { PAGES_FROM_BYTES = 128 << 10 }; /* malloc pools smaller host blocks well */
#ifdef __SANITIZE_ADDRESS__
enum { MOST_KEPT_SMALL_BYTES = 0 }; /* so that it sees a use after the end */
#else
enum { MOST_KEPT_SMALL_BYTES = 256 << 10 }; /* of those, since aligning one takes it long */
#endif
#define PATIENCE_SECONDS 1.0
#define SLOWEST_LINK 1e9 /* bytes a second */

static struct pool {
    pthread_mutex_t lock;
    int64_t used, kept, kept_small, most_used;
    int running;
    double refusing_since; /* 0 if anything has changed since the last refusal */
    bool is_hopeless;      /* the last refusal is not one that waiting or evicting cures */
    double receiving_until;
    struct block *lists[SIZE_CLASSES];
} pools[MOST_DEVICES];

void pools_start(void) {
    for (int i = 0; i < local_count(); i++)
        pools[local_device(i)->slot] = (struct pool){.lock = PTHREAD_MUTEX_INITIALIZER};
}

static int magnitude(int64_t bytes) { return 63 - __builtin_clzll((uint64_t)bytes | ALIGNMENT); }

int64_t pool_footprint(int64_t bytes) {
    const int64_t step = ((int64_t)1 << (magnitude(bytes) - STEP_BITS)) - 1;
    return ((bytes - 1) | step | (ALIGNMENT - 1)) + 1;
}

static struct block **list_for(struct pool *pool, int64_t footprint) {
    const int power = magnitude(footprint);
    const int64_t step = (footprint >> (power - STEP_BITS)) & ((1 << STEP_BITS) - 1);
    return &pool->lists[((int64_t)power << STEP_BITS) + step];
}

static bool is_mallocs(const struct device *device, int64_t bytes) {
    return !device->info.is_gpu && bytes < PAGES_FROM_BYTES;
}

static struct block *allocate(const struct device *device, int64_t bytes) {
    if (!device->info.is_gpu && !pages_are_within_limit((size_t)bytes)) return NULL;
    struct block *block = malloc(sizeof *block);
    if (!block) return NULL;
    *block = (struct block){.bytes = bytes};
    if (device->info.is_gpu)
        block->data = gpu_allocate(device->info.cuda_ordinal, (size_t)bytes);
    else if (is_mallocs(device, bytes))
        block->data = aligned_alloc(ALIGNMENT, (size_t)bytes);
    else
        block->data = pages_allocate((size_t)bytes);
    if (block->data) return block;
    free(block);
    return NULL;
}

static void deallocate(const struct device *device, struct block *block) {
    if (device->info.is_gpu)
        gpu_deallocate(device->info.cuda_ordinal, block->data);
    else if (is_mallocs(device, block->bytes))
        free(block->data);
    else
        (block->is_pinned ? pages_free_pinned : pages_free)(block->data, (size_t)block->bytes);
    free(block);
}

static void count_kept(const struct device *device, struct pool *pool, int64_t bytes, int change) {
    pool->kept += change * bytes;
    if (is_mallocs(device, bytes)) pool->kept_small += change * bytes;
}

/* Largest first. */
static void trim_to(const struct device *device, struct pool *pool, int64_t kept) {
    for (int i = SIZE_CLASSES - 1; i >= 0 && pool->kept > kept; i--)
        while (pool->lists[i] && pool->kept > kept) {
            struct block *block = pool->lists[i];
            pool->lists[i] = block->next;
            count_kept(device, pool, block->bytes, -1);
            deallocate(device, block);
        }
}

/* New pages of the host's cost more than the work on them, so a block of moderate size may be up to
 * twice what is asked for. */
static struct block **best_list(const struct device *device, struct pool *pool, int64_t bytes) {
    struct block **exact = list_for(pool, bytes), **list = exact;
    const bool may_be_larger = !device->info.is_gpu && !is_mallocs(device, bytes) &&
                               bytes <= HOST_SLACK_BYTES &&
                               pool->used + 2 * bytes <= device->capacity / 2;
    while (may_be_larger && !*list && list < exact + (1 << STEP_BITS)) list++;
    return list;
}

static struct block *find(const struct device *device, struct pool *pool, int64_t bytes) {
    struct block **list = best_list(device, pool, bytes), *block = *list;
    if (block) {
        *list = block->next;
        count_kept(device, pool, block->bytes, -1);
        return block;
    }
    /* The host's memory is also the program's, so the pool adds little to its peak. */
    const int64_t room =
        device->info.is_gpu ? device->capacity : pool->most_used + HOST_SLACK_BYTES;
    if (pool->kept && !is_mallocs(device, bytes)) trim_to(device, pool, room - pool->used - bytes);
    block = allocate(device, bytes);
    if (block || !pool->kept) return block;
    trim_to(device, pool, 0);
    return allocate(device, bytes);
}

struct block *pool_take(const struct device *device, int64_t bytes) {
    struct pool *pool = &pools[device->slot];
    bytes = pool_footprint(bytes);
    pthread_mutex_lock(&pool->lock);
    const bool has_room = pool->used + bytes <= device->capacity;
    const bool is_struck = has_room && fault_strikes(FAULT_ALLOCATION);
    struct block *block = has_room && !is_struck ? find(device, pool, bytes) : NULL;
    pool->is_hopeless = is_struck || (has_room && !block && is_mallocs(device, bytes));
    if (block) {
        pool->used += block->bytes;
        if (pool->used > pool->most_used) pool->most_used = pool->used;
        pool->refusing_since = 0;
    } else if (pool->running || !pool->refusing_since) {
        pool->refusing_since = clock_now();
    }
    pthread_mutex_unlock(&pool->lock);
    return block;
}

void pool_give(const struct device *device, struct block *block) {
    struct pool *pool = &pools[device->slot];
    pthread_mutex_lock(&pool->lock);
    pool->used -= block->bytes;
    pool->refusing_since = 0;
    if (is_mallocs(device, block->bytes) &&
        pool->kept_small + block->bytes > MOST_KEPT_SMALL_BYTES) {
        deallocate(device, block);
    } else {
        struct block **list = list_for(pool, block->bytes);
        block->next = *list;
        *list = block;
        count_kept(device, pool, block->bytes, 1);
    }
    pthread_mutex_unlock(&pool->lock);
}

void pool_pin(const struct device *host, struct block *block) {
    if (!block->is_pinned && !is_mallocs(host, block->bytes))
        block->is_pinned = gpu_pin(block->data, (size_t)block->bytes);
}

void pool_trim(const struct device *device) {
    struct pool *pool = &pools[device->slot];
    pthread_mutex_lock(&pool->lock);
    trim_to(device, pool, 0);
    pthread_mutex_unlock(&pool->lock);
}

void pool_usage(int64_t *used, int64_t *kept, const struct device *device) {
    struct pool *pool = &pools[device->slot];
    pthread_mutex_lock(&pool->lock);
    *used = pool->used;
    *kept = pool->kept;
    pthread_mutex_unlock(&pool->lock);
}

bool pool_is_exhausted(const struct device *device) {
    struct pool *pool = &pools[device->slot];
    pthread_mutex_lock(&pool->lock);
    const bool exhausted =
        pool->is_hopeless ||
        (pool->refusing_since && !pool->running &&
         clock_now() > fmax(pool->refusing_since, pool->receiving_until) + PATIENCE_SECONDS);
    pthread_mutex_unlock(&pool->lock);
    return exhausted;
}

void pool_note_running(const struct device *device, int change) {
    struct pool *pool = &pools[device->slot];
    pthread_mutex_lock(&pool->lock);
    pool->running += change;
    pool->refusing_since = 0;
    pthread_mutex_unlock(&pool->lock);
}

void pool_note_transfer(const struct device *device, int64_t bytes) {
    struct pool *pool = &pools[device->slot];
    pthread_mutex_lock(&pool->lock);
    pool->receiving_until = fmax(pool->receiving_until, clock_now() + (double)bytes / SLOWEST_LINK);
    pthread_mutex_unlock(&pool->lock);
}
