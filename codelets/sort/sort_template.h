/* Part of sort.c, for one width of key: sort keys, and the buckets that a sample divides them into.
 * KEY is the unsigned type, and WIDE(name) is name_32 or name_64. */

SIMD_BODY void WIDE(encode_loop)(KEY *to, const KEY *from, int64_t count, const struct sort *sort) {
    const enum type_class kind = sort->kind;
    const bool descending = sort->descending;
#pragma omp simd
    for (int64_t i = 0; i < count; i++) to[i] = WIDE(sort_key)(from[i], kind, descending);
}
SIMD_FUNCTION(WIDE(encode), WIDE(encode_loop),
              (KEY * to, const KEY *from, int64_t count, const struct sort *sort),
              (to, from, count, sort))

SIMD_BODY void WIDE(decode_loop)(KEY *keys, int64_t count, const struct sort *sort) {
    const enum type_class kind = sort->kind;
    const bool descending = sort->descending;
#pragma omp simd
    for (int64_t i = 0; i < count; i++) keys[i] = WIDE(sort_bits)(keys[i], kind, descending);
}
SIMD_FUNCTION(WIDE(decode), WIDE(decode_loop), (KEY * keys, int64_t count, const struct sort *sort),
              (keys, count, sort))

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
    KEY *samples = sort->spare;
    const int64_t count = (int64_t)sort->buckets * SAMPLES_PER_BUCKET;
    for (int64_t i = 0; i < count; i++) samples[i] = keys[scrambled(i) % (uint64_t)sort->count];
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

#include "codelets/sort/sort_keys.h"
#include "codelets/sort/sort_pairs.h"

#undef SPLITTERS
#undef KEY
#undef WIDE
