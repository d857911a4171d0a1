/* The kernels on a GPU. Asking cuSOLVER for the size of a workspace takes a handle, which the
 * submitting thread does not have. So the scratch is sized by rules that cover what CUDA 13 asks.
 */
#include "codelets/factor/factor.h"
#include "codelets/factor/solver.cuh"

#include <climits>
#include <cub/block/block_reduce.cuh>

namespace {

using Workspace = Solver::Workspace;
#define SIZES(work) &(work).device_bytes, &(work).host_bytes
#define BUFFERS(work) (work).device, (work).device_bytes, (work).host, (work).host_bytes

constexpr int THREADS = 256;
constexpr int64_t MIB = 1 << 20;

cudaDataType data_type(const pld_tile &a) { return a.type == PLD_F32 ? CUDA_R_32F : CUDA_R_64F; }
int64_t size_of(const pld_tile &a) { return int64_t(type_size(a.type)); }
int64_t order_of(const pld_tile &a) { return least_of(a.rows, a.columns); }
int64_t *report_in(const pld_tile *extras) {
    return static_cast<int64_t *>(extras[TILE_REPORT].data);
}

/* The first rows of `from`. */
void copy_rows(void *to, int64_t leading, const void *from, int64_t from_leading,
               const pld_tile &shape, cudaStream_t stream) {
    const int64_t size = size_of(shape);
    cudaMemcpy2DAsync(to, size_t(leading * size), from, size_t(from_leading * size),
                      size_t(shape.rows * size), size_t(shape.columns), cudaMemcpyDeviceToDevice,
                      stream);
}

/* ---- Transposing a square matrix in place. A block swaps two squares. */

constexpr int SIDE = 32, PASS = THREADS / SIDE;

template <typename T>
__global__ void __launch_bounds__(THREADS) transpose(T *a, int64_t order, int64_t leading) {
    __shared__ T squares[2][SIDE][SIDE + 1];
    if (blockIdx.x < blockIdx.y) return;
    const int64_t corners[2] = {int64_t{blockIdx.x} * SIDE, int64_t{blockIdx.y} * SIDE};
    const auto for_each = [&](auto act) {
#pragma unroll
        for (int which = 0; which < 2; which++)
#pragma unroll
            for (int pass = 0; pass < SIDE; pass += PASS) {
                const int i = threadIdx.x, j = pass + threadIdx.y;
                const int64_t row = corners[which] + i, column = corners[1 - which] + j;
                if (row < order && column < order) act(a[row + column * leading], which, i, j);
            }
    };
    for_each([&](const T &element, int which, int i, int j) { squares[which][j][i] = element; });
    __syncthreads();
    for_each([&](T &element, int which, int i, int j) { element = squares[1 - which][i][j]; });
}

void launch_transpose(const pld_tile &a, int64_t leading, cudaStream_t stream) {
    const auto blocks = unsigned(divide_up(a.rows, SIDE));
    const dim3 grid(blocks, blocks), threads(SIDE, PASS);
    if (a.type == PLD_F32)
        transpose<<<grid, threads, 0, stream>>>(static_cast<uint32_t *>(a.data), a.rows, leading);
    else
        transpose<<<grid, threads, 0, stream>>>(static_cast<uint64_t *>(a.data), a.rows, leading);
}

/* ---- Pivots */

constexpr int PIVOT_THREADS = 1024;

__global__ void __launch_bounds__(PIVOT_THREADS)
    report_pivots(int64_t *report, const pld_tile factors, const int *info) {
    using Reduce = cub::BlockReduce<int64_t, PIVOT_THREADS>;
    __shared__ Reduce::TempStorage storage;
    int64_t first = NO_BAD_PIVOT;
    for (int64_t column = threadIdx.x; column < factors.columns; column += PIVOT_THREADS)
        first = least_of(first, judge_pivot(&factors, column, *info));
    first = Reduce(storage).Reduce(first, [](int64_t a, int64_t b) { return least_of(a, b); });
    if (threadIdx.x == 0 && first != NO_BAD_PIVOT) *report = first;
}

/* Each thread follows its row back through the interchanges, which count from 1. */
__global__ void __launch_bounds__(THREADS)
    trace_rows(int64_t *order, int64_t rows, const int64_t *__restrict__ pivots, int64_t count) {
    const int64_t first = int64_t{blockIdx.x} * THREADS, own = first + threadIdx.x;
    int64_t row = own;
#pragma unroll 8
    for (int64_t step = least_of(first + THREADS, count) - 1; step >= 0; step--) {
        const int64_t other = most_of(step, least_of(pivots[step], rows) - 1);
        row = row == step ? other : row == other ? step : row;
    }
    if (own < rows) order[own] = row;
}

size_t pivots_scratch(const pld_tile &a) {
    return size_t(MIB / 2 + 32 * a.rows + tile_elements(&a) / 128);
}

/* ---- Reflectors */

int64_t reflectors_bytes(const pld_tile &a) {
    return 8 * MIB + 8 * a.rows * least_of(a.columns, 1100) + 4096 * a.columns;
}

/* For applying them to so many columns. */
int64_t applying_bytes(const pld_tile &a, int64_t columns) {
    return 2 * MIB + size_of(a) * (a.rows * (a.columns + 256) + order_of(a) * order_of(a) +
                                   1024 * (a.columns + columns));
}

void *find_reflectors(Solver &s, const pld_tile &a) {
    void *tau = s.take(size_t(order_of(a) * size_of(a)));
    const cudaDataType type = data_type(a);
#define ARGUMENTS \
    s.handle, s.params, a.rows, a.columns, type, a.data, leading_of(&a), type, tau, type
    s.call([&](Workspace &work) { return cusolver.Xgeqrf_bufferSize(ARGUMENTS, SIZES(work)); },
           [&](Workspace &work) { return cusolver.Xgeqrf(ARGUMENTS, BUFFERS(work), s.info); });
#undef ARGUMENTS
    return tau;
}

/* The two routines that use them have only the older interface, with 32-bit integers. */
template <typename T, typename Ask, typename Run, typename... Arguments>
void call_older(Solver &s, Ask ask, Run run, Arguments... arguments) {
    int length = 0;
    s.call(
        [&](Workspace &work) {
            const cusolverStatus_t status = ask(s.handle, arguments..., &length);
            work.device_bytes = size_t(length) * sizeof(T);
            return length < 0 ? CUSOLVER_STATUS_NOT_SUPPORTED : status;
        },
        [&](Workspace &work) {
            return run(s.handle, arguments..., static_cast<T *>(work.device), length, s.info);
        });
}

template <typename T, typename Ask, typename Run>
void form_q(Solver &s, Ask ask, Run run, const pld_tile &a, void *tau) {
    const auto order = int(order_of(a));
    call_older<T>(s, ask, run, int(a.rows), order, order, static_cast<T *>(a.data),
                  int(leading_of(&a)), static_cast<T *>(tau));
}

template <typename T, typename Ask, typename Run>
void apply_q(Solver &s, Ask ask, Run run, const pld_tile &a, void *tau, const pld_tile &b) {
    call_older<T>(s, ask, run, CUBLAS_SIDE_LEFT, CUBLAS_OP_T, int(b.rows), int(b.columns),
                  int(order_of(a)), static_cast<T *>(a.data), int(leading_of(&a)),
                  static_cast<T *>(tau), static_cast<T *>(b.data), int(leading_of(&b)));
}

pld_status refuse_too_many_rows() {
    return kernel_fail(PLD_E_ARGUMENT, "the matrix is too large for cuSOLVER's 32-bit integers");
}

/* ---- Iterations */

__global__ void report_info(int64_t *report, const int *info) {
    if (*info) *report = *info;
}

/* The polar decomposition leaves some as -0. */
__global__ void __launch_bounds__(THREADS) drop_signs(const pld_tile values) {
    for (int64_t i = threadIdx.x; i < values.rows; i += THREADS)
        set_real_in(&values, i, 0, fabs(real_in(&values, i, 0)));
}

/* It gives V, and returns how much it had to change the matrix. */
double svd_by_polar(Solver &s, const pld_tile &a, void *values, void *u, void *v,
                    bool wants_vectors) {
    const cudaDataType type = data_type(a);
    const auto job = wants_vectors ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR;
    double change = 0;
#define ARGUMENTS                                                                              \
    s.handle, s.params, job, 1, a.rows, a.columns, type, a.data, leading_of(&a), type, values, \
        type, u, a.rows, type, v, a.columns, type
    s.call([&](Workspace &work) { return cusolver.Xgesvdp_bufferSize(ARGUMENTS, SIZES(work)); },
           [&](Workspace &work) {
               return cusolver.Xgesvdp(ARGUMENTS, BUFFERS(work), s.info, &change);
           });
#undef ARGUMENTS
    return change;
}

void svd_by_rotations(Solver &s, const pld_tile &a, void *values, void *u, void *vt,
                      bool wants_vectors) {
    const cudaDataType type = data_type(a);
    const signed char job = wants_vectors ? 'S' : 'N';
#define ARGUMENTS                                                                                \
    s.handle, s.params, job, job, a.rows, a.columns, type, a.data, leading_of(&a), type, values, \
        type, u, a.rows, type, vt, a.columns, type
    s.call([&](Workspace &work) { return cusolver.Xgesvd_bufferSize(ARGUMENTS, SIZES(work)); },
           [&](Workspace &work) { return cusolver.Xgesvd(ARGUMENTS, BUFFERS(work), s.info); });
#undef ARGUMENTS
}

} // namespace

size_t cholesky_cuda_scratch(const pld_tile *tiles, const void *) { return pivots_scratch(*tiles); }

/* cuSOLVER takes 1.6 to 2.5 times as long for an upper triangle, which a row-major L would be. */
pld_status cholesky_cuda(const pld_tile *tiles, const void *, void *stream) {
    const pld_tile &a = *tiles;
    Solver s(tiles + 1, pivots_scratch(a), stream);
    if (!s.ok()) return s.finish();
    const bool by_columns = tile_is_by_columns(&a);
    const int64_t leading = by_columns ? leading_of(&a) : a.row_stride;
    if (!by_columns) launch_transpose(a, leading, s.stream);
#define ARGUMENTS \
    s.handle, s.params, CUBLAS_FILL_MODE_LOWER, a.rows, data_type(a), a.data, leading, data_type(a)
    s.call([&](Workspace &work) { return cusolver.Xpotrf_bufferSize(ARGUMENTS, SIZES(work)); },
           [&](Workspace &work) { return cusolver.Xpotrf(ARGUMENTS, BUFFERS(work), s.info); });
#undef ARGUMENTS
    if (!by_columns) launch_transpose(a, leading, s.stream);
    if (s.ok()) report_pivots<<<1, PIVOT_THREADS, 0, s.stream>>>(report_in(tiles + 1), a, s.info);
    return s.finish();
}

size_t lu_cuda_scratch(const pld_tile *tiles, const void *) { return pivots_scratch(*tiles); }

pld_status lu_cuda(const pld_tile *tiles, const void *, void *stream) {
    const pld_tile &a = tiles[LU_A], *extras = tiles + LU_OPERANDS;
    Solver s(extras, pivots_scratch(a), stream);
    auto *pivots = static_cast<int64_t *>(s.take(size_t(a.columns) * sizeof(int64_t)));
#define ARGUMENTS s.handle, s.params, a.rows, a.columns, data_type(a), a.data, leading_of(&a)
    s.call(
        [&](Workspace &work) {
            return cusolver.Xgetrf_bufferSize(ARGUMENTS, data_type(a), SIZES(work));
        },
        [&](Workspace &work) {
            return cusolver.Xgetrf(ARGUMENTS, pivots, data_type(a), BUFFERS(work), s.info);
        });
#undef ARGUMENTS
    if (!s.ok()) return s.finish();
    trace_rows<<<unsigned(divide_up(a.rows, THREADS)), THREADS, 0, s.stream>>>(
        static_cast<int64_t *>(tiles[LU_ORDER].data), a.rows, pivots, a.columns);
    report_pivots<<<1, PIVOT_THREADS, 0, s.stream>>>(report_in(extras), a, s.info);
    return s.finish();
}

size_t qr_cuda_scratch(const pld_tile *tiles, const void *) {
    return size_t(reflectors_bytes(*tiles));
}

pld_status qr_cuda(const pld_tile *tiles, const void *argument, void *stream) {
    const pld_tile &a = tiles[QR_A], &r = tiles[QR_R];
    if (leading_of(&a) > INT_MAX) return refuse_too_many_rows();
    Solver s(tiles + QR_OPERANDS, qr_cuda_scratch(tiles, argument), stream);
    void *tau = find_reflectors(s, a);
    copy_rows(r.data, leading_of(&r), a.data, leading_of(&a), r, s.stream);
    if (a.type == PLD_F32)
        form_q<float>(s, cusolver.Sorgqr_bufferSize, cusolver.Sorgqr, a, tau);
    else
        form_q<double>(s, cusolver.Dorgqr_bufferSize, cusolver.Dorgqr, a, tau);
    return s.finish();
}

size_t reflect_cuda_scratch(const pld_tile *tiles, const void *) {
    return size_t(
        most_of(reflectors_bytes(*tiles), applying_bytes(*tiles, tiles[REFLECT_B].columns)));
}

pld_status reflect_cuda(const pld_tile *tiles, const void *argument, void *stream) {
    const pld_tile &a = tiles[REFLECT_A], &b = tiles[REFLECT_B];
    if (leading_of(&a) > INT_MAX) return refuse_too_many_rows();
    Solver s(tiles + REFLECT_OPERANDS, reflect_cuda_scratch(tiles, argument), stream);
    void *tau = find_reflectors(s, a);
    if (a.type == PLD_F32)
        apply_q<float>(s, cusolver.Sormqr_bufferSize, cusolver.Sormqr, a, tau, b);
    else
        apply_q<double>(s, cusolver.Dormqr_bufferSize, cusolver.Dormqr, a, tau, b);
    return s.finish();
}

size_t spectrum_cuda_scratch(const pld_tile *a, const void *) {
    return size_t(2 * MIB + size_of(*a) * a->rows * (4 * a->rows + 256));
}

pld_status spectrum_cuda(const pld_tile *tiles, const void *argument, void *stream) {
    const pld_tile &a = tiles[SPECTRUM_A], *extras = tiles + SPECTRUM_OPERANDS;
    Solver s(extras, spectrum_cuda_scratch(tiles, argument), stream);
    const cudaDataType type = data_type(a);
    const auto job = static_cast<const spectrum_argument *>(argument)->wants_vectors
                         ? CUSOLVER_EIG_MODE_VECTOR
                         : CUSOLVER_EIG_MODE_NOVECTOR;
#define ARGUMENTS                                                                                \
    s.handle, s.params, job, CUBLAS_FILL_MODE_LOWER, a.rows, type, a.data, leading_of(&a), type, \
        tiles[SPECTRUM_VALUES].data, type
    s.call([&](Workspace &work) { return cusolver.Xsyevd_bufferSize(ARGUMENTS, SIZES(work)); },
           [&](Workspace &work) { return cusolver.Xsyevd(ARGUMENTS, BUFFERS(work), s.info); });
#undef ARGUMENTS
    if (s.ok()) report_info<<<1, 1, 0, s.stream>>>(report_in(extras), s.info);
    return s.finish();
}

/* With room for a copy of the matrix, and for vectors that are not wanted. */
size_t svd_cuda_scratch(const pld_tile *tiles, const void *) {
    const pld_tile &a = tiles[SVD_A];
    const int64_t square = a.columns * a.columns, all = tile_elements(&a);
    const int64_t own = all + (tiles[SVD_U].rows ? 0 : all + square);
    return size_t(reflectors_bytes(a) + applying_bytes(a, a.columns) +
                  size_of(a) * (3 * square + own));
}

/* The polar decomposition is several times as fast. But it changes a matrix that is nearly singular
 * by thousands of rounding errors, and then the slower routine starts again. u and vt are packed.
 */
pld_status svd_cuda(const pld_tile *tiles, const void *argument, void *stream) {
    const pld_tile &a = tiles[SVD_A], &values = tiles[SVD_VALUES], *extras = tiles + SVD_OPERANDS;
    Solver s(extras, svd_cuda_scratch(tiles, argument), stream);
    const bool wants_vectors = tiles[SVD_U].rows > 0;
    const auto bytes = size_t(tile_elements(&a) * size_of(a));
    pld_tile copy = a;
    copy.data = s.take(bytes), copy.column_stride = a.rows;
    void *u = wants_vectors ? tiles[SVD_U].data : s.take(bytes);
    void *vt =
        wants_vectors ? tiles[SVD_VT].data : s.take(size_t(a.columns * a.columns * size_of(a)));
    copy_rows(copy.data, a.rows, a.data, leading_of(&a), a, s.stream);
    if (svd_by_polar(s, copy, values.data, u, vt, wants_vectors) != 0)
        svd_by_rotations(s, a, values.data, u, vt, wants_vectors);
    else if (wants_vectors)
        launch_transpose(tiles[SVD_VT], a.columns, s.stream);
    if (!s.ok()) return s.finish();
    drop_signs<<<1, THREADS, 0, s.stream>>>(values);
    report_info<<<1, 1, 0, s.stream>>>(report_in(extras), s.info);
    return s.finish();
}
