/* Each step gathers a panel, a few whole columns, and factorises it in one task, so each pivot is
 * the largest in its column. In each column of tiles to the right, it then brings the pivots' rows
 * to the top, solves for them, and takes their product with the panel out of the rows below. The
 * columns to the left have their rows interchanged at the end. */
#include "codelets/factor/factor.h"

#include "base/place.h"
#include "call/placement.h"
#include "codelets/factor/pivot_rows.h"
#include "patterns/factor/factor.h"
#include "patterns/factor/steps.h"
#include "patterns/map.h"

struct step {
    int64_t from, to;  /* its columns, and its top rows */
    struct view order; /* of the rows from `from` on */
};

struct lu {
    struct call *call;
    const struct tiling *tiling;
    const struct view *a;
    int64_t order, step_count;
    struct step *steps;
    bool *is_visited; /* by device */
};

static double flops_for(const struct view *a) {
    const double columns = (double)a->extent[COLUMNS];
    return flops_in(a->type, ((double)a->extent[ROWS] - columns / 3) * columns * columns / 2);
}

/* Returns the order of its rows. */
static struct view factor_panel(struct call *call, const struct view *panel, int64_t first_column) {
    if (!call_ok(call)) return *panel;
    const struct device *device = call_device_for(call, panel, view_whole(panel));
    const struct view order = call_temporary_vector(call, PLD_I64, panel->extent[ROWS], device);
    const struct pivot_argument argument = {first_column};
    const struct piece_operand operands[] = {whole_operand(panel, PLD_READ_WRITE),
                                             whole_operand(&order, PLD_WRITE)};
    piece_submit(call, device,
                 &(struct job){&lu_kernel, &argument, sizeof argument, flops_for(panel)},
                 LU_OPERANDS, operands);
    return order;
}

/* ---- The tile algorithm */

/* The other cores wait for a panel unless they have enough else to do, so panels grow narrower
 * towards the end. A GPU must have room for one. */
static int64_t step_end(const struct lu *lu, int64_t from) {
    enum { ROWS_FOR_A_COLUMN = 10, NARROWEST = 64, UNIT = 16 };
    const struct device *device = lu->call->device;
    const int64_t rows = lu->order - from, left = next_diagonal_cut(lu->a, from) - from;
    const int64_t widest = device->info.is_gpu
                               ? device->capacity / 8 / (rows * (int64_t)type_size(lu->a->type))
                               : most_of(NARROWEST, rows / ROWS_FOR_A_COLUMN);
    const int64_t width = divide_up(left, divide_up(left, most_of(widest, 1)));
    return from + least_of(left, divide_up(width, UNIT) * UNIT);
}

static void interchange_at(const struct lu *lu, const struct device *device,
                           const struct view *strip, const struct view *new_top,
                           const struct step *step) {
    const struct piece top = piece_between(view_whole(strip), ROWS, 0, step->to - step->from);
    for (struct piece part = {0}; call_ok(lu->call) && view_next_piece(strip, &part);) {
        const struct piece_operand operands[PIVOT_OPERANDS] = {
            {strip, part, .access = PLD_READ_WRITE},
            whole_operand(new_top, PLD_READ_WRITE),
            {strip, top, .access = PLD_READ},
            whole_operand(&step->order, PLD_READ)};
        if (call_device_for(lu->call, strip, part) == device)
            piece_submit(lu->call, device, &(struct job){.kernel = &pivot_rows_kernel},
                         PIVOT_OPERANDS, operands);
    }
}

/* The strip has the step's rows and those below, in one column of tiles. Returns the new top rows,
 * a temporary array that has visited each device once, and the top's last. */
static struct view interchange(const struct lu *lu, const struct view *strip,
                               const struct step *step) {
    struct call *call = lu->call;
    if (!call_ok(call)) return (struct view){0};
    const struct view top = view_slice_rows(strip, 0, step->to - step->from);
    const struct device *last = call_device_for(call, &top, view_whole(&top));
    memset(lu->is_visited, 0, (size_t)devices_count() * sizeof *lu->is_visited);
    lu->is_visited[last->index] = true;
    struct view new_top = {0};
    struct piece part = {0};
    for (const struct device *device = NULL; device != last && call_ok(call);) {
        device = last;
        while (device == last && view_next_piece(strip, &part))
            if (!lu->is_visited[call_device_for(call, strip, part)->index])
                device = call_device_for(call, strip, part);
        lu->is_visited[device->index] = true;
        const struct view before = new_top;
        new_top = call_temporary(call, top.type, &top, device);
        if (before.array) map_copy(call, &new_top, &before);
        call_drop(call, &before);
        interchange_at(lu, device, strip, &new_top, step);
    }
    return new_top;
}

static void replace_top(struct call *call, const struct view *strip, const struct view *new_top) {
    const struct view top = view_slice_rows(strip, 0, new_top->extent[ROWS]);
    map_copy(call, &top, new_top);
    call_drop(call, new_top);
}

/* `panel` has the step's columns, from its top down. */
static void update_strip(const struct lu *lu, const struct step *step, const struct view *panel,
                         struct interval columns) {
    struct call *call = lu->call;
    const int64_t width = step->to - step->from;
    const struct view strip = view_block(lu->a, step->from, lu->order, columns.from, columns.to);
    const struct view u = interchange(lu, &strip, step), corner = view_slice_rows(panel, 0, width);
    solve_block(call, &u, &corner, true);
    if (u.array) u.array->is_read_often = true;
    for (int64_t row = width, end; row < strip.extent[ROWS]; row = end) {
        end = view_next_cut(&strip, ROWS, row);
        const struct view c = view_slice_rows(&strip, row, end),
                          l = view_slice_rows(panel, row, end);
        subtract_product(call, PRODUCT_GENERAL, &c, &l, &u);
    }
    replace_top(call, &strip, &u);
}

/* The owners of its tiles take turns. */
static struct view gather_panel(const struct lu *lu, struct step *step,
                                const struct view *columns) {
    struct call *call = lu->call;
    int64_t row = 0;
    for (int64_t turn = (step - lu->steps) % lu->tiling->count; turn > 0; turn--)
        row = view_next_cut(columns, ROWS, row) % columns->extent[ROWS];
    const struct view panel =
        column_major_tile(call, columns->type, columns->extent[ROWS], columns->extent[COLUMNS],
                          call_device_for(call, columns, (struct piece){{row, 0}, {1, 1}}));
    map_copy(call, &panel, columns);
    step->order = factor_panel(call, &panel, step->from);
    if (panel.array && step->order.array)
        panel.array->is_read_often = step->order.array->is_read_often = true;
    return panel;
}

static void take_step(const struct lu *lu, struct step *step, struct interval group) {
    const int priority = priority_present();
    const struct view in_place = view_block(lu->a, step->from, lu->order, step->from, step->to);
    const bool is_new = step->from >= group.from;
    set_urgency(priority, true);
    const struct view panel = is_new ? gather_panel(lu, step, &in_place) : in_place;
    for (struct interval columns = {.to = most_of(step->to, group.from)};
         (columns.from = columns.to) < group.to;) {
        columns.to = view_next_cut(lu->a, COLUMNS, columns.from);
        set_urgency(priority, columns.from == step->to);
        update_strip(lu, step, &panel, columns);
    }
    set_urgency(priority, false);
    if (!is_new) return;
    map_copy(lu->call, &in_place, &panel);
    call_drop(lu->call, &panel);
}

/* Applies the steps' interchanges to some columns of a view. In the matrix, a step has only those
 * left to do that are before its own. */
static void interchange_all(const struct lu *lu, const struct view *view, struct interval columns) {
    for (const struct step *step = lu->steps; step < lu->steps + lu->step_count; step++) {
        const int64_t end = view == lu->a ? least_of(columns.to, step->from) : columns.to;
        if (end <= columns.from) continue;
        const struct view strip = view_block(view, step->from, lu->order, columns.from, end);
        const struct view new_top = interchange(lu, &strip, step);
        replace_top(lu->call, &strip, &new_top);
    }
}

static struct view factor_by_tiles(struct call *call, const struct tiling *tiling,
                                   const struct view *a) {
    struct lu lu = {call, tiling, a, .order = a->extent[ROWS]};
    for (int64_t from = 0; from < lu.order; from = step_end(&lu, from)) lu.step_count++;
    lu.steps = call_scratch(call, lu.step_count, sizeof *lu.steps);
    lu.is_visited = call_scratch(call, devices_count(), sizeof *lu.is_visited);
    for (int64_t i = 0, from = 0; i < lu.step_count && call_ok(call); from = lu.steps[i++].to)
        lu.steps[i] = (struct step){from, .to = step_end(&lu, from)};

    call->has_many_tasks = a->array->grid.has_many_tiles;
    for (struct interval group = {0}; call_ok(call) && (group.from = group.to) < lu.order;) {
        group.to = begin_group(call, tiling, a, group.from, false);
        for (int64_t i = 0; i < lu.step_count && lu.steps[i].from < group.to && call_ok(call); i++)
            take_step(&lu, &lu.steps[i], group);
    }
    for (struct interval columns = {0}; call_ok(call) && (columns.from = columns.to) < lu.order;) {
        columns.to = view_next_cut(a, COLUMNS, columns.from);
        interchange_all(&lu, a, columns);
    }

    const struct view rows = call_temporary_vector(call, PLD_I64, lu.order, call->device);
    struct view indices = view_of(pld_index(ROWS));
    view_broadcast(&indices, &rows);
    map_copy(call, &rows, &indices);
    if (call_ok(call)) interchange_all(&lu, &rows, (struct interval){0, 1});
    call->has_many_tasks = false;
    return rows;
}

/* ---- Either way */

/* A tile is narrow, since a panel is no wider, and tall, for fewer tasks. Its rows are contiguous,
 * for the interchanges. */
static struct view plan_tiles(int64_t tile[2], const struct call *call, const struct tiling *tiling,
                              const struct view *a) {
    const int64_t order = a->extent[ROWS], size = (int64_t)type_size(a->type);
    const bool on_gpus = call->device->info.is_gpu;
    const int64_t width = on_gpus ? least_of(tiling->side, 1024) : least_of(tiling->side, 256);
    const int64_t most = on_gpus ? call->device->capacity / 64 / (width * size) : INT64_MAX;
    const int64_t tall = least_of(most, order / ((on_gpus ? 1 : 8) * squarest_grid(tiling->count)));
    tile[COLUMNS] = most_of(width, least_of(tiling->side, order / 32));
    tile[ROWS] = most_of(1, tall / tile[COLUMNS]) * tile[COLUMNS];
    return (struct view){
        .type = a->type, .layout = PLD_ROW_MAJOR, .dimensions = 2, .extent = {order, order}};
}

struct view lu_array(struct call *call, const struct tiling *tiling, const struct view *a) {
    int64_t tile[2];
    const struct view shape = tiling->count ? plan_tiles(tile, call, tiling, a) : *a;
    return tiling_array(call, tiling, &shape, tile);
}

struct view lu_of_array(struct call *call, const struct tiling *tiling, const struct view *array) {
    if (!call_ok(call)) return (struct view){0};
    return tiling->count ? factor_by_tiles(call, tiling, array) : factor_panel(call, array, 0);
}

struct view lu_submit(struct call *call, const struct view *a) {
    const struct tiling tiling = tiling_for(call, a, flops_for(a));
    if (!call_ok(call)) return (struct view){0};
    struct view work = *a;
    if (tiling.count) {
        int64_t tile[2];
        const struct view shape = plan_tiles(tile, call, &tiling, a);
        work = tiles_open(call, &tiling, a, &shape, tile, ALL_TILES);
    } else if (!view_is_in_one_tile(a) || a->stride[ROWS] != 1) {
        work = lu_array(call, &tiling, a);
        tiles_load(call, &work, a, ALL_TILES);
    }
    fail_unless_finite(call, &work, (struct finite_argument){0});
    const struct view rows = lu_of_array(call, &tiling, &work);
    tiles_close(call, a, &work, ALL_TILES);
    return rows;
}
