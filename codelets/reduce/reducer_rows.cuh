/* For NVRTC, after Op: a user's reducer on the rows of a band. */
#include "codelets/reduce/reduce_rows.cuh"

using namespace skeleton;

extern "C" __global__ __launch_bounds__(THREADS) void chunks(Rows job) {
    reduce_chunks(RowsJob<Op>{{}, job});
}

extern "C" __global__ __launch_bounds__(THREADS) void rows(Rows job) {
    reduce_rows(RowsJob<Op>{{}, job});
}
