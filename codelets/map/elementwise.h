/* Elementwise operations on pieces of one shape. */
#ifndef CODELETS_MAP_ELEMENTWISE_H
#define CODELETS_MAP_ELEMENTWISE_H

#include "codelets/common/walker.h"

#ifdef __cplusplus
extern "C" {
#endif

enum elementwise {
#define FORMULA(name, ...) ELEMENTWISE_##name,
#include "codelets/map/elementwise.def"
    ELEMENTWISE_COUNT
};

struct formula {
    int outputs, inputs, factors;
    bool takes_integers;
    double flops;
};

extern const struct formula elementwise_formulas[ELEMENTWISE_COUNT];

static inline bool elementwise_compares(enum elementwise operation) {
    return operation >= ELEMENTWISE_less && operation <= ELEMENTWISE_unsigned_less_equal;
}

/* The operands are the outputs, the inputs, and then the factors, which are scalars. Only a factor,
 * a condition, or the input of a copy or a comparison may have another type than the output. A
 * narrow type counts as PLD_I32; see walker.h. An input may be the very elements of an output, but
 * not overlap one otherwise. */
enum { ELEMENTWISE_CONDITION = 2 }; /* among the inputs */
enum { ELEMENTWISE_MOST_EACH = 2, ELEMENTWISE_MOST_OPERANDS = 3 * ELEMENTWISE_MOST_EACH };

struct elementwise_argument {
    enum elementwise operation;
};

extern const struct kernel elementwise_kernel;

/* Whether its bits are the same on every device. */
static inline bool elementwise_is_exact(const struct elementwise_argument *argument) {
    return argument->operation < ELEMENTWISE_exp || argument->operation > ELEMENTWISE_power;
}

/* The operands as lines along the first output's memory, joined into one line where all allow it.
 * Those that the formula does not have are the constant 0. */
struct walk {
    enum elementwise operation;
    pld_type type;                 /* in which it computes */
    int output_count, input_count; /* not counting a condition */
    int64_t lines, width;
    struct walker outputs[ELEMENTWISE_MOST_EACH], inputs[ELEMENTWISE_MOST_EACH];
    struct walker factors[ELEMENTWISE_MOST_EACH], condition;
};

struct walk elementwise_walk(const pld_tile *tiles, const struct elementwise_argument *argument);

static inline bool walk_transposes(const struct walk *walk) {
    return walk->lines > 1 &&
           (walker_crosses(&walk->inputs[0]) || walker_crosses(&walk->inputs[1]));
}

/* A formula on consecutive elements of one type, on a CPU. `out` may be x or y. */
struct formula_run {
    enum elementwise operation;
    pld_type type;
    void *out;
    const void *x, *y;
    const double *conditions; /* no conversion to double makes a 0 */
    union element factors[ELEMENTWISE_MOST_EACH];
    bool is_turned; /* for a second output: the second factor is negated */
    int64_t count;
};

void elementwise_loop(const struct formula_run *run);

/* What that does for the functions of <math.h>. Returns false, having done nothing, for any other
 * operation, or if the CPU is too old for them. */
bool elementwise_in_vectors(const struct formula_run *run);

pld_status elementwise_cuda(const pld_tile *tiles, const void *argument, void *stream);

#ifdef __cplusplus
}
#endif

#endif
