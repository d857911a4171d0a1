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

/* The operands are the outputs, the inputs, and then the factors, which are scalars. Only a factor
 * or a copy's input may have another type. An input may be the very elements of an output, but not
 * overlap one otherwise. */
enum { ELEMENTWISE_MOST_EACH = 2, ELEMENTWISE_MOST_OPERANDS = 3 * ELEMENTWISE_MOST_EACH };

struct elementwise_argument {
    enum elementwise operation;
};

extern const struct kernel elementwise_kernel;

/* The operands as lines along the first output's memory, joined into one line where all allow it.
 * Those that the formula does not have are the constant 0. */
struct walk {
    enum elementwise operation;
    int output_count, input_count;
    int64_t lines, width;
    struct walker outputs[ELEMENTWISE_MOST_EACH], inputs[ELEMENTWISE_MOST_EACH];
    struct walker factors[ELEMENTWISE_MOST_EACH];
};

struct walk elementwise_walk(const pld_tile *tiles, const struct elementwise_argument *argument);

static inline bool walk_transposes(const struct walk *walk) {
    return walk->lines > 1 &&
           (walker_crosses(&walk->inputs[0]) || walker_crosses(&walk->inputs[1]));
}

pld_status elementwise_cuda(const pld_tile *tiles, const void *argument, void *stream);

#ifdef __cplusplus
}
#endif

#endif
