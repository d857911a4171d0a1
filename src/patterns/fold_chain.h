/* The links whose results are one piece of a reduction's output. Each device reduces its own
 * pieces, and only its carry moves. */
#ifndef PATTERNS_FOLD_CHAIN_H
#define PATTERNS_FOLD_CHAIN_H

#include "patterns/fold.h"

/* Links on one device, which share a carry. */
struct stretch {
    const struct device *device; /* NULL before the first */
    struct view carry;
};

/* Few results are merged on every rank, so that none is sent more than the others. Otherwise the
 * carries are merged in order beside the output. */
enum { MOST_RESULTS_BY_RANK = 64 };
enum merging { BESIDE_OUTPUT, BY_RANK };

struct fold_chain {
    const struct fold *fold;
    const struct view *out;
    struct piece results;
    enum merging merging;
    struct stretch present, merged;
};

static inline struct fold_chain fold_chain_begin(const struct fold *fold, const struct view *out,
                                                 int64_t first, int64_t count,
                                                 enum merging merging) {
    return (struct fold_chain){fold, out, {{first, 0}, {count, 1}}, .merging = merging};
}

/* BY_RANK, a rank may leave out the links that do not concern it, and `last` does not count. */
void fold_chain_add(struct call *call, struct fold_chain *chain, const struct device *device,
                    struct job job, bool last, int count, const struct piece_operand *inputs);
void fold_chain_end(struct call *call, struct fold_chain *chain);

#endif
