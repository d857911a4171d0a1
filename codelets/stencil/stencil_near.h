/* Finding a neighbour, on any device. Pairs are indexed by LINE and ALONG. */
#ifndef CODELETS_STENCIL_STENCIL_NEAR_H
#define CODELETS_STENCIL_STENCIL_NEAR_H

#include "codelets/common/kernel.h"

enum { LINE, ALONG };
enum { BEFORE, MIDDLE, AFTER, BANDS };

/* pld_edge, which a GPU's source does not have. */
enum edge_rule { EDGE_NEAREST = 1, EDGE_CYCLIC, EDGE_PADDED };

struct near_band {
    const void *data;
    int64_t stride[2], first[2]; /* where `data` lies in the surroundings */
};

/* All that a task has of a neighbourhood's operand: three bands in a row along one axis, of which
 * the middle one holds the centres. What lies outside them is beyond the edge. */
struct surroundings {
    struct near_band bands[BANDS];
    int64_t axis, extent[2];
    int64_t origin[2]; /* of the piece */
    int64_t reach[2];
    enum edge_rule rule;
    union element padding;
    int64_t radii[2]; /* of the window */
};

/* The report of an offset beyond the radius. An offset beyond FARTHEST_STRAY is reported as that.
 */
#define FARTHEST_STRAY ((int64_t)UINT32_MAX)
#define STRAY_UNIT ((int64_t)INT32_MAX + 1)
ANY_DEVICE int64_t stray_report(int64_t offset, int64_t radius) {
    return most_of(-FARTHEST_STRAY, least_of(FARTHEST_STRAY, offset)) * STRAY_UNIT + radius;
}

/* The index in [0, extent) that stands for this one, or -1 for the padding. */
ANY_DEVICE int64_t edge_index(enum edge_rule rule, int64_t index, int64_t extent) {
    if (index >= 0 && index < extent) return index;
    if (rule == EDGE_PADDED) return -1;
    if (rule == EDGE_NEAREST) return index < 0 ? 0 : extent - 1;
    const int64_t rest = index % extent;
    return rest < 0 ? rest + extent : rest;
}

ANY_DEVICE int band_at(const struct surroundings *near, int64_t line, int64_t along) {
    const bool by_lines = near->axis == LINE;
    const int64_t index = by_lines ? line : along;
    const struct near_band *middle = &near->bands[MIDDLE], *after = &near->bands[AFTER];
    return (index >= (by_lines ? middle->first[LINE] : middle->first[ALONG])) +
           (index >= (by_lines ? after->first[LINE] : after->first[ALONG]));
}

ANY_DEVICE int64_t band_offset(const struct near_band *band, int64_t line, int64_t along) {
    return (line - band->first[LINE]) * band->stride[LINE] +
           (along - band->first[ALONG]) * band->stride[ALONG];
}

/* A piece of the output, and the part of it whose neighbours are all in the middle bands. */
struct stencil_piece {
    void *out;
    int64_t stride[2], extent[2];
    int64_t inner_from[2], inner_to[2];
};

/* A piece of a tensor, with its axes by their places in memory. The first is that of the lines.
 * With three dimensions, the second place has no axis, and an extent of 1. */
enum { TENSOR_AXES = 4, TENSOR_FAST = TENSOR_AXES - 1 };

struct tensor_shape {
    int axis[TENSOR_AXES]; /* or -1 */
    int64_t extent[TENSOR_AXES], reach[TENSOR_AXES], radius[TENSOR_AXES];
    int64_t from[TENSOR_AXES], to[TENSOR_AXES]; /* what is computed */
};

#endif
