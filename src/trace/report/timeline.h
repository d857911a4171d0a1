/* A trace in memory: all starts and ranks on one time line, and the figures drawn from it. It lives
 * in a child process (child.h), which fails if memory runs out, and never frees it. */
#ifndef TRACE_REPORT_TIMELINE_H
#define TRACE_REPORT_TIMELINE_H

#include "trace/report/event.h"
#include "trace/report/text.h"

#include <stdbool.h>

/* Adds a zeroed element to a list that began as NULL and 0, and gives its address. */
#define APPEND(list, count) \
    ((list) = list_grow(list, count, sizeof(__typeof__(*(list)))), &(list)[(count)++])
void *list_grow(void *list, size_t count, size_t size);
void *list_zeroed(size_t count, size_t size);

/* Times are nanoseconds from the first submission. Devices, texts and lanes are indices. */
struct span {
    enum span_kind kind;
    int name, label, threads;
    int from, to;  /* of a task, both its device */
    int lane, row; /* spans in one row of a lane do not overlap */
    int64_t submitted, start, end, bytes;

    int tile, maker; /* of a copy; the second is a step, from 1 */
    bool interrupts; /* a copy that a computing task made */
    int peer;        /* of a send or a receive */
    int64_t tag;
    struct span *sender; /* of a receive, which stands for the whole message */
    size_t first_use, use_count;

    bool is_chained, is_critical;
    int64_t chain;       /* the time of the longest chain that ends with it */
    struct span *before; /* in that chain */
};

struct use {
    int tile;
    bool writes;
};

struct rank_log {
    struct span *steps, *copies;
    struct use *uses;
    size_t step_count, copy_count, use_count;
    int tile_count;
};

struct start {
    int number, program, ranks;
    int job; /* starts that overlap in time have different ones */
    struct rank_log *logs;
    int64_t from, to; /* the first submission and the last end */
    bool is_whole;
};

struct processor {
    char name[56], process[40];
    int model, workers;
    bool is_gpu;
    int64_t tasks, elapsed, computing, moving; /* the last while it does not compute */
    int64_t busy;                              /* summed over its workers */
};

/* A worker, or the link from one device to another. */
struct lane {
    char name[128];
    int from, to, worker; /* -1 for a link */
    int rows;
    struct span **spans; /* in order of their start */
    size_t count;
    int64_t bytes, busy, hidden;
};

struct total {
    int text, device;
    int64_t count, time;
};

struct totals {
    struct total *at; /* longest first */
    size_t count;
};

struct name {
    const char *chars;
    int parent; /* the label around a label */
};

/* The first two texts: none, and the name of a copy that is made for no task. */
enum { TEXT_NONE, TEXT_COPY };

/* What a worker's time goes to: tasks, or else one of four reasons to have none. */
enum { IN_TASKS, FOR_DEPENDENCIES, FOR_TRANSFERS, FOR_MESSAGES, FOR_SUBMISSION, TIME_USES };

struct timeline {
    struct texts set;
    struct name *texts;
    struct start *starts;
    struct processor *devices;
    struct lane *lanes;
    char **notes;
    size_t text_count, start_count, device_count, lane_count, note_count;
    int jobs;

    int64_t elapsed, tasks, bytes, moving, hidden, path_time, path_steps;
    struct totals operations; /* by device */
    struct totals labels;     /* each with those inside it */
    struct totals path;

    double shares[TIME_USES]; /* of the workers' time, with each device weighed by its work */
    char verdict[200];        /* what held the run back, as a sentence */
};

static inline bool lane_is_link(const struct lane *lane) { return lane->worker < 0; }
static inline int64_t span_time(const struct span *span) { return span->end - span->start; }

static inline int64_t processor_idle(const struct processor *device) {
    const int64_t idle = device->elapsed - device->computing - device->moving;
    return idle > 0 ? idle : 0;
}

/* Busy workers over workers. */
static inline double processor_use(const struct processor *device) {
    return device->elapsed ? (double)device->busy / device->workers / (double)device->elapsed : 0;
}

extern const char *const time_use_names[TIME_USES];

int timeline_text(struct timeline *timeline, const char *chars, int parent);
int timeline_lane(struct timeline *timeline, int from, int to, int worker);

/* In this order. The first reads the current folder. */
void timeline_read(struct timeline *timeline);
void timeline_join(struct timeline *timeline);
void timeline_find_path(struct timeline *timeline);
void timeline_add_up(struct timeline *timeline);
void timeline_explain_idleness(struct timeline *timeline);

#endif
