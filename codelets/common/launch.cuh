/* What the CUDA kernels' launchers share. */
#ifndef CODELETS_COMMON_LAUNCH_CUH
#define CODELETS_COMMON_LAUNCH_CUH

#include "codelets/common/gpu_traits.h"
#include "codelets/common/kernel.h"
#include "codelets/common/launch.h"

#include <cuda_runtime.h>

/* A launcher ends with `return launch_status()`, or passes the error of a library's call. */
static inline pld_status launch_status(cudaError_t error = cudaSuccess) {
    const cudaError_t last = cudaGetLastError();
    if (error == cudaSuccess) error = last;
    return error == cudaSuccess ? PLD_OK : kernel_fail(PLD_E_EXECUTION, cudaGetErrorString(error));
}

/* launcher(kernel, blocks, threads, bytes, stream)(...) is a launch that can be recorded. */
template <typename... Parameters>
static auto launcher(void (*kernel)(Parameters...), dim3 blocks, dim3 threads, size_t shared_bytes,
                     void *stream) {
    return [=](Parameters... arguments) {
        void *addresses[] = {&arguments...};
        launch_kernel(reinterpret_cast<const void *>(kernel), blocks, threads, addresses,
                      shared_bytes, stream);
    };
}

/* For __launch_bounds__, which must not ask for more threads than a multiprocessor holds. */
constexpr int blocks_that_fit([[maybe_unused]] int threads, int wanted) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ == 750
    return threads * wanted > 1024 ? 1024 / threads : wanted;
#else
    return wanted;
#endif
}

/* Calls `function` with a zero of the C type that `type` names. See WITH_TYPE. */
template <typename Function> static auto with_type(pld_type type, Function function) {
#define TYPE_ROW(NAME, T, ...) \
    if (type == NAME) return function(T{});
    ELEMENT_TYPES(TYPE_ROW, )
#undef TYPE_ROW
    abort();
}

#endif
