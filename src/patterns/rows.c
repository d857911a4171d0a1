#include "patterns/rows.h"

#include "call/placement.h"
#include "net/cluster.h"
#include "patterns/own_part.h"

struct view row_at(const struct view *rows, int64_t row) {
    struct view vector =
        view_transposed(view_part(*rows, piece_between(view_whole(rows), ROWS, row, row + 1)));
    vector.dimensions = 1, vector.layout = PLD_ROW_MAJOR, vector.stride[COLUMNS] = 1;
    return vector;
}

struct view columns_between(const struct view *rows, int64_t from, int64_t to) {
    return view_part(*rows, piece_between(view_whole(rows), COLUMNS, from, to));
}

struct view rows_new(struct call *call, pld_type type, int64_t rows, int64_t columns,
                     const struct device *at) {
    const struct view shape = {.layout = PLD_ROW_MAJOR, .dimensions = 2, .extent = {rows, columns}};
    return call_temporary(call, type, &shape, at);
}

/* ---- Stand-ins, whose tiles are cut only between rows */

static struct view copy_in_bands(struct call *call, const struct view *view, bool is_read) {
    const struct view copy =
        rows_new(call, view->type, view->extent[ROWS], view->extent[COLUMNS], NULL);
    if (is_read && call_ok(call)) map_copy(call, &copy, view);
    return copy;
}

/* `used` gets the operands, or stand-ins for those that do not suit or that the output would spoil.
 */
static void prepare(struct call *call, struct view *used, int count, const struct view *operands,
                    bool (*suits)(const struct view *)) {
    const struct view *out = &operands[0];
    bool is_read = false;
    for (int i = 1; i < count; i++) is_read |= views_coincide(&operands[i], out);
    const bool is_in_place = suits(out);
    used[0] = is_in_place ? *out : copy_in_bands(call, out, is_read);
    for (int i = 1; i < count; i++) {
        const struct view *view = &operands[i];
        const bool is_fit =
            !view->array || (suits(view) && !(is_in_place && views_may_overlap(view, out)));
        used[i] = views_coincide(view, out) ? used[0]
                  : is_fit                  ? *view
                                            : copy_in_bands(call, view, true);
    }
}

static void finish(struct call *call, const struct view *used, int count,
                   const struct view *operands) {
    if (call_ok(call) && used[0].array != operands[0].array) map_copy(call, &operands[0], &used[0]);
    for (int i = 0; i < count; i++)
        if (used[i].array != operands[i].array && (!i || used[i].array != used[0].array))
            call_drop(call, &used[i]);
}

/* ---- Many rows in each task */

static bool has_whole_rows(const struct view *view) { return !view_is_cut(view, COLUMNS); }

/* The owners of the largest operand compute, unless every rank has that. */
static void submit_bands(struct call *call, struct job job, int count, const struct view *views) {
    struct map_operand operands[ROWS_MOST_OPERANDS];
    const struct view *guide = views;
    for (int i = 0; i < count; i++) {
        operands[i] = (struct map_operand){views[i], i ? PLD_READ : PLD_WRITE, false};
        if (i && views_coincide(&views[i], views)) operands[0].access = PLD_READ_WRITE;
        if (views[i].array && view_bytes(&views[i]) >= view_bytes(guide) &&
            !(in_cluster() && is_on_every_rank(&views[i])))
            guide = &views[i];
    }
    const struct piece own = own_part(call, view_whole(views), count, operands, (struct reach){0});
    const double flops_of_a_row = job.flops;
    for (int64_t first = own.first[ROWS], end; first < piece_end(own, ROWS) && call_ok(call);
         first = end) {
        struct piece_operand parts[ROWS_MOST_OPERANDS];
        end = piece_end(own, ROWS);
        for (int i = 0; i < count; i++)
            if (views[i].array) end = least_of(end, view_next_cut(&views[i], ROWS, first));
        for (int i = 0; i < count; i++) {
            parts[i] = whole_operand(&views[i], operands[i].access);
            if (views[i].array) parts[i].piece = piece_between(parts[i].piece, ROWS, first, end);
        }
        job.flops = flops_of_a_row * (double)(end - first);
        piece_submit(call, call_device_for(call, guide, parts[guide - views].piece), &job, count,
                     parts);
    }
}

void rows_submit(struct call *call, struct job job, int count, const struct view *operands) {
    struct view used[ROWS_MOST_OPERANDS];
    if (!call_ok(call) || !view_size(operands)) return;
    prepare(call, used, count, operands, has_whole_rows);
    if (call_ok(call)) submit_bands(call, job, count, used);
    finish(call, used, count, operands);
}

/* ---- One by one */

/* Others would each read all the cache lines of their neighbours. But a stand-in for a few rows
 * could not be shared among many devices. */
static bool has_packed_rows(const struct view *view) {
    enum { FEW_ROWS = 16 };
    return view->stride[COLUMNS] == 1 || view->extent[ROWS] <= FEW_ROWS;
}

void rows_one_by_one(struct call *call, const struct view *out, const struct view *in,
                     void (*submit)(struct call *, const struct view *, const struct view *,
                                    const void *),
                     const void *context) {
    const struct view operands[] = {*out, *in};
    struct view used[2];
    if (!call_ok(call)) return;
    prepare(call, used, 2, operands, has_packed_rows);
    for (int64_t row = 0; row < out->extent[ROWS] && call_ok(call); row++) {
        const struct view to = row_at(&used[0], row), from = row_at(&used[1], row);
        submit(call, &to, &from, context);
    }
    finish(call, used, 2, operands);
}
