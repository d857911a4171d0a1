#include "trace/record/tracing.h"

#include "net/cluster.h"
#include "trace/record/log.h"
#include "trace/record/trace.h"
#include "trace/report/child.h"
#include "trace/report/folder.h"
#include "trace/report/report.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <starpu.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static struct folder folder; /* on rank 0 */
static struct {
    int number; /* 0: nothing is recorded */
    char path[PATH_MAX];
} start;
static const char *why_no_fxt;
static bool is_log_open;

static const char *in_start(char path[PATH_MAX], const char *name, int rank) {
    const int length = snprintf(path, PATH_MAX, "%.*s/%s", PATH_MAX / 2, start.path, name);
    if (rank >= 0) snprintf(path + length, (size_t)(PATH_MAX - length), "%d", rank);
    return path;
}

/* ---- StarPU's side */

static const char *fxt_obstacle(void) {
#ifdef STARPU_USE_FXT
    if (starpu_is_initialized()) return "the program started StarPU itself; set STARPU_FXT_TRACE=1";
    /* It would wait in a barrier for ranks that are not Pleiad's. */
    return ranks_are_world() ? NULL : "StarPU traces only the whole of MPI_COMM_WORLD";
#else
    return "this StarPU was built without FxT";
#endif
}

const char *tracing_fxt_folder(void) { return start.number && !why_no_fxt ? start.path : NULL; }

static int reserve(int file) {
    enum { ROOM_BYTES = 1 << 20 };
    return file < 0 ? errno : posix_fallocate(file, 0, ROOM_BYTES);
}

/* FxT ends the process if it cannot write its file's head. That comes late, after it has truncated
 * the file, which frees this room. */
static int prepare_fxt(void) {
    char path[PATH_MAX];
#ifdef STARPU_USE_FXT
    starpu_profiling_set_id(ranks_own());
#endif
    const int file =
        open(in_start(path, FOLDER_FXT "_", ranks_own()), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    const int error = reserve(file);
    if (file >= 0) close(file);
    return error;
}

/* StarPU asks FxT to call back whenever it empties its buffer, only to print a warning. */
static void silence_fxt(void) {
    void *library = dlopen("libfxt.so.2", RTLD_LAZY | RTLD_NOLOAD);
    void (**callback)(void) = library ? dlsym(library, "fut_flush_callback") : NULL;
    if (callback) *callback = NULL;
    if (library) dlclose(library);
}

static void convert(const void *unused) {
    (void)unused;
#ifdef STARPU_USE_FXT
    static struct starpu_fxt_options options;
    glob_t found;
    if (glob(FOLDER_FXT "_*", 0, NULL, &found)) child_fail(ENOENT);
    if (found.gl_pathc > STARPU_FXT_MAX_FILES) child_fail(EMFILE);
    starpu_fxt_options_init(&options);
    for (size_t i = 0; i < found.gl_pathc; i++)
        options.filenames[options.ninputfiles++] = found.gl_pathv[i];
    options.per_task_colour = 1;
    options.anim_path = NULL;   /* it would take the page's name */
    options.states_path = NULL; /* it repeats the Paje trace */
    options.dir = start.number == 1 ? ".." : ".";
    starpu_fxt_generate_trace(&options);
    /* StarPU does not check its writes. If none has failed, there is room for more. */
    const int error = reserve(open(FOLDER_STARPU_LOG, O_WRONLY));
    if (error) child_fail(error);
#endif
}

/* The log stays only if it has a failure to explain, which is its last line. */
static void convert_fxt(void) {
    char path[PATH_MAX];
    in_start(path, FOLDER_STARPU_LOG, -1);
    const char *why = why_no_fxt ? NULL : child_run(convert, NULL, start.path, FOLDER_STARPU_LOG);
    if (!why && !why_no_fxt) {
        unlink(path);
        return;
    }
    folder_remove_conversion(start.number == 1 ? folder.path : start.path);
    FILE *log = fopen(path, "ae");
    if (!log) return;
    fprintf(log, "\n%s%s\n", why ? "StarPU's conversion failed: " : "", why ? why : why_no_fxt);
    fclose(log);
}

/* ---- Life */

static pld_status refuse(const char *path, int error) {
    return error_set(PLD_E_CONFIG, "pld_init: trace (PLEIAD_TRACE) cannot go to '%s': %s%s", path,
                     strerror(error), ranks_own() ? "; every rank must see that folder" : "");
}

static pld_status add_start(const char *path) {
    const int error = folder_enter(&folder, path);
    if (error) return refuse(path, error);
    start.number = folder_add_start(&folder, start.path);
    const pld_status status = start.number ? PLD_OK : refuse(path, errno);
    if (status) folder_leave(&folder, NULL, 0);
    return status;
}

pld_status tracing_open(const char *path) {
    start.number = 0;
    const pld_status status = ranks_agree(path && !ranks_own() ? add_start(path) : PLD_OK);
    if (!status) ranks_send_to_all(&start, sizeof start, 0);
    if (!start.number) return status;

    char log[PATH_MAX];
    why_no_fxt = fxt_obstacle();
    log_set_clock();
    int error = why_no_fxt ? 0 : prepare_fxt();
    if (!error) error = log_open(in_start(log, FOLDER_EVENTS, ranks_own()));
    is_log_open = !error;
    return ranks_agree(error ? refuse(start.path, error) : PLD_OK);
}

void tracing_start(void) {
    if (tracing_fxt_folder()) silence_fxt();
    if (start.number) trace_start();
}

void tracing_cancel(void) {
    if (!start.number) return;
    char path[PATH_MAX];
    if (is_log_open) log_close();
    unlink(in_start(path, FOLDER_EVENTS, ranks_own()));
    unlink(in_start(path, FOLDER_FXT "_", ranks_own()));
    rmdir(start.path);
    if (!ranks_own()) folder_leave(&folder, NULL, 0);
    start.number = 0;
}

static pld_status agree_unless(const char *why) {
    return ranks_agree(why ? error_set(PLD_E_FILE,
                                       "pld_shutdown: the trace in '%s' is incomplete: %s",
                                       start.path, why)
                           : PLD_OK);
}

pld_status tracing_close(pld_status status) {
    if (!start.number) return status;
    char earlier[ERROR_BYTES];
    snprintf(earlier, sizeof earlier, "%s", pld_error());
    trace_free();
    const int error = log_close();
    const pld_status logged = agree_unless(error ? strerror(error) : NULL);

    if (!ranks_own()) convert_fxt();
    const pld_status reported =
        agree_unless(ranks_own() ? NULL : folder_leave(&folder, report_write, 0));
    start.number = 0;
    return status ? error_set(status, "%s", earlier) : reported ? reported : logged;
}
