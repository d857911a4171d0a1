/* The products of matrices that cuBLAS does not do: those of integers, and those that only pass
 * over the output. */
#include "codelets/product/product_cuda.cuh"

namespace {

constexpr int MOST_BLOCKS = 1 << 14;
constexpr int BATCH = 4; /* elements that a thread has in flight */

/* c's rows are contiguous, and each has 2^lane_bits threads. */
template <typename T>
__global__ __launch_bounds__(THREADS) void outer(const product p, int lane_bits,
                                                 T *stored_factors) {
    Factors<T> factors(p);
    if (stored_factors && !blockIdx.x && !blockIdx.y && !threadIdx.x) {
        stored_factors[0] = factors.alpha;
        stored_factors[1] = factors.beta;
    }
    if (stored_factors && factors.beta != 0) return;
    if (stored_factors || !p.a.columns) factors.alpha = 0;

    /* Past the last column a thread loads that again, since a load under a condition would wait for
     * the one before. */
    const int lanes = 1 << lane_bits, rows_in_block = THREADS >> lane_bits;
    for (int64_t first = int64_t(blockIdx.x) * BATCH * lanes + (threadIdx.x & (lanes - 1));
         first < p.c.columns; first += int64_t(gridDim.x) * BATCH * lanes) {
        const auto column = [&](int i) { return min(first + i * lanes, p.c.columns - 1); };
        T right[BATCH] = {};
        if (factors.alpha != 0)
#pragma unroll
            for (int i = 0; i < BATCH; i++) right[i] = element_of<T>(p.b, 0, column(i));

        for (int64_t row = int64_t(blockIdx.y) * rows_in_block + (threadIdx.x >> lane_bits);
             row < p.c.rows; row += gridDim.y * rows_in_block) {
            T results[BATCH] = {};
            const T left = factors.alpha != 0 ? element_of<T>(p.a, row, 0) : 0;
            if (factors.beta != 0)
#pragma unroll
                for (int i = 0; i < BATCH; i++) results[i] = element_of<T>(p.c, row, column(i));
#pragma unroll
            for (int i = 0; i < BATCH; i++) {
                factors.store(results[i], left * right[i]);
                if (first + i * lanes < p.c.columns && product_writes(p.is, row, column(i)))
                    element_of<T>(p.c, row, column(i)) = results[i];
            }
        }
    }
}

/* A block has a square of c, and each of its SIDE x SIDE threads EACH x EACH elements of that. */
constexpr int SIDE = 16, EACH = 4, SQUARE = SIDE * EACH, DEPTH = 16;

/* Loads SQUARE rows and DEPTH columns, with neighbouring threads along the matrix's memory. */
template <typename T>
__device__ void stage(T (&to)[DEPTH][SQUARE + 1], const matrix &x, int64_t first_row,
                      int64_t first_column, bool is_symmetric, bool is_lower) {
    for (int i = int(threadIdx.x); i < SQUARE * DEPTH; i += THREADS) {
        const int down = x.row_stride == 1 ? i % SQUARE : i / DEPTH;
        const int across = x.row_stride == 1 ? i / SQUARE : i % DEPTH;
        const int64_t row = first_row + down, column = first_column + across;
        const bool is_mirrored = is_symmetric && is_lower == (row < column);
        to[across][down] = row >= x.rows || column >= x.columns ? 0
                           : is_mirrored                        ? element_of<T>(x, column, row)
                                                                : element_of<T>(x, row, column);
    }
}

template <typename T>
__global__ __launch_bounds__(THREADS) void by_squares(const product p, const matrix b_transposed) {
    __shared__ T left[DEPTH][SQUARE + 1], right[DEPTH][SQUARE + 1];
    const int64_t across = divide_up(p.c.columns, SQUARE);
    const int64_t first_row = blockIdx.x / across * SQUARE,
                  first_column = blockIdx.x % across * SQUARE;
    if (!product_writes(p.is, first_row, first_column)) return;
    const int y = int(threadIdx.x) / SIDE, x = int(threadIdx.x) % SIDE;

    T sums[EACH][EACH] = {};
    for (int64_t first = 0; first < p.a.columns; first += DEPTH) {
        stage(left, p.a, first_row, first, p.is.form == PRODUCT_SYMMETRIC, p.is.is_lower);
        stage(right, b_transposed, first_column, first, false, false);
        __syncthreads();
#pragma unroll 4
        for (int k = 0; k < DEPTH; k++)
#pragma unroll
            for (int i = 0; i < EACH * EACH; i++)
                sums[i / EACH][i % EACH] +=
                    left[k][y + i / EACH * SIDE] * right[k][x + i % EACH * SIDE];
        __syncthreads();
    }

    const Factors<T> factors(p);
#pragma unroll
    for (int i = 0; i < EACH * EACH; i++) {
        const int64_t row = first_row + y + i / EACH * SIDE,
                      column = first_column + x + i % EACH * SIDE;
        if (row < p.c.rows && column < p.c.columns && product_writes(p.is, row, column))
            factors.store(element_of<T>(p.c, row, column), sums[i / EACH][i % EACH]);
    }
}

/* Calls visit(element of c, its index by columns) for this thread's share. Each element has
 * 2^lane_bits threads. */
template <typename T, typename Visit>
__device__ void for_each_element(const product &p, int lane_bits, Visit visit) {
    const int64_t count = p.c.rows * p.c.columns;
    for (int64_t at = (int64_t(blockIdx.x) * THREADS + threadIdx.x) >> lane_bits; at < count;
         at += int64_t(gridDim.x) * THREADS >> lane_bits)
        if (product_writes(p.is, at % p.c.rows, at / p.c.rows))
            visit(element_of<T>(p.c, at % p.c.rows, at / p.c.rows), at);
}

unsigned blocks_over(const product &p, int lane_bits, int64_t most) {
    return unsigned(least_of(divide_up(p.c.rows * p.c.columns << lane_bits, THREADS), most));
}

template <typename T>
__global__ __launch_bounds__(THREADS) void mend(const product p, T *copy, bool saves) {
    const Factors<T> factors(p);
    if ((p.is.form == PRODUCT_SOLVE ? factors.beta : factors.alpha) != 0) return;
    for_each_element<T>(p, 0, [&](T &element, int64_t at) {
        if (saves)
            copy[at] = element;
        else
            element = copy && factors.beta != 0 ? factors.beta * copy[at] : 0;
    });
}

/* It mostly has nothing to do, so its grid is small. */
void launch_mend(const product &p, void *copy, bool saves, cudaStream_t stream) {
    const unsigned blocks = blocks_over(p, 0, 4 * gpu_multiprocessors());
    if (p.type == PLD_F32)
        mend<<<blocks, THREADS, 0, stream>>>(p, static_cast<float *>(copy), saves);
    else
        mend<<<blocks, THREADS, 0, stream>>>(p, static_cast<double *>(copy), saves);
}

/* An element has one thread, or a whole warp. */
__global__ __launch_bounds__(THREADS) void add_parts(const product p, const float *parts, int count,
                                                     int lane_bits) {
    const Factors<float> factors(p);
    const int lanes = 1 << lane_bits, lane = int(threadIdx.x) & (lanes - 1);
    for_each_element<float>(p, lane_bits, [&](float &element, int64_t at) {
        double sum = 0;
        for (int i = lane; i < count; i += lanes) sum += parts[i * p.c.rows * p.c.columns + at];
        sum = sum_of_lanes(sum, lanes);
        if (!lane) factors.store(element, float(sum));
    });
}

void pass_over(product p, void *factors, cudaStream_t stream) {
    if (p.c.columns == 1 || (p.c.rows > 1 && p.c.row_stride == 1)) p = product_transposed(p);
    const int lane_bits = bits_within(2 * divide_up(p.c.columns, BATCH) - 1, THREAD_BITS);
    const int64_t across =
        least_of(divide_up(p.c.columns, int64_t{BATCH} << lane_bits), MOST_BLOCKS);
    const int64_t down = least_of(divide_up(p.c.rows, THREADS >> lane_bits), MOST_BLOCKS / across);
    const dim3 blocks{unsigned(across), unsigned(down)};
    with_number(p.type, [&](auto zero) {
        launcher(outer<decltype(zero)>, blocks, THREADS, 0,
                 stream)(p, lane_bits, static_cast<decltype(zero) *>(factors));
    });
}

} // namespace

void launch_outer(const product &p, cudaStream_t stream) { pass_over(p, nullptr, stream); }

void launch_clearing(const product &p, void *factors, cudaStream_t stream) {
    pass_over(p, factors, stream);
}

void launch_saving(const product &p, void *copy, cudaStream_t stream) {
    launch_mend(p, copy, true, stream);
}

void launch_mending(const product &p, void *copy, cudaStream_t stream) {
    launch_mend(p, copy, false, stream);
}

void launch_adding_parts(const product &p, const float *parts, int count, cudaStream_t stream) {
    const int lane_bits = count >= 8 * WARP ? WARP_BITS : 0;
    add_parts<<<blocks_over(p, lane_bits, MOST_BLOCKS), THREADS, 0, stream>>>(p, parts, count,
                                                                              lane_bits);
}

void launch_integer_product(const product &p, cudaStream_t stream) {
    const auto blocks = unsigned(divide_up(p.c.rows, SQUARE) * divide_up(p.c.columns, SQUARE));
    (p.type == PLD_I32
         ? by_squares<uint32_t>
         : by_squares<uint64_t>)<<<blocks, THREADS, 0, stream>>>(p, matrix_transposed(p.b));
}
