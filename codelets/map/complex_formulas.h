/* What the complex kernel computes for one element, on any device. */
#ifndef CODELETS_MAP_COMPLEX_FORMULAS_H
#define CODELETS_MAP_COMPLEX_FORMULAS_H

#include "codelets/map/complex.h"

#include <float.h>
#include <math.h>

/* A real factor scales each part, so that its missing 0 meets no infinity. */
FOLDED struct complex_128 complex_product(struct complex_128 x, bool is_x_real,
                                          struct complex_128 y, bool is_y_real) {
    if (is_x_real && is_y_real) return complex_of(x.real * y.real, 0);
    if (is_x_real) return complex_of(x.real * y.real, x.real * y.imaginary);
    return is_y_real ? complex_of(x.real * y.real, x.imaginary * y.real) : complex_times(x, y);
}

/* By Smith's method, which squares nothing. Halving first keeps its sums from overflowing. */
FOLDED struct complex_128 complex_quotient(struct complex_128 x, struct complex_128 y) {
    if (y.imaginary == 0) return complex_of(x.real / y.real, x.imaginary / y.real);
    if (fmax(fmax(fabs(x.real), fabs(x.imaginary)), fmax(fabs(y.real), fabs(y.imaginary))) >
        DBL_MAX / 2)
        x = complex_of(x.real / 2, x.imaginary / 2), y = complex_of(y.real / 2, y.imaginary / 2);
    if (fabs(y.real) < fabs(y.imaginary))
        x = complex_of(x.imaginary, -x.real), y = complex_of(y.imaginary, -y.real);
    const double ratio = y.imaginary / y.real, scale = y.real + y.imaginary * ratio;
    return complex_of((x.real + x.imaginary * ratio) / scale,
                      (x.imaginary - x.real * ratio) / scale);
}

/* The root whose real part is not negative, as C's csqrt. */
ANY_DEVICE struct complex_128 complex_root(struct complex_128 x) {
    if (isinf(x.imaginary)) return complex_of(INFINITY, x.imaginary);
    if (x.real == 0 && x.imaginary == 0) return complex_of(0, x.imaginary);
    const double size = fmax(fabs(x.real), fabs(x.imaginary));
    const double scale = size > 0x1p1000 ? 0x1p-2 : size < 0x1p-1000 ? 0x1p54 : 1;
    const double real = fabs(x.real) * scale * scale;
    const double larger = sqrt((real + hypot(real, x.imaginary * scale * scale)) / 2) / scale;
    const double smaller = fabs(x.imaginary) / larger / 2;
    return x.real < 0 ? complex_of(smaller, copysign(larger, x.imaginary))
                      : complex_of(larger, copysign(smaller, x.imaginary));
}

/* A part may be finite although the modulus is not. */
ANY_DEVICE struct complex_128 complex_exponential(struct complex_128 x) {
    if (x.imaginary == 0) return complex_of(exp(x.real), x.imaginary);
    if (x.real == -INFINITY && !isfinite(x.imaginary)) return complex_of(0, 0);
    const bool is_large = x.real > 700;
    const double modulus = exp(is_large ? x.real / 2 : x.real), again = is_large ? modulus : 1;
    return complex_of(modulus * cos(x.imaginary) * again, modulus * sin(x.imaginary) * again);
}

FOLDED bool complex_is_costly(enum elementwise operation) {
    return operation == ELEMENTWISE_divide || operation == ELEMENTWISE_sqrt ||
           operation == ELEMENTWISE_exp || operation == ELEMENTWISE_abs;
}

FOLDED struct complex_128 complex_costly(enum elementwise operation, bool is_single,
                                         struct complex_128 x, struct complex_128 y) {
    if (operation == ELEMENTWISE_divide) return complex_quotient(x, y);
    if (operation == ELEMENTWISE_sqrt) return complex_root(x);
    if (operation == ELEMENTWISE_exp) return complex_exponential(x);
    const double square =
        x.real * x.real + x.imaginary * x.imaginary; /* of floats, it cannot overflow */
    return complex_of(is_single && !isnan(square) ? sqrt(square) : hypot(x.real, x.imaginary), 0);
}

/* The factors have been read into the walk's constants. */
FOLDED struct complex_128 complex_term(const struct complex_walk *walk, int k,
                                       struct complex_128 x) {
    return complex_product(walk->factors[k].constant, walk->factors[k].is_real, x, false);
}

FOLDED bool complex_has_term(const struct complex_walk *walk, int k) {
    return walk->factors[k].constant.real != 0 || walk->factors[k].constant.imaginary != 0;
}

FOLDED struct complex_128 complex_cheap(enum elementwise operation, const struct complex_walk *walk,
                                        struct complex_128 x, struct complex_128 y) {
    const struct complex_128 zero = {0, 0};
    switch ((int)operation) {
    case ELEMENTWISE_negate: return complex_of(-x.real, -x.imaginary);
    case ELEMENTWISE_conjugate: return complex_of(x.real, -x.imaginary);
    case ELEMENTWISE_subtract: return complex_of(x.real - y.real, x.imaginary - y.imaginary);
    case ELEMENTWISE_multiply:
        return complex_product(x, walk->inputs[0].is_real, y, walk->inputs[1].is_real);
    case ELEMENTWISE_scal: return complex_term(walk, 0, x);
    case ELEMENTWISE_axpy: x = complex_term(walk, 0, x); break;
    case ELEMENTWISE_geam:
        x = complex_has_term(walk, 0) ? complex_term(walk, 0, x) : zero;
        y = complex_has_term(walk, 1) ? complex_term(walk, 1, y) : zero;
        break;
    default: break;
    }
    return complex_of(x.real + y.real, x.imaginary + y.imaginary);
}
#endif
