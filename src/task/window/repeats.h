/* The CUDA graphs of the sequences of launches that a GPU's worker has met more than once. A
 * sequence is known by all that its launches depend on, addresses included. */
#ifndef TASK_WINDOW_REPEATS_H
#define TASK_WINDOW_REPEATS_H

#include <stdbool.h>
#include <stddef.h>

struct repeats *repeats_new(void); /* NULL without memory */
void repeats_free(struct repeats *repeats);

/* Describes a sequence, in whole words. */
void repeats_begin(struct repeats *repeats);
void repeats_add(struct repeats *repeats, const void *data, size_t bytes);

/* Its graph; or NULL, and whether it has come often enough for one to pay. */
void *repeats_find(struct repeats *repeats, bool *is_due);

/* Takes the graph of a sequence that was due. NULL says that it cannot have one. */
void repeats_keep(struct repeats *repeats, void *graph);

#endif
