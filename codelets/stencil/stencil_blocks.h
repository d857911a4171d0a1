/* How the CPUs cut a piece of a tensor into blocks. Each is staged with its surroundings, so that
 * the user's loop finds every neighbour at a fixed stride, and the second cache holds them all. */
#ifndef CODELETS_STENCIL_STENCIL_BLOCKS_H
#define CODELETS_STENCIL_STENCIL_BLOCKS_H

#include "codelets/stencil/stencil.h"

/* All is by the places of struct tensor_shape. */
struct tensor_block {
    int64_t first[TENSOR_AXES], extent[TENSOR_AXES];
};

int64_t tensor_block_count(const struct tensor_shape *shape);
struct tensor_block tensor_block_at(const struct tensor_shape *shape, int64_t index);

/* The most that a block's surroundings have. */
double tensor_staged_elements(const struct tensor_shape *shape);

/* Packs them, and gives their strides. Returns the place of the block's first element among them.
 */
int64_t tensor_stage(char *buffer, int64_t strides[TENSOR_AXES], const struct tensor_shape *shape,
                     const struct tensor_block *block, const struct surroundings *near,
                     int64_t size);

#endif
