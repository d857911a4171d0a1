#include "trace/record/trace.h"

#include "net/ranks.h"
#include "trace/record/labels.h"
#include "trace/record/log.h"
#include "trace/record/stopwatch.h"
#include "trace/report/text.h"

#include <errno.h>
#include <pthread.h>
#include <starpu.h>
#include <stdatomic.h>
#include <stdio.h>

/* StarPU's conversion searches a list of all names for each task. StarVZ has 500 bytes for a line,
 * of which StarPU's own fields take up to 300. */
enum { MOST_STARPU_NAMES = 1000, STARPU_LABEL_BYTES = 96, STARPU_NAME_BYTES = 192 };

static atomic_bool is_on;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* for the log, and these three */
static struct texts texts, starpu_names;
static int32_t steps, tiles;

static _Thread_local struct stopwatch run_watch, copy_watch;
static _Thread_local int32_t moving_tile;

/* ---- Inside the lock */

static int32_t number_text(const char *chars, int32_t parent) {
    const struct text *text = texts_find(&texts, chars);
    if (text) return text->number;
    text = texts_add(&texts, chars);
    if (!text) log_fail(ENOMEM);
    const size_t bytes = strlen(chars) + 1;
    for (size_t at = 0; at < bytes; at += EVENT_TEXT_BYTES) {
        struct event event = {.kind = EVENT_TEXT, .subject = parent};
        memcpy(event.text, chars + at, (size_t)least_of(EVENT_TEXT_BYTES, (int64_t)(bytes - at)));
        log_write(&event);
    }
    return text ? text->number : 0;
}

static int32_t number_label(const struct labels *labels) {
    const struct text *known = labels->named ? texts_find(&texts, labels->path) : NULL;
    int32_t number = known ? known->number : 0;
    for (size_t level = 1; !known && level <= labels->named; level++) {
        char path[LABEL_PATH_BYTES];
        *(char *)mempcpy(path, labels->path, labels->ends[level]) = '\0';
        number = number_text(path, number);
    }
    return number;
}

/* StarPU writes a name into Paje and dot files as it is, with no quotes or escapes. ViTE also trips
 * on %, and StarVZ on commas and arrows. */
static const char *starpu_name(const char *call, const char *name, const char *label) {
    static const char unwanted[] = " \"'\\#%,>";
    char plain[STARPU_NAME_BYTES];
    size_t length = text_plain(plain, STARPU_LABEL_BYTES, label, unwanted, '_');
    if (length) plain[length++] = ':';
    text_plain(plain + length, sizeof plain - length, name, unwanted, '_');
    const struct text *text = texts_find(&starpu_names, plain);
    if (!text && starpu_names.count < MOST_STARPU_NAMES) text = texts_add(&starpu_names, plain);
    return text ? text->chars : call;
}

static void log_use(int32_t *tile, bool writes) {
    if (!*tile) *tile = ++tiles;
    log_write(&(struct event){.kind = EVENT_USE, .use = {*tile, writes}});
}

static int32_t log_step(const char *name, int32_t label, int64_t time, int peer, int64_t tag) {
    if (steps == INT32_MAX || tiles > INT32_MAX / 2) log_fail(EFBIG), steps = tiles = 0;
    const int32_t text = number_text(name, 0);
    log_write(&(struct event){.kind = EVENT_SUBMIT, .submit = {text, label, peer, tag, time}});
    return ++steps;
}

/* ---- Tasks and copies */

bool trace_is_on(void) { return is_on; }

void trace_names_add(struct trace_names *names, const char *call, const char *function) {
    char clean[LABEL_BYTES], name[LABEL_BYTES + 64], known[sizeof names->text + 2];
    if (function) text_clean(clean, sizeof clean, function);
    snprintf(name, sizeof name, "+%s%s%s%s+", call, function ? "(" : "", function ? clean : "",
             function ? ")" : "");
    snprintf(known, sizeof known, "+%s+", names->text);
    const size_t at = strlen(names->text), length = strlen(name) - 1;
    if (strstr(known, name) || strstr(known, "+...+")) return;
    const bool fits = at + length + sizeof "+..." <= sizeof names->text;
    name[length] = '\0';
    stpcpy(names->text + at, !fits ? "+..." : at ? name : name + 1);
}

struct trace_note trace_note(const char *call, const char *function) {
    const struct labels *labels = labels_of_thread();
    struct trace_names names = {0};
    trace_names_add(&names, call, function);
    pthread_mutex_lock(&lock);
    const int32_t label = number_label(labels);
    const struct text *path = label ? texts_find(&texts, labels->path) : NULL;
    const struct trace_note note = {label, log_now(), path ? path->chars : "",
                                    starpu_name(call, names.text, labels->path)};
    pthread_mutex_unlock(&lock);
    return note;
}

int32_t trace_step(const struct trace_note *note, const struct trace_names *names) {
    pthread_mutex_lock(&lock);
    const int32_t step = log_step(names->text, note->label, note->time, 0, 0);
    pthread_mutex_unlock(&lock);
    return step;
}

void trace_use(int32_t *tile, bool writes) {
    pthread_mutex_lock(&lock);
    log_use(tile, writes);
    pthread_mutex_unlock(&lock);
}

const char *trace_task_name(const struct trace_note *note, const struct trace_names *names,
                            const char *fallback) {
    pthread_mutex_lock(&lock);
    const char *name = starpu_name(fallback, names->text, note->path);
    pthread_mutex_unlock(&lock);
    return name;
}

static struct event span_between(const struct device *from, const struct device *to, int32_t step) {
    return (struct event){.kind = EVENT_SPAN,
                          .subject = step,
                          .span = {.from = (int16_t)from->slot, .to = (int16_t)to->slot}};
}

static void finish(struct stopwatch *watch, enum span_kind kind) {
    watch->event.span.kind = (int16_t)kind;
    stopwatch_stop(watch);
    pthread_mutex_lock(&lock);
    stopwatch_log(watch);
    pthread_mutex_unlock(&lock);
    *watch = (struct stopwatch){0};
}

void trace_run_begin(int32_t step, const struct device *device, void *stream) {
    if (!is_on) return;
    run_watch = (struct stopwatch){.event = span_between(device, device, step),
                                   .gpu = stream ? device : NULL,
                                   .stream = stream};
    run_watch.event.span.worker = (int16_t)starpu_worker_get_id();
    moving_tile = 0;
    stopwatch_start(&run_watch);
}

void trace_run_end(const struct kernel *kernel, int threads) {
    if (!is_on) return;
    run_watch.event.span.threads = threads;
    finish(&run_watch, !kernel ? SPAN_EMPTY : kernel->is_transfer ? SPAN_HOST_COPY : SPAN_COMPUTE);
}

void trace_moving(int32_t tile) {
    if (is_on) moving_tile = tile;
}

static void copy_begins(const struct transfer *transfer, void *stream) {
    const struct device *from = transfer->from_device, *to = transfer->to_device;
    if (!is_on || from == to) return;
    copy_watch = (struct stopwatch){.event = span_between(from, to, run_watch.event.subject),
                                    .gpu = to->info.is_gpu     ? to
                                           : from->info.is_gpu ? from
                                                               : NULL,
                                    .stream = stream};
    copy_watch.event.span.bytes = transfer->width * transfer->lines;
    copy_watch.event.span.tile = moving_tile;
    moving_tile = 0;
    stopwatch_start(&copy_watch);
}

static void copy_ends(bool succeeded) {
    if (is_on && copy_watch.event.kind)
        finish(&copy_watch, succeeded ? SPAN_COPY : SPAN_UNFINISHED);
}

/* ---- Messages */

struct trace_message trace_message(const char *call, int32_t *tile, int peer, int64_t tag,
                                   bool is_receive) {
    if (!is_on) return (struct trace_message){0};
    pthread_mutex_lock(&lock);
    const int32_t step = log_step(call, number_label(labels_of_thread()), log_now(), peer, tag);
    log_use(tile, is_receive);
    pthread_mutex_unlock(&lock);
    return (struct trace_message){step, is_receive, 0};
}

void trace_message_begin(struct trace_message *message) {
    if (message->step) message->start = log_now();
}

void trace_message_end(const struct trace_message *message, int64_t bytes) {
    if (!message->start) return;
    struct stopwatch watch = {
        .event = span_between(device_main_host(), device_main_host(), message->step)};
    watch.event.span.start = message->start;
    watch.event.span.bytes = bytes;
    finish(&watch, message->is_receive ? SPAN_RECEIVE : SPAN_SEND);
}

/* ---- Life */

void trace_start(void) {
    static const struct transfer_observer observer = {copy_begins, copy_ends};
    transfers_observe(&observer);
    steps = tiles = 0;
    log_write(
        &(struct event){.kind = EVENT_BEGIN, .begin = {EVENT_VERSION, ranks_own(), ranks_count()}});
    char name[LABEL_BYTES];
    text_clean(name, sizeof name, program_invocation_short_name);
    number_text(name, 0);
    for (int id = 0; id < (int)starpu_worker_get_count(); id++) {
        const struct device *device = device_of_node(starpu_worker_get_memory_node((unsigned)id));
        if (!device) continue;
        const int32_t model = number_text(device->info.name, 0);
        log_write(&(struct event){.kind = EVENT_WORKER,
                                  .subject = id,
                                  .worker = {device->slot, device->info.is_gpu, model}});
    }
    is_on = true;
}

void trace_stop(void) {
    if (!is_on) return;
    pthread_mutex_lock(&lock);
    is_on = false;
    stopwatches_finish();
    log_write(&(struct event){.kind = EVENT_END});
    pthread_mutex_unlock(&lock);
}

void trace_free(void) {
    transfers_observe(NULL);
    texts_clear(&texts);
    texts_clear(&starpu_names);
}
