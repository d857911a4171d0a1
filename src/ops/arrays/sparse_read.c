#include "ops/arrays/sparse_read.h"

#include "array/sparsity.h"
#include "base/state.h"
#include "call/local.h"
#include "device/pages.h"
#include "patterns/host.h"
#include "patterns/map.h"

#include <stdlib.h>

pld_future sparse_read_async(int64_t *row_starts, int64_t *column_indices, void *values,
                             pld_array sparse) {
    struct call call = call_begin("pld_save");
    const struct view view = call_input(&call, "the array", sparse);
    if (call_ok(&call)) {
        const struct sparsity *sparsity = view.array->sparsity;
        const struct view stored = view_of_vector(view.array),
                          starts = view_of_vector(sparsity->starts);
        const struct view columns = view_of_vector(sparsity->columns);
        row_starts[sparsity->starts->lines] = view_size(&stored);
        host_read(&call, row_starts, &starts);
        host_read(&call, values, &stored);
        call.device = device_host_of(0);
        const struct view wide = map_snapshot(&call, &columns, PLD_I64, NULL);
        host_read(&call, column_indices, &wide);
    }
    return call_end(&call);
}

void sparse_learn_starts(pld_array array) {
    const struct view given = view_of(array);
    runtime_lock();
    struct array *sparse = table_find(given.slot, given.generation);
    const bool is_needed = sparse && sparse->sparsity && !sparse->sparsity->row_starts;
    runtime_unlock();
    if (!is_needed) return;

    struct call call = call_begin("pld_distribute");
    const struct view starts = view_of_vector(sparse->sparsity->starts);
    const size_t bytes = (size_t)view_bytes(&starts) + sizeof(int64_t);
    int64_t *all = pages_are_within_limit(bytes) ? malloc(bytes) : NULL;
    if (!all)
        operation_refuse(call.operation, PLD_E_MEMORY,
                         "the host has no room for the starts of all rows");
    local_agree(&call);
    if (all) all[view_size(&starts)] = sparse->lines;
    host_read(&call, all, &starts);
    if (pld_wait(call_end(&call)))
        free(all);
    else
        sparse->sparsity->row_starts = all;
}
