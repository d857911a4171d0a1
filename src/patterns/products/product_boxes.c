#include "patterns/products/product_boxes.h"

#include "call/placement.h"
#include "codelets/product/product_sparse.h"
#include "patterns/map.h"
#include "patterns/own_part.h"
#include "patterns/sparse/sparse.h"

double box_flops(const struct product_views *p, const struct box *box) {
    const struct piece c = face(box, M, N), a = face(box, M, K);
    double share = p->is.form == PRODUCT_GRAM || p->is.form == PRODUCT_SOLVE ? 0.5 : 1;
    if (p->a.kind == VIEW_SPARSE && view_size(&p->a))
        share = (double)p->a.array->lines / (double)view_size(&p->a);
    const double each = p->c.type == PLD_F32 ? 1 : p->c.type == PLD_F64 ? 2 : 8;
    return each * share * (double)c.extent[ROWS] * (double)c.extent[COLUMNS] *
           (double)a.extent[COLUMNS];
}

int64_t product_next_cut(const struct view *view, int axis, int64_t at) {
    if (!view_size(view)) return view->extent[axis];
    if (view->kind != VIEW_SPARSE) return view_next_cut(view, axis, at);
    if (axis != (is_turned_sparse(view) ? COLUMNS : ROWS)) return view->extent[axis];
    const struct sparsity *sparsity = view->array->sparsity;
    return sparsity->bands.rows[band_at(sparsity, at) + 1].first;
}

void box_submit_task(struct call *call, const struct device *device, const struct product_views *p,
                     const struct box *box) {
    const struct piece nothing = {0};
    struct piece_operand operands[SPARSE_PRODUCT_OPERANDS] = {
        {&p->c, face(box, M, N), .access = p->access},
        {&p->a, face(box, M, K), .access = PLD_READ},
        {&p->b, p->is.form == PRODUCT_SOLVE ? nothing : face(box, K, N), .access = PLD_READ},
        whole_operand(&p->alpha, PLD_READ),
        whole_operand(&p->beta, PLD_READ)};
    const double flops = box_flops(p, box);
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

bool box_advance(const struct product_views *p, const struct box *within, struct box *box,
                 int axis) {
    const int64_t at = box->from[axis] = box->to[axis];
    if (at == within->to[axis]) return false;
    const int twin = p->is.form == PRODUCT_GRAM ? N : p->is.form == PRODUCT_SOLVE ? K : M;
    const bool is_shared = axis == M || axis == twin;
    int64_t cut = within->to[axis];
    for (int along = M; along < AXES; along++) {
        if (is_shared ? along != M && along != twin : along != axis) continue;
        const int64_t one =
            along == K ? product_next_cut(&p->a, COLUMNS, at) : product_next_cut(&p->c, along, at);
        const int64_t other = along == M ? product_next_cut(&p->a, ROWS, at)
                                         : product_next_cut(&p->b, along == K ? ROWS : COLUMNS, at);
        cut = least_of(cut, least_of(one, other));
    }
    box->to[axis] = cut;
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
    for (box.to[K] = within->from[K]; box_advance(p, within, &box, K);) tasks++;

    const struct piece c = face(within, M, N);
    const int64_t most_terms = p->a.kind == VIEW_SPARSE ? FLOAT_RUN
                               : device->info.is_gpu
                                   ? INT64_MAX
                                   : cblas_float_run(c.extent[ROWS], c.extent[COLUMNS]);
    if (tasks < 2 || (tasks <= MOST_TASKS && within->to[K] - within->from[K] <= most_terms))
        return 0;
    box.to[K] = within->from[K];
    for (int64_t i = 0; i < tasks / 2; i++) box_advance(p, within, &box, K);
    return box.to[K];
}

/* Adding -0 changes nothing, so that is what lies outside a triangle. */
struct product_views product_apart(struct call *call, const struct device *device,
                                   struct product_views p, struct box *box) {
    const struct view c = view_part(p.c, face(box, M, N));
    if (p.a.kind != VIEW_SPARSE)
        p.a = view_part(p.a, piece_between(view_whole(&p.a), ROWS, box->from[M], box->to[M]));
    p.b = view_part(p.b, piece_between(view_whole(&p.b), COLUMNS, box->from[N], box->to[N]));
    p.c = call_temporary(call, c.type, &c, device);
    p.beta = view_of(pld_int(0));
    p.access = p.is.form == PRODUCT_GRAM ? PLD_READ_WRITE : PLD_WRITE;
    if (p.is.form == PRODUCT_GRAM && call_ok(call)) {
        const struct view zero = map_prepare_input(call, view_of(pld_real(-0.0)), &p.c, true);
        map_copy(call, &p.c, &zero);
    }
    *box = (struct box){{0, 0, box->from[K]}, {c.extent[ROWS], c.extent[COLUMNS], box->to[K]}};
    return p;
}

void product_add_in(struct call *call, const struct view *c, const struct view *sum) {
    const struct map_operand operands[] = {
        {*c, PLD_READ_WRITE, false}, {*c, PLD_READ, false}, {*sum, PLD_READ, false}};
    map_submit(call, add_job, 3, operands);
    call_drop(call, sum);
}

static void submit_sum_apart(struct call *call, const struct device *device,
                             const struct product_views *p, struct box box) {
    const struct view c = view_part(p->c, face(&box, M, N));
    const struct product_views apart = product_apart(call, device, *p, &box);
    box_submit_sum(call, device, &apart, box);
    const struct piece_operand operands[] = {whole_operand(&c, PLD_READ_WRITE),
                                             whole_operand(&c, PLD_READ),
                                             whole_operand(&apart.c, PLD_READ)};
    piece_submit(call, device, &add_job, 3, operands);
    call_drop(call, &apart.c);
}

void box_submit_sum(struct call *call, const struct device *device, const struct product_views *p,
                    struct box within) {
    if (!call_ok(call)) return;
    struct box box = within;
    const int64_t cut = halving_cut(device, p, &within);
    if (cut) {
        box.to[K] = within.from[K] = cut;
        box_submit_sum(call, device, p, box);
        submit_sum_apart(call, device, p, within);
        return;
    }
    const struct product_views further = adding(*p);
    box.to[K] = within.from[K];
    box_advance(p, &within, &box, K);
    do box_submit_task(call, device, box.from[K] == within.from[K] ? p : &further, &box);
    while (box_advance(p, &within, &box, K));
}

/* The inner extent comes last, so that each piece of c is finished, and can leave, before the next.
 */
void box_submit(struct call *call, const struct device *device, const struct product_views *p,
                struct box within) {
    struct box box = within;
    for (box.to[M] = within.from[M]; box_advance(p, &within, &box, M);)
        for (box.to[N] = within.from[N]; call_ok(call) && box_advance(p, &within, &box, N);)
            box_submit_sum(call, device, p, box);
}

void product_scale_tiles(struct call *call, struct product_views p) {
    p.a = p.b = (struct view){.type = p.c.type};
    p.is.form = PRODUCT_GENERAL;
    const struct map_operand operands[] = {
        {p.c, PLD_READ_WRITE, false}, {p.alpha, PLD_READ, true}, {p.beta, PLD_READ, true}};
    struct cutting cutting;
    map_cut(&cutting, 1, operands);
    own_cutting(call, &cutting, 3, operands);
    for (struct piece piece = {0}; cutting_next(&cutting, &piece);) {
        const struct box box = {{piece.first[ROWS], piece.first[COLUMNS]},
                                {piece_end(piece, ROWS), piece_end(piece, COLUMNS)}};
        box_submit_task(call, call_device_for(call, &p.c, piece), &p, &box);
    }
}
