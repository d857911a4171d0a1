#include "tests/reference/operation.h"

#include <stdlib.h>

enum { OUT, X, CHOICE, TOTAL };

static const struct operation table[] = {{"compact", false}, {"gather", false}};

static const struct operation *operation_at(int index) {
    return index < COUNT(table) ? &table[index] : NULL;
}

static bool is_compact(const struct call *call) { return call->operation == table; }

static number flag(const struct call *call, int64_t row, int64_t column, uint64_t *random) {
    (void)row, (void)column;
    const bool is_real = element_types[call->needs[CHOICE].type].is_real;
    const number kept[] = {1, -1, element_types[call->needs[CHOICE].type].least, NAN, 1e-42};
    if (random_below(random, 100) < call->choices[0])
        return kept[random_below(random, is_real ? COUNT(kept) : 3)];
    return is_real && random_below(random, 2) ? -0.0L : 0;
}

/* The shape is the output's, x's or both; the other has fewer elements or rows. */
static bool plan(struct call *call, pld_type type, struct shape shape, uint64_t *random) {
    if (shape.dimensions == 0) return false;
    int64_t places = lines_of(shape), count = places;
    const int64_t kind = places ? random_below(random, 5) : 0;
    if (kind == 1) count = 1 + random_below(random, count);
    if (kind == 2) places = random_below(random, places);
    if (kind == 3) places = random_below(random, 2 + places / 8);
    if (count == 0 && !is_compact(call)) places = 0;

    const pld_type integer = random_below(random, 2) ? PLD_I64 : PLD_I32;
    const struct need out = {
        .use = USE_OUTPUT, .type = type, .shape = with_lines(shape, places), .data = DATA_MIXED};
    call->needs[OUT] = call->needs[X] = out;
    call->needs[X].use = is_compact(call) ? USE_BROADCAST : USE_REDUCED;
    call->needs[X].shape = with_lines(shape, count);
    call->count = is_compact(call) ? 4 : 3;
    call->needs[CHOICE] = (struct need){.use = USE_DENSE,
                                        .type = integer,
                                        .shape = vector_shape(places),
                                        .data = DATA_SPREAD,
                                        .index_limit = count};
    if (!is_compact(call)) return true;

    const int64_t percent[] = {0, 3, 50, 50, 97, 100};
    call->choices[0] = percent[random_below(random, COUNT(percent))];
    call->needs[CHOICE] = (struct need){.use = USE_DENSE,
                                        .type = random_type(random),
                                        .shape = vector_shape(count),
                                        .data = DATA_WHOLE,
                                        .element = random_below(random, 4) ? flag : NULL};
    call->needs[TOTAL] = (struct need){
        .use = USE_OUTPUT, .type = integer, .shape = scalar_shape(), .data = DATA_WHOLE};
    return true;
}

static pld_future submit(const struct call *call) {
    const struct model *operands = call->operands;
    if (!is_compact(call))
        return pld_gather(operands[OUT].array, operands[X].array, operands[CHOICE].array);
    return pld_compact(operands[OUT].array, operands[TOTAL].array, operands[X].array,
                       operands[CHOICE].array);
}

static bool compute(const struct call *call) {
    const struct model *out = &call->operands[OUT], *x = &call->operands[X];
    const struct model *choice = &call->operands[CHOICE];
    const bool by_rows = out->shape.dimensions == 2;
    const int64_t places = lines_of(out->shape), width = by_rows ? out->shape.columns : 1;

    /* All is read before anything is written, since the output may overlap an input. */
    number *results = allocate(places * width, sizeof *results);
    int64_t count = 0;
    for (int64_t i = 0; i < model_size(choice); i++) {
        const number chosen = model_get(choice, 0, i);
        if (is_compact(call) && chosen == 0) continue;
        const int64_t line = is_compact(call) ? i : (int64_t)chosen;
        for (int64_t column = 0; column < width && count < places; column++)
            results[count * width + column] = number_convert(
                out->type, by_rows ? model_get(x, line, column) : model_get(x, 0, line));
        count++;
    }
    for (int64_t at = 0; at < (count < places ? count : places) * width; at++)
        model_set(out, at / out->shape.columns, at % out->shape.columns,
                  (struct estimate){results[at], 0});
    if (is_compact(call))
        model_set(&call->operands[TOTAL], 0, 0, (struct estimate){(number)count, 0});
    free(results);
    return true;
}

const struct family select_family = {operation_at, plan, submit, compute};
