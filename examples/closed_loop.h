/* A telescope with adaptive optics, for closed_loop.c and the benchmark.
 *
 * Light crosses a screen of turbulence, and a mirror whose shape is a sum of cosines. A square grid
 * of lenslets then makes a spot each, which moves with the slope of the wavefront there. A camera
 * counts their photons, and a control matrix turns the spots' centroids into commands for the
 * mirror. */
#ifndef EXAMPLES_CLOSED_LOOP_H
#define EXAMPLES_CLOSED_LOOP_H

#include <pleiad.h>

#include <math.h>

#define LOOP_PI 3.14159265358979323846
#define LOOP_GAIN 0.5
#define PHOTONS 2000.0 /* in a spot, on average */

/* A lenslet's side in samples of the wavefront, and a spot's in pixels. */
#define LENSLET 32
#define SPOT 64

struct telescope {
    int64_t grid, modes; /* lenslets and cosines along a side */
    pld_array screen, cosines, control, weights;
    pld_array commands, seed;
    pld_array half_mirror, residual, phases, pupils, fields, spots, means, counts, moments, slopes;
};

static inline pld_array loop_matrix(int64_t rows, int64_t columns) {
    return pld_matrix(PLD_F32, rows, columns, PLD_ROW_MAJOR);
}

/* A square of this side for each lenslet. */
static inline pld_array loop_squares(pld_type type, int64_t grid, int64_t side) {
    return pld_tensor(type, 4, (int64_t[]){grid, grid, side, side}, PLD_ROW_MAJOR);
}

/* Kolmogorov's law, for a half spectrum. */
PLD_FUNCTION(turbulence, float, (float, i, float, j, float, side), {
    const float down = fminf(i, side - i);
    return i + j > 0 ? powf(down * down + j * j, -11.0F / 12) : 0;
})

/* White noise is filtered, and scaled to a strength at which spots move by a pixel or two. */
static inline void make_screen(const struct telescope *t) {
    const int64_t side = pld_extent(t->screen, 0);
    const pld_array spectrum = pld_matrix(PLD_C64, side, side / 2 + 1, PLD_ROW_MAJOR);
    const pld_array filter = pld_like_as(spectrum, PLD_F32), scale = pld_scalar(PLD_F32);
    pld_random_normal(t->screen, 1);
    pld_fft(spectrum, PLD_FORWARD, PLD_AXIS(0) | PLD_AXIS(1), t->screen);
    pld_map(filter, &turbulence, pld_index(0), pld_index(1), pld_int(side));
    pld_multiply(spectrum, spectrum, filter);
    pld_fft(t->screen, PLD_INVERSE, PLD_AXIS(0) | PLD_AXIS(1), spectrum);
    pld_nrm2(scale, pld_flat(t->screen));
    pld_divide(scale, pld_real(0.6 * pow((double)t->grid, 5.0 / 6) * (double)side), scale);
    pld_scal(t->screen, scale);
    pld_free(spectrum), pld_free(filter), pld_free(scale);
}

PLD_FUNCTION(cosine, float, (double, mode, double, at, double, side),
             { return (float)cos(LOOP_PI * mode * (at + 0.5) / side); })

/* How far a mode moves a spot, in pixels: down for an even `slope`, and across for an odd one. */
PLD_FUNCTION(response, float, (int32_t, mode, int32_t, slope, int32_t, modes, int32_t, grid), {
    const int32_t i = mode / modes, j = mode % modes, row = slope / 2 / grid,
                  column = slope / 2 % grid;
    const double u = LOOP_PI * i / grid, v = LOOP_PI * j / grid, down = u * (row + 0.5),
                 across = v * (column + 0.5);
    const double gradient = slope % 2 ? -v * cos(down) * sin(across) : -u * sin(down) * cos(across);
    return (float)(gradient / LENSLET * SPOT / (2 * LOOP_PI));
})

/* The control matrix undoes the modes' responses. No spot moves with the flat mode, and the cutoff
 * keeps that out. */
static inline void make_control(const struct telescope *t) {
    const pld_array responses = pld_like(t->control);
    pld_map(responses, &response, pld_index(0), pld_index(1), pld_int(t->modes), pld_int(t->grid));
    pld_pseudoinverse(t->control, pld_transposed(responses), 1e-3);
    pld_free(responses);
}

/* A pixel's weight in a spot's total, and in its two moments. The spot lies around pixel (0, 0). */
PLD_FUNCTION(pixel_weight, float, (int32_t, pixel, int32_t, moment), {
    const int32_t at = moment == 1 ? pixel / SPOT : pixel % SPOT;
    return (float)(moment == 0 ? 1 : at == SPOT / 2 ? 0 : at < SPOT / 2 ? at : at - SPOT);
})

static inline struct telescope telescope_new(int64_t grid) {
    const int64_t side = grid * LENSLET, modes = grid / 2, lenslets = grid * grid;
    const struct telescope t = {grid,
                                modes,
                                .screen = loop_matrix(side, side),
                                .cosines = loop_matrix(modes, side),
                                .control = loop_matrix(modes * modes, 2 * lenslets),
                                .weights = loop_matrix((int64_t)SPOT * SPOT, 3),
                                .commands = loop_matrix(modes, modes),
                                .seed = pld_scalar(PLD_I64),
                                .half_mirror = loop_matrix(modes, side),
                                .residual = loop_matrix(side, side),
                                .phases = loop_squares(PLD_C64, grid, LENSLET),
                                .pupils = loop_squares(PLD_C64, grid, LENSLET),
                                .fields = loop_squares(PLD_C64, grid, SPOT),
                                .spots = loop_squares(PLD_C64, grid, SPOT),
                                .means = loop_squares(PLD_F32, grid, SPOT),
                                .counts = loop_squares(PLD_F32, grid, SPOT),
                                .moments = loop_matrix(lenslets, 3),
                                .slopes = loop_matrix(lenslets, 2)};
    make_screen(&t);
    make_control(&t);
    pld_map(t.cosines, &cosine, pld_index(0), pld_index(1), pld_int(side));
    pld_map(t.weights, &pixel_weight, pld_index(0), pld_index(1));
    return t;
}

/* A spot's squares add up to SPOT^2 LENSLET^2. */
PLD_FUNCTION(brightness, float, (float, real, float, imaginary), {
    return (real * real + imaginary * imaginary) *
           (float)(PHOTONS / SPOT / SPOT / LENSLET / LENSLET);
})

static inline void telescope_frame(const struct telescope *t) {
    const pld_array one = pld_int(1), zero = pld_int(0);
    /* What the mirror leaves of the turbulence. */
    pld_gemm(t->half_mirror, one, t->commands, t->cosines, zero);
    pld_copy(t->residual, t->screen);
    pld_gemm(t->residual, pld_int(-1), pld_transposed(t->cosines), t->half_mirror, one);

    /* The light behind each lenslet, in a corner of a square of zeros, and its transform. */
    const pld_array by_lenslet =
        pld_reshaped(t->residual, 4, (int64_t[]){t->grid, LENSLET, t->grid, LENSLET});
    pld_copy(pld_imaginary_part(t->phases), pld_permuted(by_lenslet, (int[]){0, 2, 1, 3}));
    pld_exp(t->pupils, t->phases);
    pld_copy(pld_range(pld_range(t->fields, 2, 0, LENSLET, 1), 3, 0, LENSLET, 1), t->pupils);
    pld_fft(t->spots, PLD_FORWARD, PLD_AXIS(2) | PLD_AXIS(3), t->fields);

    /* The camera. Each draw advances the seed, so a replay has new noise. */
    pld_map(t->means, &brightness, pld_real_part(t->spots), pld_imaginary_part(t->spots));
    pld_draw_poisson(t->counts, t->means, t->seed);

    /* Centroids, and the commands that move them back. */
    const int64_t lenslets = t->grid * t->grid;
    pld_gemm(t->moments, one,
             pld_reshaped(t->counts, 2, (int64_t[]){lenslets, (int64_t)SPOT * SPOT}), t->weights,
             zero);
    pld_divide(t->slopes, pld_range(t->moments, 1, 1, 3, 1), pld_range(t->moments, 1, 0, 1, 1));
    pld_gemv(pld_flat(t->commands), pld_real(LOOP_GAIN), t->control, pld_flat(t->slopes), one);
}

/* The root mean square of a wavefront, in radians. */
static inline pld_status telescope_error(double *error, pld_array wavefront) {
    const pld_array norm = pld_scalar(PLD_F64);
    pld_nrm2(norm, pld_flat(wavefront));
    const pld_status status = pld_read_real(error, norm);
    *error /= (double)pld_extent(wavefront, 0);
    pld_free(norm);
    return status;
}

#endif
