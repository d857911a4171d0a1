#include "tests/files/support.h"

#include "io/number.h"
#include "tests/support/folder.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

static struct folder scratch;
static char home[PATH_MAX];

void enter_scratch_folder(void) {
    scratch = folder_new();
    ck_assert(getcwd(home, sizeof home) && chdir(scratch.text) == 0);
}

void leave_scratch_folder(void) {
    ck_assert(chdir(home) == 0);
    folder_remove(&scratch);
}

int count_files(void) { return folder_count("."); }

void put_file(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    ck_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

void append_gzip(const char *path, const void *bytes, size_t size) {
    gzFile file = gzopen(path, "a");
    ck_assert(file && gzfwrite(bytes, 1, size, file) == size && gzclose(file) == Z_OK);
}

const char *file_text(const char *path) {
    static char text[4096];
    FILE *file = fopen(path, "r");
    ck_assert_msg(file, "%s is missing", path);
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    return text;
}

static void describe_value(FILE *out, const contents *data, const char *before, const void *value) {
    char text[NUMBER_BYTES];
    const pld_type part = type_of_parts(data->type);
    *number_print(text, part, value, false) = '\0';
    fprintf(out, "%s%s", before, text);
    if (part == data->type) return;
    *number_print(text, part, (const char *)value + type_size(part), false) = '\0';
    fprintf(out, ",%s", text);
}

static void describe(FILE *out, const contents *data) {
    fputs(type_short_name(data->type), out);
    if (contents_is_sparse(data)) {
        fprintf(out, " %" PRId64 "x%" PRId64 " {", data->rows, data->columns);
        for (int64_t i = 0; i < data->count; i++) {
            fprintf(out, "%s%" PRId64 ",%" PRId64, i ? " " : "", data->row_indices[i],
                    data->column_indices[i]);
            describe_value(out, data, "=", contents_value(data, i));
        }
        fputs("}", out);
        return;
    }
    if (data->dimensions > 2) { /* in the order of memory */
        for (int axis = 0; axis < data->dimensions; axis++)
            fprintf(out, "%s%" PRId64, axis ? "x" : " ", data->extents[axis]);
        fputs(data->layout == PLD_ROW_MAJOR ? " C" : " F", out);
        for (int64_t i = 0; i < data->count; i++)
            describe_value(out, data, " ", contents_value(data, i));
        return;
    }
    const char *opening[] = {" (", "", " ["}, *closing[] = {")", "", "]"};
    fputs(opening[data->dimensions], out);
    for (int64_t i = 0; i < data->count; i++) {
        int64_t column = i % data->columns;
        const char *before = data->dimensions == 1 || column ? " " : i ? "; " : "";
        describe_value(out, data, before, contents_at(data, i / data->columns, column));
    }
    fputs(closing[data->dimensions], out);
}

void expect_reading(const void *bytes, size_t size, const read_options *options,
                    const char *expected, const char *note) {
    contents data;
    io_report report;
    excerpt input = excerpt_of((span){bytes, (const char *)bytes + size});
    if (!parse_bytes(&data, bytes, size, options, &report)) {
        ck_assert_msg(*expected == '!' && strstr(report.message, expected + 1),
                      "%s: expected %s, got the error: %s", input.text, expected, report.message);
        ck_assert_int_eq(report.status, PLD_E_FILE);
        return;
    }
    char got[1024];
    FILE *out = fmemopen(got, sizeof got, "w");
    ck_assert(out);
    describe(out, &data);
    fclose(out);
    contents_free(&data);
    ck_assert_msg(strcmp(got, expected) == 0, "%s: expected %s, got %s", input.text, expected, got);
    bool noted = note ? !*note : report.note_count == 0;
    for (int i = 0; note && i < report.note_count; i++) noted |= !!strstr(report.notes[i], note);
    ck_assert_msg(noted, "%s: expected the note \"%s\", got \"%s\"", input.text, note ? note : "",
                  report.notes[0]);
}

size_t make_npy(char *to, int version, const char *header, const void *elements, size_t size) {
    size_t length = strlen(header);
    char *end = stpcpy(to, NPY_MAGIC);
    *end++ = (char)version;
    *end++ = 0;
    for (int i = 0; i < (version == 1 ? 2 : 4); i++) *end++ = (char)(length >> 8 * i);
    end = mempcpy(stpcpy(end, header), elements, size);
    return end - to;
}

uint64_t next_random(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U; /* Knuth's MMIX generator */
    return *state ^ *state >> 32;
}
