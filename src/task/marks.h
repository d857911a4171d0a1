/* The parts of a tile that have failed. StarPU's dependencies order all access. Without memory to
 * tell parts apart, more is marked than need be, and never less. */
#ifndef TASK_MARKS_H
#define TASK_MARKS_H

#include "future/operation.h"
#include "task/area.h"

struct mark {
    struct area area;
    struct operation *failed;
    bool is_damaged; /* by an earlier failure, which this one has replaced */
};

/* Zero is none. */
struct marks {
    int count, room;
    struct mark *list; /* oldest first */
    struct mark only;  /* the list, until there are two */
};

void marks_add(struct marks *marks, struct area area, struct operation *failed);
void marks_lift(struct marks *marks, struct area area);
void marks_clear(struct marks *marks);

/* Makes an area's marks those that `from` has there. */
void marks_copy(struct marks *to, const struct marks *from, struct area area);

/* The latest failure in the area, or anywhere; or NULL. */
struct operation *marks_within(const struct marks *marks, struct area area);
static inline struct operation *marks_latest(const struct marks *marks) {
    return marks->count ? marks->list[marks->count - 1].failed : NULL;
}

/* A failure after which the values are not those from before it, or NULL. */
struct operation *marks_damage(const struct marks *marks);

#endif
