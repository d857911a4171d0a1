/* pld_task: checking a user's codelet and its operands. */
#include "call/perform.h"
#include "net/cluster.h"
#include "ops/check.h"
#include "patterns/custom.h"
#include "patterns/distribute.h"
#include "patterns/map.h"
#include "patterns/place.h"
#include "patterns/sparse/sparse.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { CODELET, NAME, OPERANDS, ARGUMENT };  /* what is attached */
enum { COUNT, NAME_HASH, FUNCTIONS, MODES }; /* the options */

_Static_assert((int)CUSTOM_MOST_OPERANDS < (int)MOST_VIEWS, "their shape follows the operands");
_Static_assert((int)CUSTOM_MOST_OPERANDS <= (int)CALL_MOST_OUTPUTS, "any operand may be an output");

static const char *const names[CUSTOM_MOST_OPERANDS] = {
    "operand 0",  "operand 1",  "operand 2",  "operand 3", "operand 4",  "operand 5",
    "operand 6",  "operand 7",  "operand 8",  "operand 9", "operand 10", "operand 11",
    "operand 12", "operand 13", "operand 14", "operand 15"};

static void check_codelet(struct call *call, const pld_codelet *codelet) {
    const char *name = custom_name(codelet);
    CALL_REQUIRE(call, codelet->cpu || codelet->cuda, "%s has neither a CPU nor a CUDA function",
                 name);
    CALL_REQUIRE(call, codelet->flops_per_element >= 0 && isfinite(codelet->flops_per_element),
                 "%s has %g flops_per_element", name, codelet->flops_per_element);
    CALL_REQUIRE(call, codelet->scratch_bytes >= 0 && codelet->scratch_bytes <= INT64_MAX / 4,
                 "%s has %" PRId64 " scratch_bytes", name, codelet->scratch_bytes);
    CALL_REQUIRE(call, RESERVED_IS_ZERO(codelet), "the reserved fields of %s are not zero", name);
}

/* Narrows this thread's placement to where the codelet can run. Whoever performs it restores that.
 */
static void confine(struct call *call, const pld_codelet *codelet) {
    if (!call_ok(call) || (codelet->cpu && codelet->cuda)) return;
    const struct allowance allowed = place_allowance(call->operation);
    if (!(codelet->cpu ? allowed.cpus : allowed.gpus))
        operation_refuse(call->operation, PLD_E_DEVICE, "%s has only a %s function, but %s",
                         custom_name(codelet), codelet->cpu ? "CPU" : "CUDA",
                         codelet->cpu          ? "the placement allows only GPUs"
                         : devices_gpu_count() ? "the placement allows only CPUs"
                                               : devices_why_no_gpu());
    if (call_ok(call) && allowed.cpus && allowed.gpus) {
        pld_use(codelet->cpu ? pld_cpus(0) : pld_gpus(0));
        call->allowance = place_allowance(NULL);
    }
}

static const pld_reducer *combine_of(const struct view *view) {
    return view->array && view->array->distribution ? view->array->distribution->combine : NULL;
}

static struct view open_operand(struct call *call, const char *name, const pld_operand *given) {
    struct view view = {0};
    CALL_REQUIRE(call, RESERVED_IS_ZERO(given), "the reserved fields of %s are not zero", name);
    switch (given->access) {
    case PLD_READ: view = call_input(call, name, given->array); break;
    case PLD_WRITE: view = call_output(call, name, given->array); break;
    case PLD_READ_WRITE: view = call_update(call, name, given->array); break;
    case PLD_ACCUMULATE: view = call_accumulate(call, name, given->array, NULL); break;
    default:
        CALL_REQUIRE(call, false, "%s has access %d, which is no pld_access", name,
                     (int)given->access);
    }
    CALL_REQUIRE(call, given->access != PLD_ACCUMULATE || combine_of(&view),
                 "%s is accumulated into, which needs a PLD_COPY distribution with `combine`",
                 name);
    return view;
}

/* Returns their count. */
static int describe_operands(const struct operation_value *value, const struct view *views,
                             struct custom_operand *operands) {
    const pld_operand *given = value->attached[OPERANDS].data;
    const int count = (int)value->options[COUNT];
    for (int i = 0; i < count; i++) {
        const struct distribution *distribution =
            views[i].array ? views[i].array->distribution : NULL;
        const bool has_halo =
            distribution && distribution->kind == PLD_OVERLAP && given[i].access != PLD_WRITE;
        operands[i] = (struct custom_operand){.view = views[i],
                                              .access = given[i].access,
                                              .whole = given[i].whole,
                                              .radius = has_halo ? distribution->radius : 0,
                                              .combine = combine_of(&views[i]),
                                              .defers = given[i].access == PLD_ACCUMULATE &&
                                                        defers_merging(&views[i], NULL),
                                              .order = NATURAL_ORDER};
    }
    return count;
}

/* What the operands that are not whole broadcast to, if they do. */
static struct view shape_of(int count, const struct custom_operand *operands) {
    struct view shape = {.extent = {1, 1}};
    for (int i = 0; i < count; i++)
        if (!operands[i].whole) shape_widen(&shape, operands[i].view);
    return shape;
}

static void check_operand(struct call *call, const char *name, const struct custom_operand *operand,
                          const struct view *shape) {
    const struct view *view = &operand->view;
    if (operand->whole) {
        CALL_REQUIRE(call, !custom_writes(operand) || !shape->dimensions,
                     "%s is whole and written, so all operands must be whole", name);
        CALL_REQUIRE(call, view->kind != VIEW_INDEX, "%s is pld_index, which cannot be whole",
                     name);
        return;
    }
    struct view typed = *shape;
    typed.type = view->type;
    map_check_input(call, name, *view, "another that is not whole", &typed, true);
    CALL_REQUIRE(call, operand->access == PLD_READ || view->dimensions == shape->dimensions,
                 "%s is written and %s, another that is not whole %s%s", name,
                 view_shape(view).text, view_shape(shape).text,
                 view->dimensions ? "; pld_as_column gives an element to each row" : "");
}

static void place(struct call *call, const pld_codelet *codelet, const struct view *shape,
                  int count, const struct custom_operand *operands) {
    struct operand stored[CUSTOM_MOST_OPERANDS];
    struct work work = {0};
    int64_t elements = view_size(shape), workspace = codelet->scratch_bytes;
    for (int i = 0; i < count; i++) {
        const struct view view = view_stored(&operands[i].view);
        const pld_access access = operands[i].access;
        stored[i] = (struct operand){view, access == PLD_ACCUMULATE ? PLD_READ_WRITE : access};
        if (!shape->dimensions) elements = most_of(elements, view_size(&view));
        if (!view.array) continue;
        work.bytes += (double)view_bytes(&view);
        if (operands[i].whole)
            workspace += most_of(0, view_bytes(&view) - largest_tile_bytes(&view));
    }
    work.flops = codelet->flops_per_element * (double)elements;
    call_place(call, work, workspace, count, stored);
    call_take_turns(call, work, count, stored);
}

static void spread_over_ranks(struct call *call, int count, const struct custom_operand *operands) {
    const struct view *out = NULL, *largest = NULL;
    for (int i = 0; i < count; i++) {
        const struct view *view = &operands[i].view;
        if (custom_writes(&operands[i]) && !out) out = view;
        if (operands[i].access == PLD_READ && view->kind == VIEW_DENSE &&
            (!largest || view_bytes(view) > view_bytes(largest)))
            largest = view;
    }
    if (out && call_ok(call)) distribute_for_task(call, out, largest);
}

/* An input is copied if it overlaps an output, and so is an output that overlaps an earlier one. */
static bool needs_copy(int index, int count, const struct custom_operand *operands) {
    const struct custom_operand *own = &operands[index];
    const int others = own->access == PLD_READ ? count : custom_writes(own) ? index : 0;
    for (int i = 0; i < others; i++)
        if (custom_writes(&operands[i]) && views_may_overlap(&own->view, &operands[i].view))
            return true;
    return false;
}

/* A codelet knows only memory. */
static struct view in_memory(struct call *call, const struct custom_operand *operand,
                             const struct view *shape, bool is_copied) {
    struct view view = sparse_expand(call, &operand->view);
    if (view.kind == VIEW_CONSTANT) view = map_snapshot(call, &view, view.type, call->device);
    if (!operand->whole) view_broadcast(&view, shape);
    if (is_copied && operand->access == PLD_WRITE) {
        const struct view distinct = view_distinct(view);
        struct view fresh = call_temporary(call, view.type, &distinct, NULL);
        view_broadcast(&fresh, &view);
        return fresh;
    }
    return is_copied || view.kind == VIEW_INDEX ? map_snapshot(call, &view, view.type, NULL) : view;
}

/* Puts the axes of the tensors that are cut in the order of one of them in memory, so that the
 * first is that along which its tiles cut it. Returns the shape in that order. */
static struct view arrange(const struct view *shape, int count, struct custom_operand *operands) {
    const struct custom_operand *lead = NULL;
    for (const struct custom_operand *at = operands; at < operands + count && view_is_tensor(shape);
         at++)
        if (!at->whole && (!lead || (view_is_distinct(&at->view) &&
                                     (!view_is_distinct(&lead->view) ||
                                      (custom_writes(at) && !custom_writes(lead))))))
            lead = at;
    if (!lead) return *shape;
    const struct order order = order_in_memory(&lead->view);
    for (struct custom_operand *at = operands; at < operands + count; at++)
        if (!at->whole) at->view = view_arranged(at->view, order), at->order = order;
    return view_arranged(*shape, order);
}

static void submit_safely(struct call *call, struct custom_argument *argument,
                          const struct view *shape, int count,
                          const struct custom_operand *operands) {
    struct custom_operand safe[CUSTOM_MOST_OPERANDS];
    for (int i = 0; i < count; i++) {
        safe[i] = operands[i];
        safe[i].view = in_memory(call, &operands[i], shape, needs_copy(i, count, operands));
    }
    if (!call_ok(call)) return;
    const struct view arranged = arrange(shape, count, safe);
    custom_submit(call, argument, &arranged, safe);
    for (int i = 0; i < count && call_ok(call); i++) {
        if (!custom_writes(&safe[i]) || safe[i].view.array == operands[i].view.array) continue;
        const struct view from = view_distinct(safe[i].view);
        const struct view to = view_is_tensor(&from)
                                   ? view_arranged(operands[i].view, safe[i].order)
                                   : operands[i].view;
        map_copy(call, &to, &from);
    }
}

/* The name is attached apart, since the caller's need not outlast the call. */
static pld_codelet codelet_of(const struct operation_value *value) {
    pld_codelet codelet = *(const pld_codelet *)value->attached[CODELET].data;
    codelet.name = value->attached[NAME].data;
    return codelet;
}

static void check(struct call *call, const struct operation_value *value, struct view *views) {
    const pld_operand *given = value->attached[OPERANDS].data;
    const struct attachment argument = value->attached[ARGUMENT];
    const int count = (int)value->options[COUNT];
    call->takes = TAKES_ALL;
    CALL_REQUIRE(call, value->attached[CODELET].data, "codelet is NULL");
    if (value->attached[CODELET].data) {
        const pld_codelet codelet = codelet_of(value);
        check_codelet(call, &codelet);
        confine(call, &codelet);
    }
    CALL_REQUIRE(call, count >= 0 && count <= CUSTOM_MOST_OPERANDS,
                 "count is %d, and must be from 0 to %d", count, CUSTOM_MOST_OPERANDS);
    CALL_REQUIRE(call, given || !count, "operands is NULL, but count is %d", count);
    CALL_REQUIRE(call, argument.data || !argument.bytes,
                 "argument is NULL, but argument_bytes is %zu", argument.bytes);

    /* Inputs go first, so that a new output is cut like them. */
    for (int pass = 0; pass < 2 && given; pass++)
        for (int i = 0; i < least_of(count, CUSTOM_MOST_OPERANDS); i++)
            if ((given[i].access != PLD_READ) == pass)
                views[i] = open_operand(call, names[i], &given[i]);
    if (!call_ok(call)) return;
    struct custom_operand operands[CUSTOM_MOST_OPERANDS];
    views[count] = shape_of(describe_operands(value, views, operands), operands);
    for (int i = 0; i < count; i++) check_operand(call, names[i], &operands[i], &views[count]);
}

static void submit(struct call *call, const struct operation_value *value, struct view *views) {
    const struct attachment argument = value->attached[ARGUMENT];
    const pld_codelet codelet = codelet_of(value);
    struct custom_operand operands[CUSTOM_MOST_OPERANDS];
    const int count = describe_operands(value, views, operands);
    struct custom_argument *custom =
        custom_argument_new(&codelet, count, argument.data, argument.bytes);
    if (!custom) {
        operation_refuse(call->operation, PLD_E_MEMORY,
                         "no host memory is left for an argument of %zu bytes", argument.bytes);
        return;
    }
    call->has_codelet = true;
    place(call, &codelet, &views[count], count, operands);
    if (in_cluster() && !views[count].dimensions && !call_enclosing())
        spread_over_ranks(call, count, operands);
    if (call_ok(call)) submit_safely(call, custom, &views[count], count, operands);
    free(custom);
}

/* Four bits for each operand. */
static int64_t modes_of(int count, const pld_operand *operands) {
    uint64_t modes = 0;
    for (int i = 0; operands && i < least_of(count, CUSTOM_MOST_OPERANDS); i++)
        modes = 16 * modes + 2 * (uint64_t)operands[i].access + operands[i].whole;
    return (int64_t)modes;
}

pld_future pld_task(const pld_codelet *codelet, int count, const pld_operand *operands,
                    const void *argument, size_t argument_bytes) {
    static const struct operation_class class = {__func__, check, submit, 0};
    const char *name = codelet ? custom_name(codelet) : "";
    const pld_place placement = place_present();
    const pld_future future =
        PERFORM(class,
                .options = {[COUNT] = count,
                            [NAME_HASH] = option_of_text(name),
                            [FUNCTIONS] = codelet ? !codelet->cpu + 2 * !codelet->cuda : 0,
                            [MODES] = modes_of(count, operands)},
                .attached = {[CODELET] = {codelet, sizeof *codelet},
                             [NAME] = {name, strlen(name) + 1},
                             [OPERANDS] = {operands, (size_t)count * sizeof *operands},
                             [ARGUMENT] = {argument, argument_bytes}});
    pld_use(placement);
    return future;
}
