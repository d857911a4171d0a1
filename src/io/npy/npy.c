/* NumPy's .npy: a magic string, a version, the header's length, the header as a Python dictionary,
 * and the elements. */
#include "io/npy/npy.h"

#include "io/codecs.h"
#include "io/number.h"

#include <inttypes.h>
#include <stdio.h>

enum { MAGIC_BYTES = sizeof NPY_MAGIC - 1, HEADER_BYTES_MAX = 1 << 20 };

static const char own_order = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>';

typedef struct {
    span descr;
    bool has_order, fortran_order, has_shape, structured;
    int dimensions;
    int64_t extents[PLD_MOST_DIMENSIONS];
} header;

static bool take(span *text, const char *token) {
    while (text->at < text->end && (is_blank(*text->at) || *text->at == '\n')) text->at++;
    return span_take(text, token);
}

static bool take_string(span *string, span *text) {
    if (!take(text, "'") && !take(text, "\"")) return false;
    *string = (span){text->at, memchr(text->at, text->at[-1], span_length(*text))};
    if (string->end) text->at = string->end + 1;
    return string->end;
}

static bool take_shape(header *head, span *text) {
    if (!take(text, "(")) return false;
    for (head->dimensions = 0; !take(text, ")"); head->dimensions++) {
        const char *digits = text->at;
        while (text->at < text->end && is_digit(*text->at)) text->at++;
        int64_t extent;
        if (!charconv_parse(&extent, PLD_I64, digits, text->at)) return false;
        if (head->dimensions < PLD_MOST_DIMENSIONS) head->extents[head->dimensions] = extent;
        take(text, "L"); /* Python 2's long integers */
        take(text, ",");
    }
    return true;
}

static bool take_entry(header *head, span *text) {
    span key;
    if (!take_string(&key, text) || !take(text, ":")) return false;
    if (span_is(key, "shape")) return head->has_shape = take_shape(head, text);
    if (span_is(key, "fortran_order")) {
        head->fortran_order = take(text, "True");
        return head->has_order = head->fortran_order || take(text, "False");
    }
    if (!span_is(key, "descr")) return false;
    head->structured = take(text, "[");
    return !head->structured && take_string(&head->descr, text);
}

static bool take_dictionary(header *head, span *text) {
    if (!take(text, "{")) return false;
    while (!take(text, "}")) {
        if (!take_entry(head, text)) return false;
        take(text, ",");
    }
    return span_length(head->descr) > 0 && head->has_order && head->has_shape;
}

static uint64_t unsigned_at(const char *at, int bytes, bool big_endian) {
    uint64_t bits = 0;
    for (int i = 0; i < bytes; i++)
        bits = bits << 8 | (unsigned char)at[big_endian ? i : bytes - 1 - i];
    return bits;
}

static bool fail_cut_header(const source *file, io_report *report) {
    return io_fail(report, "it is cut short at byte %zu, inside its header", file->size);
}

/* Returns the offset of the dictionary. */
static size_t read_length(size_t *length, const source *file) {
    int length_bytes = file->bytes[MAGIC_BYTES] == 1 ? 2 : 4;
    *length = unsigned_at(file->bytes + MAGIC_BYTES + 2, length_bytes, false);
    return MAGIC_BYTES + 2 + length_bytes;
}

size_t npy_header_bytes(const source *start) {
    size_t length, offset = read_length(&length, start);
    return length > HEADER_BYTES_MAX ? NPY_PREFIX_BYTES : offset + length;
}

/* Returns the offset of the elements, or 0. */
static size_t read_header(header *head, const source *file, io_report *report) {
    if (memcmp(file->bytes, NPY_MAGIC, file->size < MAGIC_BYTES ? file->size : MAGIC_BYTES) != 0)
        return io_fail(report, "byte 0: it does not start as a .npy file does");
    if (file->size < NPY_PREFIX_BYTES) return fail_cut_header(file, report);
    int version = (unsigned char)file->bytes[MAGIC_BYTES];
    if (version < 1 || version > 3)
        return io_fail(report, "byte %d: .npy version %d is not one of 1 to 3", MAGIC_BYTES,
                       version);
    size_t length, start = read_length(&length, file);
    if (length > HEADER_BYTES_MAX)
        return io_fail(report, "its header claims %zu bytes, and the limit is %d", length,
                       HEADER_BYTES_MAX);
    if (start + length > file->size) return fail_cut_header(file, report);
    span text = {file->bytes + start, file->bytes + start + length};
    if (take_dictionary(head, &text)) return start + length;
    if (head->structured)
        return io_fail(report, "it holds structured records; save one field as a plain array");
    return io_fail(report, "its header is damaged at byte %td, before %s", text.at - file->bytes,
                   excerpt_of(text).text);
}

static const char *kind_name(char kind) {
    switch (kind) {
    case 'c': return "complex numbers of an unusual width";
    case 'O': return "Python objects";
    case 'S':
    case 'U': return "strings";
    case 'M':
    case 'm': return "dates or durations";
    case 'f': return "floating-point numbers of an unusual width";
    default: return "elements of an unknown type";
    }
}

#define NPY_ROW(NAME, T, CLASS, short_name, npy_code, ...) {npy_code, NAME},

static bool read_element(npy_element *item, span descr, io_report *report) {
    static const struct {
        char code[4];
        pld_type widened;
    } known[] = {
        {"b1", PLD_I32}, {"i1", PLD_I32}, {"i2", PLD_I32}, {"f2", PLD_F32}, ALL_TYPES(NPY_ROW, )};
    span code = descr;
    bool big_endian = *code.at == '>' || (*code.at != '<' && own_order == '>');
    if (span_has(span_of("<>|="), *code.at)) code.at++;
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (span_length(code) == strlen(known[i].code) &&
            memcmp(code.at, known[i].code, span_length(code)) == 0) {
            *item = (npy_element){code.at[0], (int)strtol(known[i].code + 1, NULL, 10), big_endian,
                                  known[i].widened};
            return true;
        }
    return io_fail(report, "it holds %s (%s); only integers, real and complex numbers are read",
                   kind_name(*code.at), excerpt_of(descr).text);
}

static uint32_t float_bits_of_half(uint32_t half) {
    uint32_t exponent = half >> 10 & 0x1F, fraction = half & 0x3FF;
    uint32_t bits = (exponent == 0x1F ? 0xFF : exponent + 127 - 15) << 23 | fraction << 13;
    if (exponent == 0) memcpy(&bits, &(float){(float)fraction * 0x1p-24F}, sizeof bits);
    return half >> 15 << 31 | bits;
}

static bool widen(contents *data, const char *from, npy_element item, io_report *report) {
    if (!contents_allocate_beside(data, false, data->count * item.bytes, report)) return false;
    const int parts = item.kind == 'c' ? 2 : 1, bytes = item.bytes / parts;
    const size_t size = type_size(type_of_parts(data->type));
    const uint64_t sign = UINT64_C(1) << (8 * bytes - 1);
    for (int64_t i = 0; i < data->count * parts; i++) {
        uint64_t bits = unsigned_at(from + i * bytes, bytes, item.big_endian);
        if (item.kind == 'i') bits = (bits ^ sign) - sign;
        if (item.kind == 'b') bits = bits != 0;
        if (item.kind == 'f' && item.bytes == 2) bits = float_bits_of_half((uint32_t)bits);
        memcpy((char *)data->values + i * size,
               (char *)&bits + (own_order == '<' ? 0 : sizeof bits - size), size);
    }
    return true;
}

static bool check_size(const npy_header *about, size_t file_bytes, io_report *report) {
    if (about->end > file_bytes)
        return io_fail(report,
                       "it is cut short at byte %zu: the header claims %" PRId64 " x %" PRId64
                       " elements, and there are %" PRId64,
                       file_bytes, about->stored.rows, about->stored.columns,
                       (int64_t)(file_bytes - about->offset) / about->element.bytes);
    size_t more = file_bytes - about->end;
    return !more ||
           io_fail(report, "the array ends at byte %zu, before the file does, with %zu more byte%s",
                   about->end, more, plural((int64_t)more));
}

bool npy_describe(npy_header *about, const source *start, size_t file_bytes, io_report *report) {
    header head = {.descr = span_of(""), .extents = {1, 1}};
    npy_element item = {.bytes = 1};
    size_t offset = read_header(&head, start, report);
    if (!offset || !read_element(&item, head.descr, report)) return false;
    if (head.dimensions > PLD_MOST_DIMENSIONS)
        return io_fail(report, "it has %d dimensions, and an array has at most %d", head.dimensions,
                       PLD_MOST_DIMENSIONS);
    contents data = contents_shaped(item.widened, head.dimensions, head.extents,
                                    head.fortran_order ? PLD_COLUMN_MAJOR : PLD_ROW_MAJOR);
    ptrdiff_t end;
    if (__builtin_mul_overflow(data.count, item.bytes, &end) ||
        __builtin_add_overflow(end, offset, &end))
        end = PTRDIFF_MAX;
    *about = (npy_header){data, item, offset, end};
    return !file_bytes || check_size(about, file_bytes, report);
}

bool npy_decode(contents *data, source *stored, size_t offset, npy_element item,
                io_report *report) {
    bool usable = (size_t)item.bytes == type_size(data->type) &&
                  item.big_endian == (own_order == '>') && offset % item.bytes == 0;
    if (!usable) return widen(data, stored->bytes + offset, item, report);
    data->block = stored->bytes;
    data->values = stored->bytes + offset;
    stored->bytes = NULL;
    return true;
}

pld_type npy_usual_type(const contents *stored, bool all_fit) {
    if (!type_is_unsigned(stored->type) || stored->dimensions > 2 || !all_fit) return stored->type;
    return type_is_narrow(stored->type) ? PLD_I32 : PLD_I64;
}

bool npy_all_fit(const contents *decoded) {
    uint64_t bits = 0;
    for (int64_t i = 0; decoded->type == PLD_U64 && i < decoded->count; i++)
        bits |= ((const uint64_t *)decoded->values)[i];
    return bits <= INT64_MAX;
}

bool npy_read(contents *data, source *file, io_report *report) {
    npy_header about = {.element.bytes = 1};
    if (!npy_describe(&about, file, file->size, report)) return false;
    *data = about.stored;
    return npy_decode(data, file, about.offset, about.element, report);
}

void npy_write_header(sink *out, const contents *data) {
    enum { START = MAGIC_BYTES + 4, SIZE = NPY_WRITTEN_HEADER_BYTES };
    char shape[64] = "", head[SIZE + 1] = NPY_MAGIC "\1";
    for (int axis = 0, length = 0; axis < data->dimensions; axis++)
        length +=
            snprintf(shape + length, sizeof shape - length, "%s%" PRId64 "%s", axis ? ", " : "",
                     contents_extent(data, axis), data->dimensions == 1 ? "," : "");
    bool fortran_order = data->dimensions > 1 && data->layout == PLD_COLUMN_MAJOR;
    int end = START + snprintf(head + START, sizeof head - START,
                               "{'descr': '%c%s', 'fortran_order': %s, 'shape': (%s), }", own_order,
                               type_names_of(data->type).npy_code, fortran_order ? "True" : "False",
                               shape);
    head[START - 2] = SIZE - START;
    memset(head + end, ' ', SIZE - end);
    head[SIZE - 1] = '\n';
    sink_write(out, head, SIZE);
}

void npy_write(sink *out, const contents *data) {
    npy_write_header(out, data);
    sink_write(out, data->values, contents_bytes(data));
}
