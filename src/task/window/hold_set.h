/* A hold on a tile, for a message or an acquire, lasts as long as something outside takes; and so
 * does a user's codelet. Tasks share a bundle only if they wait for the same of those, so that none
 * holds up another. A set may list some that are over, which only keeps tasks apart. */
#ifndef TASK_WINDOW_HOLD_SET_H
#define TASK_WINDOW_HOLD_SET_H

#include <stdbool.h>
#include <stdint.h>

enum { HOLD_SET_SIZE = 4 };

/* Descending, and then zeros. A larger set gets a new name of its own. */
struct hold_set {
    uint64_t names[HOLD_SET_SIZE];
};

/* Any thread may end one. The others need the window's lock. */
struct hold_set hold_set_begin(void);
void hold_set_end(void);
bool hold_sets_are_over(void);

/* Adds to `set` those of `more` that are not known to be over. */
void hold_set_join(struct hold_set *set, const struct hold_set *more);

#endif
