/* Positions in one contiguous line. They need a choice for each element, which does not
 * vectorise well. Here it is made for each block instead, from the block's least key, and the block
 * is read again while it is in the cache. */
#include "codelets/common/simd.h"
#include "codelets/reduce/reduce_cpu.h"

enum { BLOCK = 1024 };
enum { LONG_LINE = 4 * BLOCK }; /* beside which looking through one block again costs little */

SIMD_BODY int64_t least_key(struct rule rule, const struct lines *x, int64_t from) {
    int32_t narrow = INT32_MAX;
    int64_t wide = INT64_MAX;
    for (int64_t i = from, to = least_of(from + BLOCK, x->length); i < to; i++) {
        const int64_t key = key_of(rule, x->data, i);
        narrow = (int32_t)key < narrow ? (int32_t)key : narrow;
        wide = least_of(wide, key);
    }
    return type_size(rule.type) == 4 ? narrow : wide;
}

SIMD_BODY struct partial search(struct rule rule, const struct lines *x) {
    struct partial best = partial_identity(rule);
    for (int64_t first = 0; first < x->length; first += BLOCK)
        best = take_key(rule, best, least_key(rule, x, first), first);
    while (key_of(rule, x->data, best.extra) != best.value) best.extra++;
    return partial_of(best.value, x->origin + best.extra * x->weight);
}

SIMD_BODY struct partial search_as(struct rule rule, pld_type type, const struct lines *x) {
    return rule.terms == OF_MAGNITUDES
               ? search((struct rule){FIRST_LEAST_KEY, type, rule.flip, OF_MAGNITUDES, NULL}, x)
               : search((struct rule){FIRST_LEAST_KEY, type, rule.flip, OF_ELEMENTS, NULL}, x);
}

SIMD_BODY void run_body(struct rule rule, const struct lines *x, struct partial *result) {
    WITH_TYPE(rule.type, known, *result = search_as(rule, known, x));
}
SIMD_FUNCTION(run, run_body, (struct rule rule, const struct lines *x, struct partial *result),
              (rule, x, result))

bool reduce_if_search(struct rule rule, const struct lines_job *job) {
    const bool pays = rule.method == FIRST_LEAST_KEY && job->x.length >= LONG_LINE;
    if (!pays || job->x.count != 1 || job->x.stride != 1) return false;
    struct partial result;
    run(rule, &job->x, &result);
    sink_put(rule, &job->sink, job->first_result, result);
    return true;
}
