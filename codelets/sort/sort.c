/* Sorting on CPUs: a team divides the keys into buckets by a sample, and one thread sorts each. */
#include "codelets/common/bits.h"
#include "codelets/common/prefetch.h"
#include "codelets/common/simd.h"
#include "codelets/common/words.h"
#include "codelets/sort/sort_key.h"
#include "codelets/sort/sort_parts.h"

#include <omp.h>
#include <string.h>

enum {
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
    NO_BLOCK = -1,
    FEW_PAIRS = 12,      /* are ranked by comparing all with all */
    PACKED_PAIRS = 8192, /* go to vqsort, as keys with their positions */
    PART_BITS = 10,      /* a digit aims at parts of 2^10 pairs */
    LEAST_DIGIT_BITS = 5,
    MOST_DIGIT_BITS = 8
};

/* What one share holds of one bucket. */
struct chain {
    int64_t last_block, blocks, loose; /* the last counts the keys that are in no block */
};

struct sort {
    void *keys, *values;
    int64_t count, key_size, value_size; /* the last is 0 if there are no values */
    enum type_class kind;
    bool descending;
    int shares, buckets;
    int64_t block_keys; /* a power of two */

    /* In the scratch. */
    void *spare, *spare_values; /* room for all; keys alone go there in blocks */
    void *buffers;              /* [share][bucket][block_keys] */
    int64_t *previous_block;    /* [block] */
    struct chain *chains;       /* [share][bucket] */
    uint16_t *guide;            /* [slot] */
};

/* Shares start at a block, so that the blocks which a share fills fit in the same range. */
static int64_t share_start(const struct sort *sort, int share) {
    const int64_t blocks_each = divide_up(divide_up(sort->count, sort->block_keys), sort->shares);
    return least_of(share * blocks_each * sort->block_keys, sort->count);
}

/* Where each bucket starts in the sorted keys, and then their count. */
static void place_buckets(int64_t *starts, const struct sort *sort) {
    starts[0] = 0;
    for (int bucket = 0; bucket < sort->buckets; bucket++) {
        starts[bucket + 1] = starts[bucket];
        for (int share = 0; share < sort->shares; share++) {
            const struct chain *chain = &sort->chains[share * sort->buckets + bucket];
            starts[bucket + 1] += chain->blocks * sort->block_keys + chain->loose;
        }
    }
}

static int bits_in(uint64_t x) { return x ? 64 - __builtin_clzll(x) : 0; }

SIMD_BODY void move_value(void *to, int64_t to_index, const void *from, int64_t from_index,
                          int64_t size) {
    store_word(to, to_index, (size_t)size, load_word(from, from_index, (size_t)size));
}

/* The hardware does not follow hundreds of streams at once. */
SIMD_BODY void prefetch_next_line(const void *written) {
    __builtin_prefetch((const char *)written + CACHE_LINE, 1);
}

#define KEY uint32_t
#define WIDE(name) name##_32
#include "codelets/sort/sort_template.h"

#define KEY uint64_t
#define WIDE(name) name##_64
#include "codelets/sort/sort_template.h"

static struct sort sort_of(const pld_tile *tiles, bool descending, int threads) {
    const pld_tile *keys = &tiles[SORT_KEYS];
    const int64_t shares = least_of(MOST_BUCKETS / BUCKETS_PER_SHARE, keys->rows / LEAST_SHARE);
    return (struct sort){.keys = keys->data,
                         .values = tiles[SORT_VALUES].data,
                         .count = keys->rows,
                         .key_size = (int64_t)type_size(keys->type),
                         .value_size = sort_value_size(tiles),
                         .kind = type_class_of(keys->type),
                         .descending = descending,
                         .shares = (int)least_of(threads, shares)};
}

static int64_t spare_bytes(const struct sort *sort) {
    return sort_spare_bytes(sort->count, sort->key_size) +
           sort_spare_bytes(sort->count, sort->value_size);
}

static void set_spare(struct sort *sort, char *spare) {
    sort->spare = spare;
    sort->spare_values = spare + sort_spare_bytes(sort->count, sort->key_size);
}

/* Bytes for the buffers, links, chains and guide. lay_out fits the team to it. */
static int64_t allowance(const struct sort *sort) { return spare_bytes(sort) / 32 + (1 << 19); }

static size_t sort_cpu_scratch(const pld_tile *tiles, const void *argument, int threads) {
    (void)argument;
    const struct sort sort = sort_of(tiles, false, threads);
    if (sort.shares > 1) return (size_t)(spare_bytes(&sort) + allowance(&sort));
    return sort.value_size ? (size_t)spare_bytes(&sort) : 0;
}

/* Chooses the buckets and the largest blocks that the allowance has room for, if there are any.
 * Pairs need no blocks. */
static bool lay_out(struct sort *sort, char *scratch) {
    const int64_t bytes = spare_bytes(sort);
    const int64_t for_cache = least_of(bytes / BUCKET_BYTES, CACHED_BUCKETS);
    sort->buckets = (int)most_of((int64_t)sort->shares * BUCKETS_PER_SHARE, for_cache);

    const int64_t guide_bytes = (int64_t)sizeof(uint16_t) * sort->buckets * SLOTS_PER_BUCKET;
    const int64_t chains = (int64_t)sort->shares * sort->buckets;
    for (int64_t block = LARGEST_BLOCK; block >= SMALLEST_BLOCK; block /= 2) {
        const int64_t blocks = sort->value_size ? 0 : bytes / block;
        const int64_t buffer_bytes = sort->value_size ? 0 : chains * block;
        const int64_t overhead = buffer_bytes + chains * (int64_t)sizeof(struct chain) +
                                 blocks * (int64_t)sizeof(int64_t) + guide_bytes;
        if (overhead > allowance(sort)) continue;
        sort->block_keys = block / sort->key_size;
        set_spare(sort, scratch);
        sort->buffers = scratch + bytes;
        sort->previous_block = (int64_t *)(scratch + bytes + buffer_bytes);
        sort->chains = (struct chain *)(sort->previous_block + blocks);
        sort->guide = (uint16_t *)(sort->chains + chains);
        return true;
    }
    return false;
}

void sort_alone(const pld_tile *tiles, bool descending, void *spare) {
    struct sort sort = sort_of(tiles, descending, 1);
    if (sort.count < 2) return;
    if (sort.value_size) {
        set_spare(&sort, spare);
        (sort.key_size == 4 ? sort_pairs_alone_32 : sort_pairs_alone_64)(&sort);
    } else {
        (sort.key_size == 4 ? sort_keys_alone_32 : sort_keys_alone_64)(&sort);
    }
}

static pld_status sort_cpu(const pld_tile *tiles, const void *argument) {
    char *scratch = tiles[SORT_OPERANDS + TILE_SCRATCH].data;
    struct sort sort =
        sort_of(tiles, ((const struct sort_argument *)argument)->descending, omp_get_max_threads());
    while (sort.shares > 1 && !lay_out(&sort, scratch)) sort.shares--;

    if (sort.shares <= 1)
        sort_alone(tiles, sort.descending, scratch);
    else if (sort.value_size)
        (sort.key_size == 4 ? sort_pairs_in_team_32 : sort_pairs_in_team_64)(&sort);
    else
        (sort.key_size == 4 ? sort_keys_in_team_32 : sort_keys_in_team_64)(&sort);
    return PLD_OK;
}

const struct kernel sort_kernel = {.name = "sort",
                                   .cpu = sort_cpu,
                                   .cuda = IF_CUDA(sort_cuda),
                                   .cpu_scratch = sort_cpu_scratch,
                                   .cuda_scratch = IF_CUDA(sort_cuda_scratch),
                                   .is_recordable = true};
