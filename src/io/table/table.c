/* Text tables: the steps of table.h, in order. */
#include "io/table/table.h"

#include <stdlib.h>

static const option_names fields = {"header = 1",
                                    "header = PLD_NONE",
                                    "separator = '\\n'",
                                    "column",
                                    "column and skip_missing = 1",
                                    "skip_lines = ",
                                    "separator = ",
                                    "decimal_mark = "};
static const option_names flags = {"--header",     "--no-header",    "--separator none",
                                   "--column",     "--column",       "--skip-lines ",
                                   "--separator ", "--decimal-mark "};

/* LAPACK's tridiagonal tests start with the number of rows. */
static void take_announcement(outline *table) {
    span *body = &table->body, line = body->at < body->end ? span_trim(span_line(body->at)) : *body;
    if (table->options->tridiagonal && parse_count(&table->announced, line))
        body->at = span_line(body->at).end + 1;
    else
        table->announced = -1;
}

static bool check_announcement(contents *data, const outline *table) {
    if (data->rows != table->announced)
        return io_fail(table->report,
                       "line %" PRId64 " announces %" PRId64 " rows, and %" PRId64 " follow",
                       table->options->skip_lines + 1, table->announced, data->rows);
    if (data->columns != 3) return true;
    for (int64_t row = 0; row < data->rows; row++) /* the first column is an index */
        memmove(contents_value(data, 2 * row), contents_at(data, row, 1),
                2 * type_size(data->type));
    data->columns = 2;
    data->count = 2 * data->rows;
    return true;
}

static bool read_table(contents *data, outline *table) {
    const read_options *options = table->options;
    span *body = &table->body;
    for (int64_t i = 0; i < options->skip_lines; i++, body->at = span_line(body->at).end + 1)
        if (body->at == body->end)
            return options->only_start ||
                   io_fail(table->report, "it has too few lines to skip so many");
    take_announcement(table);
    bool is_outlined = separator_find(table) && header_find(table);
    if (options->only_start) return is_outlined || !table->is_sample_full;
    if (!is_outlined) return false;
    if (table->form.separator == BY_LINES && !options->separator) {
        /* 2,5 and 1 000 could also be rows that are too wide. */
        table->form.bare_commas =
            table->header ? !span_has(span_line(table->header), ',') : options->decimal_mark;
        table->form.bare_spaces = false;
    }
    margins_trim(table);
    if (!rows_read(data, table) || !margins_check_no_total(table, data)) return false;
    data->has_words = table->header || options->skip_lines || span_has(table->text, '#') ||
                      span_has(table->text, '%');
    return table->announced < 0 || check_announcement(data, table);
}

bool table_read(contents *data, span text, const read_options *options, io_report *report) {
    outline table = {text,
                     text,
                     options,
                     options->as_flags ? &flags : &fields,
                     .report = report,
                     .sample = malloc(SAMPLE_ROWS * sizeof(row_summary))};
    bool done = table.sample ? read_table(data, &table) : io_fail_memory(report);
    free(table.sample);
    return done;
}
