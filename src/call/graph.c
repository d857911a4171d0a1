#include "call/graph.h"

#include <stdlib.h>

static _Thread_local pld_graph *in_progress;

pld_graph *graph_in_progress(void) { return in_progress; }
void graph_set_in_progress(pld_graph *graph) { in_progress = graph; }

static struct recorded_array *entry_for(struct call *call, const struct array *array) {
    struct recorded_array **link = &call->graph->arrays;
    while (*link && (*link)->generation != array->generation) link = &(*link)->next;
    if (!*link && (*link = operation_needs(call->operation, malloc(sizeof **link))))
        **link = (struct recorded_array){.slot = array->slot, .generation = array->generation};
    return *link;
}

void graph_note_input(struct call *call, const struct array *array) {
    struct recorded_array *entry = entry_for(call, array);
    if (entry && !entry->is_renewed) entry->is_input = true;
}

static const void *copy_of(struct call *call, struct attachment attached) {
    if (!attached.data) return NULL;
    void *copy = attached.bytes < SIZE_MAX / 4 ? malloc(attached.bytes + 1) : NULL;
    return operation_needs(call->operation, copy) ? memcpy(copy, attached.data, attached.bytes)
                                                  : NULL;
}

void graph_record(struct call *call, const struct operation_value *value) {
    place_allowance(call->operation);
    for (int i = 0; i < call->output_count; i++) {
        struct recorded_array *entry = entry_for(call, call->outputs[i].array);
        if (!entry) return;
        entry->is_output = true;
        entry->is_renewed = entry->is_renewed || call->outputs[i].is_renewed;
    }
    struct recorded_call *recorded = operation_needs(call->operation, malloc(sizeof *recorded));
    if (!recorded) return;
    *recorded = (struct recorded_call){NULL, place_present(), *value};
    for (int i = 0; i < MOST_ATTACHMENTS; i++)
        recorded->value.attached[i].data = copy_of(call, value->attached[i]);
    *call->graph->calls_end = recorded;
    call->graph->calls_end = &recorded->next;
    call->operation->refused = true; /* with no cause */
}

void graph_note_end(struct call *call) {
    if (!call->operation->cause || call->graph->has_refusal) return;
    call->graph->has_refusal = true;
    call->graph->refusal = call->operation->future;
}

void graph_destroy(pld_graph *graph) {
    for (struct recorded_call *at; (at = graph->calls); free(at)) {
        graph->calls = at->next;
        for (int i = 0; i < MOST_ATTACHMENTS; i++) free((void *)at->value.attached[i].data);
    }
    for (struct recorded_array *at; (at = graph->arrays); free(at)) graph->arrays = at->next;
    free(graph);
}

bool graph_drop_recording(void) {
    if (!in_progress) return false;
    graph_destroy(in_progress);
    in_progress = NULL;
    return true;
}
