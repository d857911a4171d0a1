/* The formats of files. This is plain host code that needs no runtime and prints nothing, so the
 * library and the command share it. */
#ifndef IO_FORMATS_H
#define IO_FORMATS_H

#include "io/contents.h"

#include <pleiad/runtime.h>

typedef enum {
    FORMAT_TEXT,
    FORMAT_CSV,
    FORMAT_TSV,
    FORMAT_NPY,
    FORMAT_MTX,
    FORMAT_FOREIGN /* named for a format that is not written here, such as .xlsx */
} file_format;

/* Those of pld_load_options mean the same here. */
typedef struct {
    pld_type type;
    const char *column;
    bool skip_missing;
    int64_t skip_lines;
    int header;
    char separator, decimal_mark;
    file_format named; /* what the file's name promises */
    bool only_start;   /* more text follows: judge this much, and read no values */
    int threads;       /* 0: OpenMP's default */
    bool as_flags;     /* messages name the command's flags, and not the library's fields */
    bool is_whole;     /* there is no choice of a column, so messages offer none */
    /* A table is a diagonal beside an off-diagonal, whose last cell is NaN if it is no number. It
     * may follow a line with the number of rows. Then that cell is always NaN, and a first column
     * of three is dropped. */
    bool tridiagonal;
} read_options;

/* Whether the character can part cells: it is no part of a number, a quote or a comment. */
#define SEPARATOR_MARKS ",;|:!$&*/=@^_~"
bool is_separator(char c);

file_format format_of(const char *path);

/* The format that a file to be read is named for, which a last ".gz" does not change. */
file_format format_promised(const char *path);

#define FORMATS_WRITTEN "the formats written are .npy, .mtx, .csv, .tsv and plain text"

/* Fails unless a file of the format can hold such an array, so that it loads again. */
bool formats_can_hold(file_format format, pld_type type, int dimensions, io_report *report);

/* Only Matrix Market takes sparse contents. A NULL path is standard output. */
bool formats_write(const char *path, file_format format, const contents *data, int threads,
                   io_report *report);

#endif
