#include "codelets/common/launch.cuh"
#include "codelets/random/random_laws.h"

namespace {

constexpr int THREADS = 256;
constexpr int64_t MOST_BLOCKS = 1 << 16;
constexpr unsigned long long ALL_VALID = ~0ULL;

/* Each line has `each` items of work. Neighbouring threads take neighbours in memory. */
struct Items {
    int64_t lines, each;
    bool down;

    Items(int64_t line_count, int64_t in_line, const walker &memory)
        : lines(line_count), each(in_line), down(walker_crosses(&memory)) {}
    unsigned blocks() const {
        return unsigned(least_of(divide_up(lines * each, THREADS), MOST_BLOCKS));
    }
    template <typename Function> __device__ __forceinline__ void visit(Function function) const {
        const int64_t minor = down ? lines : each;
        for (int64_t item = blockIdx.x * THREADS + threadIdx.x; item < lines * each;
             item += gridDim.x * THREADS) {
            const int64_t quotient = lines == 1 ? (down ? item : 0) : item / minor;
            const int64_t rest = item - quotient * minor;
            function(down ? rest : quotient, down ? quotient : rest);
        }
    }
};

/* An item is one block of the generator, of which a line may need only a part. */
template <typename T, random_law LAW>
__global__ void __launch_bounds__(THREADS) fill(const draws given, const Items items) {
    const draws d = draws_seeded(given);
    constexpr int EACH = BLOCK_BYTES / sizeof(T);
    items.visit([&](int64_t line, int64_t item) {
        const uint64_t index = d.origin + line * d.pitch;
        const int64_t at = item * EACH - int64_t(index % EACH);
        uint32_t words[BLOCK_WORDS];
        struct alignas(BLOCK_BYTES) Values {
            T each[EACH];
        } values;
        random_block(words, d.seed, LAW, int64_t(index / EACH) + item, 0);
        random_values(values.each, LAW, type_of<T>, words, 1);
        T *to = static_cast<T *>(d.out.data) + line * d.out.line_stride + at * d.out.step;
        if (d.out.step == 1 && at >= 0 && at + EACH <= d.width &&
            reinterpret_cast<uintptr_t>(to) % BLOCK_BYTES == 0) {
            *reinterpret_cast<Values *>(to) = values;
            return;
        }
#pragma unroll
        for (int k = 0; k < EACH; k++)
            if (at + k >= 0 && at + k < d.width) to[k * d.out.step] = values.each[k];
    });
}

__global__ void __launch_bounds__(THREADS)
    check_means(const draws d, const Items items, unsigned long long *verdict) {
    unsigned long long first = ALL_VALID;
    items.visit([&](int64_t line, int64_t i) {
        const double mean = draws_mean(&d, line, i);
        const unsigned long long report = mean_report(mean, d.origin + line * d.pitch + i);
        if (!mean_is_valid(mean, d.counted_as)) first = min(first, report);
    });
    if (first < *verdict) atomicMin(verdict, first);
}

/* With no verdict, all elements have one mean. */
__global__ void __launch_bounds__(THREADS)
    fill_with_counts(const draws given, const Items items, const unsigned long long *verdict,
                     int64_t *report) {
    const draws d = draws_seeded(given);
    const double first = verdict ? 0 : draws_mean(&d, 0, 0);
    if (verdict ? *verdict == ALL_VALID : mean_is_valid(first, d.counted_as))
        items.visit([&](int64_t line, int64_t i) { poisson_store(&d, line, i); });
    else if (blockIdx.x == 0 && threadIdx.x == 0)
        *report = verdict ? int64_t(*verdict) : mean_report(first, d.origin);
}

template <typename T> void launch_fill(const draws &d, cudaStream_t stream) {
    constexpr int64_t EACH = BLOCK_BYTES / sizeof(T);
    const int64_t skipped = d.lines == 1 || d.pitch % EACH == 0 ? d.origin % EACH : EACH - 1;
    const Items items(d.lines, divide_up(skipped + d.width, EACH), d.out);
    auto kernel = fill<T, RANDOM_UNIFORM>;
    if constexpr (!std::is_integral_v<T>)
        if (d.law == RANDOM_NORMAL) kernel = fill<T, RANDOM_NORMAL>;
    kernel<<<items.blocks(), THREADS, 0, stream>>>(d, items);
}

void launch_counts(const draws &d, const unsigned long long *verdict, const pld_tile *extras,
                   cudaStream_t stream) {
    const Items items(d.lines, d.width, d.out);
    fill_with_counts<<<items.blocks(), THREADS, 0, stream>>>(
        d, items, verdict, static_cast<int64_t *>(extras[TILE_REPORT].data));
}

} // namespace

pld_status random_cuda(const pld_tile *tiles, const void *argument, void *untyped_stream) {
    const draws d = draws_of(tiles, static_cast<const random_argument *>(argument));
    const auto stream = static_cast<cudaStream_t>(untyped_stream);
    if (d.law == RANDOM_POISSON)
        launch_counts(d, nullptr, tiles + POISSON_OPERANDS, stream);
    else
        with_type(d.out.type, [&](auto zero) { launch_fill<decltype(zero)>(d, stream); });
    return launch_status();
}

pld_status poisson_cuda(const pld_tile *tiles, const void *argument, void *untyped_stream) {
    const draws d = draws_of(tiles, static_cast<const random_argument *>(argument));
    const Items means(d.mean.line_stride ? d.lines : 1, d.mean.step ? d.width : 1, d.mean);
    if (means.lines * means.each == 1) return random_cuda(tiles, argument, untyped_stream);
    const auto stream = static_cast<cudaStream_t>(untyped_stream);
    const pld_tile *extras = tiles + POISSON_OPERANDS;
    auto *verdict = static_cast<unsigned long long *>(extras[TILE_SCRATCH].data);
    const cudaError_t error = cudaMemsetAsync(verdict, 0xff, sizeof *verdict, stream);
    check_means<<<means.blocks(), THREADS, 0, stream>>>(d, means, verdict);
    launch_counts(d, verdict, extras, stream);
    return launch_status(error);
}
