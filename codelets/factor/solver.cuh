/* cuSOLVER, which is large and so is loaded at first use. */
#ifndef CODELETS_FACTOR_SOLVER_CUH
#define CODELETS_FACTOR_SOLVER_CUH

#include "codelets/common/launch.cuh"

#include <cusolverDn.h>

// clang-format off
#define SOLVER_ROUTINE(X, name) X(name) X(name##_bufferSize)
#define SOLVER_CALLS(X) \
    X(Create) X(Destroy) X(SetStream) X(CreateParams) X(DestroyParams) \
    SOLVER_ROUTINE(X, Xpotrf) SOLVER_ROUTINE(X, Xgetrf) SOLVER_ROUTINE(X, Xgeqrf) \
    SOLVER_ROUTINE(X, Xsyevd) SOLVER_ROUTINE(X, Xgesvd) SOLVER_ROUTINE(X, Xgesvdp) \
    SOLVER_ROUTINE(X, Sorgqr) SOLVER_ROUTINE(X, Dorgqr) \
    SOLVER_ROUTINE(X, Sormqr) SOLVER_ROUTINE(X, Dormqr)
// clang-format on

extern struct SolverCalls {
#define MEMBER(name) decltype(&cusolverDn##name) name;
    SOLVER_CALLS(MEMBER)
#undef MEMBER
} cusolver;

struct SolverHandle {
    cusolverDnHandle_t handle;
    cusolverDnParams_t params;

    cusolverStatus_t open(cudaStream_t stream);
    void close();
};

/* One task's calls. After a failure, the later ones do nothing. */
class Solver : public SolverHandle {
  public:
    const cudaStream_t stream;
    int *info;

    /* `bytes` is what the kernel asked for as scratch. */
    Solver(const pld_tile *extras, size_t bytes, void *stream);

    /* Some of the scratch, which must have room for it. The workspaces get the rest. */
    void *take(size_t bytes);

    struct Workspace {
        void *device = nullptr, *host = nullptr;
        size_t device_bytes = 0, host_bytes = 0;
    };

    /* `ask` fills in the sizes of a workspace, and `run` uses it. Both return cuSOLVER's status. */
    template <typename Ask, typename Run> void call(Ask ask, Run run) {
        Workspace work;
        if (ok()) note(ask(work));
        if (ok()) provide(work);
        if (ok()) note(run(work));
        release(work);
    }

    bool ok() const { return !status; }
    pld_status finish() const { return status ? status : launch_status(); }

  private:
    pld_status status = PLD_OK;
    char *next, *end;

    void note(cusolverStatus_t result);
    void provide(Workspace &work);
    void release(const Workspace &work);
};

#endif
