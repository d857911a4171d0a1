/* Dense products on a GPU: which kernel does which, and the calls of cuBLAS. */
#include "codelets/product_cuda.cuh"
#include "codelets/product_terms.h"

#include <cublas_v2.h>
#include <mutex>
#include <new>

namespace {

/* What cuBLAS's manual recommends from Hopper on. With a workspace of its own, a handle allocates
 * nothing while a CUDA graph captures it. */
constexpr size_t WORKSPACE_BYTES = 32 << 20;

/* One for each worker's stream, made at its first use. Its default mode never rounds to TF32. */
struct Handle {
    cudaStream_t stream;
    int ordinal;
    cublasHandle_t cublas;
    void *workspace;
    Handle *next;
};

std::mutex handles_lock;
Handle *handles;

void destroy(Handle *handle) {
    if (handle->cublas) cublasDestroy(handle->cublas);
    cudaFree(handle->workspace);
    delete handle;
}

cublasStatus_t equip(Handle *handle) {
    cudaGetDevice(&handle->ordinal);
    if (cudaMalloc(&handle->workspace, WORKSPACE_BYTES)) return CUBLAS_STATUS_ALLOC_FAILED;
    cublasStatus_t status = cublasCreate(&handle->cublas);
    if (!status) status = cublasSetStream(handle->cublas, handle->stream);
    if (!status) status = cublasSetWorkspace(handle->cublas, handle->workspace, WORKSPACE_BYTES);
    return status;
}

cublasStatus_t find_handle(cublasHandle_t *found, cudaStream_t stream) {
    const std::lock_guard<std::mutex> guard(handles_lock);
    Handle *handle = handles;
    while (handle && handle->stream != stream) handle = handle->next;
    if (!handle) {
        handle = new (std::nothrow) Handle{stream, 0, nullptr, nullptr, handles};
        if (!handle) return CUBLAS_STATUS_ALLOC_FAILED;
        if (const cublasStatus_t status = equip(handle)) {
            destroy(handle);
            return status;
        }
        handles = handle;
    }
    *found = handle->cublas;
    return CUBLAS_STATUS_SUCCESS;
}

template <typename T, typename Single, typename Double>
constexpr auto either(Single for_float, Double for_double) {
    if constexpr (std::is_same_v<T, float>)
        return for_float;
    else
        return for_double;
}
#define ROUTINE(name) either<T>(cublasS##name##_v2_64, cublasD##name##_v2_64)

cublasOperation_t turn_of(stored x) { return x.is_transposed ? CUBLAS_OP_T : CUBLAS_OP_N; }

template <typename T>
cublasStatus_t call(cublasHandle_t handle, const terms &t, const T *alpha, const T *beta) {
    const int64_t lda = t.a.leading, ldb = t.b.leading, ldc = t.c.leading;
    const auto turn = turn_of(t.a);
    const auto side = t.is_on_right ? CUBLAS_SIDE_RIGHT : CUBLAS_SIDE_LEFT;
    const auto fill = t.is_lower ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER;
    const auto diagonal = t.has_unit_diagonal ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT;
    const T *a = static_cast<T *>(t.a.data), *b = static_cast<T *>(t.b.data);
    T *c = static_cast<T *>(t.c.data);
    switch (t.routine) {
    case SYMM:
        return ROUTINE(symm)(handle, side, fill, t.m, t.n, alpha, a, lda, b, ldb, beta, c, ldc);
    case SYMV: return ROUTINE(symv)(handle, fill, t.m, alpha, a, lda, b, ldb, beta, c, ldc);
    case SYRK: return ROUTINE(syrk)(handle, fill, turn, t.n, t.k, alpha, a, lda, beta, c, ldc);
    case TRSM:
        return ROUTINE(trsm)(handle, side, fill, turn, diagonal, t.m, t.n, beta, a, lda, c, ldc);
    case TRSV: return ROUTINE(trsv)(handle, fill, turn, diagonal, t.m, a, lda, c, ldc);
    default:
        return ROUTINE(gemm)(handle, turn, turn_of(t.b), t.m, t.n, t.k, alpha, a, lda, b, ldb, beta,
                             c, ldc);
    }
}

/* Only gemm is trusted to leave the output unread, and only when the host knows that beta is 0. */
template <typename T> pld_status run_cublas(const product &p, T *scratch, cudaStream_t stream) {
    const terms t = terms_of(p);
    const bool on_device = p.alpha.data || p.beta.data;
    T constants[2] = {};
    if (!on_device) constants[0] = value_of<T>(p.alpha), constants[1] = value_of<T>(p.beta);
    const T *factors = on_device ? scratch : constants;

    cublasHandle_t handle = nullptr;
    cublasStatus_t status = find_handle(&handle, stream);
    if (!status) {
        if (t.routine == TRSV && !factor_is(p.beta, p.type, 1))
            launch_outer(product_without_term(p), stream);
        else if (on_device || (t.routine != GEMM && constants[1] == 0))
            launch_clearing(p, scratch, stream);
        status = cublasSetPointerMode(handle, on_device ? CUBLAS_POINTER_MODE_DEVICE
                                                        : CUBLAS_POINTER_MODE_HOST);
    }
    if (!status) status = call(handle, t, factors, factors + 1);
    const pld_status launched = launch_status();
    if (status == CUBLAS_STATUS_ALLOC_FAILED)
        return kernel_fail(PLD_E_MEMORY, "the GPU has no room for cuBLAS's workspace");
    return status ? kernel_fail(PLD_E_EXECUTION, cublasGetStatusString(status)) : launched;
}

} // namespace

pld_status product_cuda(const pld_tile *tiles, const void *argument, void *raw_stream) {
    const auto stream = static_cast<cudaStream_t>(raw_stream);
    const product p =
        product_simplified(product_of(tiles, *static_cast<const product_argument *>(argument)));
    void *scratch = tiles[PRODUCT_OPERANDS + TILE_SCRATCH].data;
    if (p.a.columns <= 1 && p.is.form != PRODUCT_SOLVE)
        launch_outer(p, stream);
    else if (p.is.form == PRODUCT_GENERAL && (p.c.columns == 1 || p.c.rows == 1))
        launch_gemv(p.c.columns == 1 ? p : product_transposed(p), scratch, stream);
    else if (p.type == PLD_F32)
        return run_cublas(p, static_cast<float *>(scratch), stream);
    else if (p.type == PLD_F64)
        return run_cublas(p, static_cast<double *>(scratch), stream);
    else
        launch_integer_product(p, stream);
    return launch_status();
}

void product_cuda_stop(void) {
    const std::lock_guard<std::mutex> guard(handles_lock);
    while (Handle *handle = handles) {
        handles = handle->next;
        cudaSetDevice(handle->ordinal);
        destroy(handle);
    }
}
