/* Sparse products on a GPU. cuSPARSE takes no integers, and wants a band's starts to be of the
 * columns' type and to count from its first entry. Here each warp takes an equal stretch of steps,
 * after Merrill and Garland's "Merge-based parallel sparse matrix-vector multiplication" (2016). */
#include "codelets/product/product_cuda.cuh"
#include "codelets/product/product_sparse.h"

namespace {

constexpr int BATCH = 8;             /* entries that a thread has in flight */
constexpr int WINDOW = WARP * BATCH; /* entries that a warp has */
constexpr int WARPS = THREADS / WARP;
constexpr int BLOCKS_ON_MULTIPROCESSOR = 4;
constexpr int EVEN_WAVES = 6, UNEVEN_WAVES = 12; /* at most; uneven rows make uneven stretches */
constexpr int LONG_STRETCH = 8 * WINDOW; /* steps, beside which finding the first costs little */
constexpr int WIDE_COLUMNS = 8;          /* from which on the lanes lie along the rows of b */
constexpr int WIDE_LONGEST_ROW = 2048;

/* What a stretch has summed of the row in which it ends. */
template <typename T> struct Carry {
    int64_t row;
    T sum;
};
constexpr int MOST_STRETCHES = KERNEL_CHEAP_SCRATCH / sizeof(Carry<double>);

struct Job {
    product p;
    csr a;
    int stretches; /* for each column of c */
    int lane_bits; /* of the threads that lie along a row of c */
    void *carries; /* NULL if stretches end only where rows do */
};

struct Position {
    int64_t row, entry;
};

__device__ int lane_number() { return int(threadIdx.x) % WARP; }
__device__ int64_t warp_number() { return int64_t(blockIdx.x) * WARPS + threadIdx.x / WARP; }

/* Each half of the warp finds one end of its stretch, and narrows the rows 16-fold in each round.
 */
__device__ void find_stretch(const Job &job, int stretch, bool cuts_rows, Position &from,
                             Position &to) {
    constexpr int HALF = WARP / 2;
    const csr &a = job.a;
    const int half = lane_number() / HALF, lane = lane_number() % HALF;
    const int64_t first = csr_steps_before(&a, 0);
    const int64_t steps = csr_steps_before(&a, a.rows) - first;
    const int64_t step = first + min(steps, divide_up(steps, job.stretches) * (stretch + half));

    int64_t row = 0; /* the last with at most `step` steps before it */
    for (int shift = (63 - __clzll(a.rows)) / 4 * 4; shift >= 0; shift -= 4) {
        const int64_t probe = row + (int64_t(lane) << shift);
        const bool is_before = probe <= a.rows && csr_steps_before(&a, probe) <= step;
        const unsigned votes = __ballot_sync(~0U, is_before) >> (half * HALF) & 0xffff;
        row += int64_t(__popc(votes) - 1) << shift;
    }
    const int64_t entry = cuts_rows ? step - row : csr_start(&a, row);
    from = {__shfl_sync(~0U, row, 0), __shfl_sync(~0U, entry, 0)};
    to = {__shfl_sync(~0U, row, HALF), __shfl_sync(~0U, entry, HALF)};
}

/* A warp's shared memory. A gap after every 128 bytes lets each lane read a batch of neighbours
 * with no bank conflict. */
template <typename T> struct alignas(16) Window {
    static constexpr int LINE = 128 / sizeof(T), GAP = 16 / sizeof(T);
    T sums[WINDOW + WINDOW / LINE * GAP];
    uint64_t ends[WARP]; /* a byte for each entry, which is 1 if it is the last of its row */

    __device__ static unsigned place(unsigned entry) { return entry + entry / LINE * GAP; }
    __device__ T &operator[](unsigned entry) { return sums[place(entry)]; }
};
static_assert(BATCH == sizeof(uint64_t));

/* Turns the window's terms into running sums that begin anew in each row, the first with `carry`.
 * Returns the sum that is left open. The carry is added last, so that a long row's is rounded once
 * for each window. */
template <typename T> __device__ T scan_rows(Window<T> &window, T carry) {
    const int lane = lane_number();
    T *const own = static_cast<T *>(__builtin_assume_aligned(&window[lane * BATCH], 16));
    const uint64_t ends = window.ends[lane];
    window.ends[lane] = 0;
    const auto is_end = [&](int i) { return ends >> 8 * i & 1; };

    T terms[BATCH], open = 0;
#pragma unroll
    for (int i = 0; i < BATCH; i++) {
        terms[i] = own[i];
        open = is_end(i) ? 0 : open + terms[i];
    }
    const unsigned closing = __ballot_sync(~0U, ends != 0) << (WARP - 1 - lane);
    const int reach = min(__clz(int(closing)), lane); /* of the lanes before it in the same row */
#pragma unroll
    for (int step = 1; step < WARP; step *= 2) {
        const T before = __shfl_up_sync(~0U, open, step);
        if (step <= reach) open += before;
    }
    if (!closing) open += carry;
    T sum = __shfl_up_sync(~0U, open, 1);
    if (!lane) sum = carry;
#pragma unroll
    for (int i = 0; i < BATCH; i++) {
        own[i] = sum += terms[i];
        if (is_end(i)) sum = 0;
    }
    return __shfl_sync(~0U, open, WARP - 1);
}

/* Each lane's batch of the entries times their elements of x. No load is under a condition, which
 * would make it wait for the one before. */
template <bool IS_FULL, typename T, typename Column>
__device__ void load_terms(T (&terms)[BATCH], const Column *columns, const T *values, int count,
                           const char *x, uint64_t x_step) {
    Column places[BATCH];
#pragma unroll
    for (int i = 0; i < BATCH; i++) {
        const int entry =
            IS_FULL ? i * WARP + lane_number() : min(i * WARP + lane_number(), count - 1);
        places[i] = __ldcs(columns + entry);
        terms[i] = __ldcs(values + entry);
    }
#pragma unroll
    for (int i = 0; i < BATCH; i++) {
        terms[i] *= __ldg(
            reinterpret_cast<const T *>(x + std::make_unsigned_t<Column>(places[i]) * x_step));
        if (!IS_FULL && i * WARP + lane_number() >= count) terms[i] = 0;
    }
}

template <typename T, typename Column>
__global__ __launch_bounds__(THREADS, BLOCKS_ON_MULTIPROCESSOR) void by_stretches(const Job job) {
    __shared__ Window<T> windows[WARPS];
    Window<T> &window = windows[threadIdx.x / WARP];
    const unsigned warp = unsigned(warp_number()), column = warp / job.stretches;
    if (column >= job.p.c.columns) return;
    const int lane = lane_number();
    const Factors<T> factors(job.p);
    const auto *x = reinterpret_cast<const char *>(&element_of<T>(job.p.b, 0, column));
    const uint64_t x_step = job.p.b.row_stride * sizeof(T);
    window.ends[lane] = 0;

    Position at, end;
    find_stretch(job, int(warp % job.stretches), job.carries, at, end);

    /* Where a row ends in the window; beyond it if the row is another stretch's. */
    const auto end_at = [&](int64_t row, int64_t next_start) {
        return row < end.row ? int(min(next_start - at.entry, int64_t{WINDOW + 1})) : WINDOW + 1;
    };
    const auto end_of = [&](int64_t row) { return end_at(row, csr_start(&job.a, row + 1)); };

    T carry = 0; /* of the row in which the last window ended */
    while (at.entry < end.entry || at.row < end.row) {
        const int count = int(min(end.entry - at.entry, int64_t{WINDOW}));
        const auto *columns = static_cast<const Column *>(job.a.columns) + at.entry;
        const T *values = static_cast<const T *>(job.a.values) + at.entry;
        const int64_t first_start = csr_start(&job.a, at.row + lane + 1);
        T terms[BATCH] = {};
        if (count == WINDOW)
            load_terms<true>(terms, columns, values, count, x, x_step);
        else if (count)
            load_terms<false>(terms, columns, values, count, x, x_step);
        const int first_end = end_at(at.row + lane, first_start);

        __syncwarp();
        int64_t rows = 0; /* that end in the window */
        for (int to = first_end;; to = end_of(at.row + rows + lane)) {
            if (to > 0 && to <= count) reinterpret_cast<uint8_t *>(window.ends)[to - 1] = 1;
            const int found = __popc(__ballot_sync(~0U, to <= count));
            rows += found;
            if (found < WARP) break;
        }
#pragma unroll
        for (int i = 0; i < BATCH; i++) (&window[lane])[window.place(i * WARP)] = terms[i];
        __syncwarp();
        carry = scan_rows(window, carry);
        __syncwarp();

        int last_end = 0;
        for (int64_t first = 0; first < rows; first += WARP) {
            const int to = first ? end_of(at.row + first + lane) : first_end;
            const int other = __shfl_up_sync(~0U, to, 1), from = lane ? other : last_end;
            last_end = __shfl_sync(~0U, to, WARP - 1);
            if (first + lane < rows)
                factors.store(element_of<T>(job.p.c, at.row + first + lane, column),
                              to > from ? window[to - 1] : 0);
        }
        at = {at.row + rows, at.entry + count};
    }
    if (job.carries && !lane) static_cast<Carry<T> *>(job.carries)[warp] = {at.row, carry};
}

/* The warp of the first stretch that ends in a row adds all that row's carries, in a fixed order.
 */
template <typename T> __global__ __launch_bounds__(THREADS) void add_carries(const Job job) {
    const int64_t column = warp_number() / job.stretches;
    const int stretch = int(warp_number() % job.stretches);
    if (column >= job.p.c.columns) return;
    const auto *carries = static_cast<const Carry<T> *>(job.carries) + column * job.stretches;
    const int64_t row = carries[stretch].row;
    if (row == job.a.rows || (stretch && carries[stretch - 1].row == row)) return;
    Wide<T> sum = 0;
    for (int i = stretch + lane_number(); i < job.stretches && carries[i].row == row; i += WARP)
        sum += carries[i].sum;
    sum = sum_of_lanes(sum, WARP);
    if (!lane_number())
        element_of<T>(job.p.c, row, column) += Factors<T>(job.p).times_alpha(T(sum));
}

/* Lanes lie along a row of c. */
template <typename T, typename Column>
__global__ __launch_bounds__(THREADS) void by_wide_rows(const Job job) {
    const int64_t row = (int64_t(blockIdx.x) * THREADS + threadIdx.x) >> job.lane_bits;
    if (row >= job.a.rows) return;
    const Factors<T> factors(job.p);
    const int lanes = 1 << job.lane_bits;
    const int64_t from = csr_start(&job.a, row), to = csr_start(&job.a, row + 1);
    for (int64_t j = threadIdx.x & (lanes - 1); j < job.p.c.columns; j += lanes) {
        T sum = 0;
#pragma unroll 4
        for (int64_t i = from; i < to; i++)
            sum += static_cast<const T *>(job.a.values)[i] *
                   element_of<T>(job.p.b, static_cast<const Column *>(job.a.columns)[i], j);
        factors.store(element_of<T>(job.p.c, row, j), sum);
    }
}

template <typename T> __device__ void add_atomically(T &to, T term) {
    if constexpr (std::is_same_v<T, uint64_t>)
        atomicAdd(reinterpret_cast<unsigned long long *>(&to), term);
    else
        atomicAdd(&to, term);
}

/* Adds to `sums`, which is c once that has been scaled, or zeros. Each group of lanes takes an
 * entry, and lies along c's row. */
template <typename T, typename Column, typename Sum>
__global__ __launch_bounds__(THREADS) void transposed(const Job job, const matrix sums) {
    const T alpha = value_of<T>(job.p.alpha);
    if (warp_number() >= job.stretches || alpha == 0) return;
    const int lanes = 1 << job.lane_bits;
    Position from, to;
    find_stretch(job, int(warp_number()), true, from, to);
    int64_t row = from.row;
    for (int64_t entry = from.entry + (lane_number() >> job.lane_bits); entry < to.entry;
         entry += WARP >> job.lane_bits) {
        const Column column = __ldcs(static_cast<const Column *>(job.a.columns) + entry);
        const T times = alpha * __ldcs(static_cast<const T *>(job.a.values) + entry);
        const auto is_reached = [&](int64_t rows) {
            return row + rows <= to.row && csr_start(&job.a, row + rows) <= entry;
        };
        int64_t leap = 1;
        for (; is_reached(leap); leap *= 2) row += leap;
        while (leap /= 2) row += is_reached(leap) ? leap : 0;
        for (int64_t j = lane_number() & (lanes - 1); j < job.p.c.columns; j += lanes)
            add_atomically(element_of<Sum>(sums, column, j),
                           Sum(times * element_of<T>(job.p.b, row, j)));
    }
}

/* c = sums + beta c, for packed row-major sums. */
__global__ __launch_bounds__(THREADS) void add_sums(const product p, const double *sums) {
    const float beta = value_of<float>(p.beta);
    const int64_t columns = p.c.columns, at = int64_t(blockIdx.x) * THREADS + threadIdx.x;
    if (at >= p.c.rows * columns) return;
    const int64_t row = columns == 1 ? at : at / columns;
    float &element = element_of<float>(p.c, row, at - row * columns);
    element = float(beta == 0 ? sums[at] : sums[at] + double(beta) * element);
}

unsigned blocks_for(int64_t warps) { return unsigned(divide_up(warps, WARPS)); }

/* Whole waves of warps, if there are steps enough for all the columns that run side by side. */
int stretches_for(int64_t steps, int64_t columns, int most_waves) {
    static const int64_t wave = gpu_multiprocessors() * BLOCKS_ON_MULTIPROCESSOR * WARPS;
    const int64_t waves = most_of(1, least_of(most_waves, steps / LONG_STRETCH * columns / wave));
    const int64_t most = least_of(waves * wave, MOST_STRETCHES) / columns;
    return int(most_of(1, least_of(most, divide_up(steps, WINDOW))));
}

template <typename T, typename Column>
void launch_transposed(Job job, int64_t steps, void *scratch, cudaStream_t stream) {
    const matrix &c = job.p.c;
    const bool widens = sparse_sums_widen(job.p.type, job.a.rows);
    job.lane_bits = widens || c.column_stride == 1 ? bits_within(c.columns, WARP_BITS) : 0;
    job.stretches = stretches_for(steps << job.lane_bits, 1, UNEVEN_WAVES);
    const unsigned blocks = blocks_for(job.stretches);
    if (widens) {
        const int64_t count = c.rows * c.columns;
        launch_fill(scratch, 0, size_t(count) * sizeof(double), stream);
        launcher(transposed<T, Column, Wide<T>>, blocks, THREADS, 0,
                 stream)(job, {scratch, c.rows, c.columns, c.columns, 1});
        launcher(add_sums, unsigned(divide_up(count, THREADS)), THREADS, 0,
                 stream)(job.p, static_cast<double *>(scratch));
    } else {
        if (!factor_is(job.p.beta, job.p.type, 1))
            launch_outer(product_without_term(job.p), stream);
        launcher(transposed<T, Column, T>, blocks, THREADS, 0, stream)(job, c);
    }
}

template <typename T, typename Column>
void launch(Job job, const sparse_product_argument &argument, int64_t mean_length, void *scratch,
            cudaStream_t stream) {
    const int64_t columns = job.p.c.columns, steps = job.a.rows * (mean_length + 1);
    if (argument.is_transposed) {
        launch_transposed<T, Column>(job, steps, scratch, stream);
    } else if (columns > INT32_MAX || (columns >= WIDE_COLUMNS && job.p.b.column_stride == 1 &&
                                       argument.longest_row <= WIDE_LONGEST_ROW)) {
        job.lane_bits = bits_within(columns, THREAD_BITS);
        const auto blocks = unsigned(divide_up(job.a.rows << job.lane_bits, THREADS));
        launcher(by_wide_rows<T, Column>, blocks, THREADS, 0, stream)(job);
    } else {
        job.stretches = stretches_for(steps, columns,
                                      argument.longest_row <= WINDOW ? EVEN_WAVES : UNEVEN_WAVES);
        const bool is_even = argument.longest_row <= most_of(WINDOW, steps / job.stretches / 2);
        job.carries = is_even || job.stretches == 1 ? nullptr : scratch;
        const unsigned blocks = blocks_for(job.stretches * columns);
        launcher(by_stretches<T, Column>, blocks, THREADS, 0, stream)(job);
        if (job.carries) launcher(add_carries<T>, blocks, THREADS, 0, stream)(job);
    }
}

} // namespace

size_t sparse_product_cuda_scratch(const pld_tile *tiles, const void *argument) {
    const pld_tile &c = tiles[PRODUCT_C];
    const bool is_transposed =
        static_cast<const sparse_product_argument *>(argument)->is_transposed;
    if (!is_transposed || !sparse_sums_widen(c.type, tiles[PRODUCT_B].rows)) return 0;
    return size_t(c.rows * c.columns) * sizeof(double);
}

pld_status sparse_product_cuda(const pld_tile *tiles, const void *raw_argument, void *stream) {
    const auto &argument = *static_cast<const sparse_product_argument *>(raw_argument);
    const Job job = {product_of(tiles, {}), sparse_rows_of(tiles, argument.is_transposed), 0, 0,
                     nullptr};
    with_number(job.p.type, [&](auto zero) {
        using T = decltype(zero);
        (job.a.column_type == PLD_I32
             ? launch<T, int32_t>
             : launch<T, int64_t>)(job, argument,
                                   divide_up(job.a.entries, tiles[PRODUCT_STARTS].rows),
                                   tiles[SPARSE_PRODUCT_OPERANDS + TILE_SCRATCH].data,
                                   static_cast<cudaStream_t>(stream));
    });
    return launch_status();
}
