/* How a table is laid out, as its first rows show. doc/files.md states the rules. */
#ifndef IO_OUTLINE_H
#define IO_OUTLINE_H

#include "io/cells.h"
#include "io/report.h"

enum { ALL_COLUMNS = -1 };

typedef struct {
    dialect form;
    const char *header; /* NULL if there is none */
    const char *body;   /* the first line after the preamble and the header */
    const char *model;  /* the row that sets the width */
    int64_t width;      /* cells in each row */
    int64_t columns;    /* the same, less the empty ones that trailing separators make */
    int64_t chosen;     /* the column to read, or ALL_COLUMNS */
    bool labelled;      /* rows start with something other than a number */
    int shown_marks;    /* the decimal marks that some cell of any column needs */
} outline;

/* `from` is where to start looking. `column` is a name, a number or NULL. */
bool outline_find(outline *table, span text, const char *from, const char *column,
                  io_report *report);

/* Fails if the start of a longer text holds all that outline_find looks at, and that fails. */
bool outline_check_start(span start, const char *from, const char *column, io_report *report);

#endif
