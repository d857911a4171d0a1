#include "tests/reference/operation.h"
#include "tests/reference/tally.h"

#include <stdlib.h>

enum { OUT, X, Y };

/* Swapping x and y shows in all of them, and a real one is rounded only once. */
#define DIFFERENCE(name, T, Wrapping) \
    PLD_FUNCTION(name, T, (T, x, T, y), { return (T)((Wrapping)x - (Wrapping)y); })
DIFFERENCE(difference_i32, int32_t, uint32_t)
DIFFERENCE(difference_i64, int64_t, uint64_t)
DIFFERENCE(difference_f32, float, float)
DIFFERENCE(difference_f64, double, double)

/* NOLINTNEXTLINE(bugprone-macro-parentheses): T is a type */
#define LOOK_UP(name, T) PLD_FUNCTION(name, T, (int32_t, x, const T *, y), { return y[x]; })
LOOK_UP(look_up_i32, int32_t)
LOOK_UP(look_up_i64, int64_t)
LOOK_UP(look_up_f32, float)
LOOK_UP(look_up_f64, double)

static const struct fused {
    struct operation operation;
    const pld_reducer *const *op; /* NULL: the user's */
    pld_over over;
    enum { ELEMENTS, PAIRS, TABLE } kind;
} table[] = {
    {{"fused sum", false}, &PLD_SUM, PLD_ALL, ELEMENTS},
    {{"fused row maxima", false}, &PLD_MAX, PLD_EACH_ROW, ELEMENTS},
    {{"fused column tallies", false}, NULL, PLD_EACH_COLUMN, ELEMENTS},
    {{"fused tally of pairs", false}, NULL, PLD_ALL, PAIRS},
    {{"fused row sums of pairs", false}, &PLD_SUM, PLD_EACH_ROW, PAIRS},
    {{"fused column products from a table", false}, &PLD_PRODUCT, PLD_EACH_COLUMN, TABLE},
};

static const struct operation *operation_at(int index) {
    return index < COUNT(table) ? &table[index].operation : NULL;
}

static const struct fused *row_of(const struct call *call) {
    return (const struct fused *)call->operation;
}

static const pld_reducer *reducer_of(const struct call *call, pld_type type) {
    return row_of(call)->op ? *row_of(call)->op : tally_of(type);
}

static bool plan(struct call *call, pld_type type, struct shape shape, uint64_t *random) {
    const struct fused *row = row_of(call);
    if (shape.dimensions < (row->over == PLD_ALL && row->kind != PAIRS ? 1 : 2)) return false;
    const pld_reducer *op = reducer_of(call, type);
    const pld_type out = op == PLD_SUM && !random_below(random, 3) ? PLD_F64 : type;
    const enum data data = data_to_reduce(op, out, shape.rows * shape.columns, random);
    const int64_t results = row->over == PLD_EACH_ROW ? shape.rows : shape.columns;

    call->count = 3;
    call->rounds = op != PLD_MAX;
    call->needs[OUT] =
        (struct need){.use = USE_OUTPUT,
                      .type = out,
                      .shape = row->over == PLD_ALL ? scalar_shape() : vector_shape(results),
                      .data = DATA_MIXED};
    struct need *x = &call->needs[X], *y = &call->needs[Y];
    *x = *y = (struct need){.use = USE_DENSE, .type = type, .shape = shape, .data = data};
    if (row->kind == ELEMENTS) y->use = USE_BROADCAST;
    if (row->kind == PAIRS) {
        x->shape = matrix_shape(shape.rows, 1);
        y->shape = vector_shape(shape.columns);
    }
    if (row->kind == TABLE) {
        x->type = PLD_I32;
        x->index_limit = 1 + random_below(random, 200);
        y->shape = vector_shape(x->index_limit);
    }
    return true;
}

static pld_future submit(const struct call *call) {
    static const pld_function *const functions[][2] = {[PLD_I32] = {&difference_i32, &look_up_i32},
                                                       [PLD_I64] = {&difference_i64, &look_up_i64},
                                                       [PLD_F32] = {&difference_f32, &look_up_f32},
                                                       [PLD_F64] = {&difference_f64, &look_up_f64}};
    const struct fused *row = row_of(call);
    const pld_type type = call->needs[Y].type;
    return pld_map_reduce(call->operands[OUT].array, reducer_of(call, type), row->over,
                          functions[type][row->kind == TABLE], call->operands[X].array,
                          call->operands[Y].array);
}

static number value_at(const struct call *call, int64_t row, int64_t column) {
    const pld_type type = call->needs[Y].type;
    const number x = model_get(&call->operands[X], row, column);
    if (row_of(call)->kind == TABLE) return model_get(&call->operands[Y], 0, (int64_t)x);
    const number y = number_convert(type, model_get(&call->operands[Y], row, column));
    if (type == PLD_F32) return (float)x - (float)y;
    if (type == PLD_F64) return (double)x - (double)y;
    return number_wrap(type, (uint64_t)(int64_t)x - (uint64_t)(int64_t)y);
}

static bool compute(const struct call *call) {
    const struct fused *row = row_of(call);
    const struct model *out = &call->operands[OUT];
    const int64_t rows = call->needs[X].shape.rows;
    const int64_t columns = call->needs[row->kind == PAIRS ? Y : X].shape.columns;
    const int64_t count = model_size(out), length = count ? rows * columns / count : 0;

    /* All is read before anything is written, since the output may overlap an input. */
    struct estimate *values = allocate(length, sizeof *values);
    struct estimate *results = allocate(count, sizeof *results);
    for (int64_t i = 0; i < count; i++) {
        for (int64_t k = 0; k < length; k++) {
            const int64_t at = row->over == PLD_EACH_COLUMN ? k * columns + i : i * length + k;
            values[k].value = value_at(call, at / columns, at % columns);
        }
        results[i] =
            reduce_values(reducer_of(call, call->needs[Y].type), out->type, values, length);
    }
    bool decided = true;
    for (int64_t i = 0; i < count; i++) {
        model_set(out, 0, i, results[i]);
        decided = decided && isfinite(results[i].slack);
    }
    free(values);
    free(results);
    /* A table repeats its factors, whose product may then overflow. */
    return decided || row->kind == TABLE;
}

const struct family map_reduce_family = {operation_at, plan, submit, compute};
