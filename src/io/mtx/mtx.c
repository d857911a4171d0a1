/* Matrix Market: a banner, comments, a line of sizes, and then entries with indices from 1
 * (coordinate) or all values by columns (array). A symmetric matrix stores one triangle. */
#include "codelets/common/number.h"
#include "io/codecs.h"
#include "io/number.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct {
    span text;
    span line;        /* what is left of the current one */
    const char *next; /* line */
    io_report *report;
    bool coordinate, pattern, integer, is_complex, mirrored, skew, hermitian;
    int64_t stored; /* entries that the header promises */
} reader;

static int64_t this_line(const reader *in) { return line_number(in->text, in->line.at); }
static io_report *blame(const reader *in) { return io_blame(in->report, in->text, in->line.at); }

/* Moves to the next line that is neither empty nor a comment. */
static bool next_line(reader *in) {
    while (in->next < in->text.end) {
        span line = span_line(in->next);
        in->next = line.end + 1;
        in->line = span_trim(line);
        if (in->line.at < in->line.end && *in->line.at != '%') return true;
    }
    in->line.at = in->line.end;
    return false;
}

static span take_word(span *line) {
    *line = span_trim(*line);
    span word = {line->at, line->at};
    while (word.end < line->end && !is_blank(*word.end)) word.end++;
    line->at = word.end;
    return word;
}

static bool fail_word(const reader *in, span word, const char *expected) {
    return io_fail_more(blame(in), "expected %s, found %s", expected,
                        word.at < word.end ? excerpt_of(word).text : "the end of the line");
}

static bool end_line(reader *in) {
    span word = take_word(&in->line);
    return word.at == word.end || *word.at == '%' || fail_word(in, word, "the end of the line");
}

static bool take_banner(span *text) {
    while (text->at < text->end && (is_blank(*text->at) || *text->at == '\n')) text->at++;
    if (!span_take(text, "%")) return false;
    span_take(text, "%");
    *text = span_trim(*text);
    return span_take(text, "MatrixMarket");
}

bool mtx_has_banner(span text) { return take_banner(&text); }

static bool read_banner(reader *in) {
    span rest = in->text;
    if (!take_banner(&rest)) return io_fail(in->report, "line 1: expected %%%%MatrixMarket");
    in->line = span_line(rest.at);
    in->next = in->line.end + 1;

    span word = take_word(&in->line);
    if (!span_is(word, "matrix")) return fail_word(in, word, "matrix");
    word = take_word(&in->line);
    in->coordinate = span_is(word, "coordinate");
    if (!in->coordinate && !span_is(word, "array"))
        return fail_word(in, word, "coordinate or array");
    word = take_word(&in->line);
    in->pattern = in->coordinate && span_is(word, "pattern");
    in->integer = in->pattern || span_is(word, "integer") || span_is(word, "unsigned-integer");
    in->is_complex = span_is(word, "complex");
    if (!in->integer && !in->is_complex && !span_is(word, "real") && !span_is(word, "double"))
        return fail_word(in, word,
                         in->coordinate ? "real, complex, integer or pattern"
                                        : "real, complex or integer");
    word = take_word(&in->line);
    in->skew = span_is(word, "skew-symmetric");
    in->hermitian = span_is(word, "hermitian");
    in->mirrored = in->skew || in->hermitian || span_is(word, "symmetric");
    if (!in->mirrored && !span_is(word, "general"))
        return fail_word(in, word, "general, symmetric, skew-symmetric or hermitian");
    return true;
}

static bool take_size(int64_t *size, reader *in, const char *what) {
    span word = take_word(&in->line);
    return (number_parse(size, PLD_I64, word) == NUMBER_OK && *size >= 0) ||
           fail_word(in, word, what);
}

static bool read_sizes(contents *data, reader *in, pld_type type) {
    int64_t rows, columns;
    if (!next_line(in))
        return io_fail(in->report, "it is cut short at line %" PRId64 ", before its sizes",
                       this_line(in));
    if (!take_size(&rows, in, "the number of rows") ||
        !take_size(&columns, in, "the number of columns") ||
        (in->coordinate && !take_size(&in->stored, in, "the number of entries")) || !end_line(in))
        return false;
    *data = contents_dense(type, 2, rows, columns);
    data->declared_symmetric = in->mirrored && !in->skew && !(in->hermitian && in->is_complex);

    /* Even a sparse matrix takes a word for each row, and its reductions one for each column. */
    int64_t limit = io_memory_bytes() / (int64_t)sizeof(int64_t);
    bool is_lopsided = in->mirrored && rows != columns;
    if (is_lopsided || rows > limit || columns > limit || data->count == INT64_MAX)
        return io_fail_more(blame(in), "a matrix of %" PRId64 " x %" PRId64 " %s", rows, columns,
                            is_lopsided ? "cannot be symmetric" : "is too large");
    if (!in->coordinate)
        in->stored = in->mirrored ? (data->count - rows) / 2 + (in->skew ? 0 : rows) : data->count;
    if (in->stored > (in->text.end - in->next) / 2)
        return io_fail(in->report,
                       "it is cut short: line %" PRId64 " claims %" PRId64
                       " entries, and only %td bytes follow",
                       this_line(in), in->stored, in->text.end - in->next);
    return true;
}

static bool fail_cut(const reader *in, int64_t found) {
    return io_fail(in->report,
                   "it is cut short at line %" PRId64 ", after %" PRId64 " of %" PRId64 " entries",
                   this_line(in), found, in->stored);
}

static bool negate(void *value, pld_type type) {
    switch (type) {
    case PLD_I32: return !__builtin_sub_overflow(0, *(int32_t *)value, (int32_t *)value);
    case PLD_I64: return !__builtin_sub_overflow(0, *(int64_t *)value, (int64_t *)value);
    case PLD_F32: *(float *)value = -*(float *)value; return true;
    case PLD_F64: *(double *)value = -*(double *)value; return true;
    default: return !number_at(type, value, 0).integer;
    }
}

/* Reads a number, and its image across the diagonal unless `image` is NULL. */
static bool take_number(void *value, void *image, bool negates, pld_type type, reader *in) {
    span word = in->pattern ? span_of("1") : take_word(&in->line);
    if (word.at == word.end) return fail_word(in, word, "a value");
    number_status status = number_parse(value, type, word);
    if (status == NUMBER_ROUNDED && !in->integer && type == PLD_F64) status = NUMBER_OK;
    if (status == NUMBER_FRACTION && in->integer)
        return fail_word(in, word, "an integer, as the banner says");
    if (status != NUMBER_OK)
        return io_fail_more(blame(in), "%s %s", excerpt_of(word).text,
                            number_complaint(status, type).text);
    if (!image) return true;
    memcpy(image, value, type_size(type));
    return !negates || negate(image, type) ||
           io_fail_more(blame(in), "the negative of %s does not fit in %s", excerpt_of(word).text,
                        type_short_name(type));
}

/* The same for a value, which is two numbers in a complex file. */
static bool take_value(char *value, char *image, pld_type type, reader *in) {
    const pld_type part = type_of_parts(type);
    const size_t size = type_size(part);
    if (!take_number(value, image, in->skew, part, in)) return false;
    if (in->is_complex && !take_number(value + size, image ? image + size : NULL,
                                       in->skew || in->hermitian, part, in))
        return false;
    return !in->is_complex || !in->hermitian || image || real_at(part, value, 1) == 0 ||
           io_fail_more(blame(in), "the diagonal of a Hermitian matrix must be real");
}

static bool take_index(int64_t *index, int64_t extent, reader *in, const char *what) {
    span word = take_word(&in->line);
    if (number_parse(index, PLD_I64, word) == NUMBER_OK && *index >= 1 && *index <= extent) {
        --*index;
        return true;
    }
    char expected[64];
    snprintf(expected, sizeof expected, "a %s from 1 to %" PRId64, what, extent);
    return fail_word(in, word, expected);
}

static bool read_coordinate(contents *data, reader *in) {
    data->count = in->mirrored ? 2 * in->stored : in->stored;
    if (!contents_allocate_beside(data, true, span_length(in->text), in->report)) return false;
    data->count = 0;
    bool in_triangle[2] = {false, false};
    for (int64_t entry = 0; entry < in->stored; entry++) {
        int64_t row, column;
        if (!next_line(in)) return fail_cut(in, entry);
        if (!take_index(&row, data->rows, in, "row") ||
            !take_index(&column, data->columns, in, "column"))
            return false;
        bool twice = in->mirrored && row != column;
        void *value = contents_value(data, data->count);
        void *image = twice ? contents_value(data, data->count + 1) : NULL;
        if (!take_value(value, image, data->type, in) || !end_line(in)) return false;

        if (twice) in_triangle[row < column] = true;
        if (in_triangle[0] && in_triangle[1])
            return io_fail_more(
                blame(in), "a symmetric file stores one triangle, and this has entries in both");
        if (in->skew && row == column &&
            (number_at(data->type, value, 0).real != 0 ||
             number_at(data->type, value, 0).imaginary != 0))
            return io_fail_more(blame(in), "the diagonal of a skew-symmetric matrix must be zero");

        for (int copy = 0; copy <= twice; copy++, data->count++) {
            data->row_indices[data->count] = copy ? column : row;
            data->column_indices[data->count] = copy ? row : column;
        }
    }
    return type_is_complex(data->type) || repeats_check(data, in->report);
}

static bool read_array(contents *data, reader *in) {
    data->layout = PLD_COLUMN_MAJOR;
    if (!contents_allocate_beside(data, false, span_length(in->text), in->report)) return false;
    if (in->skew) memset(data->values, 0, contents_bytes(data));
    int64_t found = 0;
    for (int64_t column = 0; found < in->stored; column++)
        for (int64_t row = in->mirrored ? column + in->skew : 0; row < data->rows; row++, found++) {
            if (!next_line(in)) return fail_cut(in, found);
            int64_t image_row = column, image_column = row;
            void *image =
                in->mirrored && row != column ? contents_at(data, image_row, image_column) : NULL;
            if (!take_value(contents_at(data, row, column), image, data->type, in) || !end_line(in))
                return false;
        }
    return true;
}

bool mtx_read(contents *data, span text, const read_options *options, io_report *report) {
    reader in = {.text = text, .next = text.at, .report = report};
    if (!read_banner(&in)) return false;
    if (options->only_start) return true;
    /* The caller converts between real and complex. */
    pld_type type = options->type ? type_of_parts(options->type) : in.integer ? PLD_I64 : PLD_F64;
    if (in.is_complex) type = type_is_real(type) ? type_as_complex(type) : PLD_C128;
    if (in.coordinate && type_is_unsigned(type))
        return io_fail(report, "it holds a sparse matrix, which cannot be %s",
                       type_short_name(type));
    span below_banner = {in.next, text.end};
    if (!read_sizes(data, &in, type)) return false;
    data->has_words = span_has(below_banner, '%');
    if (!(in.coordinate ? read_coordinate(data, &in) : read_array(data, &in))) return false;
    if (next_line(&in))
        return io_fail_more(blame(&in), "there are more entries than the %" PRId64 " declared",
                            in.stored);
    /* A sparse matrix cannot be complex. */
    return !in.coordinate || !(in.is_complex || type_is_complex(options->type)) ||
           contents_make_dense(data, report);
}

static char *print_entry(char *to, int64_t entry, const void *context) {
    const contents *data = context;
    const void *value = contents_value(data, entry);
    if (contents_is_sparse(data)) {
        to = charconv_print(to, PLD_I64, &(int64_t){data->row_indices[entry] + 1});
        *to++ = ' ';
        to = charconv_print(to, PLD_I64, &(int64_t){data->column_indices[entry] + 1});
        *to++ = ' ';
    } else {
        value = contents_at(data, entry % data->rows, entry / data->rows);
    }
    to = number_print(to, data->type, value, true);
    *to++ = '\n';
    return to;
}

void mtx_write(sink *out, const contents *data) {
    bool sparse = contents_is_sparse(data);
    char head[160], entries[NUMBER_BYTES] = "";
    if (sparse) snprintf(entries, sizeof entries, " %" PRId64, data->count);
    int length = snprintf(head, sizeof head,
                          "%%%%MatrixMarket matrix %s %s general\n%" PRId64 " %" PRId64 "%s\n",
                          sparse ? "coordinate" : "array",
                          type_is_complex(data->type) ? "complex"
                          : type_is_real(data->type)  ? "real"
                          : data->type == PLD_U64     ? "unsigned-integer"
                                                      : "integer",
                          data->rows, data->columns, entries);
    sink_write(out, head, length);
    sink_print_each(out, data->count, (size_t)3 * NUMBER_BYTES, print_entry, data);
}
