/* A codelet for tensors of PLD_F64, with the same work on CPUs and on GPUs. */
#ifndef TESTS_TENSORS_LABEL_H
#define TESTS_TENSORS_LABEL_H

#include "codelets/common/kernel.h"

#ifdef __cplusplus
extern "C" {
#endif

ANY_DEVICE int64_t label_count(const pld_tile *tile) {
    return tile->rows * tile->columns * tile->more_extents[0] * tile->more_extents[1];
}

/* The operands are out, x, and a whole one. It adds x, the whole one's last element, and the
 * element's indices as the digits of a number in base 1000. */
ANY_DEVICE void label_element(const pld_tile *tiles, int64_t element) {
    const int64_t firsts[] = {tiles->first_row, tiles->first_column, tiles->more_firsts[0],
                              tiles->more_firsts[1]};
    int64_t out = 0, x = 0, last = 0, label = 0;
    for (int axis = 0; axis < 4; element /= tile_extent(tiles, axis++)) {
        const int64_t index = element % tile_extent(tiles, axis);
        out += index * tile_stride(&tiles[0], axis), x += index * tile_stride(&tiles[1], axis);
        last += (tile_extent(&tiles[2], axis) - 1) * tile_stride(&tiles[2], axis);
        label = 1000 * label + firsts[axis] + index;
    }
    ((double *)tiles->data)[out] +=
        ((const double *)tiles[1].data)[x] + ((const double *)tiles[2].data)[last] + (double)label;
}

pld_status label_cuda(const pld_tile *tiles, const void *argument, void *stream);

#ifdef __cplusplus
}
#endif
#endif
