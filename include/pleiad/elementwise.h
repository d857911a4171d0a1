/* Elementwise operations. */
#ifndef PLEIAD_ELEMENTWISE_H
#define PLEIAD_ELEMENTWISE_H

#include <pleiad/array.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Inputs broadcast to the output's shape by NumPy's rules, and may overlap the output. They have
 * the output's type, except that scalars, constants and pld_index convert. Outside pld_copy, one
 * that an integer type cannot hold exactly fails with PLD_E_VALUE. A sparse input reads as dense.
 * Integer results wrap. In + - x / of complex numbers, an input may be a real array of the same
 * precision. What needs an order refuses complex numbers. */

/* Copies, fills and converts. To an integer type, NaN gives 0, a value out of range the nearest
 * one in range, and a fraction is dropped. A real converts to a complex number, but not back. */
pld_future pld_copy(pld_array out, pld_array x);

pld_future pld_add(pld_array out, pld_array x, pld_array y);
pld_future pld_subtract(pld_array out, pld_array x, pld_array y);
pld_future pld_multiply(pld_array out, pld_array x, pld_array y);

/* Integers round toward zero, and give 0 when divided by 0. */
pld_future pld_divide(pld_array out, pld_array x, pld_array y);

/* NaN if either is; -0 is less than +0. */
pld_future pld_minimum(pld_array out, pld_array x, pld_array y);
pld_future pld_maximum(pld_array out, pld_array x, pld_array y);

pld_future pld_negate(pld_array out, pld_array x);
pld_future pld_conjugate(pld_array out, pld_array x);

/* Of complex numbers, `out` has the real type. */
pld_future pld_abs(pld_array out, pld_array x);

/* For reals and complex numbers. */
pld_future pld_sqrt(pld_array out, pld_array x);
pld_future pld_exp(pld_array out, pld_array x);

/* For PLD_F32 and PLD_F64 only. */
pld_future pld_log(pld_array out, pld_array x);
pld_future pld_sin(pld_array out, pld_array x);
pld_future pld_cos(pld_array out, pld_array x);
pld_future pld_tanh(pld_array out, pld_array x);
pld_future pld_erf(pld_array out, pld_array x);
pld_future pld_floor(pld_array out, pld_array x);
pld_future pld_power(pld_array out, pld_array x, pld_array y);

/* 1 or 0, in an output of any type that is not complex; 0 if either is NaN. Arrays x and y have one
 * type, to which a scalar beside a vector or matrix converts. A constant is rounded to a real type,
 * and is compared with integers by its own value: 2 is less than 2.5. */
pld_future pld_less(pld_array out, pld_array x, pld_array y);
pld_future pld_less_equal(pld_array out, pld_array x, pld_array y);
pld_future pld_equal(pld_array out, pld_array x, pld_array y);

/* x where `condition`, of any type, is not 0, and y elsewhere. NaN is not 0. */
pld_future pld_where(pld_array out, pld_array condition, pld_array x, pld_array y);

/* out[c][r] = matrix[r][c]. Nothing broadcasts. They may overlap, which takes a temporary copy.
 * Where a view will do, pld_transposed costs nothing. */
pld_future pld_transpose(pld_array out, pld_array matrix);

#ifdef __cplusplus
}
#endif

#endif
