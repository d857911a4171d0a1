/* A .npy file's header and elements apart, so that a rank can take only its part. */
#ifndef IO_NPY_NPY_H
#define IO_NPY_NPY_H

#include "io/formats.h"
#include "io/sink.h"
#include "io/source.h"

#include <time.h>

enum {
    NPY_PREFIX_BYTES = 12,         /* these say how long any header is */
    NPY_WRITTEN_HEADER_BYTES = 128 /* a multiple of 64, as the format asks; any shape fits */
};

typedef struct {
    char kind; /* b, i, u, f or c */
    int bytes;
    bool big_endian;
    pld_type widened;
} npy_element;

typedef struct {
    contents stored; /* with no values */
    npy_element element;
    size_t offset, end; /* of the elements; an end of PTRDIFF_MAX stands for any more */
} npy_header;

/* How many of a file's first bytes npy_describe needs, given NPY_PREFIX_BYTES of them. */
size_t npy_header_bytes(const source *start);

/* Reads the header from the start of a file, and checks it against the file's size, unless that is
 * 0. */
bool npy_describe(npy_header *about, const source *start, size_t file_bytes, io_report *report);

/* Gives `data` its values from those stored at `offset`. It may take the bytes over, which leaves
 * NULL in their place. */
bool npy_decode(contents *data, source *stored, size_t offset, npy_element item, io_report *report);

/* The type that a file loads as, unless another is asked for. Unsigned vectors and matrices become
 * signed, if `all_fit` an int64_t. */
pld_type npy_usual_type(const contents *stored, bool all_fit);
bool npy_all_fit(const contents *decoded);

void npy_write_header(sink *out, const contents *data);

/* Equal in two processes only if they have opened the same file. A copy can be given its original's
 * inode number and time of writing, but not its time of change. Device numbers would not do, since
 * each machine gives a shared file system its own. */
typedef struct {
    uint64_t file_system, inode, size;
    struct timespec written, changed;
} file_identity;

/* A regular file, from which lines are read as they are asked for. */
typedef struct {
    int descriptor;
    bool is_npy; /* it starts as one does */
    file_identity identity;
    npy_header header;
    int64_t column;  /* to keep of each row, or -1 */
    contents loaded; /* the whole as the options make it, with no values */
} npy_file;

/* npy_close follows, also after a failure. */
bool npy_open(npy_file *file, const char *path, const read_options *options, io_report *report);
void npy_close(npy_file *file);

/* Of the whole file. */
bool npy_checksum(uint32_t *checksum, const npy_file *file, io_report *report);

/* Lines [from, to) of `loaded`. A failure leaves contents for contents_free. */
bool npy_read_lines(contents *part, const npy_file *file, int64_t from, int64_t to,
                    io_report *report);

#endif
