/* Here the state holds each boundary's prefix, and then how many keys equal to it go before it. */
#include "codelets/sort/split_rounds.h"

static pld_status narrow_by_totals(const pld_tile *tiles, const void *untyped) {
    const struct split_by_rank_argument *argument = untyped;
    const struct split_argument split = argument->split;
    const pld_tile *totals = &tiles[BY_RANK_SUMS];
    int64_t *state = tiles[BY_RANK_OUT].data;
    for (int64_t boundary = 0; boundary < split.runs - 1; boundary++) {
        const int64_t first = boundary * bounds_of_split(split), end = argument->ends[boundary];
        int digit = digits_of_split(split) - 1;
        while (integer_at(totals->type, totals->data, first + digit) > end) digit--;
        state[boundary] = (int64_t)bound_of(split, state, boundary, digit);
        state[split.runs + boundary] = end - integer_at(totals->type, totals->data, first + digit);
    }
    return PLD_OK;
}

/* How many of one of this rank's runs' keys are below a boundary's; the next is up to and with it.
 */
static const int64_t *counts_at(const pld_tile *tiles, struct split_argument split, int64_t run,
                                int64_t boundary) {
    const int64_t key = ((const int64_t *)tiles[BY_RANK_STATE].data)[boundary];
    return (const int64_t *)tiles[BY_RANK_COUNTS + run].data + boundary * bounds_of_split(split) +
           (key & (digits_of_split(split) - 1));
}

static int64_t own_ties(const pld_tile *tiles, const struct split_by_rank_argument *argument,
                        int64_t boundary) {
    int64_t ties = 0;
    for (int64_t run = 0; run < argument->own_runs; run++) {
        const int64_t *counts = counts_at(tiles, argument->split, run, boundary);
        ties += counts[1] - counts[0];
    }
    return ties;
}

static pld_status count_ties(const pld_tile *tiles, const void *argument) {
    for (int64_t boundary = 0; boundary < tiles[BY_RANK_OUT].rows; boundary++)
        ((int64_t *)tiles[BY_RANK_OUT].data)[boundary] = own_ties(tiles, argument, boundary);
    return PLD_OK;
}

static pld_status plan_own_moves(const pld_tile *tiles, const void *untyped) {
    const struct split_by_rank_argument *argument = untyped;
    const int64_t runs = argument->split.runs, *state = tiles[BY_RANK_STATE].data;
    int64_t *plan = tiles[BY_RANK_OUT].data;
    for (int64_t boundary = 0; boundary < runs - 1; boundary++) {
        const int64_t through = ((const int64_t *)tiles[BY_RANK_SUMS].data)[boundary];
        int64_t left = state[runs + boundary] - (through - own_ties(tiles, argument, boundary));
        for (int64_t run = 0; run < argument->own_runs; run++) {
            const int64_t *counts = counts_at(tiles, argument->split, run, boundary);
            const int64_t taken = most_of(0, least_of(left, counts[1] - counts[0]));
            plan[plan_move(runs, run, boundary + 1) + MOVE_FROM] = counts[0] + taken;
            left -= taken;
        }
    }
    for (int64_t run = 0; run < argument->own_runs; run++) {
        const int64_t index = argument->first_run + run;
        int64_t end = argument->ends[index] - (index ? argument->ends[index - 1] : 0);
        plan[plan_move(runs, run, 0) + MOVE_FROM] = 0;
        for (int64_t to = runs - 1; to >= 0; to--) {
            int64_t *move = &plan[plan_move(runs, run, to)];
            move[MOVE_COUNT] = end - move[MOVE_FROM];
            end = move[MOVE_FROM];
        }
    }
    return PLD_OK;
}

const struct kernel split_by_totals_kernel = {.name = "split_narrow", .cpu = narrow_by_totals};
const struct kernel split_ties_kernel = {.name = "split_ties", .cpu = count_ties};
const struct kernel split_plan_kernel = {.name = "split_plan", .cpu = plan_own_moves};
