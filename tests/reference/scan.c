#include "tests/reference/operation.h"
#include "tests/reference/ordered.h"

#include <stdlib.h>

enum { BUILT_IN, USERS };
static const struct operation table[] = {{"pld_scan", false}, {"pld_scan by the user's", false}};

enum { OP, KIND };

static const struct operation *operation(int index) {
    return index < COUNT(table) ? &table[index] : NULL;
}

static const pld_reducer *reducer_of(const struct call *call) {
    const pld_reducer *const built_in[] = {PLD_SUM, PLD_PRODUCT, PLD_MIN, PLD_MAX};
    return call->operation == &table[USERS] ? ordered_reducer(call->needs[1].type)
                                            : built_in[call->choices[OP]];
}

static bool plan(struct call *call, pld_type type, struct shape shape, uint64_t *random) {
    if (shape.dimensions != 1) return false;
    call->count = 2;
    call->choices[OP] = random_below(random, 4);
    call->choices[KIND] = random_below(random, 2) ? PLD_INCLUSIVE : PLD_EXCLUSIVE;
    call->needs[0] = (struct need){USE_OUTPUT, type, shape, .data = DATA_MIXED};
    call->needs[1] = (struct need){USE_DENSE, type, shape, .data = DATA_SPREAD};
    if (call->operation == &table[USERS]) return true;

    const pld_reducer *op = reducer_of(call);
    const int64_t widening = op == PLD_SUM || op == PLD_PRODUCT ? random_below(random, 4) : -1;
    if (widening == 0) call->needs[0].type = PLD_F64;
    if (widening == 1 && type == PLD_I32) call->needs[0].type = PLD_I64;
    call->rounds = widening >= 0;
    const bool multiplies_wider = op == PLD_PRODUCT && call->needs[0].type != type;
    call->needs[0].data = call->needs[1].data =
        multiplies_wider ? DATA_UNITS : data_to_reduce(op, type, shape.columns, random);
    if (op == PLD_SUM && call->needs[0].type != type && random_below(random, 2))
        call->needs[1].data = DATA_WHOLE;
    return true;
}

static pld_future submit(const struct call *call) {
    return pld_scan(call->operands[0].array, reducer_of(call), (pld_scan_kind)call->choices[KIND],
                    call->operands[1].array);
}

/* Reals are summed and multiplied in double, and each result is rounded to the output's type. */
struct running {
    struct estimate result;
    number exact, norm; /* the norm bounds every partial sum, or says how far a product strayed */
    int64_t roundings;
};

static void add_real(struct running *running, const struct element_type *type, number x) {
    running->exact += x;
    if (isfinite(x)) running->norm += fabsl(x);
    running->roundings += running->roundings || running->norm >= 0x1p53 || x != truncl(x);
    const number error = (number)running->roundings * DBL_EPSILON * running->norm;
    running->result.slack = running->norm > type->greatest_finite ? INFINITY
                            : running->roundings ? error + type->epsilon * running->norm
                                                 : 0;
}

static void multiply_real(struct running *running, const struct element_type *type, number x) {
    running->exact *= x;
    const number size = fabsl(running->exact);
    running->roundings += fabsl(x) != 1 && fabsl(x) != 2;
    if (size && isfinite(size)) running->norm = fmaxl(running->norm, fmaxl(size, 1 / size));
    running->result.slack = 0;
    if (running->norm > 0x1p10000L || (isfinite(size) && size > type->greatest_finite / 2))
        running->result.slack = INFINITY;
    else if (size && isfinite(size) && (running->roundings || size < type->least_normal))
        running->result.slack = ((number)running->roundings * DBL_EPSILON + type->epsilon) *
                                (size + type->least_normal);
}

static void step(struct running *running, const pld_reducer *op, pld_type type, number x) {
    const struct element_type *about = &element_types[type];
    if (op == ordered_reducer(type)) {
        running->result.value = ordered_step(type, running->result.value, x);
    } else if (about->is_real && (op == PLD_SUM || op == PLD_PRODUCT)) {
        (op == PLD_SUM ? add_real : multiply_real)(running, about, x);
        running->result.value = number_convert(type, running->exact);
    } else {
        running->result = reduce_values(op, type, (struct estimate[]){running->result, {x, 0}}, 2);
    }
}

static bool compute(const struct call *call) {
    const struct model *out = &call->operands[0], *x = &call->operands[1];
    const pld_reducer *op = reducer_of(call);
    const int64_t length = model_size(out);
    const number identity =
        call->operation == &table[USERS] ? 0 : reduce_values(op, out->type, NULL, 0).value;
    struct running running = {{identity, 0}, .exact = identity};
    struct estimate *results = allocate(length + 1, sizeof *results);
    results[0] = running.result;
    for (int64_t i = 0; i < length; i++) {
        step(&running, op, out->type, number_convert(out->type, model_get(x, 0, i)));
        results[i + 1] = running.result;
    }
    bool is_decided = true;
    for (int64_t i = 0; i < length; i++) {
        const struct estimate result = results[i + (call->choices[KIND] == PLD_INCLUSIVE)];
        model_set(out, 0, i, result);
        is_decided = is_decided && isfinite(result.slack);
    }
    free(results);
    return is_decided;
}

const struct family scan_family = {operation, plan, submit, compute};
