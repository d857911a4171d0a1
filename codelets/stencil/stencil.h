/* A user's function of neighbourhoods, on one piece. */
#ifndef CODELETS_STENCIL_STENCIL_H
#define CODELETS_STENCIL_STENCIL_H

#include "codelets/jit/function.h"
#include "codelets/stencil/stencil_near.h"

/* The operands are the output, one for each parameter, and then for each neighbourhood the bands
 * before and after its own tile, which may be empty. An element may be the output's very own. */
enum { STENCIL_MOST_OPERANDS = 1 + BANDS * FUNCTION_MOST_OPERANDS };

struct stencil_argument {
    const pld_function *function;
    int64_t radii[TENSOR_AXES];
    /* How far a task looks along each axis, at most its radius. With EDGE_CYCLIC, a farther offset
     * is taken modulo the extent. With other rules it finds what the reach finds. */
    int64_t reach[TENSOR_AXES], extent[TENSOR_AXES];
    /* A tensor comes as a matrix. Its rows are axis order[0], and each has all of the others,
     * packed in their order. The kernel leaves out their rims if it `keeps_rims`. */
    int dimensions, order[TENSOR_AXES];
    bool keeps_rims;
    bool is_watched; /* offsets may pass the reach, or the radius */
    enum edge_rule rule;
    double padding;

    bool is_cut_between_columns[FUNCTION_MOST_OPERANDS]; /* for each neighbourhood in turn */
};

static inline int64_t stencil_radius(const struct stencil_argument *argument) {
    const int64_t *radii = argument->radii;
    return most_of(most_of(radii[0], radii[1]), most_of(radii[2], radii[3]));
}

/* Whether the plain loop could not bring every offset within the reach. It has one limit for both
 * axes of a matrix. */
static inline bool stencil_is_shortened(const struct stencil_argument *argument) {
    bool is_shortened = argument->dimensions == 2 && argument->reach[0] != argument->reach[1];
    for (int axis = 0; axis < argument->dimensions; axis++)
        is_shortened |= argument->reach[axis] < argument->radii[axis];
    return is_shortened;
}

/* The second is for an argument that is watched. Since it may report, no CUDA graph holds it. */
extern const struct kernel stencil_kernel, watched_stencil_kernel;

/* The largest magnitude of the body's offsets along an axis, if its text shows each to be a plain
 * number. Else INT64_MAX. */
int64_t stencil_farthest_offset(const pld_internal_code *code, int axis);

/* The task as lines, which are columns if `down`. */
struct stencil_plan {
    struct stencil_piece piece;
    bool down;
    int64_t reach[2];
    struct tensor_shape tensor;
    struct function_walk walk;
    int near_count;
    const pld_tile *extras;
    int parameters[FUNCTION_MOST_OPERANDS]; /* of each neighbourhood */
    struct surroundings nears[FUNCTION_MOST_OPERANDS];
};

/* Lines run along the output's memory, unless they would be shorter than `least_width`. */
void stencil_plan(struct stencil_plan *plan, const pld_tile *tiles,
                  const struct stencil_argument *argument, int64_t least_width);

pld_status stencil_cuda(const pld_tile *tiles, const void *argument, void *stream);

/* Compiles what stencil_cuda would launch, for an architecture such as 90. It needs no GPU. */
pld_status stencil_compile(const pld_tile *tiles, const void *argument, int architecture);

#endif
