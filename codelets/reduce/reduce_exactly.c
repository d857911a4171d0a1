/* Shares the terms of an exact sum among the CPUs' threads. They may come in any order. */
#include "codelets/reduce/exact_cpu.h"
#include "codelets/reduce/reduce_cpu.h"

#include <omp.h>

enum { TURNS = 16 }; /* for each thread, to even out their speeds */

struct terms {
    struct rule rule;
    struct walker factors[2];
    const struct values *values; /* or NULL */
    struct patches patches;
};

static void take_stored(struct exact *sum, const struct terms *terms, const struct patch *patch) {
    _Alignas(64) union element staged[2][EXACT_BLOCK];
    const void *factors[2] = {NULL, NULL};
    bool streams = true;
    for (int k = 0; k <= (terms->rule.terms == OF_PRODUCTS); k++) {
        factors[k] = in_place(&terms->factors[k], terms->rule.type, patch);
        if (factors[k]) continue;
        stage_in(staged[k], terms->rule.type, &terms->factors[k], patch);
        factors[k] = staged[k], streams = false;
    }
    exact_take(sum, terms->rule, factors[0], factors[1], patch->lines * patch->width, streams);
}

static void take_made(struct exact *sum, const struct terms *terms, int64_t from, int64_t to) {
    struct feed feed;
    feed.values = terms->values;
    function_stage_begin(&feed.stage, &terms->values->walk);
    for (int64_t i = from; i < to; i++) {
        const struct patch patch = patch_at(&terms->patches, i);
        feed.line = patch.line, feed.count = patch.lines, feed.element = patch.at;
        exact_take(sum, terms->rule, feed_next(&feed, 0, patch.width), NULL,
                   patch.lines * patch.width, false);
    }
}

static void take_patches(struct exact *sum, const struct terms *terms, int64_t from, int64_t to) {
    if (terms->values) take_made(sum, terms, from, to);
    for (int64_t i = from; i < to && !terms->values; i++) {
        const struct patch patch = patch_at(&terms->patches, i);
        take_stored(sum, terms, &patch);
    }
}

static void take_in_team(struct exact *sum, const struct terms *terms) {
    const int64_t count = terms->patches.count,
                  each = divide_up(count, (int64_t)TURNS * omp_get_max_threads());
    struct exact *sums[omp_get_max_threads()];
#pragma omp parallel
    {
        struct exact own;
        exact_begin(&own);
        sums[omp_get_thread_num()] = &own;
#pragma omp for schedule(dynamic)
        for (int64_t first = 0; first < count; first += each)
            take_patches(&own, terms, first, least_of(count, first + each));
#pragma omp single
        for (int i = 0; i < omp_get_num_threads(); i++) exact_merge(sum, sums[i]);
    }
}

void reduce_exactly(struct rule rule, const struct lines *lines, const struct values *values,
                    const struct sink *sink) {
    const struct lines x = values || lines_run_along(lines) ? *lines : lines_crossed(*lines);
    const struct terms terms = {
        rule,
        {{(void *)x.data, rule.type, .line_stride = x.line_stride, .step = x.stride},
         {(void *)x.other, rule.type, .step = x.other_stride}},
        values,
        patches_of(x.count, x.length, EXACT_BLOCK, EXACT_BLOCK)};
    struct exact sum;
    exact_begin(&sum);
    if (omp_get_max_threads() > 1 && terms.patches.count > 1)
        take_in_team(&sum, &terms);
    else
        take_patches(&sum, &terms, 0, terms.patches.count);
    exact_put(&sum, rule, sink);
}
