#include "task/marks.h"

#include <stdlib.h>

enum { MOST_MARKS = 1024 };

static bool make_room(struct marks *marks, int more) {
    if (!marks->room) marks->list = &marks->only, marks->room = 1;
    if (marks->count + more <= marks->room) return true;
    const int room = 2 * (marks->count + more);
    struct mark *list = marks->count < MOST_MARKS ? malloc((size_t)room * sizeof *list) : NULL;
    if (!list) return false;
    memcpy(list, marks->list, (size_t)marks->count * sizeof *list);
    if (marks->list != &marks->only) free(marks->list);
    marks->list = list, marks->room = room;
    return true;
}

static void append(struct marks *marks, struct mark mark) {
    struct mark *last = &marks->list[marks->count++];
    *last = (struct mark){mark.area, NULL, mark.is_damaged};
    operation_mark(&last->failed, mark.failed);
}

static void remove_at(struct marks *marks, int index) {
    struct mark *mark = &marks->list[index];
    operation_mark(&mark->failed, NULL);
    memmove(mark, mark + 1, (size_t)(--marks->count - index) * sizeof *mark);
}

/* An operation that failed here but wrote elsewhere has left a mixture of old and new. */
static bool is_damage(const struct mark *mark) { return mark->is_damaged || mark->failed->wrote; }

static void add(struct marks *marks, struct mark mark) {
    struct operation *kept = NULL;
    operation_mark(&kept, mark.failed);
    for (int i = marks->count - 1; i >= 0; i--) {
        if (!area_contains(mark.area, marks->list[i].area)) continue;
        mark.is_damaged |= is_damage(&marks->list[i]);
        remove_at(marks, i);
    }
    if (!make_room(marks, 1)) {
        const struct mark *last = &marks->list[marks->count - 1];
        mark.area = area_around(mark.area, last->area);
        mark.is_damaged |= is_damage(last);
        remove_at(marks, marks->count - 1);
    }
    append(marks, mark);
    operation_mark(&kept, NULL);
}

void marks_add(struct marks *marks, struct area area, struct operation *failed) {
    add(marks, (struct mark){area, failed, false});
}

void marks_lift(struct marks *marks, struct area area) {
    for (int i = marks->count - 1; i >= 0; i--) {
        const struct mark mark = marks->list[i];
        struct area rests[AREA_MOST_RESTS];
        if (!areas_overlap(mark.area, area)) continue;
        const int count = area_without(rests, mark.area, area);
        if (!make_room(marks, count)) continue;
        for (int k = 0; k < count; k++)
            append(marks, (struct mark){rests[k], mark.failed, mark.is_damaged});
        remove_at(marks, i);
    }
}

void marks_clear(struct marks *marks) {
    while (marks->count) remove_at(marks, marks->count - 1);
    if (marks->list != &marks->only) free(marks->list);
    marks->list = NULL, marks->room = 0;
}

void marks_copy(struct marks *to, const struct marks *from, struct area area) {
    marks_lift(to, area);
    for (int i = 0; i < from->count; i++) {
        struct mark mark = from->list[i];
        mark.area = area_shared(mark.area, area);
        if (area_bytes(mark.area)) add(to, mark);
    }
}

struct operation *marks_within(const struct marks *marks, struct area area) {
    for (int i = marks->count - 1; i >= 0; i--)
        if (areas_overlap(marks->list[i].area, area)) return marks->list[i].failed;
    return NULL;
}

struct operation *marks_damage(const struct marks *marks) {
    for (int i = marks->count - 1; i >= 0; i--)
        if (is_damage(&marks->list[i])) return marks->list[i].failed;
    return NULL;
}
