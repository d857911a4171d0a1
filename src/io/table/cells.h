/* The lines and cells of a table, in decoded text. */
#ifndef IO_TABLE_CELLS_H
#define IO_TABLE_CELLS_H

#include "io/number.h"

/* Separators that are not one character between cells: runs of blanks, and none (one column). */
enum { BY_BLANKS = ' ', BY_LINES = '\n' };

/* The separators that are tried, the least likely to turn up inside a cell first. */
#define SEPARATORS "\t;,| \n"

typedef struct {
    char separator;
    bool bare_commas, bare_spaces; /* in a cell without quotes, they may be part of a number */
    const char *end;               /* of the text */
} dialect;

static inline bool is_delimited(const dialect *form) {
    return form->separator != BY_BLANKS && form->separator != BY_LINES;
}

typedef struct {
    span text; /* without its quotes and the blanks around it */
    bool quoted;
} cell;

/* Walks along one row, which quoted line breaks may spread over several lines. When it is done,
 * `at` is the start of the next line. */
typedef struct {
    const char *at;
    bool done;
} cursor;

bool cell_next(cell *next, cursor *row, const dialect *form);

/* The cell at `position` in the row that starts at `at`, or an empty one. */
cell cell_at(const char *at, int64_t position, const dialect *form);

/* An empty line has only blanks and separators. A comment starts with # or %. A rule is -----. */
typedef enum { LINE_ROW, LINE_EMPTY, LINE_COMMENT, LINE_RULE } line_kind;
line_kind line_kind_of(const char *at, const dialect *form);

/* Points `text` at the cell as number_parse takes it, given the decimal mark. */
bool cell_respell(span *text, char buffer[SPELLING_BYTES], cell item, char mark,
                  const dialect *form);

/* The decimal marks under which a cell with a point or a comma is a number. 1,234 has both. */
enum { MARK_POINT = 1, MARK_COMMA, BOTH_MARKS };
int cell_marks(cell item, const dialect *form);

/* A number is one under either decimal mark. A missing cell is empty, or NA, NULL or the like. */
typedef enum { CELL_MISSING, CELL_NUMBER, CELL_TEXT } cell_kind;
cell_kind cell_kind_of(cell item, const dialect *form);

typedef struct {
    const char *at, *end;
    int64_t width, filled; /* cells; cells up to the last that is not empty */
    int64_t numbers, texts;
    bool has_letter, has_digit;
    bool after_gap;   /* an empty line parts it from the row before */
    bool foreign;     /* its text holds a likelier separator */
    bool needs_comma; /* some cell has a decimal comma */
    bool repeats;     /* several cells, all the same */
    bool plain;       /* integers only, with no leading zeros */
} row_summary;
row_summary row_summarise(const char *at, const dialect *form);

/* "x1", "m^2" and "%" are names. "1.5x", "about 2", "$12" and "#REF!" may be damaged values. */
bool cell_is_name(cell item, const dialect *form);

/* A name in brackets, or one that is made of common units, as "kg/m^3" is. */
bool cell_is_unit(cell item, const dialect *form);

/* Counts the row's cells that have the name, which may be NULL, and gives the position of the
 * first. Letter case counts only if some cell has the name exactly. */
int row_find_name(int64_t *position, const char *at, const char *name, const dialect *form);

#endif
