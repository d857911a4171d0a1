#include "patterns/stencil.h"

#include "call/placement.h"
#include "net/cluster.h"
#include "patterns/halo.h"
#include "patterns/own_part.h"

_Static_assert((int)STENCIL_MOST_OPERANDS <= (int)PIECE_MOST_OPERANDS, "halos are operands too");

struct layout {
    struct stencil_argument argument;
    double flops;
    int64_t radii[2]; /* along the rows and the columns */
    int count, near_count;
    struct map_operand operands[1 + FUNCTION_MOST_OPERANDS];
    int nears[FUNCTION_MOST_OPERANDS]; /* among the operands */
};

static void add_input(struct call *call, struct layout *layout, struct map_operand input) {
    const pld_internal_code *code = &layout->argument.function->pld_code;
    const bool is_near = parameter_kind(&code->parameters[layout->count - 1]) == PLD_INTERNAL_NEAR;
    struct map_operand *out = layout->operands;
    if (is_near && view_is_cut(&input.view, ROWS) && view_is_cut(&input.view, COLUMNS)) {
        input.view = map_in_bands(call, &input.view); /* a kernel takes halos on two sides only */
    } else if (views_may_overlap(&input.view, &out->view)) {
        if (!is_near && !input.whole && views_coincide(&input.view, &out->view))
            out->access = PLD_READ_WRITE;
        else
            input.view =
                map_snapshot(call, &input.view, input.view.type, input.whole ? call->device : NULL);
    }
    if (is_near) {
        layout->argument.is_cut_between_columns[layout->near_count] =
            view_cut_axis(&input.view) == COLUMNS;
        layout->nears[layout->near_count++] = layout->count;
    }
    layout->operands[layout->count++] = input;
}

static void submit_piece(struct call *call, const struct layout *layout, struct piece piece,
                         const struct device *device, const struct halo *halos) {
    struct piece_operand parts[STENCIL_MOST_OPERANDS];
    int count = 0;
    for (; count < layout->count; count++) parts[count] = map_part(&layout->operands[count], piece);
    for (int j = 0; j < layout->near_count; j++) {
        parts[layout->nears[j]].piece = halos[j].middle;
        for (int i = 0; i < 2; i++) parts[count++] = whole_operand(&halos[j].sides[i], PLD_READ);
    }
    const struct job job = {layout->argument.is_watched ? &watched_stencil_kernel : &stencil_kernel,
                            &layout->argument, sizeof layout->argument,
                            layout->flops * (double)(piece.extent[ROWS] * piece.extent[COLUMNS])};
    piece_submit(call, device, &job, count, parts);
    for (int j = 0; j < layout->near_count; j++) halo_drop(call, &halos[j]);
}

/* ---- A piece whose halo comes from another rank is cut into its inside and two edges, so that the
 * inside is computed while the halo travels. */

enum { MOST_STRIPS = 3, LEAST_INSIDE_ELEMENTS = 1 << 15 };

static bool borders_another_rank(const struct layout *layout, struct piece piece, int axis,
                                 const struct device *device) {
    for (int j = 0; j < layout->near_count; j++) {
        const struct view *view = &layout->operands[layout->nears[j]].view;
        const int64_t beyond[] = {piece.first[axis] - 1, piece_end(piece, axis)},
                      extent = view->extent[axis];
        for (int i = 0; i < 2 && view_spans_ranks(view) && view_cut_axis(view) == axis; i++) {
            const int64_t at = (beyond[i] + extent) % extent;
            if ((at == beyond[i] || layout->argument.rule == EDGE_CYCLIC) &&
                !tile_is_on_rank_of(piece_tile(view, piece_between(piece, axis, at, at + 1)),
                                    device))
                return true;
        }
    }
    return false;
}

/* Returns their number. */
static int cut_into_strips(struct piece *strips, const struct layout *layout, struct piece piece,
                           const struct device *device) {
    const int axis = view_cut_axis(&layout->operands->view);
    const int64_t radius = layout->radii[axis], from = piece.first[axis],
                  to = piece_end(piece, axis);
    *strips = piece;
    if (!in_cluster() || !radius || piece.extent[axis] / 8 < radius ||
        piece.extent[ROWS] * piece.extent[COLUMNS] < LEAST_INSIDE_ELEMENTS ||
        !borders_another_rank(layout, piece, axis, device))
        return 1;
    strips[0] = piece_between(piece, axis, from + radius, to - radius);
    strips[1] = piece_between(piece, axis, from, from + radius);
    strips[2] = piece_between(piece, axis, to - radius, to);
    return MOST_STRIPS;
}

/* All halos are taken before any piece is written. */
static void visit_strips(struct call *call, const struct layout *layout,
                         const struct cutting *cutting, struct halo *halos, bool computes) {
    const struct view *guide = map_guide(layout->count, layout->operands);
    for (struct piece piece = {0}; call_ok(call) && cutting_next(cutting, &piece);) {
        const struct device *device = call_device_for(call, guide, piece);
        struct piece strips[MOST_STRIPS];
        const int count = cut_into_strips(strips, layout, piece, device);
        for (int i = 0; i < count; i++, halos += layout->near_count) {
            for (int j = 0; j < layout->near_count && !computes; j++)
                halos[j] = halo_take(call, &layout->operands[layout->nears[j]].view, strips[i],
                                     layout->radii, layout->argument.rule == EDGE_CYCLIC, device);
            if (computes) submit_piece(call, layout, strips[i], device, halos);
        }
    }
}

void stencil_submit(struct call *call, struct stencil_argument argument, double flops,
                    struct piece part, const struct map_operand *operands) {
    const bool is_tensor = argument.dimensions > 2;
    struct layout layout = {
        argument,
        flops,
        {argument.radii[argument.order[ROWS]], is_tensor ? 0 : argument.radii[COLUMNS]},
        .count = 1,
        .operands = {operands[0]}};
    for (int i = 1; i <= argument.function->pld_code.count && call_ok(call); i++)
        add_input(call, &layout, operands[i]);
    if (!call_ok(call)) return;
    struct cutting cutting;
    map_cut(&cutting, layout.count, layout.operands);
    share_small_inputs(call, &layout.operands->view, layout.count, layout.operands);
    cutting.part = own_part(
        call, part, layout.count, layout.operands,
        (struct reach){layout.radii[view_cut_axis(&operands->view)], argument.rule == EDGE_CYCLIC});
    const int64_t strips = cutting_count(&cutting) * (in_cluster() ? MOST_STRIPS : 1);
    struct halo *halos = call_scratch(call, strips * layout.near_count, sizeof *halos);
    if (halos) visit_strips(call, &layout, &cutting, halos, false);
    if (halos) visit_strips(call, &layout, &cutting, halos, true);
}
