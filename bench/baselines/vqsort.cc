#include "bench/bench.h"

#include <hwy/contrib/sort/vqsort.h>

void vqsort_floats(float *keys, int64_t count) {
    static const hwy::Sorter sorter;
    sorter(keys, static_cast<size_t>(count), hwy::SortAscending());
}
