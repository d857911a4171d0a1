/* On a GPU each row waits for just the values that it needs, so nothing is analysed beforehand. A
 * value is its own flag: until it is there, its place holds a NaN that no result has. Blocks take
 * their rows in the order in which they start, so a row waits only for ones that are under way.
 *
 * A transposed band is first sorted into rows. Adding into x atomically would be quicker, but its
 * rounding would depend on timing. */
#include "codelets/common/launch.cuh"
#include "codelets/common/words.h"
#include "codelets/sparse/sparse_solve.h"

#include <cub/device/device_radix_sort.cuh>

namespace {

constexpr int THREADS = 256, WARP = 32;
constexpr unsigned ALL_LANES = ~0U;
constexpr int NOT_YET_BYTE = 0xff;

/* Rows are counted in the whole matrix. */
struct Problem {
    csr a;
    int64_t first_row;        /* of `a` */
    int64_t own_from, own_to; /* those to solve for; the others of `a` only have these taken out */
    bool is_lower, has_unit_diagonal;
    pld_tile x;
    double *solved; /* the own rows of each column of x */
    unsigned long long *started;
};

__device__ bool is_there(double value) { return __double_as_longlong(value) != -1; }

/* LANES threads share a row. Those of a block pass their values on through shared memory, and look
 * elsewhere only when that brings them no further. */
template <typename T, int LANES>
__global__ void __launch_bounds__(THREADS) substitute(const Problem p) {
    constexpr int ROWS = THREADS / LANES;
    __shared__ volatile double near[ROWS];
    __shared__ int64_t ticket;
    if (threadIdx.x == 0) ticket = int64_t(atomicAdd(p.started, 1));
    const int slot = threadIdx.x / LANES, lane = threadIdx.x % LANES;
    if (lane == 0) near[slot] = __longlong_as_double(-1);
    __syncthreads();

    const int64_t turn = ticket / p.x.columns * ROWS + slot, step = p.is_lower ? 1 : -1;
    const int64_t i = p.is_lower ? turn : p.a.rows - 1 - turn, row = p.first_row + i;
    const auto *values = static_cast<const T *>(p.a.values);
    T *x = static_cast<T *>(p.x.data) + ticket % p.x.columns * p.x.column_stride;
    volatile double *solved =
        p.solved + ticket % p.x.columns * (p.own_to - p.own_from) - p.own_from;

    bool is_done = turn >= p.a.rows;
    int64_t entry = 0, left = 0;
    double sum = 0, diagonal = 1;
    if (!is_done) {
        const int64_t from = csr_start(&p.a, i), to = csr_start(&p.a, i + 1),
                      at = csr_first_from(&p.a, from, to, row);
        const bool has_diagonal = at < to && csr_column(&p.a, at) == row;
        if (!p.has_unit_diagonal && row >= p.own_from && row < p.own_to)
            diagonal = has_diagonal ? values[at] : 0;
        entry = p.is_lower ? from + lane : to - 1 - lane;
        left = (p.is_lower ? at - from : to - at - has_diagonal) - lane;
        sum = lane == 0 ? x[row] : 0;
    }

    int64_t column = 0, distance = 0; /* of the row that is waited for */
    double factor = 0;
    const auto load_entry = [&] {
        if (left <= 0) return;
        column = csr_column(&p.a, entry), factor = values[entry];
        distance = step * (row - column);
    };
    const auto take = [&](double value) {
        sum = fma(-factor, value, sum);
        entry += step * LANES, left -= LANES;
        load_entry();
    };
    load_entry();
    while (!__all_sync(ALL_LANES, is_done)) {
        while (left > 0 && distance > slot) {
            const bool is_own = column >= p.own_from && column < p.own_to;
            const double value = is_own ? solved[column] : x[column];
            if (is_own && !is_there(value)) break;
            take(value);
        }
        for (bool has_moved = true; __any_sync(ALL_LANES, has_moved);) {
            const double value =
                left > 0 && distance <= slot ? near[slot - distance] : __longlong_as_double(-1);
            has_moved = is_there(value);
            if (has_moved) take(value);
            if (is_done || (LANES > 1 ? __any_sync(ALL_LANES, left > 0) : left > 0)) continue;
            for (int other = 1; other < LANES; other *= 2)
                sum += __shfl_xor_sync(ALL_LANES, sum, other);
            const double rounded = T(sum / diagonal), result = is_there(rounded) ? rounded : NAN;
            if (lane == 0) {
                near[slot] = result;
                if (row >= p.own_from && row < p.own_to) solved[row] = result;
                x[row] = T(result);
            }
            is_done = has_moved = true;
        }
    }
}

/* ---- Transposing */

struct Sorting {
    cub::DoubleBuffer<uint64_t> columns, entries;
};

__global__ void __launch_bounds__(THREADS)
    list_entries(uint64_t *columns, uint64_t *entries, const csr a) {
    const int64_t entry = int64_t{blockIdx.x} * THREADS + threadIdx.x;
    if (entry < a.entries) columns[entry] = csr_column(&a, entry), entries[entry] = entry;
}

/* `sorted` has the old columns as its own. */
__global__ void __launch_bounds__(THREADS)
    fill_transpose(const csr turned, int64_t turned_first, const csr sorted,
                   const uint64_t *entries, const csr a, int64_t first_row, size_t size) {
    const int64_t at = int64_t{blockIdx.x} * THREADS + threadIdx.x;
    if (at <= turned.rows)
        const_cast<int64_t *>(turned.starts)[at] =
            csr_first_from(&sorted, 0, a.entries, turned_first + at);
    if (at >= a.entries) return;
    const auto entry = int64_t(entries[at]);
    int64_t row = 0;
    for (int64_t beyond = a.rows; beyond - row > 1;) {
        const int64_t middle = row + (beyond - row) / 2;
        (csr_start(&a, middle) <= entry ? row : beyond) = middle;
    }
    store_word(const_cast<void *>(turned.columns), at, sizeof(int64_t), first_row + row);
    store_word(const_cast<void *>(turned.values), at, size, load_word(a.values, entry, size));
}

/* The scratch, in words of 8 bytes: a counter and the solved values; then what transposing takes.
 */
struct Layout {
    int64_t solved_end, list, starts_at, sorter_at;
    size_t sorter_bytes = 0;
    int bits;

    Layout(const pld_tile *tiles, const sparse_solve_argument &how) {
        const pld_tile &x = tiles[SOLVE_X];
        const int64_t entries = tiles[SOLVE_VALUES].rows;
        solved_end = aligned(1 + tiles[SOLVE_STARTS].rows * x.columns);
        list = how.is_transposed ? aligned(entries) : 0;
        starts_at = solved_end + 4 * list;
        sorter_at = starts_at + (how.is_transposed ? aligned(x.rows + 1) : 0);
        bits = 64 - __builtin_clzll(uint64_t(x.rows));
        Sorting none;
        if (how.is_transposed)
            cub::DeviceRadixSort::SortPairs(nullptr, sorter_bytes, none.columns, none.entries,
                                            entries, 0, bits);
    }

    static int64_t aligned(int64_t words) { return divide_up(words, 32) * 32; }
};

cudaError_t transpose(Problem &p, Layout layout, uint64_t *scratch, cudaStream_t stream) {
    const csr a = p.a;
    uint64_t *lists = scratch + layout.solved_end;
    Sorting s = {{lists, lists + layout.list}, {lists + 2 * layout.list, lists + 3 * layout.list}};
    list_entries<<<unsigned(a.entries / THREADS + 1), THREADS, 0, stream>>>(s.columns.Current(),
                                                                            s.entries.Current(), a);
    const cudaError_t error =
        cub::DeviceRadixSort::SortPairs(scratch + layout.sorter_at, layout.sorter_bytes, s.columns,
                                        s.entries, a.entries, 0, layout.bits, stream);
    const int64_t first = p.is_lower ? p.own_from : 0,
                  rows = (p.is_lower ? p.x.rows : p.own_to) - first;
    csr sorted = a;
    sorted.columns = s.columns.Current(), sorted.column_type = PLD_I64;
    p.a = {s.entries.Alternate(),
           s.columns.Alternate(),
           reinterpret_cast<int64_t *>(scratch + layout.starts_at),
           PLD_I64,
           rows,
           rows + 1,
           0,
           a.entries};
    fill_transpose<<<unsigned(most_of(a.entries, rows) / THREADS + 1), THREADS, 0, stream>>>(
        p.a, first, sorted, s.entries.Current(), a, p.first_row, type_size(p.x.type));
    p.first_row = first;
    return error;
}

template <int LANES> void launch_substitute(const Problem &p, cudaStream_t stream) {
    const auto blocks = unsigned(divide_up(p.a.rows, THREADS / LANES) * p.x.columns);
    (p.x.type == PLD_F32 ? substitute<float, LANES>
                         : substitute<double, LANES>)<<<blocks, THREADS, 0, stream>>>(p);
}

} // namespace

size_t sparse_solve_cuda_scratch(const pld_tile *tiles, const void *argument) {
    const Layout layout(tiles, *static_cast<const sparse_solve_argument *>(argument));
    return size_t(layout.sorter_at) * sizeof(uint64_t) + layout.sorter_bytes;
}

pld_status sparse_solve_cuda(const pld_tile *tiles, const void *argument, void *untyped_stream) {
    constexpr int64_t LONG_ON_AVERAGE = 32, LONG_ROW = 4096;
    const auto &how = *static_cast<const sparse_solve_argument *>(argument);
    const auto stream = static_cast<cudaStream_t>(untyped_stream);
    const Layout layout(tiles, how);
    auto *scratch = static_cast<uint64_t *>(tiles[SOLVE_OPERANDS + TILE_SCRATCH].data);
    const csr a = band_to_solve(tiles);
    const int64_t first = tiles[SOLVE_STARTS].first_row;
    Problem p = {a,
                 first,
                 first,
                 first + a.rows,
                 how.is_lower,
                 how.has_unit_diagonal,
                 tiles[SOLVE_X],
                 reinterpret_cast<double *>(scratch + 1),
                 reinterpret_cast<unsigned long long *>(scratch)};
    cudaMemsetAsync(scratch, NOT_YET_BYTE, size_t(layout.solved_end) * sizeof *scratch, stream);
    cudaMemsetAsync(p.started, 0, sizeof *p.started, stream);
    if (const cudaError_t error =
            how.is_transposed ? transpose(p, layout, scratch, stream) : cudaSuccess)
        return launch_status(error);
    if (a.entries > LONG_ON_AVERAGE * a.rows || how.longest_row > LONG_ROW)
        launch_substitute<WARP>(p, stream);
    else
        launch_substitute<1>(p, stream);
    return launch_status();
}
