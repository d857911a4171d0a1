/* Stencils: a user's function of each element's neighbourhood.
 *
 *   PLD_FUNCTION(smooth, double, (pld_near_f64, u, double, rate), {
 *       return PLD_AT(u, 0) + rate * (PLD_AT(u, -1) - 2 * PLD_AT(u, 0) + PLD_AT(u, 1));
 *   })
 *
 *   const pld_window window = {.radius = 1, .edge = PLD_NEAREST};
 *   pld_stencil(next, &smooth, &window, now, pld_real(0.1)); */
#ifndef PLEIAD_STENCIL_H
#define PLEIAD_STENCIL_H

#include <pleiad/function.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What lies beyond the edge of an operand. The edge is the view's, whatever its array holds there.
 */
typedef enum {
    PLD_NEAREST = 1, /* the nearest element */
    PLD_CYCLIC,      /* the other end */
    PLD_PADDED,      /* `padding`, which a neighbourhood of integers must hold exactly */
    PLD_UNTOUCHED    /* nothing: the output stays as it was within `radius` of the edge */
} pld_edge;

typedef struct {
    int64_t radius; /* the largest offset given to PLD_AT, along each axis; a larger one fails */
    pld_edge edge;
    double padding;
    int64_t radii[PLD_MOST_DIMENSIONS]; /* one for each axis, used if `radius` is 0 */
} pld_window;

/* pld_stencil(out, &f, &window, operands...) is pld_map for a
 * function whose parameters may be neighbourhoods. `out` may overlap any operand; one that is a
 * neighbourhood is then copied first. Between arrays that are cut alike, only halos move. */
#define pld_stencil(...) PLD_INTERNAL_CALL(stencil, __VA_ARGS__)
pld_future pld_stencil_n(pld_array out, const pld_function *f, const pld_window *window, int count,
                         const pld_array *operands);

struct pld_internal_stencil {
    pld_array pld_out;
    const pld_function *pld_f;
    const pld_window *pld_w;
    PLD_INTERNAL_OPERANDS
};
static inline pld_future pld_internal_call_stencil(struct pld_internal_stencil pld_given) {
    PLD_INTERNAL_LIST;
    return pld_stencil_n(pld_given.pld_out, pld_given.pld_f, pld_given.pld_w,
                         pld_internal_count(pld_list), pld_list);
}

#ifdef __cplusplus
}
#endif

#endif
