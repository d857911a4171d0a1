/* The folder of a trace. Each start of the runtime has a subfolder, and several processes may
 * record at once: the first to come removes the old trace, and the last to stop writes the report.
 */
#ifndef TRACE_REPORT_FOLDER_H
#define TRACE_REPORT_FOLDER_H

#include <limits.h>
#include <stdbool.h>

#define FOLDER_PAGE "trace.html"
#define FOLDER_JSON "trace.json"
#define FOLDER_SUMMARY "summary.txt"
#define FOLDER_PAJE "paje.trace"
#define FOLDER_START "start-" /* and its number, from 1 */
#define FOLDER_STARTS FOLDER_START "[1-9]*"
#define FOLDER_EVENTS "events_" /* in a start, and the rank */
#define FOLDER_FXT "prof_file"
#define FOLDER_STARPU_LOG "starpu.log"

enum { FOLDER_BYTES = 960 }; /* StarPU has 1024 for the path of its file */

struct folder {
    char path[PATH_MAX]; /* absolute */
    bool is_held;
    int lock;
};

/* Makes the folder if need be, and counts this process as recording in it. No other removes the
 * trace until this one ends or enters another folder. Returns an errno, or 0. */
int folder_enter(struct folder *folder, const char *path);

/* Makes the next start's subfolder and returns its number, or 0 with errno set. */
int folder_add_start(const struct folder *folder, char path[PATH_MAX]);

/* Stops recording. If no other process records, returns what `report` does. Otherwise it waits
 * for at most `patience` seconds for the others to stop, and then for their report. */
const char *folder_leave(const struct folder *folder, const char *(*report)(const char *path),
                         double patience);

/* Removes what StarPU's conversion has written there. */
void folder_remove_conversion(const char *path);

#endif
