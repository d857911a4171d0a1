#include "io/table/cells.h"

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

/* #N/A, #DIV/0!, #NV and their kin stand where a number should. */
static bool is_spreadsheet_error(const char *at, char separator) {
    const char *end = at + 1;
    while ((*end >= 'A' && *end <= 'Z') || *end == '/' || *end == '0' || *end & 0x80) end++;
    bool ends_cell = *end == '\n' || (*end == separator && separator != BY_BLANKS);
    return *at == '#' && end - at >= 3 && at[1] >= 'A' &&
           (ends_cell || *end == '!' || *end == '?' || span_is((span){at, end}, "#N/A"));
}

line_kind line_kind_of(const char *at, const dialect *form) {
    at = skip_blanks(at, form->separator);
    if (*at == '#' || *at == '%')
        return is_spreadsheet_error(at, form->separator) ? LINE_ROW : LINE_COMMENT;
    span dashes = {at, at};
    while (span_has(span_of("-=+:\t;,| "), *dashes.end)) dashes.end++;
    if (*dashes.end == '\n' &&
        (memmem(at, span_length(dashes), "---", 3) || memmem(at, span_length(dashes), "===", 3)))
        return LINE_RULE;
    for (; *at != '\n'; at++) {
        if (is_delimited(form) && at[0] == '"' && at[1] == '"')
            at++;
        else if (!is_blank(*at) && *at != form->separator)
            return LINE_ROW;
    }
    return LINE_EMPTY;
}

bool cell_respell(span *text, char buffer[SPELLING_BYTES], cell item, char mark,
                  const dialect *form) {
    if (!item.quoted && !form->bare_commas && span_has(item.text, ',')) return false;
    *text = span_trim_unseen(item.text);
    return number_respell(text, buffer, mark, item.quoted || form->bare_spaces);
}

static bool is_number(cell item, char mark, const dialect *form) {
    char buffer[SPELLING_BYTES];
    span text;
    return cell_respell(&text, buffer, item, mark, form) &&
           number_parse(&(double){0}, PLD_F64, text) != NUMBER_INVALID;
}

int cell_marks(cell item, const dialect *form) {
    if (!span_has(item.text, '.') && !span_has(item.text, ',')) return 0;
    return is_number(item, '.', form) * MARK_POINT + is_number(item, ',', form) * MARK_COMMA;
}

cell_kind cell_kind_of(cell item, const dialect *form) {
    static const char *const missing[] = {"",     "NA",   "N/A", "#N/A",    "#NA",  "<NA>",
                                          "N.A.", "NULL", "\\N", "missing", "None", "nil",
                                          "-",    "--",   ".",   "?",       NULL};
    span text = span_trim_unseen(item.text);
    if (!is_digit(*text.at) && span_is_any(text, missing)) return CELL_MISSING;
    if (charconv_parse(&(double){0}, PLD_F64, text.at, text.end)) return CELL_NUMBER;
    return is_number(item, '.', form) || is_number(item, ',', form) ? CELL_NUMBER : CELL_TEXT;
}

row_summary row_summarise(const char *at, const dialect *form) {
    row_summary row = {.at = at, .plain = true};
    cursor walk = {at, false};
    const cell label = cell_at(at, 0, form);
    for (cell item; cell_next(&item, &walk, form); row.width++) {
        cell_kind kind = cell_kind_of(item, form);
        row.repeats = row.width == 0 || (row.repeats && span_equals(item.text, label.text));
        if (item.text.at < item.text.end) row.filled = row.width + 1;
        row.numbers += kind == CELL_NUMBER;
        row.texts += kind == CELL_TEXT;
        row.needs_comma |= span_has(item.text, ',') && cell_marks(item, form) == MARK_COMMA;
        for (const char *other = SEPARATORS; *other != form->separator && *other != ' '; other++)
            row.foreign |= kind == CELL_TEXT && !item.quoted && span_has(item.text, *other);
        row.plain &=
            number_is_integer(item.text) && (*item.text.at != '0' || span_length(item.text) == 1);
    }
    row.repeats &= row.width > 1;
    for (row.end = walk.at; at < row.end; at++) {
        row.has_letter |= is_letter(*at) || *at & 0x80;
        row.has_digit |= is_digit(*at);
    }
    return row;
}
