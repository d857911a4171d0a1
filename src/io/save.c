/* A save reads the array into host memory, and then a callback writes the file. */
#include "io/save.h"

#include "array/files.h"
#include "io/formats.h"
#include "io/sink.h"

#include <pleiad.h>
#include <pthread.h>
#include <stdlib.h>

static const char call[] = "pld_save";

int io_host_cores(void) {
    int cores = 0;
    pld_device device;
    for (int i = pld_gpu_count(); i < pld_device_count(); i++)
        if (pld_get_device(&device, i) == PLD_OK) cores += device.cores;
    return cores;
}

/* The saves that may be unfinished, newest first. */
typedef struct pending {
    struct pending *older;
    pld_future done;
    bool followed; /* a newer one waits for it */
    char target[];
} pending;

static pending *newest;
static pthread_mutex_t pending_lock = PTHREAD_MUTEX_INITIALIZER;

static pending **forget_finished(pending **link) {
    while (*link && pld_ready((*link)->done)) {
        pending *finished = *link;
        *link = finished->older;
        free(finished);
    }
    return link;
}

/* Finds an unfinished save to `target`. With `follow`, one that no other save waits for yet. */
static bool find_pending(pld_future *done, const char *target, bool follow) {
    pthread_mutex_lock(&pending_lock);
    pending *save = *forget_finished(&newest);
    while (save && (strcmp(save->target, target) != 0 || (follow && save->followed)))
        save = *forget_finished(&save->older);
    if (save) {
        *done = save->done;
        save->followed |= follow;
    }
    pthread_mutex_unlock(&pending_lock);
    return save;
}

void saves_settle(const char *path) {
    char target[PATH_MAX];
    pld_future done;
    if (!sink_resolve(target, path, &(io_report){0})) return;
    while (find_pending(&done, target, false)) future_settle(done);
}

typedef struct {
    contents data;
    int64_t *row_starts; /* of a sparse matrix, until its rows are spelt out */
    int64_t stored_rows;
    file_format format;
    int cores;
    char target[PATH_MAX]; /* absolute, since the program may change folder */
    char path[];
} saving;

static void free_saving(saving *job) {
    contents_free(&job->data);
    free(job->row_starts);
    free(job);
}

/* A transposed view is read as the CSR of the matrix beneath it. */
static int64_t *slow_indices(const contents *data) {
    return data->layout == PLD_ROW_MAJOR ? data->row_indices : data->column_indices;
}
static int64_t *fast_indices(const contents *data) {
    return data->layout == PLD_ROW_MAJOR ? data->column_indices : data->row_indices;
}

static pld_status write_file(pld_status status, void *argument) {
    saving *job = argument;
    if (status == PLD_OK) {
        for (int64_t row = 0; row < job->stored_rows; row++)
            for (int64_t i = job->row_starts[row]; i < job->row_starts[row + 1]; i++)
                slow_indices(&job->data)[i] = row;
        io_report report = {0};
        if (!formats_write(job->target, job->format, &job->data, job->cores, &report))
            status = error_set(report.status, "%s: %s: %s", call, job->path, report.message);
    }
    free_saving(job);
    return status;
}

static bool make_room(saving *job, pld_array array, io_report *report) {
    int dimensions = pld_dimensions(array);
    contents *data = &job->data;
    *data =
        contents_dense(pld_type_of(array), dimensions, dimensions > 0 ? pld_extent(array, 0) : 1,
                       dimensions > 1 ? pld_extent(array, 1) : 1);
    if (dimensions == 2) data->layout = pld_layout_of(array);
    if (!array_is_sparse(array) || job->format != FORMAT_MTX)
        return contents_allocate(data, false, report);
    data->count = pld_size(pld_values(array));
    job->stored_rows = data->layout == PLD_ROW_MAJOR ? data->rows : data->columns;
    job->row_starts = io_allocate(job->stored_rows + 1, sizeof *job->row_starts);
    return job->row_starts ? contents_allocate(data, true, report) : io_fail_memory(report);
}

static pld_future start_reading(saving *job, pld_array array) {
    contents *data = &job->data;
    if (contents_is_sparse(data))
        return sparse_read_async(job->row_starts, fast_indices(data), data->values, array);
    if (!array_is_sparse(array)) return pld_read_async(data->values, contents_bytes(data), array);
    pld_array dense = pld_like(array);
    pld_copy(dense, array);
    pld_future read = pld_read_async(data->values, contents_bytes(data), dense);
    pld_free(dense);
    return read;
}

static pld_status pass_on(pld_status status, void *unused) {
    (void)unused;
    return status;
}

static pld_future submit(saving *job, pending *save, pld_array array) {
    pld_future ready = start_reading(job, array), earlier;
    while (find_pending(&earlier, save->target, true))
        ready = future_after(call, ready, &earlier, pass_on, NULL);
    pld_future done = future_after(call, ready, NULL, write_file, job);
    pthread_mutex_lock(&pending_lock);
    save->older = newest;
    save->done = done;
    save->followed = false;
    newest = save;
    pthread_mutex_unlock(&pending_lock);
    return done;
}

pld_future pld_save(const char *path, pld_array array) {
    if (!path) return future_failure(call, PLD_E_ARGUMENT, "path is NULL");
    if (format_of(path) == FORMAT_FOREIGN)
        return future_failure(call, PLD_E_ARGUMENT, "%s: " FORMATS_WRITTEN, path);
    if (array_status(array) != PLD_OK) return pld_read_async(NULL, 0, array); /* has the cause */

    io_report report = {0};
    saving *job = calloc(1, sizeof *job + strlen(path) + 1);
    if (!job) return future_failure(call, PLD_E_MEMORY, "%s: out of host memory", path);
    memcpy(job->path, path, strlen(path) + 1);
    job->format = format_of(path);
    job->cores = io_host_cores();
    if (sink_resolve(job->target, path, &report) && make_room(job, array, &report)) {
        pending *save = malloc(sizeof *save + strlen(job->target) + 1);
        if (save) {
            memcpy(save->target, job->target, strlen(job->target) + 1);
            return submit(job, save, array);
        }
        io_fail_memory(&report);
    }
    free_saving(job);
    return future_failure(call, report.status, "%s: %s", path, report.message);
}
