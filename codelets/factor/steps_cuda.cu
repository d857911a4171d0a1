/* The steps around a factorisation on a GPU: adjust.h, finite.h and pivot_rows.h. */
#include "codelets/common/launch.cuh"
#include "codelets/factor/adjust.h"
#include "codelets/factor/finite.h"
#include "codelets/factor/pivot_rows.h"

namespace {

constexpr int THREADS = 256, EACH = 8, MOST_LINES = 65535;

/* A block takes a stretch of a line, or of several if there are more than a grid has room for. */
dim3 grid_for(const pld_tile &x) {
    const bool by_columns = tile_is_by_columns(&x);
    return {unsigned(divide_up(tile_extent(&x, !by_columns), THREADS * EACH)),
            unsigned(least_of(tile_extent(&x, by_columns), MOST_LINES))};
}

template <typename Visit> __device__ void for_own_elements(const pld_tile &x, Visit visit) {
    const bool by_columns = tile_is_by_columns(&x);
    const int64_t lines = by_columns ? x.columns : x.rows, length = by_columns ? x.rows : x.columns;
    for (int64_t line = blockIdx.y; line < lines; line += gridDim.y)
#pragma unroll
        for (int k = 0; k < EACH; k++) {
            const int64_t i = (int64_t{blockIdx.x} * EACH + k) * THREADS + threadIdx.x;
            if (i < length) visit(by_columns ? i : line, by_columns ? line : i);
        }
}

__global__ void __launch_bounds__(THREADS)
    adjust(const pld_tile x, const pld_tile given, const adjust_argument how) {
    for_own_elements(x, [&](int64_t i, int64_t j) { adjust_element(&x, &given, how, i, j); });
}

__global__ void judge(int64_t *report, const pld_tile given, double limit) {
    judge_condition(report, &given, limit);
}

/* The ticket holds how far the least report is below ALL_FINITE. */
__global__ void __launch_bounds__(THREADS)
    search(long long *ticket, const pld_tile x, const finite_argument how) {
    int64_t first = ALL_FINITE;
    for_own_elements(
        x, [&](int64_t i, int64_t j) { first = least_of(first, judge_element(&x, how, i, j)); });
    if (first != ALL_FINITE) atomicMax(ticket, ALL_FINITE - first);
}

__global__ void report_found(int64_t *report, long long *ticket) {
    if (*ticket) *report = ALL_FINITE - *ticket;
    *ticket = 0;
}

__global__ void __launch_bounds__(THREADS) interchange_all(const interchange all) {
    for_own_elements(all.new_top,
                     [&](int64_t pivot, int64_t j) { interchange_rows(&all, pivot, j, j + 1); });
}

} // namespace

pld_status adjust_cuda(const pld_tile *tiles, const void *argument, void *stream) {
    const auto &how = *static_cast<const adjust_argument *>(argument);
    if (how.adjustment != ADJUST_NOTHING)
        launcher(adjust, grid_for(*tiles), THREADS, 0, stream)(*tiles, tiles[ADJUST_GIVEN], how);
    return launch_status();
}

pld_status condition_cuda(const pld_tile *tiles, const void *argument, void *stream) {
    launcher(judge, 1, 1, 0,
             stream)(static_cast<int64_t *>(tiles[ADJUST_OPERANDS + TILE_REPORT].data),
                     tiles[ADJUST_GIVEN], static_cast<const adjust_argument *>(argument)->limit);
    return launch_status();
}

pld_status finite_cuda(const pld_tile *tiles, const void *argument, void *stream) {
    auto *ticket = static_cast<long long *>(tiles[1 + TILE_TICKET].data);
    launcher(search, grid_for(*tiles), THREADS, 0,
             stream)(ticket, *tiles, *static_cast<const finite_argument *>(argument));
    launcher(report_found, 1, 1, 0, stream)(static_cast<int64_t *>(tiles[1 + TILE_REPORT].data),
                                            ticket);
    return launch_status();
}

pld_status pivot_rows_cuda(const pld_tile *tiles, const void *, void *stream) {
    launcher(interchange_all, grid_for(tiles[PIVOT_NEW_TOP]), THREADS, 0,
             stream)(interchange_of(tiles));
    return launch_status();
}
