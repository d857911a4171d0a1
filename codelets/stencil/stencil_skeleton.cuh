/* The stencil's kernel, which NVRTC compiles after what stencil_jit.c prints: Function, Variant and
 * evaluate.
 *
 * A thread computes a few elements, one above another, and a warp's lie side by side. Its reads are
 * thus coalesced at any alignment, and with constant offsets the compiler loads each neighbour once
 * for all of them. The caches do the rest, so there is no shared memory and no limit to the radius.
 */
#include "codelets/stencil/stencil_near.h"

struct Nears {
    surroundings of[Variant::NEARS];
};

/* In a specialised kernel the compiler knows the reach. */
template <int Axis> __device__ inline int reach_along(const surroundings &near) {
    constexpr int known = Axis == LINE ? Variant::LINE_REACH : Variant::ALONG_REACH;
    return Variant::GENERAL ? int(near.reach[Axis]) : known;
}

template <int Axis> __device__ inline int64_t given_along(user::Offset offset) {
    return (Axis == ALONG) == Variant::DOWN ? offset.row : offset.column;
}

/* Brings an offset within the reach; see struct stencil_argument. */
template <int Axis>
__device__ inline int offset_along(const surroundings &near, user::Offset offset) {
    const int reach = reach_along<Axis>(near);
    int given = int(given_along<Axis>(offset));
    if (Variant::SHORTENED && near.rule == EDGE_CYCLIC && (given < -reach || given > reach))
        given = int(given % near.extent[Axis]);
    return max(-reach, min(reach, given));
}

/* The thread's first element in the piece, and one of its own from there. */
struct Position {
    int64_t line, along;
    int down, across;
    int64_t *stray; /* for a WatchedCentre */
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

    __device__ T operator[](user::Offset offset) const { return read<true>(offset); }

    /* The compiler drops an unused load only if it is a plain one. */
    template <bool ReadOnly> __device__ T read(user::Offset offset) const {
        int64_t line = index(LINE, at.line + at.down + offset_along<LINE>(near, offset));
        int64_t along = index(ALONG, at.along + at.across + offset_along<ALONG>(near, offset));
        const bool is_padding = rule() == EDGE_PADDED && (line < 0 || along < 0);
        if (rule() == EDGE_PADDED) line = most_of(line, 0), along = most_of(along, 0);
        const near_band &band =
            near.bands[Variant::HAS_SIDES ? band_at(&near, line, along) : MIDDLE];
        const T *address = static_cast<const T *>(band.data) + band_offset(&band, line, along);
        const T value = ReadOnly ? __ldg(address) : *address;
        return is_padding ? *reinterpret_cast<const T *>(&near.padding) : value;
    }
};

/* It notes an offset beyond the radius. */
template <typename T, bool> struct WatchedCentre {
    const surroundings &near;
    Position at;

    template <int Axis> __device__ void watch(user::Offset offset) const {
        const int64_t radius = Variant::SHORTENED ? near.radii[Axis] : reach_along<Axis>(near);
        const int64_t given = given_along<Axis>(offset);
        if (given < -radius || given > radius) *at.stray = given;
    }

    __device__ T operator[](user::Offset offset) const {
        watch<LINE>(offset);
        watch<ALONG>(offset);
        return RimCentre<T, false>{near, at}.template read<false>(offset);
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

__device__ inline bool is_in_piece(const stencil_piece &piece, Position at) {
    return at.line + at.down < piece.extent[LINE] && at.along + at.across < piece.extent[ALONG];
}

/* The values are not used, so the compiler keeps only what decides the offsets, and nothing if it
 * knows them. A check among the loads would keep it from unrolling the body's loops. */
__device__ inline void look_for_strays(const Function &function, const Nears &nears,
                                       const stencil_piece &piece, Position first,
                                       int64_t *report) {
    int64_t stray = 0;
#pragma unroll 1
    for (int k = 0; k < Variant::EACH; k++) {
        Position at = own(first, k);
        at.stray = &stray;
        if (is_in_piece(piece, at)) evaluate<WatchedCentre>(function, nears.of, at);
    }
    if (stray)
        *report = stray_report(stray, most_of(nears.of[0].radii[LINE], nears.of[0].radii[ALONG]));
}

/* In a narrow piece most warps touch a rim, and would take both paths. */
extern "C" __global__ void __launch_bounds__(Variant::THREADS)
    stencil(const __grid_constant__ Function function, const __grid_constant__ Nears nears,
            const __grid_constant__ stencil_piece piece, unsigned blocks_across, int64_t *report) {
    constexpr int EACH = Variant::EACH;
    const int64_t band = blockIdx.x / blocks_across, column = blockIdx.x % blocks_across;
    const Position first = {(band * blockDim.y + threadIdx.y) * (Variant::STACKED ? EACH : 1),
                            column * blockDim.x * (Variant::STACKED ? 1 : EACH) + threadIdx.x};
    if constexpr (Variant::WATCHED) look_for_strays(function, nears, piece, first, report);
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
        if (!is_in_piece(piece, at)) return;
        store(piece, at, evaluate<RimCentre>(function, nears.of, at));
    }
}
