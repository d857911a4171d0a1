/* Reading the numbers in a stretch of a table's rows. Stretches are independent of each other. */
#ifndef IO_ROWS_H
#define IO_ROWS_H

#include "io/outline.h"

/* What one pass over the table assumes. */
typedef struct {
    const outline *table;
    pld_type type;
    bool type_is_guess; /* integers until a cell shows otherwise, and then f64 */
    char mark;          /* the decimal mark */
    bool last_cell_ignored;
    const char *last_row; /* where the last line that holds a row starts */
} pass;

typedef enum {
    STOP_NONE,
    STOP_REAL,       /* the guess of integers is wrong */
    STOP_OTHER_MARK, /* the cell is a number only under the other decimal mark */
    STOP_NUMBER,     /* see `status` */
    STOP_MISSING,
    STOP_WIDTH,
    STOP_SURPLUS, /* a value in a column that began empty and has no name */
    STOP_COMMENT  /* it may as well be a row */
} stop_cause;

/* A cell that is worth a message. `row` is NULL if there is none. */
typedef struct {
    const char *row;
    int64_t column;
    span text;
} sighting;

static inline void keep_first(sighting *first, const sighting *later) {
    if (!first->row) *first = *later;
}

typedef struct {
    span text;
    char *values; /* room for all that the text could hold */
    int64_t count, skipped;
    stop_cause stop;
    number_status status;
    sighting stopped_at;   /* for STOP_WIDTH, the column is the number of cells */
    sighting shows_mark;   /* the first cell that is a number only under this decimal mark */
    sighting unsure[2];    /* the first like 1.234, and the first like 1,234 */
    sighting does_not_fit; /* the first integer that the guessed type cannot hold */
} stretch;

void rows_read(stretch *part, const pass *plan);

#endif
