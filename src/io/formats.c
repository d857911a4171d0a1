/* Picks the format: by a file's first bytes for reading, and by its name for writing. */
#include "io/codecs.h"
#include "io/npy/npy.h"

#include <stdlib.h>

static file_format format_named(span name) {
    static const char *const foreign[] = {
        ".npz", ".gz",   ".bz2", ".xz",  ".zst", ".zip",     ".xls",     ".xlsx", ".ods", ".json",
        ".xml", ".hdf5", ".h5",  ".mat", ".nc",  ".parquet", ".feather", ".pkl",  ".bin", NULL};
    const char *dot = memrchr(name.at, '.', span_length(name));
    span extension = {dot ? dot : name.end, name.end};
    if (span_is(extension, ".npy")) return FORMAT_NPY;
    if (span_is(extension, ".mtx")) return FORMAT_MTX;
    if (span_is(extension, ".csv")) return FORMAT_CSV;
    if (span_is(extension, ".tsv") || span_is(extension, ".tab")) return FORMAT_TSV;
    return span_is_any(extension, foreign) ? FORMAT_FOREIGN : FORMAT_TEXT;
}

file_format format_of(const char *path) { return format_named(span_of(path ? path : "")); }

file_format format_promised(const char *path) {
    span name = span_of(path ? path : "");
    if (span_length(name) > 3 && span_is((span){name.end - 3, name.end}, ".gz")) name.end -= 3;
    return format_named(name);
}

bool is_separator(char c) { return span_has(span_of("\t\n " SEPARATOR_MARKS), c); }

static bool choose_column(contents *data, const char *name, io_report *report) {
    int64_t position = 0;
    return !name || (columns_exist(data, name, report) &&
                     column_find(&position, data->columns, name, report) &&
                     contents_keep_column(data, position, report));
}

bool formats_parse(contents *data, source *file, const read_options *options, io_report *report) {
    *data = (contents){0};
    if (options->named == FORMAT_NPY || source_starts_with(file, NPY_MAGIC))
        return npy_read(data, file, report) && choose_column(data, options->column, report) &&
               contents_convert(
                   data, options->type ? options->type : npy_usual_type(data, npy_all_fit(data)),
                   report);
    if (!source_decode(file, report)) return options->only_start;
    span text = source_span(file);
    const bool is_table = options->named != FORMAT_MTX && !mtx_has_banner(text);
    read_options of_parts = *options;
    of_parts.type = type_of_parts(options->type);
    if (!(is_table ? table_read(data, text, &of_parts, report)
                   : mtx_read(data, text, options, report)))
        return false;
    return options->only_start ||
           ((is_table || choose_column(data, options->column, report)) &&
            (!options->type || contents_convert(data, options->type, report)));
}

bool formats_can_hold(file_format format, pld_type type, int dimensions, io_report *report) {
    if (dimensions > 2 && format != FORMAT_NPY)
        return io_fail(report, "only a .npy file holds %d dimensions", dimensions);
    return !type_is_complex(type) || format == FORMAT_NPY || format == FORMAT_MTX ||
           io_fail(report, "only .npy and .mtx files hold complex numbers");
}

bool formats_check_start(size_t *claimed, source start, size_t file_bytes, read_options options,
                         io_report *report) {
    if (options.named == FORMAT_NPY || source_starts_with(&start, NPY_MAGIC)) {
        npy_header about = {0};
        bool may_do = npy_describe(&about, &start, file_bytes, report);
        *claimed = about.end;
        return may_do;
    }
    source copy = {malloc(start.size + 1), start.size};
    if (!copy.bytes) return io_fail_memory(report);
    /* Half a character would make UTF-8 look like Latin-1. Steps of 4 suit every encoding. */
    while (copy.size >= 4 && start.bytes[copy.size - 1] & 0x80) copy.size -= 4;
    memcpy(copy.bytes, start.bytes, copy.size);
    options.only_start = true;
    io_report own = {0}; /* reading the whole will make the notes again */
    bool may_do = formats_parse(&(contents){0}, &copy, &options, &own);
    if (!may_do) *report = own;
    free(copy.bytes);
    return may_do;
}

bool formats_write(const char *path, file_format format, const contents *data, int threads,
                   io_report *report) {
    sink out;
    if (!sink_open(&out, path, threads, report)) return false;
    switch (format) {
    case FORMAT_NPY: npy_write(&out, data); break;
    case FORMAT_MTX: mtx_write(&out, data); break;
    case FORMAT_CSV: table_write(&out, data, ',', true); break;
    case FORMAT_TSV: table_write(&out, data, '\t', true); break;
    default: table_write(&out, data, ' ', path != NULL);
    }
    return sink_close(&out, report);
}
