/* Gives a bundle's units their lanes, and its local tiles and scratch their places in the arena. */
#ifndef TASK_WINDOW_LAYOUT_H
#define TASK_WINDOW_LAYOUT_H

#include "task/task_parts.h"

/* It notes things in the tiles' rounds, under a number that none has yet. */
void bundle_lay_out(struct bundle *bundle, uint64_t round_number);

#endif
