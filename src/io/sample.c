#include "io/sample.h"

static cell_kind kind_by_marks(cell item, int marks) {
    if (marks) return CELL_NUMBER;
    return cell_is_missing(item) ? CELL_MISSING : CELL_TEXT;
}

cell_kind cell_kind_of(cell item, const dialect *form) {
    return kind_by_marks(item, cell_marks(item, form));
}

/* "1.5x", "$12" and "#REF!" are unlikely names, unlike "x1" and "2nd". */
static bool is_garbled(span text) {
    int64_t letters = 0, digits = 0;
    for (const char *at = text.at; at < text.end; at++) {
        letters += is_letter(*at) || (*at & 0xC0) == 0xC0;
        digits += is_digit(*at);
    }
    if (*text.at == '#') return text.end[-1] == '!' || text.end[-1] == '?';
    return digits > 0 && letters <= 1 && !is_letter(*text.at);
}

static bool holds_likelier_separator(span text, char separator) {
    for (const char *other = SEPARATORS; *other != separator && *other != BY_BLANKS; other++)
        if (span_has(text, *other)) return true;
    return false;
}

static bool is_rule(span line) {
    for (const char *at = line.at; at < line.end; at++)
        if (!span_has(span_of("-=+:" SEPARATORS), *at)) return false;
    return memmem(line.at, span_length(line), "---", 3) ||
           memmem(line.at, span_length(line), "===", 3);
}

sampled_row sample_row(const sample *first, const char *at) {
    sampled_row row = {.at = at, .is_rule = is_rule(span_line(at))};
    cursor walk = {at, false};
    for (cell item; cell_next(&item, &walk, &first->form); row.width++) {
        int marks = cell_marks(item, &first->form);
        cell_kind kind = kind_by_marks(item, marks);
        if (marks != MARK_EITHER) row.marks |= marks;
        if (row.width == 0) row.first = kind;
        if (row.width == first->chosen) row.chosen = kind;
        if (item.text.at < item.text.end) row.filled = row.width + 1;
        row.numbers += kind == CELL_NUMBER;
        if (kind != CELL_TEXT) continue;
        row.texts++;
        row.foreign |= !item.quoted && holds_likelier_separator(item.text, first->form.separator);
        if (first->chosen == ALL_COLUMNS || first->chosen == row.width)
            row.garbled |= is_garbled(item.text);
    }
    row.end = walk.at;
    /* Counting tabs as blanks would pass over empty cells, and split cells of text. */
    if (!is_delimited(&first->form) && (row.texts > 0 || first->chosen != ALL_COLUMNS))
        row.foreign |= span_has((span){at, row.end}, '\t');
    return row;
}

void sample_take(sample *first, char separator) {
    enum { ROWS_AT_LEAST = 3 }; /* however long they are: a title, a header and data */
    first->form.separator = separator;
    first->form.bare_commas = true;
    first->count = 0;
    const char *comment = NULL;
    bool after_gap = false;
    first->is_full = false;
    for (const char *at = first->from; at < first->form.end;) {
        first->is_full = first->count == SAMPLE_ROWS ||
                         (first->count >= ROWS_AT_LEAST && at - first->rows[0].at > SAMPLE_BYTES);
        if (first->is_full) break;
        line_kind kind = line_kind_of(at, &first->form);
        if (kind != LINE_ROW) {
            if (kind == LINE_COMMENT) comment = at;
            after_gap |= kind == LINE_EMPTY;
            at = span_line(at).end + 1;
            continue;
        }
        sampled_row *row = &first->rows[first->count++];
        *row = sample_row(first, at);
        row->comment = comment;
        row->after_gap = after_gap;
        comment = NULL;
        after_gap = false;
        at = row->end;
    }
}
