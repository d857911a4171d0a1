/* Runs a bundle's units on a GPU. Independent ones go side by side, and a sequence that has come
 * before is launched as one CUDA graph. */
#ifndef TASK_WINDOW_BUNDLE_GPU_H
#define TASK_WINDOW_BUNDLE_GPU_H

#include "task/task_run.h"

/* All of it is over when the site's stream has reached this point. */
void bundle_run_on_gpu(struct bundle *bundle, const struct site *site);

#endif
