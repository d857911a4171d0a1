/* Steps that the factorisations share. All are for a placed call and plain views, and do nothing
 * once the call is refused. */
#ifndef PATTERNS_FACTOR_STEPS_H
#define PATTERNS_FACTOR_STEPS_H

#include "codelets/factor/adjust.h"
#include "codelets/factor/finite.h"
#include "codelets/product/product.h"
#include "patterns/factor/tiling.h"

static inline double type_epsilon(pld_type type) { return type == PLD_F32 ? 0x1p-23 : 0x1p-52; }

/* As many double-precision operations as take as long as so many multiplications and additions. */
static inline double flops_in(pld_type type, double multiplications) {
    return (type == PLD_F32 ? 1 : 2) * multiplications;
}

/* ---- On any number of tiles */

/* `given` is a scalar, or NULL. */
void adjust(struct call *call, const struct view *x, enum adjustment adjustment,
            const struct view *given, double limit);

/* Fails the call, and marks x, if it has NaN or an infinity. */
void fail_unless_finite(struct call *call, const struct view *x, struct finite_argument how);

/* The greatest magnitudes, in a temporary array on the call's device. */
struct view largest_in(struct call *call, const struct view *x, pld_over over);

/* For each of those, the power of two that takes it near 1. They broadcast to x. */
struct view scales_for(struct call *call, const struct view *x, pld_over over);

/* x = a^-1 x. */
void solve_triangle(struct call *call, const struct view *x, const struct view *a, bool is_lower,
                    bool has_unit_diagonal);

/* ---- On blocks that each lie in one tile. The task runs at the owner of the first. */

/* x = l^-1 x. */
void solve_block(struct call *call, const struct view *x, const struct view *l,
                 bool has_unit_diagonal);

/* c -= a b. A PRODUCT_GRAM writes the lower triangle. */
void subtract_product(struct call *call, enum product_form form, const struct view *c,
                      const struct view *a, const struct view *b);

/* ---- The order of a tile algorithm's tasks */

/* The next index at which a tile of a square matrix begins, along either axis. */
int64_t next_diagonal_cut(const struct view *a, int64_t at);

/* Columns are finished in groups: a group first takes the updates from all columns before it. That
 * way a GPU need only hold one group, and can begin before the others have arrived. This gives the
 * end of the group that begins at `from`. Its tiles
 * are held back until there is room for them. */
int64_t begin_group(struct call *call, const struct tiling *tiling, const struct view *a,
                    int64_t from, bool is_triangle);

/* Tasks that the next step waits for go before the others. `base` is the caller's priority. */
void set_urgency(int base, bool is_urgent);

#endif
