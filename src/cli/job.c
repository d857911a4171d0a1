#include "cli/job.h"

#include <errno.h>
#include <inttypes.h>
#include <omp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Reading or writing less than this is over before a line of progress could be read. */
enum { LONG_BYTES = 1 << 26 };

/* What starting CUDA costs. */
static const double gpu_start_seconds = 0.5;

static bool progress_shown;

static void progress_show(const char *doing, int seconds) {
    if (!isatty(STDERR_FILENO)) return;
    fprintf(stderr, "\r\033[Kpleiad: %s...", doing);
    if (seconds > 0) fprintf(stderr, " %d s", seconds);
    progress_shown = true;
}

static void progress_clear(void) {
    if (progress_shown) fputs("\r\033[K", stderr);
    progress_shown = false;
}

__attribute__((format(printf, 2, 0))) static void say(const char *file, const char *format,
                                                      va_list arguments) {
    char message[2 * ERROR_BYTES];
    vsnprintf(message, sizeof message, format, arguments);
    progress_clear();
    fprintf(stderr, "pleiad: %s%s%s\n", file ? file : "", file ? ": " : "", message);
}

bool complain(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    say(NULL, format, arguments);
    va_end(arguments);
    return false;
}

bool complain_of_input(const request *asked, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    say(asked->input ? asked->input : "standard input", format, arguments);
    va_end(arguments);
    return false;
}

/* Files are read before the runtime starts, which is also when it judges the setting. */
static int cores_allowed(void) {
    const char *setting = getenv("PLEIAD_CPUS");
    long asked = setting ? strtol(setting, NULL, 10) : 0;
    int all = omp_get_max_threads();
    return asked > 0 && asked < all ? (int)asked : all;
}

bool job_read(contents *input, const request *asked) {
    struct stat about;
    if (asked->input && stat(asked->input, &about) == 0 && about.st_size > LONG_BYTES)
        progress_show("reading", 0);
    io_report report = {0};
    read_options how = {.type = asked->type,
                        .column = asked->column,
                        .threads = cores_allowed(),
                        .tridiagonal = asked->run == run_eig};
    bool done = formats_read(input, asked->input, &how, &report);
    progress_clear();
    for (int i = 0; i < report.note_count; i++) complain_of_input(asked, "%s", report.notes[i]);
    return done || complain_of_input(asked, "%s", report.message);
}

bool job_settle_range(index_range *range, const request *asked, int64_t length,
                      const char *things) {
    *range = asked->range;
    if (range->to < 0) range->to = length;
    return (range->from <= range->to && range->to <= length) ||
           complain_of_input(asked, "the range %s goes past its %" PRId64 " %s", range->text,
                             length, things);
}

bool job_start(const request *asked, double core_seconds) {
    bool gpu_pays = core_seconds / cores_allowed() > gpu_start_seconds;
    pld_config config = {0};
    if (asked->on == ON_CPU || (asked->on == ON_ANY && !gpu_pays && !getenv("PLEIAD_GPUS")))
        config.gpus = PLD_NONE;
    if (pld_init(&config) != PLD_OK) return complain("%s", pld_error());
    if (asked->on == ON_CPU) pld_use(pld_cpus(0));
    if (asked->on != ON_GPU) return true;
    pld_use(pld_gpus(asked->gpus));
    /* An empty input would submit no work to fail. */
    int needed = asked->gpus > 0 ? asked->gpus : 1, available = pld_gpu_count();
    if (available >= needed) return true;
    pld_shutdown();
    return complain("--on gpu needs %d GPU%s, and %d %s available", needed, plural(needed),
                    available, available == 1 ? "is" : "are");
}

pld_array job_array(const contents *data) {
    if (contents_is_sparse(data))
        return pld_sparse_from_triplets(data->type, data->rows, data->columns, data->count,
                                        data->row_indices, data->column_indices, data->values);
    if (data->dimensions < 2) return pld_wrap_vector(data->type, data->count, data->values);
    return pld_wrap_matrix(data->type, data->rows, data->columns, data->layout, 0, data->values);
}

bool job_allocate(contents *data, const request *asked) {
    return contents_allocate(data, false, &(io_report){0}) ||
           complain_of_input(asked, "there is too little memory for %" PRId64 " values",
                             data->count);
}

bool job_stop(const request *asked, pld_future work, const char *doing) {
    pld_status status;
    for (int seconds = 1; (status = pld_wait_for(work, 1)) == PLD_E_TIMEOUT; seconds++)
        progress_show(doing, seconds);
    progress_clear();
    if (status != PLD_OK) complain_of_input(asked, "%s", pld_error());
    bool stopped = pld_shutdown() == PLD_OK;
    return status == PLD_OK && (stopped || complain_of_input(asked, "%s", pld_error()));
}

bool job_write(const request *asked, const contents *result) {
    if (asked->output && contents_bytes(result) > LONG_BYTES) progress_show("writing", 0);
    io_report report = {0};
    bool done =
        formats_write(asked->output, format_of(asked->output), result, cores_allowed(), &report);
    progress_clear();
    /* A reader such as `head` closes the pipe on purpose, and wants no message. */
    if (done || (!asked->output && report.system_error == EPIPE)) return done;
    return complain("%s: %s", asked->output ? asked->output : "standard output", report.message);
}

bool job_flush(void) {
    return (fflush(stdout) == 0 && !ferror(stdout)) ||
           complain("standard output: cannot write it: %s", strerror(errno));
}
