#include "io/source.h"

#include "io/contents.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FIRST_BYTES = 1 << 16, STEP_BYTES = 1 << 26 };

bool source_fill(source *file, size_t size, int descriptor, io_report *report) {
    while (file->size < size) {
        ssize_t got = read(descriptor, file->bytes + file->size, size - file->size);
        if (got == 0) break;
        if (got < 0 && errno != EINTR) return io_fail_system(report, "read it", errno);
        if (got > 0) file->size += got;
    }
    return true;
}

static bool fail_size(io_report *report) {
    return io_fail(report, "it is larger than the limit of %" PRId64 " bytes, half of the memory",
                   io_memory_bytes() / 2);
}

/* Follows the start of the last line as text arrives, so that an endless line stops the reading. */
static bool check_line(const source *file, size_t *line_start, size_t fresh, io_report *report) {
    size_t at = file->size;
    while (at > fresh && file->bytes[at - 1] != '\n' && file->bytes[at - 1] != '\r') at--;
    if (at > fresh) *line_start = at;
    if (file->size - *line_start <= LINE_BYTES_MAX) return true;
    return io_fail(report, "line %" PRId64 " is longer than the limit of %d bytes",
                   line_number(source_span(file), file->bytes + *line_start), LINE_BYTES_MAX);
}

static bool read_all(source *file, int descriptor, io_report *report) {
    struct stat about;
    if (fstat(descriptor, &about) != 0) return io_fail_system(report, "read it", errno);
    size_t limit = io_memory_bytes() / 2, known = S_ISREG(about.st_mode) ? about.st_size : 0;
    if (known > limit) return fail_size(report);
    size_t capacity = known + FIRST_BYTES, line_start = 0;
    if (!(file->bytes = io_allocate((int64_t)capacity + 1, 1))) return io_fail_memory(report);

    for (size_t goal = FIRST_BYTES;;) {
        size_t fresh = file->size;
        if (!source_fill(file, goal, descriptor, report)) return false;
        if (!source_starts_with(file, NPY_MAGIC)) {
            if (fresh == 0 && !source_check_text(file, report)) return false;
            if (!check_line(file, &line_start, fresh, report)) return false;
        }
        if (file->size < goal) return true;
        if (file->size > limit) return fail_size(report);
        if (file->size == capacity) {
            capacity *= 2;
            char *grown = realloc(file->bytes, capacity + 1);
            if (!grown) return io_fail_memory(report);
            file->bytes = grown;
        }
        goal = capacity - file->size < STEP_BYTES ? capacity : file->size + STEP_BYTES;
    }
}

bool source_read(source *file, const char *path, io_report *report) {
    *file = (source){0};
    int descriptor = path ? open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY) : STDIN_FILENO;
    if (descriptor < 0) return io_fail_system(report, "open it", errno);
    bool done = read_all(file, descriptor, report);
    if (path) close(descriptor);
    return done;
}
