/* The stencil's kernel, which NVRTC compiles after what stencil_jit.c prints: Function, Variant and
 * evaluate.
 *
 * A thread computes a few elements, one above another, and a warp's lie side by side. Its reads are
 * thus coalesced at any alignment, and with constant offsets the compiler loads each neighbour once
 * for all of them. The caches do the rest, so there is no shared memory and no limit to the radius.
 */
#include "codelets/stencil_near.h"

struct Nears {
    surroundings of[Variant::NEARS];
};

/* As on CPUs, an offset beyond the radius counts as the radius. */
template <int Axis>
__device__ inline int offset_along(const surroundings &near, user::Offset offset) {
    constexpr int known = Axis == LINE ? Variant::LINE_REACH : Variant::ALONG_REACH;
    const int reach = Variant::GENERAL ? int(near.reach[Axis]) : known;
    return max(-reach, min(reach, (Axis == ALONG) == Variant::DOWN ? offset.row : offset.column));
}

/* The thread's first element in the piece, and one of its own from there. */
struct Position {
    int64_t line, along;
    int down, across;
};

template <typename T, bool Consecutive> struct InnerCentre {
    const surroundings &near;
    Position at;

    __device__ T operator[](user::Offset offset) const {
        const near_band &band = near.bands[MIDDLE];
        const int64_t step = Consecutive ? 1 : band.stride[ALONG];
        const T *first = static_cast<const T *>(band.data) +
                         (near.origin[LINE] - band.first[LINE] + at.line) * band.stride[LINE] +
                         (near.origin[ALONG] - band.first[ALONG] + at.along) * step;
        return __ldg(first +
                     (int64_t{at.down} + offset_along<LINE>(near, offset)) * band.stride[LINE] +
                     (int64_t{at.across} + offset_along<ALONG>(near, offset)) * step);
    }
};

/* It avoids branches and division, which would keep a thread's loads from overlapping. */
template <typename T, bool> struct RimCentre {
    const surroundings &near;
    Position at;

    __device__ edge_rule rule() const {
        return Variant::GENERAL ? near.rule : edge_rule(Variant::RULE);
    }

    __device__ int64_t index(int axis, int64_t in_piece) const {
        const int64_t wanted = near.origin[axis] + in_piece, extent = near.extent[axis];
        if (Variant::WRAPS_ONCE)
            return wanted + (wanted < 0 ? extent : wanted >= extent ? -extent : 0);
        return edge_index(rule(), wanted, extent);
    }

    __device__ T operator[](user::Offset offset) const {
        int64_t line = index(LINE, at.line + at.down + offset_along<LINE>(near, offset));
        int64_t along = index(ALONG, at.along + at.across + offset_along<ALONG>(near, offset));
        const bool is_padding = rule() == EDGE_PADDED && (line < 0 || along < 0);
        if (rule() == EDGE_PADDED) line = most_of(line, 0), along = most_of(along, 0);
        const near_band &band =
            near.bands[Variant::HAS_SIDES ? band_at(&near, line, along) : MIDDLE];
        const T value = __ldg(static_cast<const T *>(band.data) + band_offset(&band, line, along));
        return is_padding ? *reinterpret_cast<const T *>(&near.padding) : value;
    }
};

/* With too few lines, a thread's elements lie along one, a block's width apart. */
__device__ inline Position own(Position first, int k) {
    return {first.line, first.along, Variant::STACKED ? k : 0,
            Variant::STACKED ? 0 : k * Variant::THREADS};
}

__device__ inline void store(const stencil_piece &piece, Position at, Function::Result value) {
    const int64_t step = Variant::CONSECUTIVE ? 1 : piece.stride[ALONG];
    static_cast<Function::Result *>(
        piece.out)[(at.line + at.down) * piece.stride[LINE] + (at.along + at.across) * step] =
        value;
}

template <template <typename, bool> class Centre>
__device__ inline void compute_all(const Function &function, const Nears &nears,
                                   const stencil_piece &piece, Position first) {
    Function::Result results[Variant::EACH];
#pragma unroll
    for (int k = 0; k < Variant::EACH; k++)
        results[k] = evaluate<Centre>(function, nears.of, own(first, k));
#pragma unroll
    for (int k = 0; k < Variant::EACH; k++) store(piece, own(first, k), results[k]);
}

/* In a narrow piece most warps touch a rim, and would take both paths. */
extern "C" __global__ void __launch_bounds__(Variant::THREADS)
    stencil(const __grid_constant__ Function function, const __grid_constant__ Nears nears,
            const __grid_constant__ stencil_piece piece, unsigned blocks_across) {
    constexpr int EACH = Variant::EACH;
    const int64_t band = blockIdx.x / blocks_across, column = blockIdx.x % blocks_across;
    const Position first = {(band * blockDim.y + threadIdx.y) * (Variant::STACKED ? EACH : 1),
                            column * blockDim.x * (Variant::STACKED ? 1 : EACH) + threadIdx.x};
    const Position last = own(first, EACH - 1);
    if constexpr (Variant::NARROW) {
        if (first.line + last.down < piece.extent[LINE] && first.along < piece.extent[ALONG])
            return compute_all<RimCentre>(function, nears, piece, first);
    } else if (first.line >= piece.inner_from[LINE] &&
               first.line + last.down < piece.inner_to[LINE] &&
               first.along >= piece.inner_from[ALONG] &&
               first.along + last.across < piece.inner_to[ALONG]) {
        return compute_all<InnerCentre>(function, nears, piece, first);
    }
#pragma unroll 1
    for (int k = 0; k < EACH; k++) {
        const Position at = own(first, k);
        if (at.line + at.down >= piece.extent[LINE] || at.along + at.across >= piece.extent[ALONG])
            return;
        store(piece, at, evaluate<RimCentre>(function, nears.of, at));
    }
}
