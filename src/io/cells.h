/* The lines and cells of a table, in decoded text. */
#ifndef IO_CELLS_H
#define IO_CELLS_H

#include "io/number.h"

/* Separators besides tab, semicolon, comma and bar: runs of blanks, and none (one column). */
enum { BY_BLANKS = ' ', BY_LINES = '\n' };

typedef struct {
    char separator;
    bool bare_commas; /* a comma in an unquoted cell may be part of a number */
    const char *end;  /* of the text */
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

/* An empty line has only blanks and separators. A comment starts with # or %. */
typedef enum { LINE_ROW, LINE_EMPTY, LINE_COMMENT } line_kind;
line_kind line_kind_of(const char *at, const dialect *form);

/* Empty, NA, N/A or #N/A. */
bool cell_is_missing(cell item);

/* Points `text` at the cell as number_parse takes it, given the decimal mark. */
bool cell_respell(span *text, char buffer[SPELLING_BYTES], cell item, char mark,
                  const dialect *form);

/* The decimal marks under which the cell is a number: none, one or both. */
enum { MARK_POINT = 1, MARK_COMMA = 2, MARK_EITHER = 3 };
int cell_marks(cell item, const dialect *form);

/* Letter case counts only if `exactly`. */
bool cell_has_name(cell item, span name, bool exactly);

#endif
