#include "patterns/fold.h"

#include "call/placement.h"
#include "net/cluster.h"
#include "patterns/fold_chain.h"
#include "patterns/own_part.h"
#include "patterns/sparse/sparse.h"
#include "patterns/sparse/sparse_planned.h"

/* The inputs of a dense reduction, turned so that results belong to rows. */
struct dense {
    int count;
    struct map_operand guide_and_inputs[FOLD_MOST_INPUTS + 2],
        *inputs;              /* with room for the output */
    const struct view *guide; /* of their shape; its owners compute */
    struct cutting cutting;
};

static bool is_broadcast(const struct view *view) {
    const struct view distinct = view_distinct(*view);
    return !view->array || view_size(&distinct) < view_size(view);
}

static bool has_owners(const struct view *view) {
    const struct tile *tile = view->kind == VIEW_DENSE ? piece_tile(view, view_whole(view)) : NULL;
    return tile && tile->keeper && !distribution_is_copy(view->array->distribution);
}

/* The input that would cost most to move. */
static const struct view *guide_among(int count, const struct map_operand *inputs) {
    const struct view *guide = NULL;
    int64_t most = -1;
    for (int i = 0; i < count; i++) {
        const struct view *view = &inputs[i].view, distinct = view_distinct(*view);
        const int64_t weight = view->array ? 2 * view_size(&distinct) + has_owners(view) : 0;
        if (!inputs[i].whole && weight > most) guide = view, most = weight;
    }
    return guide;
}

static void add_piece(struct call *call, struct fold_chain *chain, const struct device *device,
                      const struct dense *x, struct piece piece, bool last) {
    struct piece_operand inputs[FOLD_MOST_INPUTS];
    for (int i = 0; i < x->count; i++) inputs[i] = map_part(&x->inputs[i], piece);
    const double elements = (double)piece.extent[ROWS] * (double)piece.extent[COLUMNS];
    fold_chain_add(call, chain, device,
                   (struct job){&reduce_kernel, .flops = chain->fold->argument.flops * elements},
                   last, x->count, inputs);
}

/* Adds the pieces of the cutting's part. Those of a device go together, so that it has one stretch.
 * With a `device`, all are computed there. */
static void add_part(struct call *call, struct fold_chain *chain, struct dense *x,
                     const struct device *device) {
    const struct distribution *dealt =
        view_is_dealt(x->guide) ? x->guide->array->distribution : NULL;
    if (chain->merging == BY_RANK)
        own_cutting(call, &x->cutting, x->count + 1, x->guide_and_inputs);
    int64_t left = cutting_count(&x->cutting);
    if (!left && chain->merging != BY_RANK)
        add_piece(call, chain, device ? device : call->device, x, x->cutting.part, true);
    bool *has_pieces = dealt ? call_scratch(call, devices_count(), sizeof *has_pieces) : NULL;
    for (struct piece piece = {0}; has_pieces && cutting_next(&x->cutting, &piece);)
        has_pieces[piece_tile(x->guide, piece)->keeper->index] = true;
    for (int turn = 0; left && call_ok(call); turn++) {
        if (has_pieces && !has_pieces[dealt->shares[turn].device->index]) continue;
        for (struct piece piece = {0}; call_ok(call) && cutting_next(&x->cutting, &piece);)
            if (!dealt || piece_tile(x->guide, piece)->keeper == dealt->shares[turn].device)
                add_piece(call, chain, device ? device : call_device_for(call, x->guide, piece), x,
                          piece, !--left);
    }
    fold_chain_end(call, chain);
}

static enum merging merging_for(const struct call *call, const struct view *guide,
                                int64_t results) {
    return results <= MOST_RESULTS_BY_RANK && !call->allowance.only && view_spans_ranks(guide)
               ? BY_RANK
               : BESIDE_OUTPUT;
}

static void fold_whole(struct call *call, const struct fold *fold, const struct view *out,
                       struct dense *x) {
    struct fold_chain chain = fold_chain_begin(fold, out, 0, 1, merging_for(call, x->guide, 1));
    if (!view_size(x->guide)) x->cutting.part = (struct piece){0};
    x->cutting.outer = view_cut_axis(x->guide);
    add_part(call, &chain, x, NULL);
}

/* For rows that are not cut by the guide. An input that is cut across them concerns all. */
static struct piece own_rows(const struct call *call, const struct view *out, struct dense *x) {
    x->guide_and_inputs[x->count + 1] = (struct map_operand){*out, PLD_WRITE, false};
    return own_part(call, view_whole(x->guide), x->count + 2, x->guide_and_inputs,
                    (struct reach){0});
}

/* If every input is broadcast, as in all pairs, moving them costs little beside the work, and the
 * owners of the output compute. */
static void fold_rows(struct call *call, const struct fold *fold, const struct view *out,
                      struct dense *x) {
    const bool follows_out = is_broadcast(x->guide), is_across = view_is_cut(x->guide, COLUMNS);
    struct piece rows = view_whole(x->guide);
    if (!follows_out && !is_across && in_cluster()) rows = own_rows(call, out, x);
    for (int64_t row = rows.first[ROWS], end; row < piece_end(rows, ROWS) && call_ok(call);
         row = end) {
        x->cutting.part = rows;
        end = least_of(view_next_cut(out, ROWS, row), cutting_next_cut(&x->cutting, ROWS, row));
        x->cutting.part = piece_between(rows, ROWS, row, end);
        const bool is_all = !follows_out && is_across && end - row == view_size(out);
        struct fold_chain chain =
            fold_chain_begin(fold, out, row, end - row,
                             is_all ? merging_for(call, x->guide, end - row) : BESIDE_OUTPUT);
        add_part(call, &chain, x, follows_out ? call_device_for(call, out, chain.results) : NULL);
    }
}

/* Reduces bands [from, to) to one piece of `out`. A band is not cut to fit the output's tiles;
 * its results go through a parcel instead. */
static void fold_bands(struct call *call, const struct fold *fold, const struct view *out,
                       struct piece results, struct array *sparse, int64_t from, int64_t to) {
    const int64_t first = results.first[ROWS], count = results.extent[ROWS];
    struct band first_band;
    sparse_band(call, &first_band, sparse, from);
    const bool is_cut = view_next_cut(out, ROWS, first) < first + count;
    const struct view parcel =
        is_cut ? call_temporary_vector(call, out->type, count, first_band.device)
               : (struct view){0};
    const struct view starts = view_of_vector(sparse->sparsity->starts);
    struct fold_chain chain = fold_chain_begin(
        fold, is_cut ? &parcel : out, is_cut ? 0 : first, count,
        fold->argument.over == REDUCE_WHOLE ? merging_for(call, &starts, 1) : BESIDE_OUTPUT);
    for (int64_t i = from; i < to; i++) {
        struct band band;
        sparse_band(call, &band, sparse, i);
        const double entries = (double)band.operands[BAND_VALUES].piece.extent[ROWS];
        fold_chain_add(call, &chain, band.device,
                       (struct job){&reduce_sparse_kernel, .flops = fold->argument.flops * entries},
                       i + 1 == to, BAND_OPERANDS, band.operands);
    }
    fold_chain_end(call, &chain);
    if (!is_cut) return;
    map_paste(call, out, first, &parcel);
    call_drop(call, &parcel);
}

static void fold_sparse(struct call *call, const struct fold *fold, const struct view *out,
                        struct array *sparse) {
    const struct sparsity *sparsity = sparse->sparsity;
    if (fold->argument.over == REDUCE_COLUMNS && fold->argument.reduction == REDUCE_SUM &&
        (planned_column_sums(call, fold->argument, out, sparse) || !call_ok(call)))
        return;
    if (fold->argument.over != REDUCE_ROWS) {
        fold_bands(call, fold, out, view_whole(out), sparse, 0, sparsity->bands.count);
        return;
    }
    for (int64_t i = 0; i < sparsity->bands.count; i++) {
        const int64_t row = sparsity->bands.rows[i].first,
                      rows = sparsity->bands.rows[i + 1].first - row;
        fold_bands(call, fold, out, (struct piece){{row, 0}, {rows, 1}}, sparse, i, i + 1);
    }
}

static struct view transposed(struct view view) {
    if (view.kind == VIEW_INDEX) view.value.i64 = !view.value.i64;
    return view_transposed(view);
}

static void fold_apart(struct call *call, struct fold *fold, pld_over over, const struct view *out,
                       int count, const struct map_operand *inputs) {
    const struct view *x = guide_among(count, inputs);
    const int64_t weights[2] = {over == PLD_ALL ? x->extent[COLUMNS] : over == PLD_EACH_COLUMN,
                                over != PLD_EACH_COLUMN};

    /* Dense kernels reduce rows only; sparse ones see the matrix as it is stored. */
    const bool is_sparse = x->kind == VIEW_SPARSE;
    const bool turns = is_sparse ? x->layout == PLD_COLUMN_MAJOR : over == PLD_EACH_COLUMN;
    struct reduce_argument *argument = &fold->argument;
    argument->over = over == PLD_ALL ? REDUCE_WHOLE : REDUCE_ROWS;
    if (over != PLD_ALL && turns != (over == PLD_EACH_COLUMN)) argument->over = REDUCE_COLUMNS;
    argument->with_zeros = x->with_zeros;
    argument->row_weight = weights[turns];
    argument->column_weight = weights[!turns];
    argument->columns = x->extent[turns ? ROWS : COLUMNS];
    if (is_sparse) {
        fold_sparse(call, fold, out, x->array);
        return;
    }

    if (argument->reduction == REDUCE_USERS && !argument->function)
        argument->function = function_same(argument->type);
    struct dense dense;
    dense.count = count, dense.inputs = dense.guide_and_inputs + 1;
    for (int i = 0; i < count; i++) {
        dense.inputs[i] = inputs[i];
        if (turns && !inputs[i].whole) dense.inputs[i].view = transposed(inputs[i].view);
    }
    dense.guide = fold->shares ? fold->shares : guide_among(count, dense.inputs);
    if (in_cluster()) {
        *dense.guide_and_inputs = (struct map_operand){*dense.guide, PLD_READ, false};
        share_small_inputs(call, dense.guide, count, dense.inputs);
    }
    cutting_begin(&dense.cutting, dense.guide);
    cutting_add(&dense.cutting, dense.guide);
    for (int i = 0; i < count; i++)
        if (!inputs[i].whole) cutting_add(&dense.cutting, &dense.inputs[i].view);
    if (over == PLD_ALL)
        fold_whole(call, fold, out, &dense);
    else
        fold_rows(call, fold, out, &dense);
}

/* Whether many results, to each of which all ranks add, are for one rank. They are then merged in
 * shares, or that rank would be sent all the others'. */
static bool is_for_one_of_many(const struct call *call, pld_over over, const struct view *out,
                               const struct view *x) {
    return ranks_count() > 2 && !call->allowance.only && view_size(out) > MOST_RESULTS_BY_RANK &&
           x->kind == VIEW_DENSE && view_spans_ranks(x) && !view_spans_ranks(out) &&
           view_is_cut(x, over == PLD_EACH_COLUMN ? ROWS : COLUMNS);
}

static struct view in_even_shares(struct call *call, const struct view *out) {
    return call_temporary_distribution(
        call, out->type,
        distribution_automatic(call->operation, &call->allowance, view_size(out), INT64_MAX, NULL));
}

void fold_submit(struct call *call, struct fold fold, pld_over over, const struct view *out,
                 int count, const struct map_operand *inputs) {
    if (!call_ok(call) || !view_size(out)) return;
    bool overlaps = false;
    for (int i = 0; i < count; i++) {
        const struct view stored = view_stored(&inputs[i].view);
        overlaps = overlaps || views_may_overlap(out, &stored);
    }
    const struct view results = is_for_one_of_many(call, over, out, guide_among(count, inputs))
                                    ? in_even_shares(call, out)
                                : overlaps ? call_temporary(call, out->type, out, NULL)
                                           : *out;
    if (call_ok(call)) fold_apart(call, &fold, over, &results, count, inputs);
    if (results.array != out->array) map_copy(call, out, &results);
}
