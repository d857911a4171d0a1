/* Joins the logs that were read: pairs sends with receives, and lays the spans out in lanes. */
#include "trace/report/timeline.h"

#include "trace/report/child.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *list_zeroed(size_t count, size_t size) {
    void *list = calloc(count + 1, size);
    if (!list) child_fail(ENOMEM);
    return list;
}

/* A list is full when its count is a power of 2. */
void *list_grow(void *list, size_t count, size_t size) {
    char *grown = count & (count - 1) ? list : reallocarray(list, count ? 2 * count : 1, size);
    if (!grown) child_fail(ENOMEM);
    memset(grown + count * size, 0, size);
    return grown;
}

int timeline_text(struct timeline *timeline, const char *chars, int parent) {
    if (!timeline->text_count) APPEND(timeline->texts, timeline->text_count)->chars = "";
    const struct text *text = texts_find(&timeline->set, chars);
    if (text) return text->number;
    text = texts_add(&timeline->set, chars);
    if (!text) child_fail(ENOMEM);
    *APPEND(timeline->texts, timeline->text_count) = (struct name){text->chars, parent};
    return text->number;
}

int timeline_lane(struct timeline *timeline, int from, int to, int worker) {
    for (size_t i = 0; i < timeline->lane_count; i++) {
        const struct lane *lane = &timeline->lanes[i];
        if (lane->from == from && lane->to == to && lane->worker == worker) return (int)i;
    }
    struct lane *lane = APPEND(timeline->lanes, timeline->lane_count);
    *lane = (struct lane){.from = from, .to = to, .worker = worker};
    const struct processor *source = &timeline->devices[from], *target = &timeline->devices[to];
    if (worker < 0)
        snprintf(lane->name, sizeof lane->name, "%s \xE2\x86\x92 %s", source->name, target->name);
    else if (source->is_gpu && !worker)
        snprintf(lane->name, sizeof lane->name, "%s", source->name);
    else
        snprintf(lane->name, sizeof lane->name, "%s worker %d", source->name, worker);
    return (int)timeline->lane_count - 1;
}

static int by_address(const void *a, const void *b) {
    const struct span *x = *(struct span *const *)a, *y = *(struct span *const *)b;
    return x->peer != y->peer ? x->peer - y->peer : (x->tag > y->tag) - (x->tag < y->tag);
}

/* A message is under way from when both ends are ready until it has come. */
static void pair_with(struct span *receive, struct span *send) {
    receive->sender = send;
    receive->from = send->from;
    receive->bytes = send->bytes;
    if (send->start > receive->start) receive->start = send->start;
    if (receive->start > receive->end) receive->start = receive->end;
    send->end = send->start;
}

static void pair_messages_from(const struct start *start, int rank) {
    const struct rank_log *log = &start->logs[rank];
    struct span **sends = list_zeroed(log->step_count, sizeof(struct span *));
    size_t count = 0;
    for (size_t i = 0; i < log->step_count; i++)
        if (log->steps[i].kind == SPAN_SEND) sends[count++] = &log->steps[i];
    qsort(sends, count, sizeof(struct span *), by_address);

    for (int peer = 0; peer < start->ranks; peer++)
        for (size_t i = 0; i < start->logs[peer].step_count; i++) {
            struct span *receive = &start->logs[peer].steps[i];
            if (receive->kind != SPAN_RECEIVE || receive->peer != rank) continue;
            const struct span wanted = {.peer = peer, .tag = receive->tag}, *key = &wanted;
            struct span **send = bsearch(&key, sends, count, sizeof(struct span *), by_address);
            if (send) pair_with(receive, *send);
        }
    free(sends);
}

static void lay_out(struct timeline *timeline, struct span *spans, size_t count, int64_t origin) {
    for (struct span *span = spans; span < spans + count; span++) {
        span->submitted -= origin;
        span->start -= origin;
        span->end -= origin;
        if (span->kind == SPAN_COPY || span->sender)
            span->lane = timeline_lane(timeline, span->from, span->to, -1);
        else if (span->kind != SPAN_COMPUTE && span->kind != SPAN_HOST_COPY)
            continue;
        struct lane *lane = &timeline->lanes[span->lane];
        *APPEND(lane->spans, lane->count) = span;
    }
}

static int by_start(const void *a, const void *b) {
    const struct span *x = *(struct span *const *)a, *y = *(struct span *const *)b;
    return (x->start > y->start) - (x->start < y->start);
}

static void assign_rows(struct lane *lane) {
    if (!lane->count) return;
    qsort(lane->spans, lane->count, sizeof(struct span *), by_start);
    int64_t *ends = list_zeroed(lane->count, sizeof *ends);
    for (size_t i = 0; i < lane->count; i++) {
        struct span *span = lane->spans[i];
        /* A worker's tasks overlap only where a GPU's clock was set back between them. */
        if (!lane_is_link(lane) && i && span->start < ends[0]) {
            span->end += ends[0] - span->start;
            span->start = ends[0];
        }
        while (span->row < lane->rows && ends[span->row] > span->start) span->row++;
        if (span->row == lane->rows) lane->rows++;
        ends[span->row] = span->end;
    }
    free(ends);
}

void timeline_join(struct timeline *timeline) {
    int64_t origin = INT64_MAX;
    for (size_t i = 0; i < timeline->start_count; i++)
        if (timeline->starts[i].to && timeline->starts[i].from < origin)
            origin = timeline->starts[i].from;

    for (size_t i = 0; i < timeline->start_count; i++) {
        struct start *start = &timeline->starts[i];
        if (!start->to) continue;
        start->from -= origin;
        start->to -= origin;
        for (int rank = 0; rank < start->ranks; rank++) pair_messages_from(start, rank);
        for (const struct rank_log *log = start->logs; log < start->logs + start->ranks; log++) {
            lay_out(timeline, log->steps, log->step_count, origin);
            lay_out(timeline, log->copies, log->copy_count, origin);
        }
    }
    for (size_t i = 0; i < timeline->lane_count; i++) assign_rows(&timeline->lanes[i]);
}
