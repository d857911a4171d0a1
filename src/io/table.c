/* Text tables. A pass assumes a type and a decimal mark, and is repeated if a cell disproves one.
 */
#include "io/codecs.h"
#include "io/rows.h"

#include <inttypes.h>
#include <omp.h>
#include <stdio.h>

enum { STRETCHES_MAX = 64, STRETCH_BYTES = 1 << 18 };

typedef struct {
    span text;
    outline table;
    pass plan;
    io_report *report;
    int stretch_count;
    stretch stretches[STRETCHES_MAX];
    int64_t offsets[STRETCHES_MAX + 1]; /* of each stretch's room among the values */
} reading;

/* Gives each thread a stretch of whole lines, and returns the room that all need. */
static int64_t cut_stretches(reading *job, int threads) {
    span body = {job->table.body, job->text.end};
    int64_t count = (int64_t)span_length(body) / STRETCH_BYTES + 1;
    if (count > threads) count = threads;
    if (count > STRETCHES_MAX) count = STRETCHES_MAX;
    if (is_delimited(&job->table.form) && span_has(body, '"')) count = 1; /* quoted line breaks */
    job->stretch_count = (int)count;
    for (int64_t i = 0; i < count; i++) {
        span *part = &job->stretches[i].text;
        part->at = i ? job->stretches[i - 1].text.end : body.at;
        part->end = body.at + span_length(body) * (i + 1) / count;
        if (part->end < body.end) part->end = span_line(part->end).end + 1;
    }
    int64_t per_row = job->table.chosen == ALL_COLUMNS ? job->table.columns : 1;
#pragma omp parallel for num_threads(job->stretch_count)
    for (int i = 0; i < job->stretch_count; i++) {
        span part = job->stretches[i].text;
        int64_t lines = count_lines(part), by_size = (int64_t)span_length(part) / 2;
        job->offsets[i + 1] = 2 + (lines <= by_size / per_row ? lines * per_row : by_size);
    }
    for (int i = 0; i < count; i++) job->offsets[i + 1] += job->offsets[i];
    return job->offsets[count];
}

/* Reads every stretch, and returns them joined as one, up to the first that stopped. */
static stretch run_pass(reading *job, contents *data) {
    data->type = job->plan.type;
#pragma omp parallel for num_threads(job->stretch_count)
    for (int i = 0; i < job->stretch_count; i++) {
        stretch *part = &job->stretches[i];
        *part = (stretch){.text = part->text, .values = contents_value(data, job->offsets[i])};
        rows_read(part, &job->plan);
    }
    stretch all = {0};
    for (int i = 0; i < job->stretch_count && !all.stop; i++) {
        const stretch *part = &job->stretches[i];
        all.skipped += part->skipped;
        all.stop = part->stop;
        all.status = part->status;
        all.stopped_at = part->stopped_at;
        keep_first(&all.shows_mark, &part->shows_mark);
        keep_first(&all.unsure[0], &part->unsure[0]);
        keep_first(&all.unsure[1], &part->unsure[1]);
        keep_first(&all.does_not_fit, &part->does_not_fit);
    }
    return all;
}

static void close_gaps(const reading *job, contents *data) {
    data->count = 0;
    for (int i = 0; i < job->stretch_count; i++) {
        const stretch *part = &job->stretches[i];
        memmove(contents_value(data, data->count), part->values,
                part->count * io_type_bytes(data->type));
        data->count += part->count;
    }
}

typedef struct {
    char text[160];
} place;

static place place_of(const reading *job, const sighting *seen) {
    const outline *table = &job->table;
    place where;
    int used = snprintf(where.text, sizeof where.text, "line %" PRId64 ", column %" PRId64,
                        line_number(job->text, seen->row), seen->column);
    if (table->header)
        snprintf(where.text + used, sizeof where.text - used, " (%s)",
                 excerpt_of(cell_at(table->header, seen->column, &table->form).text).text);
    return where;
}

static bool fail_cell(const reading *job, const sighting *seen, const char *why, const char *fix) {
    return io_fail(job->report, "%s: %s %s%s", place_of(job, seen).text,
                   excerpt_of(seen->text).text, why, fix);
}

static bool fail_stop(const reading *job, const stretch *all) {
    const outline *table = &job->table;
    const sighting *seen = &all->stopped_at;
    int64_t line = line_number(job->text, seen->row);
    excerpt row = excerpt_of(span_line(seen->row));
    bool could_choose = table->chosen == ALL_COLUMNS && table->columns > 1 &&
                        seen->row == table->model && !job->plan.last_cell_ignored;
    switch (all->stop) {
    case STOP_WIDTH:
        return io_fail(job->report,
                       "line %" PRId64 " has %" PRId64 " cell%s, but line %" PRId64 " has %" PRId64
                       ": %s",
                       line, seen->column, plural(seen->column),
                       line_number(job->text, table->model), table->width, row.text);
    case STOP_COMMENT:
        return io_fail(job->report,
                       "line %" PRId64 ": %s may be a comment or a row; put a blank after its "
                       "first character, or its first cell in quotes",
                       line, row.text);
    case STOP_MISSING:
        return io_fail(job->report,
                       "%s: the cell is %s; such cells are skipped only in a column "
                       "that is read alone",
                       place_of(job, seen).text,
                       span_length(seen->text) ? excerpt_of(seen->text).text : "empty");
    case STOP_SURPLUS:
        return io_fail(job->report, "%s: the cell is empty, unlike the one on line %" PRId64,
                       place_of(job, &(sighting){.row = table->model, .column = seen->column}).text,
                       line);
    default:
        return fail_cell(job, seen, number_complaint(all->status, job->plan.type).text,
                         could_choose ? "; choose a column to read" : "");
    }
}

static bool fail_two_marks(const reading *job, const sighting *point, const sighting *comma) {
    return io_fail(job->report, "%s: %s needs a decimal comma, but %s on line %" PRId64 " a point",
                   place_of(job, comma).text, excerpt_of(comma->text).text,
                   excerpt_of(point->text).text, line_number(job->text, point->row));
}

/* No cell that was read shows the decimal mark. Returns the mark that the other columns and the
 * separator suggest for cells like 1,234 and 1.234, or 0 if that would be a guess. */
static char likely_mark(const outline *table, const stretch *all) {
    char separator = table->form.separator;
    if (all->unsure[1].row || (all->unsure[0].row && separator == ';')) {
        if (table->shown_marks == MARK_POINT) return '.';
        return table->shown_marks == MARK_COMMA ? ',' : 0;
    }
    return all->unsure[0].row && separator != ',' && table->shown_marks == MARK_COMMA ? 0 : '.';
}

static bool read_values(reading *job, contents *data, stretch *all) {
    pass *plan = &job->plan;
    sighting needs_comma = {0};
    for (;;) {
        *all = run_pass(job, data);
        if (all->stop == STOP_REAL) {
            plan->type = PLD_F64;
            continue;
        }
        if (all->stop == STOP_OTHER_MARK) {
            if (plan->mark == ',') return fail_two_marks(job, &all->stopped_at, &needs_comma);
            needs_comma = all->stopped_at;
        } else {
            if (all->stop) return fail_stop(job, all);
            if (plan->mark == ',' || all->shows_mark.row) return true;
            char mark = likely_mark(&job->table, all);
            if (mark == '.') return true;
            needs_comma = all->unsure[all->unsure[1].row != NULL];
            if (!mark)
                return fail_cell(job, &needs_comma, "may be thousands or have three decimals",
                                 "; write it with no separator, or with a fourth decimal");
        }
        plan->mark = ',';
        if (plan->type_is_guess) plan->type = PLD_I64;
    }
}

/* In an asked type, 1.234 could fail as a fraction before a later cell shows it to be 1234. So
 * where decimal commas are in sight, the mark is settled first. */
static bool read_as_asked(reading *job, contents *data, stretch *all) {
    pass asked = job->plan;
    if (asked.type_is_guess || job->table.shown_marks != MARK_COMMA)
        return read_values(job, data, all);
    job->plan.type = PLD_F64;
    job->plan.type_is_guess = true;
    if (!read_values(job, data, all)) return false;
    asked.mark = job->plan.mark;
    job->plan = asked;
    *all = run_pass(job, data);
    return !all->stop || fail_stop(job, all);
}

static const char *find_last_row(const reading *job) {
    for (const char *end = job->text.end; end > job->table.body;) {
        const char *at = memrchr(job->table.body, '\n', end - 1 - job->table.body);
        end = at ? at + 1 : job->table.body;
        if (line_kind_of(end, &job->table.form) == LINE_ROW) return end;
    }
    return NULL;
}

/* A row of totals under a column would count twice. */
static bool check_no_totals(const reading *job) {
    static const char *const labels[] = {"total", "totals", "grand total", "sum",
                                         "summe", "gesamt", "totale",      NULL};
    const char *last = job->plan.last_row;
    if (!last || last == job->table.model || job->table.chosen == ALL_COLUMNS) return true;
    cursor row = {last, false};
    for (cell item; cell_next(&item, &row, &job->table.form);) {
        span label = item.text;
        if (label.at < label.end && label.end[-1] == ':') label.end--;
        if (!span_is_any(label, labels)) continue;
        /* A label that other rows have too is a category. */
        if (memmem(job->table.body, last - job->table.body, label.at, span_length(label))) continue;
        return io_fail(job->report,
                       "line %" PRId64 ": %s looks like a row of totals; remove it, or change its "
                       "label if it is data",
                       line_number(job->text, last), excerpt_of(span_line(last)).text);
    }
    return true;
}

/* With no header, rows like 2,5 or 1 000 may each be one number. Few columns are padded with zeros,
 * so a cell like 000 makes that too likely for a guess. */
static bool check_rows_are_not_numbers(const reading *job) {
    enum { ROWS_JUDGED = 10000 };
    const outline *table = &job->table;
    char separator = table->form.separator;
    if (table->header || table->width == 1 || table->chosen > 0 || job->plan.last_cell_ignored ||
        (separator != ',' && separator != BY_BLANKS))
        return true;
    const char *padded = NULL, *at = table->body;
    for (int rows = 0; at < job->text.end && rows < ROWS_JUDGED; at = span_line(at).end + 1) {
        if (line_kind_of(at, &table->form) != LINE_ROW) continue;
        span line = span_trim(span_line(at));
        if (!cell_marks((cell){line, true}, &table->form)) return true;
        for (const char *c = line.at; !padded && c + 2 < line.end; c++)
            if (c[0] == separator && c[1] == '0' && is_digit(c[2])) padded = at;
        rows++;
    }
    if (padded)
        return io_fail(job->report,
                       "line %" PRId64 ": %s may be one number or several; put the names of the "
                       "columns above the rows, and choose a lone one by its name",
                       line_number(job->text, padded), excerpt_of(span_line(padded)).text);
    io_note(job->report, "line %" PRId64 ": took %s as %" PRId64 " cells, not as one number",
            line_number(job->text, table->model), excerpt_of(span_line(table->model)).text,
            table->width);
    return true;
}

static bool read_table(contents *data, span text, const char *from, const read_options *options,
                       io_report *report) {
    reading job = {.text = text, .report = report};
    if (!outline_find(&job.table, text, from, options->column, report)) return false;
    job.plan = (pass){.table = &job.table,
                      .type = options->type ? options->type : PLD_I64,
                      .type_is_guess = !options->type,
                      .mark = '.',
                      .last_cell_ignored = options->tridiagonal && !options->column &&
                                           (from > text.at || job.table.columns == 2),
                      .last_row = find_last_row(&job)};
    int threads = options->threads > 0 ? options->threads : omp_get_max_threads();
    *data = contents_dense(PLD_F64, 1, cut_stretches(&job, threads), 1);
    stretch all;
    if (!contents_allocate(data, false, report) || !read_as_asked(&job, data, &all) ||
        !check_no_totals(&job) || !check_rows_are_not_numbers(&job))
        return false;
    if (all.does_not_fit.row && data->type == PLD_I64)
        return fail_cell(&job, &all.does_not_fit, "does not fit in i64",
                         "; write it with \".0\" to have it rounded");

    close_gaps(&job, data);
    data->columns = job.table.chosen == ALL_COLUMNS ? job.table.columns : 1;
    data->rows = data->count / data->columns;
    data->dimensions = data->columns == 1 ? 1 : 2;
    if (job.plan.mark == ',') io_note(report, "took the comma as the decimal mark");
    if (all.does_not_fit.row)
        io_note(report, "line %" PRId64 ": rounded the integer %s to f64, like any others as long",
                line_number(text, all.does_not_fit.row), excerpt_of(all.does_not_fit.text).text);
    if (all.skipped > 0)
        io_note(report, "skipped %" PRId64 " empty or NA cell%s", all.skipped, plural(all.skipped));
    if (data->count == 0) io_note(report, "found no values");
    return true;
}

/* The layout of LAPACK's tridiagonal tests: n, and then n rows of index, diagonal, off-diagonal. */
static bool read_counted(contents *data, span text, int64_t declared, const read_options *options,
                         io_report *report) {
    if (!read_table(data, text, span_line(text.at).end + 1, options, report)) return false;
    if (data->rows != declared)
        return io_fail(report, "line 1 announces %" PRId64 " row%s, and %" PRId64 " follow",
                       declared, plural(declared), data->rows);
    if (data->columns != 3) return true;
    for (int64_t row = 0; row < data->rows; row++)
        memmove(contents_value(data, 2 * row), contents_at(data, row, 1),
                2 * io_type_bytes(data->type));
    data->columns = 2;
    data->count = 2 * data->rows;
    return true;
}

static bool is_counted(int64_t *declared, span text, const read_options *options) {
    if (!options->tridiagonal || text.at == text.end) return false;
    span line = span_trim(span_line(text.at));
    return charconv_parse(declared, PLD_I64, line.at, line.end);
}

bool table_check_start(span start, const read_options *options, io_report *report) {
    int64_t declared;
    const char *from =
        is_counted(&declared, start, options) ? span_line(start.at).end + 1 : start.at;
    return outline_check_start(start, from, options->column, report);
}

bool table_read(contents *data, span text, const read_options *options, io_report *report) {
    int64_t declared;
    if (is_counted(&declared, text, options))
        return read_counted(data, text, declared, options, report);
    return read_table(data, text, text.at, options, report);
}
