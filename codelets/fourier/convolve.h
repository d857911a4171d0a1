/* A convolution by its definition, summed in double precision. */
#ifndef CODELETS_FOURIER_CONVOLVE_H
#define CODELETS_FOURIER_CONVOLVE_H

#include "codelets/map/complex.h"

#ifdef __cplusplus
extern "C" {
#endif

/* All have one real or complex type and one number of dimensions. x has been padded, so that
 * out[i] is the sum over k of weights[k] x[i + last - k], where `last` is the greatest k. */
enum { CONVOLVE_OUT, CONVOLVE_X, CONVOLVE_WEIGHTS, CONVOLVE_OPERANDS };

struct convolve_argument {
    bool only_repairs; /* the elements of the output that are not finite */
};

extern const struct kernel convolve_kernel;

/* With the last of its axes as the last of four. */
enum { CONVOLVE_AXES = 4, CONVOLVE_FAST = CONVOLVE_AXES - 1 };

struct box {
    void *data;
    int64_t extent[CONVOLVE_AXES], stride[CONVOLVE_AXES];
};

struct convolution {
    struct box out, x, weights;
    bool only_repairs;
};

struct convolution convolution_of(const pld_tile *tiles, const struct convolve_argument *argument);

/* Where the output's line of this number begins, and where the last of x that it needs does. */
struct line_starts {
    int64_t out, x;
};

ANY_DEVICE struct line_starts line_starts_of(const struct convolution *c, int64_t line) {
    struct line_starts starts = {0, (c->weights.extent[CONVOLVE_FAST] - 1) *
                                        c->x.stride[CONVOLVE_FAST]};
    for (int axis = CONVOLVE_FAST - 1; axis >= 0; axis--) {
        const int64_t extent = c->out.extent[axis], index = line < extent ? line : line % extent;
        line = line < extent ? 0 : line / extent;
        starts.out += index * c->out.stride[axis];
        starts.x += (index + c->weights.extent[axis] - 1) * c->x.stride[axis];
    }
    return starts;
}

ANY_DEVICE int64_t box_offset(const struct box *box, int64_t a, int64_t b, int64_t c, int64_t d) {
    return a * box->stride[0] + b * box->stride[1] + c * box->stride[2] + d * box->stride[3];
}

FOLDED struct complex_128 add_term(pld_type type, struct complex_128 sum, struct complex_128 weight,
                                   struct complex_128 x) {
    const struct complex_128 term =
        type_is_real(type) ? complex_of(weight.real * x.real, 0) : complex_times(weight, x);
    return complex_of(sum.real + term.real,
                      type_is_real(type) ? 0 : sum.imaginary + term.imaginary);
}

FOLDED bool is_finite_at(pld_type type, const void *data, int64_t at) {
    const struct complex_128 x = complex_at(type, data, at);
    return isfinite(x.real) && isfinite(x.imaginary);
}

pld_status convolve_cuda(const pld_tile *tiles, const void *argument, void *stream);

#ifdef __cplusplus
}
#endif
#endif
