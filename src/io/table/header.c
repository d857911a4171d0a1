/* What stands above the data: a preamble, a header and a row of units. A line that could be data is
 * never passed over, and one that could be a header is never read as data. */
#include "io/table/table.h"

/* `why` leads up to the advice to skip the lines before `start`. */
static bool refuse(const outline *table, const char *at, const char *start, const char *why) {
    io_fail_more(blame_line(table, at), "%s", why);
    return advise_skipping(table, start);
}

/* The same, where stating the header would settle it too, with this effect. */
static bool refuse_header(const outline *table, const char *at, const char *start, const char *why,
                          const char *effect) {
    io_fail_more(blame_line(table, at), "%s; give %s %s, or ", why, table->names->header, effect);
    return advise_skipping(table, start);
}

/* What a row has in the columns where a lower row has numbers. */
typedef struct {
    int64_t texts, names, units, reals_below;
} contrast;

static contrast contrast_of(const row_summary *row, const row_summary *lower, const dialect *form) {
    contrast found = {0};
    cursor above = {row->at, false}, below = {lower->at, false};
    for (cell item, value; cell_next(&item, &above, form) && cell_next(&value, &below, form);) {
        if (lower->numbers > 0 && cell_kind_of(value, form) != CELL_NUMBER) continue;
        found.texts += cell_kind_of(item, form) == CELL_TEXT;
        found.names += cell_is_name(item, form);
        found.units += row->numbers == 0 && cell_is_unit(item, form);
        found.reals_below += span_has(value.text, '.') || span_has(value.text, ',');
    }
    return found;
}

static bool is_as_wide(const row_summary *row, const outline *table) {
    return row->width == table->width ||
           (row->filled >= table->columns && row->filled <= table->width);
}

/* As R writes a header: with no cell for the rows' names. */
static bool is_one_short(const row_summary *row, const outline *table) {
    return !is_as_wide(row, table) && row->filled > 0 && row->filled == table->columns - 1 &&
           row < table->model && !row[1].after_gap;
}

/* Not a title, which a spreadsheet pads with empty cells. */
static bool is_row_of_words(const row_summary *row, const outline *table) {
    return row->numbers == 0 && is_as_wide(row, table) && (row->filled > 1 || table->columns == 1);
}

/* Only what its cells say tells "kg,m" from "ERR,ERR". A row of data would have a label too. */
static bool is_units(const row_summary *row, const outline *table) {
    if (row >= table->model || row->after_gap || row->width != table->width) return false;
    contrast has = contrast_of(row, table->model, &table->form);
    return has.units > (row->texts > has.texts);
}

static bool has_name(const char *at, const outline *table) {
    return row_find_name(&(int64_t){0}, at, table->name, &table->form) > 0;
}

/* A row with numbers may still be names: "land,2019", or pandas's "0,1" above real numbers. */
static bool may_be_header(const row_summary *row, const outline *table) {
    const dialect *form = &table->form;
    cell label = cell_at(row->at, 0, form);
    if (cell_is_name(label, form) || label.text.at == label.text.end) return true;
    if (row + 1 == table->sample_end || row[1].numbers == 0) return false;
    contrast has = contrast_of(row, row + 1, form);
    int64_t least = 0, most = 0;
    number_parse(&least, PLD_I64, label.text);
    number_parse(&most, PLD_I64, cell_at(row->at, row->width - 1, form).text);
    if (has.names > 0 || !row->plain || least >= most) return has.names > 0;
    bool counts_up = most > 2 && most - row->width + 1 == least;
    return has.reals_below >= (counts_up ? 1 : row->width);
}

/* Finds the table's top row, and whether that is a header, by what the rows hold. */
static bool find_by_content(const row_summary **top, bool *is_header, const outline *table) {
    const row_summary *first = table->sample, *data = table->model;
    while (data > first && is_row_of_words(data - 1, table) &&
           contrast_of(data - 1, table->model, &table->form).texts == 0)
        data--; /* its values are missing */
    const row_summary *row = *top = data > first ? data - 1 : data;
    if ((*is_header = row < data && is_one_short(row, table))) return true;
    bool has_names = contrast_of(row, table->model, &table->form).names > 0;
    *is_header = row < data && is_row_of_words(row, table) &&
                 (has_names || !data->after_gap || !span_has(span_line(row->at), ' '));
    if (!*is_header) row = *top = data;
    if (*is_header && line_kind_of(row->end, &table->form) == LINE_RULE) return true;
    if (*is_header && has_names && row > first && !row->after_gap &&
        is_row_of_words(row - 1, table)) {
        *top = row - 1;
        if (is_units(row, table)) return true;
        refuse(table, row->at, row->end, "may be a damaged row; to skip it, give ");
        io_fail_more(table->report, ", or if it is the header, ");
        return advise_skipping(table, row->at);
    }
    return (*is_header ? has_names && !row->repeats : !may_be_header(row, table)) ||
           io_fail_more(blame_line(table, row->at),
                        "may be a header or data; give %s or %s, and %sN if the table starts "
                        "after line N",
                        table->names->header, table->names->no_header, table->names->skip_lines);
}

/* The rows above `top` are passed over, unless one could belong to the table. */
static bool check_preamble(const row_summary *top, const outline *table) {
    bool apart = top->after_gap;
    for (const row_summary *row = top; row > table->sample; apart |= row->after_gap) {
        row--;
        bool has_cells = row->numbers > 0 || (row->filled > 1 && is_delimited(&table->form));
        bool is_rowlike = table->header ? row->numbers > 0 && is_as_wide(row, table) : has_cells;
        if ((is_rowlike && !apart) || (row->has_digit && (!row->has_letter || row->texts == 0)))
            return refuse(table, row->at, top->at, "does not fit the table; to skip it, give ");
    }
    if (top > table->sample)
        io_note(table->report, "skipped a preamble up to line %" PRId64,
                line_number(table->text, top->at) - 1);
    return true;
}

/* A first column that the header does not name holds the rows' names, which are no values. */
static bool settle_row_names(const row_summary *header, outline *table) {
    cell corner = cell_at(header->at, 0, &table->form);
    cell label = cell_at(table->model->at, 0, &table->form);
    bool is_text = cell_kind_of(label, &table->form) != CELL_NUMBER;
    table->unnamed = !is_as_wide(header, table);
    bool is_blank_corner = corner.text.at == corner.text.end && !table->options->column;
    table->from = table->columns > 1 && (table->unnamed || is_blank_corner);
    /* A title has a cell too few as well, and with commas a decimal comma makes one too many. */
    bool is_named = has_name(header->at, table), is_no_title = is_named || header->width > 1;
    if (!table->from || (label.quoted && corner.quoted) ||
        (table->options->header == 1 && is_no_title) ||
        (is_text && (!table->unnamed || (is_named && table->form.separator != ','))))
        return true;
    if (is_no_title)
        return refuse_header(table, header->at, header->end, "has a name too few", "for row names");
    return refuse(table, header->at, header->end, "has a name too few; if it is a title, give ");
}

static bool take_header(const row_summary *header, outline *table) {
    table->header = header->at;
    if (!is_as_wide(header, table) && !is_one_short(header, table))
        return refuse(table, header->at, header->end, "is not as wide as the rows; give ");
    if (header->filled > table->columns) table->columns = header->filled;
    if (!settle_row_names(header, table)) return false;
    if (table->options->column && header->width >= table->width) table->columns = table->width;
    const row_summary *next = header + 1;
    if (next < table->model && has_name(next->at, table) && table->options->header != 1)
        return refuse_header(table, next->at, next->at, "may be the header", "for units");
    bool has_units = is_units(next, table);
    table->body.at = has_units ? next->end : header->end;
    if (has_units) io_note(table->report, "took the row under the header as units");
    return true;
}

/* A name wins over a number. */
static bool choose_columns(outline *table) {
    const char *column = table->options->column;
    table->to = table->columns;
    if (!column) return true;
    int count =
        table->header ? row_find_name(&table->from, table->header, table->name, &table->form) : 0;
    table->from = count ? table->from + table->unnamed : column_position(column);
    table->to = table->from + 1;
    if (!table->header) {
        table->columns = table->width;
        return column_find(&table->from, table->width, column, table->report);
    }
    if (count > 1)
        return io_fail_more(blame_line(table, table->header),
                            "has %d columns of that name; choose one by number", count);
    if (table->from >= 0 && table->from < table->width) return true;
    io_fail(table->report, "there is no column %s; numbered from %d, they are",
            excerpt_of(span_of(column)).text, table->unnamed);
    cursor row = {table->header, false};
    for (cell item; cell_next(&item, &row, &table->form);) {
        if (strlen(table->report->message) > ERROR_BYTES / 3)
            return io_fail_more(table->report, " ...");
        io_fail_more(table->report, " %s%s", excerpt_of(item.text).text, row.done ? "" : ",");
    }
    return false;
}

/* Sets what the rows of data show. The model is the first row that has a number, or else one of
 * missing values. With neither, it is the top row, and the result is false. */
static bool survey(outline *table) {
    bool has_data = false;
    table->model = table->sample;
    int start = table->options->header == 1 && !table->comment;
    for (const row_summary *row = table->sample + start; row < table->sample_end; row++) {
        if (row->width != table->width || (row->numbers == 0 && row->texts > 0)) continue;
        if (!has_data || (table->model->numbers == 0 && row->numbers > 0)) table->model = row;
        has_data = true;
        if (row->filled > table->columns) table->columns = row->filled;
        table->doubts_points |= row->needs_comma;
    }
    return has_data;
}

/* NumPy writes a header as a comment. But any words with blanks between may pass for one. */
static bool take_comment(outline *table) {
    const char *comment = table->comment, *words = comment + strspn(comment, "#% ");
    bool is_stated = table->options->header == 1;
    bool is_prose = table->width > 1 && span_has(span_trim(span_line(words)), ' ');
    if (!has_name(words, table) && has_name(comment, table)) words = comment; /* "% done" */
    if (row_summarise(words, &table->form).width != table->width) return true;
    bool is_named = has_name(words, table);
    if (is_named && (is_stated || !is_prose)) table->header = words;
    return table->header || (!is_named && !is_stated) ||
           refuse_header(table, comment, table->sample->at, "may be a comment or the header",
                         "and a name");
}

/* Moves `top` to the first row that has the name asked for, if any may be the header. */
static bool find_by_name(const row_summary **top, const outline *table) {
    const row_summary *end = table->options->header == 1         ? *top + 1
                             : column_position(table->name) >= 0 ? table->model + 1
                                                                 : table->sample_end;
    for (const row_summary *row = *top; row < end; row++) {
        if (!(is_as_wide(row, table) || is_one_short(row, table)) || !has_name(row->at, table))
            continue;
        *top = row;
        return true;
    }
    return false;
}

bool header_find(outline *table) {
    const read_options *options = table->options;
    const row_summary *top = table->sample;
    bool is_stated = options->header == 1;
    /* Digits may be a name, such as a year, but one past the last column is a miscount. */
    int64_t position = options->column ? column_position(options->column) : -1;
    if (is_stated || position < 0 || position > table->width) table->name = options->column;
    table->columns = 1;
    table->doubts_points = table->form.separator == ';';
    if (top == table->sample_end) return choose_columns(table);
    bool has_data = survey(table);
    if (options->header == PLD_NONE) return choose_columns(table);

    bool is_named = table->name && find_by_name(&top, table), is_header = is_stated || is_named;
    if (!is_named && has_data && table->model == top && table->comment && !take_comment(table))
        return false;
    if (table->header) return choose_columns(table);
    if (!is_header && !has_data)
        return io_fail_more(blame_line(table, top->at),
                            "has no row of numbers below it, within %d lines or %d bytes",
                            SAMPLE_ROWS, SAMPLE_BYTES);
    if (!is_header && !find_by_content(&top, &is_header, table)) return false;
    if (top > table->sample) table->body.at = top[-1].end;
    return (!is_header || take_header(top, table)) && check_preamble(top, table) &&
           choose_columns(table);
}
