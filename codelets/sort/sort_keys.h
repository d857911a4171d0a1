/* Part of sort_template.h: keys without values.
 *
 * Each thread classifies its share of the keys once. It collects them in one buffer for each
 * bucket, and moves a full buffer to its share of the spare memory as a block, linked to that
 * bucket's previous one. Each bucket is then gathered into its final place and goes to vqsort while
 * it is in cache. */

static void WIDE(sort_keys_alone)(const struct sort *sort) {
    WIDE(encode)(sort->keys, sort->keys, sort->count, sort);
    WIDE(vqsort)(sort->keys, sort->count);
    WIDE(decode)(sort->keys, sort->count, sort);
}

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
                memcpy((KEY *)sort->spare + block * block_keys, buffers + cursor,
                       block_keys * sizeof(KEY));
                sort->previous_block[block] = chains[b].last_block;
                chains[b].last_block = block++;
                chains[b].blocks++;
            }
            cursors[b] = cursor;
        }
    }
    for (int b = 0; b < sort->buckets; b++) chains[b].loose = cursors[b] & (block_keys - 1);
}

static void WIDE(gather)(KEY *to, const struct sort *sort, int bucket) {
    const int64_t block_keys = sort->block_keys;
    const KEY *blocks = sort->spare;
    for (int share = 0; share < sort->shares; share++) {
        const int64_t index = (int64_t)share * sort->buckets + bucket;
        const struct chain *chain = &sort->chains[index];
        memcpy(to, (const KEY *)sort->buffers + index * block_keys, chain->loose * sizeof(KEY));
        to += chain->loose;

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

static void WIDE(sort_keys_in_team)(const struct sort *sort) {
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
            const KEY bits = WIDE(sort_bits)(ceilings[b], sort->kind, sort->descending);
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
