/* Giving an operation its cause; see operation.h. */
#include "base/hash.h"
#include "future/operation.h"

#include <stdio.h>
#include <string.h>

void operation_inherit(struct operation *operation, struct cause *cause) {
    struct cause *none = NULL;
    if (!cause || operation->cause) return;
    if (!atomic_compare_exchange_strong(&operation->cause, &none, cause_keep(cause)))
        cause_drop(cause);
}

static void fail(struct operation *operation, pld_status status, const char *message, bool is_copy,
                 uint64_t identity) {
    struct cause *cause = cause_new(status, message, is_copy, identity), *none = NULL;
    if (atomic_compare_exchange_strong(&operation->cause, &none, cause)) return;
    if (cause != &cause_of_no_memory) cause->told = true; /* another task was first */
    cause_drop(cause);
}

void operation_fail_as(struct operation *operation, pld_status status, const char *message,
                       uint64_t identity) {
    if (!operation->cause) fail(operation, status, message, true, identity);
}

void operation_fail_on(struct operation *operation, pld_status status, const char *kernel,
                       int device, const char *device_name, const char *why) {
    if (operation->cause) return;
    char text[ERROR_BYTES];
    snprintf(text, sizeof text, "%s: %s: %s", operation->call, kernel, why);
    const uint64_t identity = hash(HASH_START, text, strlen(text));
    snprintf(text, sizeof text, "%s: %s failed on device %d (%s): %s", operation->call, kernel,
             device, device_name, why);
    fail(operation, status, text, false, identity);
}

void operation_fail_for_values(struct operation *operation, const char *reporter, const char *why) {
    char text[ERROR_BYTES];
    const bool is_within = reporter && strcmp(reporter, operation->call) != 0;
    snprintf(text, sizeof text, "%s: %s%s%s", operation->call, is_within ? reporter : "",
             is_within ? ": " : "", why);
    if (!operation->cause) fail(operation, PLD_E_VALUE, text, false, operation->identity);
}

void operation_fail_with(struct operation *operation, pld_status status, const char *format,
                         va_list values) {
    if (operation->cause) return;
    char text[ERROR_BYTES];
    const int prefix = snprintf(text, sizeof text, "%s: ", operation->call);
    vsnprintf(text + prefix, sizeof text - (size_t)prefix, format, values);
    fail(operation, status, text, false, 0);
}

void operation_fail(struct operation *operation, pld_status status, const char *format, ...) {
    va_list values;
    va_start(values, format);
    operation_fail_with(operation, status, format, values);
    va_end(values);
}

void operation_refuse(struct operation *operation, pld_status status, const char *format, ...) {
    if (operation->refused) return;
    operation->refused = true;
    va_list values;
    va_start(values, format);
    operation_fail_with(operation, status, format, values);
    va_end(values);
}
