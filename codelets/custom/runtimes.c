#include "codelets/custom/runtimes.h"

#include <pleiad/task.h>
#include <pthread.h>

#ifdef HAVE_CUDA
#include <cuda_runtime_api.h>
#endif

static pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
static struct pld_internal_runtime *listed;

void pld_internal_list_runtime(struct pld_internal_runtime *runtime, bool is_loaded) {
    pthread_rwlock_wrlock(&lock);
    struct pld_internal_runtime **place = &listed;
    while (*place && *place != runtime) place = &(*place)->pld_next;
    if (*place) *place = runtime->pld_next;
    if (is_loaded) runtime->pld_next = listed, listed = runtime;
    pthread_rwlock_unlock(&lock);
}

#ifdef HAVE_CUDA
int runtimes_take_error(void) {
    cudaError_t error = cudaGetLastError();
    pthread_rwlock_rdlock(&lock);
    for (const struct pld_internal_runtime *each = listed; each; each = each->pld_next) {
        /* The files of one program or library follow one another, and share their runtime. */
        if (each->pld_next && each->pld_next->pld_take_error == each->pld_take_error) continue;
        const cudaError_t own = ((cudaError_t(*)(void))each->pld_take_error)();
        if (!error) error = own;
    }
    pthread_rwlock_unlock(&lock);
    return (int)error;
}
#endif
