/* This thread's message, which pld_error returns. */
#ifndef RUNTIME_ERROR_H
#define RUNTIME_ERROR_H

#include <pleiad/status.h>

#define PRINTF_LIKE(at) __attribute__((format(printf, at, (at) + 1)))

enum { ERROR_BYTES = 1024 };

/* Sets the message and returns `status`. */
pld_status error_set(pld_status status, const char *format, ...) PRINTF_LIKE(2);

#endif
