/* Merging on CPUs. Comparing key by key is slower than vqsort on keys that fit the cache. So binary
 * searches find the next few thousand keys of the output among the parts, and those are sorted. */
#include "codelets/merge.h"

#include "codelets/sort_key.h"
#include "codelets/sort_parts.h"

#include <omp.h>
#include <string.h>

enum { BATCH_KEYS = 4096, LEAST_STEP = 64 };

struct merge {
    const pld_tile *parts;
    int64_t count;
    pld_type type;
    bool descending;
};

static uint64_t key_of(const struct merge *merge, int64_t part, int64_t at) {
    return sort_key_at(merge->parts[part].data, at, merge->type, merge->descending);
}

/* The first position in [low, high) of a part whose key is above `key`. */
static int64_t first_above(const struct merge *merge, int64_t part, int64_t low, int64_t high,
                           uint64_t key) {
    while (low < high) {
        const int64_t middle = low + (high - low) / 2;
        if (key_of(merge, part, middle) <= key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static int64_t count_up_to(const struct merge *merge, int64_t part, uint64_t key) {
    return first_above(merge, part, 0, merge->parts[part].rows, key);
}

/* Cuts each part so that the first `position` keys of the output lie before the cuts. */
static void cut_at(int64_t *cuts, const struct merge *merge, int64_t position) {
    uint64_t low = 0, high = UINT64_MAX;
    while (low < high) { /* the least key with so many up to it */
        const uint64_t middle = low + (high - low) / 2;
        int64_t count = 0;
        for (int64_t part = 0; part < merge->count; part++)
            count += count_up_to(merge, part, middle);
        if (count < position)
            low = middle + 1;
        else
            high = middle;
    }
    for (int64_t part = 0; part < merge->count; part++) {
        cuts[part] = low ? count_up_to(merge, part, low - 1) : 0;
        position -= cuts[part];
    }
    for (int64_t part = 0; part < merge->count; part++) {
        const int64_t ties = least_of(position, count_up_to(merge, part, low) - cuts[part]);
        cuts[part] += ties;
        position -= ties;
    }
}

/* Looks a step ahead in each part. No key beyond those steps is below the least key that ends one,
 * so the keys up to that come next. Returns their number. */
static int64_t merge_batch(char *out, const struct merge *merge, int64_t *at, const int64_t *ends) {
    const int64_t step = most_of(LEAST_STEP, BATCH_KEYS / merge->count),
                  size = (int64_t)type_size(merge->type);
    uint64_t bound = UINT64_MAX;
    for (int64_t part = 0; part < merge->count; part++) {
        const uint64_t key =
            ends[part] - at[part] > step ? key_of(merge, part, at[part] + step - 1) : UINT64_MAX;
        if (key < bound) bound = key;
    }
    int64_t taken = 0, sources = 0;
    for (int64_t part = 0; part < merge->count; part++) {
        const int64_t count =
            first_above(merge, part, at[part], least_of(ends[part], at[part] + step), bound) -
            at[part];
        if (!count) continue;
        memcpy(out + taken * size, (const char *)merge->parts[part].data + at[part] * size,
               (size_t)(count * size));
        at[part] += count;
        taken += count;
        sources++;
    }
    if (sources > 1) sort_in_place(out, taken, merge->type, merge->descending);
    return taken;
}

static size_t merge_cpu_scratch(const pld_tile *tiles, const void *argument, int threads) {
    (void)tiles;
    return 2 * (size_t)threads * (size_t)((const struct merge_argument *)argument)->parts *
           sizeof(int64_t);
}

static pld_status merge_cpu(const pld_tile *tiles, const void *argument) {
    const struct merge_argument *given = argument;
    const pld_tile *out = &tiles[MERGE_OUT];
    const struct merge merge = {tiles + MERGE_PARTS, given->parts, out->type,
                                given->order.descending};
    int64_t *cuts = merge_extras(tiles, argument)[TILE_SCRATCH].data;
#pragma omp parallel
    {
        const int64_t thread = omp_get_thread_num(),
                      share = divide_up(out->rows, omp_get_num_threads());
        const int64_t first = least_of(out->rows, thread * share),
                      end = least_of(out->rows, first + share);
        int64_t *at = cuts + 2 * thread * merge.count, *ends = at + merge.count;
        cut_at(at, &merge, first);
        cut_at(ends, &merge, end);
        for (int64_t done = first; done < end;)
            done += merge_batch((char *)out->data + done * (int64_t)type_size(out->type), &merge,
                                at, ends);
    }
    return PLD_OK;
}

const struct kernel merge_kernel = {.name = "merge",
                                    .cpu = merge_cpu,
                                    .cuda = IF_CUDA(merge_cuda),
                                    .cpu_scratch = merge_cpu_scratch,
                                    .cuda_scratch = IF_CUDA(sort_cuda_scratch)};
