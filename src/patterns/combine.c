#include "patterns/combine.h"

#include "call/broadcast.h"
#include "call/holdups.h"
#include "codelets/map/elementwise.h"
#include "codelets/map/map.h"
#include "codelets/reduce/reducer.h"
#include "net/cluster.h"
#include "patterns/arithmetic.h"
#include "patterns/terms.h"

struct view combine_new_copy(struct call *call, struct array **copies, const struct view *out,
                             const pld_reducer *op, pld_type type, const struct device *device) {
    const struct view copy = call_temporary(call, type, out, device);
    if (!call_ok(call)) return copy;
    *copies = call_keep(call, &copy);

    const struct view constant = identity_of(op, type);
    const struct piece_operand operands[] = {whole_operand(&copy, PLD_WRITE),
                                             {&constant, view_whole(&copy), .access = PLD_READ}};
    piece_submit(call, device, &copy_job, 2, operands);
    return copy;
}

bool combine_widens(const pld_reducer *op, pld_type type) {
    return op == PLD_SUM && type == PLD_F32;
}

/* Copies meet each other first so that no rank is sent them all, or so that wide ones are rounded
 * only once. A device then needs room for two. */
static bool merges_in_pairs(struct array *first, const struct view *out) {
    if (!first || cluster_divergence() || view_spans_ranks(out) || view_is_tensor(out) ||
        !type_has_kernels(out->type))
        return false;
    if (ranks_count() > 2) return true;
    for (struct array *copy = first; copy; copy = copy->next) {
        const struct view whole = view_of_shape(copy, out);
        if (whole.type == out->type ||
            view_bytes(&whole) > copy->distribution->shares->device->capacity / 4)
            return false;
    }
    return true;
}

/* Leaves all in the first. */
static void merge_in_pairs(struct call *call, struct array *first, const struct view *out,
                           struct job job) {
    while (first->next)
        for (struct array *copy = first, *other; copy && (other = copy->next); copy = copy->next) {
            const struct view to = view_of_shape(copy, out), from = view_of_shape(other, out);
            const struct piece_operand operands[] = {whole_operand(&to, PLD_READ_WRITE),
                                                     whole_operand(&to, PLD_READ),
                                                     whole_operand(&from, PLD_READ)};
            piece_submit(call, copy->distribution->shares->device, &job, 3, operands);
            copy->next = other->next;
            array_destroy(other, NULL);
        }
}

/* out = op(out, from), for any views and types. */
static void merge_one(struct call *call, struct job job, const struct view *out,
                      const struct view *from) {
    if (job.kernel == &elementwise_kernel) {
        arithmetic_submit(call, ((const struct elementwise_argument *)job.argument)->operation,
                          out->type, (struct view[]){*out, *out, *from});
        return;
    }
    struct map_operand operands[] = {
        {*out, PLD_WRITE, false}, {*out, PLD_READ, false}, {*from, PLD_READ, false}};
    struct stand_in *mark = call->stand_ins;
    as_elements(call, NULL, 3, operands);
    for (int i = 0; i < 3; i++)
        operands[i].view = as_held(call, &operands[i].view, operands[i].access);
    if (call_ok(call)) map_submit(call, job, 3, operands);
    stand_ins_return(call, mark);
}

void combine_merge(struct call *call, struct array **copies, const struct view *out,
                   const pld_reducer *op) {
    static const struct elementwise_argument merges[] = {[REDUCE_SUM] = {ELEMENTWISE_add},
                                                         [REDUCE_PRODUCT] = {ELEMENTWISE_multiply},
                                                         [REDUCE_MIN] = {ELEMENTWISE_minimum},
                                                         [REDUCE_MAX] = {ELEMENTWISE_maximum}};
    const struct map_argument users = {&op->pld_combine};
    const struct job job =
        reducer_is_built_in(op)
            ? (struct job){&elementwise_kernel, &merges[reducer_reduction(op)], sizeof *merges, 1}
            : (struct job){&map_kernel, &users, sizeof users, 1};
    if (merges_in_pairs(*copies, out)) merge_in_pairs(call, *copies, out, job);
    for (struct array *copy; (copy = *copies);) {
        *copies = copy->next;
        struct view from = view_of_shape(copy, out);
        const bool converts = from.type != out->type && !cluster_divergence();
        if (converts)
            from = map_snapshot(call, &from, out->type, copy->distribution->shares->device);
        if (!cluster_divergence()) merge_one(call, job, out, &from);
        if (converts) call_drop(call, &from);
        array_destroy(copy, NULL);
    }
}

static void merge_into_array(struct array *array) {
    struct call call = call_inner("pld_distribution.combine");
    call.device = array->distribution->shares->device;
    call.operation->wrote = true; /* the copies' contents are lost if this fails */
    holdups_note_rewrite(&call, array);
    const struct view lines = view_of_lines(array);
    combine_merge(&call, &array->copies, &lines, array->distribution->combine);
    broadcast_array(&call, array);
    if (!call_ok(&call)) operation_mark(&array->mark, call.operation), array->damaged = true;
    call_close(&call);
}

struct view combine_copy(struct call *call, struct array **copies, const struct view *out,
                         const pld_reducer *op, const struct device *device) {
    /* What goes into the array's own copies will reach it, even if the call is then refused. */
    if (call_ok(call) && copies == &out->array->copies) call->has_written = true;
    if (copies == &out->array->copies) out->array->merge_copies = merge_into_array;
    for (; *copies; copies = &(*copies)->next)
        if ((*copies)->distribution->shares->device == device) return view_of_shape(*copies, out);
    const pld_type type = combine_widens(op, out->type) ? PLD_F64 : out->type;
    return combine_new_copy(call, copies, out, op, type, device);
}
