/* A program that uses every family of operations, in steps into which faults are injected. */
#ifndef TESTS_FAULTS_H
#define TESTS_FAULTS_H

#include "tests/runtime.h"

/* In tiles of 1000 bytes, each vector and matrix has two. */
enum { SIDE = 14, LENGTH = SIDE * SIDE };

/* The arrays that every step starts with. All values are whole, so sums are exact in any order. */
enum operand {
    X,       /* a vector with no order */
    Y,       /* another */
    INDICES, /* PLD_I64: a permutation */
    A,       /* a matrix */
    B,       /* another */
    SCALAR,
    COUNTER, /* a PLD_I64 scalar */
    OPERANDS,
    ENTRIES = OPERANDS, /* of the sparse matrix */
    ARRAYS
};

enum { MOST_MADE = 2 };

struct scene {
    pld_array is[OPERANDS];
    pld_array sparse;          /* SIDE x SIDE */
    pld_array made[MOST_MADE]; /* a step's own arrays, which the test frees */
    double host[LENGTH];       /* for a step's reads, writes and wraps */
    const char *path;          /* of a file that all ranks reach */
};

/* A step changes all that it names as an output, and its future fails if any of its calls does. */
struct step {
    const char *name;
    pld_future (*run)(struct scene *scene);
    int rewrites; /* an operand that is an output although its values stay, or -1 */
};

extern const struct step steps[];
extern const int step_count;

pld_array banded_matrix(void);

void add_injection_tests(Suite *suite);
void add_rank_fault_tests(Suite *suite);
void add_surroundings_tests(Suite *suite);

#endif
