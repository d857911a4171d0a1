/* Reducing a tall least-squares problem without gathering it (Demmel, Grigori, Hoemmen and Langou,
 * 2012). Each stretch of rows is made triangular where it lies, and the triangles are merged in
 * pairs. */
#ifndef PATTERNS_FACTOR_TALL_H
#define PATTERNS_FACTOR_TALL_H

#include "call/call.h"

/* r x = sides. Both are parts of temporary tiles at the device. */
struct triangular_system {
    struct view r, sides;
    const struct device *device;
};

/* For a x = b, with a's columns multiplied by the scales. It fails unless `a` is finite. */
struct triangular_system make_triangular(struct call *call, const struct view *a,
                                         const struct view *b, const struct view *column_scales);

#endif
