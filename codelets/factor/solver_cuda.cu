#include "codelets/factor/solver.cuh"

#include "codelets/common/stream_handles.cuh"
#include "codelets/common/toolkit.h"
#include "codelets/factor/factor.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

SolverCalls cusolver;

namespace {

constexpr size_t ALIGNMENT = 256;

StreamHandles<SolverHandle, cusolverStatus_t, CUSOLVER_STATUS_ALLOC_FAILED> handles;

pld_status load() {
    static std::mutex lock;
    static bool is_loaded;
    static thread_local char why[256];
    const std::lock_guard<std::mutex> guard(lock);
    if (is_loaded) return PLD_OK;
    void *library = toolkit_open("libcusolver.so", CUSOLVER_VER_MAJOR);
#define FIND(name)     \
    &&(cusolver.name = \
           reinterpret_cast<decltype(cusolver.name)>(dlsym(library, "cusolverDn" #name)))
    is_loaded = library SOLVER_CALLS(FIND);
#undef FIND
    if (is_loaded) return PLD_OK;
    snprintf(why, sizeof why, "cuSOLVER cannot be loaded: %s", dlerror());
    return kernel_fail(PLD_E_CONFIG, why);
}

} // namespace

cusolverStatus_t SolverHandle::open(cudaStream_t stream) {
    cusolverStatus_t status = cusolver.Create(&handle);
    if (!status) status = cusolver.SetStream(handle, stream);
    if (!status) status = cusolver.CreateParams(&params);
    return status;
}

void SolverHandle::close() {
    if (params) cusolver.DestroyParams(params);
    if (handle) cusolver.Destroy(handle);
}

Solver::Solver(const pld_tile *extras, size_t bytes, void *untyped_stream)
    : SolverHandle{}, stream(static_cast<cudaStream_t>(untyped_stream)), status(load()),
      next(static_cast<char *>(extras[TILE_SCRATCH].data)),
      end(next + most_of(int64_t(bytes), KERNEL_CHEAP_SCRATCH)) {
    info = static_cast<int *>(take(sizeof *info));
    if (ok()) note(handles.find(this, stream));
}

void *Solver::take(size_t bytes) {
    char *taken = next;
    next += (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    return taken;
}

void Solver::note(cusolverStatus_t result) {
    static thread_local char why[64];
    if (!result) return;
    cudaGetLastError();
    snprintf(why, sizeof why, "cuSOLVER gave the error %d", int(result));
    status = result == CUSOLVER_STATUS_ALLOC_FAILED
                 ? kernel_fail(PLD_E_MEMORY, "the GPU has no room for cuSOLVER")
                 : kernel_fail(PLD_E_EXECUTION, why);
}

/* Another version of cuSOLVER may want more than the scratch has, or memory of the host's. */
void Solver::provide(Workspace &work) {
    if (int64_t(work.device_bytes) <= end - next)
        work.device = next;
    else if (cudaMallocAsync(&work.device, work.device_bytes, stream))
        work.device = nullptr;
    if (work.host_bytes) work.host = malloc(work.host_bytes);
    if (!work.device || (work.host_bytes && !work.host)) note(CUSOLVER_STATUS_ALLOC_FAILED);
}

void Solver::release(const Workspace &work) {
    if (work.device && work.device != next) cudaFreeAsync(work.device, stream);
    if (work.host) cudaStreamSynchronize(stream);
    free(work.host);
}

void solver_stop(void) { handles.close_all(); }
