/* A graph is a list of operations as values, so that a replay is right whatever has happened to the
 * arrays meanwhile. See ops/replay.c for its speed. */
#ifndef CALL_GRAPH_H
#define CALL_GRAPH_H

#include "call/perform.h"

#include <pleiad/graph.h>
#include <sys/queue.h>

struct recorded_call {
    struct recorded_call *next;
    pld_place place;
    struct operation_value value; /* with its own copies of what is attached */
};

struct recorded_array {
    uint32_t slot;
    uint64_t generation;
    bool is_input; /* read before it is overwritten whole */
    bool is_output, is_renewed;
    struct array *array; /* only inside a replay */
    bool is_everywhere;  /* of its one tile, after the script; like the next */
    int64_t copied_at;
    struct recorded_array *next;
};

struct pld_graph {
    struct recorded_call *calls, **calls_end;
    struct recorded_array *arrays;
    bool has_refusal;
    pld_future refusal; /* the first, while recording */

    uint64_t hash; /* of the ranks' calls when it was recorded */

    /* replay.c's own, inside runtime_lock. */
    struct batch *batch;
    bool is_planned;
    uint64_t cuts;              /* the sum of the arrays' when it was planned */
    uint64_t state;             /* in a cluster, from which the batch, a script, can run */
    int misses;                 /* replays in a row that had none */
    LIST_ENTRY(pld_graph) link; /* among those with a batch */
};

#define NOT_RECORDABLE \
    "it cannot be recorded, since it waits, frees or distributes; call pld_record_end first"

/* The graph that this thread is recording, or NULL. */
pld_graph *graph_in_progress(void);
void graph_set_in_progress(pld_graph *graph);
void graph_destroy(pld_graph *graph);

/* Discards it. Returns whether there was one. */
bool graph_drop_recording(void);

/* Stores a call that is checked. It then goes on as a refused one does, but succeeds. */
void graph_record(struct call *call, const struct operation_value *value);

/* For a call while recording: an array that it reads; and its refusal, if it has one. */
void graph_note_input(struct call *call, const struct array *array);
void graph_note_end(struct call *call);

/* For functions that a thread that is recording may not call, and that open no call of their own.
 */
pld_status graph_check_may_wait(const char *name);

/* Frees a graph's batch, or every graph's. Needs runtime_lock. */
void graph_unplan(pld_graph *graph);
void graphs_unplan(void);

#endif
