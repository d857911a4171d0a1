/* Sparse reductions on a GPU. Columns are sorted into the rows of the transposed band. */
#include "codelets/reduce/reduce_cuda.cuh"
#include "codelets/reduce/reduce_rows.cuh"

#include <cub/device/device_radix_sort.cuh>

using namespace skeleton;

namespace {

unsigned blocks_for(int64_t threads) { return unsigned(divide_up(threads, THREADS)); }

template <typename Job> __global__ __launch_bounds__(THREADS) void chunks(Job job) {
    reduce_chunks(job);
}

template <typename Job> __global__ __launch_bounds__(THREADS) void rows(Job job) {
    reduce_rows(job);
}

int bits_for(int64_t count) { return __builtin_ctzll(power_of_two_from(count)); }

constexpr int64_t LEAST_CHUNK = 256; /* entries */

int64_t chunk_count(const band &x) { return x.csr.entries / band_chunk(&x, LEAST_CHUNK); }

/* The scratch holds a partial for each chunk. */
pld_status launch_rows(struct rule rule, const band &x, const sink &to, partial *scratch,
                       cudaStream_t stream) {
    const int64_t chunk = band_chunk(&x, LEAST_CHUNK);
    const int64_t rounds = x.csr.entries / most_of(x.csr.rows, 1) / USUAL_LOADS;
    Rows given = {x, bits_for(chunk), bits_for(least_of(rounds / 2, WARP)), scratch, to};
    const unsigned chunk_blocks = x.width >= chunk ? blocks_for(chunk_count(x) * WARP) : 0;
    const unsigned row_blocks = blocks_for(x.csr.rows << given.lane_bits);
    if (rule.method == USERS) {
        void *arguments[] = {&given};
        const auto launch = [&](const char *name, unsigned blocks) {
            return !blocks ? PLD_OK
                           : reducer_launch(reducer_variant_of(SOURCE_ROWS), rule, nullptr, name,
                                            {{blocks}, {THREADS}, 0}, arguments, stream);
        };
        const pld_status status = launch("chunks", chunk_blocks);
        return status ? status : launch("rows", row_blocks);
    }
    with_operator(rule, [&](auto op) {
        if constexpr (op.TERMS == OF_ELEMENTS) {
            const RowsJob<decltype(op)> job = {op, given};
            if (chunk_blocks) chunks<<<chunk_blocks, THREADS, 0, stream>>>(job);
            if (row_blocks) rows<<<row_blocks, THREADS, 0, stream>>>(job);
        }
    });
    return launch_status();
}

/* A key is an entry's column above its number, so that sorting keys alone transposes. */
__global__ void make_keys(band x, int entry_bits, uint64_t *keys) {
    const Index entry = thread_number();
    if (entry < x.csr.entries)
        keys[entry] = uint64_t(csr_column(&x.csr, entry)) << entry_bits | entry;
}

__global__ void find_starts(band x, int entry_bits, const uint64_t *keys, int64_t *starts) {
    const Index column = thread_number();
    if (column >= x.width) return;
    Index low = 0, high = x.csr.entries;
    while (low < high) {
        const Index middle = low + (high - low) / 2;
        if (Index(keys[middle] >> entry_bits) < column)
            low = middle + 1;
        else
            high = middle;
    }
    starts[column] = low;
}

/* Puts the values in the keys' order and, if wanted, each entry's row in place of its key. */
__global__ void gather(band x, int entry_bits, bool narrow, bool wants_rows, uint64_t *keys,
                       void *values) {
    const Index i = thread_number();
    if (i >= x.csr.entries) return;
    const Index entry = Index(keys[i] & ((uint64_t(1) << entry_bits) - 1));
    if (narrow)
        static_cast<int32_t *>(values)[i] = static_cast<const int32_t *>(x.csr.values)[entry];
    else
        static_cast<int64_t *>(values)[i] = static_cast<const int64_t *>(x.csr.values)[entry];
    if (wants_rows) keys[i] = band_row_of(&x, entry);
}

/* Where each part of the scratch lies. The chunks' partials come first. */
struct Layout {
    size_t bytes = 0, partials = 0, keys[2] = {}, starts = 0, sort = 0, sort_bytes = 0;

    Layout(const band &x, reduce_over over) {
        add(chunk_count(x) * sizeof(partial));
        if (over == REDUCE_WHOLE) partials = add((x.csr.rows + FOLD_SCRATCH) * sizeof(partial));
        if (over != REDUCE_COLUMNS) return;
        for (size_t &buffer : keys) buffer = add(x.csr.entries * sizeof(uint64_t));
        starts = add(x.width * sizeof(int64_t));
        /* Asking CUB would make a CUDA context on the submitting thread. It needs 1 KiB for each
         * few thousand keys, and refuses to run with too little. */
        sort_bytes = x.csr.entries + (128 << 10);
        sort = add(sort_bytes);
    }
    size_t add(size_t size) {
        const size_t offset = bytes;
        bytes += (size + 255) / 256 * 256;
        return offset;
    }
};

/* Replaces the band by its transpose, which has columns only if `rule` gives positions. */
pld_status rows_from_columns(band *transposed, struct rule rule, char *scratch,
                             cudaStream_t stream) {
    const band x = *transposed;
    *transposed = {};
    if (x.width == 0) return PLD_OK;
    const int entry_bits = bits_for(x.csr.entries), key_bits = entry_bits + bits_for(x.width);
    if (key_bits > 64)
        return kernel_fail(PLD_E_EXECUTION, "a tile's entries times its columns exceed 2^64");
    Layout layout(x, REDUCE_COLUMNS);
    cub::DoubleBuffer<uint64_t> keys(reinterpret_cast<uint64_t *>(scratch + layout.keys[0]),
                                     reinterpret_cast<uint64_t *>(scratch + layout.keys[1]));
    auto *starts = reinterpret_cast<int64_t *>(scratch + layout.starts);
    const unsigned blocks = blocks_for(most_of(x.csr.entries, 1));

    make_keys<<<blocks, THREADS, 0, stream>>>(x, entry_bits, keys.Current());
    if (x.csr.entries > 1 && x.width > 1) {
        const cudaError_t error =
            cub::DeviceRadixSort::SortKeys(scratch + layout.sort, layout.sort_bytes, keys,
                                           x.csr.entries, entry_bits, key_bits, stream);
        if (error != cudaSuccess) return launch_status(error);
    }
    find_starts<<<blocks_for(x.width), THREADS, 0, stream>>>(x, entry_bits, keys.Current(), starts);
    gather<<<blocks, THREADS, 0, stream>>>(x, entry_bits, type_size(rule.type) == 4,
                                           rule.method == FIRST_LEAST_KEY, keys.Current(),
                                           keys.Alternate());
    const csr columns = {keys.Alternate(), keys.Current(), starts, PLD_I64,
                         x.width,          x.width,        0,      x.csr.entries};
    *transposed = {columns, x.csr.rows, x.origin, x.column_weight, x.row_weight, x.with_zeros};
    return launch_status();
}

} // namespace

size_t reduce_sparse_cuda_scratch(const pld_tile *tiles, const void *untyped) {
    const auto *argument = static_cast<const reduce_argument *>(untyped);
    const struct rule rule = rule_of(tiles, argument);
    const band x = band_of(tiles, argument);
    if (band_is_vector(rule, argument))
        return launch_lines_scratch(rule, band_values(&x, 0, x.csr.entries, rule.type));
    return Layout(x, argument->over).bytes;
}

pld_status reduce_sparse_cuda(const pld_tile *tiles, const void *untyped, void *untyped_stream) {
    const auto *argument = static_cast<const reduce_argument *>(untyped);
    const auto stream = static_cast<cudaStream_t>(untyped_stream);
    const struct rule rule = rule_of(tiles, argument);
    band x = band_of(tiles, argument);
    const sink to = sink_of(tiles, argument);
    const pld_tile *extras = &tiles[SPARSE_OPERANDS];
    if (band_is_vector(rule, argument))
        return launch_lines(rule, band_values(&x, 0, x.csr.entries, rule.type), to, extras, stream);

    auto *scratch = static_cast<char *>(extras[TILE_SCRATCH].data);
    auto *partials = reinterpret_cast<partial *>(scratch);
    if (argument->over == REDUCE_COLUMNS)
        if (const pld_status status = rows_from_columns(&x, rule, scratch, stream)) return status;
    if (argument->over != REDUCE_WHOLE || x.csr.rows == 1)
        return launch_rows(rule, x, to, partials, stream);
    auto *results = reinterpret_cast<partial *>(scratch + Layout(x, REDUCE_WHOLE).partials);
    const pld_status status = launch_rows(rule, x, sink_into(results), partials, stream);
    return status ? status
                  : launch_fold(rule, results, 1, x.csr.rows, to, results + x.csr.rows, stream);
}
