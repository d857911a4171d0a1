/* The CUDA runtimes that a codelet may have used: the library's, and those of pleiad/task.h. */
#ifndef CODELETS_CUSTOM_RUNTIMES_H
#define CODELETS_CUSTOM_RUNTIMES_H

/* Clears this thread's pending error in each, and returns one of them, or 0. Only with CUDA. */
int runtimes_take_error(void);

#endif
