/* A pass on the CPUs: the kernels' own loops, in turn, on each patch that fits the cache. */
#include "codelets/common/prefetch.h"
#include "codelets/fuse/program.h"
#include "codelets/reduce/exact_cpu.h"
#include "codelets/reduce/reduce_cpu.h"

#include <omp.h>

enum {
    PATCH = 1024,
    AHEAD = 8192 /* bytes, by which prefetching leads */,
    TURNS = 16 /* for each thread, to even out their speeds */
};

static int64_t patch_size(const struct pass *pass) {
    return pass->has_rows ? most_of(PATCH, pass->width) : PATCH;
}

/* The buffers lie a little more than a page apart, so that they do not share sets of the cache. */
static int64_t slot_bytes(const struct pass *pass) {
    return (divide_up(patch_size(pass) * 8, CACHE_LINE) + 5) * CACHE_LINE;
}

/* A constant or a scalar, which is staged once. */
static bool is_steady(const struct pass *pass, const struct instruction *at) {
    if (at->kind != DO_LOAD) return false;
    const struct pass_operand *operand = &pass->operands[at->which];
    return !operand->walker.step && !operand->walker.line_stride;
}

/* Slot 0 is for what an instruction needs only while it runs. */
size_t pass_close(struct pass *pass, int threads) {
    uint8_t left[PASS_MOST_INSTRUCTIONS], spare[PASS_MOST_INSTRUCTIONS];
    int spare_count = 0;
    for (const struct instruction *at = pass->code; at < pass->code + pass->count; at++)
        for (int k = 0; k < at->input_count; k++)
            if (at->inputs[k] != PASS_NONE && pass->code[at->inputs[k]].uses < UINT8_MAX)
                pass->code[at->inputs[k]].uses++;
    pass->slot_count = 1;
    for (int i = 0; i < pass->count; i++) {
        struct instruction *at = &pass->code[i];
        const bool stays = is_steady(pass, at) || at->uses == UINT8_MAX;
        pass->working_count += at->kind > DO_STORE;
        left[i] = stays ? 0 : at->uses;
        if (at->kind != DO_NOTHING && at->kind != DO_STORE && at->kind != DO_TOTAL)
            at->slot = spare_count && !stays ? spare[--spare_count] : (uint8_t)pass->slot_count++;
        for (int k = 0; k < at->input_count; k++)
            if (at->inputs[k] != PASS_NONE && left[at->inputs[k]] && !--left[at->inputs[k]])
                spare[spare_count++] = pass->code[at->inputs[k]].slot;
        if (at->slot && !at->uses) spare[spare_count++] = at->slot;
    }
    return (size_t)(slot_bytes(pass) * pass->slot_count * threads);
}

/* One thread's. */
struct machine {
    const struct pass *pass;
    const struct pass_walk *walk;
    char *buffers;
    struct patch patch;
    int64_t count;        /* of the patch's elements */
    int64_t steady_count; /* of the elements staged for steady loads */
    const void *values[PASS_MOST_INSTRUCTIONS];
    int stream_count;
    const struct walker *streams[PASS_MOST_OPERANDS]; /* inputs that are read in order */
    struct rule rule;                                 /* of the total */
    struct partial total;
    struct exact sum;
};

static void *buffer_of(const struct machine *machine, int slot) {
    return machine->buffers + slot * slot_bytes(machine->pass);
}

/* A value that is stored next is made where it goes. A user's loop may not write what it reads. */
static void *room_for(const struct machine *machine, int i) {
    const struct instruction *at = &machine->pass->code[i], *next = at + 1;
    const bool is_stored = i + 1 < machine->pass->count && next->kind == DO_STORE &&
                           next->inputs[0] == i && at->kind != DO_CALL;
    void *direct = is_stored
                       ? in_place(&machine->walk->operands[next->which], at->type, &machine->patch)
                       : NULL;
    return direct ? direct : buffer_of(machine, at->slot);
}

static const void *load(const struct machine *machine, const struct instruction *at) {
    const struct walker *operand = &machine->walk->operands[at->which];
    const void *own = in_place(operand, at->type, &machine->patch);
    if (own) return own;
    void *buffer = buffer_of(machine, at->slot);
    if (machine->count > machine->steady_count || !is_steady(machine->pass, at))
        stage_in(buffer, at->type, operand, &machine->patch);
    return buffer;
}

static void store(const struct machine *machine, const struct instruction *at) {
    const struct walker *out = &machine->walk->operands[at->which];
    const struct patch *patch = &machine->patch;
    const void *value = machine->values[at->inputs[0]];
    const int64_t size = (int64_t)type_size(at->type);
    if (!out->step && !type_is_narrow(out->type))
        copy_run((char *)out->data + patch_start(out, patch) * size, out->line_stride, value,
                 patch->width, patch->lines, size);
    else if (value != in_place(out, at->type, patch))
        stage_out(out, value, patch);
}

static void convert_into(const struct machine *machine, void *to, pld_type type, int value) {
    const struct walker from = {(void *)machine->values[value], machine->pass->code[value].type,
                                .step = 1};
    stage_in(to, type, &from, &(struct patch){0, 1, 0, machine->count});
}

static void apply(const struct machine *machine, const struct instruction *at, void *out) {
    struct formula_run run = {at->which,
                              at->type,
                              out,
                              machine->values[at->inputs[0]],
                              machine->values[at->inputs[at->input_count > 1]],
                              buffer_of(machine, 0),
                              .is_turned = at->is_turned,
                              .count = machine->count};
    for (int k = 0; k < elementwise_formulas[at->which].factors; k++)
        run.factors[k] = walker_get(&machine->walk->operands[at->operands[k]], at->type, 0);
    if (at->input_count > ELEMENTWISE_CONDITION)
        convert_into(machine, buffer_of(machine, 0), PLD_F64, at->inputs[ELEMENTWISE_CONDITION]);
    elementwise_loop(&run);
}

static void call(const struct machine *machine, const struct instruction *at, void *out) {
    pld_internal_source sources[PASS_MOST_INPUTS];
    for (int k = 0; k < at->input_count; k++)
        sources[k] = (pld_internal_source){
            .data = at->inputs[k] == PASS_NONE ? machine->walk->operands[at->operands[k]].data
                                               : machine->values[at->inputs[k]]};
    machine->pass->functions[at->which]->pld_loops[function_target()](out, sources, machine->count);
}

static void reduce_rows(const struct machine *machine, const struct instruction *at, void *out) {
    const int64_t lines = machine->patch.lines, width = machine->patch.width;
    void *results = buffer_of(machine, 0);
    reduce_lines_here(
        rule_of_rows(machine->pass, at),
        &(struct lines){machine->values[at->inputs[0]], lines, width, width, .stride = 1},
        &(struct sink){NULL, results, 1, type_size(at->type) == 4, true, true, NULL});
    stage_in(out, at->type, &(struct walker){results, at->type, .line_stride = 1},
             &(struct patch){0, lines, 0, width});
}

static void take_total(struct machine *machine, const struct instruction *at) {
    const struct rule rule = machine->rule;
    const char *x = machine->values[at->inputs[0]],
               *y = machine->values[at->inputs[at->input_count > 1]];
    const int64_t size = (int64_t)type_size(rule.type);
    if (rule.method != EXACT_SUM) {
        const struct lines line = {x,           1,          machine->count,
                                   .stride = 1, .other = y, .other_stride = 1};
        machine->total = partial_combine(rule, machine->total, reduce_one_line(rule, &line));
        return;
    }
    for (int64_t i = 0; i < machine->count; i += EXACT_BLOCK)
        exact_take(&machine->sum, rule, x + i * size, y + i * size,
                   least_of(EXACT_BLOCK, machine->count - i), false);
}

/* Memory would stand idle while the instructions work in the cache. So before each, a share of the
 * next patch is asked for. */
SIMD_BODY void prefetch_share(const struct machine *machine, int share) {
    const struct pass *pass = machine->pass;
    for (int k = 0; k < machine->stream_count; k++) {
        const struct walker *x = machine->streams[k];
        const int64_t size = (int64_t)type_size(x->type), bytes = machine->count * size;
        const int64_t each =
            divide_up(bytes, (int64_t)CACHE_LINE * pass->working_count) * CACHE_LINE;
        const int64_t from =
            patch_start(x, &machine->patch) * size + most_of(bytes, AHEAD) + share * each;
        prefetch_far(x->data, from, each);
    }
}

static void run_patch(struct machine *machine) {
    for (int i = 0, share = 0; i < machine->pass->count; i++) {
        const struct instruction *at = &machine->pass->code[i];
        if (at->kind > DO_STORE) prefetch_share(machine, share++);
        void *out = at->slot && at->kind != DO_LOAD ? room_for(machine, i) : NULL;
        machine->values[i] = out;
        switch ((enum instruction_kind)at->kind) {
        case DO_NOTHING: break;
        case DO_LOAD: machine->values[i] = load(machine, at); break;
        case DO_STORE: store(machine, at); break;
        case DO_FORMULA: apply(machine, at, out); break;
        case DO_CONVERT: convert_into(machine, out, at->type, at->inputs[0]); break;
        case DO_CALL: call(machine, at, out); break;
        case DO_ROWS: reduce_rows(machine, at, out); break;
        case DO_TOTAL: take_total(machine, at); break;
        }
    }
}

static void run_patches(struct machine *machine, const struct patches *all, int64_t from,
                        int64_t to) {
    for (int64_t i = from; i < to; i++) {
        machine->patch = patch_at(all, i);
        machine->count = machine->patch.lines * machine->patch.width;
        run_patch(machine);
        machine->steady_count = most_of(machine->steady_count, machine->count);
    }
}

static void begin(struct machine *machine, const struct pass *pass, const struct pass_walk *walk,
                  char *buffers) {
    machine->pass = pass, machine->walk = walk, machine->buffers = buffers;
    machine->steady_count = machine->stream_count = 0;
    for (const struct instruction *at = pass->code; at < pass->code + pass->count; at++) {
        if (at->kind != DO_LOAD) continue;
        const struct walker *x = &walk->operands[at->which];
        if (x->data && x->step == 1 && (walk->lines == 1 || x->line_stride))
            machine->streams[machine->stream_count++] = x;
    }
    if (!pass->total) return;
    machine->rule = rule_of(pass->total_tiles, pass->total);
    machine->total = partial_identity(machine->rule);
    exact_begin(&machine->sum);
}

static void run_in_team(struct machine *first, const struct patches *all) {
    const struct pass *pass = first->pass;
    const int64_t each = divide_up(all->count, (int64_t)TURNS * omp_get_max_threads());
    struct machine *machines[omp_get_max_threads()];
#pragma omp parallel
    {
        struct machine own;
        begin(&own, pass, first->walk, buffer_of(first, pass->slot_count * omp_get_thread_num()));
        machines[omp_get_thread_num()] = &own;
#pragma omp for schedule(dynamic)
        for (int64_t from = 0; from < all->count; from += each)
            run_patches(&own, all, from, least_of(all->count, from + each));
#pragma omp single
        for (int i = 0; i < omp_get_num_threads() && pass->total; i++)
            if (first->rule.method == EXACT_SUM)
                exact_merge(&first->sum, &machines[i]->sum);
            else
                first->total = partial_combine(first->rule, first->total, machines[i]->total);
    }
}

enum pass_outcome pass_cpu(struct pass *pass, const pld_tile *extras) {
    struct pass_walk walk;
    struct machine machine;
    pass_locate(&walk, pass);
    begin(&machine, pass, &walk, extras[TILE_SCRATCH].data);
    const struct patches all =
        patches_of(walk.lines, walk.width, patch_size(pass), patch_size(pass));
    if (omp_get_max_threads() > 1)
        run_in_team(&machine, &all);
    else
        run_patches(&machine, &all, 0, all.count);
    if (!pass->total) return PASS_RAN;
    const struct sink sink = sink_of(pass->total_tiles, pass->total);
    if (machine.rule.method == EXACT_SUM)
        exact_put(&machine.sum, machine.rule, &sink);
    else
        sink_put(machine.rule, &sink, 0, machine.total);
    return PASS_RAN;
}
