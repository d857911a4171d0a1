#include "codelets/kernel.h"

static _Thread_local const char *reason;

pld_status kernel_fail(pld_status status, const char *why) {
    reason = why;
    return status;
}

const char *kernel_take_reason(void) {
    const char *why = reason;
    reason = NULL;
    return why;
}
