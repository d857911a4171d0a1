/* The steps of a round of split.h, the same on every kind of device.
 *
 * Boundary b lies after run b, at position end[b] of all the keys in order. The rounds spell out
 * the key at that position: under the prefix so far, at most end[b] keys lie below bound 0, and
 * more than end[b] below the last. The state holds each boundary's prefix, then each end. */
#ifndef CODELETS_SORT_SPLIT_ROUNDS_H
#define CODELETS_SORT_SPLIT_ROUNDS_H

#include "codelets/sort/sort_key.h"
#include "codelets/sort/split.h"

ANY_DEVICE int digits_of_split(struct split_argument split) { return 1 << split.digit_bits; }
ANY_DEVICE int bounds_of_split(struct split_argument split) { return digits_of_split(split) + 1; }

struct narrowing {
    struct split_argument split;
    int64_t *state, *plan;
    const int64_t *counts;
};

ANY_DEVICE struct narrowing narrowing_of(const pld_tile *tiles, const void *argument) {
    const struct narrowing round = {
        *(const struct split_argument *)argument, (int64_t *)tiles[NARROW_STATE].data,
        (int64_t *)tiles[NARROW_PLAN].data, (const int64_t *)tiles[NARROW_COUNTS].data};
    return round;
}

/* How many bits of the key are left for later rounds. */
ANY_DEVICE int bits_left(struct split_argument split) {
    return split.digit_bits * (split_rounds(split) - 1 - split.round);
}

ANY_DEVICE uint64_t bound_of(struct split_argument split, const int64_t *state, int64_t boundary,
                             int64_t digit) {
    const uint64_t prefix = split.round == 0 ? 0 : (uint64_t)state[boundary];
    return prefix + ((uint64_t)digit << bits_left(split));
}

/* Element `at` of a run's counts. */
ANY_DEVICE int64_t count_below_bound(struct split_argument split, const int64_t *state,
                                     const void *keys, int64_t length, int64_t at) {
    const int64_t digit = at % bounds_of_split(split);
    const uint64_t bound = bound_of(split, state, at / bounds_of_split(split), digit);
    if (bound == 0) return digit == 0 ? 0 : length; /* the second is 2^64 */
    int64_t low = 0, high = length;
    while (low < high) {
        const int64_t middle = low + (high - low) / 2;
        if (sort_key_at(keys, middle, split.type, split.descending) < bound)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

ANY_DEVICE int64_t counted(const struct narrowing *round, int64_t run, int64_t boundary,
                           int digit) {
    return round->counts[run * split_counts_length(round->split) +
                         boundary * bounds_of_split(round->split) + digit];
}

ANY_DEVICE int64_t counted_in_runs(const struct narrowing *round, int64_t runs, int64_t boundary,
                                   int digit) {
    int64_t total = 0;
    for (int64_t run = 0; run < runs; run++) total += counted(round, run, boundary, digit);
    return total;
}

/* Cuts every run at a boundary whose key is now known and ends in `digit`. */
ANY_DEVICE void cut_runs(const struct narrowing *round, int64_t boundary, int digit) {
    const int64_t runs = round->split.runs;
    int64_t ties = round->state[runs + boundary] - counted_in_runs(round, runs, boundary, digit);
    for (int64_t run = 0; run < runs; run++) {
        const int64_t below = counted(round, run, boundary, digit);
        const int64_t taken = least_of(ties, counted(round, run, boundary, digit + 1) - below);
        round->plan[plan_move(runs, run, boundary + 1) + MOVE_FROM] = below + taken;
        ties -= taken;
    }
}

/* Finds one more digit of the boundary after a run. Runs may take this step at the same time. */
ANY_DEVICE void narrow_after(const struct narrowing *round, int64_t run) {
    const int64_t runs = round->split.runs;
    int64_t *end = &round->state[runs + run];
    if (round->split.round == 0) {
        *end = counted_in_runs(round, run + 1, 0, digits_of_split(round->split));
        round->state[run] = 0;
    }
    if (run == runs - 1) return;

    int digit = 0;
    for (int step = digits_of_split(round->split) / 2; step > 0; step /= 2)
        if (counted_in_runs(round, runs, run, digit + step) <= *end) digit += step;
    round->state[run] = (int64_t)bound_of(round->split, round->state, run, digit);
    if (bits_left(round->split) == 0) cut_runs(round, run, digit);
}

/* Completes the moves into a run, once every run has taken the last round's narrow_after. */
ANY_DEVICE void plan_moves_to(const struct narrowing *round, int64_t to) {
    const int64_t runs = round->split.runs, *ends = round->state + runs;
    for (int64_t from = 0; from < runs; from++) {
        int64_t *move = &round->plan[plan_move(runs, from, to)];
        const int64_t length = ends[from] - (from == 0 ? 0 : ends[from - 1]);
        const int64_t stop =
            to == runs - 1 ? length : round->plan[plan_move(runs, from, to + 1) + MOVE_FROM];
        if (to == 0) move[MOVE_FROM] = 0;
        move[MOVE_COUNT] = stop - move[MOVE_FROM];
    }
}

#ifdef __cplusplus
extern "C" {
#endif

pld_status split_count_cuda(const pld_tile *tiles, const void *argument, void *stream);
pld_status split_narrow_cuda(const pld_tile *tiles, const void *argument, void *stream);

#ifdef __cplusplus
}
#endif

#endif
