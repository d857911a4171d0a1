#include "array/fold.h"

#include "array/map.h"
#include "array/sparse.h"

/* The links of one chain, whose results are a piece of `out`. */
struct chain {
    struct reduce_argument argument;
    const struct view *out;
    struct piece results;
    struct view carry;
};

static struct chain chain_begin(struct reduce_argument argument, const struct view *out,
                                int64_t first, int64_t count) {
    argument.first = true;
    return (struct chain){argument, out, {{first, 0}, {count, 1}}, {.type = PLD_I64}};
}

static void add_link(struct call *call, struct chain *chain, const struct kernel *kernel, bool last,
                     int count, const struct piece_operand *inputs) {
    const bool first = chain->argument.first;
    if (first && !last)
        chain->carry = call_temporary_vector(
            call, PLD_I64, chain->results.extent[ROWS] * REDUCE_CARRY_WORDS, IN_ONE_TILE);
    struct piece_operand operands[PIECE_MOST_OPERANDS];
    const struct piece nothing = {{0, 0}, {0, 0}};
    const pld_access carrying = first ? PLD_WRITE : last ? PLD_READ : PLD_READ_WRITE;
    operands[REDUCE_OUT] =
        (struct piece_operand){chain->out, last ? chain->results : nothing, PLD_WRITE};
    operands[REDUCE_CARRY] =
        (struct piece_operand){&chain->carry, view_whole(&chain->carry), carrying};
    for (int i = 0; i < count; i++) operands[REDUCE_INPUT + i] = inputs[i];

    chain->argument.last = last;
    const struct job job = {kernel, &chain->argument, sizeof chain->argument,
                            (double)inputs->piece.extent[ROWS] *
                                (double)inputs->piece.extent[COLUMNS]};
    piece_submit(call, call->device, &job, REDUCE_INPUT + count, operands);
    chain->argument.first = false;
    if (last) call_drop(call, &chain->carry);
}

static void fold_whole(struct call *call, struct reduce_argument argument, const struct view *out,
                       const struct view *x) {
    struct chain chain = chain_begin(argument, out, 0, 1);
    struct piece piece = {0};
    bool more = view_next_piece(x, &piece);
    do {
        const struct piece_operand input = {x, piece, PLD_READ};
        more = more && view_next_piece(x, &piece);
        add_link(call, &chain, &reduce_kernel, !more, 1, &input);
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
            const struct piece_operand input = {
                x, {{row, column}, {end - row, next - column}}, PLD_READ};
            add_link(call, &chain, &reduce_kernel, next == columns, 1, &input);
            column = next;
        } while (column < columns && call_ok(call));
    }
}

/* Reduces bands [from, to) to one piece of `out`. The host does not keep where rows start, so a
 * band cannot be cut to fit the output's tiles; its results go through a parcel instead. */
static void fold_bands(struct call *call, struct reduce_argument argument, const struct view *out,
                       struct piece results, struct array *sparse, int64_t from, int64_t to) {
    const int64_t first = results.first[ROWS], count = results.extent[ROWS];
    const bool is_cut = view_next_cut(out, ROWS, first) < first + count;
    const struct view parcel =
        is_cut ? call_temporary_vector(call, out->type, count, IN_ONE_TILE) : (struct view){0};
    struct chain chain = chain_begin(argument, is_cut ? &parcel : out, is_cut ? 0 : first, count);
    for (int64_t i = from; i < to; i++) {
        struct band band;
        sparse_band(&band, sparse, i);
        add_link(call, &chain, &reduce_sparse_kernel, i + 1 == to, BAND_OPERANDS, band.operands);
    }
    if (!is_cut) return;
    map_paste(call, out, first, &parcel);
    call_drop(call, &parcel);
}

static void fold_sparse(struct call *call, struct reduce_argument argument, const struct view *out,
                        struct array *sparse) {
    const struct sparsity *sparsity = sparse->sparsity;
    if (argument.over != REDUCE_ROWS) {
        fold_bands(call, argument, out, view_whole(out), sparse, 0, sparsity->band_count);
        return;
    }
    for (int64_t i = 0; i < sparsity->band_count; i++) {
        const int64_t row = sparsity->bands[i].row, rows = sparsity->bands[i + 1].row - row;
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
    const struct view results = call_temporary(call, out->type, out, TILED_AS_USUAL);
    if (call_ok(call)) fold_apart(call, reduction, over, &results, x);
    map_copy(call, out, &results);
}
