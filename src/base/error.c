#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char message[ERROR_BYTES];

pld_status error_set(pld_status status, const char *format, ...) {
    char text[ERROR_BYTES]; /* an argument may be the present message */
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    memcpy(message, text, strlen(text) + 1);
    return status;
}

void error_clear(void) { message[0] = '\0'; }

const char *pld_error(void) { return message; }

const char *pld_status_name(pld_status status) {
    static const char *const names[] = {"PLD_OK",          "PLD_E_ARGUMENT", "PLD_E_CONFIG",
                                        "PLD_E_DEVICE",    "PLD_E_MEMORY",   "PLD_E_TRANSFER",
                                        "PLD_E_EXECUTION", "PLD_E_VALUE",    "PLD_E_COMPILE",
                                        "PLD_E_FILE",      "PLD_E_TIMEOUT"};
    return (size_t)status < sizeof names / sizeof *names ? names[status] : "an unknown status";
}

bool all_zero(const void *reserved, size_t bytes) {
    const char *first = reserved;
    return !bytes || (!*first && memcmp(first, first + 1, bytes - 1) == 0);
}
