/* A tensor's stencil kernel, which NVRTC compiles after what stencil_jit.c prints.
 *
 * A thread computes a few elements along the slowest axis, and a block lies in a plane of the
 * others. With constant offsets, the edge rule is thus applied once for each neighbour in the plane
 * and once for each plane, so rims need no path of their own. */
#include "codelets/stencil/stencil_near.h"

struct Nears {
    surroundings of[Variant::NEARS];
};

/* The thread's first element, as the function's operands and the tensor have it; and one of its
 * own. */
struct Position {
    int64_t line, along;
    int down, across;
    Within index[TENSOR_AXES];
    const tensor_shape *shape;
    int64_t *stray; /* for a WatchedCentre */
};

template <int Place> __device__ inline int64_t given_at(user::Offset offset) {
    constexpr int axis = Variant::AXES[Place];
    return axis == 0   ? offset.row
           : axis == 1 ? offset.column
           : axis == 2 ? offset.third
           : axis == 3 ? offset.fourth
                       : 0;
}

/* Brings an offset within the reach; see struct stencil_argument. */
template <int Place> __device__ inline int offset_at(user::Offset offset, int64_t extent) {
    constexpr int reach = Variant::REACHES[Place];
    int64_t given = given_at<Place>(offset);
    if (Variant::SHORTENED && Variant::RULE == EDGE_CYCLIC && (given < -reach || given > reach))
        given %= extent;
    return int(most_of(-reach, least_of(reach, given)));
}

template <typename Index>
__device__ inline Index index_for(Index wanted, Index extent, bool &is_outside) {
    if (Variant::WRAPS_ONCE) return wanted + (wanted < 0 ? extent : wanted >= extent ? -extent : 0);
    if (Variant::RULE == EDGE_CYCLIC) return Index(edge_index(EDGE_CYCLIC, wanted, extent));
    is_outside |= wanted < 0 || wanted >= extent;
    return wanted < 0 ? 0 : wanted >= extent ? extent - 1 : wanted;
}

template <typename T, bool Consecutive> struct Centre {
    const surroundings &near;
    Position at;

    /* Goes on from the place in the plane along the slower axes. */
    template <int Place>
    __device__ Within follow(Within slower, user::Offset offset, bool &is_outside) const {
        if constexpr (Variant::AXES[Place] < 0) return slower;
        const Within extent = Within(at.shape->extent[Place]);
        const int step = offset_at<Place>(offset, extent);
        return slower * extent +
               (step ? index_for<Within>(at.index[Place] + step, extent, is_outside)
                     : at.index[Place]);
    }

    __device__ T operator[](user::Offset offset) const { return read<true>(offset); }

    /* The compiler drops an unused load only if it is a plain one. */
    template <bool ReadOnly> __device__ T read(user::Offset offset) const {
        bool is_outside = false;
        const Within along = follow<3>(
            follow<2>(follow<1>(0, offset, is_outside), offset, is_outside), offset, is_outside);
        const Within wanted = Within(near.origin[LINE] + at.line) +
                              (at.down + offset_at<0>(offset, near.extent[LINE]));
        const Within line = index_for<Within>(wanted, Within(near.extent[LINE]), is_outside);
        const near_band &band = near.bands[Variant::HAS_SIDES ? band_at(&near, line, 0) : MIDDLE];
        const T *plane = static_cast<const T *>(band.data) +
                         (line - (Variant::HAS_SIDES ? band.first[LINE] : 0)) * band.stride[LINE];
        /* With the plane's address hidden from the compiler, each load's takes one instruction. */
        if (ReadOnly) asm("" : "+l"(plane));
        const T *address =
            Consecutive && !Variant::HAS_SIDES ? plane + along : plane + along * band.stride[ALONG];
        const T value = ReadOnly ? __ldg(address) : *address;
        return Variant::RULE == EDGE_PADDED && is_outside
                   ? *reinterpret_cast<const T *>(&near.padding)
                   : value;
    }
};

/* It notes an offset beyond the radius. */
template <typename T, bool> struct WatchedCentre {
    const surroundings &near;
    Position at;

    template <int Place> __device__ void watch(user::Offset offset) const {
        constexpr int reach = Variant::REACHES[Place];
        const int64_t radius = Variant::SHORTENED ? at.shape->radius[Place] : reach,
                      given = given_at<Place>(offset);
        if (given < -radius || given > radius) *at.stray = given;
    }

    __device__ T operator[](user::Offset offset) const {
        watch<0>(offset), watch<1>(offset), watch<2>(offset), watch<3>(offset);
        return Centre<T, false>{near, at}.template read<false>(offset);
    }
};

__device__ inline Position own(Position first, int k) {
    first.down = k;
    return first;
}

/* As in stencil_skeleton.cuh, the compiler keeps only what decides the offsets. */
__device__ inline void look_for_strays(const Function &function, const Nears &nears, Position first,
                                       int count, int64_t *report) {
    int64_t stray = 0;
    first.stray = &stray;
#pragma unroll 1
    for (int k = 0; k < count; k++) evaluate<WatchedCentre>(function, nears.of, own(first, k));
    const int64_t *radius = first.shape->radius;
    if (stray)
        *report = stray_report(
            stray, most_of(most_of(radius[0], radius[1]), most_of(radius[2], radius[3])));
}

/* threadIdx.y counts the lines of the fastest axis, through the others. Told that half of a
 * multiprocessor's threads will do, the compiler starts all of a thread's loads at once. */
extern "C" __global__ void __launch_bounds__(Variant::THREADS,
                                             Variant::EACH > 1 ? 1024 / Variant::THREADS : 1)
    stencil(const __grid_constant__ Function function, const __grid_constant__ Nears nears,
            const __grid_constant__ stencil_piece piece, unsigned blocks_across, int64_t *report,
            const __grid_constant__ tensor_shape shape) {
    constexpr int EACH = Variant::EACH;
    Position first = {};
    first.shape = &shape;
    Count rest = Count(blockIdx.x / blocks_across) * blockDim.y + threadIdx.y;
    first.index[3] = Within(blockIdx.x % blocks_across) * blockDim.x + threadIdx.x;
    first.index[2] = rest % Count(shape.extent[2]), rest /= Count(shape.extent[2]);
    if constexpr (Variant::AXES[1] >= 0)
        first.index[1] = rest % Count(shape.extent[1]), rest /= Count(shape.extent[1]);
    first.line = int64_t(rest) * EACH;
#pragma unroll
    for (int place = Variant::AXES[1] >= 0 ? 1 : 2; place < TENSOR_AXES; place++) {
        if (first.index[place] < Within(shape.from[place]) ||
            first.index[place] >= Within(shape.to[place]))
            return;
        first.along = first.along * shape.extent[place] + first.index[place];
    }
    const int count = int(least_of(EACH, shape.extent[0] - first.line));
    if constexpr (Variant::WATCHED) look_for_strays(function, nears, first, count, report);
    auto *out = static_cast<Function::Result *>(piece.out) + first.line * piece.stride[LINE] +
                first.along * piece.stride[ALONG];
    if (EACH > 1 && count == EACH) {
        Function::Result results[EACH];
#pragma unroll
        for (int k = 0; k < EACH; k++)
            results[k] = evaluate<Centre>(function, nears.of, own(first, k));
#pragma unroll
        for (int k = 0; k < EACH; k++) out[k * piece.stride[LINE]] = results[k];
        return;
    }
#pragma unroll 1
    for (int k = 0; k < count; k++)
        out[k * piece.stride[LINE]] = evaluate<Centre>(function, nears.of, own(first, k));
}
