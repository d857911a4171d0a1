#include "io/cells.h"

#include <locale.h>
#include <pthread.h>
#include <wctype.h>

static const char *skip_blanks(const char *at, char separator) {
    while (*at == ' ' || (*at == '\t' && separator != '\t')) at++;
    return at;
}

/* "1 2 # remark" ends at the #. Where cells may hold blanks and a separator may follow, it does
 * not. */
static bool starts_remark(const char *at, const dialect *form) {
    return *at == '#' && is_blank(at[-1]) && !is_delimited(form);
}

/* Returns what follows the closing quote, or NULL if the quote at `at` is only a character. */
static const char *take_quoted(cell *next, const char *at, const dialect *form) {
    const char *quote = at + 1;
    while ((quote = memchr(quote, '"', form->end - quote)) && quote[1] == '"') quote += 2;
    if (!quote || (!is_delimited(form) && span_has((span){at, quote}, '\n'))) return NULL;
    const char *after = skip_blanks(quote + 1, form->separator);
    bool ends_cell = *after == '\n' || *after == form->separator ||
                     (form->separator == BY_BLANKS && after > quote + 1);
    if (!ends_cell) return NULL;
    *next = (cell){span_trim((span){at + 1, quote}), true};
    return after;
}

static const char *take_bare(cell *next, const char *at, const dialect *form) {
    const char *end = at;
    if (form->separator == BY_BLANKS) {
        while (*end != '\n' && !is_blank(*end)) end++;
    } else if (form->separator == BY_LINES) {
        end = span_line(at).end;
        const char *hash = memchr(at, '#', end - at);
        if (hash && hash > at && starts_remark(hash, form)) end = hash;
    } else {
        while (*end != '\n' && *end != form->separator) end++;
    }
    *next = (cell){span_trim((span){at, end}), false};
    return skip_blanks(end, form->separator);
}

bool cell_next(cell *next, cursor *row, const dialect *form) {
    if (row->done) return false;
    const char *at = skip_blanks(row->at, form->separator);
    const char *after = *at == '"' ? take_quoted(next, at, form) : NULL;
    if (!after) after = take_bare(next, at, form);
    if (starts_remark(after, form) && (form->separator == BY_LINES || is_blank(after[1])))
        after = span_line(after).end;
    row->done = *after == '\n';
    row->at = after + (row->done || form->separator != BY_BLANKS);
    return true;
}

cell cell_at(const char *at, int64_t position, const dialect *form) {
    cursor row = {at, false};
    cell item;
    while (cell_next(&item, &row, form))
        if (position-- == 0) return item;
    return (cell){{at, at}, false};
}

/* #N/A, #DIV/0!, #NAME? and their kin stand where a number should. */
static bool is_spreadsheet_error(const char *at) {
    const char *end = at + 1;
    while ((*end >= 'A' && *end <= 'Z') || *end == '/' || *end == '0') end++;
    return *at == '#' && end - at >= 3 &&
           (*end == '!' || *end == '?' || span_is((span){at, end}, "#N/A"));
}

line_kind line_kind_of(const char *at, const dialect *form) {
    at = skip_blanks(at, form->separator);
    if (*at == '#' || *at == '%') return is_spreadsheet_error(at) ? LINE_ROW : LINE_COMMENT;
    for (; *at != '\n'; at++) {
        if (is_delimited(form) && at[0] == '"' && at[1] == '"')
            at++;
        else if (!is_blank(*at) && *at != form->separator)
            return LINE_ROW;
    }
    return LINE_EMPTY;
}

/* Web pages and spreadsheets pad with no-break and zero-width spaces, and files that were joined
 * have byte order marks inside. */
static span trim_unseen(span text) {
    static const char *const blanks[] = {" ", "\u00A0", "\u202F", "\u2009", "\u200B", "\uFEFF"};
    if (text.at == text.end || !((text.at[0] | text.end[-1]) & 0x80)) return text;
    for (size_t before = 0; before != span_length(text);) {
        before = span_length(text);
        for (size_t i = 0; i < sizeof blanks / sizeof *blanks; i++) {
            size_t length = strlen(blanks[i]);
            span_take(&text, blanks[i]);
            if (span_length(text) >= length &&
                span_is((span){text.end - length, text.end}, blanks[i]))
                text.end -= length;
        }
    }
    return text;
}

bool cell_is_missing(cell item) {
    static const char *const words[] = {"", "NA", "N/A", "#N/A", NULL};
    return span_is_any(trim_unseen(item.text), words);
}

bool cell_respell(span *text, char buffer[SPELLING_BYTES], cell item, char mark,
                  const dialect *form) {
    if (!item.quoted && !form->bare_commas && span_has(item.text, ',')) return false;
    *text = trim_unseen(item.text);
    bool spaces = item.quoted || (is_delimited(form) && form->separator != ',');
    return number_respell(text, buffer, mark, spaces);
}

static bool is_number(cell item, char mark, const dialect *form) {
    char buffer[SPELLING_BYTES];
    span text;
    double value;
    return cell_respell(&text, buffer, item, mark, form) &&
           number_parse(&value, PLD_F64, text) != NUMBER_INVALID;
}

int cell_marks(cell item, const dialect *form) {
    return (is_number(item, '.', form) ? MARK_POINT : 0) |
           (is_number(item, ',', form) ? MARK_COMMA : 0);
}

static locale_t unicode;
static void load_unicode(void) { unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0); }

static wint_t take_character(span *text, bool fold) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    char lead = *text->at++;
    if (!(lead & 0x80)) return fold ? lower_case(lead) : lead;
    wint_t code = lead & ((unsigned char)lead >= 0xE0 ? 0x0F : 0x1F);
    while (text->at < text->end && (*text->at & 0xC0) == 0x80)
        code = code << 6 | (*text->at++ & 0x3F);
    if (!fold) return code;
    pthread_once(&once, load_unicode);
    return unicode ? towlower_l(code, unicode) : code;
}

bool cell_has_name(cell item, span name, bool exactly) {
    span text = trim_unseen(item.text);
    while (text.at < text.end && name.at < name.end) {
        if (item.quoted && span_take(&text, "\"\"")) text.at--;
        if (take_character(&text, !exactly) != take_character(&name, !exactly)) return false;
    }
    return text.at == text.end && name.at == name.end;
}
