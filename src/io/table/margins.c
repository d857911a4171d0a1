/* Lines that stand beside the rows and are not data: comments, notes and totals. */
#include "io/table/table.h"

#include <math.h>

static cell_kind label_kind(const char *at, const outline *table) {
    return cell_kind_of(cell_at(at, 0, &table->form), &table->form);
}

/* "#8,20" has the shape of a row. So has "# of items,3", where rows start with text. */
bool margins_may_be_row(const outline *table, const char *comment) {
    const char *marks = comment + strspn(comment, " \t");
    if (marks[strspn(marks, "#%")] == ' ' && label_kind(table->model->at, table) != CELL_TEXT)
        return false;
    row_summary row = row_summarise(comment, &table->form);
    return row.width == table->width && (row.numbers > 0 || (row.texts == 1 && row.filled > 1));
}

static bool is_filler(const char *at, const outline *table) {
    line_kind kind = line_kind_of(at, &table->form);
    return kind == LINE_COMMENT ? !margins_may_be_row(table, at) : kind != LINE_ROW;
}

/* Notes start under an empty line, or with a line like "Source: ..." or "* ...". */
static bool opens_notes(const char *at) {
    span line = span_line(at + strspn(at, " \t\""));
    if (span_take(&line, "*")) return span_has(line, ' ') && !span_has(line, '*');
    return (span_take(&line, "source") || span_take(&line, "note")) && span_has(line, ':');
}

/* Whether a line under the table cannot be a row, not even a damaged one or one with no values. */
static bool is_note(const char *at, const outline *table) {
    row_summary row = row_summarise(at, &table->form);
    span line = span_trim(span_line(at));
    const char *blank = memchr(line.at, ' ', span_length(line));
    bool has_colon = memmem(line.at, span_length(line), ": ", 2);
    bool is_prose = has_colon || (blank && span_has((span){blank + 1, line.end}, ' '));
    if (!row.has_letter || row.repeats || label_kind(at, table) != CELL_TEXT) return false;
    if (row.width == table->width)
        return row.texts == row.filled && is_prose && (row.filled == 1 || opens_notes(at));
    if (row.numbers == 0) return is_prose || !row.has_digit;
    return has_colon || (is_prose && label_kind(table->model->at, table) != CELL_TEXT);
}

static const char *line_before(const char *end, const outline *table) {
    const char *feed = memrchr(table->body.at, '\n', end - 1 - table->body.at);
    return feed ? feed + 1 : table->body.at;
}

void margins_trim(outline *table) {
    span *body = &table->body;
    if (!table->model) {
        body->at = body->end;
        return;
    }
    while (body->at < body->end && is_filler(body->at, table))
        body->at = span_line(body->at).end + 1;
    /* From the bottom up. A note waits for the line that starts the notes. */
    const char *notes = NULL;
    bool waits = false;
    for (const char *end = body->end, *at; end > body->at; end = at) {
        at = line_before(end, table);
        if (!is_filler(at, table)) {
            if (!is_note(at, table)) break;
            waits = !opens_notes(at);
            notes = notes ? notes : at;
        }
        waits &= line_kind_of(at, &table->form) != LINE_EMPTY;
        if (!waits) body->end = at;
    }
    if (body->at < body->end) table->last_row = line_before(body->end, table);
    if (notes && notes >= body->end) io_note(table->report, "skipped the notes under the table");
}

/* Whether the last value is the sum of those above it, but for rounding. */
static bool adds_up(const contents *data) {
    double sum = 0, last = 0;
    for (int64_t row = 0; row < data->rows; row++) {
        if (!isnan(last)) sum += last;
        last = real_at(data->type, contents_at(data, row, data->columns - 1), 0);
    }
    return data->rows > 2 && fabs(sum - last) < 1e-3 * fabs(last);
}

/* Whether a cell says "Total" or the like, and is no category, which other rows would have too. */
static bool says_total(const char *start, const outline *table, bool or_starts_so) {
    enum { ONLY_FIRST = 3 }; /* so many of the words count only in the first column */
    static const char *const words[] = {"all",    "mean", "average", "total",  "totals",
                                        "totale", "sum",  "summe",   "gesamt", NULL};
    cursor row = {start, false};
    cell item;
    for (int64_t column = 0; cell_next(&item, &row, &table->form); column++) {
        span word = item.text;
        span_take(&word, "grand ");
        for (word.end = word.at; word.end < item.text.end && is_letter(*word.end);) word.end++;
        bool is_label = span_is_any(word, words + (column > 0 ? ONLY_FIRST : 0)) &&
                        (or_starts_so || item.text.end - word.end <= (*word.end == ':'));
        const char *at = table->body.at;
        for (; is_label && at < table->body.end; at = span_line(at).end + 1)
            is_label =
                at == start || !span_equals(cell_at(at, column, &table->form).text, item.text);
        if (is_label) return true;
    }
    return false;
}

bool margins_check_no_total(const outline *table, const contents *data) {
    const char *last = table->last_row, *total = NULL;
    if (!last || last == table->body.at || table->width == 1) return true;
    const char *above = line_before(last, table), *places[] = {table->body.at, above, last};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++)
        if (!is_filler(places[i], table) && says_total(places[i], table, false)) total = places[i];
    /* In any language, its label is unlike the others, and it adds them up or stands apart. */
    bool is_odd = label_kind(last, table) != label_kind(table->model->at, table);
    bool is_apart = line_kind_of(above, &table->form) == LINE_EMPTY &&
                    span_has(span_line(last), ':') && !span_has(span_line(table->model->at), ':');
    if (is_apart || ((is_odd || says_total(last, table, true)) && adds_up(data))) total = last;
    return !total ||
           io_fail_more(blame_line(table, total),
                        "may be a total or a note; remove it, or change its label if it is data");
}
