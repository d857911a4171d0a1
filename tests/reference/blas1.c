#include "tests/reference/operation.h"

#include <stdlib.h>

enum { POSITION, ASUM, DOT, NRM2, SCAL, AXPY, SWAP, ROT, GEAM, TRANSPOSE };

static const struct operation table[] = {
    [POSITION] = {"pld_iamax or pld_iamin", false},
    [ASUM] = {"pld_asum", false},
    [DOT] = {"pld_dot", false},
    [NRM2] = {"pld_nrm2", true},
    [SCAL] = {"pld_scal", false},
    [AXPY] = {"pld_axpy", false},
    [SWAP] = {"pld_swap", false},
    [ROT] = {"pld_rot", true},
    [GEAM] = {"pld_geam", false},
    [TRANSPOSE] = {"pld_transpose", false},
};

/* The operands in the call's order: an output, an array that is read, a factor, and a matrix that
 * may be sparse. */
static const char *const signatures[] = {
    [POSITION] = "oa", [ASUM] = "oa", [DOT] = "oaa",  [NRM2] = "oa",    [SCAL] = "of",
    [AXPY] = "ofa",    [SWAP] = "oo", [ROT] = "ooff", [GEAM] = "ofmfm", [TRANSPOSE] = "om"};

static const struct operation *operation_at(int index) {
    return index < COUNT(table) ? &table[index] : NULL;
}

static int kind_of(const struct call *call) { return (int)(call->operation - table); }
static bool finds_greatest(const struct call *call) { return call->choices[0]; }

static pld_type result_type(int kind, pld_type type, uint64_t *random) {
    const int64_t choice = random_below(random, 4);
    if (kind == POSITION) return choice ? PLD_I64 : PLD_I32;
    return choice == 0 ? PLD_F64 : choice == 1 && type == PLD_I32 ? PLD_I64 : type;
}

static bool plan(struct call *call, pld_type type, struct shape shape, uint64_t *random) {
    const int kind = kind_of(call);
    const bool reduces = kind <= NRM2;
    if ((reduces && shape.dimensions != 1) || (kind == TRANSPOSE && shape.dimensions != 2))
        return false;
    const pld_type out = reduces ? result_type(kind, type, random) : type;
    enum data data = DATA_MIXED;
    if (kind == POSITION) data = data_to_reduce(PLD_MAX, type, shape.columns, random);
    if (reduces && kind != POSITION) data = data_to_reduce(PLD_SUM, out, shape.columns, random);

    for (const char *letter = signatures[kind]; *letter; letter++) {
        const enum use use = *letter == 'o' ? USE_OUTPUT : *letter == 'a' ? USE_DENSE : USE_REDUCED;
        call->needs[call->count++] =
            *letter == 'f' ? factor_need(type)
                           : (struct need){.use = use, .type = type, .shape = shape, .data = data};
    }
    call->needs[0].type = out;
    if (reduces) call->needs[0].shape = scalar_shape();
    if (kind == TRANSPOSE) call->needs[0].shape = matrix_shape(shape.columns, shape.rows);
    call->choices[0] = random_below(random, 2);
    call->rounds = reduces;
    call->outputs_may_overlap = true;
    return true;
}

static pld_future submit(const struct call *call) {
    pld_array a[MOST_OPERANDS];
    for (int i = 0; i < MOST_OPERANDS; i++) a[i] = call->operands[i].array;
    switch (kind_of(call)) {
    case POSITION: return (finds_greatest(call) ? pld_iamax : pld_iamin)(a[0], a[1]);
    case ASUM: return pld_asum(a[0], a[1]);
    case DOT: return pld_dot(a[0], a[1], a[2]);
    case NRM2: return pld_nrm2(a[0], a[1]);
    case SCAL: return pld_scal(a[0], a[1]);
    case AXPY: return pld_axpy(a[0], a[1], a[2]);
    case SWAP: return pld_swap(a[0], a[1]);
    case ROT: return pld_rot(a[0], a[1], a[2], a[3]);
    case GEAM: return pld_geam(a[0], a[1], a[2], a[3], a[4]);
    default: return pld_transpose(a[0], a[1]);
    }
}

/* ---- Reductions */

static struct estimate position(const struct model *x, bool greatest) {
    int64_t best = -1;
    for (int64_t i = 0; i < model_size(x); i++) {
        const number here = fabsl(model_get(x, 0, i));
        if (isnan(here)) return (struct estimate){(number)i, 0};
        const number record = best < 0 ? here : fabsl(model_get(x, 0, best));
        if (best < 0 || (greatest ? here > record : here < record)) best = i;
    }
    return (struct estimate){(number)best, 0};
}

static struct estimate product(pld_type type, number x, number y) {
    const struct element_type *t = &element_types[type];
    if (!t->is_real)
        return (struct estimate){number_wrap(type, (uint64_t)(int64_t)x * (uint64_t)(int64_t)y), 0};
    const bool underflows = x * y != 0 && fabsl(x * y) < t->least_normal;
    return (struct estimate){x * y, underflows ? t->least_normal * t->epsilon : 0};
}

static struct estimate sum(const struct call *call) {
    const struct model *x = &call->operands[1], *y = &call->operands[call->count - 1];
    const pld_type type = call->operands[0].type;
    struct estimate *terms = allocate(model_size(x), sizeof *terms);
    for (int64_t i = 0; i < model_size(x); i++) {
        const number value = model_get(x, 0, i), sign = value < 0 ? -1 : 1;
        terms[i] = product(type, value, kind_of(call) == DOT ? model_get(y, 0, i) : sign);
    }
    const struct estimate total = reduce_values(PLD_SUM, type, terms, model_size(x));
    free(terms);
    return total;
}

/* A number holds the square of any double. The squares are added in double precision. */
static struct estimate norm(pld_type type, const struct model *x) {
    const struct element_type *t = &element_types[type];
    number squares = 0;
    for (int64_t i = 0; i < model_size(x); i++) squares += model_get(x, 0, i) * model_get(x, 0, i);
    const number root = sqrtl(squares);
    if (!isfinite(root) || root == 0) return (struct estimate){root, 0};
    const number slack =
        (2 * t->epsilon + (number)model_size(x) * DBL_EPSILON) * (root + t->least_normal);
    const bool may_overflow = fabsl(root - t->greatest_finite) <= slack;
    return (struct estimate){root, may_overflow ? INFINITY : slack};
}

/* ---- Updates, which are exact */

static number times(pld_type type, number a, number x) {
    if (type == PLD_F32) return (float)a * (float)x;
    return type == PLD_F64 ? (double)a * (double)x : product(type, a, x).value;
}

static number times_plus(pld_type type, number a, number x, number y) {
    if (type == PLD_F32) return fmaf((float)a, (float)x, (float)y);
    if (type == PLD_F64) return fma((double)a, (double)x, (double)y);
    return number_wrap(type, (uint64_t)(int64_t)times(type, a, x) + (uint64_t)(int64_t)y);
}

static number updated(const struct call *call, int output, int64_t r, int64_t c) {
    const pld_type type = call->operands[0].type;
    if (kind_of(call) == TRANSPOSE) return model_get(&call->operands[1], c, r);
    number v[MOST_OPERANDS] = {0};
    for (int i = 0; i < call->count; i++)
        v[i] = number_convert(type, model_get(&call->operands[i], r, c));
    switch (kind_of(call)) {
    case SCAL: return times(type, v[1], v[0]);
    case AXPY: return times_plus(type, v[1], v[2], v[0]);
    case SWAP: return v[!output];
    case ROT:
        return times_plus(type, v[2], v[output], times(type, output ? -v[3] : v[3], v[!output]));
    default:
        if (v[1] == 0) return v[3] == 0 ? 0 : times(type, v[3], v[4]);
        if (v[3] == 0) return times(type, v[1], v[2]);
        return times_plus(type, v[1], v[2], times(type, v[3], v[4]));
    }
}

/* All is read before anything is written, since operands may overlap. */
static void update(const struct call *call) {
    const int outputs = call->needs[1].use == USE_OUTPUT ? 2 : 1;
    const int64_t size = model_size(call->operands), columns = call->operands->shape.columns;
    number *results = allocate(outputs * size, sizeof *results);
    for (int k = 0; k < outputs; k++)
        for (int64_t i = 0; i < size; i++)
            results[k * size + i] = updated(call, k, i / columns, i % columns);
    for (int k = 0; k < outputs; k++)
        for (int64_t i = 0; i < size; i++)
            model_set(&call->operands[k], i / columns, i % columns,
                      (struct estimate){results[k * size + i], 0});
    free(results);
}

static bool compute(const struct call *call) {
    const struct model *out = &call->operands[0], *x = &call->operands[1];
    const int kind = kind_of(call);
    if (kind > NRM2) {
        update(call);
        return true;
    }
    const struct estimate result = kind == POSITION ? position(x, finds_greatest(call))
                                   : kind == NRM2   ? norm(out->type, x)
                                                    : sum(call);
    model_set(out, 0, 0, result);
    return isfinite(result.slack);
}

const struct family blas1_family = {operation_at, plan, submit, compute};
