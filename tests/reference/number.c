#include "tests/reference/number.h"

#include <stdlib.h>
#include <string.h>

const struct element_type element_types[] = {
    [PLD_I32] = {"i32", 4, false, INT32_MIN, INT32_MAX, 0, 0, 0},
    [PLD_I64] = {"i64", 8, false, INT64_MIN, INT64_MAX, 0, 0, 0},
    [PLD_F32] = {"f32", 4, true, -INFINITY, INFINITY, FLT_EPSILON, FLT_MIN, FLT_MAX},
    [PLD_F64] = {"f64", 8, true, -INFINITY, INFINITY, DBL_EPSILON, DBL_MIN, DBL_MAX},
};

pld_type random_type(uint64_t *random) { return (pld_type)(PLD_I32 + random_below(random, 4)); }

number number_convert(pld_type type, number value) {
    if (type == PLD_F32) return (float)value;
    if (type == PLD_F64) return (double)value;
    if (isnan(value)) return 0;
    if (value < element_types[type].least) return element_types[type].least;
    if (value > element_types[type].greatest) return element_types[type].greatest;
    return (number)(int64_t)value;
}

number number_wrap(pld_type type, uint64_t bits) {
    return type == PLD_I32 ? (number)(int32_t)bits : (number)(int64_t)bits;
}

number number_load(pld_type type, const void *elements, int64_t index) {
    switch (type) {
    case PLD_I32: return ((const int32_t *)elements)[index];
    case PLD_I64: return (number)((const int64_t *)elements)[index];
    case PLD_F32: return ((const float *)elements)[index];
    default: return ((const double *)elements)[index];
    }
}

void number_store(pld_type type, void *elements, int64_t index, number value) {
    value = number_convert(type, value);
    switch (type) {
    case PLD_I32: ((int32_t *)elements)[index] = (int32_t)value; break;
    case PLD_I64: ((int64_t *)elements)[index] = (int64_t)value; break;
    case PLD_F32: ((float *)elements)[index] = (float)value; break;
    default: ((double *)elements)[index] = (double)value;
    }
}

bool number_is_before(number a, number b) {
    if (isnan(a) || isnan(b)) return !isnan(a);
    return a == b ? signbit(a) && !signbit(b) : a < b;
}

bool number_matches(number got, struct estimate wanted) {
    if (got == wanted.value) return wanted.slack > 0 || !signbit(got) == !signbit(wanted.value);
    if (isinf(wanted.slack)) return true;
    if (isnan(wanted.value)) return isnan(got);
    return fabsl(got - wanted.value) <= wanted.slack;
}

static number random_finite(pld_type type, uint64_t *random) {
    if (element_types[type].is_real) return random_between(random, -50, 50);
    return number_wrap(type, random_bits(random));
}

static number random_mixed(pld_type type, uint64_t *random) {
    const struct element_type *t = &element_types[type];
    uint64_t choice = random_bits(random);
    if (choice % 64 > 16) return random_finite(type, random);
    if (choice % 64 > 2) return (number)(random_below(random, 19) - 9);
    const number special[] = {
        t->least, t->greatest,        0, -0.0, -1, NAN, -NAN, t->greatest_finite, 3e9,
        -1e19,    t->least_normal / 8};
    return special[random_below(random, COUNT(special))];
}

static number random_element(pld_type type, int64_t count, enum data data, uint64_t *random) {
    if (data == DATA_MIXED) return random_mixed(type, random);
    if (data == DATA_SPREAD) return random_finite(type, random);
    if (data == DATA_WHOLE) return (number)(random_below(random, 17) - 8);

    uint64_t bits = random_bits(random);
    number sign = bits >> 63 ? -1 : 1;
    if (data == DATA_UNITS) return random_below(random, count + 40) < 10 ? 2 * sign : sign;
    if (!element_types[type].is_real) return number_wrap(type, bits | 1); /* odd: never 0 */
    return sign * (1 + random_between(random, -20, 20) / (double)(count + 40));
}

void *random_elements(pld_type type, int64_t count, enum data data, uint64_t *random) {
    void *elements = allocate(count, element_types[type].size);
    for (int64_t i = 0; i < count; i++)
        number_store(type, elements, i, random_element(type, count, data, random));
    return elements;
}

void *random_indices(pld_type type, int64_t count, int64_t limit, uint64_t *random) {
    void *indices = allocate(count, element_types[type].size);
    /* Sometimes most are the same, so that threads meet at one element. */
    const int64_t crowded =
        count && random_below(random, 4) == 0 ? random_below(random, limit) : -1;
    for (int64_t i = 0; i < count; i++) {
        const bool joins = crowded >= 0 && random_below(random, 8);
        number_store(type, indices, i, (number)(joins ? crowded : random_below(random, limit)));
    }
    return indices;
}

void note_elements(pld_type type, const void *elements, int64_t count) {
    const size_t size = element_types[type].size;
    void *plain = allocate(count, size);
    if (count) memcpy(plain, elements, (size_t)count * size);
    for (int64_t i = 0; i < count && element_types[type].is_real; i++)
        if (type == PLD_F32 ? isnan(((float *)plain)[i]) : isnan(((double *)plain)[i]))
            number_store(type, plain, i, NAN);
    note_bits(plain, (size_t)count * size);
    free(plain);
}
