/* The grid on which a GPU reduces lines. It depends on the shape alone and not on the card, so that
 * all GPUs give the same bits. */
#ifndef CODELETS_REDUCE_REDUCE_GRID_CUH
#define CODELETS_REDUCE_REDUCE_GRID_CUH

#include "codelets/reduce/reduce_lines.h"
#include "codelets/reduce/reduce_skeleton.cuh"

namespace skeleton {

/* Measured on an H100 and an H200. */
constexpr int64_t ALONG_BLOCKS = 4096, ACROSS_BLOCKS = 1024; /* a grid with fewer cuts its lines */
constexpr int64_t ONE_LINE_BLOCKS = 512;                     /* for which even short segments pay */
constexpr int64_t ROUNDS = 4;        /* of loads, which pay for combining through a block */
constexpr int64_t ACROSS_LANES = 32; /* at least, if there are lines for them */
constexpr int64_t SHORT_LINE = 8;    /* elements, up to which a thread takes several lines */
constexpr int64_t PACKED_LINE = 32;  /* elements, below which coalesced stores matter more */

inline dim3 dimensions_of(const Grid &grid) { return {grid.blocks, grid.segments}; }

/* Into at most `wanted` segments, each a multiple of `unit` long. */
inline Grid grid_cut(int64_t lanes, int64_t blocks, int64_t length, int64_t wanted, int64_t unit) {
    const int64_t segment_length = most_of(divide_up(length, most_of(wanted, 1) * unit), 1) * unit;
    return {unsigned(blocks), unsigned(most_of(divide_up(length, segment_length), 1)),
            segment_length, __builtin_ctzll(uint64_t(lanes)), true};
}

inline int64_t grid_lanes(int64_t wanted) { return power_of_two_from(least_of(wanted, THREADS)); }

inline int64_t grid_segments(int64_t count, int64_t blocks, int64_t wanted_blocks) {
    return least_of(divide_up(wanted_blocks, blocks), CHEAP_PARTIALS / count);
}

/* These two are for `count` > 0 lines. A thread loads `round` elements at once, or `pack`. */
inline Grid grid_along(int64_t count, int64_t length, int64_t round) {
    const int64_t rounds = length / round;
    if (count == 1) {
        const int64_t wanted = least_of(ALONG_BLOCKS, rounds / (THREADS * ROUNDS));
        return grid_cut(THREADS, 1, length, most_of(ONE_LINE_BLOCKS, wanted), THREADS * round);
    }
    const int64_t lanes = grid_lanes(most_of(least_of(rounds, WARP), rounds / ROUNDS));
    const int64_t blocks = divide_up(count * lanes, THREADS);
    const int64_t segments = lanes < THREADS ? 1 : grid_segments(count, blocks, ALONG_BLOCKS);
    return grid_cut(lanes, blocks, length, segments, lanes * round * ROUNDS);
}

/* Layers within a block come before segments, which cost scratch and a launch. */
inline Grid grid_across(int64_t count, int64_t length, int64_t pack) {
    const int64_t packs = divide_up(count, pack), depth = USUAL_LOADS * ROUNDS;
    int64_t lanes = grid_lanes(packs);
    while (lanes > ACROSS_LANES && packs / lanes < ACROSS_BLOCKS &&
           length >= 2 * (THREADS / lanes) * depth)
        lanes /= 2;
    const int64_t blocks = divide_up(packs, lanes);
    return grid_cut(lanes, blocks, length, grid_segments(count, blocks, ACROSS_BLOCKS),
                    THREADS / lanes * depth);
}

/* Whether packs of so many elements, 16 bytes, can be loaded from lines in memory. */
inline bool has_packs(const lines &x, bool along, int64_t pack) {
    if (uintptr_t(x.data) % 16 || uintptr_t(x.other) % 16) return false;
    if (along)
        return x.stride == 1 && (!x.other || x.other_stride == 1) &&
               (x.count == 1 || x.line_stride % pack == 0);
    return x.line_stride == 1 && x.stride % pack == 0 && x.count % pack == 0 &&
           x.length >= PACKED_LINE;
}

} // namespace skeleton

#endif
