/* What the library's threads must not inherit from the program's.
 *
 * Under OMP_PROC_BIND, OMP_PLACES or GOMP_CPU_AFFINITY, OpenMP binds the program's first thread to
 * one core, and later binds every other thread that opens a parallel region to that same core. */
#ifndef BASE_THREADS_H
#define BASE_THREADS_H

#include <stdbool.h>

/* Calls the function on a new thread and waits for it, or returns false if none can be made. The
 * thread has all of the process's cores and the default floating-point modes, and threads that it
 * makes inherit them. It may change its affinity and its CUDA device. */
bool thread_try_apart(void (*function)(void *), void *argument);

/* The same, or failing that on this thread. */
void thread_run_apart(void (*function)(void *), void *argument);

/* Gives a new thread the same: the cores that the runtime's start had, and the default modes. */
void threads_note_cores(void);
void thread_prepare(void);

/* Before this thread's first parallel region, and before one with a larger team: lets a team of so
 * many threads run on all of this thread's cores, wherever OpenMP would bind it. */
void team_unbind(int threads);

/* Whether a kernel can run on this thread, which is the program's, and leave no trace: its stack
 * has room, and a parallel region would not bind it. */
bool thread_may_run_kernels(void);

#endif
