#include "io/rows.h"

#include "io/contents.h"

static bool stop(stretch *part, stop_cause cause, const sighting *here) {
    part->stop = cause;
    part->stopped_at = *here;
    return false;
}

/* One cell that needs the mark settles it for all, so the rest need no look. */
static void weigh_mark(stretch *part, const pass *plan, cell item, const sighting *here) {
    if (part->shows_mark.row) return;
    bool has_comma = span_has(item.text, ',');
    if (!has_comma && !span_has(item.text, '.')) return;
    bool unsure = cell_marks(item, &plan->table->form) == MARK_EITHER;
    keep_first(unsure ? &part->unsure[has_comma] : &part->shows_mark, here);
}

static bool read_non_number(stretch *part, const pass *plan, cell item, const sighting *here) {
    if (cell_is_missing(item)) {
        part->skipped++;
        return plan->table->chosen != ALL_COLUMNS || stop(part, STOP_MISSING, here);
    }
    part->status = NUMBER_INVALID;
    return stop(part, cell_marks(item, &plan->table->form) ? STOP_OTHER_MARK : STOP_NUMBER, here);
}

static bool read_cell(stretch *part, const pass *plan, cell item, const sighting *here) {
    void *value = part->values + part->count * io_type_bytes(plan->type);
    bool guessing_integers = plan->type_is_guess && plan->type == PLD_I64;
    if (!io_is_real(plan->type) && charconv_parse(value, plan->type, item.text.at, item.text.end)) {
        part->count++;
        return true;
    }
    char buffer[SPELLING_BYTES];
    span text = item.text;
    number_status status =
        plan->mark == '.' ? number_parse(value, plan->type, text) : NUMBER_INVALID;
    if (status == NUMBER_INVALID &&
        cell_respell(&text, buffer, item, plan->mark, &plan->table->form))
        status = number_parse(value, plan->type, text);
    if (status == NUMBER_INVALID) return read_non_number(part, plan, item, here);
    if (guessing_integers && !number_is_integer(text)) return stop(part, STOP_REAL, here);

    weigh_mark(part, plan, item, here);
    part->count++;
    if (status == NUMBER_OK) return true;
    /* Whether these are faults depends on cells that are still to come. */
    if (guessing_integers || (plan->type_is_guess && status == NUMBER_ROUNDED)) {
        keep_first(&part->does_not_fit, here);
        return true;
    }
    part->status = status;
    return stop(part, STOP_NUMBER, here);
}

static int64_t count_cells(const char *at, const dialect *form) {
    cursor row = {at, false};
    int64_t count = 0;
    for (cell item; cell_next(&item, &row, form);) count++;
    return count;
}

static bool read_row(stretch *part, const pass *plan, cursor *row) {
    const outline *table = plan->table;
    sighting here = {.row = row->at};
    int64_t ignored = plan->last_cell_ignored && row->at == plan->last_row && table->columns > 1
                          ? table->columns - 1
                          : -1;
    bool good = true;
    for (cell item; cell_next(&item, row, &table->form); here.column++) {
        here.text = item.text;
        if (!good || here.column == ignored) continue;
        if (table->chosen != ALL_COLUMNS) {
            if (here.column == table->chosen) good = read_cell(part, plan, item, &here);
        } else if (here.column < table->columns) {
            good = read_cell(part, plan, item, &here);
        } else if (item.text.at < item.text.end) {
            good = stop(part, STOP_SURPLUS, &here);
        }
    }
    /* The wrong number of cells explains whatever else is wrong with them. */
    if (here.column != table->width && here.column != ignored) return stop(part, STOP_WIDTH, &here);
    if (good && ignored >= 0)
        memset(part->values + part->count++ * io_type_bytes(plan->type), 0,
               io_type_bytes(plan->type));
    return good;
}

/* "#ff0000,3" among rows that start with text. */
static bool may_be_row(const char *at, const outline *table) {
    if (table->chosen <= 0 || !table->labelled || !is_delimited(&table->form)) return false;
    return !is_blank(at[strspn(at, " ") + 1]) && count_cells(at, &table->form) == table->width &&
           cell_marks(cell_at(at, table->chosen, &table->form), &table->form);
}

void rows_read(stretch *part, const pass *plan) {
    stretch own = *part; /* neighbours in the array belong to other threads */
    for (const char *at = own.text.at; at < own.text.end && !own.stop;) {
        line_kind kind = is_digit(*at) ? LINE_ROW : line_kind_of(at, &plan->table->form);
        if (kind == LINE_ROW) {
            cursor row = {at, false};
            read_row(&own, plan, &row);
            at = row.at;
            continue;
        }
        if (kind == LINE_COMMENT && may_be_row(at, plan->table))
            stop(&own, STOP_COMMENT, &(sighting){.row = at});
        at = span_line(at).end + 1;
    }
    *part = own;
}
