/* The tasks of a product. Each has a box: some rows and columns of c, and some of the inner extent.
 */
#ifndef PATTERNS_PRODUCTS_PRODUCT_BOXES_H
#define PATTERNS_PRODUCTS_PRODUCT_BOXES_H

#include "patterns/products/product.h"

#include <pleiad/view.h>

/* c is M x N, and `a` is M x K. */
enum { M, N, K, AXES };

struct box {
    int64_t from[AXES], to[AXES];
};

static inline struct piece face(const struct box *box, int down, int across) {
    return (struct piece){{box->from[down], box->from[across]},
                          {box->to[down] - box->from[down], box->to[across] - box->from[across]}};
}

static inline struct box whole_box(const struct product_views *p) {
    return (struct box){.to = {p->c.extent[ROWS], p->c.extent[COLUMNS], p->a.extent[COLUMNS]}};
}

static inline bool is_turned_sparse(const struct view *view) {
    return view->kind == VIEW_SPARSE && view->layout == PLD_COLUMN_MAJOR;
}

static inline struct product_views adding(struct product_views p) {
    p.beta = view_of(pld_int(1));
    p.access = PLD_READ_WRITE;
    return p;
}

double box_flops(const struct product_views *p, const struct box *box);

/* view_next_cut, for sparse views too. */
int64_t product_next_cut(const struct view *view, int axis, int64_t at);

/* Moves on to the next stretch of an axis in which no operand is cut. A box on the diagonal of a
 * triangle is square. */
bool box_advance(const struct product_views *p, const struct box *within, struct box *box,
                 int axis);

/* One task; one piece of c, with a task for each stretch of the inner extent; and any box. */
void box_submit_task(struct call *call, const struct device *device, const struct product_views *p,
                     const struct box *box);
void box_submit_sum(struct call *call, const struct device *device, const struct product_views *p,
                    struct box within);
void box_submit(struct call *call, const struct device *device, const struct product_views *p,
                struct box within);

/* The first gives the product whose c is a new temporary array at the device, for the box's face,
 * and turns the box into one of that. The second adds that array to a view, at its owners, and
 * drops it. */
struct product_views product_apart(struct call *call, const struct device *device,
                                   struct product_views p, struct box *box);
void product_add_in(struct call *call, const struct view *c, const struct view *sum);

/* c = beta c, at its owners. */
void product_scale_tiles(struct call *call, struct product_views p);

#endif
