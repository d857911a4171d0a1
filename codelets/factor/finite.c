#include "codelets/factor/finite.h"

#include <inttypes.h>
#include <stdio.h>

/* All ones in the exponent's bits carry into the sign's, which a loop over integers finds quickly.
 */
static bool is_finite(const void *line, pld_type type, int64_t length) {
    uint32_t of_floats = 0;
    uint64_t of_doubles = 0;
    for (int64_t i = 0; i < length && type == PLD_F32; i++)
        of_floats |= (((const uint32_t *)line)[i] & INT32_MAX) + (1U << 23);
    for (int64_t i = 0; i < length && type == PLD_F64; i++)
        of_doubles |= (((const uint64_t *)line)[i] & INT64_MAX) + (UINT64_C(1) << 52);
    return !(of_floats >> 31) && !(of_doubles >> 63);
}

static pld_status finite_cpu(const pld_tile *x, const void *argument) {
    const struct finite_argument how = *(const struct finite_argument *)argument;
    const bool by_columns = tile_is_by_columns(x);
    const int64_t length = tile_extent(x, !by_columns), step = tile_stride(x, !by_columns);
    const int64_t pitch = tile_stride(x, by_columns) * (int64_t)type_size(x->type);
    int64_t first = ALL_FINITE;
#pragma omp parallel for reduction(min : first)
    for (int64_t line = 0; line < tile_extent(x, by_columns); line++) {
        if (step == 1 && is_finite((const char *)x->data + line * pitch, x->type, length)) continue;
        for (int64_t i = 0; i < length; i++)
            first = least_of(first,
                             judge_element(x, how, by_columns ? i : line, by_columns ? line : i));
    }
    if (first != ALL_FINITE) *(int64_t *)x[1 + TILE_REPORT].data = first;
    return PLD_OK;
}

static void explain(char *text, size_t size, int64_t report, const void *argument) {
    const struct finite_argument *how = argument;
    const int64_t line = how->first_row + (report - 1) / how->order;
    if (how->part == ALL_OF_IT)
        snprintf(text, size, "a has NaN or an infinity in row %" PRId64 ", column %" PRId64, line,
                 how->first_column + (report - 1) % how->order);
    else
        snprintf(text, size, "a has NaN or an infinity in %s %" PRId64,
                 how->part == LOWER_TRIANGLE ? "row" : "column", line);
}

const struct kernel finite_kernel = {
    .name = "looking for NaN", .cpu = finite_cpu, .cuda = IF_CUDA(finite_cuda), .explain = explain};
