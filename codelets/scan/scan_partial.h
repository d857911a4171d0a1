/* The arithmetic of the built-in scans, on elements of the output's type. It is that of the
 * reductions, except that a real sum is a plain double: each result is rounded on its own. */
#ifndef CODELETS_SCAN_SCAN_PARTIAL_H
#define CODELETS_SCAN_SCAN_PARTIAL_H

#include "codelets/reduce/reduce_partial.h"

FOLDED struct partial scan_take(struct rule rule, struct partial a, const void *data, int64_t at) {
    if (rule.method != REAL_SUM) return partial_take(rule, a, data, at, 0);
    return partial_of(bits_of(real_of(a.value) + real_at(rule.type, data, at)), 0);
}

FOLDED struct partial scan_combine(struct rule rule, struct partial a, struct partial b) {
    if (rule.method != REAL_SUM) return partial_combine(rule, a, b);
    return partial_of(bits_of(real_of(a.value) + real_of(b.value)), 0);
}

FOLDED void scan_store(struct rule rule, struct partial a, void *out, int64_t at) {
    if (rule.method != REAL_SUM)
        partial_store(rule, a, out, at, type_size(rule.type) == 4);
    else if (rule.type == PLD_F32)
        ((float *)out)[at] = (float)real_of(a.value);
    else
        ((double *)out)[at] = real_of(a.value);
}

#endif
