/* The part of sort.c that depends on the width of a key. KEY is the unsigned type, and WIDE(name)
 * is name_32 or name_64. */

SIMD_BODY void WIDE(encode_loop)(KEY *to, const KEY *from, int64_t count, const struct sort *sort) {
    const bool real = sort->real, descending = sort->descending;
#pragma omp simd
    for (int64_t i = 0; i < count; i++) to[i] = WIDE(sort_key)(from[i], real, descending);
}
SIMD_FUNCTION(WIDE(encode), WIDE(encode_loop),
              (KEY * to, const KEY *from, int64_t count, const struct sort *sort),
              (to, from, count, sort))

SIMD_BODY void WIDE(decode_loop)(KEY *keys, int64_t count, const struct sort *sort) {
    const bool real = sort->real, descending = sort->descending;
#pragma omp simd
    for (int64_t i = 0; i < count; i++) keys[i] = WIDE(sort_bits)(keys[i], real, descending);
}
SIMD_FUNCTION(WIDE(decode), WIDE(decode_loop), (KEY * keys, int64_t count, const struct sort *sort),
              (keys, count, sort))

static void WIDE(sort_alone)(const struct sort *sort) {
    WIDE(encode)(sort->keys, sort->keys, sort->count, sort);
    WIDE(vqsort)(sort->keys, sort->count);
    WIDE(decode)(sort->keys, sort->count, sort);
}

/* Bucket b takes the keys above ceilings[b - 1], up to ceilings[b]. To find it, the range of the
 * splitters is cut into equal slots, whose first and last also take the keys beyond. The guide
 * names the first bucket of each slot, and a binary search goes on from there. */
struct WIDE(splitters) {
    KEY lowest, span;
    int slot_bits;
    int search_levels;              /* none, unless the splitters crowd into some slot */
    KEY ceilings[2 * MOST_BUCKETS]; /* filled up with the largest key, for the search */
};
#define SPLITTERS struct WIDE(splitters)

SIMD_BODY KEY WIDE(slot_of)(const SPLITTERS *splitters, KEY key) {
    const KEY offset = (key > splitters->lowest ? key : splitters->lowest) - splitters->lowest;
    return (offset < splitters->span ? offset : splitters->span) >> splitters->slot_bits;
}

static KEY WIDE(slot_ceiling)(const SPLITTERS *splitters, KEY slot) {
    if (slot == splitters->span >> splitters->slot_bits) return (KEY)-1;
    return splitters->lowest + ((slot + 1) << splitters->slot_bits) - 1;
}

/* Returns buckets - 1 keys, in the scratch, that cut a sample into equal parts. */
static const KEY *WIDE(draw_quantiles)(const struct sort *sort) {
    const KEY *keys = sort->keys;
    KEY *samples = sort->blocks;
    const int64_t count = (int64_t)sort->buckets * SAMPLES_PER_BUCKET;
    for (int64_t i = 0; i < count; i++) samples[i] = keys[scramble(i) % (uint64_t)sort->count];
    WIDE(encode)(samples, samples, count, sort);
    WIDE(vqsort)(samples, count);
    for (int64_t b = 1; b < sort->buckets; b++) samples[b - 1] = samples[b * SAMPLES_PER_BUCKET];
    return samples;
}

static void WIDE(add_ceiling)(SPLITTERS *splitters, int *used, KEY key) {
    if (*used == 0 || key > splitters->ceilings[*used - 1]) splitters->ceilings[(*used)++] = key;
}

/* The quantiles of a slot move to its end, where they need no search, unless that would make too
 * large a bucket. Then they stay, and a key that is drawn twice gets a bucket to itself. */
static void WIDE(choose_splitters)(SPLITTERS *splitters, const struct sort *sort) {
    const KEY *quantiles = WIDE(draw_quantiles)(sort);
    const int count = sort->buckets - 1;
    const int most_merged = sort->buckets / (sort->shares * BUCKETS_PER_SHARE);
    splitters->lowest = quantiles[0];
    splitters->span = quantiles[count - 1] - quantiles[0];
    splitters->slot_bits = 0;
    while (splitters->span >> splitters->slot_bits >= (KEY)sort->buckets * SLOTS_PER_BUCKET)
        splitters->slot_bits++;

    int used = 0;
    for (int first = 0, end = 0; first < count; first = end) {
        const KEY slot = WIDE(slot_of)(splitters, quantiles[first]);
        while (end < count && WIDE(slot_of)(splitters, quantiles[end]) == slot) end++;
        if (end - first <= most_merged) {
            WIDE(add_ceiling)(splitters, &used, WIDE(slot_ceiling)(splitters, slot));
            continue;
        }
        for (int i = first; i < end; i++) {
            if (i + 1 < end && quantiles[i] == quantiles[i + 1] && quantiles[i] > 0)
                WIDE(add_ceiling)(splitters, &used, quantiles[i] - 1);
            WIDE(add_ceiling)(splitters, &used, quantiles[i]);
        }
    }
    while (used < 2 * sort->buckets) splitters->ceilings[used++] = (KEY)-1;
}

static void WIDE(write_guide)(uint16_t *guide, SPLITTERS *splitters) {
    splitters->search_levels = 0;
    int bucket = 0;
    for (KEY slot = 0; slot <= splitters->span >> splitters->slot_bits; slot++) {
        const KEY ceiling = WIDE(slot_ceiling)(splitters, slot);
        guide[slot] = (uint16_t)bucket;
        while (splitters->ceilings[bucket] < ceiling) bucket++;
        while ((bucket - guide[slot]) >> splitters->search_levels) splitters->search_levels++;
        bucket += splitters->ceilings[bucket] == ceiling;
    }
}

static bool WIDE(holds_one_key)(const KEY *ceilings, int bucket) {
    return bucket ? ceilings[bucket] - ceilings[bucket - 1] == 1 : ceilings[0] == 0;
}

/* One step at a time for the whole batch, so that no load waits for another. */
SIMD_BODY void WIDE(classify_loop)(uint32_t *restrict buckets, const KEY *keys,
                                   const SPLITTERS *splitters, const uint16_t *guide) {
    for (int i = 0; i < BATCH; i++) buckets[i] = (uint32_t)WIDE(slot_of)(splitters, keys[i]);
    for (int i = 0; i < BATCH; i++) buckets[i] = guide[buckets[i]];
    for (int level = splitters->search_levels - 1; level >= 0; level--) {
        const KEY *middles = splitters->ceilings + ((size_t)1 << level) - 1;
        for (int i = 0; i < BATCH; i++)
            buckets[i] += (uint32_t)(middles[buckets[i]] < keys[i]) << level;
    }
}
SIMD_FUNCTION(WIDE(classify), WIDE(classify_loop),
              (uint32_t *restrict buckets, const KEY *keys, const SPLITTERS *splitters,
               const uint16_t *guide),
              (buckets, keys, splitters, guide))

static void WIDE(partition)(const struct sort *sort, const SPLITTERS *splitters, int share) {
    const uint32_t block_keys = (uint32_t)sort->block_keys;
    const int64_t start = share_start(sort, share), end = share_start(sort, share + 1);
    const int64_t first_chain = (int64_t)share * sort->buckets;
    struct chain *chains = sort->chains + first_chain;
    KEY *buffers = (KEY *)sort->buffers + first_chain * block_keys;
    int64_t block = start / block_keys;

    uint32_t cursors[MOST_BUCKETS]; /* into `buffers` */
    for (int b = 0; b < sort->buckets; b++) {
        cursors[b] = b * block_keys;
        chains[b] = (struct chain){.last_block = NO_BLOCK};
    }

    KEY batch[BATCH] = {0};
    uint32_t buckets[BATCH];
    for (int64_t at = start; at < end; at += BATCH) {
        const int64_t count = least_of(BATCH, end - at);
        WIDE(encode)(batch, (const KEY *)sort->keys + at, count, sort);
        WIDE(classify)(buckets, batch, splitters, sort->guide);
        for (int64_t i = 0; i < count; i++) {
            const size_t b = buckets[i];
            uint32_t cursor = cursors[b];
            buffers[cursor++] = batch[i];
            if (__builtin_expect(cursor & (block_keys - 1), 1) == 0) {
                cursor -= block_keys;
                memcpy((KEY *)sort->blocks + block * block_keys, buffers + cursor,
                       block_keys * sizeof(KEY));
                sort->previous_block[block] = chains[b].last_block;
                chains[b].last_block = block++;
                chains[b].blocks++;
            }
            cursors[b] = cursor;
        }
    }
    for (int b = 0; b < sort->buckets; b++) chains[b].buffered = cursors[b] & (block_keys - 1);
}

static void WIDE(gather)(KEY *to, const struct sort *sort, int bucket) {
    const int64_t block_keys = sort->block_keys;
    const KEY *blocks = sort->blocks;
    for (int share = 0; share < sort->shares; share++) {
        const int64_t index = (int64_t)share * sort->buckets + bucket;
        const struct chain *chain = &sort->chains[index];
        memcpy(to, (const KEY *)sort->buffers + index * block_keys, chain->buffered * sizeof(KEY));
        to += chain->buffered;

        for (int64_t block = chain->last_block; block != NO_BLOCK; to += block_keys) {
            const int64_t next = sort->previous_block[block];
            if (next != NO_BLOCK) { /* the hardware cannot guess where a chain leads */
                __builtin_prefetch(&sort->previous_block[next]);
                for (int64_t i = 0; i < block_keys; i += CACHE_LINE / sizeof(KEY))
                    __builtin_prefetch(&blocks[next * block_keys + i]);
            }
            memcpy(to, &blocks[block * block_keys], block_keys * sizeof(KEY));
            block = next;
        }
    }
}

static void WIDE(sample_sort)(const struct sort *sort) {
    KEY *keys = sort->keys;
    int64_t starts[MOST_BUCKETS + 1];
    SPLITTERS splitters = {0};
    const KEY *ceilings = splitters.ceilings;
    WIDE(choose_splitters)(&splitters, sort);
    WIDE(write_guide)(sort->guide, &splitters);

#pragma omp parallel
    {
#pragma omp for schedule(dynamic)
        for (int share = 0; share < sort->shares; share++) WIDE(partition)(sort, &splitters, share);
#pragma omp single
        place_buckets(starts, sort);

        /* A bucket of one key may be of any size, so all threads fill it. */
        for (int b = 0; b < sort->buckets; b++) {
            if (!WIDE(holds_one_key)(ceilings, b)) continue;
            const KEY bits = WIDE(sort_bits)(ceilings[b], sort->real, sort->descending);
#pragma omp for schedule(static) nowait
            for (int64_t i = starts[b]; i < starts[b + 1]; i++) keys[i] = bits;
        }

#pragma omp for schedule(dynamic) nowait
        for (int b = 0; b < sort->buckets; b++) {
            const int64_t count = starts[b + 1] - starts[b];
            if (count == 0 || WIDE(holds_one_key)(ceilings, b)) continue;
            WIDE(gather)(keys + starts[b], sort, b);
            WIDE(vqsort)(keys + starts[b], count);
            WIDE(decode)(keys + starts[b], count, sort);
        }
    }
}

#undef SPLITTERS
#undef KEY
#undef WIDE
