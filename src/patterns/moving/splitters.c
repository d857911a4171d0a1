#include "patterns/moving/splitters.h"

#include "call/butterfly.h"
#include "codelets/sort/sort.h"
#include "codelets/sort/split.h"
#include "patterns/map.h"

static const struct view none = {.type = PLD_I64};

static void count_run(struct call *call, const struct run *run, struct split_argument argument,
                      struct piece_operand out, const struct view *state) {
    const struct piece_operand operands[COUNT_OPERANDS] = {
        out, whole_operand(argument.round ? state : &none, PLD_READ),
        whole_operand(&run->held[SORT_KEYS], PLD_READ)};
    piece_submit(call, run->store,
                 &(struct job){&split_count_kernel, &argument, sizeof argument, 0}, COUNT_OPERANDS,
                 operands);
}

/* One device is sent all counts. */
static struct view plan_in_one_place(struct call *call, const struct runs *runs,
                                     struct split_argument argument) {
    const struct device *judge = runs->each->store;
    const int64_t count = runs->count, length = split_counts_length(argument);
    const struct view state =
        call_temporary_vector(call, PLD_I64, split_state_length(count), judge);
    const struct view plan = call_temporary_vector(call, PLD_I64, plan_length(count, count), judge);
    for (const int rounds = split_rounds(argument); argument.round < rounds; argument.round++) {
        const struct view counts = call_temporary_vector(call, PLD_I64, count * length, judge);
        for (int64_t i = 0; i < count; i++)
            count_run(call, &runs->each[i], argument,
                      (struct piece_operand){
                          &counts, {{i * length, 0}, {length, 1}}, .access = PLD_WRITE},
                      &state);
        const struct piece_operand operands[NARROW_OPERANDS] = {
            whole_operand(&state, argument.round ? PLD_READ_WRITE : PLD_WRITE),
            whole_operand(argument.round + 1 == rounds ? &plan : &none, PLD_WRITE),
            whole_operand(&counts, PLD_READ)};
        piece_submit(call, judge,
                     &(struct job){&split_narrow_kernel, &argument, sizeof argument, 0},
                     NARROW_OPERANDS, operands);
        call_drop(call, &counts);
    }
    return plan;
}

/* ---- By rank */

struct search {
    struct runs own;
    struct split_by_rank_argument *argument;
    struct view state, *counts; /* of each of its own runs */
    struct piece_operand *operands;
};

static void add_counts(struct call *call, const void *unused, const struct view *total,
                       const struct view *more) {
    (void)unused;
    const struct piece_operand operands[] = {whole_operand(total, PLD_READ_WRITE),
                                             whole_operand(total, PLD_READ),
                                             whole_operand(more, PLD_READ)};
    piece_submit(call, device_main_host(), &add_job, 3, operands);
}

static void submit_step(struct call *call, const struct search *search, const struct kernel *kernel,
                        struct piece_operand out, const struct view *sums) {
    const bool narrows = kernel == &split_by_totals_kernel;
    const size_t bytes =
        sizeof *search->argument + (size_t)search->argument->split.runs * sizeof(int64_t);
    search->operands[BY_RANK_OUT] = out;
    search->operands[BY_RANK_STATE] = whole_operand(narrows ? &none : &search->state, PLD_READ);
    search->operands[BY_RANK_SUMS] = whole_operand(sums, PLD_READ);
    for (int64_t i = 0; i < search->own.count; i++)
        search->operands[BY_RANK_COUNTS + i] = whole_operand(&search->counts[i], PLD_READ);
    piece_submit_directly(
        call, device_main_host(), &(struct job){kernel, search->argument, bytes, 0},
        BY_RANK_COUNTS + (narrows ? 0 : (int)search->own.count), search->operands);
}

/* The totals travel in the narrowest type that holds them. */
static void take_round(struct call *call, const struct search *search) {
    const struct split_argument split = search->argument->split;
    const pld_type type = search->argument->ends[split.runs - 1] <= INT32_MAX ? PLD_I32 : PLD_I64;
    struct view totals = {0};
    for (int64_t i = 0; i < search->own.count && call_ok(call); i++) {
        count_run(call, &search->own.each[i], split, whole_operand(&search->counts[i], PLD_WRITE),
                  &search->state);
        const struct view own = map_snapshot(call, &search->counts[i], type, device_main_host());
        if (i) add_counts(call, NULL, &totals, &own), call_drop(call, &own);
        if (!i) totals = own;
    }
    if (!totals.array)
        totals = call_temporary_vector(call, type, split_counts_length(split), device_main_host());
    totals = butterfly_total(call, totals, (struct combiner){add_counts, NULL});
    submit_step(call, search, &split_by_totals_kernel,
                whole_operand(&search->state, split.round ? PLD_READ_WRITE : PLD_WRITE), &totals);
    call_drop(call, &totals);
}

static struct view plan_by_rank(struct call *call, const struct runs *runs,
                                struct split_argument split) {
    const struct device *host = device_main_host();
    const int64_t count = runs->count;
    struct search search = {
        runs_of_this_rank(runs),
        .state = call_temporary_vector(call, PLD_I64, split_state_length(count), host)};
    search.argument =
        call_scratch(call, 1, sizeof *search.argument + (size_t)count * sizeof(int64_t));
    search.counts = call_scratch(call, search.own.count, sizeof *search.counts);
    search.operands =
        call_scratch(call, BY_RANK_COUNTS + search.own.count, sizeof *search.operands);
    if (!search.operands) return none;
    *search.argument =
        (struct split_by_rank_argument){split, search.own.each - runs->each, search.own.count};
    for (int64_t i = 0; i < count; i++)
        search.argument->ends[i] = piece_end(runs->each[i].piece, ROWS);
    for (int64_t i = 0; i < search.own.count; i++)
        search.counts[i] = call_temporary_vector(call, PLD_I64, split_counts_length(split),
                                                 search.own.each[i].store);

    for (int *round = &search.argument->split.round; *round < split_rounds(split) && call_ok(call);
         ++*round)
        take_round(call, &search);
    struct view ties = call_temporary_vector(call, PLD_I64, count - 1, host);
    submit_step(call, &search, &split_ties_kernel, whole_operand(&ties, PLD_WRITE), &none);
    ties = butterfly_prefix(call, ties, (struct combiner){add_counts, NULL});
    const struct view plan = call_temporary_vector(
        call, PLD_I64, plan_length(most_of(search.own.count, 1), count), host);
    submit_step(call, &search, &split_plan_kernel, whole_operand(&plan, PLD_WRITE), &ties);
    return plan;
}

/* Ties are split in the order of the runs, which must then be that of the ranks. */
static bool goes_by_rank(const struct runs *runs) {
    for (int64_t i = 1; i < runs->count; i++)
        if (runs->each[i].device->info.rank < runs->each[i - 1].device->info.rank) return false;
    return runs->each->device->info.rank != runs->each[runs->count - 1].device->info.rank;
}

struct exchange splitters_find(struct call *call, const struct runs *runs, bool descending) {
    const bool by_rank = goes_by_rank(runs);
    const struct split_argument split = {runs->each->held[SORT_KEYS].type, descending,
                                         .digit_bits = by_rank ? 4 : 8, .runs = runs->count};
    return (struct exchange){
        runs, runs, (by_rank ? plan_by_rank : plan_in_one_place)(call, runs, split),
        .is_for_own_senders = by_rank,
        .first_sender = by_rank ? runs_of_this_rank(runs).each - runs->each : 0};
}

double splitters_bytes(const struct runs *runs) {
    const struct split_argument split = {.digit_bits = 8, .runs = runs->count};
    return (double)(goes_by_rank(runs) ? 1 : runs->count) * (double)split_counts_length(split) *
           sizeof(int64_t);
}
