/* On CPUs each weight in turn is applied to a run of a line, which vectorises. */
#include "codelets/fourier/convolve.h"

#include "codelets/common/simd.h"

#include <omp.h>

enum { RUN = 256 };

SIMD_BODY void add_terms(pld_type type, struct complex_128 weight, double *restrict real,
                         double *restrict imaginary, const void *x, int64_t first, int64_t step,
                         int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        const struct complex_128 sum = add_term(type, complex_of(real[i], imaginary[i]), weight,
                                                complex_at(type, x, first + i * step));
        real[i] = sum.real;
        if (!type_is_real(type)) imaginary[i] = sum.imaginary;
    }
}

SIMD_BODY void run_as(pld_type type, const struct convolution *c, struct line_starts starts,
                      int64_t count) {
    const int64_t *taps = c->weights.extent, step = c->x.stride[CONVOLVE_FAST],
                  out_step = c->out.stride[CONVOLVE_FAST];
    bool is_sound = c->only_repairs;
    for (int64_t i = 0; i < count && is_sound; i++)
        is_sound = is_finite_at(type, c->out.data, starts.out + i * out_step);
    if (is_sound) return;
    double real[RUN] = {0}, imaginary[RUN] = {0};
    for (int64_t a = 0; a < taps[0]; a++)
        for (int64_t b = 0; b < taps[1]; b++)
            for (int64_t k = 0; k < taps[2]; k++)
                for (int64_t l = 0; l < taps[3]; l++) {
                    const struct complex_128 weight =
                        complex_at(type, c->weights.data, box_offset(&c->weights, a, b, k, l));
                    const int64_t first = starts.x - box_offset(&c->x, a, b, k, l);
                    if (step == 1)
                        add_terms(type, weight, real, imaginary, c->x.data, first, 1, count);
                    else
                        add_terms(type, weight, real, imaginary, c->x.data, first, step, count);
                }
    for (int64_t i = 0; i < count; i++)
        if (!c->only_repairs || !is_finite_at(type, c->out.data, starts.out + i * out_step))
            complex_put(type, c->out.data, starts.out + i * out_step,
                        complex_of(real[i], imaginary[i]));
}

SIMD_BODY void run_body(pld_type type, const struct convolution *c, struct line_starts starts,
                        int64_t count) {
    switch (type) {
    case PLD_F32: run_as(PLD_F32, c, starts, count); break;
    case PLD_F64: run_as(PLD_F64, c, starts, count); break;
    case PLD_C64: run_as(PLD_C64, c, starts, count); break;
    default: run_as(PLD_C128, c, starts, count);
    }
}

SIMD_FUNCTION(run, run_body,
              (pld_type type, const struct convolution *c, struct line_starts starts,
               int64_t count),
              (type, c, starts, count))

static pld_status convolve_cpu(const pld_tile *tiles, const void *argument) {
    const struct convolution c = convolution_of(tiles, argument);
    const int64_t width = c.out.extent[CONVOLVE_FAST], across = divide_up(width, RUN),
                  count = tile_elements(tiles) / width * across;
#pragma omp parallel for schedule(guided) if (omp_get_max_threads() > 1)
    for (int64_t i = 0; i < count; i++) {
        const int64_t at = i % across * RUN;
        struct line_starts starts = line_starts_of(&c, i / across);
        starts.out += at * c.out.stride[CONVOLVE_FAST], starts.x += at * c.x.stride[CONVOLVE_FAST];
        run(tiles->type, &c, starts, least_of(RUN, width - at));
    }
    return PLD_OK;
}

const struct kernel convolve_kernel = {.name = "the convolution",
                                       .cpu = convolve_cpu,
                                       .cuda = IF_CUDA(convolve_cuda),
                                       .is_recordable = true};
