#include "bench/operations/reducers.h"

/* Floats within a block, for speed, and doubles between blocks, so that the answer is right. */
double native_squared_residuals(const float *x, const float *y, int64_t count) {
    enum { BLOCK = 1 << 16 };
    double total = 0;
#pragma omp parallel for reduction(+ : total)
    for (int64_t from = 0; from < count; from += BLOCK) {
        const int64_t to = from + BLOCK < count ? from + BLOCK : count;
        float sum = 0;
#pragma omp simd reduction(+ : sum)
        for (int64_t i = from; i < to; i++) sum += (2 * x[i] + y[i]) * (2 * x[i] + y[i]);
        total += sum;
    }
    return total;
}
