#include "codelets/factor/adjust.h"

#include <math.h>
#include <stdio.h>

static pld_status adjust_cpu(const pld_tile *tiles, const void *argument) {
    const struct adjust_argument how = *(const struct adjust_argument *)argument;
    const pld_tile x = tiles[ADJUST_X];
    const bool by_columns = tile_is_by_columns(&x);
    if (how.adjustment == ADJUST_NOTHING) return PLD_OK;
#pragma omp parallel for
    for (int64_t line = 0; line < (by_columns ? x.columns : x.rows); line++)
        for (int64_t i = 0; i < (by_columns ? x.rows : x.columns); i++)
            adjust_element(&x, &tiles[ADJUST_GIVEN], how, by_columns ? i : line,
                           by_columns ? line : i);
    return PLD_OK;
}

static pld_status condition_cpu(const pld_tile *tiles, const void *argument) {
    judge_condition(tiles[ADJUST_OPERANDS + TILE_REPORT].data, &tiles[ADJUST_GIVEN],
                    ((const struct adjust_argument *)argument)->limit);
    return PLD_OK;
}

static void explain_condition(char *text, size_t size, int64_t report, const void *argument) {
    const double condition = real_of(report);
    snprintf(
        text, size,
        "a is singular, or too nearly so: its estimated reciprocal condition is %.2g, which is "
        "not above %.2g; see pld_pseudoinverse",
        isnan(condition) ? 0 : 1 / condition,
        1 / ((const struct adjust_argument *)argument)->limit);
}

const struct kernel adjust_kernel = {
    .name = "adjusting", .cpu = adjust_cpu, .cuda = IF_CUDA(adjust_cuda)};

const struct kernel condition_kernel = {.name = "checking the condition",
                                        .cpu = condition_cpu,
                                        .cuda = IF_CUDA(condition_cuda),
                                        .explain = explain_condition};
