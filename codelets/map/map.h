/* A user's function applied to pieces of one shape. */
#ifndef CODELETS_MAP_MAP_H
#define CODELETS_MAP_MAP_H

#include "codelets/jit/function.h"

/* The operands are the output and then a tile for each parameter, as function_walk takes them. An
 * input may be the very elements of the output, but not overlap it otherwise. */
struct map_argument {
    const pld_function *function;
};

extern const struct kernel map_kernel;

enum { MAP_SQUARE = 32 }; /* the side of the blocks in which a transposed input is read */

/* The operands as lines along the output's memory. */
struct map_walk {
    struct walker out;
    struct function_walk inputs;
    bool transposes; /* an input's memory runs across the lines */
};

static inline void map_walk(struct map_walk *walk, const pld_tile *tiles,
                            const pld_function *function) {
    const bool down = runs_down(tiles);
    walk->out = walker_of(tiles, down);
    function_walk(&walk->inputs, function, tiles + 1, tiles->rows, tiles->columns, down,
                  walkers_join(&walk->out, 1, down ? tiles->rows : tiles->columns));
    walk->transposes = false;
    for (int k = 0; k < function->pld_code.count && walk->inputs.lines >= MAP_SQUARE; k++)
        walk->transposes |= walker_crosses(&walk->inputs.operands[k]);
}

pld_status map_cuda(const pld_tile *tiles, const void *argument, void *stream);

/* Compiles what map_cuda would launch on a GPU of this architecture. */
pld_status map_compile(const pld_tile *tiles, const pld_function *function, int architecture);

#endif
