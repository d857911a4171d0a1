/* Sorting on CPUs: a sample sort whose buckets go to vqsort.
 *
 * Each thread classifies its share of the keys once. It collects them in one buffer for each
 * bucket, and moves a full buffer to its share of the scratch as a block, linked to that bucket's
 * previous one. Each bucket is then gathered into its final place and sorted while it is in cache.
 */
#include "codelets/simd.h"
#include "codelets/sort_key.h"
#include "codelets/sort_parts.h"

#include <omp.h>
#include <string.h>

enum {
    CACHE_LINE = 64,
    MOST_BUCKETS = 1 << 11,
    CACHED_BUCKETS = 512,
    BUCKET_BYTES = 1 << 19,
    LARGEST_BLOCK = 1024,
    SMALLEST_BLOCK = 256,
    LEAST_SHARE = 1 << 15, /* keys that repay waking a thread */
    BUCKETS_PER_SHARE = 4, /* at least, so that unequal buckets even out */
    SAMPLES_PER_BUCKET = 32,
    SLOTS_PER_BUCKET = 128,
    BATCH = 256, /* keys classified at a time */
    NO_BLOCK = -1
};

/* What one share holds of one bucket. */
struct chain {
    int64_t last_block, blocks, buffered;
};

struct sort {
    void *keys;
    int64_t count;
    bool real, descending;
    int shares, buckets;
    int64_t block_keys; /* a power of two */

    /* In the scratch. */
    void *buffers;           /* [share][bucket][block_keys] */
    void *blocks;            /* [block][block_keys] */
    int64_t *previous_block; /* [block] */
    struct chain *chains;    /* [share][bucket] */
    uint16_t *guide;         /* [slot] */
};

/* Shares start at a block, so that the blocks which a share fills fit in the same range. */
static int64_t share_start(const struct sort *sort, int share) {
    const int64_t blocks_each = divide_up(divide_up(sort->count, sort->block_keys), sort->shares);
    return least_of(share * blocks_each * sort->block_keys, sort->count);
}

/* SplitMix64's output function: sample positions that no regular input follows. */
static uint64_t scramble(uint64_t x) {
    x = (x + 1) * UINT64_C(0x9e3779b97f4a7c15);
    x = (x ^ (x >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    x = (x ^ (x >> 27)) * UINT64_C(0x94d049bb133111eb);
    return x ^ (x >> 31);
}

/* Where each bucket starts in the sorted keys, and then their count. */
static void place_buckets(int64_t *starts, const struct sort *sort) {
    starts[0] = 0;
    for (int bucket = 0; bucket < sort->buckets; bucket++) {
        starts[bucket + 1] = starts[bucket];
        for (int share = 0; share < sort->shares; share++) {
            const struct chain *chain = &sort->chains[share * sort->buckets + bucket];
            starts[bucket + 1] += chain->blocks * sort->block_keys + chain->buffered;
        }
    }
}

#define KEY uint32_t
#define WIDE(name) name##_32
#include "codelets/sort_template.h"

#define KEY uint64_t
#define WIDE(name) name##_64
#include "codelets/sort_template.h"

static int most_shares(const pld_tile *keys, int threads) {
    return (int)least_of(least_of(threads, MOST_BUCKETS / BUCKETS_PER_SHARE),
                         keys->rows / LEAST_SHARE);
}

/* Bytes for the buffers, links, chains and guide. It does not depend on the number of threads,
 * which may have changed since the scratch was asked for. */
static int64_t allowance(int64_t key_bytes) { return key_bytes / 32 + (1 << 19); }

static size_t sort_cpu_scratch(const pld_tile *tiles, const void *argument, int threads) {
    (void)argument;
    const pld_tile *keys = &tiles[SORT_KEYS];
    const int64_t bytes = keys->rows * (int64_t)type_size(keys->type);
    return most_shares(keys, threads) > 1 ? (size_t)(bytes + allowance(bytes)) : 0;
}

/* Chooses the buckets and the largest blocks that the allowance has room for, if there are any. */
static bool lay_out(struct sort *sort, int64_t key_size, char *scratch) {
    const int64_t bytes = sort->count * key_size;
    const int64_t for_cache = least_of(bytes / BUCKET_BYTES, CACHED_BUCKETS);
    sort->buckets = (int)most_of((int64_t)sort->shares * BUCKETS_PER_SHARE, for_cache);

    const int64_t guide_bytes = (int64_t)sizeof(uint16_t) * sort->buckets * SLOTS_PER_BUCKET;
    const int64_t chains = (int64_t)sort->shares * sort->buckets;
    for (int64_t block = LARGEST_BLOCK; block >= SMALLEST_BLOCK; block /= 2) {
        const int64_t blocks = bytes / block;
        const int64_t overhead = chains * (block + (int64_t)sizeof(struct chain)) +
                                 blocks * (int64_t)sizeof(int64_t) + guide_bytes;
        if (overhead > allowance(bytes)) continue;
        sort->block_keys = block / key_size;
        sort->buffers = scratch;
        sort->blocks = scratch + chains * block;
        sort->previous_block = (int64_t *)(scratch + (chains + blocks) * block);
        sort->chains = (struct chain *)(sort->previous_block + blocks);
        sort->guide = (uint16_t *)(sort->chains + chains);
        return true;
    }
    return false;
}

void sort_in_place(void *keys, int64_t count, pld_type type, bool descending) {
    const struct sort sort = {
        .keys = keys, .count = count, .real = type_is_real(type), .descending = descending};
    (type_size(type) == 4 ? sort_alone_32 : sort_alone_64)(&sort);
}

static pld_status sort_cpu(const pld_tile *tiles, const void *argument) {
    const pld_tile *keys = &tiles[SORT_KEYS];
    if (keys->rows < 2) return PLD_OK;

    const int64_t key_size = (int64_t)type_size(keys->type);
    struct sort sort = {.keys = keys->data,
                        .count = keys->rows,
                        .real = type_is_real(keys->type),
                        .descending = ((const struct sort_argument *)argument)->descending,
                        .shares = most_shares(keys, omp_get_max_threads())};
    while (sort.shares > 1 && !lay_out(&sort, key_size, tiles[SORT_OPERANDS + TILE_SCRATCH].data))
        sort.shares--;

    if (sort.shares > 1)
        (key_size == 4 ? sample_sort_32 : sample_sort_64)(&sort);
    else
        sort_in_place(keys->data, keys->rows, keys->type, sort.descending);
    return PLD_OK;
}

const struct kernel sort_kernel = {.name = "sort",
                                   .cpu = sort_cpu,
                                   .cuda = IF_CUDA(sort_cuda),
                                   .cpu_scratch = sort_cpu_scratch,
                                   .cuda_scratch = IF_CUDA(sort_cuda_scratch)};
