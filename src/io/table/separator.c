/* Each separator is tried on the first rows. The one that finds the best run of equally wide rows
 * of numbers is the table's, and a draw between two that split the rows differently is refused. */
#include "io/table/table.h"

/* Splits the first rows of the body at `separator`, which becomes the table's. */
static void take_sample(outline *table, char separator) {
    enum { ROWS_AT_LEAST = 3 }; /* however long they are: a title, a header and data */
    table->form = (dialect){separator, true, separator != ',', table->text.end};
    table->comment = NULL;
    int count = 0;
    bool gap = false, is_full = false;
    for (const char *at = table->body.at; at < table->body.end && !is_full;) {
        line_kind kind = line_kind_of(at, &table->form);
        row_summary *row = &table->sample[count];
        if (kind == LINE_ROW) {
            *row = row_summarise(at, &table->form);
            row->after_gap = gap;
            count++;
        }
        if (kind == LINE_COMMENT && count == 0) table->comment = at;
        gap = kind == LINE_EMPTY || (gap && kind != LINE_ROW);
        at = kind == LINE_ROW ? row->end : span_line(at).end + 1;
        is_full = at < table->body.end && count >= ROWS_AT_LEAST &&
                  (count == SAMPLE_ROWS || at - table->sample->at > SAMPLE_BYTES);
    }
    table->sample_end = table->sample + count;
    table->is_sample_full = is_full;
}

/* What speaks for a run besides its numbers. Each outweighs all those before it. */
enum { NO_FOREIGN_TEXT = 1, STARTS_WITH_NAMES = 2, HAS_THE_NAME = 4 };

typedef struct {
    char separator;
    row_summary top;
    int score, clues;
    bool as_saved; /* pld_save could have written it */
} run;

/* How much the row looks like data. Split at blanks, prose has numbers too. */
static int weight(const row_summary *row, char separator) {
    if (row->texts == 0) return row->numbers > 0 ? 4 : 1;
    if (row->numbers == 0 || (separator == BY_BLANKS && row->foreign)) return 0;
    bool is_wordy = row->texts > row->numbers || span_has((span){row->at, row->end}, '\t');
    return separator == BY_BLANKS && is_wordy ? 1 : 2;
}

static int compare(const run *a, const run *b) {
    return a->score != b->score ? a->score - b->score : a->clues - b->clues;
}

static run best_run(const outline *table) {
    char separator = table->form.separator;
    /* A comment that the separator does not split may be the name of a single column. */
    bool has_caption = table->comment && !span_has(span_line(table->comment), separator);
    run best = {0};
    for (const row_summary *row = table->sample, *end = table->sample_end; row < end;) {
        run now = {separator, *row, 0, NO_FOREIGN_TEXT, row == table->sample && !has_caption};
        if (row->numbers == 0 && !row->foreign && row->width > 1) now.clues |= STARTS_WITH_NAMES;
        for (bool is_split = false; row < end && row->width == now.top.width; row++) {
            if (now.score == 0 && row->texts > 0 &&
                row_find_name(&(int64_t){0}, row->at, table->options->column, &table->form))
                now.clues |= HAS_THE_NAME;
            if (row->numbers > 0 && row->foreign) now.clues &= ~NO_FOREIGN_TEXT;
            /* Under "x,y", a row like 1,2 is not one number. */
            if (now.score == 0 && row->numbers == 0)
                is_split = row->foreign && separator == BY_LINES;
            if (!is_split || !span_has(span_line(row->at), ','))
                now.score += weight(row, separator);
            now.as_saved &= row->plain;
        }
        bool splits = now.top.width > 1 || separator == BY_LINES || table->options->separator;
        if (splits && compare(&now, &best) > 0) best = now;
    }
    return best;
}

bool separator_find(outline *table) {
    const read_options *options = table->options;
    const char stated[] = {options->separator, '\0'};
    int64_t position = options->column ? column_position(options->column) : 0;
    bool needs_several = options->tridiagonal || position > 0;
    /* 2,5 is two cells if the file's name says so, or if names above it must match the cells. */
    bool commas_part = options->named == FORMAT_CSV || options->header == 1 || position < 0;
    run best = {.separator = (char)(*stated ? *stated : BY_LINES), .top.width = 1};
    char rival = 0;
    span seen = {table->body.at, NULL};
    for (const char *next = *stated ? stated : SEPARATORS; *next; next++) {
        if (*next == BY_LINES && needs_several && best.score > 0) break;
        if (seen.end && *next != BY_BLANKS && !span_has(seen, *next)) continue; /* saves time */
        take_sample(table, *next);
        seen.end = table->sample_end > table->sample ? table->sample_end[-1].end : NULL;
        run found = best_run(table);
        int order = compare(&found, &best);
        /* What pld_save wrote must read back, and tabs are blanks too. */
        bool is_as_saved =
            *next == BY_LINES && best.as_saved && (best.separator != ',' || commas_part);
        if (order > 0 || (order == 0 && best.separator == options->decimal_mark))
            best = found, rival = 0;
        else if (order == 0 && best.score > 0 && !is_as_saved &&
                 !(best.separator == '\t' && best.top.filled == found.top.filled))
            rival = *next;
    }
    take_sample(table, best.separator);
    table->width = best.top.width;
    if (!rival) return true;
    const option_names *names = table->names;
    io_fail_more(blame_line(table, best.top.at), "may be split in two ways; give %s'%s' or ",
                 names->separator, best.separator == '\t' ? "\\t" : (char[]){best.separator, 0});
    return rival == BY_LINES ? io_fail_more(table->report, "%s", names->one_column)
                             : io_fail_more(table->report, "%s'%c'", names->separator, rival);
}
