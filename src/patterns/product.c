/* A general product runs where the tiles of its largest operand, the guide, live; the others move.
 * If the guide is cut along the inner extent, each device makes a partial product, and those are
 * added in a fixed order. The other forms are one task, on operands that are gathered. */
#include "patterns/product.h"

#include "call/scalar.h"
#include "codelets/product/product_sparse.h"
#include "patterns/map.h"
#include "patterns/place.h"
#include "patterns/sparse.h"

#include <pleiad/view.h>

/* c is M x N, and `a` is M x K. */
enum { M, N, K, AXES };

struct box {
    int64_t from[AXES], to[AXES];
};

static struct piece face(const struct box *box, int down, int across) {
    return (struct piece){{box->from[down], box->from[across]},
                          {box->to[down] - box->from[down], box->to[across] - box->from[across]}};
}

static struct box whole_box(const struct product_views *p) {
    return (struct box){.to = {p->c.extent[ROWS], p->c.extent[COLUMNS], p->a.extent[COLUMNS]}};
}

static double flops_in(const struct product_views *p, const struct box *box) {
    const struct piece c = face(box, M, N), a = face(box, M, K);
    double share = p->is.form == PRODUCT_GRAM || p->is.form == PRODUCT_SOLVE ? 0.5 : 1;
    if (p->a.kind == VIEW_SPARSE && view_size(&p->a))
        share = (double)p->a.array->lines / (double)view_size(&p->a);
    const double each = p->c.type == PLD_F32 ? 1 : p->c.type == PLD_F64 ? 2 : 8;
    return each * share * (double)c.extent[ROWS] * (double)c.extent[COLUMNS] *
           (double)a.extent[COLUMNS];
}

static int64_t stored_bytes(const struct view *view) {
    const struct view stored = view_stored(view);
    return view->array ? view_bytes(&stored) : 0;
}

/* ---- Sparse and dense operands alike */

static bool is_turned_sparse(const struct view *view) {
    return view->kind == VIEW_SPARSE && view->layout == PLD_COLUMN_MAJOR;
}

static int64_t next_cut(const struct view *view, int axis, int64_t at) {
    if (!view_size(view)) return view->extent[axis];
    if (view->kind != VIEW_SPARSE) return view_next_cut(view, axis, at);
    if (axis != (is_turned_sparse(view) ? COLUMNS : ROWS)) return view->extent[axis];
    const struct sparsity *sparsity = view->array->sparsity;
    return sparsity->bands.rows[band_at(sparsity, at) + 1].first;
}

static bool is_cut(const struct view *view, int axis) {
    return next_cut(view, axis, 0) < view->extent[axis];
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

/* ---- Tasks */

static void submit_task(struct call *call, const struct device *device,
                        const struct product_views *p, const struct box *box) {
    const struct piece nothing = {0};
    struct piece_operand operands[SPARSE_PRODUCT_OPERANDS] = {
        {&p->c, face(box, M, N), .access = p->access},
        {&p->a, face(box, M, K), .access = PLD_READ},
        {&p->b, p->is.form == PRODUCT_SOLVE ? nothing : face(box, K, N), .access = PLD_READ},
        whole_operand(&p->alpha, PLD_READ),
        whole_operand(&p->beta, PLD_READ)};
    const double flops = flops_in(p, box);
    if (p->a.kind != VIEW_SPARSE) {
        piece_submit(call, device, &(struct job){&product_kernel, &p->is, sizeof p->is, flops},
                     PRODUCT_OPERANDS, operands);
        return;
    }
    const struct sparsity *sparsity = p->a.array->sparsity;
    const struct sparse_product_argument argument = {is_turned_sparse(&p->a),
                                                     sparsity->longest_row};
    struct band band;
    sparse_band(call, &band, p->a.array,
                band_at(sparsity, box->from[argument.is_transposed ? K : M]));
    operands[PRODUCT_A] = band.operands[BAND_VALUES];
    operands[PRODUCT_COLUMNS] = band.operands[BAND_COLUMNS];
    operands[PRODUCT_STARTS] = band.operands[BAND_STARTS];
    piece_submit(call, device,
                 &(struct job){&sparse_product_kernel, &argument, sizeof argument, flops},
                 SPARSE_PRODUCT_OPERANDS, operands);
}

static struct product_views adding(struct product_views p) {
    p.beta = view_of(pld_int(1));
    p.access = PLD_READ_WRITE;
    return p;
}

/* Moves on to the next stretch of an axis in which no operand is cut. */
static bool advance(const struct product_views *p, const struct box *within, struct box *box,
                    int axis) {
    const int64_t at = box->from[axis] = box->to[axis];
    if (at == within->to[axis]) return false;
    const int64_t one = axis == K ? next_cut(&p->a, COLUMNS, at) : next_cut(&p->c, axis, at);
    const int64_t other =
        axis == M ? next_cut(&p->a, ROWS, at) : next_cut(&p->b, axis == K ? ROWS : COLUMNS, at);
    box->to[axis] = least_of(within->to[axis], least_of(one, other));
    return true;
}

/* Tasks add into c one after another, and some kernels add each term so. Where floats would drift,
 * this gives the cut at which to halve the box's inner extent. Else it gives 0. */
static int64_t halving_cut(const struct device *device, const struct product_views *p,
                           const struct box *within) {
    enum { MOST_TASKS = 256 };
    if (p->c.type != PLD_F32) return 0;
    struct box box = *within;
    int64_t tasks = 0;
    for (box.to[K] = within->from[K]; advance(p, within, &box, K);) tasks++;

    const struct piece c = face(within, M, N);
    const int64_t most_terms = p->a.kind == VIEW_SPARSE ? FLOAT_RUN
                               : device->info.is_gpu
                                   ? INT64_MAX
                                   : cblas_float_run(c.extent[ROWS], c.extent[COLUMNS]);
    if (tasks < 2 || (tasks <= MOST_TASKS && within->to[K] - within->from[K] <= most_terms))
        return 0;
    box.to[K] = within->from[K];
    for (int64_t i = 0; i < tasks / 2; i++) advance(p, within, &box, K);
    return box.to[K];
}

static void submit_sum(struct call *call, const struct device *device,
                       const struct product_views *p, struct box within);

/* Sums in a temporary array, and adds that to c. */
static void submit_sum_apart(struct call *call, const struct device *device, struct product_views p,
                             struct box box) {
    const struct view c = view_part(p.c, face(&box, M, N));
    if (p.a.kind != VIEW_SPARSE)
        p.a = view_part(p.a, piece_between(view_whole(&p.a), ROWS, box.from[M], box.to[M]));
    p.b = view_part(p.b, piece_between(view_whole(&p.b), COLUMNS, box.from[N], box.to[N]));
    p.c = call_temporary(call, c.type, &c, device);
    p.beta = view_of(pld_int(0));
    p.access = PLD_WRITE;
    submit_sum(call, device, &p,
               (struct box){{0, 0, box.from[K]}, {c.extent[ROWS], c.extent[COLUMNS], box.to[K]}});

    const struct piece_operand operands[] = {whole_operand(&c, PLD_READ_WRITE),
                                             whole_operand(&c, PLD_READ),
                                             whole_operand(&p.c, PLD_READ)};
    piece_submit(call, device, &add_job, 3, operands);
    call_drop(call, &p.c);
}

/* One piece of c, with a task for each stretch of the inner extent. */
static void submit_sum(struct call *call, const struct device *device,
                       const struct product_views *p, struct box within) {
    if (!call_ok(call)) return;
    struct box box = within;
    const int64_t cut = halving_cut(device, p, &within);
    if (cut) {
        box.to[K] = within.from[K] = cut;
        submit_sum(call, device, p, box);
        submit_sum_apart(call, device, *p, within);
        return;
    }
    const struct product_views further = adding(*p);
    box.to[K] = within.from[K];
    advance(p, &within, &box, K);
    do submit_task(call, device, box.from[K] == within.from[K] ? p : &further, &box);
    while (advance(p, &within, &box, K));
}

/* The inner extent comes last, so that each piece of c is finished, and can leave, before the next.
 */
static void submit_box(struct call *call, const struct device *device,
                       const struct product_views *p, struct box within) {
    struct box box = within;
    for (box.to[M] = within.from[M]; advance(p, &within, &box, M);)
        for (box.to[N] = within.from[N]; call_ok(call) && advance(p, &within, &box, N);)
            submit_sum(call, device, p, box);
}

/* c = beta c, at its owners. */
static void submit_scaling(struct call *call, struct product_views p) {
    p.a = p.b = (struct view){.type = p.c.type};
    for (struct piece piece = {0}; view_next_piece(&p.c, &piece);) {
        const struct box box = {{piece.first[ROWS], piece.first[COLUMNS]},
                                {piece_end(piece, ROWS), piece_end(piece, COLUMNS)}};
        submit_task(call, call_device_for(call, &p.c, piece), &p, &box);
    }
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
    return piece_tile(view, view_whole(view))->keeper &&
           !distribution_is_copy(view->array->distribution);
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
    const bool is_far =
        is_anchored(&p.b) && keeper != device && next_cut(guide, ROWS, box.from[M]) < box.to[M];
    const bool gathers = p.a.kind == VIEW_SPARSE
                             ? is_cut(&p.b, ROWS) || is_far
                             : (is_far || !is_one_piece(&p.b)) && is_small_beside(&p.b, guide);
    if (gathers) p.b = map_snapshot(call, &p.b, p.b.type, device);
    if (call_ok(call)) submit_box(call, device, &p, box);
    if (gathers) call_drop(call, &p.b);
}

/* A part of the inner extent, which adds to all of c. */
static void submit_partial(struct call *call, const struct device *device, struct product_views p,
                           struct box box) {
    const struct view c = p.c;
    if (!box.from[K] && is_one_piece(&c)) {
        submit_box(call, device, &p, box);
        return;
    }
    if (!box.from[K]) submit_scaling(call, p);
    p.c = call_temporary(call, c.type, &c, device);
    p.beta = view_of(pld_int(0));
    p.access = PLD_WRITE;
    if (call_ok(call)) submit_box(call, device, &p, box);

    const struct map_operand operands[] = {
        {c, PLD_READ_WRITE, false}, {c, PLD_READ, false}, {p.c, PLD_READ, false}};
    map_submit(call, add_job, 3, operands);
    call_drop(call, &p.c);
}

static void submit_general(struct call *call, struct product_views p) {
    if (!p.a.extent[COLUMNS]) {
        submit_scaling(call, p);
        return;
    }
    bool follows_a = p.a.kind == VIEW_SPARSE;
    if (!follows_a) {
        if (outweighs(&p.b, &p.a)) p = transposed(p);
        follows_a =
            outweighs(&p.a, &p.c) && (!is_cut(&p.a, COLUMNS) || is_small_beside(&p.c, &p.a));
        if (!follows_a && is_cut(&p.c, COLUMNS)) p = transposed(p);
    }
    const struct view *guide = follows_a ? &p.a : &p.c;
    const int axis = is_turned_sparse(guide) || is_cut(guide, COLUMNS) ? COLUMNS : ROWS;

    /* Neighbouring pieces on one device go together. */
    for (int64_t from = 0, to = 0; from < guide->extent[axis] && call_ok(call); from = to) {
        const struct device *device = device_for(call, guide, axis, from);
        do to = next_cut(guide, axis, to);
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
    submit_task(call, device, &p, &box);
}

/* ---- All forms */

static void place(struct call *call, const struct product_views *p) {
    const bool has_b = p->is.form == PRODUCT_GENERAL || p->is.form == PRODUCT_SYMMETRIC;
    const struct operand operands[] = {
        {p->c, p->access}, {view_stored(&p->a), PLD_READ}, {view_stored(&p->b), PLD_READ}};
    const struct box box = whole_box(p);
    struct work work = {.flops = flops_in(p, &box)};
    int64_t workspace = 0;
    for (int i = 0; i < 2 + has_b; i++) {
        const struct view *view = &operands[i].view;
        work.bytes += (double)view_bytes(view);
        if (p->is.form != PRODUCT_GENERAL && !is_one_piece(view)) workspace += view_bytes(view);
    }
    const struct view *beside_sparse = is_turned_sparse(&p->a) ? &p->c : &p->b;
    if (p->is.form == PRODUCT_GENERAL && p->a.kind == VIEW_SPARSE && is_cut(beside_sparse, ROWS))
        workspace += view_bytes(beside_sparse);
    if (p->is.form == PRODUCT_GENERAL && is_turned_sparse(&p->a) &&
        sparse_sums_widen(p->c.type, p->a.extent[COLUMNS]))
        workspace += view_size(&p->c) * (int64_t)sizeof(double);
    call_place(call, work, workspace, 2 + has_b, operands);
}

/* Copies an input that overlaps c if it is the smaller. Returns whether it overlaps c still. */
static bool set_apart(struct call *call, struct view *input, const struct view *c) {
    const struct view stored = view_stored(input);
    if (!views_may_overlap(&stored, c)) return false;
    if (input->kind == VIEW_SPARSE || stored_bytes(input) > view_bytes(c)) return true;
    *input = map_snapshot(call, input, input->type, NULL);
    return false;
}

void product_submit(struct call *call, struct product_views p) {
    if (!call_ok(call)) return;
    const bool is_general = p.is.form == PRODUCT_GENERAL;
    if (is_general && p.b.kind == VIEW_SPARSE && p.a.kind != VIEW_SPARSE) p = transposed(p);
    place(call, &p);
    p.alpha = scalar_narrow(call, "alpha", p.alpha, p.c.type);
    p.beta = scalar_narrow(call, "beta", p.beta, p.c.type);
    if (!call_ok(call) || !view_size(&p.c)) return;

    if (!is_general) p.a = sparse_expand(call, &p.a);
    const bool has_b = is_general || p.is.form == PRODUCT_SYMMETRIC;
    if (has_b) p.b = sparse_expand(call, &p.b);
    struct view *const inputs[] = {&p.alpha, &p.beta, &p.a, &p.b};
    bool overlaps = false;
    for (int i = 0; i < 3 + has_b; i++) overlaps = set_apart(call, inputs[i], &p.c) || overlaps;
    if (!call_ok(call)) return;

    const struct view c = p.c, *guide = view_size(&p.a) > view_size(&c) ? &p.a : &c;
    const struct device *device = is_general ? NULL : device_for(call, guide, ROWS, 0);
    const bool is_indirect = overlaps || (!is_general && !is_one_piece(&c));
    if (is_indirect) p.c = call_temporary(call, c.type, &c, device);
    if (is_indirect && p.access != PLD_WRITE) map_copy(call, &p.c, &c);
    if (!call_ok(call)) return;
    if (is_general)
        submit_general(call, p);
    else
        submit_whole(call, device, p);
    if (is_indirect) map_copy(call, &c, &p.c);
}
