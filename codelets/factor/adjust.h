/* The small elementwise steps around a factorisation. Each changes a real array in place. */
#ifndef CODELETS_FACTOR_ADJUST_H
#define CODELETS_FACTOR_ADJUST_H

#include "codelets/common/bits.h"
#include "codelets/common/reals.h"

#ifdef __cplusplus
extern "C" {
#endif

enum adjustment {
    ADJUST_NOTHING, /* so the task only waits */
    ADJUST_KEEP_UPPER,
    ADJUST_TO_IDENTITY,
    ADJUST_TO_SCALE, /* the power of two that takes a magnitude to between 1/2 and 1 */
    ADJUST_INVERT,   /* but 0 for what is below `limit` times the given number */
    ADJUST_TO_SIGN,
    ADJUST_TO_RANDOM_SIGN,
    ADJUST_TO_UNIT /* 1 in the given row, which is a PLD_I64, and 0 elsewhere */
};

struct adjust_argument {
    enum adjustment adjustment;
    double limit;
};

/* The second operand is a scalar, or a constant if it is not needed. */
enum { ADJUST_X, ADJUST_GIVEN, ADJUST_OPERANDS };
extern const struct kernel adjust_kernel;

/* Changes nothing, but fails if the given scalar, a condition number, is not below the limit. */
extern const struct kernel condition_kernel;

/* Neither it nor its reciprocal is out of range. */
ANY_DEVICE double scale_for(double magnitude, pld_type type) {
    const int64_t most = type == PLD_F32 ? 126 : 1022,
                  exponent = (bits_of(magnitude) >> 52 & 2047) - 1022;
    if (magnitude == 0 || magnitude - magnitude != 0) return 1;
    return real_of((1023 - most_of(-most, least_of(exponent, most))) << 52);
}

ANY_DEVICE void adjust_element(const pld_tile *x, const pld_tile *given, struct adjust_argument how,
                               int64_t i, int64_t j) {
    const int64_t row = x->first_row + i, column = x->first_column + j;
    double value = real_in(x, i, j);
    switch (how.adjustment) {
    case ADJUST_NOTHING: break;
    case ADJUST_KEEP_UPPER: value = row <= column ? value : 0; break;
    case ADJUST_TO_IDENTITY: value = row == column; break;
    case ADJUST_TO_SCALE: value = scale_for(value, x->type); break;
    case ADJUST_INVERT:
        value = value > 0 && value >= how.limit * real_in(given, 0, 0) ? 1 / value : 0;
        break;
    case ADJUST_TO_SIGN: value = value < 0 ? -1 : 1; break;
    case ADJUST_TO_RANDOM_SIGN: value = scrambled((uint64_t)row) >> 63 ? -1 : 1; break;
    case ADJUST_TO_UNIT: value = row == *(const int64_t *)given->data; break;
    }
    set_real_in(x, i, j, value);
}

/* The report is the bits of the number, which then is not 0. */
ANY_DEVICE void judge_condition(int64_t *report, const pld_tile *given, double limit) {
    const double condition = real_in(given, 0, 0);
    if (!(condition < limit)) *report = bits_of(condition);
}

pld_status adjust_cuda(const pld_tile *tiles, const void *argument, void *stream);
pld_status condition_cuda(const pld_tile *tiles, const void *argument, void *stream);

#ifdef __cplusplus
}
#endif
#endif
