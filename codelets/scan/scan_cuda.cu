#include "codelets/common/launch.cuh"
#include "codelets/scan/scan.h"
#include "codelets/scan/scan_partial.h"
#include "codelets/scan/scan_rows.cuh"

#include <type_traits>

namespace {

/* A State is the part of a partial that matters, since every word of it is shuffled and posted. */
template <typename T, method METHOD> struct BuiltIn {
    using Element = T;
    using State = std::conditional_t<
        METHOD == REAL_PRODUCT, partial,
        std::conditional_t<METHOD == REAL_SUM || sizeof(T) == 8, int64_t, int32_t>>;
    static constexpr bool WIDENS = sizeof(T) == 8 && METHOD != LEAST_KEY;
    int32_t flip;

    __device__ rule get_rule() const { return {METHOD, type_of<T>, flip, OF_ELEMENTS, nullptr}; }
    static __device__ partial whole(partial state) { return state; }
    static __device__ partial whole(int64_t state) { return partial_of(state, 0); }
    static __device__ State part(partial all) {
        if constexpr (METHOD == REAL_PRODUCT)
            return all;
        else
            return State(all.value);
    }

    __device__ State lift(T x) const { return take(part(partial_identity(get_rule())), x); }
    __device__ State take(State a, T x) const {
        return part(scan_take(get_rule(), whole(a), &x, 0));
    }
    __device__ State combine(State a, State b) const {
        return part(scan_combine(get_rule(), whole(a), whole(b)));
    }
    __device__ T lower(State a) const {
        union {
            T element;
            int64_t room;
        } result;
        scan_store(get_rule(), whole(a), &result, 0);
        return result.element;
    }
};

template <typename Op>
__global__ void __launch_bounds__(SCAN_THREADS, SCAN_BLOCKS)
    scan(const Op op, const scan_launch launch) {
    scanning::scan(op, launch);
}

template <typename Op>
__global__ void __launch_bounds__(SCAN_THREADS)
    scan_rows(const Op op, const scan_rows_launch launch) {
    scanning::scan_rows(op, launch);
}

/* Calls `run` with the Op of a built-in reducer. */
template <typename Run> void with_built_in(const pld_reducer *op, pld_type type, Run run) {
    const rule by = rule_for(reducer_reduction(op), nullptr, type, type);
    with_type(type, [&](auto zero) {
        using T = decltype(zero);
        constexpr bool REAL = std::is_floating_point_v<T>;
        constexpr method SUM = REAL ? REAL_SUM : WRAPPING_SUM;
        constexpr method PRODUCT = REAL ? REAL_PRODUCT : WRAPPING_PRODUCT;
        if (by.method == SUM) run(BuiltIn<T, SUM>{});
        if (by.method == PRODUCT) run(BuiltIn<T, PRODUCT>{});
        if (by.method == LEAST_KEY) run(BuiltIn<T, LEAST_KEY>{by.flip});
    });
}

int64_t blocks_for(const pld_tile *tiles) {
    const int64_t bytes = tiles[SCAN_X].rows * int64_t(type_size(tiles[SCAN_OUT].type));
    return most_of(1, divide_up(bytes, SCAN_BLOCK_BYTES));
}

} // namespace

size_t scan_cuda_scratch(const pld_tile *tiles, const void *argument) {
    const pld_reducer *op = static_cast<const scan_argument *>(argument)->op;
    const size_t state_bytes = op == PLD_PRODUCT ? sizeof(partial) : sizeof(element);
    return size_t(blocks_for(tiles) - 1) * 2 * state_bytes;
}

pld_status scan_cuda(const pld_tile *tiles, const void *argument, void *stream) {
    const auto *what = static_cast<const scan_argument *>(argument);
    const auto queue = static_cast<cudaStream_t>(stream);
    const auto blocks = unsigned(blocks_for(tiles));
    scan_launch launch = scan_launch_of(tiles, what);
    launch.notices = tiles[SCAN_OPERANDS + TILE_SCRATCH].data;
    if (blocks > 1)
        if (const auto error =
                launch_fill(launch.notices, 0, scan_cuda_scratch(tiles, what), queue))
            return launch_status(error);
    if (!reducer_is_built_in(what->op)) return scan_jit(what->op, &launch, blocks, stream);
    with_built_in(what->op, tiles[SCAN_OUT].type, [&](auto op) {
        launcher(scan<decltype(op)>, blocks, SCAN_THREADS, 0, stream)(op, launch);
    });
    return launch_status();
}

pld_status scan_rows_cuda(const pld_tile *tiles, const void *argument, void *stream) {
    const auto *what = static_cast<const scan_argument *>(argument);
    scan_rows_launch launch = scan_rows_launch_of(tiles, what);
    const auto blocks = unsigned(divide_up(launch.rows << launch.lane_bits, SCAN_THREADS));
    if (!reducer_is_built_in(what->op)) return scan_rows_jit(what->op, &launch, blocks, stream);
    with_built_in(what->op, tiles[SCAN_OUT].type, [&](auto op) {
        launcher(scan_rows<decltype(op)>, blocks, SCAN_THREADS, 0, stream)(op, launch);
    });
    return launch_status();
}
