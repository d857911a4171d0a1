/* What happens if the program exits while the runtime runs: files that are being saved are
 * finished, running tasks are waited for, and other work is left undone. */
#ifndef LIFECYCLE_PROCESS_EXIT_H
#define LIFECYCLE_PROCESS_EXIT_H

#include "future/loans.h"

/* After a start, so that its handler runs before those of CUDA and MPI; and before a stop. */
void exit_guard(bool is_on);

/* Names the function that waits for the saves. */
void exit_finish_with(void (*finish)(void));

/* For that function: releases the arrays that the saves wait for, as pld_shutdown would. Another
 * thread may still be writing to an array that it has acquired, so those are left alone. */
void exit_release(struct holdup awaited);

#endif
