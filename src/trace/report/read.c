/* Reads the logs of every start. A log may stop anywhere, since a program may crash. */
#include "trace/report/child.h"
#include "trace/report/folder.h"
#include "trace/report/timeline.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_RANKS = 1 << 16, MOST_SLOTS = 256, MOST_WORKERS = 1 << 12, LONGEST_TEXT = 2048 };

/* The numbers of one log, as the time line's indices. A device and a lane are stored plus 1. */
struct reader {
    struct timeline *timeline;
    struct start *start;
    struct rank_log *log;
    int rank, *texts;
    size_t text_count, length;
    char text[LONGEST_TEXT + EVENT_TEXT_BYTES];
    int devices[MOST_SLOTS], workers[MOST_SLOTS], lanes[MOST_WORKERS], of_kind[2];
};

static bool within(int64_t value, size_t count) { return value >= 0 && (size_t)value < count; }

static __attribute__((format(printf, 2, 3))) void add_note(struct timeline *timeline,
                                                           const char *format, ...) {
    va_list values;
    va_start(values, format);
    if (vasprintf(APPEND(timeline->notes, timeline->note_count), format, values) < 0)
        child_fail(ENOMEM);
    va_end(values);
}

/* ---- Each of these returns whether the event makes sense. */

static bool take_text(struct reader *in, const struct event *event) {
    if (in->length > LONGEST_TEXT || !within(event->subject, in->text_count)) return false;
    memcpy(in->text + in->length, event->text, EVENT_TEXT_BYTES);
    in->length += EVENT_TEXT_BYTES;
    if (!memchr(event->text, '\0', EVENT_TEXT_BYTES)) return true;
    char clean[LONGEST_TEXT];
    text_clean(clean, sizeof clean, in->text);
    const int text = timeline_text(in->timeline, clean, in->texts[event->subject]);
    if (in->text_count == 1) in->start->program = text;
    *APPEND(in->texts, in->text_count) = text;
    in->length = 0;
    return true;
}

/* A device of a later start is the same one if it has the same name. */
static int find_device(struct reader *in, bool is_gpu, int model) {
    struct timeline *timeline = in->timeline;
    struct processor wanted = {.model = model, .is_gpu = is_gpu};
    char job[18] = "", rank[18] = "";
    if (timeline->jobs > 1) snprintf(job, sizeof job, "job %d ", in->start->job + 1);
    if (in->start->ranks > 1) snprintf(rank, sizeof rank, "rank %d ", in->rank);
    snprintf(wanted.process, sizeof wanted.process, "%srank %d", job, in->rank);
    snprintf(wanted.name, sizeof wanted.name, "%s%s%s %d", job, rank, is_gpu ? "GPU" : "CPU",
             in->of_kind[is_gpu]++);

    size_t index = 0;
    while (index < timeline->device_count &&
           strcmp(timeline->devices[index].name, wanted.name) != 0)
        index++;
    if (index == timeline->device_count)
        *APPEND(timeline->devices, timeline->device_count) = wanted;
    timeline->devices[index].elapsed += in->start->to - in->start->from;
    return (int)index;
}

static bool take_worker(struct reader *in, const struct event *event) {
    const int slot = event->worker.device;
    if (!within(event->subject, MOST_WORKERS) || !within(slot, MOST_SLOTS) ||
        !within(event->worker.model, in->text_count))
        return false;
    if (!in->devices[slot])
        in->devices[slot] =
            1 + find_device(in, event->worker.is_gpu, in->texts[event->worker.model]);
    const int device = in->devices[slot] - 1, worker = in->workers[slot]++;
    in->lanes[event->subject] = 1 + timeline_lane(in->timeline, device, device, worker);
    if (worker == in->timeline->devices[device].workers) in->timeline->devices[device].workers++;
    return true;
}

static bool take_submit(struct reader *in, const struct event *event) {
    if (event->submit.time < 0 || !within(event->submit.name, in->text_count) ||
        !within(event->submit.label, in->text_count))
        return false;
    *APPEND(in->log->steps, in->log->step_count) =
        (struct span){.name = in->texts[event->submit.name],
                      .label = in->texts[event->submit.label],
                      .peer = event->submit.peer,
                      .tag = event->submit.tag,
                      .submitted = event->submit.time,
                      .start = event->submit.time,
                      .end = event->submit.time,
                      .first_use = in->log->use_count};
    return true;
}

static bool take_use(struct rank_log *log, const struct event *event) {
    if (!log->step_count || !within(event->use.tile, (size_t)log->tile_count + 2)) return false;
    if (event->use.tile > log->tile_count) log->tile_count++;
    *APPEND(log->uses, log->use_count) = (struct use){event->use.tile, event->use.writes};
    log->steps[log->step_count - 1].use_count++;
    return true;
}

static bool is_device(const struct reader *in, int slot) {
    return within(slot, MOST_SLOTS) && in->devices[slot];
}

static bool take_span(struct reader *in, const struct event *event) {
    struct rank_log *log = in->log;
    const int kind = event->span.kind, worker = event->span.worker;
    if (kind <= SPAN_UNFINISHED || kind > SPAN_COPY || event->span.start < 0 ||
        event->span.end < event->span.start || !within(event->subject, log->step_count + 1) ||
        (!event->subject && kind != SPAN_COPY) || !is_device(in, event->span.from) ||
        !is_device(in, event->span.to) || !within(event->span.tile, (size_t)log->tile_count + 1) ||
        !within(worker, MOST_WORKERS) || (kind < SPAN_SEND && !in->lanes[worker]))
        return false;

    struct span *span = event->subject ? &log->steps[event->subject - 1] : NULL;
    if (kind == SPAN_COPY) {
        const struct span *maker = span;
        span = APPEND(log->copies, log->copy_count);
        span->name = maker ? maker->name : TEXT_COPY;
        span->label = maker ? maker->label : TEXT_NONE;
        span->maker = event->subject;
    }
    span->kind = (enum span_kind)kind;
    span->from = in->devices[event->span.from] - 1;
    span->to = in->devices[event->span.to] - 1;
    span->lane = in->lanes[worker] - 1;
    span->threads = event->span.threads;
    span->tile = event->span.tile;
    span->start = event->span.start;
    span->end = event->span.end;
    span->bytes = event->span.bytes;
    return true;
}

static bool take_event(struct reader *in, const struct event *event) {
    switch (event->kind) {
    case EVENT_TEXT: return take_text(in, event);
    case EVENT_WORKER: return take_worker(in, event);
    case EVENT_SUBMIT: return take_submit(in, event);
    case EVENT_USE: return take_use(in->log, event);
    case EVENT_SPAN: return take_span(in, event);
    default: return false;
    }
}

/* ---- Files */

/* Leaves it after its first event. NULL if it is no log of this version. */
static FILE *open_log(struct event *first, int start, int rank) {
    char path[64];
    snprintf(path, sizeof path, FOLDER_START "%d/" FOLDER_EVENTS "%d", start, rank);
    FILE *file = fopen(path, "rb");
    if (!file) return NULL;
    if (fread(first, sizeof *first, 1, file) && first->kind == EVENT_BEGIN &&
        first->begin.version == EVENT_VERSION && first->begin.ranks > rank &&
        first->begin.ranks <= MOST_RANKS)
        return file;
    fclose(file);
    return NULL;
}

static void survey_log(struct start *start, int rank) {
    struct event event;
    FILE *file = open_log(&event, start->number, rank);
    if (!file) return;
    if (!rank) start->ranks = event.begin.ranks;
    while (fread(&event, sizeof event, 1, file)) {
        if (event.kind != EVENT_SUBMIT && event.kind != EVENT_SPAN) continue;
        const int64_t from = event.kind == EVENT_SPAN ? event.span.start : event.submit.time;
        const int64_t to = event.kind == EVENT_SPAN ? event.span.end : from;
        if (from < 0 || to < from) break;
        if (!start->to || from < start->from) start->from = from;
        if (to > start->to) start->to = to;
    }
    fclose(file);
}

/* Returns whether the log is whole. */
static bool read_log(struct timeline *timeline, struct start *start, int rank) {
    struct event event;
    FILE *file = open_log(&event, start->number, rank);
    if (!file) return false;
    struct rank_log *log = &start->logs[rank];
    struct reader in = {.timeline = timeline, .start = start, .log = log, .rank = rank};
    *APPEND(in.texts, in.text_count) = 0;
    while (fread(&event, sizeof event, 1, file) && take_event(&in, &event)) continue;
    fclose(file);
    free(in.texts);
    for (struct span *copy = log->copies; copy < log->copies + log->copy_count; copy++)
        copy->interrupts = copy->maker && log->steps[copy->maker - 1].kind == SPAN_COMPUTE;
    return event.kind == EVENT_END;
}

static void note_what_is_missing(struct timeline *timeline, const struct start *start) {
    char path[64], why[256] = "";
    snprintf(path, sizeof path, FOLDER_START "%d/" FOLDER_STARPU_LOG, start->number);
    FILE *log = fopen(path, "r");
    for (char line[sizeof why]; log && fgets(line, sizeof line, log);)
        text_plain(why, sizeof why, strtok(line, "\n") ? line : "", "", ' ');
    if (log) fclose(log);

    if (!start->is_whole)
        add_note(timeline,
                 "Start %d is incomplete: the program ended without pld_shutdown, or the disk "
                 "was full.",
                 start->number);
    else if (log)
        add_note(timeline, "Start %d has no Paje trace or task graph: %s (%s).", start->number, why,
                 path);
}

static int by_time(const void *a, const void *b) {
    const struct start *x = a, *y = b;
    return x->from != y->from ? (x->from > y->from) - (x->from < y->from) : x->number - y->number;
}

static void assign_jobs(struct timeline *timeline) {
    int64_t *ends = list_zeroed(timeline->start_count, sizeof *ends);
    for (size_t i = 0; i < timeline->start_count; i++) {
        struct start *start = &timeline->starts[i];
        while (ends[start->job] > start->from) start->job++;
        ends[start->job] = start->to;
        if (start->job == timeline->jobs) timeline->jobs++;
    }
    free(ends);
}

void timeline_read(struct timeline *timeline) {
    DIR *list = opendir(".");
    if (!list) child_fail(errno);
    for (const struct dirent *entry; (entry = readdir(list));) {
        if (fnmatch(FOLDER_STARTS, entry->d_name, 0)) continue;
        char *end;
        struct start start = {.number =
                                  (int)strtol(entry->d_name + strlen(FOLDER_START), &end, 10)};
        for (int rank = 0; !*end && (!rank || rank < start.ranks); rank++) survey_log(&start, rank);
        if (start.ranks) *APPEND(timeline->starts, timeline->start_count) = start;
    }
    closedir(list);
    if (!timeline->start_count) return;
    qsort(timeline->starts, timeline->start_count, sizeof *timeline->starts, by_time);
    assign_jobs(timeline);

    timeline_text(timeline, "copy", 0);
    for (size_t i = 0; i < timeline->start_count; i++) {
        struct start *start = &timeline->starts[i];
        start->logs = list_zeroed((size_t)start->ranks, sizeof *start->logs);
        start->is_whole = true;
        for (int rank = 0; rank < start->ranks; rank++)
            start->is_whole &= read_log(timeline, start, rank);
        note_what_is_missing(timeline, start);
    }
}
