/* Reads a whole file into memory, and gives up early on one that is too large or unreadable. */
#include "io/codecs.h"
#include "io/gzip.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FIRST_BYTES = 1 << 16, STEP_BYTES = 1 << 24, LINE_BYTES_MAX = 1 << 30 };

/* The start holds the longest header or preamble, in any encoding. Judging it takes about as long
 * as reading a few times as much, so smaller files are just read. */
enum { START_BYTES = 5 << 20, JUDGE_AFTER_BYTES = 32 << 20 };

typedef struct {
    source *file;
    size_t capacity, most_bytes, most_line_bytes;
    size_t line_start; /* of the last line so far */
    io_report *report;
    int descriptor;
    gzip *packed; /* NULL if the file is not */
} intake;

static bool fill(intake *in, size_t size) {
    source *file = in->file;
    if (!in->packed) {
        bool is_start = file->size == 0;
        if (!source_fill(file, size, in->descriptor, in->report)) return false;
        if (!is_start || !source_starts_with(file, GZIP_MAGIC)) return true;
        in->packed = gzip_open(file, in->descriptor, in->most_bytes);
        if (!in->packed) return io_fail_memory(in->report);
        file->size = 0;
    }
    return gzip_fill(file, size, in->packed, in->report);
}

static bool ends_line(char c) { return c == '\n' || c == '\r'; }

/* A step is no longer than a line may be, so only a line that reaches into it can be too long. */
static bool check_line(intake *in, size_t fresh) {
    const source *file = in->file;
    size_t end = fresh, start = file->size;
    while (end < file->size && !ends_line(file->bytes[end])) end++;
    if (end - in->line_start > in->most_line_bytes)
        return io_fail(in->report, "line %" PRId64 " is longer than the limit of %zu bytes",
                       line_number(source_span(file), file->bytes + in->line_start),
                       in->most_line_bytes);
    while (start > end && !ends_line(file->bytes[start - 1])) start--;
    if (start > end) in->line_start = start;
    return true;
}

static size_t least(size_t a, size_t b) { return a < b ? a : b; }

/* One byte past the limit shows that the file goes on. */
static bool grow(intake *in) {
    in->capacity = least(2 * in->capacity, in->most_bytes + 1);
    char *grown = realloc(in->file->bytes, in->capacity + 1);
    if (grown) in->file->bytes = grown;
    return grown || io_fail_memory(in->report);
}

static bool read_all(intake *in, const read_options *options) {
    source *file = in->file;
    io_report *report = in->report;
    struct stat about;
    if (fstat(in->descriptor, &about) != 0) return io_fail_system(report, "read it", errno);
    size_t known = S_ISREG(about.st_mode) ? about.st_size : 0;
    if (known > in->most_bytes) return source_fail_size(in->most_bytes, report);
    in->capacity = known + FIRST_BYTES;
    if (!(file->bytes = io_allocate((int64_t)in->capacity + 1, 1))) return io_fail_memory(report);

    size_t step = least(STEP_BYTES, in->most_line_bytes), claimed = SIZE_MAX;
    for (size_t goal = FIRST_BYTES;; goal = least(in->capacity, file->size + step)) {
        size_t fresh = file->size;
        if (!fill(in, goal)) return false;
        if (!source_starts_with(file, NPY_MAGIC) &&
            !((fresh > 0 || source_check_text(file, report)) && check_line(in, fresh)))
            return false;
        if (file->size < goal) return true;
        if (fresh < JUDGE_AFTER_BYTES && file->size >= JUDGE_AFTER_BYTES &&
            !formats_check_start(&claimed, (source){file->bytes, START_BYTES},
                                 in->packed ? 0 : known, *options, report))
            return false;
        if (file->size > claimed)
            return io_fail(report, "the array ends at byte %zu, before the file does", claimed);
        if ((claimed == SIZE_MAX ? file->size : claimed) > in->most_bytes)
            return source_fail_size(in->most_bytes, report);
        if (file->size == in->capacity && !grow(in)) return false;
    }
}

bool source_read(source *file, const char *path, const read_options *options, io_report *report) {
    *file = (source){0};
    size_t memory = io_memory_bytes();
    intake in = {.file = file,
                 .most_bytes = memory / 2,
                 .most_line_bytes = least(LINE_BYTES_MAX, memory / 16),
                 .report = report,
                 .descriptor = path ? open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY) : STDIN_FILENO};
    if (in.descriptor < 0) return io_fail_system(report, "open it", errno);
    bool done = read_all(&in, options);
    gzip_close(in.packed);
    if (path) close(in.descriptor);
    return done;
}
