/* Eigenvectors on a GPU. A team of threads goes down several levels of one eigenvalue's search in
 * each pass over the rows. Then one thread finds each vector. */
#include "codelets/common/launch.cuh"
#include "codelets/eigen/eigen_vectors.h"

namespace {

constexpr int MOST_DEPTH = 7, THREADS = 1 << MOST_DEPTH, WARP = 32;
constexpr int BUSY_THREADS =
    512; /* on each multiprocessor, for which the arithmetic hides its latency */

__global__ void __launch_bounds__(THREADS)
    nudge_rows(nudged_row *rows, const plan *head, const matrix input) {
    const int64_t i = int64_t{blockIdx.x} * THREADS + threadIdx.x;
    if (i <= input.diagonal.rows) rows[i] = nudged_row_at(head, &input, i);
}

/* The whole block calls this. Rows pass through shared memory. */
__device__ int64_t count_below(const nudged_row *rows, int64_t order, pair shift) {
    __shared__ nudged_row stage[THREADS];
    pair pivot = {1, 0};
    int64_t count = 0;
    nudged_row fetched = rows[least_of(threadIdx.x, order)];
    for (int64_t start = 0; start < order; start += THREADS) {
        __syncthreads();
        stage[threadIdx.x] = fetched;
        __syncthreads();
        fetched = rows[least_of(start + THREADS + threadIdx.x, order)];
        const int length = int(least_of(THREADS, order - start));
        int found = 0;
#pragma unroll 4
        for (int i = 0; i < length; i++) {
            pivot = next_pivot(&stage[i], stage[i].coupling, shift, pivot);
            found += __double2hiint(pivot.high) < 0;
        }
        count += found;
    }
    return count;
}

__global__ void __launch_bounds__(THREADS)
    refine(const vectors_scratch scratch, const pld_tile estimates, int64_t *report,
           const eigen_argument argument, int team_depth) {
    __shared__ int64_t counts[THREADS];
    const int member = threadIdx.x % (1 << team_depth);
    const int64_t wanted = (int64_t{blockIdx.x} * THREADS + threadIdx.x) >> team_depth,
                  k = least_of(wanted, estimates.rows - 1);
    const int64_t index = argument.first + estimates.first_row + k;
    const double estimate = entry(&estimates, k);
    uint64_t node = 0;
    for (int levels_left = FINE_LEVELS; levels_left > 0; levels_left -= team_depth) {
        const int depth = min(team_depth, levels_left), edge = min(member, edge_count(depth) - 1);
        counts[threadIdx.x] =
            count_below(scratch.rows, argument.order,
                        fine_shift(estimate, fine_edge(node, levels_left, depth, edge)));
        __syncthreads();
        node = descend(node, levels_left, depth, counts + threadIdx.x - member, index);
    }
    const int is_above = member % 2;
    const pair beside =
        fine_shift(estimate, int64_t(node) + (is_above ? CLEAR_CELLS : -CLEAR_CELLS));
    if (count_below(scratch.rows, argument.order, beside) != index + is_above) *report = index + 1;
    if (member == 0 && wanted == k) scratch.shifts[k] = fine_shift(estimate, int64_t(node));
}

__global__ void __launch_bounds__(WARP)
    write_vectors(const pld_tile out, const vectors_scratch scratch) {
    const int64_t k = int64_t{blockIdx.x} * WARP + threadIdx.x;
    if (k >= out.columns) return;
    const twist t = {scratch.rows, out.rows, out.columns, scratch.arrays + k,
                     scratch.arrays + (out.rows + 1) * out.columns + k};
    double factor;
    find_vectors(&factor, t, scratch.shifts + k);
    for (int64_t i = 0; i < out.rows; i++)
        set_real_in(&out, i, k, t.from_below[i * t.pitch] * factor);
}

} // namespace

size_t eigen_vectors_cuda_scratch(const pld_tile *tiles, const void *) {
    return vectors_scratch_bytes(tiles, tiles->columns);
}

pld_status eigen_vectors_cuda(const pld_tile *tiles, const void *argument, void *stream) {
    const pld_tile &out = tiles[VECTORS_OUT];
    const vectors_scratch scratch = vectors_scratch_in(tiles);
    int depth = 2;
    while (depth < MOST_DEPTH &&
           out.columns << (depth + 1) <= int64_t{gpu_multiprocessors()} * BUSY_THREADS)
        depth++;
    launcher(nudge_rows, unsigned(out.rows / THREADS + 1), THREADS, 0,
             stream)(scratch.rows, static_cast<const plan *>(tiles[VECTORS_PLAN].data),
                     matrix{tiles[VECTORS_DIAGONAL], tiles[VECTORS_OFF_DIAGONAL]});
    launcher(refine, unsigned(divide_up(out.columns << depth, THREADS)), THREADS, 0,
             stream)(scratch, tiles[VECTORS_ESTIMATES],
                     static_cast<int64_t *>(tiles[VECTORS_OPERANDS + TILE_REPORT].data),
                     *static_cast<const eigen_argument *>(argument), depth);
    launcher(write_vectors, unsigned(divide_up(out.columns, WARP)), WARP, 0, stream)(out, scratch);
    return launch_status();
}
