#include "runtime/trace.h"

const char *trace_task_name(const char *call, const char *function) {
    (void)function;
    return call;
}

void trace_range_begin(const char *name) { (void)name; }
void trace_range_end(void) {}
