#include "codelets/sort/split_rounds.h"

enum { SEARCHES_FOR_A_TEAM = 1 << 13 };

static pld_status count_cpu(const pld_tile *tiles, const void *argument) {
    const struct split_argument split = *(const struct split_argument *)argument;
    const pld_tile *keys = &tiles[COUNT_KEYS];
    int64_t *counts = tiles[COUNT_OUT].data;
    const int64_t searches = split_counts_length(split);
#pragma omp parallel for if (searches > SEARCHES_FOR_A_TEAM)
    for (int64_t at = 0; at < searches; at++)
        counts[at] = count_below_bound(split, tiles[COUNT_STATE].data, keys->data, keys->rows, at);
    return PLD_OK;
}

const struct kernel split_count_kernel = {
    .name = "split_count", .cpu = count_cpu, .cuda = IF_CUDA(split_count_cuda)};

static pld_status narrow_cpu(const pld_tile *tiles, const void *argument) {
    const struct narrowing round = narrowing_of(tiles, argument);
    for (int64_t run = 0; run < round.split.runs; run++) narrow_after(&round, run);
    if (bits_left(round.split) == 0)
        for (int64_t run = 0; run < round.split.runs; run++) plan_moves_to(&round, run);
    return PLD_OK;
}

const struct kernel split_narrow_kernel = {
    .name = "split_narrow", .cpu = narrow_cpu, .cuda = IF_CUDA(split_narrow_cuda)};
