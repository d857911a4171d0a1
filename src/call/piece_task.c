#include "call/piece_task.h"

#include "array/kept.h"
#include "codelets/copy/copy.h"
#include "codelets/map/elementwise.h"

#include <stdlib.h>
#include <string.h>

static const struct elementwise_argument copy = {ELEMENTWISE_copy};
const struct job copy_job = {&elementwise_kernel, &copy, sizeof copy, 0};

static enum tile_source source_of(const struct view *view) {
    if (view->kind == VIEW_INDEX)
        return view->value.i64 == ROWS ? TILE_ROW_INDEX : TILE_COLUMN_INDEX;
    return view->kind == VIEW_CONSTANT ? TILE_CONSTANT : TILE_MEMORY;
}

/* In place and member by member, since every call of the library comes here. */
void piece_describe(struct task_operand *to, struct call *call,
                    const struct piece_operand *operand) {
    const struct view *view = operand->view;
    const struct piece *piece = &operand->piece;
    struct tile *tile = to->tile = piece_tile(view, *piece);
    to->access = operand->access, to->cutout = operand->cutout;
    to->renews = to->stays = false;
    pld_tile *part = &to->part;
    part->data = NULL, part->type = view->type;
    part->rows = piece->extent[ROWS], part->columns = piece->extent[COLUMNS];
    part->row_stride = view->stride[ROWS], part->column_stride = view->stride[COLUMNS];
    part->first_row = piece->first[ROWS], part->first_column = piece->first[COLUMNS];
    for (int i = 0; i < MOST_AXES - 2; i++) {
        const bool has_axis = 2 + i < view->dimensions;
        part->more_extents[i] = has_axis ? view->extent[2 + i] : view_is_tensor(view);
        part->more_strides[i] = has_axis ? view->stride[2 + i] : 0;
        part->more_firsts[i] = 0;
    }
    part->reserved[TILE_SOURCE_WORD] = source_of(view);
    part->reserved[TILE_CONSTANT_WORD] = view->value.i64;
    if (view->kind == VIEW_CONSTANT)
        memcpy(part->more_strides, &view->imaginary, sizeof view->imaginary);
    if (!tile) return;
    const int64_t size = (int64_t)type_size(view->type);
    const bool is_all = tile_elements(part) * size == tile->planned_bytes && part->row_stride &&
                        part->column_stride && (!view_is_tensor(view) || view_is_distinct(view));
    if (is_all)
        to->footing = (struct footing){tile->area, {0, 0}, view_leading(view) * size, true};
    else
        to->footing = piece_footing(view, *piece);
    if (operand->cutout.plan) to->footing.area = tile->area, to->footing.fills = false;

    /* Of several pieces that together overwrite a tile, the first renews it. */
    if (operand->access == PLD_WRITE &&
        (is_all || operand->covers_tile || view_covers_tile(view, view_tile_of(view, *piece)))) {
        to->renews = tile->overwriter != call->serial;
        tile->overwriter = call->serial;
    }
}

/* The elementwise kernel's copies can join a pass. It takes two axes, and widens what is narrow. */
static bool needs_copy_kernel(const struct job *job, int count,
                              const struct task_operand *operands) {
    if (count < 2 || job->kernel != &elementwise_kernel ||
        ((const struct elementwise_argument *)job->argument)->operation != ELEMENTWISE_copy)
        return false;
    const pld_tile *to = &operands[0].part, *from = &operands[1].part;
    return tile_is_tensor(to) || !type_has_kernels(to->type) ||
           !(type_has_kernels(from->type) || (type_is_narrow(from->type) && operands[1].tile));
}

void piece_launch(struct call *call, const struct device *device, const struct job *job,
                  const struct piece_operand *out, int count, const struct task_operand *operands) {
    const struct array *array = out->view->array;
    task_submit(
        call->operation,
        &(struct task_request){
            needs_copy_kernel(job, count, operands) ? &copy_kernel : job->kernel, job->argument,
            job->argument_bytes, device, call->allowance.threads, job->flops, count, operands,
            .call = call->name, .purpose = job->argument == &copy ? "internal copy" : NULL,
            .is_one_of_many = call->has_many_tasks ||
                              (array && array->grid.has_many_tiles && out->access != PLD_READ),
            .may_be_long = call->has_codelet || call->operation->holdup.slots,
            .choices = call->choices});
    for (int i = 0; i < count && call_ok(call); i++)
        if (operands[i].tile && !operands[i].tile->temporary && operands[i].access != PLD_READ)
            call->has_written = true;
}

void piece_note_written(const struct piece_operand *operand) {
    struct tile *tile = piece_tile(operand->view, operand->piece);
    if (!tile) return;
    tile->is_everywhere = false;
    tile->copied_at = 0;
    if (tile->kept) kept_drop(tile, piece_footing(operand->view, operand->piece).area);
}

void piece_submit_directly(struct call *call, const struct device *device, const struct job *job,
                           int count, const struct piece_operand *operands) {
    call_require_unrecorded(call);
    for (int i = 0; i < count && call_ok(call); i++)
        if (operands[i].access != PLD_READ) piece_note_written(&operands[i]);
    if (!call_ok(call) || !device_is_local(device)) return;
    struct task_operand usual[PIECE_MOST_OPERANDS];
    struct task_operand *parts =
        count > PIECE_MOST_OPERANDS ? call_allocate(call, count, sizeof *parts) : usual;
    if (!parts) return;
    for (int i = 0; i < count; i++) piece_describe(&parts[i], call, &operands[i]);
    piece_launch(call, device, job, operands, count, parts);
    if (parts != usual) free(parts);
}

bool piece_may_be_everywhere(const struct call *call, const struct view *out) {
    enum { MOST_BYTES = 1024 };
    if (!in_cluster() || !call_ok(call) || out->array->grid.count != 1) return false;
    const struct tile *tile = out->array->grid.tiles[0];
    const struct distribution *distribution = out->array->distribution;
    return call->allowance.cpus && !call->allowance.only &&
           (!distribution || distribution->kind == PLD_AUTOMATIC) && !tile->home &&
           !tile->keeper->info.is_gpu && tile->planned_bytes <= MOST_BYTES &&
           (tile->is_everywhere || view_covers_array(out));
}

void piece_submit_everywhere(struct call *call, const struct job *job, int count,
                             const struct piece_operand *operands) {
    struct array *out = operands->view->array;
    const struct device *keeper = out->grid.tiles[0]->keeper;
    piece_submit_directly(call, device_is_local(keeper) ? keeper : device_main_host(), job, count,
                          operands);
    if (call_ok(call)) out->grid.tiles[0]->is_everywhere = out->grid.is_shared = true;
}
