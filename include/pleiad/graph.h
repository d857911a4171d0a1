/* Recorded graphs, which spare a loop of small operations the work of each call. */
#ifndef PLEIAD_GRAPH_H
#define PLEIAD_GRAPH_H

#include <pleiad/future.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct pld_graph pld_graph;

/* Between these, this thread's operations are checked and recorded, not run. Their constants,
 * options, seeds and placement are frozen. pld_write_async and pld_read_async are recorded, and use
 * their buffers afresh in each replay.
 *
 * Meanwhile a future says only whether its call was accepted. Arrays may be created, but calls that
 * wait for work, free or distribute are refused. Any refusal fails pld_record_end, which then sets
 * `*graph` to NULL. */
pld_status pld_record_begin(void);
pld_status pld_record_end(pld_graph **graph);

/* Does what submitting the operations again would do, on the arrays' present values. It is refused
 * if one of the arrays has been freed, and a replay that fails marks all of its outputs. A graph
 * may be replayed again, or freed, while it runs. While recording, it records the graph's
 * operations. */
pld_future pld_replay(pld_graph *graph);

/* Also after pld_shutdown. NULL is allowed. */
void pld_graph_free(pld_graph *graph);

#ifdef __cplusplus
}
#endif

#endif
