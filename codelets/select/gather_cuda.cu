/* A block's threads go along a row first, if rows are contiguous, and each has several rows under
 * way. Indices are checked by a launch before, or by every block if they are few. */
#include "codelets/common/launch.cuh"
#include "codelets/common/words.h"
#include "codelets/select/gather.h"

namespace {

constexpr int THREADS = 256, ITEMS = 4, MOST_GRID_Y = 65535, CHECK_BLOCKS_PER_MULTIPROCESSOR = 8;
constexpr int64_t FEW_INDICES = 4096, FEW_CHECKS = 1 << 16;

using Position = unsigned long long;
constexpr Position NO_STRAY = ~Position{0};

struct Indices {
    const void *data;
    pld_type type;
    int64_t count, stride, limit;

    __device__ uint64_t operator[](int64_t at) const { return integer_at(type, data, at * stride); }

    /* The first index out of range, among those at `first` and every `step` from there. */
    __device__ Position stray(int64_t first, int64_t step) const {
        Position found = NO_STRAY;
#pragma unroll 8
        for (int64_t at = first; at < count; at += step)
            if ((*this)[at] >= uint64_t(limit)) found = min(found, Position(at));
        return found;
    }
};

struct Check {
    int64_t *report; /* NULL: there is no check */
    int64_t first_report;
    const Position *found; /* NULL: each block looks for itself */
};

template <typename Word> struct Matrix {
    Word *data;
    int64_t rows, row_stride, column_stride;
};

__global__ __launch_bounds__(THREADS) void find_stray(Position *found, const Indices indices) {
    const Position stray =
        indices.stray(int64_t{blockIdx.x} * THREADS + threadIdx.x, int64_t{gridDim.x} * THREADS);
    if (stray != NO_STRAY) atomicMin(found, stray);
}

__device__ Position stray_for_block(const Indices &indices, int thread) {
    __shared__ Position found;
    if (thread == 0) found = NO_STRAY;
    __syncthreads();
    const Position stray = indices.stray(thread, THREADS);
    if (stray != NO_STRAY) atomicMin(&found, stray);
    __syncthreads();
    return found;
}

template <typename Word>
__global__ __launch_bounds__(THREADS) void gather(const Matrix<Word> out, const Matrix<Word> x,
                                                  const Indices indices, int64_t first_row,
                                                  int64_t columns, const Check check) {
    const int thread = threadIdx.y * blockDim.x + threadIdx.x;
    const Position stray = !check.report ? NO_STRAY
                           : check.found ? *check.found
                                         : stray_for_block(indices, thread);
    const int64_t first = int64_t{blockIdx.x} * blockDim.y * ITEMS + threadIdx.y;
    uint64_t rows[ITEMS];
#pragma unroll
    for (int i = 0; i < ITEMS; i++) {
        const int64_t at = first + i * blockDim.y;
        rows[i] = at < out.rows ? indices[at] - first_row : x.rows;
    }
    if (stray != NO_STRAY) {
        if (thread + blockIdx.x + blockIdx.y == 0) *check.report = check.first_report + stray;
        return;
    }
    for (int64_t column = int64_t{blockIdx.y} * blockDim.x + threadIdx.x; column < columns;
         column += int64_t{gridDim.y} * blockDim.x) {
        Word words[ITEMS];
#pragma unroll
        for (int i = 0; i < ITEMS; i++)
            if (rows[i] < uint64_t(x.rows))
                words[i] = x.data[rows[i] * x.row_stride + column * x.column_stride];
#pragma unroll
        for (int i = 0; i < ITEMS; i++)
            if (rows[i] < uint64_t(x.rows))
                out.data[(first + i * blockDim.y) * out.row_stride + column * out.column_stride] =
                    words[i];
    }
}

/* How many elements make a word. */
template <typename Word> int64_t packed_in(const pld_tile &tile) {
    return sizeof(Word) / type_size(tile.type);
}

template <typename Word> bool has_rows_of(const pld_tile &tile) {
    const int64_t packed = packed_in<Word>(tile);
    return tile.column_stride == 1 && tile.columns % packed == 0 && tile.row_stride % packed == 0 &&
           reinterpret_cast<uintptr_t>(tile.data) % sizeof(Word) == 0;
}

template <typename Word> Matrix<Word> matrix_of(const pld_tile &tile) {
    return {static_cast<Word *>(tile.data), tile.rows, tile.row_stride / packed_in<Word>(tile),
            tile.column_stride};
}

template <typename Word>
cudaError_t launch(const pld_tile *tiles, gather_argument argument, cudaStream_t stream) {
    const pld_tile &out = tiles[GATHER_OUT], &where = tiles[GATHER_INDICES], &x = tiles[GATHER_X];
    const pld_tile *extras = tiles + GATHER_OPERANDS;
    const Indices indices = {where.data, where.type, where.rows, where.row_stride, argument.rows};
    const int64_t columns = out.columns / packed_in<Word>(out);

    /* Where only x has contiguous rows, or only the output, a warp takes a small patch. */
    const bool has_few_rows = out.rows < THREADS;
    const int contiguous = (out.column_stride == 1) + (x.column_stride == 1);
    const int widest = contiguous == 2 || has_few_rows ? THREADS : contiguous ? 8 : 1;
    dim3 block(1, THREADS);
    while (block.x < least_of(columns, widest)) block = dim3(block.x * 2, block.y / 2);
    const dim3 grid(divide_up(out.rows, block.y * ITEMS),
                    least_of(divide_up(columns, block.x), MOST_GRID_Y));

    Check check = {};
    if (argument.checks)
        check = {static_cast<int64_t *>(extras[TILE_REPORT].data),
                 gather_first_report(tiles, argument), nullptr};
    if (argument.checks && (out.rows > FEW_INDICES || out.rows * grid.x * grid.y > FEW_CHECKS)) {
        auto *found = static_cast<Position *>(extras[TILE_SCRATCH].data);
        const cudaError_t error = cudaMemsetAsync(found, 0xff, sizeof *found, stream);
        if (error != cudaSuccess) return error;
        const int blocks = least_of(divide_up(out.rows, THREADS),
                                    gpu_multiprocessors() * CHECK_BLOCKS_PER_MULTIPROCESSOR);
        find_stray<<<blocks, THREADS, 0, stream>>>(found, indices);
        check.found = found;
    }
    gather<<<grid, block, 0, stream>>>(matrix_of<Word>(out), matrix_of<Word>(x), indices,
                                       argument.first_row, columns, check);
    return cudaSuccess;
}

} // namespace

pld_status gather_cuda(const pld_tile *tiles, const void *given, void *on) {
    const gather_argument argument = *static_cast<const gather_argument *>(given);
    const auto stream = static_cast<cudaStream_t>(on);
    if (tiles[GATHER_OUT].rows == 0) return PLD_OK;
    if (has_rows_of<uint4>(tiles[GATHER_OUT]) && has_rows_of<uint4>(tiles[GATHER_X]))
        return launch_status(launch<uint4>(tiles, argument, stream));
    return launch_status(with_word(tiles[GATHER_X].type, [&](auto word) {
        return launch<decltype(word)>(tiles, argument, stream);
    }));
}
