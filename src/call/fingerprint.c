#include "call/fingerprint.h"

#include "base/hash.h"
#include "codelets/reduce/reducer.h"
#include "net/cluster.h"

/* The calls of a replay were compared when they were recorded. */
static bool is_compared(const struct call *call) {
    return in_cluster() && !call->is_alone && !call->is_enclosed;
}

static void add(int64_t word) { cluster_note(&word, sizeof word); }

/* By its name and not its body: ranks built by different compilers expand its macros differently.
 */
static void add_code(const pld_internal_code *code) { add(option_of_text(code->result.name)); }

static void add_reducer(const pld_reducer *op) {
    add(op ? op->pld_built_in : -1);
    if (!op || reducer_is_built_in(op)) return;
    add_code(reducer_code(op));
    add(reducer_identity(op, reducer_type(op)).i64);
}

void fingerprint_begin(const struct call *call) {
    if (!is_compared(call)) return;
    const struct allowance *allowance = &call->allowance;
    cluster_note_call(call->name);
    add(allowance->cpus + 2 * allowance->gpus + 4 * (int64_t)allowance->gpu_count);
    add(allowance->only ? allowance->only->index : -1);
}

void fingerprint_word(const struct call *call, int64_t word) {
    if (is_compared(call)) add(word);
}

void fingerprint_view(const struct call *call, const struct view *view) {
    if (!is_compared(call)) return;
    add(view->array ? view->slot : 0);
    if (call->takes_local || view->is_local || view->kind == VIEW_FAILED) return;
    const int64_t words[] = {view->kind,   view->type,      view->with_zeros,
                             view->offset, view->value.i64, option_of_real(view->imaginary)};
    cluster_note(words, sizeof words);
    cluster_note(view->extent, (size_t)view_axes(view) * sizeof *view->extent);
    cluster_note(view->stride, (size_t)view_axes(view) * sizeof *view->stride);
}

static uint64_t hash_of_shares(const struct distribution *distribution) {
    uint64_t state = hash_words(HASH_START, distribution->tile, sizeof distribution->tile);
    state = hash_words(state, distribution->grid, sizeof distribution->grid);
    for (int i = 0; i < distribution->count; i++) {
        const int64_t words[] = {distribution->shares[i].device->index,
                                 distribution->shares[i].first};
        state = hash_words(state, words, sizeof words);
    }
    return state;
}

void fingerprint_distribution(const struct call *call, struct distribution *distribution) {
    if (!is_compared(call)) return;
    if (!distribution->hash) distribution->hash = hash_of_shares(distribution);
    add((int64_t)distribution->hash + distribution->kind);
    if (distribution->radius) add(distribution->radius);
    if (distribution->combine) add_reducer(distribution->combine);
}

void fingerprint_value(const struct call *call, const struct operation_value *value) {
    if (!is_compared(call)) return;
    cluster_note(value->options, sizeof value->options);
    if (!call_ok(call)) return;
    if (value->function) add_code(&value->function->pld_code);
    for (int i = 0; i < MOST_REDUCERS; i++) add_reducer(value->reducers[i]);
}
