#include "tests/reference/operation.h"

#include <stdlib.h>

/* a b - c, whose c has the other width. The product is rounded before the difference. */
PLD_FUNCTION(mixed_i32, int32_t, (int32_t, a, int32_t, b, int64_t, c),
             { return (int32_t)((uint32_t)a * (uint32_t)b - (uint32_t)c); })
PLD_FUNCTION(mixed_i64, int64_t, (int64_t, a, int64_t, b, int32_t, c),
             { return (int64_t)((uint64_t)a * (uint64_t)b - (uint64_t)c); })
PLD_FUNCTION(mixed_f32, float, (float, a, float, b, int64_t, c), { return a * b - (float)c; })
PLD_FUNCTION(mixed_f64, double, (double, a, double, b, float, c), { return a * b - c; })

PLD_FUNCTION(entry_i32, int32_t, (int64_t, i, const int32_t *, table), { return table[i]; })
PLD_FUNCTION(entry_i64, int64_t, (int64_t, i, const int64_t *, table), { return table[i]; })
PLD_FUNCTION(entry_f32, float, (int64_t, i, const float *, table), { return table[i]; })
PLD_FUNCTION(entry_f64, double, (int64_t, i, const double *, table), { return table[i]; })

static const struct {
    const pld_function *mixed, *entry;
    pld_type other;
} by_type[] = {[PLD_I32] = {&mixed_i32, &entry_i32, PLD_I64},
               [PLD_I64] = {&mixed_i64, &entry_i64, PLD_I32},
               [PLD_F32] = {&mixed_f32, &entry_f32, PLD_I64},
               [PLD_F64] = {&mixed_f64, &entry_f64, PLD_F32}};

static const struct operation table[] = {{"pld_map of elements", false},
                                         {"pld_map with a pointer", false}};

static const struct operation *operation(int index) {
    return index < COUNT(table) ? &table[index] : NULL;
}

static bool looks_up(const struct call *call) { return call->operation == &table[1]; }

static bool plan(struct call *call, pld_type type, struct shape shape, uint64_t *random) {
    call->count = looks_up(call) ? 3 : 4;
    for (int i = 0; i < call->count; i++)
        call->needs[i] =
            (struct need){i ? USE_BROADCAST : USE_OUTPUT, i == 3 ? by_type[type].other : type,
                          shape, .data = DATA_MIXED};
    if (!looks_up(call)) return true;

    struct shape entries = shape;
    if (!shape.rows || !shape.columns || random_below(random, 2))
        entries = random_below(random, 2)
                      ? vector_shape(1 + random_below(random, 300))
                      : matrix_shape(1 + random_below(random, 20), 1 + random_below(random, 20));
    call->needs[1] =
        (struct need){USE_DENSE, PLD_I64, shape, .index_limit = entries.rows * entries.columns};
    call->needs[2] = (struct need){USE_DENSE, type, entries, .data = DATA_MIXED};
    return true;
}

static pld_future submit(const struct call *call) {
    const struct model *m = call->operands;
    if (looks_up(call)) return pld_map(m->array, by_type[m->type].entry, m[1].array, m[2].array);
    return pld_map(m->array, by_type[m->type].mixed, m[1].array, m[2].array, m[3].array);
}

static number mixed_at(const struct call *call, int64_t row, int64_t column) {
    const pld_type type = call->needs[0].type;
    number x[4];
    for (int i = 1; i < COUNT(x); i++)
        x[i] = number_convert(call->needs[i].type, model_get(&call->operands[i], row, column));
    if (!element_types[type].is_real)
        return number_wrap(type, (uint64_t)(int64_t)x[1] * (uint64_t)(int64_t)x[2] -
                                     (uint64_t)(int64_t)x[3]);
    const number product = number_convert(type, (double)x[1] * (double)x[2]);
    return number_convert(type, (double)product - (double)number_convert(type, x[3]));
}

static number entry_at(const struct call *call, int64_t row, int64_t column) {
    const struct model *entries = &call->operands[2];
    const struct shape shape = entries->shape;
    const int64_t i = (int64_t)model_get(&call->operands[1], row, column);
    return shape.dimensions == 2 && entries->layout == PLD_COLUMN_MAJOR
               ? model_get(entries, i % shape.rows, i / shape.rows)
               : model_get(entries, i / shape.columns, i % shape.columns);
}

static bool compute(const struct call *call) {
    const struct model *out = &call->operands[0];
    const int64_t size = model_size(out), width = out->shape.columns;
    number *results = allocate(size, sizeof *results);
    for (int64_t i = 0; i < size; i++)
        results[i] = (looks_up(call) ? entry_at : mixed_at)(call, i / width, i % width);
    for (int64_t i = 0; i < size; i++)
        model_set(out, i / width, i % width, (struct estimate){results[i], 0});
    free(results);
    return true;
}

const struct family map_family = {operation, plan, submit, compute};
