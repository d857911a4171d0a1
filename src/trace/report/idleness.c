/* How much the workers were used, and why not more. One sweep over the time line gives each moment
 * of an idle worker to the first reason that holds. */
#include "trace/report/timeline.h"

#include <stdio.h>
#include <stdlib.h>

const char *const time_use_names[TIME_USES] = {"tasks", "dependencies", "transfers", "messages",
                                               "submission"};

/* What is under way: on one device, or anywhere. */
enum { WORKERS, COPIES, MESSAGES, UNSTARTED, STARTS, COUNTS };

struct edge {
    int64_t time;
    int device; /* -1: the run as a whole */
    int count, change;
};

struct edges {
    struct edge *at;
    size_t count;
};

struct state {
    int counts[COUNTS];
    double times[TIME_USES];
};

static void add(struct edges *edges, int64_t from, int64_t to, int device, int count, int change) {
    if (from >= to) return;
    *APPEND(edges->at, edges->count) = (struct edge){from, device, count, change};
    *APPEND(edges->at, edges->count) = (struct edge){to, device, count, -change};
}

static void add_lane(struct edges *edges, const struct lane *lane) {
    for (size_t i = 0; i < lane->count; i++) {
        const struct span *span = lane->spans[i];
        if (lane_is_link(lane)) {
            const int count = span->sender ? MESSAGES : COPIES;
            add(edges, span->start, span->end, lane->from, count, 1);
            add(edges, span->start, span->end, lane->to, count, 1);
            if (span->sender) add(edges, span->start, span->end, -1, MESSAGES, 1);
            continue;
        }
        const int count = span->kind == SPAN_COMPUTE ? WORKERS : COPIES;
        add(edges, span->start, span->end, lane->from, count,
            span->threads > 1 ? span->threads : 1);
        add(edges, span->start, span->end, -1, WORKERS, 1);
        add(edges, span->submitted, span->start, -1, UNSTARTED, 1);
    }
}

static int by_moment(const void *a, const void *b) {
    const struct edge *x = a, *y = b;
    return (x->time > y->time) - (x->time < y->time);
}

/* Tasks that wait while none runs are still on their way from the program to a worker. */
static int reason_for(const struct state *device, const struct state *run) {
    if (device->counts[MESSAGES]) return FOR_MESSAGES;
    if (device->counts[COPIES]) return FOR_TRANSFERS;
    if (run->counts[UNSTARTED] && run->counts[WORKERS]) return FOR_DEPENDENCIES;
    return run->counts[MESSAGES] ? FOR_MESSAGES : FOR_SUBMISSION;
}

static void pass_time(const struct timeline *timeline, struct state *states, double time) {
    const struct state *run = &states[timeline->device_count];
    for (size_t i = 0; i < timeline->device_count && run->counts[STARTS]; i++) {
        const int workers = timeline->devices[i].workers, wanted = states[i].counts[WORKERS];
        const int busy = wanted < workers ? wanted : workers;
        states[i].times[IN_TASKS] += time * busy;
        states[i].times[reason_for(&states[i], run)] += time * (workers - busy);
    }
}

static void give_verdict(struct timeline *timeline) {
    static const char *const reasons[TIME_USES] = {
        [FOR_DEPENDENCIES] = "the tasks that were left waited for others",
        [FOR_TRANSFERS] = "data was copied to or from their device",
        [FOR_MESSAGES] = "messages travelled between ranks",
        [FOR_SUBMISSION] = "they waited for the program to submit tasks"};
    const double *shares = timeline->shares, busy_enough = 0.8;
    int worst = FOR_DEPENDENCIES;
    for (int use = worst; use < TIME_USES; use++)
        if (shares[use] > shares[worst]) worst = use;
    if (shares[IN_TASKS] >= busy_enough)
        snprintf(timeline->verdict, sizeof timeline->verdict,
                 "Little held the run back: the workers ran tasks for %.0f%% of their time.",
                 100 * shares[IN_TASKS]);
    else if (shares[worst] > 0)
        snprintf(
            timeline->verdict, sizeof timeline->verdict,
            "The run was held back by %s: for %.0f%% of their time, workers were idle while %s.",
            time_use_names[worst], 100 * shares[worst], reasons[worst]);
}

/* A device counts by the time that it computes, so that idle CPUs do not speak for a GPU's run. */
static void add_up(struct timeline *timeline, const struct state *states) {
    double total = 0;
    for (size_t i = 0; i < timeline->device_count; i++) {
        struct processor *device = &timeline->devices[i];
        device->busy = (int64_t)states[i].times[IN_TASKS];
        for (int use = 0; use < TIME_USES; use++) {
            const double part = (double)device->computing * states[i].times[use] / device->workers;
            timeline->shares[use] += part;
            total += part;
        }
    }
    for (int use = 0; use < TIME_USES && total > 0; use++) timeline->shares[use] /= total;
}

void timeline_explain_idleness(struct timeline *timeline) {
    struct edges edges = {0};
    for (size_t i = 0; i < timeline->start_count; i++)
        add(&edges, timeline->starts[i].from, timeline->starts[i].to, -1, STARTS, 1);
    for (size_t i = 0; i < timeline->lane_count; i++) add_lane(&edges, &timeline->lanes[i]);
    if (edges.count) qsort(edges.at, edges.count, sizeof *edges.at, by_moment);

    struct state *states = list_zeroed(timeline->device_count + 1, sizeof *states);
    for (size_t i = 0; i < edges.count; i++) {
        const struct edge edge = edges.at[i];
        if (i) pass_time(timeline, states, (double)(edge.time - edges.at[i - 1].time));
        states[edge.device < 0 ? timeline->device_count : (size_t)edge.device].counts[edge.count] +=
            edge.change;
    }
    add_up(timeline, states);
    give_verdict(timeline);
    free(states);
    free(edges.at);
}
