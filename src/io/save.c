/* A save reads the array into host memory, and then a callback on rank 0 writes the file. In a
 * cluster, the call waits for that, and a .npy file is instead written by parts. */
#include "array/derive.h"
#include "base/threads.h"
#include "call/graph.h"
#include "future/future.h"
#include "io/backlog.h"
#include "io/npy/parts.h"
#include "io/sink.h"
#include "ops/arrays/sparse_read.h"

#include <pleiad.h>
#include <stdlib.h>

static const char call[] = "pld_save";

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
    if (status == PLD_OK && pld_rank() == 0) {
        for (int64_t row = 0; row < job->stored_rows; row++)
            for (int64_t i = job->row_starts[row]; i < job->row_starts[row + 1]; i++)
                slow_indices(&job->data)[i] = row;
        io_report report = {0};
        team_unbind(job->cores);
        if (!formats_write(job->target, job->format, &job->data, job->cores, &report))
            status = error_set(report.status, "%s: %s", job->path, report.message);
    }
    free_saving(job);
    return status;
}

static bool make_room(saving *job, pld_array array, io_report *report) {
    contents *data = &job->data;
    *data = contents_like(array);
    if (!array_is_sparse(array) || job->format != FORMAT_MTX)
        return contents_allocate(data, false, report);
    data->count = pld_size(pld_values(array));
    job->stored_rows = data->layout == PLD_ROW_MAJOR ? data->rows : data->columns;
    job->row_starts = io_allocate(job->stored_rows + 1, sizeof *job->row_starts);
    return job->row_starts ? contents_allocate(data, true, report) : io_fail_memory(report);
}

/* Whether a rank's part is not simply some lines in memory. */
static bool needs_copy(pld_array array, bool in_parts) {
    return array_is_sparse(array) || (in_parts && (pld_spread_of(array) == PLD_BLOCK_CYCLIC ||
                                                   !array_is_cut_by_lines(array)));
}

/* The array itself, or a copy for drop_dense to free. */
static pld_array make_dense(pld_array array, bool in_parts) {
    if (!needs_copy(array, in_parts)) return array;
    pld_array dense = pld_like(array);
    if (!array_is_sparse(array)) pld_distribute(dense, &(pld_distribution){.kind = PLD_AUTOMATIC});
    pld_copy(dense, array);
    return dense;
}

static void drop_dense(pld_array dense, pld_array array, bool in_parts) {
    if (needs_copy(array, in_parts)) pld_free(dense);
}

static pld_future start_reading(saving *job, pld_array array) {
    contents *data = &job->data;
    if (contents_is_sparse(data))
        return sparse_read_async(job->row_starts, fast_indices(data), data->values, array);
    pld_array dense = make_dense(array, false);
    pld_future read = pld_read_async(data->values, contents_bytes(data), dense);
    drop_dense(dense, array, false);
    return read;
}

static pld_status pass_on(pld_status status, void *unused) {
    (void)unused;
    return status;
}

static pld_future submit(saving *job, struct pending_save *save, pld_array array) {
    pld_future ready = start_reading(job, array), earlier = ready, other;
    /* Only saves from several threads at once leave more than one to follow. So in a cluster, the
     * number of operations made here does not depend on a rank's timing. */
    backlog_follow(&earlier, save);
    while (backlog_follow(&other, save)) ready = future_after(call, ready, &other, pass_on, NULL);
    const pld_future done = future_after(call, ready, &earlier, write_file, job);
    backlog_add(save, done);
    return done;
}

static int64_t bytes_of(const saving *job) {
    const contents *data = &job->data;
    const int64_t indices = contents_is_sparse(data) ? 2 * data->count + job->stored_rows : 0;
    return (int64_t)contents_bytes(data) + indices * (int64_t)sizeof(int64_t);
}

static bool prepare(saving *job, struct pending_save **save, const char *path, pld_array array,
                    io_report *report) {
    memcpy(job->path, path, strlen(path) + 1);
    job->format = format_of(path);
    job->cores = peers_own_cores();
    /* A program may exit before the file is written, so what can be known is reported now. */
    if (pld_rank() == 0 && !sink_check(job->target, path, report)) return false;
    if (!make_room(job, array, report)) return false;
    *save = backlog_admit(job->target, bytes_of(job), report);
    return *save != NULL;
}

static bool save_whole(pld_future *done, const char *path, pld_array array, io_report *report) {
    struct pending_save *save = NULL;
    saving *job = calloc(1, sizeof *job + strlen(path) + 1);
    bool is_ready = job ? prepare(job, &save, path, array, report) : io_fail_memory(report);
    if (!peers_agree(&library_peers, is_ready, report) || !save) {
        if (job) free_saving(job);
        free(save);
        return false;
    }
    *done = submit(job, save, array);
    /* A launcher ends all ranks once one exits, so none may go on before the file is there. */
    if (pld_rank_count() > 1 && !holdup_is_own(future_holdup(*done))) future_settle(*done);
    return peers_agree(&library_peers, true, report);
}

static bool save_in_parts(pld_future *done, const char *path, pld_array array, io_report *report) {
    if (!peers_agree(&library_peers, backlog_settle(path, report), report)) return false;
    pld_array dense = make_dense(array, true);
    bool saved = io_succeeded(pld_check(dense), report) && parts_save(path, dense, report);
    drop_dense(dense, array, true);
    *done = pld_all(0, NULL);
    return saved;
}

static bool start(pld_future *done, const char *path, pld_array array, io_report *report) {
    bool in_parts =
        pld_rank_count() > 1 && format_of(path) == FORMAT_NPY && pld_dimensions(array) > 0;
    if (in_parts) { /* rank 0 looks for all */
        in_parts = pld_rank() == 0 && !path_is_stream(path);
        if (!library_peers.broadcast(&in_parts, sizeof in_parts, report)) return false;
    }
    return (in_parts ? save_in_parts : save_whole)(done, path, array, report);
}

pld_future pld_save(const char *path, pld_array array) {
    if (graph_check_may_wait(call)) return future_failure(call, PLD_E_ARGUMENT, NOT_RECORDABLE);
    if (!path) return future_failure(call, PLD_E_ARGUMENT, "path is NULL");
    if (format_of(path) == FORMAT_FOREIGN)
        return future_failure(call, PLD_E_ARGUMENT, "%s: " FORMATS_WRITTEN, path);
    if (array_status(array) != PLD_OK) return pld_read_async(NULL, 0, array); /* has the cause */

    pld_future done;
    io_report report = {0};
    if (!formats_can_hold(format_of(path), pld_type_of(array), pld_dimensions(array), &report))
        return future_failure(call, PLD_E_ARGUMENT, "%s: %s", path, report.message);
    if (start(&done, path, array, &report)) return done;
    return future_failure(call, report.status, "%s: %s", path, report.message);
}
