/* The rules of doc/random.md, one element at a time and in plain formulas. */
#include "tests/reference/operation.h"

#include <Random123/philox.h>
#include <stdlib.h>

enum { UNIFORM, NORMAL, POISSON };
enum { OUT, MEAN };

static const struct operation table[] = {[UNIFORM] = {"pld_random_uniform", false},
                                         [NORMAL] = {"pld_random_normal", true},
                                         [POISSON] = {"pld_random_poisson", false}};

static const struct operation *operation_at(int index) {
    return index < COUNT(table) ? &table[index] : NULL;
}

static int law_of(const struct call *call) { return (int)(call->operation - table); }
static uint64_t seed_of(const struct call *call) { return (uint64_t)call->choices[0]; }

static number some_mean(const struct call *call, int64_t row, int64_t column, uint64_t *random) {
    (void)call, (void)row, (void)column;
    const double limits[] = {0, 1, 20, 20, 300, 1e6};
    return random_between(random, 0, limits[random_below(random, COUNT(limits))]);
}

static bool plan(struct call *call, pld_type type, struct shape shape, uint64_t *random) {
    call->count = law_of(call) == POISSON ? 2 : 1;
    call->rounds = law_of(call) == NORMAL;
    call->choices[0] = (int64_t)random_bits(random);
    call->needs[OUT] = (struct need){.use = USE_OUTPUT, .type = type, .shape = shape};
    call->needs[MEAN] = (struct need){
        .use = USE_DENSE, .type = random_type(random), .shape = shape, .element = some_mean};
    return true;
}

static pld_future submit(const struct call *call) {
    const pld_array out = call->operands[OUT].array;
    if (law_of(call) == POISSON)
        return pld_random_poisson(out, call->operands[MEAN].array, seed_of(call));
    return (law_of(call) == UNIFORM ? pld_random_uniform : pld_random_normal)(out, seed_of(call));
}

static philox4x32_ctr_t block(const struct call *call, int64_t count, uint32_t attempt) {
    const uint64_t seed = seed_of(call);
    return philox4x32_R(10,
                        (philox4x32_ctr_t){{(uint32_t)count, (uint32_t)(count >> 32), attempt,
                                            (uint32_t)law_of(call)}},
                        (philox4x32_key_t){{(uint32_t)seed, (uint32_t)(seed >> 32)}});
}

static uint64_t half(philox4x32_ctr_t words, int64_t which) {
    return (uint64_t)words.v[2 * which + 1] << 32 | words.v[2 * which];
}

static number fraction_53(uint64_t bits) { return (number)(bits >> 11) * 0x1p-53L; }
static number fraction_24(uint32_t bits) { return (number)(bits >> 8) * 0x1p-24L; }

static number uniform(const struct call *call, pld_type type, int64_t i) {
    if (element_types[type].size == 4) {
        const uint32_t bits = block(call, i / 4, 0).v[i % 4];
        return type == PLD_F32 ? fraction_24(bits) : number_wrap(type, bits);
    }
    const uint64_t bits = half(block(call, i / 2, 0), i % 2);
    return type == PLD_F64 ? fraction_53(bits) : number_wrap(type, bits);
}

static struct estimate normal(const struct call *call, pld_type type, int64_t i) {
    const philox4x32_ctr_t words = block(call, type == PLD_F32 ? i / 4 : i / 2, 0);
    const uint32_t *pair = &words.v[i & 2];
    const number u = type == PLD_F32 ? (float)(((number)pair[0] + 1) * 0x1p-32L)
                                     : fraction_53(half(words, 0)) + 0x1p-53L;
    const number turns = type == PLD_F32 ? fraction_24(pair[1]) : fraction_53(half(words, 1));
    const number radius = sqrtl(-2 * logl(u)), angle = 2 * acosl(-1) * turns;
    return (struct estimate){radius * (i % 2 ? sinl(angle) : cosl(angle)),
                             8 * element_types[type].epsilon * radius + LDBL_MIN};
}

static number log_probability(number mean, number count) {
    int sign;
    return count * logl(mean) - mean - lgammal_r(count + 1, &sign);
}

static number poisson(const struct call *call, number mean, int64_t i) {
    if (mean < 10) {
        number count = 0, left = fraction_53(half(block(call, i, 0), 0)) - expl(-mean);
        while (left >= 0) left -= expl(log_probability(mean, ++count));
        return count;
    }
    const number b = 0.931 + 2.53 * sqrtl(mean), a = 0.02483 * b - 0.059;
    for (uint32_t attempt = 0;; attempt++) {
        const philox4x32_ctr_t words = block(call, i, attempt);
        const number u = fraction_53(half(words, 0)) - 0.5, v = fraction_53(half(words, 1));
        const number s = 0.5 - fabsl(u), count = floorl((2 * a / s + b) * u + mean + 0.43);
        if (s >= 0.07 && v <= 0.9277 - 3.6224 / (b - 2)) return count;
        if (count < 0 || (s < 0.013 && v >= s)) continue;
        const number hat = (1.1239 + 1.1328 / (b - 3.4)) / (a / (s * s) + b);
        if (v * hat <= expl(log_probability(mean, count))) return count;
    }
}

static bool compute(const struct call *call) {
    const struct model *out = &call->operands[OUT];
    const int64_t size = model_size(out), columns = out->shape.columns;
    struct estimate *results = allocate(size, sizeof *results);
    for (int64_t i = 0; i < size; i++) {
        if (law_of(call) == UNIFORM) results[i].value = uniform(call, out->type, i);
        if (law_of(call) == NORMAL) results[i] = normal(call, out->type, i);
        if (law_of(call) == POISSON)
            results[i].value =
                poisson(call, model_get(&call->operands[MEAN], i / columns, i % columns), i);
    }
    for (int64_t i = 0; i < size; i++) model_set(out, i / columns, i % columns, results[i]);
    free(results);
    return true;
}

const struct family random_family = {operation_at, plan, submit, compute};
