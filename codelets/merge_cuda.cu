/* On a GPU a radix sort is quicker than merging many parts, so they are joined and sorted. */
#include "codelets/launch.cuh"
#include "codelets/merge.h"
#include "codelets/sort_parts.h"

pld_status merge_cuda(const pld_tile *tiles, const void *argument, void *stream) {
    const auto *merge = static_cast<const merge_argument *>(argument);
    char *to = static_cast<char *>(tiles[MERGE_OUT].data);
    for (const pld_tile *part = tiles + MERGE_PARTS; part < tiles + MERGE_PARTS + merge->parts;
         part++) {
        const size_t bytes = part->rows * type_size(part->type);
        const cudaError_t error = cudaMemcpyAsync(to, part->data, bytes, cudaMemcpyDefault,
                                                  static_cast<cudaStream_t>(stream));
        if (error != cudaSuccess) return launch_status(error);
        to += bytes;
    }
    const pld_tile *extras = merge_extras(tiles, argument);
    const pld_tile joined[] = {tiles[MERGE_OUT], extras[TILE_SCRATCH], extras[TILE_REPORT]};
    return sort_cuda(joined, &merge->order, stream);
}
