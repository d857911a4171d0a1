#include "patterns/sparse/sparse_planned.h"

#include "call/parcel.h"
#include "call/placement.h"
#include "codelets/product/product_sparse.h"
#include "codelets/scatter/scatter.h"
#include "codelets/select/gather.h"
#include "net/cluster.h"
#include "patterns/own_part.h"
#include "patterns/products/product_boxes.h"
#include "patterns/sparse/sparse_plan.h"
#include "task/message.h"

/* `vector` has a row for each column of the matrix. Each band has its border. */
struct crossing_rows {
    const struct sparse_plan *plan;
    struct array *sparse;
    const struct view *vector;
    struct view *borders;
};

static struct piece rows_between(const struct view *view, int64_t from, int64_t to) {
    return piece_between(view_whole(view), ROWS, from, to);
}

/* The shape of so many of the vector's rows. */
static struct view shape_of(const struct crossing_rows *job, int64_t rows) {
    struct view shape = *job->vector;
    shape.extent[ROWS] = rows;
    return shape;
}

static struct piece span_of(const struct crossing_rows *job, const struct need *need) {
    return rows_between(job->vector, need->first, need->end);
}

static struct piece_operand in_border(const struct view *border, const struct need *need,
                                      pld_access access) {
    return (struct piece_operand){border, rows_between(border, need->at, need->at + need->count),
                                  .access = access};
}

static bool begin(struct call *call, struct crossing_rows *job) {
    job->borders = call_scratch(call, job->plan->band_count, sizeof *job->borders);
    for (int64_t i = 0; job->borders && i < job->plan->band_count; i++) {
        const struct planned_band *planned = &job->plan->bands[i];
        struct band band;
        sparse_band(call, &band, job->sparse, planned->index);
        if (planned->inside_to - planned->inside_from == band.rows.extent[ROWS]) continue;
        const struct view shape = shape_of(job, most_of(planned->border_length, 1));
        job->borders[i] = call_temporary(call, shape.type, &shape, band.device);
    }
    return call_ok(call);
}

/* ---- From the vector to the borders */

/* Beside the vector's tile. */
static void pick(struct call *call, const struct crossing_rows *job, const struct need *need,
                 struct piece_operand to) {
    const struct piece_operand span = {job->vector, span_of(job, need), .access = PLD_READ};
    const struct device *device = call_device_for(call, job->vector, span.piece);
    if (!need->rows) {
        piece_submit(call, device, &copy_job, 2, (struct piece_operand[]){to, span});
        return;
    }
    const struct view list = view_of_vector(need->rows);
    const struct gather_argument argument = {job->vector->extent[ROWS], .first_row = need->first};
    piece_submit(call, device,
                 &(struct job){&gather_unchecked_kernel, &argument, sizeof argument,
                               8 * (double)need->count},
                 GATHER_OPERANDS,
                 (struct piece_operand[]){to, whole_operand(&list, PLD_READ), span});
}

static void do_favours(struct call *call, const struct crossing_rows *job) {
    for (int64_t i = 0; i < job->plan->favour_count && call_ok(call); i++) {
        const struct need *favour = &job->plan->favours[i];
        const struct piece_operand span = {job->vector, span_of(job, favour), .access = PLD_READ};
        if (!favour->rows) {
            parcel_send(call, &span, favour->rank);
            continue;
        }
        const struct view shape = shape_of(job, favour->count);
        const struct view parcel = call_temporary(call, shape.type, &shape,
                                                  call_device_for(call, job->vector, span.piece));
        pick(call, job, favour, whole_operand(&parcel, PLD_WRITE));
        message_send(call->operation, parcel_tile(&parcel), favour->rank);
        call_drop(call, &parcel);
    }
}

static void fill_border(struct call *call, const struct crossing_rows *job, int64_t index) {
    const struct planned_band *planned = &job->plan->bands[index];
    for (int64_t i = planned->need_from; i < planned->need_to && call_ok(call); i++) {
        const struct need *need = &job->plan->needs[i];
        const struct piece_operand to = in_border(&job->borders[index], need, PLD_WRITE);
        if (need->rank == ranks_own())
            pick(call, job, need, to);
        else
            parcel_receive(call, &to, need->rank);
    }
}

/* ---- From the borders into the vector */

static void add_in(struct call *call, const struct crossing_rows *job, const struct need *need,
                   struct piece_operand terms) {
    const struct piece_operand span = {job->vector, span_of(job, need), .access = PLD_READ_WRITE};
    const struct device *device = call_device_for(call, job->vector, span.piece);
    if (!need->rows) {
        const struct piece_operand before = {job->vector, span.piece, .access = PLD_READ};
        piece_submit(call, device, &add_job, 3, (struct piece_operand[]){span, before, terms});
        return;
    }
    const struct view list = view_of_vector(need->rows);
    const struct scatter_argument argument = {PLD_SUM, job->vector->extent[ROWS]};
    piece_submit(
        call, device,
        &(struct job){&scatter_kernel, &argument, sizeof argument, 8 * (double)need->count},
        SCATTER_OPERANDS, (struct piece_operand[]){span, whole_operand(&list, PLD_READ), terms});
}

/* Those of other ranks, or else those of this one. */
static void give_borders(struct call *call, const struct crossing_rows *job, bool away) {
    for (int64_t band = 0; band < job->plan->band_count; band++) {
        const struct planned_band *planned = &job->plan->bands[band];
        for (int64_t i = planned->need_from; i < planned->need_to && call_ok(call); i++) {
            const struct need *need = &job->plan->needs[i];
            const struct piece_operand terms = in_border(&job->borders[band], need, PLD_READ);
            if (away && need->rank != ranks_own()) parcel_send(call, &terms, need->rank);
            if (!away && need->rank == ranks_own()) add_in(call, job, need, terms);
        }
    }
}

static void add_borders(struct call *call, const struct crossing_rows *job) {
    give_borders(call, job, false);
    for (int64_t i = 0; i < job->plan->favour_count && call_ok(call); i++) {
        const struct need *favour = &job->plan->favours[i];
        const struct view shape = shape_of(job, favour->count);
        const struct view parcel = parcel_from(call, &shape, favour->rank);
        add_in(call, job, favour, whole_operand(&parcel, PLD_READ));
        call_drop(call, &parcel);
    }
}

/* ---- Products */

/* Some rows of a band. `wide` stands for the vector. Returns the product that adds to that. */
static struct product_views multiply_rows(struct call *call, struct product_views p,
                                          const struct planned_band *planned, struct interval rows,
                                          struct piece_operand wide) {
    const struct sparse_product_argument argument = {is_turned_sparse(&p.a),
                                                     p.a.array->sparsity->longest_row};
    const struct view *tall = argument.is_transposed ? &p.b : &p.c;
    struct band band;
    sparse_planned_band(call, &band, p.a.array, planned);
    const double flops_each = 4 * (double)tall->extent[COLUMNS] *
                              (double)band.operands[BAND_VALUES].piece.extent[ROWS] /
                              (double)band.rows.extent[ROWS];
    for (int64_t row = rows.from, end; row < rows.to && call_ok(call); row = end) {
        end = least_of(rows.to, view_next_cut(tall, ROWS, row));
        const struct piece_operand part = {tall, rows_between(tall, row, end), .access = PLD_READ};
        struct piece_operand operands[SPARSE_PRODUCT_OPERANDS] = {
            argument.is_transposed ? wide : part,
            band.operands[BAND_VALUES],
            argument.is_transposed ? part : wide,
            whole_operand(&p.alpha, PLD_READ),
            whole_operand(&p.beta, PLD_READ),
            band.operands[BAND_COLUMNS],
            band.operands[BAND_STARTS]};
        operands[PRODUCT_C].access = p.access;
        piece_submit(call, band.device,
                     &(struct job){&sparse_product_kernel, &argument, sizeof argument,
                                   flops_each * (double)(end - row)},
                     SPARSE_PRODUCT_OPERANDS, operands);
        if (argument.is_transposed) p = adding(p);
    }
    return p;
}

static void multiply_insides(struct call *call, const struct crossing_rows *job,
                             const struct product_views *p) {
    for (const struct planned_band *band = job->plan->bands;
         band < job->plan->bands + job->plan->band_count; band++)
        multiply_rows(call, *p, band, (struct interval){band->inside_from, band->inside_to},
                      (struct piece_operand){
                          job->vector, rows_between(job->vector, band->tile_from, band->tile_to),
                          .access = PLD_READ});
}

static void multiply_border(struct call *call, const struct crossing_rows *job,
                            struct product_views p, int64_t index) {
    const struct planned_band *band = &job->plan->bands[index];
    const struct share *rows = &job->sparse->sparsity->bands.rows[band->index];
    const struct piece_operand border = whole_operand(&job->borders[index], PLD_READ);
    p = multiply_rows(call, p, band, (struct interval){rows[0].first, band->inside_from}, border);
    multiply_rows(call, p, band, (struct interval){band->inside_to, rows[1].first}, border);
}

static void multiply_upright(struct call *call, const struct crossing_rows *job,
                             const struct product_views *p) {
    note_written_by_owners(&p->c);
    do_favours(call, job);
    multiply_insides(call, job, p);
    for (int64_t i = 0; i < job->plan->band_count; i++) {
        fill_border(call, job, i);
        multiply_border(call, job, *p, i);
    }
}

static void multiply_transposed(struct call *call, const struct crossing_rows *job,
                                const struct product_views *p) {
    struct product_views anew = *p;
    anew.beta = view_of(pld_int(0)), anew.access = PLD_WRITE;
    for (int64_t i = 0; i < job->plan->band_count; i++) multiply_border(call, job, anew, i);
    give_borders(call, job, true);
    product_scale_tiles(call, *p);
    const struct product_views further = adding(*p);
    multiply_insides(call, job, &further);
    add_borders(call, job);
}

/* Whether each of its rows is on the rank of that row of the matrix. */
static bool lies_beside(const struct view *view, const struct array *starts) {
    const struct array *array = view->array;
    return array && !array->grid.is_dealt && !distribution_is_copy(array->distribution) &&
           array->grid.rank_hash == starts->grid.rank_hash && array->lines == starts->lines &&
           view->offset < view_leading(view) && view->stride[ROWS] == view_leading(view);
}

bool planned_product(struct call *call, struct product_views p) {
    const bool is_turned = is_turned_sparse(&p.a);
    struct view *tall = is_turned ? &p.b : &p.c;
    struct crossing_rows job = {.sparse = p.a.array, .vector = is_turned ? &p.c : &p.b};
    job.plan = sparse_plan_for(call, job.sparse, job.vector, true);
    if (!job.plan) return false;
    p.alpha = map_for_all_ranks(call, &p.alpha), p.beta = map_for_all_ranks(call, &p.beta);

    const struct view given = *tall;
    struct view model = view_of_vector(job.sparse->sparsity->starts);
    model.dimensions = given.dimensions, model.extent[COLUMNS] = given.extent[COLUMNS];
    model.stride[COLUMNS] = 0;
    if (!lies_beside(&given, model.array)) *tall = call_temporary(call, given.type, &model, NULL);
    const bool is_copied = tall->array != given.array;
    if (is_copied && (is_turned || p.access != PLD_WRITE)) map_copy(call, tall, &given);
    if (begin(call, &job)) (is_turned ? multiply_transposed : multiply_upright)(call, &job, &p);
    if (is_copied && !is_turned) map_copy(call, &given, tall);
    return true;
}

/* ---- Column sums */

bool planned_column_sums(struct call *call, struct reduce_argument argument, const struct view *out,
                         struct array *sparse) {
    if (out->type == PLD_F32 && in_cluster()) { /* they are rounded only once */
        const struct view sums = call_temporary(call, PLD_F64, out, NULL);
        const bool is_done = planned_column_sums(call, argument, &sums, sparse);
        if (is_done) map_copy(call, out, &sums);
        call_drop(call, &sums);
        return is_done;
    }
    struct crossing_rows job = {sparse_plan_for(call, sparse, out, false), sparse, out, NULL};
    if (!job.plan) return false;
    if (!begin(call, &job)) return true;
    const struct view no_carry = {.type = PLD_I64};
    argument.inputs = BAND_OPERANDS, argument.first = argument.last = true,
    argument.with_zeros = false;
    for (int64_t i = 0; i < job.plan->band_count; i++) {
        struct band band;
        sparse_planned_band(call, &band, sparse, &job.plan->bands[i]);
        argument.columns = view_size(&job.borders[i]);
        const struct piece_operand operands[SPARSE_OPERANDS] = {
            whole_operand(&job.borders[i], PLD_WRITE), whole_operand(&no_carry, PLD_WRITE),
            band.operands[BAND_VALUES], band.operands[BAND_COLUMNS], band.operands[BAND_STARTS]};
        const double flops = argument.flops * (double)band.operands[BAND_VALUES].piece.extent[ROWS];
        piece_submit(call, band.device,
                     &(struct job){&reduce_sparse_kernel, &argument, sizeof argument, flops},
                     SPARSE_OPERANDS, operands);
    }
    give_borders(call, &job, true);
    const struct view zero = map_prepare_input(call, view_of(pld_int(0)), out, false);
    map_copy(call, out, &zero);
    note_written_by_owners(out);
    add_borders(call, &job);
    return true;
}
