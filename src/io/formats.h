/* The formats of files. This is plain host code that needs no runtime and prints nothing, so the
 * library and the command share it. */
#ifndef IO_FORMATS_H
#define IO_FORMATS_H

#include "io/contents.h"

typedef struct {
    pld_type type;      /* 0: the file's own */
    const char *column; /* NULL: all */
    int threads;        /* 0: OpenMP's default */
    /* A table is a diagonal beside an off-diagonal, whose last cell is ignored. It may follow a
     * line with the number of rows, and then a first column of three is dropped. */
    bool tridiagonal;
} read_options;

typedef enum {
    FORMAT_NPY,
    FORMAT_MTX,
    FORMAT_CSV,
    FORMAT_TSV,
    FORMAT_TEXT,
    FORMAT_FOREIGN /* named for a format that is not written here, such as .xlsx */
} file_format;

file_format format_of(const char *path);
#define FORMATS_WRITTEN "the formats written are .npy, .mtx, .csv, .tsv and plain text"

/* Only Matrix Market takes sparse contents. A NULL path is standard output. */
bool formats_write(const char *path, file_format format, const contents *data, int threads,
                   io_report *report);

#endif
