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

/* Bucket b takes the keys above ceilings[b - 1], up to ceilings[b]. A key that is frequent enough
 * to be drawn twice gets a bucket to itself. */
static void WIDE(choose_ceilings)(KEY *ceilings, const struct sort *sort) {
    const KEY *keys = sort->keys;
    KEY *samples = sort->blocks;
    const int64_t count = (int64_t)sort->buckets * SAMPLES_PER_BUCKET;
    for (int64_t i = 0; i < count; i++) samples[i] = keys[scramble(i) % (uint64_t)sort->count];
    WIDE(encode)(samples, samples, count, sort);
    WIDE(vqsort)(samples, count);

    const int last = sort->buckets - 1;
    for (int64_t b = 0; b < last; b++) ceilings[b] = samples[(b + 1) * SAMPLES_PER_BUCKET];
    ceilings[last] = (KEY)-1;
    for (int b = 0; b < last; b++)
        if (ceilings[b] == ceilings[b + 1] && ceilings[b] > (b ? ceilings[b - 1] : 0))
            ceilings[b]--;
}

static bool WIDE(holds_one_key)(const KEY *ceilings, int bucket) {
    return bucket ? ceilings[bucket] - ceilings[bucket - 1] == 1 : ceilings[0] == 0;
}

/* A search tree whose node i has the children 2i and 2i + 1; leaf buckets + b is bucket b. */
static void WIDE(plant_tree)(KEY *tree, const KEY *ceilings, int buckets) {
    for (int first = 1, span = buckets; first < buckets; first *= 2, span /= 2)
        for (int i = 0; i < first; i++) tree[first + i] = ceilings[i * span + span / 2 - 1];
}

/* Reads and writes up to the next multiple of INTERLEAVE. */
static void WIDE(classify)(uint16_t *buckets, const KEY *keys, int64_t count, const KEY *tree,
                           int levels) {
    for (int64_t i = 0; i < count; i += INTERLEAVE) {
        size_t nodes[INTERLEAVE];
        for (int k = 0; k < INTERLEAVE; k++) nodes[k] = 1;
        for (int level = 0; level < levels; level++)
            for (int k = 0; k < INTERLEAVE; k++)
                nodes[k] += nodes[k] + (tree[nodes[k]] < keys[i + k]);
        for (int k = 0; k < INTERLEAVE; k++)
            buckets[i + k] = (uint16_t)(nodes[k] - ((size_t)1 << levels));
    }
}

static void WIDE(partition)(const struct sort *sort, const KEY *tree, int share) {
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
    uint16_t buckets[BATCH];
    for (int64_t at = start; at < end; at += BATCH) {
        const int64_t count = least_of(BATCH, end - at);
        WIDE(encode)(batch, (const KEY *)sort->keys + at, count, sort);
        WIDE(classify)(buckets, batch, count, tree, sort->levels);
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
    KEY ceilings[MOST_BUCKETS], tree[MOST_BUCKETS];
    int64_t starts[MOST_BUCKETS + 1];
    WIDE(choose_ceilings)(ceilings, sort);
    WIDE(plant_tree)(tree, ceilings, sort->buckets);

#pragma omp parallel
    {
#pragma omp for schedule(dynamic)
        for (int share = 0; share < sort->shares; share++) WIDE(partition)(sort, tree, share);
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

#undef KEY
#undef WIDE
