/* Dense reductions on a GPU: one launch, and a second if several results were cut into segments.
 * The kernels for a user's function or reducer are those of reducer_jit.cuh. */
#include "codelets/reduce/reduce_cuda.cuh"

#include "codelets/reduce/reduce_fold.cuh"

namespace skeleton {
namespace {

template <typename T, int N> struct alignas(N * sizeof(T)) Pack { T elements[N]; };

/* Unless they are `kept`, 16 bytes take no room in the first cache, which then lets more loads be
 * in flight. */
template <int N, typename T> __device__ Pack<T, N> load_pack(const T *address, bool kept) {
    if constexpr (N == 1) {
        return {*address};
    } else {
        int4 words;
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
        kept = true;
#endif
        if (kept)
            words = __ldg(reinterpret_cast<const int4 *>(address));
        else
            asm volatile("ld.global.nc.L1::no_allocate.v4.b32 {%0, %1, %2, %3}, [%4];"
                         : "=r"(words.x), "=r"(words.y), "=r"(words.z), "=r"(words.w)
                         : "l"(address));
        Pack<T, N> pack;
        memcpy(&pack, &words, sizeof pack);
        return pack;
    }
}

template <typename Op> struct DenseJob : Op {
    using T = typename Op::Element;
    static constexpr int INPUTS = Op::TERMS == OF_PRODUCTS ? 2 : 1;
    static constexpr int PACK = 16 / sizeof(T), LOADS = USUAL_LOADS;
    Index count, length;
    lines x;
    sink to;
    bool is_kept;

    template <int N> struct Loaded { Pack<T, N> of[INPUTS]; };
    template <int N> __device__ Loaded<N> load(Index line, Index i) const {
        const T *first = static_cast<const T *>(x.data) + line * x.line_stride + i * x.stride;
        Loaded<N> loaded = {load_pack<N>(first, is_kept)};
        if constexpr (INPUTS == 2)
            loaded.of[1] =
                load_pack<N>(static_cast<const T *>(x.other) + i * x.other_stride, false);
        return loaded;
    }
    template <int N> __device__ partial take(partial a, const Loaded<N> &in, int e, Index i) const {
        if constexpr (INPUTS == 2)
            return partial_take_product(this->rule(), a, in.of[0].elements, in.of[1].elements, e);
        else
            return partial_take(this->rule(), a, in.of[0].elements, e, i);
    }
    template <int N>
    __device__ partial take_exactly(partial a, partial &far, const Loaded<N> &in) const {
        return exactly::take_elements<Op::TERMS, T, N>(a, far, in.of[0].elements,
                                                       in.of[INPUTS - 1].elements);
    }
    __device__ partial leave(partial state, Index line) const {
        if (Op::METHOD == FIRST_LEAST_KEY && state.extra >= 0)
            state.extra = x.origin + line * x.line_weight + state.extra * x.weight;
        return state;
    }
};

/* From sm_90 on, a fold is launched while the kernel before it still runs, and waits for it. */
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
__device__ void admit_fold() { cudaTriggerProgrammaticLaunchCompletion(); }
__device__ void await_partials() { cudaGridDependencySynchronize(); }
#else
__device__ void admit_fold() {}
__device__ void await_partials() {}
#endif

template <typename Job>
__global__ __launch_bounds__(THREADS, 4) void along(Job job, Grid grid, Finish finish) {
    admit_fold();
    /* A thread that has a line to itself comes back for the rest of each sector. */
    if (Job::TERMS == OF_ELEMENTS && grid.lane_bits == 0 && grid.packed) {
        job.is_kept = true;
        reduce_along(job, {0, 0, grid.segment_length, 0, true});
    } else {
        job.is_kept = false;
        reduce_along(job, grid);
    }
    finish_in_last_block(job, finish);
}

/* The bytes from one slab of a tensor to the next, which blockIdx.z counts. */
struct Slabs {
    int64_t of_x, of_out;
};

template <typename Job>
__global__ __launch_bounds__(THREADS, 4) void across(Job job, Grid grid, Slabs slabs) {
    admit_fold();
    job.x.data = static_cast<const char *>(job.x.data) + blockIdx.z * slabs.of_x;
    job.to.out = static_cast<char *>(job.to.out) + blockIdx.z * slabs.of_out;
    job.is_kept = false;
    reduce_across<true>(job, grid);
}

/* It is all latency, which a method chosen at run time would add to. */
template <method METHOD> __global__ __launch_bounds__(THREADS) void fold(Fold job, Grid grid) {
    await_partials();
    reduce_along(FoldJob<METHOD>{job}, grid);
}

__global__ __launch_bounds__(THREADS) void merge_exactly(const exact_packed *other, bool takes_root,
                                                         sink to) {
    exactly::put([&](int i) { return int64_t{other->words[i]}; }, takes_root, to);
}

struct Plan {
    lines x;
    bool along;
    Grid grid;

    size_t scratch(struct rule rule) const {
        return x.count && rule.method != EXACT_SUM ? lines_scratch(&x, grid.segments) : 0;
    }
};

Plan plan_of(const lines &x, bool along, int64_t pack) {
    if (!x.count) return {x, along, {}};
    return {x, along,
            along ? grid_along(x.count, x.length, pack * USUAL_LOADS)
                  : grid_across(x.count, x.length, pack)};
}

Plan plan_of(struct rule rule, const lines &x) {
    const bool along = x.count == 1 || (lines_run_along(&x) && x.length > SHORT_LINE);
    const int64_t pack = 16 / type_size(rule.type);
    Plan plan = plan_of(x, along, pack);
    plan.grid.packed = has_packs(x, along, pack);
    return plan;
}

Plan plan_of(values *made, reducer_variant *variant, const pld_tile *tiles,
             const reduce_argument *argument) {
    /* Rows from which a thread keeps some of its own in registers; and lines from which that pays
     * for a whole reduction's many partials. */
    constexpr int64_t MANY_PAIRS = 128, LONG_PAIRS = 1024;
    values_of(made, tiles, argument, SHORT_LINE + 1, MANY_PAIRS);
    if (made->is_whole && made->is_pairs && made->walk.lines >= LONG_PAIRS) made->along = false;
    *variant = reducer_variant_for(made);
    return plan_of(values_lines(made), made->along, variant->pack);
}

/* Calls launch(sink, finish), and then combines whatever partials that leaves in the scratch. */
template <typename Launch>
pld_status run_plan(struct rule rule, const Plan &plan, const sink &to, const pld_tile *extras,
                    cudaStream_t stream, Launch launch) {
    const lines &x = plan.x;
    if (!x.count) return PLD_OK;
    if (!plan.scratch(rule)) return launch(to, Finish{});
    auto *partials = static_cast<partial *>(extras[TILE_SCRATCH].data);
    auto *ticket = static_cast<unsigned *>(extras[TILE_TICKET].data);
    const int64_t results = x.whole ? 1 : x.count;
    const Finish finish = {plan.along && results == 1 ? ticket : nullptr, to};
    const pld_status status = launch(sink_into(partials), finish);
    if (status || finish.ticket) return status;
    return launch_fold(rule, partials, results, x.count / results * plan.grid.segments, to, nullptr,
                       stream);
}

} // namespace

pld_status launch_fold(struct rule rule, const partial *partials, int64_t count, int64_t length,
                       const sink &to, partial *scratch, cudaStream_t stream) {
    if (count == 0) return PLD_OK;
    const int64_t lanes = grid_lanes(divide_up(length, USUAL_LOADS));
    Grid grid = grid_cut(lanes, divide_up(count * lanes, THREADS), length,
                         scratch ? FOLD_SCRATCH : 1, THREADS * USUAL_LOADS * ROUNDS);
    Fold job = {rule, count, length, partials, grid.segments > 1 ? sink_into(scratch) : to};
    pld_status status = PLD_OK;
    if (rule.method == USERS) {
        void *arguments[] = {&job, &grid};
        status = reducer_launch(reducer_variant_of(SOURCE_FOLD), rule, nullptr, "fold",
                                {{grid.blocks, grid.segments}, {THREADS}, 0}, arguments, stream);
    } else {
        void (*kernel)(Fold, Grid) = nullptr;
#define RULE_ROW(METHOD, ...) \
    if (rule.method == METHOD) kernel = fold<METHOD>;
        BUILT_IN_RULES(RULE_ROW)
#undef RULE_ROW
        cudaFuncAttributes compiled = {};
        cudaFuncGetAttributes(&compiled, kernel);
        cudaLaunchAttribute early = {};
        early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
        early.val.programmaticStreamSerializationAllowed = 1;
        const cudaLaunchConfig_t launch = {dimensions_of(grid),      THREADS, 0, stream, &early,
                                           compiled.ptxVersion >= 90};
        if (launch_is_recorded())
            launcher(kernel, launch.gridDim, THREADS, 0, stream)(job, grid);
        else
            cudaLaunchKernelEx(&launch, kernel, job, grid);
        status = launch_status();
    }
    if (status || grid.segments == 1) return status;
    return launch_fold(rule, scratch, 1, grid.segments, to, nullptr, stream);
}

size_t launch_lines_scratch(struct rule rule, const lines &x) {
    return plan_of(rule, x).scratch(rule);
}

pld_status launch_lines(struct rule rule, const lines &x, const sink &to, const pld_tile *extras,
                        cudaStream_t stream) {
    const Plan plan = plan_of(rule, x);
    return run_plan(rule, plan, to, extras, stream, [&](const sink &into, const Finish &finish) {
        with_operator<true>(rule, [&](auto op) {
            using Job = DenseJob<decltype(op)>;
            const Job job = {op, x.count, x.length, x, into, false};
            if (plan.along)
                launcher(along<Job>, dimensions_of(plan.grid), THREADS, 0, stream)(job, plan.grid,
                                                                                   finish);
            else if constexpr (op.TERMS == OF_ELEMENTS)
                launcher(across<Job>, dimensions_of(plan.grid), THREADS, 0, stream)(job, plan.grid,
                                                                                    {});
        });
        return launch_status();
    });
}

} // namespace skeleton

using namespace skeleton;

size_t reduce_cuda_scratch(const pld_tile *tiles, const void *untyped) {
    const auto *argument = static_cast<const reduce_argument *>(untyped);
    const struct rule rule = rule_of(tiles, argument);
    values made;
    reducer_variant variant;
    return argument->function
               ? plan_of(&made, &variant, tiles, argument).scratch(rule)
               : launch_lines_scratch(rule, lines_of(rule, &tiles[REDUCE_INPUT], argument));
}

pld_status reduce_cuda(const pld_tile *tiles, const void *untyped, void *untyped_stream) {
    const auto *argument = static_cast<const reduce_argument *>(untyped);
    const auto stream = static_cast<cudaStream_t>(untyped_stream);
    const pld_tile *extras = &tiles[REDUCE_INPUT + argument->inputs];
    const struct rule rule = rule_of(tiles, argument);
    const sink to = sink_of(tiles, argument);
    if (!argument->function)
        return launch_lines(rule, lines_of(rule, &tiles[REDUCE_INPUT], argument), to, extras,
                            stream);

    values made;
    reducer_variant variant;
    Plan plan = plan_of(&made, &variant, tiles, argument);
    return run_plan(rule, plan, to, extras, stream, [&](sink into, Finish finish) {
        void *arguments[] = {made.walk.operands, &plan.x.count, &plan.x.length, &into,
                             &plan.grid,         &finish};
        return reducer_launch(variant, rule, argument->function, "map_reduce",
                              {{plan.grid.blocks, plan.grid.segments}, {THREADS}, 0}, arguments,
                              stream);
    });
}

pld_status reduce_slabs_cuda(const pld_tile *tiles, const void *untyped, void *stream) {
    constexpr int64_t MOST_SLABS = 65535;
    const struct rule rule = rule_of(tiles, static_cast<const reduce_argument *>(untyped));
    const int64_t size = type_size(rule.type), pack = 16 / size;
    const Slabs slabs = {tiles[1].row_stride * size,
                         tiles->row_stride * int64_t(type_size(tiles->type))};
    for (int64_t first = 0; first < tiles->rows; first += MOST_SLABS) {
        const lines x = slab_lines(tiles, first, 0);
        Grid grid = grid_across(x.count, x.length, pack);
        grid.segments = 1, grid.segment_length = x.length;
        grid.packed = has_packs(x, false, pack) && slabs.of_x % 16 == 0;
        const dim3 blocks(grid.blocks, 1, unsigned(least_of(tiles->rows - first, MOST_SLABS)));
        with_operator<true>(rule, [&](auto op) {
            using Job = DenseJob<decltype(op)>;
            if constexpr (op.TERMS == OF_ELEMENTS)
                launcher(across<Job>, blocks, THREADS, 0, stream)(
                    {op, x.count, x.length, x, slab_sink(tiles, first, 0), false}, grid, slabs);
        });
    }
    return launch_status();
}

pld_status reduce_merge_cuda(const pld_tile *tiles, const void *untyped, void *stream) {
    const auto *argument = static_cast<const reduce_argument *>(untyped);
    const pld_tile &other = tiles[REDUCE_INPUT];
    if (rule_of(tiles, argument).method == EXACT_SUM) {
        launcher(merge_exactly, 1, THREADS, 0, static_cast<cudaStream_t>(stream))(
            static_cast<const exact_packed *>(other.data), argument->terms == OF_SQUARES,
            sink_of(tiles, argument));
        return launch_status();
    }
    return launch_fold(rule_of(tiles, argument), static_cast<const partial *>(other.data),
                       other.rows / PARTIAL_WORDS, 1, sink_of(tiles, argument), nullptr,
                       static_cast<cudaStream_t>(stream));
}
