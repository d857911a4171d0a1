#include "codelets/factor/pivot_rows.h"

/* A few columns of a column-major tile stay in the cache while all pivots pass through them. */
static pld_status pivot_rows_cpu(const pld_tile *tiles, const void *argument) {
    (void)argument;
    const struct interchange all = interchange_of(tiles);
    const int64_t columns = all.part.columns, width = tile_is_by_columns(&all.part) ? 8 : 1024;
#pragma omp parallel for
    for (int64_t first = 0; first < columns; first += width)
        for (int64_t pivot = 0; pivot < all.new_top.rows; pivot++)
            interchange_rows(&all, pivot, first, least_of(columns, first + width));
    return PLD_OK;
}

const struct kernel pivot_rows_kernel = {
    .name = "interchanging rows", .cpu = pivot_rows_cpu, .cuda = IF_CUDA(pivot_rows_cuda)};
