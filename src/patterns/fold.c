#include "patterns/fold.h"

#include "call/placement.h"
#include "patterns/sparse.h"

/* Links on one device, which share a carry. */
struct stretch {
    const struct device *device; /* NULL before the first */
    struct view carry;
};

/* The links whose results are one piece of `out`. Each device reduces its own pieces, and only its
 * carry moves, to be merged in order beside the output. */
struct chain {
    const struct fold *fold;
    const struct view *out;
    struct piece results;
    struct stretch present, merged;
};

/* The inputs of a dense reduction, turned so that results belong to rows. */
struct dense {
    int count;
    struct map_operand inputs[FOLD_MOST_INPUTS];
    const struct view *guide; /* of their shape; its owners compute */
    struct cutting cutting;
};

static struct chain chain_begin(const struct fold *fold, const struct view *out, int64_t first,
                                int64_t count) {
    return (struct chain){.fold = fold, .out = out, .results = {{first, 0}, {count, 1}}};
}

static void submit_link(struct call *call, struct chain *chain, struct stretch *stretch,
                        const struct device *device, struct job job, bool last, int count,
                        const struct piece_operand *inputs) {
    const bool first = !stretch->device;
    if (first) *stretch = (struct stretch){device, {.type = PLD_I64}};
    if (first && !last)
        stretch->carry =
            call_temporary_vector(call, PLD_I64,
                                  chain->results.extent[ROWS] *
                                      reduce_carry_words(&chain->fold->argument, chain->out->type),
                                  device);
    struct piece_operand operands[PIECE_MOST_OPERANDS];
    const struct piece nothing = {{0, 0}, {0, 0}};
    operands[REDUCE_OUT] =
        (struct piece_operand){chain->out, last ? chain->results : nothing, .access = PLD_WRITE};
    operands[REDUCE_CARRY] = whole_operand(&stretch->carry, first  ? PLD_WRITE
                                                            : last ? PLD_READ
                                                                   : PLD_READ_WRITE);
    for (int i = 0; i < count; i++) operands[REDUCE_INPUT + i] = inputs[i];

    struct reduce_argument argument = chain->fold->argument;
    argument.inputs = count, argument.first = first, argument.last = last;
    job.argument = &argument, job.argument_bytes = sizeof argument;
    piece_submit(call, device, &job, REDUCE_INPUT + count, operands);
    if (last) call_drop(call, &stretch->carry);
}

static void merge(struct call *call, struct chain *chain, bool last) {
    const struct piece_operand carry = whole_operand(&chain->present.carry, PLD_READ);
    const struct job job = {&reduce_merge_kernel, .flops = (double)view_size(carry.view)};
    submit_link(call, chain, &chain->merged, call_device_for(call, chain->out, chain->results), job,
                last, 1, &carry);
    call_drop(call, &chain->present.carry);
    chain->present.device = NULL;
}

static void add_link(struct call *call, struct chain *chain, const struct device *device,
                     struct job job, bool last, int count, const struct piece_operand *inputs) {
    if (chain->present.device && chain->present.device != device) merge(call, chain, false);
    const bool is_merged = chain->merged.device != NULL;
    submit_link(call, chain, &chain->present, device, job, last && !is_merged, count, inputs);
    if (last && is_merged) merge(call, chain, true);
}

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

static void add_piece(struct call *call, struct chain *chain, const struct device *device,
                      const struct dense *x, struct piece piece, bool last) {
    struct piece_operand inputs[FOLD_MOST_INPUTS];
    for (int i = 0; i < x->count; i++) inputs[i] = map_part(&x->inputs[i], piece);
    const double elements = (double)piece.extent[ROWS] * (double)piece.extent[COLUMNS];
    add_link(call, chain, device,
             (struct job){&reduce_kernel, .flops = chain->fold->argument.flops * elements}, last,
             x->count, inputs);
}

/* Adds the pieces of the cutting's part. Those of a device go together, so that it has one stretch.
 * With a `device`, all are computed there. */
static void add_part(struct call *call, struct chain *chain, const struct dense *x,
                     const struct device *device) {
    const struct distribution *dealt =
        view_is_dealt(x->guide) ? x->guide->array->distribution : NULL;
    int64_t left = cutting_count(&x->cutting);
    if (!left) add_piece(call, chain, device ? device : call->device, x, x->cutting.part, true);
    for (int turn = 0; left && call_ok(call); turn++)
        for (struct piece piece = {0}; call_ok(call) && cutting_next(&x->cutting, &piece);)
            if (!dealt || piece_tile(x->guide, piece)->keeper == dealt->shares[turn].device)
                add_piece(call, chain, device ? device : call_device_for(call, x->guide, piece), x,
                          piece, !--left);
}

static void fold_whole(struct call *call, const struct fold *fold, const struct view *out,
                       struct dense *x) {
    struct chain chain = chain_begin(fold, out, 0, 1);
    if (!view_size(x->guide)) x->cutting.part = (struct piece){0};
    x->cutting.outer = view_cut_axis(x->guide);
    add_part(call, &chain, x, NULL);
}

/* If every input is broadcast, as in all pairs, moving them costs little beside the work, and the
 * owners of the output compute. */
static void fold_rows(struct call *call, const struct fold *fold, const struct view *out,
                      struct dense *x) {
    const struct piece whole = view_whole(x->guide);
    const bool follows_out = is_broadcast(x->guide);
    for (int64_t row = 0, end; row < whole.extent[ROWS] && call_ok(call); row = end) {
        x->cutting.part = whole;
        end = least_of(view_next_cut(out, ROWS, row), cutting_next_cut(&x->cutting, ROWS, row));
        x->cutting.part = piece_between(whole, ROWS, row, end);
        struct chain chain = chain_begin(fold, out, row, end - row);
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
    struct chain chain = chain_begin(fold, is_cut ? &parcel : out, is_cut ? 0 : first, count);
    for (int64_t i = from; i < to; i++) {
        struct band band;
        sparse_band(call, &band, sparse, i);
        const double entries = (double)band.operands[BAND_VALUES].piece.extent[ROWS];
        add_link(call, &chain, band.device,
                 (struct job){&reduce_sparse_kernel, .flops = fold->argument.flops * entries},
                 i + 1 == to, BAND_OPERANDS, band.operands);
    }
    if (!is_cut) return;
    map_paste(call, out, first, &parcel);
    call_drop(call, &parcel);
}

static void fold_sparse(struct call *call, const struct fold *fold, const struct view *out,
                        struct array *sparse) {
    const struct sparsity *sparsity = sparse->sparsity;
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
    dense.count = count;
    for (int i = 0; i < count; i++) {
        dense.inputs[i] = inputs[i];
        if (turns && !inputs[i].whole) dense.inputs[i].view = transposed(inputs[i].view);
    }
    dense.guide = fold->shares ? fold->shares : guide_among(count, dense.inputs);
    cutting_begin(&dense.cutting, dense.guide);
    cutting_add(&dense.cutting, dense.guide);
    for (int i = 0; i < count; i++)
        if (!inputs[i].whole) cutting_add(&dense.cutting, &dense.inputs[i].view);
    if (over == PLD_ALL)
        fold_whole(call, fold, out, &dense);
    else
        fold_rows(call, fold, out, &dense);
}

void fold_submit(struct call *call, struct fold fold, pld_over over, const struct view *out,
                 int count, const struct map_operand *inputs) {
    if (!call_ok(call) || !view_size(out)) return;
    bool overlaps = false;
    for (int i = 0; i < count; i++) {
        const struct view stored = view_stored(&inputs[i].view);
        overlaps = overlaps || views_may_overlap(out, &stored);
    }
    const struct view results = overlaps ? call_temporary(call, out->type, out, NULL) : *out;
    if (call_ok(call)) fold_apart(call, &fold, over, &results, count, inputs);
    if (overlaps) map_copy(call, out, &results);
}
