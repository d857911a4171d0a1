#include "task/window/hold_set.h"

#include <stdatomic.h>
#include <string.h>

static _Atomic int64_t unended;
static uint64_t last_name, last_over;

bool hold_sets_are_over(void) {
    if (!unended) last_over = last_name;
    return last_over == last_name;
}

struct hold_set hold_set_begin(void) {
    hold_sets_are_over();
    unended++;
    return (struct hold_set){{++last_name}};
}

void hold_set_end(void) { unended--; }

void hold_set_join(struct hold_set *set, const struct hold_set *more) {
    if (*more->names <= last_over) return;
    uint64_t all[2 * HOLD_SET_SIZE] = {0};
    int count = 0;
    for (int i = 0, j = 0;;) {
        const uint64_t a = i < HOLD_SET_SIZE ? set->names[i] : 0;
        const uint64_t b = j < HOLD_SET_SIZE ? more->names[j] : 0, newest = a > b ? a : b;
        if (newest <= last_over) break;
        all[count++] = newest;
        i += a == newest, j += b == newest;
    }
    if (count > HOLD_SET_SIZE)
        *set = (struct hold_set){{++last_name}};
    else
        memcpy(set->names, all, sizeof set->names);
}
