/* Converting a scalar to an integer type, which must hold its value exactly. */
#ifndef CODELETS_MAP_NARROW_H
#define CODELETS_MAP_NARROW_H

#include "codelets/common/bits.h"
#include "codelets/common/number.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The fewest digits that give the value back. */
struct digits {
    char text[32];
};
struct digits digits_of(double value);

/* Both are scalars in memory. A value that is not held is reported, as the bits of a double. */
enum { NARROW_OUT, NARROW_X, NARROW_OPERANDS };

struct narrow_argument {
    const char *name; /* of the scalar, for the message */
};
extern const struct kernel narrow_kernel;

ANY_DEVICE void narrow(void *out, pld_type to, const void *x, pld_type from, int64_t *report) {
    const struct number value = number_at(from, x, 0);
    if (number_fits(to, value))
        number_put(to, out, 0, value);
    else
        *report = bits_of(value.real);
}

pld_status narrow_cuda(const pld_tile *tiles, const void *argument, void *stream);

#ifdef __cplusplus
}
#endif

#endif
