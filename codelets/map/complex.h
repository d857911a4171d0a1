/* Elementwise arithmetic on complex numbers. It is done in double precision, and rounded once. */
#ifndef CODELETS_MAP_COMPLEX_H
#define CODELETS_MAP_COMPLEX_H

#include "codelets/common/number.h"
#include "codelets/map/elementwise.h"

#ifdef __cplusplus
extern "C" {
#endif

/* It has no row in elementwise.def, since only this kernel has it. */
#define ELEMENTWISE_conjugate ELEMENTWISE_COUNT

static inline const struct formula *formula_of(enum elementwise operation) {
    return &elementwise_formulas[operation == ELEMENTWISE_conjugate ? ELEMENTWISE_negate
                                                                    : operation];
}

static inline double complex_flops(enum elementwise operation) {
    return 4 * formula_of(operation)->flops;
}

/* The argument and the operands are as for the elementwise kernel. All have one precision. Any
 * input may be real, and none is an index. The output of ELEMENTWISE_abs is real. */
extern const struct kernel complex_kernel;

struct complex_operand {
    void *data; /* NULL for a constant */
    bool is_real;
    struct complex_128 constant;
    int64_t line_stride, step;
};

/* As lines along the output's memory. Operands that the formula does not have are 0. */
struct complex_walk {
    enum elementwise operation;
    bool is_single;
    int64_t lines, width;
    struct complex_operand out, inputs[ELEMENTWISE_MOST_EACH], factors[ELEMENTWISE_MOST_EACH];
};

struct complex_walk complex_walk(const pld_tile *tiles,
                                 const struct elementwise_argument *argument);

FOLDED struct complex_128 complex_of(double real, double imaginary) {
    const struct complex_128 number = {real, imaginary};
    return number;
}

FOLDED pld_type complex_stored(bool is_single, bool is_real) {
    return is_real ? (is_single ? PLD_F32 : PLD_F64) : is_single ? PLD_C64 : PLD_C128;
}

FOLDED struct complex_128 complex_at(pld_type type, const void *data, int64_t at) {
    const struct number number = number_at(type, data, at);
    return complex_of(number.real, number.imaginary);
}

FOLDED void complex_put(pld_type type, void *data, int64_t at, struct complex_128 x) {
    number_put(type, data, at, number_of_parts(TYPE_COMPLEX, x.real, x.imaginary));
}

FOLDED struct complex_128 complex_load(const struct complex_operand *from, bool is_single,
                                       int64_t at) {
    if (!from->data) return from->constant;
    return from->is_real ? complex_at(complex_stored(is_single, true), from->data, at)
                         : complex_at(complex_stored(is_single, false), from->data, at);
}

FOLDED struct complex_128 complex_times(struct complex_128 x, struct complex_128 y) {
    return complex_of(x.real * y.real - x.imaginary * y.imaginary,
                      x.real * y.imaginary + x.imaginary * y.real);
}

pld_status complex_cuda(const pld_tile *tiles, const void *argument, void *stream);

#ifdef __cplusplus
}
#endif
#endif
