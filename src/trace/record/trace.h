/* What the runtime tells a trace. While none is recorded, each of these tests one flag. */
#ifndef TRACE_RECORD_TRACE_H
#define TRACE_RECORD_TRACE_H

#include "codelets/common/kernel.h"
#include "device/transfer.h"

bool trace_is_on(void);

/* What only the submitting thread knows of a task. `function` is the user's function or codelet, or
 * NULL. The next five are only for a trace that is on. */
struct trace_note {
    int32_t label;
    int64_t time;
    const char *path;  /* of the label */
    const char *range; /* the task's name for NVTX */
};
struct trace_note trace_note(const char *call, const char *function);

/* The calls of a unit or a bundle, each once: "pld_add+pld_map(f)". It starts zeroed. */
enum { TRACE_NAMES_BYTES = 512 };
struct trace_names {
    char text[TRACE_NAMES_BYTES];
};
void trace_names_add(struct trace_names *names, const char *call, const char *function);

/* As a unit leaves the window: numbers it, and then lists its tiles, each by its own number. */
int32_t trace_step(const struct trace_note *note, const struct trace_names *names);
void trace_use(int32_t *tile, bool writes);

/* A bundle's name for StarPU; `fallback` once there are too many. */
const char *trace_task_name(const struct trace_note *note, const struct trace_names *names,
                            const char *fallback);

/* On its worker. `stream` is NULL on a CPU, and `kernel` if none was run. */
void trace_run_begin(int32_t step, const struct device *device, void *stream);
void trace_run_end(const struct kernel *kernel, int threads);

/* Says that this thread's next transfer moves that tile. */
void trace_moving(int32_t tile);

/* One end of a message: submitted, ready to go or to come, and over. */
struct trace_message {
    int32_t step; /* 0: not traced */
    bool is_receive;
    int64_t start;
};
struct trace_message trace_message(const char *call, int32_t *tile, int peer, int64_t tag,
                                   bool is_receive);
void trace_message_begin(struct trace_message *message);
void trace_message_end(const struct trace_message *message, int64_t bytes);

/* An NVTX range on this thread, whether or not a trace is recorded. */
void trace_range_begin(const char *name);
void trace_range_end(void);

/* For tracing.c: once the log is open and the workers run; and before and after StarPU stops. */
void trace_start(void);
void trace_stop(void);
void trace_free(void);

#endif
