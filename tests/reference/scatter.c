#include "tests/reference/operation.h"
#include "tests/reference/tally.h"

#include <stdlib.h>

enum { OUT, INDICES, X };

static const struct operation table[] = {{"scatter sums", false},
                                         {"scatter products", false},
                                         {"scatter minima", false},
                                         {"scatter maxima", false},
                                         {"scatter user's tallies", false}};

static const struct operation *operation_at(int index) {
    return index < COUNT(table) ? &table[index] : NULL;
}

static const pld_reducer *reducer_of(const struct call *call, pld_type type) {
    const pld_reducer *const reducers[] = {PLD_SUM, PLD_PRODUCT, PLD_MIN, PLD_MAX, tally_of(type)};
    return reducers[call->operation - table];
}

/* The shape is the output's, x's or both; the other has fewer elements or rows. */
static bool plan(struct call *call, pld_type type, struct shape shape, uint64_t *random) {
    if (shape.dimensions == 0) return false;
    int64_t places = lines_of(shape), count = places;
    const int64_t kind = places ? random_below(random, 4) : 0;
    if (kind == 1) count = random_below(random, places);
    if (kind >= 2) places = 1 + random_below(random, kind == 2 && places > 9 ? 9 : places);

    const pld_reducer *op = reducer_of(call, type);
    const enum data data = data_to_reduce(op, type, shape.rows * shape.columns, random);
    call->count = 3;
    call->is_idle = count == 0;
    call->rounds = element_types[type].is_real && op != PLD_MIN && op != PLD_MAX;
    call->needs[OUT] = (struct need){.use = USE_OUTPUT,
                                     .type = type,
                                     .shape = with_lines(shape, places),
                                     .data = data,
                                     .combine = op};
    call->needs[INDICES] = (struct need){.use = USE_DENSE,
                                         .type = random_below(random, 2) ? PLD_I64 : PLD_I32,
                                         .shape = vector_shape(count),
                                         .data = DATA_SPREAD,
                                         .index_limit = places};
    call->needs[X] = (struct need){
        .use = USE_BROADCAST, .type = type, .shape = with_lines(shape, count), .data = data};
    return true;
}

static pld_future submit(const struct call *call) {
    const struct model *operands = call->operands;
    return pld_scatter(operands[OUT].array, reducer_of(call, operands[OUT].type),
                       operands[INDICES].array, operands[X].array);
}

static number element_of(const struct model *model, bool by_rows, int64_t line, int64_t column) {
    return by_rows ? model_get(model, line, column) : model_get(model, 0, line);
}

static bool compute(const struct call *call) {
    const struct model *out = &call->operands[OUT], *x = &call->operands[X];
    const bool by_rows = out->shape.dimensions == 2;
    const int64_t places = lines_of(out->shape), width = by_rows ? out->shape.columns : 1;
    const int64_t count = model_size(&call->operands[INDICES]);

    /* For each place, a list of the lines that go there, counted from 1. */
    int64_t *first = allocate(places, sizeof *first), *next = allocate(count + 1, sizeof *next);
    for (int64_t i = 1; i <= count; i++) {
        const int64_t place = (int64_t)model_get(&call->operands[INDICES], 0, i - 1);
        next[i] = first[place];
        first[place] = i;
    }

    /* All is read before anything is written, since the output may overlap an input. */
    struct estimate *values = allocate(count + 1, sizeof *values);
    struct estimate *results = allocate(places * width, sizeof *results);
    for (int64_t at = 0; at < places * width; at++) {
        int64_t used = 0;
        values[used++].value = element_of(out, by_rows, at / width, at % width);
        for (int64_t i = first[at / width]; i; i = next[i])
            values[used++].value =
                number_convert(out->type, element_of(x, by_rows, i - 1, at % width));
        results[at] = used > 1 ? reduce_values(reducer_of(call, out->type), out->type, values, used)
                               : values[0];
    }

    bool decided = true;
    for (int64_t at = 0; at < places * width; at++) {
        model_set(out, at / out->shape.columns, at % out->shape.columns, results[at]);
        decided = decided && isfinite(results[at].slack);
    }
    free(first);
    free(next);
    free(values);
    free(results);
    /* No data is chosen for a constant, an index or a value that is repeated, whose product may
     * well overflow. */
    return decided || !x->mirror || model_size(x) < count * width;
}

const struct family scatter_family = {operation_at, plan, submit, compute};
