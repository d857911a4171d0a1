#include "tests/reference/operation.h"

#include <stdlib.h>

enum { KEYS_ALONE, PAIRS, POSITIONS };
static const struct operation table[] = {
    {"sort", false}, {"sort pairs", false}, {"argsort", false}};

static const struct operation *operation_at(int index) {
    return index < COUNT(table) ? &table[index] : NULL;
}

static int kind_of(const struct call *call) { return (int)(call->operation - table); }
static pld_order order_of(const struct call *call) { return (pld_order)call->choices[0]; }

static bool plan(struct call *call, pld_type type, struct shape shape, uint64_t *random) {
    const struct need keys = {.use = kind_of(call) == POSITIONS ? USE_DENSE : USE_OUTPUT,
                              .type = type,
                              .shape = shape,
                              .data = random_below(random, 3) ? DATA_MIXED : DATA_WHOLE};
    struct need other = {.use = USE_OUTPUT, .shape = shape, .data = DATA_SPREAD};
    other.type = kind_of(call) == PAIRS    ? random_type(random)
                 : random_below(random, 2) ? PLD_I64
                                           : PLD_I32;
    call->choices[0] = random_below(random, 2) ? PLD_ASCENDING : PLD_DESCENDING;
    call->count = kind_of(call) == KEYS_ALONE ? 1 : 2;
    call->outputs_may_overlap = true;
    call->rounds = kind_of(call) != KEYS_ALONE && element_types[type].is_real;
    call->needs[0] = kind_of(call) == POSITIONS ? other : keys;
    call->needs[1] = kind_of(call) == POSITIONS ? keys : other;
    return shape.dimensions == 1;
}

static pld_future submit(const struct call *call) {
    const pld_array first = call->operands[0].array, second = call->operands[1].array;
    if (kind_of(call) == KEYS_ALONE) return pld_sort(first, order_of(call));
    return (kind_of(call) == PAIRS ? pld_sort_pairs : pld_argsort)(first, second, order_of(call));
}

struct pair {
    number key, value;
    int64_t tie_break;
};

static int compare(const void *first, const void *second) {
    const struct pair *a = first, *b = second;
    if (number_is_before(a->key, b->key)) return -1;
    if (number_is_before(b->key, a->key)) return 1;
    return (a->tie_break > b->tie_break) - (a->tie_break < b->tie_break);
}

/* The order among NaNs depends on their bits, which the reference does not follow through earlier
 * operations; the suite `selection` tests it. Here their values may come in any order. */
static bool compute(const struct call *call) {
    const int kind = kind_of(call);
    const struct model *keys = &call->operands[kind == POSITIONS];
    const struct model *other = &call->operands[kind == PAIRS];
    const bool descending = order_of(call) == PLD_DESCENDING;
    const int64_t count = model_size(keys);
    struct pair *pairs = allocate(count, sizeof *pairs);
    for (int64_t i = 0; i < count; i++)
        pairs[i] =
            (struct pair){model_get(keys, 0, i), kind == PAIRS ? model_get(other, 0, i) : (number)i,
                          descending ? -i : i};
    qsort(pairs, (size_t)count, sizeof *pairs, compare);
    for (int64_t i = 0; i < count && kind != POSITIONS; i++)
        model_set(keys, 0, descending ? count - 1 - i : i, (struct estimate){pairs[i].key, 0});
    const bool several_nans = count > 1 && isnan(pairs[count - 2].key);
    for (int64_t i = 0; i < count && kind != KEYS_ALONE; i++)
        model_set(
            other, 0, descending ? count - 1 - i : i,
            (struct estimate){pairs[i].value, several_nans && isnan(pairs[i].key) ? INFINITY : 0});
    free(pairs);
    return true;
}

const struct family sort_family = {operation_at, plan, submit, compute};
