/* Where a file's bytes go. A regular file appears under its name only once it is complete. */
#ifndef IO_SINK_H
#define IO_SINK_H

#include "io/contents.h"

#include <limits.h>

typedef struct {
    int descriptor;
    int error; /* errno of the first write that failed; later writes do nothing */
    int threads;
    bool borrowed, replaces, is_shared;
    char target[PATH_MAX];    /* empty for a device or a pipe, which is written directly */
    char temporary[PATH_MAX]; /* empty while the new file has no name */
} sink;

/* The absolute name of the file that writing to `path` reaches, which need not exist yet. Unlike
 * realpath, it follows a link to such a file. A failure sets errno. */
bool path_resolve(char resolved[PATH_MAX], const char *path);

/* The same, and fails if the file is sure to be refused, as for want of permission. */
bool sink_check(char resolved[PATH_MAX], const char *path, io_report *report);

/* Whether it is there and is no regular file, or stands for an open one, as /dev/stdin does. Such a
 * name means something else in each process, and the file has no parts. */
bool path_is_stream(const char *path);

/* A NULL path is standard output. */
bool sink_open(sink *out, const char *path, int threads, io_report *report);
void sink_write(sink *out, const void *bytes, size_t size);

/* Writes the text of items 0 to count - 1. `print` makes that of one item, in at most `item_bytes`,
 * and returns its end. Several threads call it at once. */
void sink_print_each(sink *out, int64_t count, size_t item_bytes,
                     char *(*print)(char *to, int64_t item, const void *context),
                     const void *context);

/* For a regular file that several processes write. The one that opened it shares it, which gives it
 * a name in its folder. The others join it, given a copy of that sink, and must have closed it
 * before that one does. */
bool sink_share(sink *out, io_report *report);
bool sink_join(sink *out, const char *path, const sink *first, io_report *report);
void sink_seek(sink *out, int64_t offset);

/* Puts the file in place if every write succeeded, and otherwise leaves nothing behind. */
bool sink_close(sink *out, io_report *report);

/* Closes it, if it is open, as if a write had failed. */
void sink_discard(sink *out);

#endif
