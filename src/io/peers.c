#include "io/peers.h"

#include "io/codecs.h"
#include "io/npy/npy.h"

#include <pleiad/device.h>
#include <pleiad/runtime.h>
#include <stdlib.h>
#include <zlib.h>

int peers_own_cores(void) {
    int cores = 0;
    pld_device device;
    for (int i = pld_gpu_count(); i < pld_device_count(); i++)
        if (pld_get_device(&device, i) == PLD_OK && device.rank == pld_rank())
            cores += device.cores;
    return cores;
}

bool peers_agree(const peers *ranks, bool done, io_report *report) {
    if (pld_rank_count() == 1) return done;
    /* Such a report is heard only if rank 0 has succeeded, so the rank is part of the cause. */
    if (!done && pld_rank() > 0) io_fail_more(report, " (on rank %d)", pld_rank());
    return ranks->agree(done, report) && done;
}

static bool broadcast(const peers *ranks, void *data, size_t bytes, io_report *report) {
    return pld_rank_count() == 1 || ranks->broadcast(data, bytes, report);
}

typedef struct {
    int64_t values[8];
} facts;

static bool match(const peers *ranks, facts own, const char *otherwise, io_report *report) {
    facts first = own;
    if (!broadcast(ranks, &first, sizeof first, report)) return false;
    bool same = memcmp(&first, &own, sizeof own) == 0;
    return peers_agree(ranks, same || io_fail(report, "%s", otherwise), report);
}

bool peers_compare(const peers *ranks, const contents *data, io_report *report) {
    facts shape = {{data->type, data->layout, data->dimensions, data->rows, data->columns,
                    data->count, data->extents[1], data->extents[2]}};
    return match(ranks, shape, "its shape or type is not the one that rank 0 finds", report);
}

bool peers_compare_checksums(const peers *ranks, uint32_t own, io_report *report) {
    return match(ranks, (facts){{own}}, "its contents are not those that rank 0 finds", report);
}

static reading judge(const char *path) {
    if (!path || path_is_stream(path)) return READ_BY_FIRST;
    npy_file file;
    bool is_scalar = npy_open(&file, path, &(read_options){.type = PLD_F64}, &(io_report){0}) &&
                     file.loaded.dimensions == 0;
    npy_close(&file);
    return file.is_npy && !is_scalar ? READ_IN_PARTS : READ_BY_EACH;
}

bool peers_choose(reading *way, const peers *ranks, const char *path, io_report *report) {
    *way = pld_rank_count() > 1 && pld_rank() == 0 ? judge(path) : READ_BY_FIRST;
    return broadcast(ranks, way, sizeof *way, report);
}

static bool fetch(source *file, const peers *ranks, const char *path, reading way,
                  const read_options *options, io_report *report) {
    bool reads = way != READ_BY_FIRST || pld_rank() == 0;
    if (!peers_agree(ranks, !reads || source_read(file, path, options, report), report))
        return false;
    size_t size = file->size;
    if (!broadcast(ranks, &size, sizeof size, report)) return false;
    if (!reads) *file = (source){io_allocate((int64_t)size + 1, 1), size};
    bool done = file->bytes || io_fail_memory(report);
    if (done && file->size != size)
        done = io_fail(report, "rank 0 finds %zu bytes in it, but there are %zu", size, file->size);
    if (!peers_agree(ranks, done, report)) return false;
    if (way == READ_BY_FIRST) return broadcast(ranks, file->bytes, size, report);
    return peers_compare_checksums(ranks, crc32_z(0, (const Bytef *)file->bytes, size), report);
}

bool peers_read(contents *data, const peers *ranks, const char *path, reading way,
                const read_options *options, io_report *report) {
    source file = {0};
    *data = (contents){0};
    read_options how = *options;
    how.named = format_promised(path);
    bool done = fetch(&file, ranks, path, way, &how, report) &&
                peers_agree(ranks, formats_parse(data, &file, &how, report), report) &&
                peers_compare(ranks, data, report);
    free(file.bytes);
    if (!done) contents_free(data);
    return done;
}
