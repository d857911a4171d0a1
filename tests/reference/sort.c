#include "tests/reference/operation.h"

#include <stdlib.h>

static const struct operation table[] = {{"sort ascending", false}, {"sort descending", false}};

static const struct operation *operation_at(int index) {
    return index < COUNT(table) ? &table[index] : NULL;
}

static pld_order order_of(const struct call *call) {
    return call->operation == &table[0] ? PLD_ASCENDING : PLD_DESCENDING;
}

static bool plan(struct call *call, pld_type type, struct shape shape, uint64_t *random) {
    call->count = 1;
    call->needs[0] = (struct need){.use = USE_OUTPUT,
                                   .type = type,
                                   .shape = shape,
                                   .data = random_below(random, 4) ? DATA_MIXED : DATA_WHOLE};
    return shape.dimensions == 1;
}

static pld_future submit(const struct call *call) {
    return pld_sort(call->operands[0].array, order_of(call));
}

static int compare(const void *first, const void *second) {
    number a = *(const number *)first, b = *(const number *)second;
    return number_is_before(a, b) ? -1 : number_is_before(b, a);
}

static bool compute(const struct call *call) {
    const struct model *keys = &call->operands[0];
    int64_t count = model_size(keys);
    number *sorted = allocate(count, sizeof *sorted);
    for (int64_t i = 0; i < count; i++) sorted[i] = model_get(keys, 0, i);
    qsort(sorted, (size_t)count, sizeof *sorted, compare);
    for (int64_t i = 0; i < count; i++)
        model_set(keys, 0, order_of(call) == PLD_ASCENDING ? i : count - 1 - i,
                  (struct estimate){sorted[i], 0});
    free(sorted);
    return true;
}

const struct family sort_family = {operation_at, plan, submit, compute};
