/* On CPUs, comparing key by key is slower than sorting keys that fit the cache. So binary searches
 * find the next few thousand keys of the output among the parts, and those are sorted. On a GPU a
 * radix sort is quicker than merging many parts, so they are joined and sorted. */
#include "codelets/sort/merge.h"

#include "codelets/select/join.h"
#include "codelets/sort/sort_key.h"
#include "codelets/sort/sort_parts.h"

#include <omp.h>
#include <string.h>

enum { BATCH_KEYS = 4096, LEAST_STEP = 64 };

struct merge {
    pld_tile sorted[SORT_OPERANDS + TILE_EXTRAS]; /* the outputs, as a sort takes them */
    const pld_tile *parts;                        /* [output][part] */
    int64_t count;
    int outputs;
    pld_type type;
    bool descending;
};

static struct merge merge_of(const pld_tile *tiles, const void *argument) {
    const struct merge_argument *given = argument;
    struct merge merge = {.parts = tiles + given->outputs,
                          .count = given->parts,
                          .outputs = given->outputs,
                          .type = tiles->type,
                          .descending = given->order.descending};
    memcpy(merge.sorted, tiles, (size_t)merge.outputs * sizeof *tiles);
    memcpy(merge.sorted + SORT_OPERANDS, merge.parts + merge.outputs * merge.count + 1,
           TILE_EXTRAS * sizeof *tiles);
    return merge;
}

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

static int64_t step_of(const struct merge *merge) {
    return most_of(LEAST_STEP, BATCH_KEYS / merge->count);
}

/* What one thread merges, and its scratch. */
struct share {
    int64_t done; /* the position in the output */
    int64_t *at, *ends;
    char *spare;
};

static void take(const struct merge *merge, struct share *share, int64_t part, int64_t count) {
    for (int i = 0; i < merge->outputs; i++) {
        const int64_t size = (int64_t)type_size(merge->sorted[i].type);
        const char *from = merge->parts[i * merge->count + part].data;
        memcpy((char *)merge->sorted[i].data + share->done * size, from + share->at[part] * size,
               (size_t)(count * size));
    }
    share->at[part] += count;
    share->done += count;
}

/* Looks a step ahead in each part. No key beyond those steps is below the least key that ends one,
 * so the keys up to that come next. The part where it ends may have more keys equal to it, for
 * which those of later parts must wait. */
static void merge_batch(const struct merge *merge, struct share *share) {
    const int64_t step = step_of(merge), first = share->done, *at = share->at, *ends = share->ends;
    uint64_t bound = UINT64_MAX;
    int64_t bounding = merge->count;
    for (int64_t part = merge->count - 1; part >= 0; part--) {
        if (ends[part] - at[part] <= step) continue;
        const uint64_t key = key_of(merge, part, at[part] + step - 1);
        if (key <= bound) bound = key, bounding = part;
    }
    int64_t sources = 0;
    for (int64_t part = 0; part < merge->count && (part <= bounding || bound > 0); part++) {
        const int64_t end =
            first_above(merge, part, at[part], least_of(ends[part], at[part] + step),
                        bound - (part > bounding));
        if (end == at[part]) continue;
        take(merge, share, part, end - at[part]);
        sources++;
    }
    if (sources < 2) return;
    pld_tile batch[SORT_OPERANDS] = {merge->sorted[SORT_KEYS], merge->sorted[SORT_VALUES]};
    for (int i = 0; i < merge->outputs; i++) {
        batch[i].data = (char *)batch[i].data + first * (int64_t)type_size(batch[i].type);
        batch[i].rows = share->done - first;
    }
    sort_alone(batch, merge->descending, share->spare);
}

static int64_t cuts_bytes(const struct merge *merge) {
    return sort_spare_bytes(2 * merge->count, sizeof(int64_t));
}

static int64_t share_bytes(const struct merge *merge) {
    const int64_t spare = sort_spare_bytes(step_of(merge) * merge->count, sizeof(uint64_t));
    return cuts_bytes(merge) + (merge->outputs > 1 ? 2 * spare : 0);
}

static bool only_joins(const struct merge_argument *argument) { return argument->only_joins; }

static size_t merge_cpu_scratch(const pld_tile *tiles, const void *argument, int threads) {
    const struct merge merge = merge_of(tiles, argument);
    return only_joins(argument) ? 0 : (size_t)(threads * share_bytes(&merge));
}

static pld_status join_all(const struct merge *merge, void *stream) {
    pld_status status = PLD_OK;
    for (int i = 0; i < merge->outputs && !status; i++)
        status = join_parts(&merge->sorted[i], merge->parts + i * merge->count,
                            (struct join_argument){merge->count, 0}, stream);
    return status;
}

static pld_status merge_cpu(const pld_tile *tiles, const void *argument) {
    const struct merge merge = merge_of(tiles, argument);
    if (only_joins(argument)) return join_all(&merge, NULL);
    const int64_t length = tiles->rows;
#pragma omp parallel
    {
        const int64_t thread = omp_get_thread_num(),
                      each = divide_up(length, omp_get_num_threads());
        const int64_t first = least_of(length, thread * each), end = least_of(length, first + each);
        char *scratch = merge.sorted[SORT_OPERANDS + TILE_SCRATCH].data;
        scratch += thread * share_bytes(&merge);
        struct share share = {first, (int64_t *)scratch, (int64_t *)scratch + merge.count,
                              scratch + cuts_bytes(&merge)};
        cut_at(share.at, &merge, first);
        cut_at(share.ends, &merge, end);
        while (share.done < end) merge_batch(&merge, &share);
    }
    return PLD_OK;
}

#ifdef HAVE_CUDA
static size_t merge_cuda_scratch(const pld_tile *tiles, const void *argument) {
    const struct merge merge = merge_of(tiles, argument);
    return sort_cuda_scratch(merge.sorted, &((const struct merge_argument *)argument)->order);
}

static pld_status merge_cuda(const pld_tile *tiles, const void *argument, void *stream) {
    const struct merge merge = merge_of(tiles, argument);
    const pld_status status = join_all(&merge, stream);
    if (status) return status;
    return sort_cuda(merge.sorted, &((const struct merge_argument *)argument)->order, stream);
}
#endif

const struct kernel merge_kernel = {.name = "merge",
                                    .cpu = merge_cpu,
                                    .cuda = IF_CUDA(merge_cuda),
                                    .cpu_scratch = merge_cpu_scratch,
                                    .cuda_scratch = IF_CUDA(merge_cuda_scratch)};
