/* For a template of each_type.h: NUMBER is T, but unsigned if that is an integer, so that it wraps.
 */
#ifndef CODELETS_PRODUCT_NUMBER_H
#define CODELETS_PRODUCT_NUMBER_H

#include <stdint.h>

typedef uint32_t number_i32;
typedef uint64_t number_i64;
typedef float number_f32;
typedef double number_f64;

#define NUMBER TYPED(number)
#define NUMBER_OF(factor, type) ((NUMBER)factor_as(factor, type).SUFFIX)

#endif
