/* Scans of rows, for nvcc and NVRTC alike, with the Op of scan_skeleton.cuh. Some lanes of a warp
 * go along each row, a pack each at a time. */
#ifndef CODELETS_SCAN_SCAN_ROWS_CUH
#define CODELETS_SCAN_SCAN_ROWS_CUH

#include "codelets/scan/scan_skeleton.cuh"

namespace scanning {

/* Turns after which a row's state starts anew, so that a user's sum of floats loses few bits. */
constexpr int TURNS_IN_A_CHAIN = 64;

template <typename State>
__device__ __forceinline__ State shuffle_from(State state, int lane, int lanes) {
    unsigned words[sizeof state / 4];
    memcpy(words, &state, sizeof state);
#pragma unroll
    for (unsigned &word : words) word = __shfl_sync(~0U, word, lane, lanes);
    memcpy(&state, words, sizeof state);
    return state;
}

template <typename Op>
__device__ __forceinline__ typename Op::Element element_at(const scan_launch &row, int64_t at) {
    using Element = typename Op::Element;
    if constexpr (Op::WIDENS) {
        if (row.x_type == PLD_F32) return Element(static_cast<const float *>(row.x)[at]);
        if (row.x_type != PLD_F64) return Element(integer_at(row.x_type, row.x, at));
    }
    return static_cast<const Element *>(row.x)[at];
}

template <typename Op>
__device__ __forceinline__ void scan_rows(const Op &op, const scan_rows_launch &launch) {
    using Element = typename Op::Element;
    using State = typename Op::State;
    constexpr int SIZE = Pack<Element>::SIZE;
    const scan_launch &first = launch.first;
    const int lanes = 1 << launch.lane_bits, lane = int(threadIdx.x) & (lanes - 1);
    const int64_t row = (int64_t{blockIdx.x} * SCAN_THREADS + threadIdx.x) >> launch.lane_bits;
    const int length = row < launch.rows ? int(first.count) : 0;
    Element none;
    memcpy(&none, &first.identity, sizeof none);

    State far = op.lift(none), near = far;
    for (int turn = 0, at = lane * SIZE; at - lane * SIZE < first.count;
         turn++, at += lanes * SIZE) {
        const int64_t from = row * launch.x_row_step + at * first.x_step;
        const bool is_whole = at + SIZE <= length;
        Pack<Element> pack;
        if (is_whole && first.loads_packs) {
            pack = *reinterpret_cast<const Pack<Element> *>(static_cast<const Element *>(first.x) +
                                                            from);
        } else {
#pragma unroll
            for (int e = 0; e < SIZE; e++)
                pack.elements[e] =
                    at + e < length ? element_at<Op>(first, from + e * first.x_step) : none;
        }

        State through = op.lift(pack.elements[0]);
#pragma unroll
        for (int e = 1; e < SIZE; e++) through = op.take(through, pack.elements[e]);
        for (int distance = 1; distance < lanes; distance *= 2) {
            const State earlier = shuffle_up(through, distance);
            if (lane >= distance) through = op.combine(earlier, through);
        }
        const State earlier = shuffle_up(through, 1);
        State state = op.combine(far, lane ? op.combine(near, earlier) : near);
#pragma unroll
        for (Element &element : pack.elements) {
            const State before = state;
            state = op.take(state, element);
            element = op.lower(first.is_exclusive ? before : state);
        }
        near = op.combine(near, shuffle_from(through, lanes - 1, lanes));
        if (turn % TURNS_IN_A_CHAIN == TURNS_IN_A_CHAIN - 1)
            far = op.combine(far, near), near = op.lift(none);

        Element *to =
            static_cast<Element *>(first.out) + row * launch.out_row_step + at * first.out_step;
        if (is_whole && first.stores_packs) {
            *reinterpret_cast<Pack<Element> *>(to) = pack;
        } else {
#pragma unroll
            for (int e = 0; e < SIZE; e++)
                if (at + e < length) to[e * first.out_step] = pack.elements[e];
        }
    }
}

} // namespace scanning

#endif
