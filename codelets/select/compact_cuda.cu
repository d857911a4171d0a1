/* One pass: a block packs a chunk in shared memory, publishes its count, and adds up those of the
 * chunks before it (Merrill and Garland's decoupled look-back, 2016). A count is published only
 * after its chunk has been read, so the output may be the input. */
#include "codelets/common/launch.cuh"
#include "codelets/common/words.h"
#include "codelets/select/compact.h"

namespace {

constexpr int WARP = 32, WARPS = 12, THREADS = WARP * WARPS, BLOCKS = blocks_that_fit(THREADS, 3);
constexpr unsigned ALL_LANES = ~0U;

/* For each thread: as many as its registers hold. */
constexpr __host__ __device__ int items_of(size_t word_size, size_t flag_size) {
    return word_size == 4 && flag_size == 4 ? 24 : 12;
}

int64_t chunks_of(const pld_tile *tiles) {
    const pld_tile &x = tiles[COMPACT_X], &keep = tiles[COMPACT_KEEP];
    return divide_up(x.rows, THREADS * items_of(type_size(x.type), type_size(keep.type)));
}

/* A notice is 0, or a count with one of these. */
using Notice = unsigned long long;
constexpr Notice OWN = Notice{1} << 62, WITH_ALL_BEFORE = Notice{1} << 63;

template <typename Word, typename Flag> struct Job {
    Word *out;
    const Word *x; /* NULL: the positions from first_row on */
    const Flag *keep;
    int64_t room, length, out_stride, x_stride, keep_stride, first_row;
    Flag mask;
    void *count;
    pld_type count_type;
    bool appends;
    Notice *next_chunk; /* the notices follow; NULL if there is one chunk */
};

/* For one warp, whose lanes look at as many chunks at once. */
__device__ int64_t look_back(const volatile Notice *notices, int64_t chunk) {
    const int lane = threadIdx.x;
    Notice sum = 0;
    for (int64_t at = chunk - 1 - lane;; at -= WARP) {
        Notice notice;
        do notice = at >= 0 ? notices[at] : WITH_ALL_BEFORE;
        while (__any_sync(ALL_LANES, notice == 0));
        const unsigned complete = __ballot_sync(ALL_LANES, notice >= WITH_ALL_BEFORE);
        if (!complete || lane < __ffs(complete)) sum += notice % OWN;
        if (complete) break;
    }
    for (int distance = WARP / 2; distance > 0; distance /= 2)
        sum += __shfl_xor_sync(ALL_LANES, sum, distance);
    return sum;
}

/* Each warp packs its stretch of the chunk. Returns how many it keeps. */
template <bool IS_PLAIN, typename Word, typename Flag>
__device__ int pack(Word *packed, const Job<Word, Flag> &job, int64_t first) {
    constexpr int ITEMS = items_of(sizeof(Word), sizeof(Flag));
    const int64_t x_stride = IS_PLAIN ? 1 : job.x_stride;
    const int64_t keep_stride = IS_PLAIN ? 1 : job.keep_stride;
    const unsigned lane = threadIdx.x % WARP;
    Word words[ITEMS];
    Flag flags[ITEMS];
#pragma unroll
    for (int i = 0; i < ITEMS; i++) {
        const int64_t at = first + lane + i * WARP;
        const bool exists = IS_PLAIN || at < job.length;
        flags[i] = exists ? job.keep[at * keep_stride] : 0;
        words[i] = exists && job.x ? job.x[at * x_stride] : Word(job.first_row + at);
    }
    int count = 0;
#pragma unroll
    for (int i = 0; i < ITEMS; i++) {
        const bool is_kept = flags[i] & job.mask;
        const unsigned kept = __ballot_sync(ALL_LANES, is_kept);
        if (is_kept) packed[count + __popc(kept & ((1U << lane) - 1))] = words[i];
        count += __popc(kept);
    }
    return count;
}

/* Chunks are dealt as blocks start, so a block waits only for blocks that are running. */
template <typename Word, typename Flag>
__global__ __launch_bounds__(THREADS, BLOCKS) void compact(const Job<Word, Flag> job) {
    constexpr int ITEMS = items_of(sizeof(Word), sizeof(Flag));
    __shared__ Word packed[WARPS][WARP * ITEMS];
    __shared__ int counts[WARPS];
    __shared__ int64_t dealt, start;
    if (threadIdx.x == 0) dealt = job.next_chunk ? atomicAdd(job.next_chunk, 1) : 0;
    __syncthreads();
    const int64_t chunk = dealt;
    const int warp = threadIdx.x / WARP, lane = threadIdx.x % WARP;
    const int64_t first = (chunk * WARPS + warp) * WARP * ITEMS;
    const bool is_plain =
        first + WARP * ITEMS <= job.length && job.keep_stride == 1 && (job.x_stride == 1 || !job.x);
    const int count =
        is_plain ? pack<true>(packed[warp], job, first) : pack<false>(packed[warp], job, first);
    if (lane == 0) counts[warp] = count;
    __syncthreads();

    int total = 0, before = 0;
#pragma unroll
    for (int other = 0; other < WARPS; other++) {
        if (other == warp) before = total;
        total += counts[other];
    }
    if (warp == 0) {
        volatile Notice *notices = job.next_chunk + 1;
        if (chunk && lane == 0) notices[chunk] = OWN + total;
        const int64_t found = chunk         ? look_back(notices, chunk)
                              : job.appends ? integer_at(job.count_type, job.count, 0)
                                            : 0;
        __syncwarp();
        if (lane == 0 && chunk + 1 < gridDim.x) notices[chunk] = WITH_ALL_BEFORE + found + total;
        if (lane == 0 && chunk + 1 == gridDim.x)
            store_word(job.count, 0, type_size(job.count_type), found + total);
        if (lane == 0) start = found;
    }
    __syncthreads();

    const int64_t at = start + before;
    const int fitting = most_of(0, least_of(count, job.room - at));
#pragma unroll 4
    for (int i = lane; i < fitting; i += WARP) job.out[(at + i) * job.out_stride] = packed[warp][i];
}

template <typename Word, typename Flag>
void launch(const pld_tile *tiles, bool appends, Notice *notices, cudaStream_t stream) {
    const pld_tile &out = tiles[COMPACT_OUT], &count = tiles[COMPACT_COUNT], &x = tiles[COMPACT_X],
                   &keep = tiles[COMPACT_KEEP];
    compact<Word, Flag><<<chunks_of(tiles), THREADS, 0, stream>>>(
        {static_cast<Word *>(out.data), static_cast<const Word *>(x.data),
         static_cast<const Flag *>(keep.data), out.rows, x.rows, out.row_stride, x.row_stride,
         keep.row_stride, x.first_row, Flag(nonzero_bits(keep.type)), count.data, count.type,
         appends, notices});
}

__global__ void plan(int64_t *moves, const int64_t *counts, int64_t senders,
                     compact_plan_argument argument) {
    compact_plan(moves, counts, senders, argument);
}

} // namespace

size_t compact_cuda_scratch(const pld_tile *tiles, const void *) {
    const int64_t chunks = chunks_of(tiles);
    return chunks > 1 ? (1 + chunks) * sizeof(Notice) : 0;
}

pld_status compact_cuda(const pld_tile *tiles, const void *argument, void *on) {
    const auto stream = static_cast<cudaStream_t>(on);
    const bool appends = static_cast<const compact_argument *>(argument)->appends;
    const size_t bytes = compact_cuda_scratch(tiles, argument);
    Notice *notices = nullptr;
    if (bytes) {
        notices = static_cast<Notice *>(tiles[COMPACT_OPERANDS + TILE_SCRATCH].data);
        const cudaError_t error = cudaMemsetAsync(notices, 0, bytes, stream);
        if (error != cudaSuccess) return launch_status(error);
    }
    with_word(tiles[COMPACT_X].type, [&](auto word) {
        with_word(tiles[COMPACT_KEEP].type, [&](auto flag) {
            launch<decltype(word), decltype(flag)>(tiles, appends, notices, stream);
        });
    });
    return launch_status();
}

pld_status compact_plan_cuda(const pld_tile *tiles, const void *argument, void *stream) {
    const pld_tile &counts = tiles[COMPACT_PLAN_COUNTS];
    plan<<<1, 1, 0, static_cast<cudaStream_t>(stream)>>>(
        static_cast<int64_t *>(tiles[COMPACT_PLAN].data), static_cast<const int64_t *>(counts.data),
        counts.rows, *static_cast<const compact_plan_argument *>(argument));
    return launch_status();
}
