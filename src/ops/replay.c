/* A replay makes the graph's calls again, as parts of one operation. If they fit one device, their
 * tasks are collected into a batch once, and later replays submit only that. In a cluster each rank
 * notes its own tasks and messages as a script, which sends just what the calls would. So the ranks
 * need not agree on which of them have one. */
#include "call/graph.h"

#include "array/kept.h"
#include "base/hash.h"
#include "call/failure_group.h"
#include "call/fingerprint.h"
#include "task/replay/batch.h"
#include "task/replay/script.h"
#include "trace/record/trace.h"

static LIST_HEAD(, pld_graph) with_batches; /* inside runtime_lock */

static void make_calls(struct call *whole, const pld_graph *graph) {
    const pld_place place = place_present();
    call_enclose(whole);
    for (const struct recorded_call *at = graph->calls; at && call_ok(whole); at = at->next) {
        pld_use(at->place);
        perform(&at->value);
    }
    call_enclose(NULL);
    pld_use(place);
}

/* ---- Planning */

/* Whether running everything there keeps to the placements, and to the owners of the arrays. */
static bool may_run_on(const pld_graph *graph, const struct device *device) {
    const pld_place place = place_present();
    bool allowed = true, is_named = true;
    for (const struct recorded_call *at = graph->calls; at && allowed; at = at->next) {
        pld_use(at->place);
        const struct allowance allowance = place_allowance(NULL);
        allowed = place_allows(&allowance, device) && allowance.gpu_count < 2;
        is_named = is_named && allowance.only;
    }
    pld_use(place);
    for (const struct recorded_array *entry = graph->arrays; entry && allowed;
         entry = entry->next) {
        const struct distribution *distribution = entry->array->distribution;
        if (distribution_is_copy(distribution))
            allowed = !entry->is_output;
        else if (distribution && !is_named)
            allowed = distribution->count == 1 && (distribution->kind == PLD_AUTOMATIC ||
                                                   distribution->shares->device == device);
    }
    return allowed;
}

/* A failure here only means that there is no batch. */
static struct batch *collect(const pld_graph *graph, const struct device *device) {
    struct batch *batch = batch_new(device);
    if (!batch) return NULL;
    struct call trial = call_inner("pld_replay");
    if (call_ok(&trial)) {
        trial.operation->batch = batch;
        place_confine(device);
        make_calls(&trial, graph);
        place_confine(NULL);
    }
    if (!call_ok(&trial) || !batch_close(batch)) {
        batch_free(batch);
        batch = NULL;
    }
    if (trial.operation->cause) trial.operation->cause->told = true;
    call_close(&trial);
    return batch;
}

/* Of the GPUs, the one that has the most of the arrays. */
static int64_t bytes_at(const pld_graph *graph, const struct device *device) {
    int64_t bytes = 0;
    for (const struct recorded_array *entry = graph->arrays; entry; entry = entry->next) {
        const struct array *array = entry->array;
        for (int64_t t = 0; t < array->grid.count; t++)
            bytes += tile_is_at(array->grid.tiles[t], device) * array->grid.tiles[t]->planned_bytes;
    }
    return bytes;
}

/* A graph is for running often, so the time to move its arrays once does not count. Between devices
 * of one kind, the one that has more of them wins. */
static bool is_better(const pld_graph *graph, const struct batch *batch) {
    if (!graph->batch) return true;
    const struct device *device = batch_device(batch), *rival = batch_device(graph->batch);
    if (device->info.is_gpu != rival->info.is_gpu)
        return batch_seconds(batch) < batch_seconds(graph->batch);
    return bytes_at(graph, device) > bytes_at(graph, rival);
}

void graph_unplan(pld_graph *graph) {
    graph->is_planned = false;
    if (!graph->batch) return;
    batch_free(graph->batch);
    graph->batch = NULL;
    LIST_REMOVE(graph, link);
}

void graphs_unplan(void) {
    while (!LIST_EMPTY(&with_batches)) graph_unplan(LIST_FIRST(&with_batches));
}

static void adopt(pld_graph *graph, struct batch *batch) {
    graph_unplan(graph);
    graph->batch = batch;
    LIST_INSERT_HEAD(&with_batches, graph, link);
}

static void plan(pld_graph *graph) {
    uint64_t cuts = 0;
    for (const struct recorded_array *entry = graph->arrays; entry; entry = entry->next)
        cuts += entry->array->cut_count;
    if (graph->is_planned && graph->cuts == cuts) return;
    graph_unplan(graph);
    bool gives_up = false;
    for (int i = 0; i < local_count() && !gives_up; i++) {
        if (!may_run_on(graph, local_device(i))) continue;
        struct batch *batch = collect(graph, local_device(i));
        /* The CPUs' batch must not win because the GPU's work could not be batched. */
        gives_up = !batch && local_device(i)->info.is_gpu;
        if (batch && is_better(graph, batch))
            adopt(graph, batch);
        else
            batch_free(batch);
    }
    if (graph->batch && batch_loses_to_window(graph->batch)) graph_unplan(graph);
    graph->is_planned = true;
    graph->cuts = cuts;
}

/* ---- Replaying */

static void find_arrays(struct call *call, pld_graph *graph) {
    for (struct recorded_array *entry = graph->arrays; entry; entry = entry->next) {
        entry->array = table_find(entry->slot, entry->generation);
        CALL_REQUIRE(call, entry->array, "an array that the graph %s has been freed",
                     entry->is_output ? "writes" : "reads");
        if (!entry->array || call->is_astray) continue;
        array_merge_copies(entry->array);
        if (entry->is_input) call_require_unmarked(call, &(struct view){.array = entry->array});
        call_note_use(call, entry->array, entry->is_output);
    }
}

static void submit_apart(struct call *call, const pld_graph *graph) {
    struct failure_group *group = failure_group_new(call);
    make_calls(call, graph);
    for (const struct recorded_array *entry = graph->arrays; entry; entry = entry->next)
        array_merge_copies(entry->array);
    for (const struct recorded_array *entry = graph->arrays; entry; entry = entry->next)
        if (entry->is_output) failure_group_add(call, group, entry->array, MARKS);
    failure_group_close(call, group, NULL, NULL);
}

/* ---- In a cluster */

/* All that decides the calls' tasks and messages. A script may change what is known of an array
 * that is one tile, which is therefore left out unless it is wanted `in_full`. */
static uint64_t state_of(const pld_graph *graph, bool in_full) {
    const int64_t failures = cluster_failure_count();
    uint64_t state = hash_words(HASH_START, &failures, sizeof failures);
    for (const struct recorded_array *entry = graph->arrays; entry; entry = entry->next) {
        const struct grid *grid = &entry->array->grid;
        state = hash_words(state, &entry->array->cut_count, sizeof entry->array->cut_count);
        for (int64_t i = 0; grid->is_shared && i < grid->count; i++) {
            const struct tile *tile = grid->tiles[i];
            const bool counts = in_full || grid->count > 1;
            const int64_t words[] = {
                i, entry->slot, counts ? tile->is_everywhere + 2 * tile_is_everywhere(tile) : 0,
                tile->kept != NULL};
            if (words[2] || words[3]) state = hash_words(state, words, sizeof words);
        }
    }
    return state;
}

/* Merging copies is an operation of its own, which a script would not hear of. */
static bool may_have_script(const pld_graph *graph) {
    enum { MOST_MISSES = 8 };
    for (const struct recorded_array *entry = graph->arrays; entry; entry = entry->next)
        if (entry->is_output && distribution_is_copy(entry->array->distribution)) return false;
    return graph->misses < MOST_MISSES && !loans_exist() && !trace_is_on();
}

static void submit_and_note(struct call *call, pld_graph *graph, uint64_t state) {
    const uint64_t lasting = state_of(graph, false);
    const int64_t kept_uses = kept_use_count();
    struct batch *script = call->operation->script =
        may_have_script(graph) ? batch_new(device_main_host()) : NULL;
    graph->misses += script != NULL;
    submit_apart(call, graph);
    call->operation->script = NULL;
    if (!script || !call_ok(call) || lasting != state_of(graph, false) ||
        kept_uses != kept_use_count() || !script_close(script)) {
        batch_free(script);
        return;
    }
    adopt(graph, script);
    graph->state = state;
    for (struct recorded_array *entry = graph->arrays; entry; entry = entry->next) {
        const struct grid *grid = &entry->array->grid;
        if (grid->count == 1)
            entry->is_everywhere = (*grid->tiles)->is_everywhere,
            entry->copied_at = (*grid->tiles)->copied_at;
    }
}

static void submit_in_cluster(struct call *call, pld_graph *graph) {
    const uint64_t state = state_of(graph, true);
    if (!graph->batch || graph->state != state || loans_exist()) {
        submit_and_note(call, graph, state);
        return;
    }
    graph->misses = 0;
    script_submit(call->operation, graph->batch);
    for (const struct recorded_array *entry = graph->arrays; entry; entry = entry->next) {
        struct grid *grid = &entry->array->grid;
        if (grid->count != 1) continue;
        (*grid->tiles)->is_everywhere = entry->is_everywhere,
        (*grid->tiles)->copied_at = entry->copied_at;
        grid->is_shared = true;
    }
}

/* ---- Both */

/* The calls record themselves. A refusal among them fails the recording. */
static pld_future record_again(const pld_graph *graph) {
    const pld_place place = place_present();
    pld_future future = pld_all(0, NULL);
    for (const struct recorded_call *at = graph->calls; at; at = at->next) {
        pld_use(at->place);
        future = pld_all(2, (pld_future[]){future, perform(&at->value)});
    }
    pld_use(place);
    return future;
}

pld_future pld_replay(pld_graph *graph) {
    if (graph && graph_in_progress()) return record_again(graph);
    struct call call = call_begin(__func__);
    CALL_REQUIRE(&call, graph, "graph is NULL");
    if (!graph) return call_end(&call);
    find_arrays(&call, graph);
    fingerprint_word(&call, (int64_t)graph->hash);
    if (call_ok(&call) && !in_cluster()) plan(graph);
    if (call_ok(&call) && in_cluster()) {
        submit_in_cluster(&call, graph);
    } else if (call_ok(&call) && graph->batch) {
        batch_submit(call.operation, graph->batch);
        call.has_written = call.operation->wrote;
    } else if (call_ok(&call)) {
        submit_apart(&call, graph);
    }
    for (const struct recorded_array *entry = graph->arrays; entry; entry = entry->next)
        if (entry->array && entry->is_output && !call.is_alone)
            call_mark(&call, entry->array, entry->is_renewed);
    return call_end(&call);
}
