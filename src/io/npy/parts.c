#include "io/npy/parts.h"

#include "device/device.h"
#include "io/npy/npy.h"
#include "net/cluster.h"

#include <pleiad.h>

/* A part passes through a buffer of this size, or of one line. */
enum { ROUND_BYTES = 8 << 20 };

static bool agree(bool done, io_report *report) {
    pld_status own = done ? PLD_OK : error_set(report->status, "%s", report->message);
    return io_succeeded(ranks_agree(own), report);
}

static bool broadcast(void *data, size_t bytes, io_report *report) {
    return io_succeeded(ranks_broadcast(data, bytes), report);
}

const peers library_peers = {agree, broadcast};

static bool all(bool done, io_report *report) { return peers_agree(&library_peers, done, report); }

typedef struct {
    int64_t from, to;
} lines;

/* The _local calls are collective, so every rank goes as many rounds as the largest part needs. */
typedef struct {
    lines own;
    int64_t step, rounds;
} schedule;

/* The lines of all the rank's devices. */
static bool find_owned(lines *owned, int rank, pld_array array, io_report *report) {
    *owned = (lines){INT64_MAX, 0};
    for (int device = 0; device < devices_count(); device++) {
        lines more = {0};
        if (device_at(device)->info.rank == rank &&
            !io_succeeded(pld_owned_range(&more.from, &more.to, array, device), report))
            return false;
        if (more.from == more.to) continue;
        if (more.from < owned->from) owned->from = more.from;
        if (more.to > owned->to) owned->to = more.to;
    }
    return true;
}

/* `width` is the number of elements that a line has in the file. */
static bool make_schedule(schedule *plan, pld_array array, int64_t width, io_report *report) {
    const int64_t most = ROUND_BYTES / sizeof(double);
    const int64_t step = width > 0 && width < most ? most / width : 1;
    *plan = (schedule){.step = width == 0 ? INT64_MAX : step, .rounds = 1};
    int64_t dealt = 0;
    for (int rank = 0; rank < pld_rank_count(); rank++) {
        lines part;
        if (!find_owned(&part, rank, array, report)) return false;
        if (part.from < dealt) part.from = dealt; /* copies go to the first rank that has them */
        if (part.from >= part.to) continue;
        dealt = part.to;
        if (rank == pld_rank()) plan->own = part;
        int64_t rounds = 1 + (part.to - part.from - 1) / plan->step;
        if (rounds > plan->rounds) plan->rounds = rounds;
    }
    return true;
}

/* Empty once the rank's part is used up. */
static lines next_round(schedule *plan) {
    lines now = plan->own;
    if (now.to - now.from > plan->step) now.to = now.from + plan->step;
    plan->own.from = now.to;
    return now;
}

static pld_array view_of_lines(pld_array array, const contents *shape, lines some) {
    return pld_range(array, shape->layout == PLD_ROW_MAJOR ? 0 : shape->dimensions - 1, some.from,
                     some.to, 1);
}

static bool read_parts(pld_array array, const npy_file *file, io_report *report) {
    schedule plan;
    bool done =
        all(make_schedule(&plan, array, contents_width(&file->header.stored), report), report);
    for (int64_t round = 0; done && round < plan.rounds; round++) {
        lines now = next_round(&plan);
        contents part;
        done = all(npy_read_lines(&part, file, now.from, now.to, report), report) &&
               io_succeeded(pld_write_local(view_of_lines(array, &file->loaded, now), part.values,
                                            contents_bytes(&part)),
                            report);
        contents_free(&part);
    }
    return done;
}

/* Parts of different copies must not be joined. Only one shared file is spared a full reading. */
static bool compare_files(const npy_file *file, io_report *report) {
    file_identity first = file->identity;
    uint32_t checksum = 0;
    return broadcast(&first, sizeof first, report) &&
           (ranks_all(memcmp(&first, &file->identity, sizeof first) == 0) ||
            (all(npy_checksum(&checksum, file, report), report) &&
             peers_compare_checksums(&library_peers, checksum, report)));
}

bool parts_load(pld_array *array, const char *path, const read_options *options,
                io_report *report) {
    npy_file file;
    bool done = all(npy_open(&file, path, options, report), report) &&
                peers_compare(&library_peers, &file.loaded, report) && compare_files(&file, report);
    if (done) {
        *array = contents_new_array(&file.loaded);
        done = io_succeeded(pld_check(*array), report) && read_parts(*array, &file, report);
        if (!done) pld_free(*array);
    }
    npy_close(&file);
    return done;
}

static bool open_together(sink *out, const char *path, const contents *shape, io_report *report) {
    bool is_first = pld_rank() == 0;
    if (!all(!is_first || (sink_open(out, path, 1, report) && sink_share(out, report)), report))
        return false;
    if (is_first) npy_write_header(out, shape);
    sink first = *out;
    return broadcast(&first, sizeof first, report) &&
           all(is_first || sink_join(out, path, &first, report), report);
}

static bool write_parts(sink *out, pld_array array, const contents *shape, io_report *report) {
    schedule plan;
    int64_t width = contents_width(shape);
    bool done = all(make_schedule(&plan, array, width, report), report);
    sink_seek(out,
              NPY_WRITTEN_HEADER_BYTES + plan.own.from * width * (int64_t)type_size(shape->type));
    for (int64_t round = 0; done && round < plan.rounds; round++) {
        lines now = next_round(&plan);
        contents part = contents_part(shape, now.from, now.to);
        size_t bytes = contents_bytes(&part);
        bool is_ready = out->error ? io_fail_system(report, "write it", out->error)
                                   : contents_allocate(&part, false, report);
        done = all(is_ready, report) &&
               io_succeeded(pld_read_local(part.values, bytes, view_of_lines(array, shape, now)),
                            report);
        if (done) sink_write(out, part.values, bytes);
        contents_free(&part);
    }
    return done;
}

bool parts_save(const char *path, pld_array array, io_report *report) {
    bool is_first = pld_rank() == 0;
    contents shape = contents_like(array);
    sink out = {.descriptor = -1};
    /* Rank 0 puts the file in place when it closes it, so it goes last. */
    bool done = open_together(&out, path, &shape, report) &&
                write_parts(&out, array, &shape, report) &&
                all(is_first || sink_close(&out, report), report) &&
                all(!is_first || sink_close(&out, report), report);
    sink_discard(&out);
    return done;
}
