/* A codelet sees each operand as one block of memory. What it needs of an operand, its region, is
 * used in place if it lies in one tile, and else is staged in a temporary array on the device. */
#include "patterns/custom.h"

#include "call/placement.h"
#include "net/cluster.h"
#include "patterns/combine.h"
#include "patterns/halo.h"
#include "patterns/own_part.h"

#include <math.h>

struct layout {
    struct custom_argument *argument;
    const struct custom_operand *operands;
    int count; /* of operands */
    struct cutting cutting;
    struct piece own; /* the part that concerns this rank */
    struct view guide;
    int64_t depth; /* of the shape */
    bool is_all_whole, is_one_piece;
    struct view views[CUSTOM_MOST_OPERANDS];    /* with each element once */
    struct array *copies[CUSTOM_MOST_OPERANDS]; /* of accumulators that do not defer */
    struct view gathered[CUSTOM_MOST_OPERANDS]; /* the last staging of each whole input */
    const struct device *gathered_at;
};

/* The owner of an output computes; with none, that of an input which only its owners have. */
static double claim_to_guide(const struct custom_operand *operand, bool is_cut) {
    const struct view view = view_distinct(operand->view);
    if ((operand->whole && is_cut) || !view_size(&view)) return 0;
    if (custom_writes(operand)) return 3;
    if (operand->access == PLD_ACCUMULATE || distribution_is_copy(view.array->distribution))
        return 1;
    return view.array->temporary ? 1 : 3 - 1 / (double)view_size(&view);
}

static void find_cutters(struct call *call, struct layout *layout, const struct view *shape) {
    const struct custom_operand *operands = layout->operands, *lead = NULL;
    const int count = layout->count;
    double best = 0;
    for (int i = 0; i < count; i++) {
        layout->views[i] = view_distinct(operands[i].view);
        const double claim = claim_to_guide(&operands[i], shape->dimensions);
        if (claim > best) best = claim, lead = &operands[i];
    }
    const bool is_cut = lead && shape->dimensions;
    struct cutting *cutting = &layout->cutting;
    cutting_begin(cutting, is_cut ? &lead->view : shape);
    layout->guide = lead ? lead->view : *shape;
    layout->own = cutting->part;
    if (!is_cut) return;

    struct map_operand cutters[1 + CUSTOM_MOST_OPERANDS];
    cutters[0] = (struct map_operand){.view = lead->view};
    for (int i = 0; i < count; i++) {
        cutters[1 + i] =
            (struct map_operand){operands[i].view, operands[i].access, operands[i].whole};
        if (!operands[i].whole) cutting_add(cutting, &operands[i].view);
        for (int axis = ROWS; axis <= COLUMNS && custom_writes(&operands[i]); axis++)
            cutting->is_kept_whole[axis] |= layout->views[i].extent[axis] != shape->extent[axis];
    }
    layout->guide = *map_guide(1 + count, cutters);
    share_small_inputs(call, &layout->guide, count, cutters + 1);

    /* Every rank keeps a list of all private copies, and so must see all pieces. */
    bool may_skip = in_cluster() && !cutting->is_kept_whole[view_cut_axis(&lead->view)];
    for (int i = 0; i < count; i++)
        may_skip &= !operands[i].radius && operands[i].access != PLD_ACCUMULATE &&
                    view_suits_tiles(&operands[i].view);
    cutters[0].access = PLD_READ;
    if (may_skip)
        layout->own = own_part(call, cutting->part, 1 + count, cutters, (struct reach){0});
}

/* A codelet's task has one core, so a long piece is cut into one for each. Each of those would need
 * its own copy of an accumulator. */
static void cut_for_cores(const struct call *call, struct layout *layout) {
    enum { WHOLE_CACHE_LINES = 16 }; /* elements */
    const double least_seconds = 50e-6;
    struct cutting *cutting = &layout->cutting;
    struct piece piece = {0};
    if (!cutting_next(cutting, &piece) || piece.extent[ROWS] * piece.extent[COLUMNS] == 1) return;
    const struct device *device = call_device_for(call, &layout->guide, piece);
    if (device->info.is_gpu || call_batch_device(call)) return;
    if (cutting->is_kept_whole[cutting->outer] || piece.extent[cutting->outer] == 1)
        cutting->outer = !cutting->outer;

    const double elements = (double)(piece.extent[ROWS] * piece.extent[COLUMNS] * layout->depth);
    struct work work = {.flops = layout->argument->codelet.flops_per_element * elements};
    double copied_bytes = 1;
    for (int i = 0; i < layout->count; i++) {
        const struct custom_operand *operand = &layout->operands[i];
        if (!operand->whole) work.bytes += elements * (double)type_size(operand->view.type);
        if (operand->access == PLD_ACCUMULATE)
            copied_bytes += (double)view_bytes(&layout->views[i]);
    }
    const int threads = call->allowance.threads;
    const int64_t cores = threads ? least_of(threads, device->info.cores) : device->info.cores;
    const double worth =
        fmin(cost_on_one_core(device, work) / least_seconds, work.bytes / 4 / copied_bytes);
    const int64_t parts = (int64_t)fmin(worth, (double)cores);
    if (parts < 2 || cutting_count(cutting) >= 2 * cores * devices_count()) return;
    const int64_t longest = divide_up(piece.extent[cutting->outer], parts);
    cutting->longest = longest < 8L * WHOLE_CACHE_LINES
                           ? longest
                           : divide_up(longest, WHOLE_CACHE_LINES) * WHOLE_CACHE_LINES;
}

/* The devices that a task which is all of its call may go to, if there are several. */
static uint32_t choices_for(const struct call *call) {
    uint32_t choices = 0;
    if (!call->floats || call->allowance.gpu_count || call_batch_device(call) || loans_exist())
        return 0;
    for (int slot = 0; slot < local_count(); slot++)
        if (place_allows(&call->allowance, local_device(slot))) choices |= 1U << slot;
    return choices & (choices - 1) ? choices : 0;
}

/* The operand's part of a piece of the shape. */
static struct piece part_of(const struct layout *layout, int i, struct piece piece) {
    const struct view *view = &layout->views[i];
    for (int axis = ROWS; axis <= COLUMNS; axis++)
        if (layout->operands[i].whole || view->extent[axis] == 1)
            piece.first[axis] = 0, piece.extent[axis] = view->extent[axis];
    return piece;
}

static struct piece region_of(const struct layout *layout, int i, struct piece piece) {
    const struct piece part = part_of(layout, i, piece);
    const int64_t radius = layout->operands[i].radius;
    return radius ? halo_around(&layout->views[i], part, (int64_t[]){radius, radius}) : part;
}

static struct view stage(struct call *call, const struct layout *layout, int i, struct piece region,
                         const struct device *device) {
    const struct view part = view_part(layout->views[i], region);
    if (layout->operands[i].access == PLD_WRITE)
        return call_temporary(call, part.type, &part, device);
    return map_snapshot(call, &part, part.type, device);
}

/* A halo that other tasks write is staged even from one tile. */
static struct view stage_halo(struct call *call, const struct layout *layout, int i,
                              struct piece piece) {
    const struct piece part = part_of(layout, i, piece), region = region_of(layout, i, piece);
    if (!memcmp(&part, &region, sizeof part) ||
        (!custom_writes(&layout->operands[i]) && piece_is_in_one_tile(&layout->views[i], region)))
        return (struct view){0};
    return stage(call, layout, i, region, call_device_for(call, &layout->guide, piece));
}

static void drop_gathered(struct call *call, struct layout *layout) {
    for (int i = 0; i < layout->count; i++) {
        call_drop(call, &layout->gathered[i]);
        layout->gathered[i].array = NULL;
    }
}

/* The temporary array that stands in for the operand's region, or a view of no array. */
static struct view stand_in(struct call *call, struct layout *layout, int i, struct piece region,
                            const struct device *device, struct array **private_copy) {
    const struct custom_operand *operand = &layout->operands[i];
    const struct view part = view_part(layout->views[i], region);
    if (operand->access == PLD_ACCUMULATE && view_size(&part))
        return combine_new_copy(call, private_copy, &part, operand->combine, part.type, device);
    if (piece_is_in_one_tile(&layout->views[i], region)) return (struct view){0};
    if (!operand->whole || custom_writes(operand)) return stage(call, layout, i, region, device);
    if (!layout->gathered[i].array) layout->gathered[i] = stage(call, layout, i, region, device);
    return layout->gathered[i];
}

/* A task's private copy is added to its device's, so that little crosses devices. */
static void add_in(struct call *call, struct layout *layout, int i, struct piece part,
                   const struct device *device, struct array **private_copy) {
    const struct custom_operand *operand = &layout->operands[i];
    struct array **copies = operand->defers ? &operand->view.array->copies : &layout->copies[i];
    const struct view *all = operand->defers ? &operand->view : &layout->views[i];
    const struct view sum =
        view_part(combine_copy(call, copies, all, operand->combine, device), part);
    combine_merge(call, private_copy, &sum, operand->combine);
}

static struct frame frame_of(const struct custom_operand *operand, struct piece seen,
                             struct piece part, struct piece region) {
    struct frame frame;
    memcpy(frame.axes, operand->order.axes, sizeof frame.axes);
    for (int axis = 2; axis < MOST_AXES; axis++)
        frame.extent[axis] = axis < operand->view.dimensions ? operand->view.extent[axis] : 1;
    for (int axis = ROWS; axis <= COLUMNS; axis++) {
        frame.skip[axis] = part.first[axis] - region.first[axis];
        frame.first[axis] = seen.first[axis];
        frame.extent[axis] = seen.extent[axis];
    }
    return frame;
}

static void write_back(struct call *call, const struct layout *layout, int i, struct piece part,
                       const struct view *staged) {
    const struct view to = view_part(layout->views[i], part);
    memcpy(part.first, layout->argument->frames[i].skip, sizeof part.first);
    const struct view from = view_part(*staged, part);
    map_copy(call, &to, &from);
}

/* `halos` has a view for each operand, or is NULL. */
static void submit_piece(struct call *call, struct layout *layout, struct piece piece,
                         const struct view *halos) {
    struct custom_argument *argument = layout->argument;
    const int count = layout->count;
    struct view staged[CUSTOM_MOST_OPERANDS];
    const struct device *device = call_device_for(call, &layout->guide, piece);
    if (device != layout->gathered_at) drop_gathered(call, layout);
    layout->gathered_at = device;

    const struct view nothing = {.kind = VIEW_CONSTANT, .type = PLD_I64};
    struct piece_operand parts[CUSTOM_MOST_OPERANDS];
    parts[0] = whole_operand(&nothing, PLD_READ);
    struct array *private_copies[CUSTOM_MOST_OPERANDS] = {0};
    double elements = (double)(piece.extent[ROWS] * piece.extent[COLUMNS] * layout->depth);
    bool may_roam = layout->is_one_piece;
    for (int i = 0; i < count; i++) {
        const struct custom_operand *operand = &layout->operands[i];
        const struct piece part = part_of(layout, i, piece), region = region_of(layout, i, piece);
        const pld_access access =
            operand->access == PLD_ACCUMULATE ? PLD_READ_WRITE : operand->access;
        staged[i] = halos && halos[i].array
                        ? halos[i]
                        : stand_in(call, layout, i, region, device, &private_copies[i]);
        parts[i] = staged[i].array
                       ? whole_operand(&staged[i], access)
                       : (struct piece_operand){&layout->views[i], region, .access = access};
        argument->frames[i] =
            frame_of(operand, operand->whole ? view_whole(&operand->view) : piece, part, region);
        if (layout->is_all_whole && elements < (double)view_size(&operand->view))
            elements = (double)view_size(&operand->view);
        may_roam = may_roam && !staged[i].array;
    }
    const struct job job = {custom_kernel(&argument->codelet), argument, argument->bytes,
                            argument->codelet.flops_per_element * elements};
    call->choices = may_roam ? choices_for(call) : 0;
    piece_submit(call, device, &job, count ? count : 1, parts);
    call->choices = 0;

    for (int i = 0; i < count; i++) {
        const struct piece part = part_of(layout, i, piece);
        if (private_copies[i]) {
            add_in(call, layout, i, part, device, &private_copies[i]);
        } else if (staged[i].array && staged[i].array != layout->gathered[i].array) {
            if (custom_writes(&layout->operands[i])) write_back(call, layout, i, part, &staged[i]);
            call_drop(call, &staged[i]);
        }
    }
}

static bool next_piece(const struct call *call, const struct layout *layout, struct piece *piece) {
    return call_ok(call) && cutting_next(&layout->cutting, piece);
}

/* The usual task of a graph needs none of the above: its operands are whole, and used in place. */
static bool submit_in_place(struct call *call, struct custom_argument *argument,
                            const struct custom_operand *operands) {
    struct piece_operand parts[CUSTOM_MOST_OPERANDS];
    const struct custom_operand *lead = NULL;
    int64_t elements = 1;
    for (int i = 0; i < argument->count; i++) {
        const struct custom_operand *operand = &operands[i];
        const struct view *view = &operand->view;
        const struct piece all = view_whole(view);
        if (operand->access == PLD_ACCUMULATE || operand->radius || !view_size(view) ||
            !view_is_distinct(view) || !piece_is_in_one_tile(view, all))
            return false;
        parts[i] = (struct piece_operand){view, all, .access = operand->access};
        argument->frames[i] = frame_of(operand, all, all, all);
        elements = most_of(elements, view_size(view));
        if (!lead && custom_writes(operand)) lead = operand;
    }
    if (!lead) return false;
    const struct job job = {custom_kernel(&argument->codelet), argument, argument->bytes,
                            argument->codelet.flops_per_element * (double)elements};
    call->choices = choices_for(call);
    piece_submit(call, call_device_for(call, &lead->view, view_whole(&lead->view)), &job,
                 argument->count, parts);
    call->choices = 0;
    return true;
}

void custom_submit(struct call *call, struct custom_argument *argument, const struct view *shape,
                   const struct custom_operand *operands) {
    if (!call_ok(call) || !view_size(shape)) return;
    if (!shape->dimensions && submit_in_place(call, argument, operands)) return;
    const int count = argument->count;
    struct layout layout; /* too large to clear for each task */
    layout.argument = argument, layout.operands = operands, layout.count = count;
    layout.depth = view_depth(shape);
    layout.is_all_whole = !shape->dimensions, layout.gathered_at = NULL;
    for (int i = 0; i < count; i++) layout.copies[i] = layout.gathered[i].array = NULL;
    find_cutters(call, &layout, shape);
    if (!layout.is_all_whole) cut_for_cores(call, &layout);
    layout.cutting.part = layout.own;
    const int64_t pieces = layout.is_all_whole ? 1 : cutting_count(&layout.cutting);
    layout.is_one_piece = pieces == 1;
    bool has_halos = false;
    for (int i = 0; i < count; i++) has_halos |= operands[i].radius > 0;
    struct view *halos = has_halos ? call_scratch(call, pieces * count, sizeof *halos) : NULL;

    struct view *next = halos;
    for (struct piece piece = {0}; next && next_piece(call, &layout, &piece);)
        for (int i = 0; i < count; i++) *next++ = stage_halo(call, &layout, i, piece);
    for (struct piece piece = {0}; next_piece(call, &layout, &piece);) {
        submit_piece(call, &layout, piece, halos);
        if (halos) halos += count;
    }
    for (int i = 0; i < count; i++)
        if (layout.copies[i])
            combine_merge(call, &layout.copies[i], &layout.views[i], operands[i].combine);
}
