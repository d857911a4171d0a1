/* The figures as text for a terminal. Names come last in a line, since their width is unknown. */
#include "trace/report/report.h"
#include "trace/report/timeline.h"

#include <inttypes.h>

enum { MOST_LINES = 12, NAME_BYTES = 100 };

struct words {
    char text[NAME_BYTES];
};

static struct words scaled(double value, double step, const char *const *units) {
    struct words words;
    const char *const *unit = units;
    for (; value >= 999.5 && unit[1]; unit++) value /= step;
    const int decimals = unit == units || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
    snprintf(words.text, sizeof words.text, "%.*f %s", decimals, value, *unit);
    return words;
}

static struct words duration(int64_t time) {
    return scaled((double)time, 1000, (const char *const[]){"ns", "us", "ms", "s", NULL});
}

static struct words amount(int64_t bytes) {
    return scaled((double)bytes, 1024,
                  (const char *const[]){"B", "KiB", "MiB", "GiB", "TiB", NULL});
}

static double percent(int64_t part, int64_t whole) {
    return whole ? 100.0 * (double)part / (double)whole : 0;
}

static struct words name_of(const struct timeline *timeline, int text) {
    struct words words;
    text_plain(words.text, sizeof words.text, timeline->texts[text].chars, "", ' ');
    return words;
}

static void put_totals(FILE *file, const struct timeline *timeline, const char *title,
                       const struct totals *totals) {
    if (totals->count) fprintf(file, "\n%10s %9s  %s\n", "time", "count", title);
    for (size_t i = 0; i < totals->count && i < MOST_LINES; i++) {
        const struct total *total = &totals->at[i];
        fprintf(file, "%10s %9" PRId64 "  %s", duration(total->time).text, total->count,
                name_of(timeline, total->text).text);
        if (total->device >= 0) fprintf(file, " on %s", timeline->devices[total->device].name);
        fputc('\n', file);
    }
    if (totals->count > MOST_LINES)
        fprintf(file, "%22sand %zu more\n", "", totals->count - MOST_LINES);
}

static void put_devices(FILE *file, const struct timeline *timeline) {
    fprintf(file, "\n%10s %9s %9s %9s %9s  device\n", "in use", "workers", "any task", "moving",
            "neither");
    for (size_t i = 0; i < timeline->device_count; i++) {
        const struct processor *device = &timeline->devices[i];
        fprintf(file, "%9.1f%% %9d %8.1f%% %8.1f%% %8.1f%%  %s (%s)\n", 100 * processor_use(device),
                device->workers, percent(device->computing, device->elapsed),
                percent(device->moving, device->elapsed),
                percent(processor_idle(device), device->elapsed), device->name,
                name_of(timeline, device->model).text);
    }
}

static void put_links(FILE *file, const struct timeline *timeline) {
    if (timeline->moving) fprintf(file, "\n%10s %9s %9s  link\n", "moved", "time", "hidden");
    for (size_t i = 0; i < timeline->lane_count; i++) {
        const struct lane *link = &timeline->lanes[i];
        if (lane_is_link(link))
            fprintf(file, "%10s %9s %8.1f%%  %s\n", amount(link->bytes).text,
                    duration(link->busy).text, percent(link->hidden, link->busy), link->name);
    }
}

void report_summary(FILE *file, const struct timeline *timeline) {
    fprintf(file, "%s: %" PRId64 " task%s in %s", name_of(timeline, timeline->starts->program).text,
            timeline->tasks, timeline->tasks == 1 ? "" : "s", duration(timeline->elapsed).text);
    if (timeline->start_count > 1) fprintf(file, ", over %zu starts", timeline->start_count);
    fprintf(file, "\nmoved between devices: %s", amount(timeline->bytes).text);
    if (timeline->moving)
        fprintf(file, " in %s, of which %.0f%% was hidden", duration(timeline->moving).text,
                percent(timeline->hidden, timeline->moving));
    fprintf(file, "\ncritical path: %s, %.0f%% of the time, in %" PRId64 " step%s\n",
            duration(timeline->path_time).text, percent(timeline->path_time, timeline->elapsed),
            timeline->path_steps, timeline->path_steps == 1 ? "" : "s");
    if (*timeline->verdict) {
        fprintf(file, "workers' time: %.0f%% tasks; idle for", 100 * timeline->shares[IN_TASKS]);
        for (int use = FOR_DEPENDENCIES; use < TIME_USES; use++)
            fprintf(file, " %s %.0f%%%c", time_use_names[use], 100 * timeline->shares[use],
                    use + 1 < TIME_USES ? ',' : '\n');
        fprintf(file, "%s\n", timeline->verdict);
    }
    for (size_t i = 0; i < timeline->note_count; i++) fprintf(file, "%s\n", timeline->notes[i]);

    put_totals(file, timeline, "operation", &timeline->operations);
    put_totals(file, timeline, "label", &timeline->labels);
    put_devices(file, timeline);
    put_links(file, timeline);
    put_totals(file, timeline, "on the critical path", &timeline->path);
}
