/* A reader and a writer for each format. A reader that fails leaves contents for contents_free. */
#ifndef IO_CODECS_H
#define IO_CODECS_H

#include "io/formats.h"
#include "io/sink.h"
#include "io/source.h"

/* Reads bytes in any format. The contents may take the bytes over, which leaves NULL in their
 * place. */
bool formats_parse(contents *data, source *file, const read_options *options, io_report *report);

/* Fails if a long file's start shows that formats_parse would. `file_bytes` is 0 for a stream. Sets
 * `claimed` if the header gives the file's size. */
bool formats_check_start(size_t *claimed, source start, size_t file_bytes, read_options options,
                         io_report *report);

bool npy_read(contents *data, source *file, io_report *report);
void npy_write(sink *out, const contents *data);

bool mtx_has_banner(span text);
bool mtx_read(contents *data, span text, const read_options *options, io_report *report);
void mtx_write(sink *out, const contents *data);

/* Fails if repeated entries of integers add up to more than their type holds. */
bool repeats_check(contents *sparse, io_report *report);

bool table_read(contents *data, span text, const read_options *options, io_report *report);
void table_write(sink *out, const contents *data, char separator, bool typed);

/* The column that `name` gives by its number, or -1. */
int64_t column_position(const char *name);

/* The same, checked, among so many columns that have no names. */
bool column_find(int64_t *position, int64_t columns, const char *name, io_report *report);

/* Fails for a sparse matrix or a tensor, from which no column can be taken. */
bool columns_exist(const contents *data, const char *name, io_report *report);

#endif
