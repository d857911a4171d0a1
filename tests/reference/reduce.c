#include "tests/reference/operation.h"
#include "tests/reference/tally.h"

#include <stdlib.h>

enum fold { NONE, SUM, PRODUCT, MIN, MAX, TALLY, ARGMIN, ARGMAX };

static const struct reduction {
    struct operation operation;
    enum fold first;
    pld_over over;
    enum fold then;
} table[] = {
    {{"sum", false}, SUM, PLD_ALL, NONE},
    {{"row sums", false}, SUM, PLD_EACH_ROW, NONE},
    {{"column sums", false}, SUM, PLD_EACH_COLUMN, NONE},
    {{"product", false}, PRODUCT, PLD_ALL, NONE},
    {{"row products", false}, PRODUCT, PLD_EACH_ROW, NONE},
    {{"column products", false}, PRODUCT, PLD_EACH_COLUMN, NONE},
    {{"min", false}, MIN, PLD_ALL, NONE},
    {{"row minima", false}, MIN, PLD_EACH_ROW, NONE},
    {{"column minima", false}, MIN, PLD_EACH_COLUMN, NONE},
    {{"max", false}, MAX, PLD_ALL, NONE},
    {{"row maxima", false}, MAX, PLD_EACH_ROW, NONE},
    {{"column maxima", false}, MAX, PLD_EACH_COLUMN, NONE},
    {{"argmin", false}, ARGMIN, PLD_ALL, NONE},
    {{"row argmin", false}, ARGMIN, PLD_EACH_ROW, NONE},
    {{"column argmin", false}, ARGMIN, PLD_EACH_COLUMN, NONE},
    {{"argmax", false}, ARGMAX, PLD_ALL, NONE},
    {{"row argmax", false}, ARGMAX, PLD_EACH_ROW, NONE},
    {{"column argmax", false}, ARGMAX, PLD_EACH_COLUMN, NONE},
    {{"max of row sums", false}, SUM, PLD_EACH_ROW, MAX},
    {{"min of column maxima", false}, MAX, PLD_EACH_COLUMN, MIN},
    {{"sum of row minima", false}, MIN, PLD_EACH_ROW, SUM},
    {{"sum of column products", false}, PRODUCT, PLD_EACH_COLUMN, SUM},
    {{"product of row maxima", false}, MAX, PLD_EACH_ROW, PRODUCT},
    {{"user's tally", false}, TALLY, PLD_ALL, NONE},
    {{"user's row tallies", false}, TALLY, PLD_EACH_ROW, NONE},
    {{"user's column tallies", false}, TALLY, PLD_EACH_COLUMN, NONE},
    {{"user's tally of row sums", false}, SUM, PLD_EACH_ROW, TALLY},
};

/* The slack of a result that is exact but for the sign of a zero. */
#define EITHER_ZERO LDBL_MIN

static const struct operation *operation_at(int index) {
    return index < COUNT(table) ? &table[index].operation : NULL;
}

static const struct reduction *row_of(const struct call *call) {
    return (const struct reduction *)call->operation;
}

static bool may_widen(enum fold fold) { return fold == SUM || fold == PRODUCT; }
static bool is_arithmetic(enum fold fold) { return may_widen(fold) || fold == TALLY; }
static bool is_position(enum fold fold) { return fold == ARGMIN || fold == ARGMAX; }

static pld_type output_type(enum fold fold, pld_type type, uint64_t *random) {
    int64_t choice = random_below(random, 4);
    if (is_position(fold)) return choice ? PLD_I64 : PLD_I32;
    if (may_widen(fold) && choice == 0) return PLD_F64;
    return may_widen(fold) && choice == 1 && type == PLD_I32 ? PLD_I64 : type;
}

/* The bound on rounding grows with the size until it would hide a lost element, so large sums and
 * products get data on which they are exact. */
static enum data input_data(const struct reduction *row, pld_type type, pld_type out, int64_t size,
                            uint64_t *random) {
    bool exact = element_types[out].is_real && (size > 2000 || random_below(random, 2));
    if (row->first == PRODUCT || row->then == PRODUCT)
        return exact || element_types[type].is_real != element_types[out].is_real ? DATA_UNITS
                                                                                  : DATA_FACTORS;
    if (is_arithmetic(row->first) || is_arithmetic(row->then))
        return exact ? DATA_WHOLE : DATA_SPREAD;
    const enum data choices[] = {DATA_SPREAD, DATA_SPREAD, DATA_WHOLE, DATA_MIXED};
    return choices[random_below(random, COUNT(choices))];
}

static enum fold fold_of(const pld_reducer *op) {
    return op == PLD_SUM       ? SUM
           : op == PLD_PRODUCT ? PRODUCT
           : op == PLD_MIN     ? MIN
           : op == PLD_MAX     ? MAX
                               : TALLY;
}

enum data data_to_reduce(const pld_reducer *op, pld_type type, int64_t size, uint64_t *random) {
    return input_data(&(struct reduction){.first = fold_of(op)}, type, type, size, random);
}

static bool plan(struct call *call, pld_type type, struct shape shape, uint64_t *random) {
    const struct reduction *row = row_of(call);
    if (shape.dimensions < (row->over == PLD_ALL ? 1 : 2)) return false;
    pld_type out = output_type(row->first, type, random);
    struct shape results = vector_shape(row->over == PLD_EACH_ROW ? shape.rows : shape.columns);

    call->count = 2;
    call->rounds = is_arithmetic(row->first) || is_arithmetic(row->then);
    call->needs[0] =
        (struct need){.use = USE_OUTPUT,
                      .type = out,
                      .shape = row->over == PLD_ALL || row->then ? scalar_shape() : results,
                      .data = DATA_MIXED};
    call->needs[1] =
        (struct need){.use = USE_REDUCED,
                      .type = type,
                      .shape = shape,
                      .data = input_data(row, type, out, shape.rows * shape.columns, random)};
    return true;
}

static pld_future submit(const struct call *call) {
    const struct reduction *row = row_of(call);
    const pld_reducer *const reducers[] = {NULL,    PLD_SUM, PLD_PRODUCT,
                                           PLD_MIN, PLD_MAX, tally_of(call->needs[0].type)};
    pld_array out = call->operands[0].array, x = call->operands[1].array;
    if (row->first == ARGMIN) return pld_argmin(out, row->over, x);
    if (row->first == ARGMAX) return pld_argmax(out, row->over, x);
    if (row->then)
        return pld_reduce_2d(out, reducers[row->first], row->over, reducers[row->then], x);
    return pld_reduce(out, reducers[row->first], row->over, x);
}

static struct estimate fold_integers(enum fold fold, pld_type type, const struct estimate *x,
                                     int64_t count) {
    uint64_t result = fold == TALLY ? (uint64_t)count - 1 : fold == PRODUCT;
    for (int64_t i = 0; i < count; i++) {
        uint64_t bits = (uint64_t)(int64_t)x[i].value;
        result = fold == PRODUCT ? result * bits : result + bits;
    }
    return (struct estimate){number_wrap(type, result), 0};
}

/* In any order, the error of a sum is below count x epsilon x the sum of the magnitudes. */
static struct estimate add_reals(pld_type type, const struct estimate *x, int64_t count) {
    const struct element_type *t = &element_types[type];
    number sum = 0, norm = 0, slack = EITHER_ZERO;
    bool whole = true;
    for (int64_t i = 0; i < count; i++) {
        sum += x[i].value;
        slack += x[i].slack;
        if (!isfinite(x[i].value)) continue;
        norm += fabsl(x[i].value) + x[i].slack;
        whole = whole && norm < 1 / t->epsilon && x[i].slack <= EITHER_ZERO &&
                x[i].value == (number)(int64_t)x[i].value;
    }
    if (!whole) slack += (number)count * t->epsilon * norm;
    return (struct estimate){sum, norm + slack > t->greatest_finite ? INFINITY : slack};
}

/* The same holds of a product, relative to it, unless some order overflows or underflows. */
static struct estimate multiply_reals(pld_type type, const struct estimate *x, int64_t count) {
    const struct element_type *t = &element_types[type];
    number product = 1, highest = 1, lowest = 1;
    int64_t roundings = 0;
    for (int64_t i = 0; i < count; i++) {
        number magnitude = fabsl(x[i].value);
        EXPECT(x[i].slack == 0); /* no row of the table multiplies rounded values */
        product *= x[i].value;
        if (magnitude == 0 || !isfinite(magnitude)) continue;
        *(magnitude > 1 ? &highest : &lowest) *= magnitude;
        roundings += magnitude != 1 && magnitude != 2;
    }
    if (highest > t->greatest_finite / 2 || lowest < t->least_normal * 2)
        return (struct estimate){0, INFINITY};
    number slack = isfinite(product) ? 2 * (number)roundings * t->epsilon * fabsl(product) : 0;
    return (struct estimate){product, slack + EITHER_ZERO};
}

/* The index of the first NaN, else of the first least or greatest, else -1. For a position, -0
 * ties with +0. */
static int64_t find_extreme(enum fold fold, const struct estimate *x, int64_t count) {
    int64_t best = count > 0 ? 0 : -1;
    number sign = fold == MIN || fold == ARGMIN ? 1 : -1;
    for (int64_t i = 0; i < count; i++) {
        number candidate = sign * x[i].value, holder = sign * x[best].value;
        if (isnan(candidate)) return i;
        if (is_position(fold) ? candidate < holder : number_is_before(candidate, holder)) best = i;
    }
    return best;
}

static struct estimate fold_values(enum fold fold, pld_type type, const struct estimate *x,
                                   int64_t count) {
    const struct element_type *t = &element_types[type];
    if (is_arithmetic(fold) && !t->is_real) return fold_integers(fold, type, x, count);
    if (fold == SUM || fold == TALLY) return add_reals(type, x, count);
    if (fold == PRODUCT) return multiply_reals(type, x, count);

    int64_t best = find_extreme(fold, x, count);
    if (best < 0) return (struct estimate){fold == MIN ? t->greatest : t->least, 0};
    struct estimate result = x[best];
    for (int64_t i = 0; i < count; i++)
        if (x[i].slack > result.slack) result.slack = x[i].slack;
    return result;
}

struct estimate reduce_values(const pld_reducer *op, pld_type type, const struct estimate *values,
                              int64_t count) {
    return fold_values(fold_of(op), type, values, count);
}

/* One result, from `height` rows of x. */
static struct estimate fold_rows(enum fold fold, pld_type type, const struct model *x,
                                 int64_t first_row, int64_t height) {
    int64_t width = x->shape.columns, count = 0;
    struct estimate *values = allocate(height * width, sizeof *values), result;
    int64_t *positions = allocate(height * width, sizeof *positions);
    for (int64_t r = 0; r < height; r++)
        for (int64_t c = 0; c < width; c++)
            if (model_counts(x, first_row + r, c)) {
                values[count].value = model_get(x, first_row + r, c);
                positions[count++] = r * width + c;
            }

    if (is_position(fold)) {
        int64_t best = find_extreme(fold, values, count);
        result = (struct estimate){best < 0 ? -1 : (number)positions[best], 0};
    } else {
        result = fold_values(fold, type, values, count);
    }
    free(values);
    free(positions);
    return result;
}

static bool compute(const struct call *call) {
    const struct reduction *row = row_of(call);
    const struct model *out = &call->operands[0];
    struct model x = call->operands[1];
    if (row->over == PLD_EACH_COLUMN) x = model_transposed(x);

    int64_t count = row->over == PLD_ALL ? 1 : x.shape.rows;
    struct estimate *results = allocate(count, sizeof *results);
    for (int64_t i = 0; i < count; i++)
        results[i] =
            fold_rows(row->first, out->type, &x, i, row->over == PLD_ALL ? x.shape.rows : 1);
    if (row->then) results[0] = fold_values(row->then, out->type, results, count);

    bool decided = true;
    for (int64_t i = 0; i < model_size(out); i++) {
        model_set(out, 0, i, results[i]);
        decided = decided && isfinite(results[i].slack);
    }
    free(results);
    return decided;
}

const struct family reduce_family = {operation_at, plan, submit, compute};
