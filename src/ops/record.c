/* Beginning and ending a recording, and freeing its graph. */
#include "base/state.h"
#include "call/graph.h"
#include "net/cluster.h"

pld_status graph_check_may_wait(const char *name) {
    if (!graph_in_progress()) return PLD_OK;
    struct call call = call_begin_alone(name);
    call_require_unrecorded(&call);
    return operation_tell(call_end(&call));
}

pld_status pld_record_begin(void) {
    struct call call = call_begin(__func__);
    CALL_REQUIRE(&call, !graph_in_progress(), "this thread is recording already");
    pld_graph *graph = call_allocate(&call, 1, sizeof *graph);
    const pld_future future = call_end(&call);
    if (!graph) return operation_tell(future);
    graph->calls_end = &graph->calls;
    graph_set_in_progress(graph);
    return PLD_OK;
}

pld_status pld_record_end(pld_graph **graph) {
    pld_graph *recorded = graph_in_progress();
    graph_set_in_progress(NULL);
    if (graph) *graph = NULL;
    if (!recorded) return error_set(PLD_E_ARGUMENT, "pld_record_end: this thread is not recording");
    struct call call = call_begin(__func__);
    CALL_REQUIRE(&call, graph, "graph is NULL");
    recorded->hash = cluster_hash();
    pld_status status = operation_tell(call_end(&call));
    if (!status && recorded->has_refusal) status = operation_tell(recorded->refusal);
    if (status || !graph)
        graph_destroy(recorded);
    else
        *graph = recorded;
    return status;
}

void pld_graph_free(pld_graph *graph) {
    if (!graph) return;
    runtime_lock();
    graph_unplan(graph);
    runtime_unlock();
    graph_destroy(graph);
}
