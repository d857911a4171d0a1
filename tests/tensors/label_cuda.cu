#include "tests/tensors/label.h"

struct LabelTiles {
    pld_tile of[3];
};

static __global__ void label(const __grid_constant__ LabelTiles tiles) {
    for (int64_t i = threadIdx.x; i < label_count(tiles.of); i += blockDim.x)
        label_element(tiles.of, i);
}

pld_status label_cuda(const pld_tile *tiles, const void *, void *stream) {
    label<<<1, 256, 0, static_cast<cudaStream_t>(stream)>>>({{tiles[0], tiles[1], tiles[2]}});
    return PLD_OK;
}
