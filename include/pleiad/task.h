/* The user's own codelets: CPU and CUDA functions that run as tasks among the built-in ones. */
#ifndef PLEIAD_TASK_H
#define PLEIAD_TASK_H

#include <pleiad/array.h>
#include <pleiad/tile.h>

#ifdef __cplusplus
extern "C" {
#endif

/* With only one of the two functions, it runs only on that kind of device. They get a tile for each
 * operand, may run on several threads at once, and must call nothing of the library but pld_fail. A
 * status other than PLD_OK becomes the future's, and marks what the task writes. */
typedef struct {
    const char *name; /* for messages and traces */
    pld_status (*cpu)(const pld_tile *tiles, const void *argument);
    /* `stream` is a cudaStream_t. `tiles` and `argument` are host memory, valid during the call. */
    pld_status (*cuda)(const pld_tile *tiles, const void *argument, void *stream);
    bool capturable;          /* `cuda` only launches on its stream, so a CUDA graph may hold it */
    double flops_per_element; /* for the scheduler; 0: bound by memory */
    /* If not 0, a task gets one more tile, after the others: so many rows of one byte each, with no
     * type, uninitialised and aligned to 256 bytes. */
    int64_t scratch_bytes;
    int64_t reserved[7]; /* must be zero */
} pld_codelet;

typedef struct {
    pld_array array;
    pld_access access;   /* PLD_WRITE promises to write every element, and to read none before */
    bool whole;          /* every task sees all of it; otherwise one task runs for each piece */
    int64_t reserved[4]; /* must be zero */
} pld_operand;

/* Runs a codelet on up to 16 operands. The codelet, its name and the argument's bytes are copied.
 *
 * Operands that are not whole broadcast to one shape and are cut into the same pieces. A piece of a
 * PLD_OVERLAP array that is read has a halo: indices reach `radius` past its ends, but not past the
 * operand's, and find the values from before the call.
 *
 * A whole operand is read or accumulated into, unless all are whole. PLD_ACCUMULATE needs a
 * PLD_COPY distribution with `combine`: each task adds into a private copy that starts as the
 * identity. An operand that is read is copied first if it overlaps one that is written. */
pld_future pld_task(const pld_codelet *codelet, int count, const pld_operand *operands,
                    const void *argument, size_t argument_bytes);

/* For a codelet or a callback: `return pld_fail(PLD_E_VALUE, "pivot %d is 0", k);` puts that in the
 * future's message. */
#ifdef __GNUC__
__attribute__((format(printf, 2, 3)))
#endif
pld_status
pld_fail(pld_status status, const char *format, ...);

/* Of the tasks that are ready, those of a higher priority go first. Sets that of this thread's
 * later calls, and returns the previous one. It starts at 0. */
int pld_use_priority(int priority);

/* Later work on the array or view starts only once the future is ready. If that fails, the elements
 * are marked with its cause. */
pld_future pld_after(pld_array array, pld_future future);

/* ---- Internal. By default nvcc gives each program and library a CUDA runtime of its own, which
 * alone knows of a launch that failed. So each CUDA file lists its runtime while it is loaded. */

struct pld_internal_runtime {
    void (*pld_take_error)(void); /* its cudaGetLastError */
    struct pld_internal_runtime *pld_next;
};
void pld_internal_list_runtime(struct pld_internal_runtime *runtime, bool is_loaded);

#ifdef __CUDACC__
/* Weak, for a file that is linked without the library. */
__attribute__((weak)) void pld_internal_list_runtime(struct pld_internal_runtime *, bool);
static struct pld_internal_runtime pld_internal_own_runtime;

__attribute__((constructor)) static void pld_internal_on_load(void) {
    pld_internal_own_runtime.pld_take_error = reinterpret_cast<void (*)(void)>(cudaGetLastError);
    if (pld_internal_list_runtime) pld_internal_list_runtime(&pld_internal_own_runtime, true);
}
__attribute__((destructor)) static void pld_internal_on_unload(void) {
    if (pld_internal_list_runtime) pld_internal_list_runtime(&pld_internal_own_runtime, false);
}
#endif

#ifdef __cplusplus
}
#endif

#endif
