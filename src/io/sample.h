/* The first rows of a table, as they look when split at one separator. */
#ifndef IO_SAMPLE_H
#define IO_SAMPLE_H

#include "io/outline.h"

/* Sampling stops at either limit, so a preamble must be shorter. */
enum { SAMPLE_ROWS = 10000, SAMPLE_BYTES = 1 << 20 };

/* Every separator, the least likely to turn up inside a cell first. */
#define SEPARATORS "\t;,| \n"

typedef enum { CELL_ABSENT, CELL_MISSING, CELL_NUMBER, CELL_TEXT } cell_kind;

typedef struct {
    const char *at, *end;
    const char *comment;   /* the last one since the row before, or NULL */
    bool after_gap;        /* an empty line parts it from the row before */
    bool is_rule;          /* such as ----- */
    bool foreign;          /* its text holds a likelier separator */
    bool garbled;          /* a cell to be read looks like a mistyped number */
    int marks;             /* the decimal marks that some cell needs */
    int64_t width, filled; /* cells; cells up to the last that is not empty */
    int64_t numbers, texts;
    cell_kind first, chosen;
} sampled_row;

typedef struct {
    dialect form;
    int64_t chosen; /* a column, or ALL_COLUMNS */
    const char *from;
    sampled_row *rows; /* room for SAMPLE_ROWS */
    int count;
    bool is_full; /* a limit has stopped it, before the text's end */
} sample;

void sample_take(sample *first, char separator);
sampled_row sample_row(const sample *first, const char *at);
cell_kind cell_kind_of(cell item, const dialect *form);

#endif
