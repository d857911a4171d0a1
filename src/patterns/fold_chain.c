#include "patterns/fold_chain.h"

#include "call/butterfly.h"
#include "call/placement.h"

struct link {
    struct job job;
    struct reduce_argument argument;
    struct piece_operand operands[PIECE_MOST_OPERANDS];
};

/* `out` is written if it is `last`; and the carry holds nothing if it is `first`. */
static void describe_link(struct link *link, const struct fold_chain *chain, struct job job,
                          const struct view *carry, bool first, bool last, int count,
                          const struct piece_operand *inputs) {
    const struct piece nothing = {{0, 0}, {0, 0}};
    link->operands[REDUCE_OUT] =
        (struct piece_operand){chain->out, last ? chain->results : nothing, .access = PLD_WRITE};
    link->operands[REDUCE_CARRY] = whole_operand(carry, first  ? PLD_WRITE
                                                        : last ? PLD_READ
                                                               : PLD_READ_WRITE);
    for (int i = 0; i < count; i++) link->operands[REDUCE_INPUT + i] = inputs[i];
    link->argument =
        job.argument ? *(const struct reduce_argument *)job.argument : chain->fold->argument;
    link->argument.inputs = count, link->argument.first = first, link->argument.last = last;
    link->job = (struct job){job.kernel, &link->argument, sizeof link->argument, job.flops};
}

static void submit_link(struct call *call, const struct fold_chain *chain, struct stretch *stretch,
                        const struct device *device, struct job job, bool last, int count,
                        const struct piece_operand *inputs) {
    const bool first = !stretch->device;
    if (first) *stretch = (struct stretch){device, {.type = PLD_I64}};
    if (first && !last && (chain->merging != BY_RANK || device_is_local(device)))
        stretch->carry =
            call_temporary_vector(call, PLD_I64,
                                  chain->results.extent[ROWS] *
                                      reduce_carry_words(&chain->fold->argument, chain->out->type),
                                  device);
    struct link link;
    describe_link(&link, chain, job, &stretch->carry, first, last, count, inputs);
    piece_submit(call, device, &link.job, REDUCE_INPUT + count, link.operands);
    if (last) call_drop(call, &stretch->carry);
}

static struct job merge_job(const struct view *carry) {
    return (struct job){&reduce_merge_kernel, .flops = (double)view_size(carry)};
}

/* Results take at most half the bytes of their carry. A product could overflow, and a position
 * needs its value. */
static bool travels_as_results(const struct fold_chain *chain, const struct device *to) {
    const enum reduction reduction = chain->fold->argument.reduction;
    return view_size(chain->out) > MOST_RESULTS_BY_RANK &&
           chain->fold->argument.over == REDUCE_ROWS &&
           chain->present.device->info.rank != to->info.rank && reduction != REDUCE_PRODUCT &&
           reduction != REDUCE_ARGMIN && reduction != REDUCE_ARGMAX;
}

/* The carry is finished where it is, and its results are taken in as elements. Sums of floats stay
 * doubles until the last link, which is then one of its own. */
static void merge_as_results(struct call *call, struct fold_chain *chain,
                             const struct device *device, bool last) {
    const int64_t count = chain->results.extent[ROWS];
    struct reduce_argument argument = chain->fold->argument;
    const bool widens = argument.reduction == REDUCE_SUM && chain->out->type == PLD_F32;
    argument.type = widens ? PLD_F64 : chain->out->type;
    argument.function = argument.reduction == REDUCE_USERS ? function_same(argument.type) : NULL;
    const struct view results =
        call_temporary_vector(call, argument.type, count, chain->present.device);
    const struct fold_chain own = fold_chain_begin(chain->fold, &results, 0, count, BESIDE_OUTPUT);
    struct piece_operand input = whole_operand(&chain->present.carry, PLD_READ);
    submit_link(call, &own, &(struct stretch){0}, chain->present.device, merge_job(input.view),
                true, 1, &input);

    struct fold_chain taking = *chain;
    if (widens) taking.out = &results; /* of which only the type counts */
    input = whole_operand(&results, PLD_READ);
    submit_link(call, &taking, &chain->merged, device,
                (struct job){&reduce_kernel, &argument, .flops = (double)count}, last && !widens, 1,
                &input);
    call_drop(call, &results);
    if (!last || !widens) return;
    input = whole_operand(&chain->merged.carry, PLD_READ);
    submit_link(call, chain, &(struct stretch){0}, device, merge_job(input.view), true, 1, &input);
    call_drop(call, input.view);
}

static void merge(struct call *call, struct fold_chain *chain, bool last) {
    const struct piece_operand carry = whole_operand(&chain->present.carry, PLD_READ);
    const struct device *device = chain->merging == BY_RANK
                                      ? device_main_host()
                                      : call_device_for(call, chain->out, chain->results);
    if (travels_as_results(chain, device))
        merge_as_results(call, chain, device, last);
    else
        submit_link(call, chain, &chain->merged, device, merge_job(carry.view), last, 1, &carry);
    call_drop(call, carry.view);
    chain->present.device = NULL;
}

void fold_chain_add(struct call *call, struct fold_chain *chain, const struct device *device,
                    struct job job, bool last, int count, const struct piece_operand *inputs) {
    if (chain->merging == BY_RANK && !device_is_local(device)) {
        submit_link(call, chain, &(struct stretch){0}, device, job, false, count, inputs);
        return;
    }
    last = last && chain->merging != BY_RANK;
    if (chain->present.device && chain->present.device != device) merge(call, chain, false);
    const bool is_merged = chain->merged.device != NULL;
    submit_link(call, chain, &chain->present, device, job, last && !is_merged, count, inputs);
    if (last && is_merged) merge(call, chain, true);
}

/* ---- By rank */

static struct view own_carry(struct call *call, struct fold_chain *chain) {
    if (!chain->present.device) {
        struct reduce_argument argument = chain->fold->argument;
        argument.function =
            argument.reduction == REDUCE_USERS ? function_same(argument.type) : NULL;
        const struct view none = {.type = (uint8_t)argument.type, .dimensions = 2};
        const int64_t rows = argument.over == REDUCE_ROWS ? chain->results.extent[ROWS] : 0;
        const struct piece_operand empty = {&none, {.extent = {rows, 0}}, .access = PLD_READ};
        submit_link(call, chain, &chain->present, device_main_host(),
                    (struct job){&reduce_kernel, .argument = &argument}, false,
                    1 + (argument.terms == OF_PRODUCTS), (struct piece_operand[]){empty, empty});
    }
    if (!chain->merged.device) return chain->present.carry;
    merge(call, chain, false);
    return chain->merged.carry;
}

static void add_carry(struct call *call, const void *chain, const struct view *total,
                      const struct view *more) {
    const struct piece_operand input = whole_operand(more, PLD_READ);
    submit_link(call, chain, &(struct stretch){device_main_host(), *total}, device_main_host(),
                merge_job(more), false, 1, &input);
}

/* A user's reducer may round differently on another kind of CPU, so one rank's result counts. */
void fold_chain_end(struct call *call, struct fold_chain *chain) {
    if (chain->merging != BY_RANK || !call_ok(call)) return;
    const struct view total =
        butterfly_total(call, own_carry(call, chain), (struct combiner){add_carry, chain});
    const struct view none = {.type = PLD_I64};
    const struct device *device = call_device_for(call, chain->out, chain->results);
    const bool is_for_all = chain->fold->argument.reduction != REDUCE_USERS &&
                            piece_may_be_everywhere(call, chain->out);
    const struct piece_operand input =
        whole_operand(is_for_all || device_is_local(device) ? &total : &none, PLD_READ);
    struct link link;
    describe_link(&link, chain, merge_job(&total), &none, true, true, 1, &input);
    if (is_for_all)
        piece_submit_everywhere(call, &link.job, REDUCE_OPERANDS, link.operands);
    else
        piece_submit(call, device, &link.job, REDUCE_OPERANDS, link.operands);
    call_drop(call, &total);
}
