/* Making and questioning a pld_array outside any call. */
#ifndef ARRAY_DERIVE_H
#define ARRAY_DERIVE_H

#include "base/error.h"

#include <pleiad/array.h>

/* An array that carries a failure. The message starts with `call`. */
pld_array array_failure(const char *call, pld_status status, const char *format, ...)
    PRINTF_LIKE(3);

/* What pld_check returns, but tells nobody. */
pld_status array_status(pld_array array);

bool array_is_sparse(pld_array array);

/* Whether tiles can cut a dense view only along the slowest axis of its layout, however its array
 * is cut into bands. */
bool array_is_cut_by_lines(pld_array array);

#endif
