#include "codelets/fourier/twiddle.h"

#include <math.h>
#include <omp.h>

enum { FINE = 32 };

static struct complex_128 root_at(const struct twiddle_argument *how, int64_t row, int64_t column) {
    const double angle = M_PI * twiddle_turn(how, row, column);
    return complex_of(cos(angle), sin(angle));
}

/* A sine costs many products, so each root is the product of two from far fewer. */
FOLDED void turn_row(pld_type type, const pld_tile *tile, const struct twiddle_argument *how,
                     int64_t row) {
    const int64_t own = tile->first_row + row;
    struct complex_128 fine[FINE];
    fine[0] = complex_of(1, 0);
    for (int64_t k = 1; k < least_of(FINE, tile->columns); k++) fine[k] = root_at(how, own, k);
    for (int64_t first = 0; first < tile->columns; first += FINE) {
        const struct complex_128 coarse = root_at(how, own, tile->first_column + first);
        for (int64_t k = 0; k < least_of(FINE, tile->columns - first); k++) {
            const int64_t at = row * tile->row_stride + (first + k) * tile->column_stride;
            complex_put(
                type, tile->data, at,
                complex_times(complex_at(type, tile->data, at), complex_times(coarse, fine[k])));
        }
    }
}

static pld_status twiddle_cpu(const pld_tile *tiles, const void *argument) {
#pragma omp parallel for schedule(guided) if (omp_get_max_threads() > 1)
    for (int64_t row = 0; row < tiles->rows; row++) {
        if (tiles->type == PLD_C64)
            turn_row(PLD_C64, tiles, argument, row);
        else
            turn_row(PLD_C128, tiles, argument, row);
    }
    return PLD_OK;
}

const struct kernel twiddle_kernel = {.name = "the twiddle factors",
                                      .cpu = twiddle_cpu,
                                      .cuda = IF_CUDA(twiddle_cuda),
                                      .is_recordable = true};
