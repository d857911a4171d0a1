#include "codelets/common/launch.cuh"
#include "codelets/sort/split_rounds.h"

namespace {

constexpr int THREADS = 256;

__global__ void count(int64_t *counts, split_argument split, const int64_t *state, const void *keys,
                      int64_t length) {
    const int64_t at = int64_t{blockIdx.x} * THREADS + threadIdx.x;
    if (at < split_counts_length(split))
        counts[at] = count_below_bound(split, state, keys, length, at);
}

/* One block, so that a barrier can part the two steps. */
__global__ void narrow(narrowing round) {
    for (int64_t run = threadIdx.x; run < round.split.runs; run += THREADS)
        narrow_after(&round, run);
    if (bits_left(round.split) > 0) return;
    __syncthreads();
    for (int64_t run = threadIdx.x; run < round.split.runs; run += THREADS)
        plan_moves_to(&round, run);
}

} // namespace

pld_status split_count_cuda(const pld_tile *tiles, const void *argument, void *stream) {
    const split_argument split = *static_cast<const split_argument *>(argument);
    const int64_t blocks = divide_up(split_counts_length(split), THREADS);
    count<<<blocks, THREADS, 0, static_cast<cudaStream_t>(stream)>>>(
        static_cast<int64_t *>(tiles[COUNT_OUT].data), split,
        static_cast<const int64_t *>(tiles[COUNT_STATE].data), tiles[COUNT_KEYS].data,
        tiles[COUNT_KEYS].rows);
    return launch_status();
}

pld_status split_narrow_cuda(const pld_tile *tiles, const void *argument, void *stream) {
    narrow<<<1, THREADS, 0, static_cast<cudaStream_t>(stream)>>>(narrowing_of(tiles, argument));
    return launch_status();
}
