/* A general product runs where the tiles of its largest operand, the guide, live; the others move.
 * If the guide is cut along the inner extent, each device makes a partial product, and those are
 * added in a fixed order. The other forms are one task, on operands that are gathered. Dealt tiles
 * and large triangles have algorithms of their own, in product_tiles.c. */
#include "patterns/products/product.h"

#include "array/kept.h"
#include "call/broadcast.h"
#include "call/scalar.h"
#include "codelets/product/product_sparse.h"
#include "patterns/map.h"
#include "patterns/place.h"
#include "patterns/products/product_boxes.h"
#include "patterns/products/product_tiles.h"
#include "patterns/sparse/sparse.h"
#include "patterns/sparse/sparse_planned.h"

static int64_t stored_bytes(const struct view *view) {
    const struct view stored = view_stored(view);
    return view->array ? view_bytes(&stored) : 0;
}

/* ---- Sparse and dense operands alike */

static bool is_cut(const struct view *view, int axis) {
    return product_next_cut(view, axis, 0) < view->extent[axis];
}

static bool is_one_piece(const struct view *view) {
    return !is_cut(view, ROWS) && !is_cut(view, COLUMNS);
}

static const struct device *device_for(const struct call *call, const struct view *view, int axis,
                                       int64_t at) {
    const bool is_sparse = view->kind == VIEW_SPARSE;
    const struct view rows = is_sparse ? view_of_vector(view->array->sparsity->starts) : *view;
    struct piece element = {.extent = {1, 1}};
    element.first[is_sparse ? ROWS : axis] = at;
    return call_device_for(call, &rows, element);
}

/* ---- The general form */

static struct product_views transposed(struct product_views p) {
    const struct view a = p.a;
    p.c = view_transposed(p.c);
    p.a = view_transposed(p.b);
    p.b = view_transposed(a);
    return p;
}

static bool is_small_beside(const struct view *view, const struct view *guide) {
    return view_bytes(view) <= largest_tile_bytes(guide);
}

/* Whether the view lives on certain devices, each of which has only its share. */
static bool is_anchored(const struct view *view) {
    const struct tile *tile = piece_tile(view, view_whole(view));
    return tile->keeper && !distribution_is_copy(view->array->distribution) &&
           !(tile_is_everywhere(tile) && view_is_in_one_tile(view));
}

static bool outweighs(const struct view *view, const struct view *other) {
    if (is_anchored(view) != is_anchored(other) && view_size(view) == view_size(other))
        return is_anchored(view);
    return view_size(view) > view_size(other) && !distribution_is_copy(view->array->distribution);
}

/* Some rows of c, for which the device needs all of b. Gathering b saves a task, or a parcel, for
 * each of its pieces and each of the guide's. */
static void submit_rows(struct call *call, const struct device *device, struct product_views p,
                        const struct view *guide, struct box box) {
    const struct device *keeper = piece_tile(&p.b, view_whole(&p.b))->keeper;
    const bool is_far = is_anchored(&p.b) && keeper != device &&
                        product_next_cut(guide, ROWS, box.from[M]) < box.to[M];
    const bool gathers = p.a.kind == VIEW_SPARSE
                             ? is_cut(&p.b, ROWS) || is_far
                             : (is_far || !is_one_piece(&p.b)) && is_small_beside(&p.b, guide);
    if (gathers) p.b = map_snapshot(call, &p.b, p.b.type, device);
    if (call_ok(call)) box_submit(call, device, &p, box);
    if (gathers) call_drop(call, &p.b);
}

/* A part of the inner extent, which adds to all of c. */
static void submit_partial(struct call *call, const struct device *device, struct product_views p,
                           struct box box) {
    const struct view c = p.c;
    if (!box.from[K] && is_one_piece(&c)) {
        box_submit(call, device, &p, box);
        return;
    }
    if (!box.from[K]) product_scale_tiles(call, p);
    p = product_apart(call, device, p, &box);
    if (call_ok(call)) box_submit(call, device, &p, box);
    product_add_in(call, &c, &p.c);
}

static void submit_general(struct call *call, struct product_views p) {
    if (!p.a.extent[COLUMNS]) {
        product_scale_tiles(call, p);
        return;
    }
    bool follows_a = p.a.kind == VIEW_SPARSE;
    if (follows_a && (planned_product(call, p) || !call_ok(call))) return;
    if (!follows_a) {
        if (outweighs(&p.b, &p.a)) p = transposed(p);
        if (product_by_tiles(call, &p)) return;
        follows_a =
            outweighs(&p.a, &p.c) && (!is_cut(&p.a, COLUMNS) || is_small_beside(&p.c, &p.a));
        if (!follows_a && is_cut(&p.c, COLUMNS)) p = transposed(p);
    }
    const struct view *guide = follows_a ? &p.a : &p.c;
    const int axis = is_turned_sparse(guide) || is_cut(guide, COLUMNS) ? COLUMNS : ROWS;
    if (axis == ROWS && guide->kind == VIEW_DENSE && view_spans_ranks(guide))
        broadcast_if_small(call, &p.b);

    /* Neighbouring pieces on one device go together. */
    for (int64_t from = 0, to = 0; from < guide->extent[axis] && call_ok(call); from = to) {
        const struct device *device = device_for(call, guide, axis, from);
        do to = product_next_cut(guide, axis, to);
        while (to < guide->extent[axis] && device_for(call, guide, axis, to) == device);
        struct box box = whole_box(&p);
        box.from[axis == ROWS ? M : K] = from;
        box.to[axis == ROWS ? M : K] = to;
        if (axis == ROWS)
            submit_rows(call, device, p, guide, box);
        else
            submit_partial(call, device, p, box);
    }
}

/* ---- The other forms */

static struct view gathered(struct call *call, const struct view *view,
                            const struct device *device) {
    return is_one_piece(view) ? *view : map_snapshot(call, view, view->type, device);
}

static void submit_whole(struct call *call, const struct device *device, struct product_views p) {
    p.a = gathered(call, &p.a, device);
    if (p.is.form == PRODUCT_GRAM) {
        p.b = view_transposed(p.a);
    } else if (p.is.form == PRODUCT_SYMMETRIC && p.b.layout != p.c.layout &&
               p.c.extent[COLUMNS] > 1) {
        const struct view b = p.b;
        p.b = call_temporary(call, b.type, &p.c, device);
        map_copy(call, &p.b, &b);
    } else if (p.is.form == PRODUCT_SYMMETRIC) {
        p.b = gathered(call, &p.b, device);
    }
    const struct box box = whole_box(&p);
    box_submit_task(call, device, &p, &box);
}

/* ---- All forms */

static void place(struct call *call, const struct product_views *p) {
    const bool has_b = p->is.form == PRODUCT_GENERAL || p->is.form == PRODUCT_SYMMETRIC;
    const struct operand operands[] = {
        {p->c, p->access}, {view_stored(&p->a), PLD_READ}, {view_stored(&p->b), PLD_READ}};
    const struct box box = whole_box(p);
    struct work work = {.flops = box_flops(p, &box)};
    int64_t workspace = 0;
    for (int i = 0; i < 2 + has_b; i++) {
        const struct view *view = &operands[i].view;
        work.bytes += (double)view_bytes(view);
        if (p->is.form != PRODUCT_GENERAL && !is_one_piece(view) && !product_has_tiles(p))
            workspace += view_bytes(view);
    }
    const struct view *beside_sparse = is_turned_sparse(&p->a) ? &p->c : &p->b;
    if (p->is.form == PRODUCT_GENERAL && p->a.kind == VIEW_SPARSE && is_cut(beside_sparse, ROWS))
        workspace += view_bytes(beside_sparse);
    if (p->is.form == PRODUCT_GENERAL && is_turned_sparse(&p->a) &&
        sparse_sums_widen(p->c.type, p->a.extent[COLUMNS]))
        workspace += view_size(&p->c) * (int64_t)sizeof(double);
    const bool copies_c = p->alpha.array && p->access != PLD_WRITE; /* in case alpha is 0 */
    if (copies_c && p->is.form != PRODUCT_GENERAL && !product_has_tiles(p))
        workspace += view_bytes(&p->c);
    call_place(call, work, workspace, 2 + has_b, operands);
    if (copies_c && p->is.form == PRODUCT_GENERAL) call_make_room(call, 1, 3, operands);
}

/* Copies an input that overlaps c if it is the smaller. Returns whether it overlaps c still. */
static bool set_apart(struct call *call, struct view *input, const struct view *c) {
    const struct view stored = view_stored(input);
    if (!views_may_overlap(&stored, c)) return false;
    if (input->kind == VIEW_SPARSE || stored_bytes(input) > view_bytes(c)) return true;
    *input = map_snapshot(call, input, input->type, NULL);
    return false;
}

/* Only `a` can be sparse in a kernel. */
static struct product_views with_sparse_first(struct product_views p) {
    return p.is.form == PRODUCT_GENERAL && p.b.kind == VIEW_SPARSE && p.a.kind != VIEW_SPARSE
               ? transposed(p)
               : p;
}

void product_submit(struct call *call, struct product_views p) {
    if (!call_ok(call)) return;
    p = with_sparse_first(p);
    place(call, &p);
    product_submit_placed(call, p);
}

void product_submit_placed(struct call *call, struct product_views p) {
    const bool is_general = p.is.form == PRODUCT_GENERAL;
    p = with_sparse_first(p);
    p.alpha = scalar_narrow(call, "alpha", p.alpha, p.c.type);
    p.beta = scalar_narrow(call, "beta", p.beta, p.c.type);
    if (!call_ok(call) || !view_size(&p.c)) return;

    if (!is_general && p.is.form != PRODUCT_SOLVE) p.a = sparse_expand(call, &p.a);
    const bool has_b = is_general || p.is.form == PRODUCT_SYMMETRIC;
    if (has_b) p.b = sparse_expand(call, &p.b);
    struct view *const inputs[] = {&p.alpha, &p.beta, &p.a, &p.b};
    bool overlaps = false;
    for (int i = 0; i < 3 + has_b; i++) overlaps = set_apart(call, inputs[i], &p.c) || overlaps;
    if (!call_ok(call)) return;

    const struct view a = view_stored(&p.a);
    if (view_spans_ranks(&a) || view_spans_ranks(&p.c)) {
        broadcast_if_small(call, &p.alpha);
        broadcast_if_small(call, &p.beta);
    }

    const struct view c = p.c, *guide = view_size(&p.a) > view_size(&c) ? &p.a : &c;
    const bool gathers = !is_general && !product_has_tiles(&p);
    const struct device *device = gathers ? device_for(call, guide, ROWS, 0) : NULL;
    const bool is_indirect = overlaps || (gathers && !is_one_piece(&c));
    if (is_indirect) p.c = call_temporary(call, c.type, &c, device);
    if (is_indirect && p.access != PLD_WRITE) map_copy(call, &p.c, &c);
    if (!call_ok(call)) return;
    if (is_general)
        submit_general(call, p);
    else if (gathers)
        submit_whole(call, device, p);
    else
        product_triangle_by_tiles(call, p);
    if (is_indirect) map_copy(call, &c, &p.c);
}
