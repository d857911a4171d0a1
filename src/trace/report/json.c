/* The two outputs that are JSON: the page's data, and the Trace Event Format that Perfetto opens.
 */
#include "trace/report/report.h"
#include "trace/report/timeline.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

static bool is_in_page; /* where a '<' could end the script */

/* Perfetto shows an escape by number as it is written, so there are as few as can be. A backslash
 * needs one, since Perfetto opens no file in which a string ends in two. */
static void put_string(FILE *file, const char *text) {
    putc_unlocked('"', file);
    for (; *text; text++)
        if ((unsigned char)*text < ' ' || *text == '\\' || (*text == '<' && is_in_page))
            fprintf(file, "\\u%04x", (unsigned)*text);
        else if (*text == '"')
            fputs("\\\"", file);
        else
            putc_unlocked(*text, file);
    putc_unlocked('"', file);
}

/* Copies the pattern, with ' as ". Each of these takes a value: $ a string, # an int64_t, % an int,
 * ? a truth, and ~ an int64_t of nanoseconds, which is written as microseconds. */
static void put(FILE *file, const char *pattern, ...) {
    va_list values;
    va_start(values, pattern);
    for (; *pattern; pattern++) switch (*pattern) {
        case '$': put_string(file, va_arg(values, const char *)); break;
        case '#': fprintf(file, "%" PRId64, va_arg(values, int64_t)); break;
        case '%': fprintf(file, "%d", va_arg(values, int)); break;
        case '?': fputs(va_arg(values, int) ? "true" : "false", file); break;
        case '~': fprintf(file, "%.3f", (double)va_arg(values, int64_t) / 1e3); break;
        default: putc_unlocked(*pattern == '\'' ? '"' : *pattern, file);
        }
    va_end(values);
}

static void separate(FILE *file, size_t index) {
    if (index) put(file, ",\n");
}

static const char *text_of(const struct timeline *timeline, int text) {
    return timeline->texts[text].chars;
}

static void put_totals(FILE *file, const struct timeline *timeline, const char *key,
                       const struct totals *totals) {
    put(file, ",\n$:[", key);
    for (size_t i = 0; i < totals->count; i++) {
        const struct total *total = &totals->at[i];
        separate(file, i);
        put(file, "{'name':$,'count':#,'us':~", text_of(timeline, total->text), total->count,
            total->time);
        if (total->device >= 0) put(file, ",'device':$", timeline->devices[total->device].name);
        put(file, "}");
    }
    put(file, "]");
}

static void put_devices(FILE *file, const struct timeline *timeline) {
    put(file, ",\n'devices':[");
    for (size_t i = 0; i < timeline->device_count; i++) {
        const struct processor *device = &timeline->devices[i];
        separate(file, i);
        put(file,
            "{'name':$,'model':$,'is_gpu':?,'workers':%,'tasks':#,'computing_us':~,"
            "'moving_us':~,'idle_us':~,'busy_us':~}",
            device->name, text_of(timeline, device->model), device->is_gpu, device->workers,
            device->tasks, device->computing, device->moving, processor_idle(device), device->busy);
    }
    put(file, "],\n'links':[");
    for (size_t i = 0, written = 0; i < timeline->lane_count; i++) {
        const struct lane *link = &timeline->lanes[i];
        if (!lane_is_link(link)) continue;
        separate(file, written++);
        put(file, "{'name':$,'from':$,'to':$,'count':#,'bytes':#,'us':~,'hidden_us':~}", link->name,
            timeline->devices[link->from].name, timeline->devices[link->to].name,
            (int64_t)link->count, link->bytes, link->busy, link->hidden);
    }
    put(file, "]");
}

static void put_figures(FILE *file, const struct timeline *timeline) {
    put(file,
        "{'elapsed_us':~,'tasks':#,'bytes':#,'transfer_us':~,'hidden_us':~,'path_us':~,"
        "'path_steps':#,\n'starts':[",
        timeline->elapsed, timeline->tasks, timeline->bytes, timeline->moving, timeline->hidden,
        timeline->path_time, timeline->path_steps);
    for (size_t i = 0; i < timeline->start_count; i++) {
        const struct start *start = &timeline->starts[i];
        separate(file, i);
        put(file, "{'number':%,'program':$,'ranks':%,'from_us':~,'to_us':~}", start->number,
            text_of(timeline, start->program), start->ranks, start->from, start->to);
    }
    put(file, "],\n'notes':[");
    for (size_t i = 0; i < timeline->note_count; i++) put(file, i ? ",$" : "$", timeline->notes[i]);
    put(file, "],\n'verdict':$,'shares':", timeline->verdict);
    for (int use = 0; use < TIME_USES; use++)
        put(file, use ? ",$:%e-4" : "{$:%e-4", time_use_names[use],
            (int)(1e4 * timeline->shares[use]));
    put(file, "}");
    put_devices(file, timeline);
    put_totals(file, timeline, "operations", &timeline->operations);
    put_totals(file, timeline, "labels", &timeline->labels);
    put_totals(file, timeline, "path", &timeline->path);
    put(file, "}");
}

/* ---- The page. Its script knows the order of a span's numbers. */

static void put_lane(FILE *file, const struct lane *lane) {
    put(file, "{'name':$,'from':%,'to':%,'spans':[", lane->name, lane->from, lane->to);
    for (size_t i = 0; i < lane->count; i++) {
        const struct span *span = lane->spans[i];
        put(file, i ? ",#" : "#", span->start - (i ? lane->spans[i - 1]->start : 0));
        put(file, ",#,%,%,#,%", span_time(span), span->name, span->label,
            lane_is_link(lane) ? span->bytes : (int64_t)span->threads, (int)span->is_critical);
    }
    put(file, "]}");
}

void report_page(FILE *file, const struct timeline *timeline) {
    fputs((const char *)report_page_text, file);
    is_in_page = true;
    put(file, "<script id='data' type='application/json'>{'figures':");
    put_figures(file, timeline);
    put(file, ",\n'texts':[");
    for (size_t i = 0; i < timeline->text_count; i++)
        put(file, i ? ",[$,%]" : "[$,%]", timeline->texts[i].chars, timeline->texts[i].parent);
    put(file, "],\n'lanes':[");
    for (size_t i = 0; i < timeline->lane_count; i++) {
        separate(file, i);
        put_lane(file, &timeline->lanes[i]);
    }
    put(file, "]}</script>\n");
    is_in_page = false;
}

/* ---- Perfetto. A rank is a process there, and each row of a lane a thread. */

static int process_of(const struct timeline *timeline, int device) {
    int first = 0;
    while (strcmp(timeline->devices[first].process, timeline->devices[device].process) != 0)
        first++;
    return first + 1;
}

static const char *const categories[] = {[SPAN_COMPUTE] = "task",
                                         [SPAN_HOST_COPY] = "copying task",
                                         [SPAN_RECEIVE] = "message",
                                         [SPAN_COPY] = "copy"};

static void put_slices(FILE *file, const struct timeline *timeline, const struct lane *lane,
                       int process, int thread) {
    for (size_t i = 0; i < lane->count; i++) {
        const struct span *span = lane->spans[i];
        put(file, ",\n{'ph':'X','pid':%,'tid':%,'ts':~,'dur':~,'cat':$,'name':$,'args':{", process,
            thread + span->row, span->start, span_time(span), categories[span->kind],
            text_of(timeline, span->name));
        if (span->label) put(file, "'label':$,", text_of(timeline, span->label));
        if (span->is_critical) put(file, "'critical':true,");
        if (lane_is_link(lane))
            put(file, "'bytes':#}}", span->bytes);
        else
            put(file, "'threads':%}}", span->threads);
    }
}

void report_json(FILE *file, const struct timeline *timeline) {
    put(file, "{'traceEvents':[");
    for (size_t i = 0, written = 0; i < timeline->device_count; i++) {
        if (process_of(timeline, (int)i) != (int)i + 1) continue;
        separate(file, written++);
        put(file, "{'ph':'M','pid':%,'name':'process_name','args':{'name':$}}", (int)i + 1,
            timeline->devices[i].process);
    }
    int thread = (int)timeline->device_count + 1;
    for (size_t i = 0; i < timeline->lane_count; i++) {
        const struct lane *lane = &timeline->lanes[i];
        const int process = process_of(timeline, lane->from);
        for (int row = 0; row < lane->rows; row++)
            put(file, ",\n{'ph':'M','pid':%,'tid':%,'name':'thread_name','args':{'name':$}}",
                process, thread + row, lane->name);
        put_slices(file, timeline, lane, process, thread);
        thread += lane->rows;
    }
    put(file, "],\n'otherData':");
    put_figures(file, timeline);
    put(file, "}\n");
}
