#include "bench/operations/vectors.h"

/* With enough accumulators to hide the latency of an addition. */
float native_sum(const float *values, int64_t count) {
    enum { LANES = 64 };
    float total = 0;
#pragma omp parallel reduction(+ : total) num_threads(machine.cores)
    {
        float lanes[LANES] = {0};
#pragma omp for nowait
        for (int64_t i = 0; i < count; i += LANES)
            for (int k = 0; k < LANES; k++) lanes[k] += values[i + k];
        for (int k = 0; k < LANES; k++) total += lanes[k];
    }
    return total;
}

void native_copy(float *to, const float *from, int64_t count) {
#pragma omp parallel for
    for (int64_t i = 0; i < count; i++) to[i] = from[i];
}
