/* Exact splitters between sorted runs, so that after an exchange each run has as many keys as it
 * had, and none comes after a key of the next. There is one round for each digit of the sort key,
 * from the highest: every run counts, and then one task narrows. Ties are split in run order. */
#ifndef CODELETS_SORT_SPLIT_H
#define CODELETS_SORT_SPLIT_H

#include "codelets/select/join.h"

#ifdef __cplusplus
extern "C" {
#endif

struct split_argument {
    pld_type type;
    bool descending;
    int round, digit_bits; /* 8; or 4, where the counts cross between ranks */
    int64_t runs;          /* at least 2, and none is empty */
};

ANY_DEVICE int split_rounds(struct split_argument split) {
    return 8 * (int)type_size(split.type) / split.digit_bits;
}

/* The lengths of two contiguous PLD_I64 vectors, which mean the same on every kind of device. */
ANY_DEVICE int64_t split_counts_length(struct split_argument split) { /* of one run */
    return (split.runs - 1) * ((1 << split.digit_bits) + 1);
}
ANY_DEVICE int64_t split_state_length(int64_t runs) { return 2 * runs; }

/* Overwrites one run's counts. The keys are contiguous. The state is empty in round 0. */
enum { COUNT_OUT, COUNT_STATE, COUNT_KEYS, COUNT_OPERANDS };
extern const struct kernel split_count_kernel;

/* Reads the counts of all runs, one after another. The state is overwritten in round 0 and updated
 * later. The plan is empty but in the last round, which overwrites it. */
enum { NARROW_STATE, NARROW_PLAN, NARROW_COUNTS, NARROW_OPERANDS };
extern const struct kernel split_narrow_kernel;

/* In a cluster no rank has all runs' counts. Each narrows for itself, on the CPUs, by their totals.
 * After the last round it counts its own runs' ties, and plans their moves once it knows the ties
 * of its own and the lower ranks. The last two take the last counts of each of its runs. */
#ifndef __cplusplus
struct split_by_rank_argument {
    struct split_argument split;
    int64_t first_run, own_runs;
    int64_t ends[]; /* of each run, among all keys */
};
enum { BY_RANK_OUT, BY_RANK_STATE, BY_RANK_SUMS, BY_RANK_COUNTS };
extern const struct kernel split_by_totals_kernel; /* the state is its output too */
extern const struct kernel split_ties_kernel, split_plan_kernel;
#endif

#ifdef __cplusplus
}
#endif

#endif
