/* The parts of the jobs in functions.c that are built in other ways. */
#ifndef BENCH_FUNCTIONS_H
#define BENCH_FUNCTIONS_H

#include "bench/bench.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Both sides of the arithmetic map. On multiples of 1/8 in [-1, 1] it is exact, fused or not. */
#define BLEND(x, y, share) (((x) * (x) + 2 * (y)) * (share) + (1 - (share)) * ((x) - (y)))

const pld_function *plain_blend(void); /* of x, y and share, at plain -O2 */
void native_blend(float *out, const float *x, const float *y, float share, int64_t count);
void native_running_sum(float *out, const float *x, int64_t count);

void time_first_uses(const struct job *job);
struct rank_figures first_use(int64_t count);

/* An inclusive sum of PLD_F32 or PLD_F64 that does not wait. Without scratch, it sets the bytes. */
void cub_scan(void *scratch, size_t *scratch_bytes, pld_type type, void *out, const void *x,
              int64_t count);
void copy_on_gpu(void *to, const void *from, size_t bytes); /* does not wait */

#ifdef __cplusplus
}
#endif

#endif
