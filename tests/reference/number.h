/* Elements of any type, as numbers. */
#ifndef TESTS_REFERENCE_NUMBER_H
#define TESTS_REFERENCE_NUMBER_H

#include "tests/support/support.h"

#include <float.h>
#include <math.h>

typedef long double number;
_Static_assert(LDBL_MANT_DIG >= 64, "a number must hold every int64_t and double exactly");

/* A result may differ from `value` by `slack`. With no slack, even the sign of a zero counts; with
 * infinite slack, the result depends on an order of operations that is not specified. */
struct estimate {
    number value, slack;
};

struct element_type {
    const char *name;
    size_t size;
    bool is_real;
    number least, greatest;                        /* the identities of max and min */
    number epsilon, least_normal, greatest_finite; /* of real types */
};

/* Indexed by pld_type, from PLD_I32 to PLD_F64. */
extern const struct element_type element_types[];
pld_type random_type(uint64_t *random);

/* As pld_copy converts, and as integer arithmetic wraps. */
number number_convert(pld_type type, number value);
number number_wrap(pld_type type, uint64_t bits);

number number_load(pld_type type, const void *elements, int64_t index);
void number_store(pld_type type, void *elements, int64_t index, number value);

/* The order of pld_sort: -0 before +0, and NaN last. */
bool number_is_before(number a, number b);
bool number_matches(number got, struct estimate wanted);

/* note_bits, with all NaNs alike. */
void note_elements(pld_type type, const void *elements, int64_t count);

enum data {
    DATA_MIXED,   /* extremes, zeros, subnormals, infinities and NaN among ordinary values */
    DATA_SPREAD,  /* finite, and nearly all distinct */
    DATA_WHOLE,   /* small whole numbers: many ties, and exact sums */
    DATA_FACTORS, /* with a product that is neither 0 nor infinite */
    DATA_UNITS    /* 1, -1 and a few 2: exact products */
};

/* Returns `count` random elements, to be freed. */
void *random_elements(pld_type type, int64_t count, enum data data, uint64_t *random);

/* The same, of indices in [0, limit). */
void *random_indices(pld_type type, int64_t count, int64_t limit, uint64_t *random);

#endif
