/* Traces: the names of tasks, and their NVTX ranges. */
#ifndef RUNTIME_TRACE_H
#define RUNTIME_TRACE_H

/* At submission, on the submitting thread: what a trace calls the task. `function` is the user's
 * function or codelet, or NULL. The name lasts until the runtime stops. */
const char *trace_task_name(const char *call, const char *function);

/* Around a GPU task's launches, on its worker. */
void trace_range_begin(const char *name);
void trace_range_end(void);

#endif
