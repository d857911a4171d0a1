/* Sparse reductions on a GPU. Columns are sorted into the rows of the transposed band. */
#include "codelets/reduce_band.h"
#include "codelets/reduce_cuda.cuh"

#include <cub/device/device_radix_sort.cuh>

using namespace skeleton;

namespace {

constexpr int BATCH = 4;         /* entries that a thread has in flight */
constexpr int LEAST_CHUNK = 256; /* entries */
constexpr int GROUP_ROUNDS = 4;  /* of loads by a row's own lanes; a longer row gets the warp */

template <typename Op> struct SparseJob : Op {
    using Element = typename Op::Element;
    band x;
    int chunk_bits;
    partial *chunks;

    __device__ Element at(Index, Index entry) const {
        return static_cast<const Element *>(x.values)[entry];
    }
    __device__ partial take_entries(partial state, Index from, Index to, int lanes) const {
        const Index stretch = lanes * BATCH;
#pragma unroll 1
        for (Index i = from + (threadIdx.x & (lanes - 1)); i < to; i += stretch)
            state = take_elements<BATCH>(*this, state, 0, i, lanes, int(min(to - i, stretch)));
        return state;
    }

    /* A warp's reduction of a row, which every thread is given. */
    __device__ partial long_row(Index from, Index to) const {
        const Index first = (from + (Index(1) << chunk_bits) - 1) >> chunk_bits;
        const Index last = max(first, to >> chunk_bits);
        partial state = this->identity();
#pragma unroll 1
        for (int tail = 0; tail < 2; tail++)
            state = take_entries(state, tail ? last << chunk_bits : from,
                                 tail ? to : min(to, first << chunk_bits), WARP);
#pragma unroll 4
        for (Index chunk = first + threadIdx.x % WARP; chunk < last; chunk += WARP)
            state = this->combine(state, chunks[chunk]);
        state = combine_in_warp(*this, state, 1, WARP);
        return {__shfl_sync(~0U, state.value, 0), __shfl_sync(~0U, state.extra, 0)};
    }
};

__device__ Index thread_number() { return Index(blockIdx.x) * THREADS + threadIdx.x; }
unsigned blocks_for(int64_t threads) { return unsigned(divide_up(threads, THREADS)); }

template <typename Job> __global__ __launch_bounds__(THREADS) void reduce_chunks(Job job) {
    const Index chunk = thread_number() / WARP;
    const Index from = chunk << job.chunk_bits, to = (chunk + 1) << job.chunk_bits;
    if (to > job.x.entries || !band_is_one_row(&job.x, from, to)) return;
    const partial state =
        combine_in_warp(job, job.take_entries(job.identity(), from, to, WARP), 1, WARP);
    if (threadIdx.x % WARP == 0) job.chunks[chunk] = state;
}

template <typename Job>
__global__ __launch_bounds__(THREADS) void reduce_rows(Job job, int lane_bits, sink results) {
    const int lanes = 1 << lane_bits;
    const Index row = thread_number() >> lane_bits;
    const Index from = band_start(&job.x, row), to = band_start(&job.x, row + 1);
    const bool leads = (threadIdx.x & (lanes - 1)) == 0 && row < job.x.rows;
    const bool is_long = to - from > lanes * BATCH * GROUP_ROUNDS;

    partial state = job.take_entries(job.identity(), from, is_long ? from : to, lanes);
    state = combine_in_warp(job, state, 1, lanes);
    for (unsigned waiting = __ballot_sync(~0U, leads && is_long); waiting; waiting &= waiting - 1) {
        const int leader = __ffs(int(waiting)) - 1;
        const partial whole =
            job.long_row(__shfl_sync(~0U, from, leader), __shfl_sync(~0U, to, leader));
        if (int(threadIdx.x % WARP) == leader) state = whole;
    }
    if (leads)
        sink_put(job.rule(), &results, row,
                 band_finish_row(job.rule(), &job.x, row, from, to, state));
}

int64_t chunk_count(const band &x) { return x.entries / band_chunk(&x, LEAST_CHUNK); }

void launch_rows(struct rule rule, const band &x, const sink &to, partial *chunks,
                 cudaStream_t stream) {
    if (x.rows == 0) return;
    const int64_t lanes = power_of_two_from(least_of(x.entries / x.rows / (2 * BATCH), WARP));
    with_operator(rule, [&](auto op) {
        const SparseJob<decltype(op)> job = {op, x, __builtin_ctzll(band_chunk(&x, LEAST_CHUNK)),
                                             chunks};
        if (chunk_count(x) > 0 && x.width >= band_chunk(&x, LEAST_CHUNK))
            reduce_chunks<<<blocks_for(chunk_count(x) * WARP), THREADS, 0, stream>>>(job);
        reduce_rows<<<blocks_for(x.rows * lanes), THREADS, 0, stream>>>(job, __builtin_ctzll(lanes),
                                                                        to);
    });
}

/* A key is an entry's column above its number, so that sorting keys alone transposes. */
__global__ void make_keys(band x, int entry_bits, uint64_t *keys) {
    const Index entry = thread_number();
    if (entry < x.entries) keys[entry] = uint64_t(band_column(&x, entry)) << entry_bits | entry;
}

__global__ void find_starts(band x, int entry_bits, const uint64_t *keys, int64_t *starts) {
    const Index column = thread_number();
    if (column >= x.width) return;
    Index low = 0, high = x.entries;
    while (low < high) {
        const Index middle = low + (high - low) / 2;
        if (Index(keys[middle] >> entry_bits) < column)
            low = middle + 1;
        else
            high = middle;
    }
    starts[column] = low;
}

/* Puts the values in the keys' order and, if `rows` are wanted, each entry's in place of its key.
 */
__global__ void gather(band x, int entry_bits, bool narrow, bool rows, uint64_t *keys,
                       void *values) {
    const Index i = thread_number();
    if (i >= x.entries) return;
    const Index entry = Index(keys[i] & ((uint64_t(1) << entry_bits) - 1));
    if (narrow)
        static_cast<int32_t *>(values)[i] = static_cast<const int32_t *>(x.values)[entry];
    else
        static_cast<int64_t *>(values)[i] = static_cast<const int64_t *>(x.values)[entry];
    if (rows) keys[i] = band_row_of(&x, entry);
}

/* Where each part of the scratch lies. The chunks' partials come first. */
struct Layout {
    size_t bytes = 0, partials = 0, keys[2] = {}, starts = 0, sort = 0, sort_bytes = 0;

    Layout(const band &x, reduce_over over) {
        add(chunk_count(x) * sizeof(partial));
        if (over == REDUCE_WHOLE) partials = add((x.rows + FOLD_SCRATCH) * sizeof(partial));
        if (over != REDUCE_COLUMNS) return;
        for (size_t &buffer : keys) buffer = add(x.entries * sizeof(uint64_t));
        starts = add(x.width * sizeof(int64_t));
        /* Asking CUB would make a CUDA context on the submitting thread. It needs 1 KiB for each
         * few thousand keys, and refuses to run with too little. */
        sort_bytes = x.entries + (128 << 10);
        sort = add(sort_bytes);
    }
    size_t add(size_t size) {
        const size_t offset = bytes;
        bytes += (size + 255) / 256 * 256;
        return offset;
    }
};

int bits_for(int64_t count) { return __builtin_ctzll(power_of_two_from(count)); }

pld_status launch_columns(struct rule rule, const band &x, const sink &to, char *scratch,
                          cudaStream_t stream) {
    if (x.width == 0) return PLD_OK;
    const int entry_bits = bits_for(x.entries), key_bits = entry_bits + bits_for(x.width);
    if (key_bits > 64)
        return kernel_fail(PLD_E_EXECUTION, "a tile's entries times its columns exceed 2^64");
    Layout layout(x, REDUCE_COLUMNS);
    cub::DoubleBuffer<uint64_t> keys(reinterpret_cast<uint64_t *>(scratch + layout.keys[0]),
                                     reinterpret_cast<uint64_t *>(scratch + layout.keys[1]));
    auto *starts = reinterpret_cast<int64_t *>(scratch + layout.starts);
    const unsigned blocks = blocks_for(most_of(x.entries, 1));

    make_keys<<<blocks, THREADS, 0, stream>>>(x, entry_bits, keys.Current());
    if (x.entries > 1 && x.width > 1) {
        const cudaError_t error =
            cub::DeviceRadixSort::SortKeys(scratch + layout.sort, layout.sort_bytes, keys,
                                           x.entries, entry_bits, key_bits, stream);
        if (error != cudaSuccess) return launch_status(error);
    }
    find_starts<<<blocks_for(x.width), THREADS, 0, stream>>>(x, entry_bits, keys.Current(), starts);
    gather<<<blocks, THREADS, 0, stream>>>(x, entry_bits, type_size(rule.type) == 4,
                                           rule.method == FIRST_LEAST_KEY, keys.Current(),
                                           keys.Alternate());
    const band transposed = {keys.Alternate(), keys.Current(),  starts,       PLD_I64,
                             x.width,          x.rows,          x.entries,    0,
                             x.origin,         x.column_weight, x.row_weight, x.with_zeros};
    launch_rows(rule, transposed, to, reinterpret_cast<partial *>(scratch), stream);
    return launch_status();
}

} // namespace

size_t reduce_sparse_cuda_scratch(const pld_tile *tiles, const void *untyped) {
    const auto *argument = static_cast<const reduce_argument *>(untyped);
    const struct rule rule = rule_of(tiles, argument);
    const band x = band_of(tiles, argument);
    if (band_is_vector(rule, argument))
        return launch_lines_scratch(rule, band_values(&x, 0, x.entries, rule.type));
    return Layout(x, argument->over).bytes;
}

pld_status reduce_sparse_cuda(const pld_tile *tiles, const void *untyped, void *untyped_stream) {
    const auto *argument = static_cast<const reduce_argument *>(untyped);
    const auto stream = static_cast<cudaStream_t>(untyped_stream);
    const struct rule rule = rule_of(tiles, argument);
    const band x = band_of(tiles, argument);
    const sink to = sink_of(tiles, argument);
    auto *scratch = static_cast<char *>(tiles[SPARSE_OPERANDS + TILE_SCRATCH].data);
    auto *partials = reinterpret_cast<partial *>(scratch);

    if (argument->over == REDUCE_COLUMNS) return launch_columns(rule, x, to, scratch, stream);
    if (argument->over == REDUCE_ROWS) {
        launch_rows(rule, x, to, partials, stream);
    } else if (band_is_vector(rule, argument)) {
        launch_lines(rule, band_values(&x, 0, x.entries, rule.type), to, partials, stream);
    } else {
        auto *rows = reinterpret_cast<partial *>(scratch + Layout(x, REDUCE_WHOLE).partials);
        launch_rows(rule, x, sink_into(rows), partials, stream);
        launch_fold(rule, rows, 1, x.rows, to, rows + x.rows, stream);
    }
    return launch_status();
}
