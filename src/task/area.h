/* A rectangle of a tile: some lines, and some bytes of each. Zero is empty. */
#ifndef TASK_AREA_H
#define TASK_AREA_H

#include "codelets/common/kernel.h"

enum { AREA_LINES, AREA_BYTES, AREA_AXES };

struct area {
    int64_t from[AREA_AXES], to[AREA_AXES];
};

/* Where an operand's elements lie. */
struct footing {
    struct area area;
    int64_t first[AREA_AXES];
    int64_t pitch; /* the bytes from line to line that its strides assume */
    bool fills;    /* the area has no other elements */
};

static inline int64_t area_extent(struct area area, int axis) {
    return most_of(0, area.to[axis] - area.from[axis]);
}

static inline int64_t area_bytes(struct area area) {
    int64_t bytes = 1;
    for (int axis = 0; axis < AREA_AXES; axis++) bytes *= area_extent(area, axis);
    return bytes;
}

static inline struct area area_shared(struct area a, struct area b) {
    for (int axis = 0; axis < AREA_AXES; axis++) {
        a.from[axis] = most_of(a.from[axis], b.from[axis]);
        a.to[axis] = least_of(a.to[axis], b.to[axis]);
    }
    return a;
}

static inline bool areas_overlap(struct area a, struct area b) {
    return area_bytes(area_shared(a, b)) > 0;
}

static inline bool area_contains(struct area outer, struct area inner) {
    bool contains = true;
    for (int axis = 0; axis < AREA_AXES; axis++)
        contains &= outer.from[axis] <= inner.from[axis] && inner.to[axis] <= outer.to[axis];
    return contains;
}

/* The least that contains both. */
static inline struct area area_around(struct area a, struct area b) {
    if (!area_bytes(a) || !area_bytes(b)) return area_bytes(a) ? a : b;
    for (int axis = 0; axis < AREA_AXES; axis++) {
        a.from[axis] = least_of(a.from[axis], b.from[axis]);
        a.to[axis] = most_of(a.to[axis], b.to[axis]);
    }
    return a;
}

/* What is left of an area around a hole that overlaps it. Returns the number of parts. */
enum { AREA_MOST_RESTS = 2 * AREA_AXES };
static inline int area_without(struct area rests[AREA_MOST_RESTS], struct area area,
                               struct area hole) {
    int count = 0;
    for (int axis = 0; axis < AREA_AXES; axis++) {
        if (area.from[axis] < hole.from[axis]) {
            rests[count] = area;
            rests[count++].to[axis] = area.from[axis] = hole.from[axis];
        }
        if (area.to[axis] > hole.to[axis]) {
            rests[count] = area;
            rests[count++].from[axis] = area.to[axis] = hole.to[axis];
        }
    }
    return count;
}

#endif
