/* The steps of reading a table. doc/files.md states the rules, which follow one principle: a file
 * with two readings that differ is refused, and the message says what settles it. */
#ifndef IO_TABLE_TABLE_H
#define IO_TABLE_TABLE_H

#include "io/codecs.h"
#include "io/table/cells.h"

#include <inttypes.h>

/* How messages name the options. A value follows each of the last three. */
typedef struct {
    const char *header, *no_header, *one_column, *column, *skip_missing;
    const char *skip_lines, *separator, *decimal_mark;
} option_names;

/* A table's form is judged by a sample: its first rows, up to either limit. */
enum { SAMPLE_ROWS = 10000, SAMPLE_BYTES = 1 << 20 };

/* Where a table lies in its text, and which of its cells are read. */
typedef struct {
    span text, body; /* the body goes from the first row of data to the last */
    const read_options *options;
    const option_names *names;
    io_report *report;
    dialect form;

    row_summary *sample, *sample_end;
    bool is_sample_full;      /* a limit has stopped it, before the text's end */
    const char *comment;      /* the last one above the sample, or NULL */
    const row_summary *model; /* the first row with a number; NULL if there are no rows */

    const char *name;              /* of the column asked for; NULL if that is only a number */
    const char *header, *last_row; /* NULL if there is none */
    int unnamed;                   /* 1 if the header has no cell for the rows' names */
    int64_t width;                 /* cells in each row */
    int64_t columns;               /* the same, less the empty ones of trailing separators */
    int64_t from, to;              /* the columns that are read */
    int64_t announced;             /* rows, by a line above a tridiagonal matrix; or -1 */
    bool doubts_points;            /* 1.234 may be 1234 here */
} outline;

/* Starts a failure's message with the line's number and text. io_fail_more gives the cause. */
static inline io_report *blame_line(const outline *table, const char *at) {
    io_fail_more(io_blame(table->report, table->text, at), "%s ", excerpt_of(span_line(at)).text);
    return table->report;
}

/* Ends that message with the option that skips the lines before `start`, and returns false. */
static inline bool advise_skipping(const outline *table, const char *start) {
    return io_fail_more(table->report, "%s%" PRId64, table->names->skip_lines,
                        line_number(table->text, start) - 1);
}

/* Sets the dialect and the width, and leaves the sample that they give. */
bool separator_find(outline *table);

/* Sets the model, the header and the columns, and moves the body's start below the header. */
bool header_find(outline *table);

/* Takes empty lines, comments and notes off the body's ends, and sets the last row. */
void margins_trim(outline *table);
bool margins_may_be_row(const outline *table, const char *comment);
bool margins_check_no_total(const outline *table, const contents *data);

bool rows_read(contents *data, const outline *table);

#endif
