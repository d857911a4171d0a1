/* What pld_load and pld_save need beyond the public interface. */
#ifndef ARRAY_FILES_H
#define ARRAY_FILES_H

#include "runtime/error.h"

#include <pleiad/array.h>
#include <stdbool.h>

/* An array that carries a failure, and a future that has failed. The message starts with `call`. */
pld_array array_failure(const char *call, pld_status status, const char *format, ...)
    PRINTF_LIKE(3);
pld_future future_failure(const char *call, pld_status status, const char *format, ...)
    PRINTF_LIKE(3);

/* Calls `step` on a callback thread once `future` and `also` (if not NULL) are ready, with the
 * status of `future`. Unlike pld_then, this tells nobody of a failure: the result keeps that
 * cause. Otherwise it has what `step` returns, with the message that `step` gave error_set. `step`
 * is called exactly once, at once if the runtime is not running. */
pld_future future_after(const char *call, pld_future future, const pld_future *also,
                        pld_status (*step)(pld_status, void *), void *argument);

/* Waits until the future is ready, and tells nobody of a failure. */
void future_settle(pld_future future);

/* What pld_check returns, but tells nobody. */
pld_status array_status(pld_array array);

bool array_is_sparse(pld_array array);

/* Reads a sparse matrix as CSR. A transposed view, whose layout is PLD_COLUMN_MAJOR, gives the CSR
 * of the matrix beneath it. There are pld_size(pld_values(sparse)) entries. */
pld_future sparse_read_async(int64_t *row_starts, int64_t *column_indices, void *values,
                             pld_array sparse);

#endif
