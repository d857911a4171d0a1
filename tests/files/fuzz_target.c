/* What must hold for any bytes at all. `make fuzz` gives this to libFuzzer, and fuzz.c gives
 * it seeded damage. */
#include "tests/files/fuzz_target.h"

#include <stdio.h>
#include <stdlib.h>

bool parse_bytes(contents *data, const void *bytes, size_t size, const read_options *options,
                 io_report *report) {
    source file = {malloc(size + 1), size};
    if (!file.bytes) abort();
    memcpy(file.bytes, bytes, size);
    *data = (contents){0};
    *report = (io_report){0};
    bool done = (source_starts_with(&file, NPY_MAGIC) || source_check_text(&file, report)) &&
                formats_parse(data, &file, options, report);
    if (!done) contents_free(data);
    free(file.bytes);
    return done;
}

static bool is_consistent(const contents *data, const read_options *options) {
    if (options->type && data->type != options->type) return false;
    if (options->column && data->dimensions != 1) return false;
    if (!contents_is_sparse(data)) return data->count == data->rows * data->columns;
    for (int64_t i = 0; i < data->count; i++)
        if (data->row_indices[i] < 0 || data->row_indices[i] >= data->rows ||
            data->column_indices[i] < 0 || data->column_indices[i] >= data->columns)
            return false;
    return true;
}

/* One line of UTF-8 that a terminal takes no command from. */
static bool is_presentable(const char *message) {
    for (const char *at = message; *at; at++)
        if ((unsigned char)*at < ' ' || *at == 0x7F ||
            (at[0] == '\xC2' && (unsigned char)at[1] < 0xA0))
            return false;
    return *message && is_utf8(span_of(message));
}

static bool are_equal(const contents *a, const contents *b) {
    return a->type == b->type && a->rows == b->rows && a->columns == b->columns &&
           a->count == b->count && memcmp(a->values, b->values, contents_bytes(a)) == 0;
}

static bool is_plain_text(const char *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        if ((bytes[i] < ' ' || bytes[i] > '~') && bytes[i] != '\n' && bytes[i] != '\t')
            return false;
    return source_check_text(&(source){(char *)bytes, size}, &(io_report){0}); /* no "%PDF-" */
}

/* In UTF-16 with CRLF. `data` is NULL if the plain text was refused. */
static bool reads_alike_from_windows(const contents *data, const char *bytes, size_t size,
                                     const read_options *options) {
    char *wide = calloc(4 * size + 3, 1), *end = wide;
    if (!wide) abort();
    end = stpcpy(end, "\xFF\xFE");
    for (size_t i = 0; i < size; i++, end += 2) {
        if (bytes[i] == '\n') *end = '\r', end += 2;
        *end = bytes[i];
    }
    contents again;
    io_report report;
    bool is_read = parse_bytes(&again, wide, end - wide, options, &report);
    bool alike = data ? is_read && are_equal(data, &again) : !is_read;
    contents_free(&again);
    free(wide);
    return alike;
}

const char *fault_in_reading(bool *is_read, const char *bytes, size_t size, unsigned choice) {
    static const char *const columns[] = {NULL, NULL, NULL, "x", "\u00C4 b", "0", "1", "2020"};
    const read_options options = {.column = columns[choice % 8],
                                  .tridiagonal = choice / 8 % 4 == 1,
                                  .type = (const pld_type[]){0, PLD_I32, PLD_I64, PLD_F32, PLD_F64,
                                                             0, PLD_U8, PLD_C64}[choice / 32 % 8],
                                  .skip_missing = choice >> 8 & 1,
                                  .skip_lines = choice >> 9 & 1,
                                  .header = (const int[]){0, 0, 1, PLD_NONE}[choice >> 10 & 3],
                                  .separator = "\0\0\0\0,; \n"[choice >> 12 & 7],
                                  .decimal_mark = "\0,"[choice >> 15 & 1],
                                  .threads = 1};
    contents data;
    io_report report;
    const char *fault = NULL;
    *is_read = parse_bytes(&data, bytes, size, &options, &report);
    if (*is_read && !is_consistent(&data, &options)) fault = "the contents are inconsistent";
    if (!*is_read && report.status != PLD_E_FILE) fault = "the status is not PLD_E_FILE";
    if (!*is_read && !is_presentable(report.message)) fault = "the message cannot be shown";
    for (int i = 0; i < report.note_count; i++)
        if (!is_presentable(report.notes[i])) fault = "a note cannot be shown";
    if (is_plain_text(bytes, size) &&
        !reads_alike_from_windows(*is_read ? &data : NULL, bytes, size, &options))
        fault = "it reads differently in UTF-16 with CRLF";
    contents_free(&data);
    return fault;
}

/* The last two bytes choose the options. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    if (size < 2) return 0;
    bool is_read;
    const char *fault = fault_in_reading(&is_read, (const char *)bytes, size - 2,
                                         bytes[size - 2] << 8 | bytes[size - 1]);
    if (!fault) return 0;
    fprintf(stderr, "%s\n", fault);
    abort();
}
