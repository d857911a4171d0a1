#include "array/fold.h"

#include "array/map.h"
#include "array/placement.h"
#include "array/sparse.h"

/* Links on one device, which share a carry. */
struct stretch {
    const struct device *device; /* NULL before the first */
    struct view carry;
};

/* The links whose results are one piece of `out`. Each device reduces its own pieces, and only its
 * carry moves, to be merged in order beside the output. */
struct chain {
    struct reduce_argument argument;
    const struct view *out;
    struct piece results;
    struct stretch present, merged;
};

static struct chain chain_begin(struct reduce_argument argument, const struct view *out,
                                int64_t first, int64_t count) {
    return (struct chain){.argument = argument, .out = out, .results = {{first, 0}, {count, 1}}};
}

static void submit_link(struct call *call, struct chain *chain, struct stretch *stretch,
                        const struct device *device, const struct kernel *kernel, bool last,
                        int count, const struct piece_operand *inputs) {
    const bool first = !stretch->device;
    if (first) *stretch = (struct stretch){device, {.type = PLD_I64}};
    if (first && !last)
        stretch->carry = call_temporary_vector(
            call, PLD_I64, chain->results.extent[ROWS] * REDUCE_CARRY_WORDS, device);
    struct piece_operand operands[PIECE_MOST_OPERANDS];
    const struct piece nothing = {{0, 0}, {0, 0}};
    operands[REDUCE_OUT] =
        (struct piece_operand){chain->out, last ? chain->results : nothing, .access = PLD_WRITE};
    operands[REDUCE_CARRY] = whole_operand(&stretch->carry, first  ? PLD_WRITE
                                                            : last ? PLD_READ
                                                                   : PLD_READ_WRITE);
    for (int i = 0; i < count; i++) operands[REDUCE_INPUT + i] = inputs[i];

    chain->argument.first = first;
    chain->argument.last = last;
    const struct job job = {kernel, &chain->argument, sizeof chain->argument,
                            (double)inputs->piece.extent[ROWS] *
                                (double)inputs->piece.extent[COLUMNS]};
    piece_submit(call, device, &job, REDUCE_INPUT + count, operands);
    if (last) call_drop(call, &stretch->carry);
}

static void merge(struct call *call, struct chain *chain, bool last) {
    const struct piece_operand carry = whole_operand(&chain->present.carry, PLD_READ);
    submit_link(call, chain, &chain->merged, call_device_for(call, chain->out, chain->results),
                &reduce_merge_kernel, last, 1, &carry);
    call_drop(call, &chain->present.carry);
    chain->present.device = NULL;
}

static void add_link(struct call *call, struct chain *chain, const struct device *device,
                     const struct kernel *kernel, bool last, int count,
                     const struct piece_operand *inputs) {
    if (chain->present.device && chain->present.device != device) merge(call, chain, false);
    const bool is_merged = chain->merged.device != NULL;
    submit_link(call, chain, &chain->present, device, kernel, last && !is_merged, count, inputs);
    if (last && is_merged) merge(call, chain, true);
}

static void add_piece(struct call *call, struct chain *chain, const struct view *x,
                      struct piece piece, bool last) {
    const struct piece_operand input = {x, piece, .access = PLD_READ};
    add_link(call, chain, call_device_for(call, x, piece), &reduce_kernel, last, 1, &input);
}

static void fold_whole(struct call *call, struct reduce_argument argument, const struct view *out,
                       const struct view *x) {
    struct chain chain = chain_begin(argument, out, 0, 1);
    struct piece piece = {0};
    bool more = view_next_piece(x, &piece);
    do {
        const struct piece present = piece;
        more = more && view_next_piece(x, &piece);
        add_piece(call, &chain, x, present, !more);
    } while (more && call_ok(call));
}

static void fold_rows(struct call *call, struct reduce_argument argument, const struct view *out,
                      const struct view *x) {
    const int64_t rows = x->extent[ROWS], columns = x->extent[COLUMNS];
    for (int64_t row = 0, end; row < rows && call_ok(call); row = end) {
        end = least_of(view_next_cut(out, ROWS, row), columns ? view_next_cut(x, ROWS, row) : rows);
        struct chain chain = chain_begin(argument, out, row, end - row);
        int64_t column = 0;
        do {
            const int64_t next = columns ? view_next_cut(x, COLUMNS, column) : 0;
            add_piece(call, &chain, x, (struct piece){{row, column}, {end - row, next - column}},
                      next == columns);
            column = next;
        } while (column < columns && call_ok(call));
    }
}

/* Reduces bands [from, to) to one piece of `out`. A band is not cut to fit the output's tiles;
 * its results go through a parcel instead. */
static void fold_bands(struct call *call, struct reduce_argument argument, const struct view *out,
                       struct piece results, struct array *sparse, int64_t from, int64_t to) {
    const int64_t first = results.first[ROWS], count = results.extent[ROWS];
    struct band first_band;
    sparse_band(call, &first_band, sparse, from);
    const bool is_cut = view_next_cut(out, ROWS, first) < first + count;
    const struct view parcel =
        is_cut ? call_temporary_vector(call, out->type, count, first_band.device)
               : (struct view){0};
    struct chain chain = chain_begin(argument, is_cut ? &parcel : out, is_cut ? 0 : first, count);
    for (int64_t i = from; i < to; i++) {
        struct band band;
        sparse_band(call, &band, sparse, i);
        add_link(call, &chain, band.device, &reduce_sparse_kernel, i + 1 == to, BAND_OPERANDS,
                 band.operands);
    }
    if (!is_cut) return;
    map_paste(call, out, first, &parcel);
    call_drop(call, &parcel);
}

static void fold_sparse(struct call *call, struct reduce_argument argument, const struct view *out,
                        struct array *sparse) {
    const struct sparsity *sparsity = sparse->sparsity;
    if (argument.over != REDUCE_ROWS) {
        fold_bands(call, argument, out, view_whole(out), sparse, 0, sparsity->bands.count);
        return;
    }
    for (int64_t i = 0; i < sparsity->bands.count; i++) {
        const int64_t row = sparsity->bands.rows[i].first,
                      rows = sparsity->bands.rows[i + 1].first - row;
        fold_bands(call, argument, out, (struct piece){{row, 0}, {rows, 1}}, sparse, i, i + 1);
    }
}

static void fold_apart(struct call *call, enum reduction reduction, pld_over over,
                       const struct view *out, const struct view *x) {
    struct reduce_argument argument = {.reduction = reduction,
                                       .over = over == PLD_ALL ? REDUCE_WHOLE : REDUCE_ROWS,
                                       .type = x->type,
                                       .with_zeros = x->with_zeros};
    int64_t weights[2] = {over == PLD_ALL ? x->extent[COLUMNS] : over == PLD_EACH_COLUMN,
                          over != PLD_EACH_COLUMN};

    /* Dense kernels reduce rows only; sparse ones see the matrix as it is stored. */
    const bool is_sparse = x->kind == VIEW_SPARSE;
    const bool turns = is_sparse ? x->layout == PLD_COLUMN_MAJOR : over == PLD_EACH_COLUMN;
    const struct view turned = turns ? view_transposed(*x) : *x;
    argument.row_weight = weights[turns];
    argument.column_weight = weights[!turns];
    argument.columns = turned.extent[COLUMNS];
    if (over != PLD_ALL && turns != (over == PLD_EACH_COLUMN)) argument.over = REDUCE_COLUMNS;

    if (is_sparse)
        fold_sparse(call, argument, out, x->array);
    else if (over == PLD_ALL)
        fold_whole(call, argument, out, &turned);
    else
        fold_rows(call, argument, out, &turned);
}

void fold_submit(struct call *call, enum reduction reduction, pld_over over, const struct view *out,
                 const struct view *x) {
    if (!call_ok(call) || !view_size(out)) return;
    const struct view stored = view_stored(x);
    if (!views_may_overlap(out, &stored)) {
        fold_apart(call, reduction, over, out, x);
        return;
    }
    const struct view results = call_temporary(call, out->type, out, NULL);
    if (call_ok(call)) fold_apart(call, reduction, over, &results, x);
    map_copy(call, out, &results);
}
