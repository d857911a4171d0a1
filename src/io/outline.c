/* Each separator proposes where the header and the data start, and the best proposal wins. A line
 * that may be damaged data is always counted as data, so that reading it reports the damage. */
#include "io/outline.h"

#include "io/codecs.h"
#include "io/sample.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* What makes a row data: it is all numbers, it has one in the chosen column, or it has any. */
typedef enum { NEED_ALL, NEED_CHOSEN, NEED_ANY } need;

typedef struct {
    outline table;
    const char *rank; /* the earlier, the better */
    int score;        /* breaks ties */
    int preamble;     /* rows before the header or the data */
    int rivals;       /* other columns with the name asked for */
    bool found;
    bool doubtful; /* the name is there, but no number is below it */
} proposal;

static bool fits(const sampled_row *row, need rule) {
    if (row->foreign) return false;
    if (rule == NEED_ALL) return row->texts == 0 && row->filled > 0;
    return rule == NEED_CHOSEN ? row->chosen == CELL_NUMBER : row->numbers > 0;
}

/* Prose holds numbers too, so a row with text must be as wide as the rows further down. */
static bool starts_data(const sample *first, int i, need rule) {
    const sampled_row *row = &first->rows[i];
    if (!fits(row, rule) || (row->width == 1 && first->form.separator != BY_LINES)) return false;
    return row->texts == 0 || row->width == first->rows[first->count - 1].width ||
           (is_delimited(&first->form) && row[1].width == row->width);
}

/* Whether row i, which is just above the data, is data too. */
static bool joins_data(const sample *first, int i, need rule) {
    const sampled_row *row = &first->rows[i], *below = row + 1;
    bool as_wide = row->width == below->width, delimited = is_delimited(&first->form);
    if (fits(row, rule) && (as_wide || !below->after_gap)) return true;
    if (!as_wide || row->is_rule) return false;
    if (row->texts == 0) return true;
    bool stacked = i > 0 && row[-1].width == row->width && !row->after_gap;
    if (below->after_gap && !stacked) return false;
    if (row->garbled || (delimited ? row->numbers > 0 : 2 * row->numbers >= row->width))
        return true;
    if (rule == NEED_ALL) return false;
    /* Under another full row, it is as likely a bad first row as the header. */
    return stacked && (fits(row - 1, rule) || (delimited && row[-1].texts == row->width));
}

/* A header of the wrong width is an error, while prose, whose commas have a blank after them, is
 * a preamble. */
static bool is_header(const sample *first, const sampled_row *row, const sampled_row *data) {
    if (row->is_rule) return false;
    if (row->width == data->width || row->filled == data->filled)
        return row->numbers == 0 || !data->after_gap;
    char in_prose[] = {first->form.separator, ' '};
    return is_delimited(&first->form) && !data->after_gap && row->texts > 1 &&
           !memmem(row->at, row->end - row->at, in_prose, sizeof in_prose);
}

/* `data` is the index of the first row of data, which there need not be. */
static proposal propose(const sample *first, const sampled_row *header, int preamble, int data) {
    const sampled_row *model = header && data == first->count ? header : &first->rows[data];
    proposal idea = {.found = true, .preamble = preamble, .rank = model->at};
    idea.table = (outline){.form = first->form,
                           .body = data > 0 ? first->rows[data - 1].end : first->from,
                           .model = model->at,
                           .width = model->width,
                           .columns = model->filled > 0 ? model->filled : 1,
                           .chosen = first->chosen,
                           .labelled = model->first != CELL_NUMBER};
    outline *table = &idea.table;
    if (header) {
        table->header = header->at;
        if (header->end > table->body) table->body = header->end;
        if (header->filled > table->columns) table->columns = header->filled;
        if (header->width != model->width &&
            (header->filled > model->width || model->filled > header->filled)) {
            table->model = header->at;
            table->width = header->width;
        }
    }
    for (const sampled_row *row = first->rows + data; row < first->rows + first->count; row++) {
        table->shown_marks |= row->marks;
        if (row->width == model->width) idea.score += (row->numbers > 0) + (row->texts == 0);
    }
    return idea;
}

static proposal propose_by_content(const sample *first, need rule) {
    int data = 0;
    while (data < first->count && !starts_data(first, data, rule)) data++;
    if (data == first->count) return (proposal){0};
    while (data > 0 && joins_data(first, data - 1, rule)) data--;
    const sampled_row *row = &first->rows[data];
    int above = data - 1 - (data > 0 && row[-1].is_rule);
    const sampled_row *header =
        above >= 0 && is_header(first, &first->rows[above], row) ? &first->rows[above] : NULL;
    proposal idea = propose(first, header, header ? above : data, data);

    /* "2,5" is two cells, unless it stands right under a lone name. */
    if (first->form.separator == BY_LINES && (!header || header->foreign || row->after_gap)) {
        idea.table.form.bare_commas = false;
        cell top = cell_at(row->at, 0, &first->form);
        if (!top.quoted && span_has(top.text, ',')) idea.found = false;
    }
    return idea;
}

/* Counts the cells with that name, and gives the position of the first. */
static int find_name(int64_t *position, const char *at, span name, const dialect *form) {
    int count = 0;
    for (int exactly = 1; exactly >= 0 && count == 0; exactly--) {
        cursor row = {at, false};
        cell item;
        for (int64_t i = 0; cell_next(&item, &row, form); i++)
            if (cell_has_name(item, name, exactly) && count++ == 0) *position = i;
    }
    return count;
}

/* Tries the line at `at` as the header, with the rows from `data` on below it. */
static proposal propose_header(const sample *first, const char *at, span name, int preamble,
                               int data) {
    int64_t position = 0;
    int count = find_name(&position, at, name, &first->form);
    if (count == 0) return (proposal){0};
    sampled_row header = sample_row(first, at);
    if (data < first->count && first->rows[data].is_rule) data++;
    proposal idea = propose(first, &header, preamble, data);
    idea.table.chosen = position;
    idea.rivals = count - 1;
    idea.rank = at;
    idea.doubtful =
        idea.table.model == at ||
        cell_kind_of(cell_at(idea.table.model, position, &first->form), &first->form) == CELL_TEXT;
    if (header.width == 1 && first->form.separator != BY_LINES) idea.found = false;
    if (header.foreign && idea.doubtful) idea.found = false;
    return idea;
}

static bool is_better(const proposal *idea, const proposal *best) {
    if (!idea->found || !best->found) return idea->found;
    if (idea->doubtful != best->doubtful) return best->doubtful;
    if (idea->rank != best->rank && !idea->doubtful) return idea->rank < best->rank;
    return idea->score > best->score;
}

static proposal propose_by_name(const sample *first, span name) {
    enum { TRIES = 100 };
    proposal best = {0};
    for (int i = 0, tries = 0; i < first->count && tries < TRIES; i++) {
        const char *comment = first->rows[i].comment;
        proposal ideas[3] = {propose_header(first, first->rows[i].at, name, i, i + 1)};
        if (comment) { /* "# x y" as NumPy writes a header, or a first name such as "% done" */
            const char *words = comment + strspn(comment, " \t");
            ideas[1] = propose_header(first, words + strspn(words, "#%"), name, i, i);
            ideas[2] = propose_header(first, comment, name, i, i);
        }
        for (int k = 0; k < 3; k++) {
            tries += ideas[k].table.header != NULL;
            bool usable = k == 0 || (!ideas[k].doubtful && (k == 1 || !ideas[1].found));
            if (usable && is_better(&ideas[k], &best)) best = ideas[k];
        }
        if (best.found && !best.doubtful) break;
    }
    return best;
}

/* By name if there is one, else by content. `tied` says that one column fits as well as commas. */
static proposal best_proposal(sample *first, const char *name, need rule, bool *tied) {
    proposal best = {0};
    for (const char *separator = SEPARATORS; *separator; separator++) {
        sample_take(first, *separator);
        proposal idea = name ? propose_by_name(first, span_trim(span_of(name)))
                             : propose_by_content(first, rule);
        if (is_better(&idea, &best))
            best = idea;
        else if (*separator == BY_LINES && idea.found && best.table.form.separator == ',')
            *tied = !name && !is_better(&best, &idea);
    }
    return best;
}

static bool fail_no_column(const proposal *guess, const char *column, io_report *report) {
    excerpt asked = excerpt_of(span_of(column));
    if (!guess->table.header)
        return io_fail(report,
                       "there is no column %s; the table has no header, and %" PRId64
                       " column%s numbered from 0",
                       asked.text, guess->table.columns, plural(guess->table.columns));
    char names[ERROR_BYTES / 3] = "";
    size_t used = 0;
    cursor row = {guess->table.header, false};
    for (cell item; used < sizeof names && cell_next(&item, &row, &guess->table.form);) {
        bool fits_in = used + sizeof(excerpt) + sizeof ", ..." < sizeof names;
        used += snprintf(names + used, sizeof names - used, "%s%s", used ? ", " : "",
                         fits_in ? excerpt_of(item.text).text : "...");
        if (!fits_in) break;
    }
    return io_fail(report, "there is no column %s; numbered from 0, they are %s", asked.text,
                   names);
}

static bool fail_no_numbers(const sample *first, span text, const char *column, io_report *report) {
    char limit[80] = "";
    if (first->is_full)
        snprintf(limit, sizeof limit, "; the limit for a preamble is %d lines or %d bytes",
                 SAMPLE_ROWS, SAMPLE_BYTES);
    if (column)
        return io_fail(report, "found no numbers in a column %s%s",
                       excerpt_of(span_of(column)).text, limit);
    return io_fail(
        report, "found no row of numbers from line %" PRId64 " (%s) to line %" PRId64 "%s",
        line_number(text, first->rows[0].at), excerpt_of(span_line(first->rows[0].at)).text,
        line_number(text, first->rows[first->count - 1].at), limit);
}

static bool has_word_of_digits(span line) {
    for (const char *at = line.at; at < line.end; at++)
        if (is_digit(*at) && (at == line.at || span_has(span_of("\"-" SEPARATORS), at[-1])))
            return true;
    return false;
}

static void note_guesses(const proposal *best, span text, bool by_name, io_report *report) {
    const outline *table = &best->table;
    if (best->preamble > 0) {
        int64_t lines = line_number(text, table->header ? table->header : table->model) - 1;
        io_note(report, "skipped a preamble of %" PRId64 " line%s", lines, plural(lines));
    }
    if (table->header && !by_name && has_word_of_digits(span_line(table->header)))
        io_note(report, "took line %" PRId64 " as a header: %s", line_number(text, table->header),
                excerpt_of(span_line(table->header)).text);
    if (!table->header && table->labelled && table->chosen > 0)
        io_note(report, "found no header, and took line %" PRId64 " as data",
                line_number(text, table->model));
}

static bool choose(outline *table, sample *first, span text, const char *column,
                   io_report *report) {
    bool tied = false, by_name = false;
    proposal best = {0};
    first->chosen = column ? column_position(column) : ALL_COLUMNS;
    bool by_number = first->chosen != ALL_COLUMNS;
    if (!column || by_number)
        best = best_proposal(first, NULL, column ? NEED_CHOSEN : NEED_ALL, &tied);
    if (!best.found && column) {
        best = best_proposal(first, column, NEED_ANY, &tied);
        /* Digits may be a name, such as a year, but one past the last column is a miscount. */
        if (by_number && first->chosen <= best.table.width) best.found = false;
        by_name = best.found;
    }
    /* There is a fault to report, and the table's shape makes for a better message. */
    if (!best.found) best = best_proposal(first, NULL, NEED_ANY, &tied);

    if (first->count == 0 && (!column || first->chosen == 0)) {
        *table = (outline){.form = first->form, .body = text.end, .width = 1, .columns = 1};
        return true;
    }
    if (!best.found) return fail_no_numbers(first, text, column, report);
    if (column && !by_name && (!by_number || first->chosen >= best.table.width))
        return fail_no_column(&best, column, report);
    if (column && best.rivals > 0)
        return io_fail(report, "line %" PRId64 ": %d columns are named %s; choose one by number",
                       line_number(text, best.table.header), best.rivals + 1,
                       excerpt_of(span_of(column)).text);
    if (tied)
        return io_fail(report,
                       "line %" PRId64 ": %s may be one number or several; choose the column by "
                       "name, or put an empty line under the title",
                       line_number(text, best.rank), excerpt_of(span_line(best.rank)).text);
    note_guesses(&best, text, by_name && !by_number, report);
    *table = best.table;
    return true;
}

bool outline_find(outline *table, span text, const char *from, const char *column,
                  io_report *report) {
    sample first = {.form.end = text.end, .from = from};
    if (!(first.rows = malloc(SAMPLE_ROWS * sizeof *first.rows))) return io_fail_memory(report);
    bool found = choose(table, &first, text, column, report);
    free(first.rows);
    return found;
}

bool outline_check_start(span start, const char *from, const char *column, io_report *report) {
    sample first = {.form.end = start.end, .from = from, .chosen = ALL_COLUMNS};
    if (!(first.rows = malloc(SAMPLE_ROWS * sizeof *first.rows))) return io_fail_memory(report);
    sample_take(&first, BY_LINES);
    int notes = report->note_count;
    bool may_do = !first.is_full || choose(&(outline){0}, &first, start, column, report);
    report->note_count = notes; /* reading the whole will make them again */
    free(first.rows);
    return may_do;
}
