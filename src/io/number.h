/* Numbers as text. */
#ifndef IO_NUMBER_H
#define IO_NUMBER_H

#include "io/charconv.h"
#include "io/span.h"

typedef enum {
    NUMBER_OK,
    NUMBER_INVALID,
    NUMBER_RANGE,     /* too large for the type */
    NUMBER_FRACTION,  /* the type is an integer type, and the number is not whole */
    NUMBER_IMAGINARY, /* it has such a part, and the type is not complex */
    NUMBER_ROUNDED /* an integer that the floating-point type cannot hold; the nearest is given */
} number_status;

/* Reads C's and Fortran's decimal forms, nan and inf, straight into `type`. */
number_status number_parse(void *value, pld_type type, span text);

/* Reads a whole number that is not negative. */
static inline bool parse_count(int64_t *count, span text) {
    return charconv_parse(count, PLD_I64, text.at, text.end) && *count >= 0;
}

/* Whether the text is only digits, after a sign if any. */
bool number_is_integer(span text);

/* The rest of a sentence that starts with the number: "does not fit in i32". */
typedef struct {
    char text[48];
} complaint;
complaint number_complaint(number_status status, pld_type type);

/* Rewrites a number as people write it ("−1 234,5") for number_parse, given its decimal mark. The
 * other of point and comma, apostrophes and no-break spaces may part thousands, and so may plain
 * spaces if `spaces`. Returns false if the text breaks those rules. */
enum { SPELLING_BYTES = 1200 }; /* room for any double written out in full */
bool number_respell(span *text, char buffer[SPELLING_BYTES], char mark, bool spaces);

/* Drops the blanks around UTF-8 text, also those that do not show, such as no-break spaces. */
span span_trim_unseen(span text);

/* As charconv_print. With `typed`, a whole real number gains ".0", so that it reads back as real,
 * and NaN shows its sign. A complex number is its two parts, with a blank between. */
char *number_print(char *to, pld_type type, const void *value, bool typed);

#endif
