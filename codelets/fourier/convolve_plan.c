/* Lays out a convolution's operands, for every kind of device. */
#include "codelets/fourier/convolve.h"

static struct box box_of(const pld_tile *tile, int axes) {
    struct box box = {tile->data, {1, 1, 1, 1}, {0}};
    for (int axis = 0; axis < axes; axis++) {
        box.extent[CONVOLVE_AXES - axes + axis] = tile_extent(tile, axis);
        box.stride[CONVOLVE_AXES - axes + axis] = tile_stride(tile, axis);
    }
    return box;
}

/* x is the longest along every axis. */
struct convolution convolution_of(const pld_tile *tiles, const struct convolve_argument *argument) {
    int axes = CONVOLVE_AXES;
    while (axes > 1 && tile_extent(&tiles[CONVOLVE_X], axes - 1) == 1) axes--;
    return (struct convolution){box_of(&tiles[CONVOLVE_OUT], axes),
                                box_of(&tiles[CONVOLVE_X], axes),
                                box_of(&tiles[CONVOLVE_WEIGHTS], axes), argument->only_repairs};
}
