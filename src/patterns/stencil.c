#include "patterns/stencil.h"

#include "call/placement.h"
#include "patterns/halo.h"

_Static_assert((int)STENCIL_MOST_OPERANDS <= (int)PIECE_MOST_OPERANDS, "halos are operands too");

struct layout {
    struct stencil_argument argument;
    double flops;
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

void stencil_submit(struct call *call, struct stencil_argument argument, double flops,
                    struct piece part, const struct map_operand *operands) {
    struct layout layout = {argument, flops, .count = 1, .operands = {operands[0]}};
    for (int i = 1; i <= argument.function->pld_code.count && call_ok(call); i++)
        add_input(call, &layout, operands[i]);
    if (!call_ok(call)) return;
    struct cutting cutting;
    map_cut(&cutting, layout.count, layout.operands);
    cutting.part = part;
    struct halo *list =
        call_scratch(call, cutting_count(&cutting) * layout.near_count, sizeof *list);
    if (!list) return;
    const struct view *guide = map_guide(layout.count, layout.operands);

    struct halo *halos = list;
    for (struct piece piece = {0}; call_ok(call) && cutting_next(&cutting, &piece);)
        for (int j = 0; j < layout.near_count; j++)
            *halos++ =
                halo_take(call, &layout.operands[layout.nears[j]].view, piece, argument.radius,
                          argument.rule == EDGE_CYCLIC, call_device_for(call, guide, piece));
    halos = list;
    for (struct piece piece = {0}; call_ok(call) && cutting_next(&cutting, &piece);
         halos += layout.near_count)
        submit_piece(call, &layout, piece, call_device_for(call, guide, piece), halos);
}
