/* The task graph of a tiled Cholesky factorisation. The blocks that each task names order them. */
#ifndef EXAMPLES_CHOLESKY_TASKS_H
#define EXAMPLES_CHOLESKY_TASKS_H

#include "cholesky_kernels.h"

struct tiled {
    pld_array matrix;
    int64_t order, side;
};

static pld_operand tile_of(const struct tiled *a, int64_t row, int64_t column, pld_access access) {
    const int64_t rows = a->order - row < a->side ? a->order - row : a->side;
    const int64_t columns = a->order - column < a->side ? a->order - column : a->side;
    const pld_array block = pld_block(a->matrix, row, row + rows, column, column + columns);
    return (pld_operand){.array = block, .access = access, .whole = true};
}

/* Replaces the lower triangle by its factor. The column that is needed soonest goes first. */
static void submit_cholesky(const struct tiled *a) {
    const double side = (double)a->side;
    const pld_codelet factor = {"potrf", .cpu = potrf, .flops_per_element = side / 3};
    const pld_codelet solve = {"trsm", trsm, ON_GPUS(trsm), .flops_per_element = side};
    const pld_codelet square = {"syrk", syrk, ON_GPUS(syrk), .flops_per_element = side};
    const pld_codelet update = {"gemm", gemm, ON_GPUS(gemm), .flops_per_element = 2 * side};
    const int before = pld_use_priority(0);
    for (int64_t k = 0; k < a->order; k += a->side) {
        pld_use_priority((int)(a->order - k));
        pld_task(&factor, 1, (pld_operand[]){tile_of(a, k, k, PLD_READ_WRITE)}, &(int){(int)k},
                 sizeof(int));
        for (int64_t i = k + a->side; i < a->order; i += a->side) {
            const pld_operand tiles[] = {tile_of(a, i, k, PLD_READ_WRITE),
                                         tile_of(a, k, k, PLD_READ)};
            pld_task(&solve, 2, tiles, NULL, 0);
        }
        for (int64_t j = k + a->side; j < a->order; j += a->side) {
            pld_use_priority((int)(a->order - j));
            for (int64_t i = j; i < a->order; i += a->side) {
                const pld_operand tiles[] = {tile_of(a, i, j, PLD_READ_WRITE),
                                             tile_of(a, i, k, PLD_READ),
                                             tile_of(a, j, k, PLD_READ)};
                pld_task(i == j ? &square : &update, i == j ? 2 : 3, tiles, NULL, 0);
            }
        }
    }
    pld_use_priority(before);
}

#endif
