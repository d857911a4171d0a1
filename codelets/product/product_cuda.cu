/* Dense products on a GPU: which kernel does which, and the calls of cuBLAS. */
#include "codelets/common/stream_handles.cuh"
#include "codelets/product/product_cuda.cuh"
#include "codelets/product/product_parts.h"
#include "codelets/product/product_terms.h"

#include <cublas_v2.h>

namespace {

/* What cuBLAS's manual recommends from Hopper on. With a workspace of its own, a handle allocates
 * nothing while a CUDA graph captures it. */
constexpr size_t WORKSPACE_BYTES = 32 << 20;

/* Its default mode never rounds to TF32. */
struct Handle {
    cublasHandle_t cublas;
    void *workspace;

    cublasStatus_t open(cudaStream_t stream) {
        if (cudaMalloc(&workspace, WORKSPACE_BYTES)) return CUBLAS_STATUS_ALLOC_FAILED;
        cublasStatus_t status = cublasCreate(&cublas);
        if (!status) status = cublasSetStream(cublas, stream);
        if (!status) status = cublasSetWorkspace(cublas, workspace, WORKSPACE_BYTES);
        return status;
    }

    void close() {
        if (cublas) cublasDestroy(cublas);
        cudaFree(workspace);
    }
};

StreamHandles<Handle, cublasStatus_t, CUBLAS_STATUS_ALLOC_FAILED> handles;

template <typename T, typename Single, typename Double>
constexpr auto either(Single for_float, Double for_double) {
    if constexpr (std::is_same_v<T, float>)
        return for_float;
    else
        return for_double;
}
#define ROUTINE(name) either<T>(cublasS##name##_v2_64, cublasD##name##_v2_64)

cublasOperation_t transpose_of(stored x) { return x.is_transposed ? CUBLAS_OP_T : CUBLAS_OP_N; }

template <typename T>
cublasStatus_t call(cublasHandle_t handle, const terms &t, const T *alpha, const T *beta) {
    const int64_t lda = t.a.leading, ldb = t.b.leading, ldc = t.c.leading;
    const auto transpose = transpose_of(t.a);
    const auto side = t.is_on_right ? CUBLAS_SIDE_RIGHT : CUBLAS_SIDE_LEFT;
    const auto fill = t.is_lower ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER;
    const auto diagonal = t.has_unit_diagonal ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT;
    const T *a = static_cast<T *>(t.a.data), *b = static_cast<T *>(t.b.data);
    T *c = static_cast<T *>(t.c.data);
    switch (t.routine) {
    case SYMM:
        return ROUTINE(symm)(handle, side, fill, t.m, t.n, alpha, a, lda, b, ldb, beta, c, ldc);
    case SYMV: return ROUTINE(symv)(handle, fill, t.m, alpha, a, lda, b, ldb, beta, c, ldc);
    case SYRK: return ROUTINE(syrk)(handle, fill, transpose, t.n, t.k, alpha, a, lda, beta, c, ldc);
    case TRSM:
        return ROUTINE(trsm)(handle, side, fill, transpose, diagonal, t.m, t.n, beta, a, lda, c,
                             ldc);
    case TRSV: return ROUTINE(trsv)(handle, fill, transpose, diagonal, t.m, a, lda, c, ldc);
    default:
        return ROUTINE(gemm)(handle, transpose, transpose_of(t.b), t.m, t.n, t.k, alpha, a, lda, b,
                             ldb, beta, c, ldc);
    }
}

/* Calls `function` with the stream's handle, set to take factors from the device or the host. */
template <typename Function>
pld_status with_cublas(bool on_device, cudaStream_t stream, Function function) {
    Handle found = {};
    cublasStatus_t status = handles.find(&found, stream);
    const cublasHandle_t handle = found.cublas;
    if (!status)
        status = cublasSetPointerMode(handle, on_device ? CUBLAS_POINTER_MODE_DEVICE
                                                        : CUBLAS_POINTER_MODE_HOST);
    if (!status) status = function(handle);
    const pld_status launched = launch_status();
    if (status == CUBLAS_STATUS_ALLOC_FAILED)
        return kernel_fail(PLD_E_MEMORY, "the GPU has no room for cuBLAS's workspace");
    return status ? kernel_fail(PLD_E_EXECUTION, cublasGetStatusString(status)) : launched;
}

/* Only gemm is trusted to leave the output unread, and only when the host knows that beta is 0. */
template <typename T> pld_status run_cublas(const product &p, void *scratch, cudaStream_t stream) {
    const terms t = terms_of(p);
    const bool on_device = p.alpha.data || p.beta.data;
    T constants[2] = {};
    if (!on_device) constants[0] = value_of<T>(p.alpha), constants[1] = value_of<T>(p.beta);
    const T *factors = on_device ? static_cast<T *>(scratch) : constants;
    return with_cublas(on_device, stream, [&](cublasHandle_t handle) {
        if (t.routine == TRSV && !factor_is(p.beta, p.type, 1))
            launch_outer(product_without_term(p), stream);
        else if (on_device || (t.routine != GEMM && constants[1] == 0))
            launch_clearing(p, scratch, stream);
        return call(handle, t, factors, factors + 1);
    });
}

/* ---- Long sums of floats, which cuBLAS would add in turn */

/* Up to this inner extent a product is left whole, since cutting it would cost more than it gains.
 */
constexpr int64_t LONGEST_WHOLE = 2 * FLOAT_RUN;
constexpr int64_t SIDE_BY_SIDE_RUN = FLOAT_RUN / 2, MOST_PARTS = 4096, LEAST_PARTS = 4;
constexpr int64_t PARTS_BYTES = 16 << 20;

bool is_long_sum(const product &p) {
    return p.type == PLD_F32 && p.is.form != PRODUCT_SOLVE && p.a.columns > LONGEST_WHOLE &&
           p.c.rows > 0 && p.c.columns > 0;
}

/* How many parts of the inner extent are multiplied side by side, each into a copy of c. It is 0
 * for a c so large that one part fills the GPU, and there are too few parts to drift. */
int64_t parts_for(const product &p) {
    if (!is_long_sum(p) || p.is.form == PRODUCT_SYMMETRIC) return 0;
    const int64_t room = PARTS_BYTES / int64_t{sizeof(float)} / (p.c.rows * p.c.columns);
    return room < LEAST_PARTS
               ? 0
               : least_of(least_of(room, MOST_PARTS), p.a.columns / SIDE_BY_SIDE_RUN);
}

/* The inner extent is `count` runs. */
pld_status run_side_by_side(const product &p, int64_t count, float *parts, cudaStream_t stream) {
    const float one = 1, zero = 0;
    const stored a = stored_matrix(p.a), b = stored_matrix(p.b);
    const int64_t rows = p.c.rows, columns = p.c.columns;
    return with_cublas(false, stream, [&](cublasHandle_t handle) {
        const cublasStatus_t status = cublasSgemmStridedBatched_64(
            handle, transpose_of(a), transpose_of(b), rows, columns, SIDE_BY_SIDE_RUN, &one,
            static_cast<float *>(a.data), a.leading, SIDE_BY_SIDE_RUN * p.a.column_stride,
            static_cast<float *>(b.data), b.leading, SIDE_BY_SIDE_RUN * p.b.row_stride, &zero,
            parts, rows, rows * columns, count);
        if (!status) launch_adding_parts(p, parts, int(count), stream);
        return status;
    });
}

pld_status run(const product &p, void *scratch, cudaStream_t stream);

/* `parts` is what parts_for gave for the task, whose scratch has room for them. */
pld_status run_long_sum(const product &p, int64_t parts, void *scratch, cudaStream_t stream) {
    const int64_t depth = p.a.columns;
    pld_status status = PLD_OK;
    for (int64_t from = 0, to; from < depth && !status; from = to) {
        const int64_t count = least_of(parts, (depth - from) / SIDE_BY_SIDE_RUN);
        to = least_of(depth, from + (count ? count * SIDE_BY_SIDE_RUN : LONGEST_WHOLE));
        const product part = inner_part(from ? adding(p) : p, from, to);
        status = count ? run_side_by_side(part, count, static_cast<float *>(scratch), stream)
                       : run(part, scratch, stream);
    }
    return status;
}

pld_status run_by_bands(const product &p, void *scratch, cudaStream_t stream) {
    pld_status status = PLD_OK;
    for (int64_t from = 0; from < p.c.rows && !status; from += LONGEST_WHOLE) {
        const int64_t to = least_of(p.c.rows, from + LONGEST_WHOLE);
        status = run(on_diagonal(p, from, to), scratch, stream);
        for (int side = 0; side < 2 && !status; side++)
            status = run_long_sum(beside_diagonal(p, from, to, side == 0), 0, scratch, stream);
    }
    return status;
}

/* ---- Which kernel does which */

bool is_outer(const product &p) { return p.a.columns <= 1 && p.is.form != PRODUCT_SOLVE; }
bool is_gemv(const product &p) {
    return p.is.form == PRODUCT_GENERAL && (p.c.columns == 1 || p.c.rows == 1);
}
bool is_for_cublas(const product &p) { return type_is_real(p.type) && !is_outer(p) && !is_gemv(p); }

pld_status run(const product &p, void *scratch, cudaStream_t stream) {
    if (is_for_cublas(p))
        return (p.type == PLD_F32 ? run_cublas<float> : run_cublas<double>)(p, scratch, stream);
    if (is_outer(p))
        launch_outer(p, stream);
    else if (is_gemv(p))
        launch_gemv(p.c.columns == 1 ? p : product_transposed(p), scratch, stream);
    else
        launch_integer_product(p, stream);
    return launch_status();
}

/* cuBLAS multiplies even by an alpha of 0 that lies on the device, and so passes on NaN. Then c is
 * set right afterwards, from a copy unless the result is known to be 0. */
bool needs_mending(const product &p) {
    return is_for_cublas(p) && (p.is.form == PRODUCT_SOLVE ? p.beta : p.alpha).data;
}

/* The scratch begins with the parts, or what the other kernels need, and ends with that copy. */
struct Scratch {
    int64_t parts = 0, copy_at = 0, bytes = 0;

    explicit Scratch(const product &p) {
        constexpr int64_t ALIGNMENT = 256;
        if (!is_for_cublas(p)) return;
        const int64_t c_bytes = p.c.rows * p.c.columns * int64_t(type_size(p.type));
        parts = parts_for(p);
        copy_at = is_long_sum(p) ? most_of(divide_up(parts * c_bytes, ALIGNMENT) * ALIGNMENT,
                                           KERNEL_CHEAP_SCRATCH)
                                 : ALIGNMENT;
        bytes = copy_at +
                (needs_mending(p) && p.is.form != PRODUCT_SOLVE && !factor_is(p.beta, p.type, 0)
                     ? c_bytes
                     : 0);
    }
};

/* ---- Batches */

struct Batch {
    int64_t count, c, a, b; /* the strides from one matrix to the next */
};

/* A thread for each element, for what cuBLAS does not take. */
template <typename T>
__global__ void __launch_bounds__(THREADS) batch_plainly(product p, Batch batch) {
    const int64_t thread = int64_t{blockIdx.x} * THREADS + threadIdx.x,
                  column = thread % p.c.columns;
    const int64_t row = thread / p.c.columns % p.c.rows, index = thread / p.c.columns / p.c.rows;
    if (index >= batch.count) return;
    T sum = 0;
    for (int64_t k = 0; k < p.a.columns; k++)
        sum += (&element_of<T>(p.a, row, k))[index * batch.a] *
               (&element_of<T>(p.b, k, column))[index * batch.b];
    Factors<T>(p).store((&element_of<T>(p.c, row, column))[index * batch.c], sum);
}

template <typename T> pld_status run_batch(product p, Batch batch, cudaStream_t stream) {
    if (stored_matrix(p.c).is_transposed) p = product_transposed(p), std::swap(batch.a, batch.b);
    const stored c = stored_matrix(p.c), a = stored_matrix(p.a), b = stored_matrix(p.b);
    const T alpha = value_of<T>(p.alpha), beta = value_of<T>(p.beta);
    return with_cublas(false, stream, [&](cublasHandle_t handle) {
        return either<T>(cublasSgemmStridedBatched_64, cublasDgemmStridedBatched_64)(
            handle, transpose_of(a), transpose_of(b), p.c.rows, p.c.columns, p.a.columns, &alpha,
            static_cast<T *>(a.data), a.leading, batch.a, static_cast<T *>(b.data), b.leading,
            batch.b, &beta, static_cast<T *>(c.data), c.leading, batch.c, batch.count);
    });
}

} // namespace

/* A scalar has no data yet, so it is given an address that is never read. */
size_t product_cuda_scratch(const pld_tile *tiles, const void *argument) {
    product p = product_of(tiles, *static_cast<const product_argument *>(argument));
    if (tile_source(&tiles[PRODUCT_ALPHA]) == TILE_MEMORY) p.alpha.data = tiles;
    if (tile_source(&tiles[PRODUCT_BETA]) == TILE_MEMORY) p.beta.data = tiles;
    return size_t(Scratch(product_simplified(p)).bytes);
}

pld_status product_cuda(const pld_tile *tiles, const void *argument, void *raw_stream) {
    const auto stream = static_cast<cudaStream_t>(raw_stream);
    const product p =
        product_simplified(product_of(tiles, *static_cast<const product_argument *>(argument)));
    auto *scratch = static_cast<char *>(tiles[PRODUCT_OPERANDS + TILE_SCRATCH].data);
    const Scratch layout(p);
    void *copy = layout.bytes > layout.copy_at ? scratch + layout.copy_at : nullptr;
    if (copy) launch_saving(p, copy, stream);

    const bool is_cut =
        is_for_cublas(p) && is_long_sum(p) && !(p.is.form == PRODUCT_SYMMETRIC && p.c.columns == 1);
    const pld_status status = !is_cut ? run(p, scratch, stream)
                              : p.is.form == PRODUCT_SYMMETRIC
                                  ? run_by_bands(p, scratch, stream)
                                  : run_long_sum(p, layout.parts, scratch, stream);
    if (status || !needs_mending(p)) return status;
    launch_mending(p, copy, stream);
    return launch_status();
}

pld_status product_batch_cuda(const pld_tile *tiles, const void *, void *raw_stream) {
    const auto stream = static_cast<cudaStream_t>(raw_stream);
    const product p = product_in_batch(tiles, 0);
    const Batch batch = {tiles->rows, tiles[PRODUCT_C].row_stride, tiles[PRODUCT_A].row_stride,
                         tiles[PRODUCT_B].row_stride};
    if (type_is_real(p.type) && p.a.columns > 1)
        return (p.type == PLD_F32 ? run_batch<float> : run_batch<double>)(p, batch, stream);
    with_number(p.type, [&](auto zero) {
        launcher(batch_plainly<decltype(zero)>, unsigned(divide_up(tile_elements(tiles), THREADS)),
                 THREADS, 0, stream)(p, batch);
    });
    return launch_status();
}

void product_cuda_stop(void) { handles.close_all(); }
