/* Filling a piece with random numbers. */
#ifndef CODELETS_RANDOM_RANDOM_H
#define CODELETS_RANDOM_RANDOM_H

#include "codelets/common/walker.h"

#include <float.h>

#ifdef __cplusplus
extern "C" {
#endif

/* These numbers are part of the generator's counter, and can never change. */
enum random_law { RANDOM_UNIFORM = 0, RANDOM_NORMAL = 1, RANDOM_POISSON = 2 };

struct random_argument {
    enum random_law law;
    pld_type counted_as; /* the caller's type, which counts must fit */
    int64_t columns;     /* of the whole output */
};

/* The seed is a PLD_I64 scalar or constant.
 * Only RANDOM_POISSON has a mean, of any type and source, which may be the output's very elements.
 * poisson_kernel checks it first, and random_kernel takes it to be valid. */
enum { RANDOM_OUT, RANDOM_SEED, RANDOM_MEAN, POISSON_OPERANDS };
extern const struct kernel random_kernel, poisson_kernel;

/* The piece as lines of consecutive indices. */
struct draws {
    enum random_law law;
    pld_type counted_as;
    uint64_t seed;              /* see draws_seeded */
    const int64_t *stored_seed; /* or NULL */
    int64_t lines, width;
    int64_t origin, pitch; /* the index of the first element, and from line to line */
    struct walker out, mean;
};

struct draws draws_of(const pld_tile *tiles, const struct random_argument *argument);

/* Reads the seed, which only the device that has it can do. */
ANY_DEVICE struct draws draws_seeded(struct draws draws) {
    if (draws.stored_seed) draws.seed = (uint64_t)*draws.stored_seed;
    return draws;
}

ANY_DEVICE double draws_mean(const struct draws *draws, int64_t line, int64_t i) {
    const struct walker *mean = &draws->mean;
    return walker_get(mean, PLD_F64, line * mean->line_stride + i * mean->step).f64;
}

/* A count must fit its type. The limits for integers leave over 20 standard deviations. */
ANY_DEVICE double greatest_mean(pld_type type) {
    if (type_is_real(type)) return type == PLD_F32 ? FLT_MAX : DBL_MAX;
    if (type_is_narrow(type)) return type == PLD_U8 ? 64 : 0x1p16 - 0x1p13;
    if (type == PLD_U32) return 0x1p32 - 0x1p21;
    return type == PLD_I32 ? 0x1p31 - 0x1p20 : 0x1p63 - 0x1p36;
}

ANY_DEVICE bool mean_is_valid(double mean, pld_type type) {
    return mean >= 0 && mean <= greatest_mean(type);
}

/* Never 0, and least for the first element. */
ANY_DEVICE int64_t mean_report(double mean, int64_t index) {
    return 4 * index + (mean < 0 ? 1 : mean > 0 ? 2 : 3);
}

pld_status random_cuda(const pld_tile *tiles, const void *argument, void *stream);
pld_status poisson_cuda(const pld_tile *tiles, const void *argument, void *stream);

#ifdef __cplusplus
}
#endif

#endif
