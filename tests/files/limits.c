/* Past a limit, reading stops early. Each test allows itself little memory, and counts what is
 * taken from a pipe that would never end. */
#include "io/peers.h"
#include "tests/files/support.h"
#include "tests/support/memory_use.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MIB = 1 << 20, MEMORY = 128 * MIB, EARLY = 48 * MIB };

#ifdef __SANITIZE_ADDRESS__
enum { IS_SANITIZED = 1 }; /* what is freed stays in memory */
#else
enum { IS_SANITIZED = 0 };
#endif

/* The sanitizers could not live under a limit that Linux enforces, so read_path checks this one. */
static void limit_memory(rlim_t bytes) {
    struct rlimit limit;
    ck_assert(getrlimit(RLIMIT_RSS, &limit) == 0);
    limit.rlim_cur = bytes < limit.rlim_max ? bytes : limit.rlim_max;
    ck_assert(setrlimit(RLIMIT_RSS, &limit) == 0);
}

/* A start, and then one text over and over. */
typedef struct {
    const char *start;
    size_t start_bytes;
    const char *repeated;
    int64_t most, written; /* of the repeated bytes */
} feed;

static void *write_feed(void *argument) {
    feed *what = argument;
    char block[1 << 16];
    size_t length = strlen(what->repeated), size = sizeof block / length * length;
    for (size_t i = 0; i < size; i++) block[i] = what->repeated[i % length];
    sink out = {.descriptor = open("pipe", O_WRONLY)};
    sink_write(&out, what->start, what->start_bytes);
    for (; !out.error && what->written < what->most; what->written += (int64_t)size)
        sink_write(&out, block, size);
    close(out.descriptor);
    return NULL;
}

static bool read_path(contents *data, const char *path, const char *column, io_report *report) {
    *report = (io_report){0};
    const int64_t before = peak_bytes();
    limit_memory(MEMORY);
    bool done =
        peers_read(data, NULL, path, READ_BY_FIRST, &(read_options){.column = column}, report);
    limit_memory(RLIM_INFINITY);
    if (!IS_SANITIZED) ck_assert_int_le(peak_bytes() - before, MEMORY);
    return done;
}

static bool read_feed(contents *data, feed *what, const char *column, io_report *report) {
    pthread_t writer;
    ck_assert(mkfifo("pipe", 0600) == 0 && pthread_create(&writer, NULL, write_feed, what) == 0);
    bool done = read_path(data, "pipe", column, report);
    pthread_join(writer, NULL);
    return done;
}

static void expect_cause(const io_report *report, const char *cause) {
    ck_assert_msg(report->status == PLD_E_FILE && strstr(report->message, cause),
                  "expected \"%s\" in \"%s\"", cause, report->message);
}

#define TEXT(literal) literal, sizeof(literal) - 1
#define NPY(shape) \
    TEXT(NPY_MAGIC "\1\0\x48\0{'descr': '|u1', 'fortran_order': False, 'shape': " shape "}\n")

static const struct {
    feed endless;
    const char *cause;
    int64_t taken; /* at most */
    const char *column;
} streams[] = {
    {{TEXT(""), .repeated = "1,-2\n"}, "larger than the limit of 67108864", MEMORY / 2, NULL},
    {{TEXT("1\n2\n"), .repeated = "3"},
     "line 3 is longer than the limit of 8388608",
     MEMORY / 8,
     NULL},
    {{TEXT(""), .repeated = "words\n"}, "within 10000 lines", EARLY, NULL},
    {{TEXT("x,y\n"), .repeated = "1,2\n"}, "no column \"z\"", EARLY, "z"},
    {{TEXT("\x1F\x8B\x08\x08\0\0\0\0\0\3"), .repeated = "endless name"},
     "larger than the limit",
     MEMORY / 2,
     NULL},
    {{TEXT(""), .repeated = "\1\2"}, "binary", 0, NULL},
    {{TEXT("%%MatrixMarket matrix array quaternion general\n"), .repeated = "1\n"},
     "quaternion",
     EARLY,
     NULL},
    {{TEXT(NPY_MAGIC "\2\0\0\0\0\x40"), .repeated = " "}, "header claims 1073741824", EARLY, NULL},
    {{NPY("(1000000000000000,) "), .repeated = "1"}, "larger than the limit", EARLY, NULL},
    {{NPY("(3,)                "), .repeated = "1"}, "ends at byte 85", EARLY, NULL},
};

START_TEST(refuses_an_endless_stream) {
    feed what = streams[_i].endless;
    what.most = INT64_MAX;
    contents data;
    io_report report;
    ck_assert(!read_feed(&data, &what, streams[_i].column, &report));
    expect_cause(&report, streams[_i].cause);
    ck_assert_int_le(what.written, streams[_i].taken + 2 * (int64_t)MIB); /* the pipe holds some */
}
END_TEST

/* The files are holes, but for their start. */
START_TEST(refuses_a_large_file) {
    contents data;
    io_report report;
    put_file("a", "1\n");
    ck_assert(truncate("a", MEMORY / 2 + 1) == 0 && !read_path(&data, "a", NULL, &report));
    expect_cause(&report, "larger than the limit");

    FILE *file = fopen("a", "w");
    ck_assert(file && fwrite(streams[8].endless.start, streams[8].endless.start_bytes, 1, file));
    ck_assert(fclose(file) == 0 && truncate("a", MEMORY / 2) == 0);
    ck_assert(!read_path(&data, "a", NULL, &report));
    expect_cause(&report, "cut short at byte 67108864");
}
END_TEST

/* Either its text is past the limit, or its text and its values together. */
START_TEST(refuses_a_gzip_bomb) {
    static char ones[MIB];
    for (size_t i = 0; i < sizeof ones; i++) ones[i] = i % 2 ? '\n' : '1';
    for (int i = 0; i < (_i ? 30 : 2 * MEMORY / MIB); i++) append_gzip("a.gz", ones, sizeof ones);
    contents data;
    io_report report;
    ck_assert(!read_path(&data, "a.gz", NULL, &report));
    if (_i)
        ck_assert_int_eq(report.status, PLD_E_MEMORY);
    else
        expect_cause(&report, "larger than the limit");
}
END_TEST

/* The start that is judged ends inside a character, and what is noted of it is noted once. */
START_TEST(reads_a_long_stream) {
    char row[1024], *end = stpcpy(row, "7,");
    while (end < row + 1000) end = stpcpy(end, "\u20AC");
    end = stpcpy(end, "\n");
    feed what = {TEXT("Title\n\nH\u00F6he,text\n"), row, .most = 34 * (int64_t)MIB};
    contents data;
    io_report report;
    ck_assert_msg(read_feed(&data, &what, "H\u00F6he", &report), "%s", report.message);
    ck_assert(data.rows == what.written / (end - row) && report.note_count == 1);
    contents_free(&data);
}
END_TEST

/* Looking for the line's end from each cell would take quadratic time. */
START_TEST(reads_a_long_line) {
    feed what = {TEXT(""), "\"1\" ", .most = 2 * (int64_t)MIB};
    contents data;
    io_report report;
    ck_assert_msg(read_feed(&data, &what, NULL, &report), "%s", report.message);
    ck_assert(data.rows == 1 && data.columns == what.written / 4);
    contents_free(&data);
}
END_TEST

void add_limit_tests(TCase *tests) {
    tcase_add_loop_test(tests, refuses_an_endless_stream, 0, COUNT(streams));
    tcase_add_test(tests, refuses_a_large_file);
    tcase_add_loop_test(tests, refuses_a_gzip_bomb, 0, 2);
    tcase_add_test(tests, reads_a_long_stream);
    tcase_add_test(tests, reads_a_long_line);
}
