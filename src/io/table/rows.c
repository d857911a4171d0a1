/* Reads a table's rows, a stretch of them on each thread. A pass assumes a type and a decimal mark,
 * and is repeated if a cell disproves one. */
#include "io/table/table.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>

enum { STRETCH_BYTES = 1 << 18 };

typedef struct {
    pld_type type;
    char mark;
    const char *comma_row; /* the one that made the comma the mark */
} pass;

typedef enum { STOP_NONE, STOP_FAILED, STOP_NEEDS_REALS, STOP_NEEDS_COMMA } stop_cause;

typedef struct {
    outline table;    /* with this stretch as its body */
    span unsearched;  /* of the whole body, for decimal marks */
    bool *shows_mark; /* of each column, by the rows searched */
    pass plan;
    int64_t room, count, missing; /* of values */
    char *values;
    const char *row;
    int64_t column;
    stop_cause stop;
    io_report report;
} stretch;

/* Stops, and starts a failure's message with the cell's place and text. */
static io_report *blame_cell(stretch *part, cell item) {
    const outline *table = &part->table;
    part->stop = STOP_FAILED;
    io_fail(table->report, "line %" PRId64 ", column %" PRId64, line_number(table->text, part->row),
            part->column);
    if (table->header && part->column >= table->unnamed) {
        cell name = cell_at(table->header, part->column - table->unnamed, &table->form);
        io_fail_more(table->report, " (%s)", excerpt_of(name.text).text);
    }
    io_fail_more(table->report, ": %s ", excerpt_of(item.text).text);
    return table->report;
}

static void put_nan(stretch *part, cell item) {
    if (part->plan.type == PLD_F32)
        ((float *)part->values)[part->count++] = NAN;
    else if (part->plan.type == PLD_F64)
        ((double *)part->values)[part->count++] = NAN;
    else if (!part->table.options->type)
        part->stop = STOP_NEEDS_REALS;
    else
        io_fail_more(blame_cell(part, item),
                     "is missing, and %s has no NaN; give a real type, or %s",
                     type_short_name(part->plan.type), part->table.names->skip_missing);
}

static bool skips_missing(const outline *table) {
    return table->options->skip_missing && table->to - table->from == 1;
}

static void read_non_number(stretch *part, cell item) {
    const outline *table = &part->table;
    cell_kind kind = cell_kind_of(item, &table->form);
    if (kind == CELL_MISSING) {
        part->missing++;
        if (!skips_missing(table)) put_nan(part, item);
        return;
    }
    if (kind == CELL_NUMBER && !table->options->decimal_mark && !part->plan.comma_row) {
        part->stop = STOP_NEEDS_COMMA;
        return;
    }
    io_report *report = blame_cell(part, item);
    io_fail_more(report, "is not a number");
    if (kind == CELL_NUMBER && part->plan.comma_row)
        io_fail_more(report, " with the decimal comma of line %" PRId64 "; use one mark",
                     line_number(table->text, part->plan.comma_row));
    else if (kind == CELL_NUMBER)
        io_fail_more(report, " with %s'%c'", table->names->decimal_mark, part->plan.mark);
    else if (table->width == 1 &&
             cell_kind_of((cell){item.text, true}, &table->form) == CELL_NUMBER)
        io_fail_more(report, " unless you give %s", table->names->one_column);
    else if (part->row < table->model->at)
        io_fail_more(report, "; if the data starts lower, give %s%" PRId64,
                     table->names->skip_lines, line_number(table->text, table->model->at) - 1);
    else if (part->row == table->model->at && table->to - table->from > 1 &&
             !table->options->is_whole)
        io_fail_more(report, "; to read one column, give %s", table->names->column);
}

/* Notes whether the cell shows the decimal mark, as 0.5 does. That counts only in its column. */
static int note_marks(stretch *part, int64_t column, cell item) {
    if (column >= part->table.to || part->shows_mark[column]) return 0;
    int marks = cell_marks(item, &part->table.form);
    if (marks == MARK_POINT || marks == MARK_COMMA) part->shows_mark[column] = true;
    return marks;
}

/* Whether the cell has two values, as 1,234 has, and no cell of its column settles which. */
static bool has_two_values(stretch *part, cell item) {
    const dialect *form = &part->table.form;
    if (note_marks(part, part->column, item) != BOTH_MARKS) return false;
    for (span *rest = &part->unsearched; !part->shows_mark[part->column] && rest->at < rest->end;) {
        cursor row = {rest->at, false};
        bool is_row = line_kind_of(row.at, form) == LINE_ROW;
        for (int64_t i = 0; is_row && cell_next(&item, &row, form); i++) note_marks(part, i, item);
        rest->at = is_row ? row.at : span_line(row.at).end + 1;
    }
    return !part->shows_mark[part->column];
}

static void read_cell(stretch *part, cell item) {
    const pass *plan = &part->plan;
    void *value = part->values + part->count * type_size(plan->type);
    if (!type_is_real(plan->type) &&
        charconv_parse(value, plan->type, item.text.at, item.text.end)) {
        part->count++;
        return;
    }
    char buffer[SPELLING_BYTES];
    span text = item.text;
    bool is_guess = !part->table.options->type;
    number_status status =
        plan->mark == '.' ? number_parse(value, plan->type, text) : NUMBER_INVALID;
    bool is_doubtful =
        !part->table.options->decimal_mark && (plan->mark == ',' || part->table.doubts_points ||
                                               (status == NUMBER_INVALID && span_has(text, ',')));
    bool is_word = plan->mark == '.' && is_letter(*text.at); /* NA is common, so it must be quick */
    if (status == NUMBER_INVALID && !is_word &&
        cell_respell(&text, buffer, item, plan->mark, &part->table.form))
        status = number_parse(value, plan->type, text);
    if (status == NUMBER_INVALID)
        read_non_number(part, item);
    else if (plan->type == PLD_I64 && is_guess && !number_is_integer(text))
        part->stop = STOP_NEEDS_REALS;
    else if (is_doubtful &&
             (status == NUMBER_OK ? has_two_values(part, item)
                                  : cell_marks(item, &part->table.form) == BOTH_MARKS))
        io_fail_more(blame_cell(part, item),
                     "may be thousands or have three decimals; give %s'.' or ','",
                     part->table.names->decimal_mark);
    else if (status != NUMBER_OK)
        io_fail_more(blame_cell(part, item), "%s%s", number_complaint(status, plan->type).text,
                     is_guess && number_is_integer(text) ? "; add \".0\" to have it rounded" : "");
    else
        part->count++;
}

static void read_row(stretch *part, cursor *row) {
    const outline *table = &part->table;
    /* An off-diagonal is a cell shorter than its diagonal, so that cell may be anything. */
    bool is_announced = table->announced >= 0;
    bool has_spare = table->options->tridiagonal && row->at == table->last_row &&
                     (table->to - table->from == 2 || (is_announced && table->to == 3));
    int64_t spare = has_spare ? table->to - 1 : -1, width = 0;
    cell item;
    for (; cell_next(&item, row, &table->form); width++) {
        if (part->stop) continue;
        part->column = width;
        if (width == spare && (is_announced || cell_kind_of(item, &table->form) != CELL_NUMBER))
            put_nan(part, item);
        else if (width >= table->from && width < table->to)
            read_cell(part, item);
        else if (width >= table->columns && item.text.at < item.text.end)
            io_fail_more(blame_cell(part, item),
                         "is in a column that begins empty; give it a name");
    }
    if (width == spare && !part->stop) put_nan(part, item);
    if (width == table->width || width == spare) return;
    part->stop = STOP_FAILED; /* this explains whatever else is wrong with the cells */
    io_fail_more(blame_line(table, part->row),
                 "has %" PRId64 " cell%s, but line %" PRId64 " has %" PRId64
                 "; correct it, or start it with # if it is a note",
                 width, plural(width), line_number(table->text, table->model->at), table->width);
}

static void read_stretch(stretch *part) {
    const outline *table = &part->table;
    part->count = part->missing = 0;
    part->stop = STOP_NONE;
    for (const char *at = table->body.at; at < table->body.end && !part->stop;) {
        line_kind kind =
            is_digit(*at) || is_letter(*at) ? LINE_ROW : line_kind_of(at, &table->form);
        cursor row = {part->row = at, false};
        /* A row of bare separators is a row of missing cells. A blank line is no row. */
        bool is_bare = kind == LINE_EMPTY && table->width > 1 &&
                       row_summarise(at, &table->form).width == table->width;
        if (kind == LINE_ROW || kind == LINE_RULE || is_bare) read_row(part, &row);
        at = row.done ? row.at : span_line(at).end + 1;
        if (kind != LINE_COMMENT || !margins_may_be_row(table, part->row)) continue;
        part->stop = STOP_FAILED;
        io_fail_more(blame_line(table, part->row),
                     "may be a comment or a row; remove a comment, and quote a row's first cell");
    }
}

/* Gives each thread a stretch of whole lines, and returns the room that all need. */
static int64_t cut_stretches(stretch *parts, int count, bool *marks, const outline *table) {
    int64_t room = 0, per_row = table->to - table->from;
    const char *at = table->body.at;
    span searched = table->body; /* a cell that is ignored cannot show the mark */
    if (table->announced >= 0 && table->last_row) searched.end = table->last_row;
    for (int i = 0; i < count; i++) {
        const char *end = table->body.at + span_length(table->body) * (i + 1) / count;
        if (end < table->body.end) end = span_line(end).end + 1;
        parts[i] =
            (stretch){.table = *table, .unsearched = searched, .shows_mark = marks + i * table->to};
        parts[i].table.body = (span){at, end};
        parts[i].table.report = &parts[i].report;
        at = end;
    }
#pragma omp parallel for num_threads(count) reduction(+ : room)
    for (int i = 0; i < count; i++) {
        /* A cell takes a byte at least, and a quoted one may run on past the body's end. */
        span text = parts[i].table.body;
        int64_t lines = count_lines(text), bytes = table->text.end - text.at;
        room += parts[i].room = 2 + (lines <= bytes / per_row ? lines * per_row : bytes);
    }
    return room;
}

/* Reads every stretch, and returns the first that stopped, or else the last. */
static const stretch *run_pass(stretch *parts, int count, contents *data, pass plan) {
    data->type = plan.type;
    for (int64_t i = 0, offset = 0; i < count; offset += parts[i++].room) {
        parts[i].plan = plan;
        parts[i].values = contents_value(data, offset);
    }
#pragma omp parallel for num_threads(count)
    for (int i = 0; i < count; i++) read_stretch(&parts[i]);
    while (--count > 0 && !parts->stop) parts++;
    return parts;
}

static bool run_passes(stretch *parts, int count, contents *data, const outline *table) {
    const pld_type first = table->options->type ? table->options->type : PLD_I64;
    for (pass plan = {first, table->options->decimal_mark == ',' ? ',' : '.', NULL};;) {
        const stretch *last = run_pass(parts, count, data, plan);
        switch (last->stop) {
        case STOP_NONE: return true;
        case STOP_FAILED: return io_fail(table->report, "%s", last->report.message);
        case STOP_NEEDS_REALS: plan.type = PLD_F64; break;
        case STOP_NEEDS_COMMA:
            io_note(table->report, "took the comma as the decimal mark");
            plan = (pass){first, ',', last->row};
        }
    }
}

static void join_stretches(contents *data, const stretch *parts, int count, const outline *table) {
    int64_t missing = data->count = 0;
    for (const stretch *part = parts; part < parts + count; part++) {
        memmove(contents_value(data, data->count), part->values,
                part->count * type_size(data->type));
        data->count += part->count;
        missing += part->missing;
    }
    data->columns = table->to - table->from;
    data->rows = data->count / data->columns;
    data->dimensions = data->columns == 1 ? 1 : 2;
    bool skips = skips_missing(table);
    if (missing > 0)
        io_note(table->report, "%s %" PRId64 " empty or NA cell%s%s", skips ? "skipped" : "read",
                missing, plural(missing), skips ? "" : " as NaN");
    if (data->count == 0) io_note(table->report, "found no values");
}

bool rows_read(contents *data, const outline *table) {
    const read_options *options = table->options;
    int count = options->threads > 0 ? options->threads : omp_get_max_threads();
    int64_t most = (int64_t)span_length(table->body) / STRETCH_BYTES + 1;
    if (is_delimited(&table->form) && span_has(table->body, '"')) most = 1; /* quoted line breaks */
    if (count > most) count = (int)most;
    stretch *parts = calloc(count, sizeof *parts);
    bool *marks = calloc(count, table->to), done = parts && marks;
    pld_type widest = options->type ? options->type : PLD_F64;
    if (done) *data = contents_dense(widest, 1, cut_stretches(parts, count, marks, table), 1);
    if (!done) io_fail_memory(table->report);
    done = done && contents_allocate_beside(data, false, span_length(table->text), table->report) &&
           run_passes(parts, count, data, table);
    if (done) join_stretches(data, parts, count, table);
    free(marks);
    free(parts);
    return done;
}
