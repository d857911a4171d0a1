/* A CUDA kernel of the program's own, between two built-in operations: it counts the Collatz steps
 * of the numbers that the first makes, and the second finds the longest. Without a GPU, the
 * codelet's CPU function does the same. */
#include <pleiad.h>
#include <stdio.h>

static __host__ __device__ void count_steps(const pld_tile &steps, const pld_tile &starts,
                                            int64_t i) {
    int32_t count = 0;
    for (int64_t n = static_cast<const int64_t *>(starts.data)[i * starts.row_stride]; n > 1;
         count++)
        n = n % 2 ? 3 * n + 1 : n / 2;
    static_cast<int32_t *>(steps.data)[i * steps.row_stride] = count;
}

static pld_status collatz_cpu(const pld_tile *tiles, const void *) {
    for (int64_t i = 0; i < tiles[0].rows; i++) count_steps(tiles[0], tiles[1], i);
    return PLD_OK;
}

static __global__ void collatz_kernel(pld_tile steps, pld_tile starts) {
    const int64_t i = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (i < steps.rows) count_steps(steps, starts, i);
}

static pld_status collatz_cuda(const pld_tile *tiles, const void *, void *stream) {
    const unsigned blocks = unsigned((tiles[0].rows + 255) / 256);
    collatz_kernel<<<blocks, 256, 0, cudaStream_t(stream)>>>(tiles[0], tiles[1]);
    return cudaPeekAtLastError() == cudaSuccess ? PLD_OK : PLD_E_EXECUTION;
}

static pld_status find_longest(int64_t *start, int64_t limit) {
    pld_array starts = pld_vector(PLD_I64, limit), steps = pld_vector(PLD_I32, limit);
    pld_array longest = pld_scalar(PLD_I64);
    const pld_codelet collatz = {"collatz", collatz_cpu, collatz_cuda, true, 2000, 0, {}};
    const pld_operand operands[] = {{steps, PLD_WRITE, false, {}}, {starts, PLD_READ, false, {}}};

    pld_copy(starts, pld_index(0));
    pld_task(&collatz, 2, operands, nullptr, 0);
    pld_argmax(longest, PLD_ALL, steps);
    return pld_read_int(start, longest);
}

int main() {
    int64_t start = 0;
    pld_counters counters;
    if (pld_init(nullptr) != PLD_OK || find_longest(&start, 1000000) != PLD_OK ||
        pld_get_counters(&counters) != PLD_OK)
        fprintf(stderr, "%s\n", pld_error());
    else if (pld_rank() == 0)
        printf("below a million, %lld takes the most steps; %lld tasks ran on GPUs\n",
               (long long)start, (long long)counters.gpu_tasks);
    pld_shutdown();
    return start != 837799;
}
