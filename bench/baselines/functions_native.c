#include "bench/operations/functions.h"

void native_blend(float *out, const float *x, const float *y, float share, int64_t count) {
#pragma omp parallel for simd
    for (int64_t i = 0; i < count; i++) out[i] = BLEND(x[i], y[i], share);
}

void native_running_sum(float *out, const float *x, int64_t count) {
    float sum = 0;
    for (int64_t i = 0; i < count; i++) out[i] = sum += x[i];
}
