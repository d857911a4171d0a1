/* Copies and converts between any types, along up to four axes with any strides. */
#ifndef CODELETS_COPY_COPY_H
#define CODELETS_COPY_COPY_H

#include "codelets/common/number.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The operands are the output, and memory or a constant of its shape. They overlap only if they are
 * the very same elements. It reads no argument. */
extern const struct kernel copy_kernel;

enum { COPY_AXES = 4, COPY_FAST = COPY_AXES - 1 };

/* The axes are in the output's order, joined where both allow it, after any of extent 1. */
struct copy {
    void *to;
    const void *from; /* NULL for a constant */
    struct number constant;
    pld_type to_type, from_type;
    int64_t extent[COPY_AXES], to_stride[COPY_AXES], from_stride[COPY_AXES];
    /* The input's memory runs along the axis before the last, which has been moved there. */
    bool transposes;
};

struct copy copy_of(const pld_tile *tiles);

ANY_DEVICE bool copy_converts(const struct copy *copy) {
    return !copy->from || copy->from_type != copy->to_type;
}

/* Where line number `line`, counted over the first `axes`, begins in each. */
struct copy_start {
    int64_t to, from;
};

FOLDED struct copy_start copy_start_of(const struct copy *copy, int axes, int64_t line) {
    struct copy_start start = {0, 0};
    for (int axis = axes - 1; axis >= 0; axis--) {
        const int64_t extent = copy->extent[axis],
                      rest = !axis || line < extent ? 0 : line / extent;
        start.to += (line - rest * extent) * copy->to_stride[axis];
        start.from += (line - rest * extent) * copy->from_stride[axis];
        line = rest;
    }
    return start;
}

pld_status copy_cuda(const pld_tile *tiles, const void *argument, void *stream);

#ifdef __cplusplus
}
#endif
#endif
