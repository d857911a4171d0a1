#include "trace/report/report.h"

#include "trace/report/child.h"
#include "trace/report/folder.h"
#include "trace/report/timeline.h"

#include <errno.h>
#include <unistd.h>

/* A browser that has the page open never sees half of it. */
static void write_file(const char *name, void (*fill)(FILE *, const struct timeline *),
                       const struct timeline *timeline) {
    char temporary[64];
    snprintf(temporary, sizeof temporary, ".%s.%d", name, (int)getpid());
    FILE *file = fopen(temporary, "w");
    if (!file) child_fail(errno);
    fill(file, timeline);
    if (!ferror(file) && !fclose(file) && !rename(temporary, name)) return;
    const int error = errno;
    unlink(temporary);
    child_fail(error ? error : EIO);
}

static void write_all(const void *unused) {
    (void)unused;
    static struct timeline timeline;
    timeline_read(&timeline);
    if (!timeline.start_count) return;
    timeline_join(&timeline);
    timeline_find_path(&timeline);
    timeline_add_up(&timeline);
    timeline_explain_idleness(&timeline);
    write_file(FOLDER_SUMMARY, report_summary, &timeline);
    write_file(FOLDER_PAGE, report_page, &timeline);
    write_file(FOLDER_JSON, report_json, &timeline);
}

const char *report_write(const char *folder) { return child_run(write_all, NULL, folder, NULL); }
