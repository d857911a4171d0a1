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

/* Calls `function` with a zero of the C type that `type` names. See WITH_TYPE. */
template <typename Function> static auto with_type(pld_type type, Function function) {
#define TYPE_ROW(NAME, T, ...) \
    if (type == NAME) return function(T{});
    ELEMENT_TYPES(TYPE_ROW, )
#undef TYPE_ROW
    abort();
}

#endif
