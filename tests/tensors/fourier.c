/* Transforms and convolutions, against their definitions. */
#include "tests/tensors/specimen.h"

#include <math.h>
#include <stdlib.h>

/* By the smallest factor of the length, and so by the definition if that is prime. `roots` are
 * those of the whole line, of which every `step`-th element is in this part. */
// NOLINTNEXTLINE(misc-no-recursion): as deep as the length has factors
static void transform_line(double complex *out, const double complex *x, int64_t length,
                           int64_t step, const double complex *roots) {
    int64_t factor = 2;
    while (factor < length && length % factor) factor++;
    if (length == 1) *out = *x;
    if (length == 1) return;
    const int64_t rest = length / factor;
    double complex *parts = allocate(length, sizeof *parts);
    for (int64_t r = 0; r < factor; r++)
        transform_line(parts + r * rest, x + r * step, rest, step * factor, roots);
    for (int64_t k = 0; k < length; k++) {
        long double real = 0, imaginary = 0;
        for (int64_t r = 0, turn = 0, at = k % rest; r < factor;
             r++, at += rest, turn += turn + k < length ? k : k - length) {
            const double complex a = parts[at], b = roots[turn * step];
            real += creal(a) * creal(b) - cimag(a) * cimag(b),
                imaginary += creal(a) * cimag(b) + cimag(a) * creal(b);
        }
        out[k] = CMPLX((double)real, (double)imaginary);
    }
    free(parts);
}

static void transform_along(value *values, struct shape shape, int axis, int sign) {
    const int64_t length = shape.extent[axis];
    double complex *roots = allocate(3 * length, sizeof *roots), *line = roots + length,
                   *result = line + length;
    for (int64_t k = 0; k < length; k++)
        roots[k] = (double complex)cexpl(CMPLXL(0, sign * 2 * acosl(-1) * k / length));
    int64_t stride = 1;
    for (int later = axis + 1; later < AXES; later++) stride *= shape.extent[later];
    for (int64_t i = 0; length && i < size_of(shape) / length; i++) {
        value *first = values + i / stride * stride * length + i % stride;
        for (int64_t k = 0; k < length; k++) line[k] = (double complex)first[k * stride];
        transform_line(result, line, length, 1, roots);
        for (int64_t k = 0; k < length; k++) first[k * stride] = result[k];
    }
    free(roots);
}

static void transform_all(value *values, struct shape shape, unsigned axes, int sign) {
    for (int axis = 0; axis < shape.dimensions; axis++)
        if (axes & PLD_AXIS(axis)) transform_along(values, shape, axis, sign);
}

/* As NumPy's irfftn: the other axes first, and then a real transform of whatever that gives. */
static void come_back(struct specimen *out, const struct specimen *x, unsigned axes, int halved) {
    value *half = values_copy(x);
    transform_all(half, x->shape, axes - PLD_AXIS(halved), 1);
    for (int64_t i = 0, length = out->shape.extent[halved]; i < size_of(out->shape); i++) {
        struct point point = point_at(out->shape, i);
        const bool is_mirrored = point.at[halved] > length / 2;
        if (is_mirrored) point.at[halved] = length - point.at[halved];
        const value own = half[position_in(x->shape, x->shape.dimensions, point)];
        out->values[i] = is_mirrored ? conjl(own) : own;
    }
    transform_along(out->values, out->shape, halved, 1);
    for (int64_t i = 0; i < size_of(out->shape); i++) out->values[i] = creall(out->values[i]);
}

static void transform(struct shape shape, unsigned axes) {
    const pld_type type = ONE_OF(COMPLEX_ONES);
    const pld_direction direction = ONE_OF(PLD_FORWARD, PLD_FORWARD, PLD_BACKWARD, PLD_INVERSE);
    const int halved = axes ? 31 - __builtin_clz(axes) : 0;
    const bool is_real = axes && shape.extent[halved] && chance(2),
               is_forward = direction == PLD_FORWARD;
    struct shape half = shape;
    if (is_real) half.extent[halved] = shape.extent[halved] / 2 + 1;
    annotate_row("axes %u, direction %d", axes, direction);
    struct specimen *x = specimen_new(is_real && is_forward ? type_of_parts(type) : type,
                                      is_forward ? shape : half, ANY);
    struct specimen *out = !is_real && chance(3)
                               ? x
                               : specimen_new(is_real && !is_forward ? type_of_parts(type) : type,
                                              is_forward ? half : shape, ANY);
    RUN(pld_fft(out->view, direction, axes, x->view));
    if (is_real && !is_forward) {
        come_back(out, x, axes, halved);
    } else {
        value *all = values_copy(x);
        transform_all(all, shape, axes, is_forward ? -1 : 1);
        for (int64_t i = 0; i < size_of(half); i++)
            out->values[i] = all[position_in(shape, shape.dimensions, point_at(half, i))];
    }
    double length = 1;
    for (int axis = 0; axis < shape.dimensions; axis++)
        length *= axes & PLD_AXIS(axis) ? (double)shape.extent[axis] : 1;
    for (int64_t i = 0; direction == PLD_INVERSE && i < size_of(shape); i++)
        out->values[i] /= length;
    /* The elements' magnitudes are below 6, and errors add up like a random walk. */
    specimen_expect(out, 6 * 4 * epsilon_of(type) * sqrt(length) * (1 + log2(length)) /
                             (direction == PLD_INVERSE ? length : 1));
    if (out != x) specimen_expect(x, 0);
}

static void transforms(void) {
    struct shape shape = draw_shape(1, AXES);
    if (shape.dimensions == 1 && shape.extent[0] > 1000)
        shape.extent[0] = shape.extent[0] / 120 * 120;
    transform(shape, (unsigned)(chance(3) ? PLD_AXIS(shape.dimensions) - 1
                                          : draw(PLD_AXIS(shape.dimensions))));
}

/* Lines that are cut, or that cores share: with good factors, with poor ones, and of a prime
 * length. */
static void long_transforms(void) {
    if (current_setting()->tile_bytes && current_setting()->tile_bytes < 1000) return;
    const int64_t length = ONE_OF(9216, 12705, 10 * 1009, 8 * 1031, 8209);
    const int axis = (int)draw(2);
    struct shape shape = {2, {2, 2, 1, 1}};
    shape.extent[axis] = length;
    if (length == 8209 || chance(2))
        transform((struct shape){1, {length, 1, 1, 1}}, 1);
    else
        transform(shape, PLD_AXIS(axis));
}

static void convolutions(void) {
    struct shape shape = draw_shape(1, AXES), small = shape;
    const pld_type type = ONE_OF(REAL_TYPES, COMPLEX_ONES);
    const pld_edge edge = ONE_OF(PLD_CYCLIC, PLD_PADDED);
    const double side = pow(!is_large_row() && chance(2) ? 300 : 6, 1.0 / shape.dimensions);
    for (int axis = 0; axis < shape.dimensions; axis++)
        small.extent[axis] =
            chance(60) ? 0 : (int64_t)(side * 0.7) + draw((int64_t)side + 1) + (side < 2);
    struct specimen *x = specimen_new(type, shape, SMALL);
    const struct specimen *kernel = specimen_new(type, small, SMALL);
    if (size_of(shape) && type_is_real(type) && chance(3))
        x->values[draw(size_of(shape))] = NAN, specimen_write(x);
    const value *before = values_copy(x);
    struct specimen *out = chance(4) ? x : specimen_new(type, shape, ANY);
    annotate_row("edge %d", edge);
    RUN(pld_convolve(out->view, x->view, kernel->view, edge));
    for (int64_t i = 0; i < size_of(shape); i++) {
        const struct point own = point_at(shape, i);
        double complex sum = 0;
        for (int64_t k = 0; k < size_of(small); k++) {
            struct point at = point_at(small, k);
            bool is_outside = false;
            for (int axis = 0; axis < shape.dimensions; axis++) {
                const int64_t extent = shape.extent[axis],
                              wanted = own.at[axis] + small.extent[axis] / 2 - at.at[axis];
                is_outside |= wanted < 0 || wanted >= extent;
                at.at[axis] = (wanted % extent + extent) % extent;
            }
            if (edge == PLD_CYCLIC || !is_outside)
                sum += (double complex)kernel->values[k] *
                       (double complex)before[position_in(shape, shape.dimensions, at)];
        }
        out->values[i] = type_is_real(type) ? creal(sum) : sum;
    }
    specimen_expect(
        out, size_of(small) <= 128 ? 0 : 36 * 16 * epsilon_of(type) * sqrt((double)size_of(small)));
}

const struct family fourier_families[] = {
    {"fft", transforms, 48}, {"long fft", long_transforms, 4}, {"convolve", convolutions, 16}, {0}};
