/* Reads some lines of a .npy file, and little else. */
#include "io/codecs.h"
#include "io/npy/npy.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>
#include <zlib.h>

/* Replaces `got` by `size` bytes from `offset`, or fewer where the file ends. */
static bool read_at(source *got, const npy_file *file, size_t offset, size_t size,
                    io_report *report) {
    free(got->bytes);
    *got = (source){io_allocate((int64_t)size, 1), 0};
    if (!got->bytes) return io_fail_memory(report);
    if (lseek(file->descriptor, (off_t)offset, SEEK_SET) < 0)
        return io_fail_system(report, "read it", errno);
    return source_fill(got, size, file->descriptor, report);
}

static bool read_header(npy_file *file, source *start, io_report *report) {
    struct stat about;
    if (!read_at(start, file, 0, NPY_PREFIX_BYTES, report)) return false;
    file->is_npy = source_starts_with(start, NPY_MAGIC);
    size_t wanted = file->is_npy && start->size == NPY_PREFIX_BYTES ? npy_header_bytes(start) : 0;
    if (wanted > start->size && !read_at(start, file, 0, wanted, report)) return false;
    if (fstat(file->descriptor, &about) != 0) return io_fail_system(report, "read it", errno);
    struct statvfs system = {0};
    fstatvfs(file->descriptor, &system);
    file->identity =
        (file_identity){system.f_fsid, about.st_ino, about.st_size, about.st_mtim, about.st_ctim};
    return npy_describe(&file->header, start, about.st_size, report);
}

/* Only unsigned 64-bit integers have to be looked at. */
static bool find_usual_type(pld_type *type, npy_file *file, io_report *report) {
    enum { STEP = 1 << 17 }; /* elements */
    const contents *stored = &file->header.stored;
    const int64_t width = contents_width(stored), lines = width ? stored->count / width : 0,
                  step = width < STEP && width ? STEP / width : 1;
    bool all_fit = true, done = true;
    for (int64_t from = 0;
         stored->type == PLD_U64 && stored->dimensions <= 2 && from < lines && all_fit && done;
         from += step) {
        contents part;
        done = npy_read_lines(&part, file, from, from + step < lines ? from + step : lines, report);
        all_fit = !done || npy_all_fit(&part);
        contents_free(&part);
    }
    *type = npy_usual_type(stored, all_fit);
    return done;
}

static bool apply_options(npy_file *file, const read_options *options, io_report *report) {
    contents *stored = &file->header.stored;
    file->loaded = *stored;
    if (options->column) {
        if (!columns_exist(stored, options->column, report) ||
            !column_find(&file->column, stored->columns, options->column, report))
            return false;
        file->loaded = contents_dense(stored->type, 1, stored->rows, 1);
    }
    if (options->column && stored->layout == PLD_COLUMN_MAJOR) { /* it is stored as a vector is */
        file->header.offset += file->column * stored->rows * file->header.element.bytes;
        file->column = -1;
        *stored = file->loaded;
    }
    pld_type type = options->type;
    const bool done = type || find_usual_type(&type, file, report);
    file->loaded.type = type;
    return done;
}

bool npy_open(npy_file *file, const char *path, const read_options *options, io_report *report) {
    /* Another rank may have seen a regular file where this one has a pipe. */
    *file = (npy_file){.descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK),
                       .column = -1};
    if (file->descriptor < 0) return io_fail_system(report, "open it", errno);
    source start = {0};
    bool done = read_header(file, &start, report) && apply_options(file, options, report);
    free(start.bytes);
    return done;
}

void npy_close(npy_file *file) {
    if (file->descriptor >= 0) close(file->descriptor);
    file->descriptor = -1;
}

bool npy_checksum(uint32_t *checksum, const npy_file *file, io_report *report) {
    enum { STEP_BYTES = 1 << 20 };
    source got = {0};
    bool done = true;
    *checksum = 0;
    for (size_t offset = 0; done && offset < file->header.end; offset += STEP_BYTES) {
        done = read_at(&got, file, offset, STEP_BYTES, report);
        if (done) *checksum = crc32_z(*checksum, (const Bytef *)got.bytes, got.size);
    }
    free(got.bytes);
    return done;
}

bool npy_read_lines(contents *part, const npy_file *file, int64_t from, int64_t to,
                    io_report *report) {
    const npy_header *header = &file->header;
    *part = contents_part(&header->stored, from, to);
    size_t offset = header->offset + from * contents_width(part) * header->element.bytes;
    size_t size = part->count * header->element.bytes;
    source stored = {0};
    bool done = read_at(&stored, file, offset, size, report);
    if (done && stored.size < size)
        done = io_fail(report, "it was cut short before byte %zu while it was being read",
                       offset + size);
    done = done && npy_decode(part, &stored, 0, header->element, report);
    free(stored.bytes);
    return done && (file->column < 0 || contents_keep_column(part, file->column, report)) &&
           contents_convert(part, file->loaded.type, report);
}
