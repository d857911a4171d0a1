#include "tests/reference/operation.h"

#include <stdlib.h>

/* Arithmetic on float is done in double and rounded, which for these is the same. Integers wrap
 * as unsigned. */
static double real_add(double x, double y) { return x + y; }
static double real_subtract(double x, double y) { return x - y; }
static double real_multiply(double x, double y) { return x * y; }
static double real_divide(double x, double y) { return x / y; }
static double real_minimum(double x, double y) {
    return isnan(y) || (!isnan(x) && number_is_before(y, x)) ? y : x;
}
static double real_maximum(double x, double y) { return number_is_before(x, y) ? y : x; }
static double real_negate(double x) { return -x; }

static uint64_t int_add(int64_t x, int64_t y) { return (uint64_t)x + (uint64_t)y; }
static uint64_t int_subtract(int64_t x, int64_t y) { return (uint64_t)x - (uint64_t)y; }
static uint64_t int_multiply(int64_t x, int64_t y) { return (uint64_t)x * (uint64_t)y; }
static uint64_t int_minimum(int64_t x, int64_t y) { return (uint64_t)(x < y ? x : y); }
static uint64_t int_maximum(int64_t x, int64_t y) { return (uint64_t)(x > y ? x : y); }
static uint64_t int_negate(int64_t x) { return -(uint64_t)x; }
static uint64_t int_abs(int64_t x) { return x < 0 ? int_negate(x) : (uint64_t)x; }
static uint64_t int_divide(int64_t x, int64_t y) {
    return y == 0 ? 0 : y == -1 ? int_negate(x) : (uint64_t)(x / y);
}

static const struct elementwise {
    struct operation operation;
    struct {
        pld_future (*call)(pld_array, pld_array);
        double (*real)(double); /* NULL: the input itself */
        uint64_t (*integer)(int64_t);
    } unary;
    struct {
        pld_future (*call)(pld_array, pld_array, pld_array);
        double (*real)(double, double);
        uint64_t (*integer)(int64_t, int64_t);
    } binary;
    int ulps;      /* allowed error */
    bool converts; /* the input has any type */
} table[] = {
    {{"copy", false}, .unary = {pld_copy, NULL, NULL}},
    {{"convert", false}, .unary = {pld_copy, NULL, NULL}, .converts = true},
    {{"add", false}, .binary = {pld_add, real_add, int_add}},
    {{"subtract", false}, .binary = {pld_subtract, real_subtract, int_subtract}},
    {{"multiply", false}, .binary = {pld_multiply, real_multiply, int_multiply}},
    {{"divide", false}, .binary = {pld_divide, real_divide, int_divide}},
    {{"minimum", false}, .binary = {pld_minimum, real_minimum, int_minimum}},
    {{"maximum", false}, .binary = {pld_maximum, real_maximum, int_maximum}},
    {{"negate", false}, .unary = {pld_negate, real_negate, int_negate}},
    {{"abs", false}, .unary = {pld_abs, fabs, int_abs}},
    {{"sqrt", true}, .unary = {pld_sqrt, sqrt, NULL}},
    {{"exp", true}, .unary = {pld_exp, exp, NULL}, .ulps = 3},
    {{"log", true}, .unary = {pld_log, log, NULL}, .ulps = 3},
    {{"sin", true}, .unary = {pld_sin, sin, NULL}, .ulps = 3},
    {{"cos", true}, .unary = {pld_cos, cos, NULL}, .ulps = 3},
    {{"tanh", true}, .unary = {pld_tanh, tanh, NULL}, .ulps = 3},
    {{"erf", true}, .unary = {pld_erf, erf, NULL}, .ulps = 3},
    {{"floor", true}, .unary = {pld_floor, floor, NULL}},
    {{"power", true}, .binary = {pld_power, pow, NULL}, .ulps = 4},
};

static const struct operation *operation_at(int index) {
    return index < COUNT(table) ? &table[index].operation : NULL;
}

static const struct elementwise *row_of(const struct call *call) {
    return (const struct elementwise *)call->operation;
}

static bool plan(struct call *call, pld_type type, struct shape shape, uint64_t *random) {
    const struct elementwise *row = row_of(call);
    call->count = row->unary.call ? 2 : 3;
    call->rounds = row->ulps > 0;
    for (int i = 0; i < call->count; i++)
        call->needs[i] = (struct need){.use = i == 0 ? USE_OUTPUT : USE_BROADCAST,
                                       .type = i > 0 && row->converts ? random_type(random) : type,
                                       .shape = shape,
                                       .data = DATA_MIXED,
                                       .takes_any_value = row->unary.call == pld_copy};
    return true;
}

static pld_future submit(const struct call *call) {
    const struct elementwise *row = row_of(call);
    const struct model *operands = call->operands;
    if (row->unary.call) return row->unary.call(operands[0].array, operands[1].array);
    return row->binary.call(operands[0].array, operands[1].array, operands[2].array);
}

static number apply(const struct elementwise *row, pld_type type, number x, number y) {
    bool real = element_types[type].is_real;
    if (row->binary.call)
        return real ? row->binary.real((double)x, (double)y)
                    : number_wrap(type, row->binary.integer((int64_t)x, (int64_t)y));
    if (!row->unary.real) return x;
    return real ? row->unary.real((double)x) : number_wrap(type, row->unary.integer((int64_t)x));
}

static number slack_of(const struct elementwise *row, pld_type type, number value) {
    if (row->ulps == 0 || !isfinite(value)) return 0;
    const struct element_type *t = &element_types[type];
    return row->ulps * t->epsilon * (fabsl(value) + t->least_normal);
}

static bool compute(const struct call *call) {
    const struct elementwise *row = row_of(call);
    const struct model *out = &call->operands[0], *x = &call->operands[1];
    const struct model *y = &call->operands[call->count - 1];

    /* All is read before anything is written, since the output may overlap an input. */
    number *results = allocate(model_size(out), sizeof *results), *next = results;
    for (int64_t r = 0; r < out->shape.rows; r++)
        for (int64_t c = 0; c < out->shape.columns; c++)
            *next++ = apply(row, out->type, number_convert(out->type, model_get(x, r, c)),
                            number_convert(out->type, model_get(y, r, c)));

    next = results;
    for (int64_t r = 0; r < out->shape.rows; r++)
        for (int64_t c = 0; c < out->shape.columns; c++) {
            number value = number_convert(out->type, *next++);
            model_set(out, r, c, (struct estimate){value, slack_of(row, out->type, value)});
        }
    free(results);
    return true;
}

const struct family elementwise_family = {operation_at, plan, submit, compute};
