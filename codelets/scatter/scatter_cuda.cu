/* Launching a scatter on a GPU; see scatter_collect.cuh. */
#include "codelets/common/launch.cuh"
#include "codelets/reduce/reducer_jit.h"
#include "codelets/scatter/scatter.h"
#include "codelets/scatter/scatter_collect.cuh"

using namespace collecting;

namespace {

constexpr int64_t MOST_TABLE_BLOCKS = 1 << 14;

template <reduction REDUCTION, pld_type ELEMENT> struct BuiltIn {
    static constexpr bool IS_REAL = ELEMENT == PLD_F32 || ELEMENT == PLD_F64;
    static constexpr bool IS_SUM = REDUCTION == REDUCE_SUM;
    static constexpr bool IS_SCALED = IS_REAL && REDUCTION == REDUCE_PRODUCT;
    static constexpr bool NEEDS_BINS = IS_SCALED || (IS_SUM && ELEMENT == PLD_F32);
    static constexpr int DEPTH = 4;
    static constexpr pld_type TYPE = ELEMENT, BIN = IS_REAL ? PLD_F64 : PLD_I64;

    static __device__ int64_t combine(int64_t a, int64_t b) {
        return combine_words(REDUCTION, IS_REAL, a, b);
    }
};

bool is_small(const scatter &job) {
    return bin_count(&job) <= (job.only_counts ? COUNTERS : job.is_scaled ? WORDS / 2 : WORDS);
}

/* With no words, if the job takes none. */
bin_table table_for(const scatter &job) {
    return job.needs_bins && !is_small(job) ? bin_table_of(&job) : bin_table{};
}

__global__ void start(Scratch *scratch, int bins, int64_t empty, int64_t powers) {
    if (threadIdx.x == 0) scratch->bad = NO_BAD_INDEX;
    for (int bin = threadIdx.x; bin < bins; bin += THREADS) {
        scratch->bins[bin] = empty;
        if (powers) scratch->bins[powers + bin] = 0;
    }
}

__global__ void clear_table(Scratch *scratch, int64_t bins, int64_t words, int64_t empty) {
    for (int64_t i = thread_index(); i < words; i += thread_count())
        table_of(scratch)[i] = i < bins ? empty : 0;
}

__global__ void settle_table(Scratch *scratch, scatter job, bin_table table) {
    if (scratch->bad != NO_BAD_INDEX) return;
    const int64_t *bins = table_of(scratch), *keys = bins + table.words - table.slots;
    const int64_t columns = job.out.columns;
    for (int64_t i = thread_index(); i < table.slots * columns; i += thread_count()) {
        const int64_t slot = columns == 1 ? i : i / columns,
                      row = table.is_hashed ? keys[slot] - 1 : slot;
        if (row >= 0) settle_bin(&job, bins + i, row, i - slot * columns);
    }
}

/* Checks the indices, and counts those of the piece's first `bins` rows. */
template <pld_type INDEX>
__global__ void __launch_bounds__(THREADS)
    count(Scratch *scratch, scatter job, int bins, bin_table) {
    __shared__ unsigned counters[COUNTERS];
    const int copies = copies_of(bins, COUNTERS, WARP);
    for (int i = threadIdx.x; i < bins * copies; i += THREADS) counters[i] = 0;
    __syncthreads();

    unsigned *mine = counters + threadIdx.x % copies;
    int64_t bad = NO_BAD_INDEX;
    for_each<8>(
        job.indices.rows,
        [&](int64_t i) {
            return Index{i, index_at(&job, INDEX, i)};
        },
        [&](Index index) {
            const uint64_t row = index.value - job.out.first_row;
            if (row < static_cast<uint64_t>(bins))
                atomicAdd(mine + static_cast<int>(row) * copies, 1);
            else if (index.value >= job.rows)
                bad = least_of(bad, index.position);
        });
    if (bad != NO_BAD_INDEX) atomicMin(&scratch->bad, static_cast<long long>(bad));
    __syncthreads();

    for (int bin = threadIdx.x; bin < bins; bin += THREADS) {
        int64_t total = 0;
        for (int copy = 0; copy < copies; copy++) total += counters[bin * copies + copy];
        if (total != 0) combine_into_bin<BuiltIn<REDUCE_SUM, PLD_I64>>(&scratch->bins[bin], total);
    }
}

template <typename Op>
__global__ void __launch_bounds__(THREADS)
    small_pass(Scratch *scratch, scatter job, int bins, bin_table) {
    collect_small<Op>(scratch, job, bins);
}

template <typename Op>
__global__ void __launch_bounds__(THREADS)
    large_pass(Scratch *scratch, scatter job, int, bin_table table) {
    collect_large<Op>(scratch, job, table);
}

/* Reports a bad index, or else settles the piece's first `elements` from the scratch. */
__global__ void finish(int64_t *report, const Scratch *scratch, scatter job, int64_t elements) {
    if (scratch->bad != NO_BAD_INDEX) {
        if (thread_index() == 0) *report = report_of(&job, scratch->bad);
        return;
    }
    for (int64_t element = thread_index(); element < elements; element += thread_count())
        settle(&job, scratch->bins, element);
}

using Pass = void (*)(Scratch *, scatter, int, bin_table);

template <reduction OP, pld_type TYPE> Pass collector(bool small) {
    return small ? small_pass<BuiltIn<OP, TYPE>> : large_pass<BuiltIn<OP, TYPE>>;
}

template <reduction OP> Pass collector(pld_type type, bool small) {
    WITH_TYPE(type, known, return collector<OP, known>(small));
}

Pass collector(const scatter &job, bool small) {
    switch (job.reduction) {
    case REDUCE_SUM: return collector<REDUCE_SUM>(job.x.type, small);
    case REDUCE_PRODUCT: return collector<REDUCE_PRODUCT>(job.x.type, small);
    case REDUCE_MIN: return collector<REDUCE_MIN>(job.x.type, small);
    default: return collector<REDUCE_MAX>(job.x.type, small);
    }
}

/* As many blocks as run at once, since each has its bins to clear and to merge. */
unsigned blocks_for(int each, int64_t work) {
    const int64_t useful = divide_up(work, LEAST_PER_BLOCK);
    return unsigned(most_of(least_of(useful, int64_t{each} * gpu_multiprocessors()),
                            work / MOST_PER_BLOCK + 1));
}

int resident_blocks(Pass pass, int64_t work) {
    int each = 1;
    if (work > LEAST_PER_BLOCK * gpu_multiprocessors())
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, pass, THREADS, 0);
    return each;
}

/* Collects, and for a small output settles too. */
pld_status launch_users(Scratch *scratch, scatter job, int bins, cudaStream_t stream) {
    reducer_variant variant =
        reducer_variant_of(bins ? SOURCE_SCATTER_SMALL : SOURCE_SCATTER_LARGE);
    const pld_type type = reducer_type(job.users);
    const jit_request request =
        reducer_request(&variant, rule_for(REDUCE_USERS, job.users, type, type), nullptr);
    void *arguments[] = {&scratch, &job, &bins};
    const unsigned blocks = blocks_for(USERS_BLOCKS, job.indices.rows * job.out.columns);
    const pld_status status =
        jit_launch(&request, "collect_terms", {{blocks}, {THREADS}, 0}, arguments, stream);
    if (status || !bins) return status;
    return jit_launch(&request, "settle_bins", {{blocks_for(1, bins)}, {THREADS}, 0}, arguments,
                      stream);
}

} // namespace

size_t scatter_cuda_scratch(const pld_tile *tiles, const void *argument) {
    return sizeof(Scratch) + sizeof(int64_t) * size_t(table_for(scatter_of(tiles, argument)).words);
}

pld_status scatter_cuda(const pld_tile *tiles, const void *argument, void *given_stream) {
    scatter job = scatter_of(tiles, argument);
    if (job.indices.rows == 0) return PLD_OK;
    const auto stream = static_cast<cudaStream_t>(given_stream);
    auto *scratch = static_cast<Scratch *>(tiles[SCATTER_OPERANDS + TILE_SCRATCH].data);
    auto *report = static_cast<int64_t *>(tiles[SCATTER_OPERANDS + TILE_REPORT].data);
    const bool small = is_small(job);
    const int bins = small ? static_cast<int>(bin_count(&job)) : 0;
    const bin_table table = table_for(job);
    if (job.is_scaled) job.powers = WORDS;
    if (table.words) job = scatter_for_table(job, table);
    const auto launch = [&](Pass pass, int64_t work) {
        pass<<<blocks_for(resident_blocks(pass, work), work), THREADS, 0, stream>>>(scratch, job,
                                                                                    bins, table);
    };

    start<<<1, THREADS, 0, stream>>>(scratch, bins, job.empty, job.powers);
    const int64_t table_bins = table.slots * job.out.columns;
    const auto table_blocks = unsigned(least_of(divide_up(table_bins, THREADS), MOST_TABLE_BLOCKS));
    if (table.words)
        clear_table<<<table_blocks, THREADS, 0, stream>>>(scratch, table_bins, table.words,
                                                          job.empty);
    if (bins == 0 || job.only_counts)
        launch(job.indices.type == PLD_I32 ? count<PLD_I32> : count<PLD_I64>, job.indices.rows);
    const int64_t elements = job.out.rows * job.out.columns;
    if (elements > 0 && job.users) {
        const pld_status status = launch_users(scratch, job, bins, stream);
        if (status) return status;
    } else if (elements > 0 && !(small && job.only_counts)) {
        launch(collector(job, small), job.indices.rows * job.out.columns);
    }
    if (table.words) settle_table<<<table_blocks, THREADS, 0, stream>>>(scratch, job, table);
    const int64_t settled = small && !job.users ? elements : 0;
    finish<<<blocks_for(4, settled), THREADS, 0, stream>>>(report, scratch, job, settled);
    return launch_status();
}
