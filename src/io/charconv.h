/* C++'s <charconv> for C: correctly rounded, fast, and free of the locale. */
#ifndef IO_CHARCONV_H
#define IO_CHARCONV_H

#include <pleiad/array.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { NUMBER_BYTES = 32 };

/* Whether all of [at, end) is a number in C's plain decimal form that is in the type's range.
 * Neither function takes a complex type. */
bool charconv_parse(void *value, pld_type type, const char *at, const char *end);

/* Writes the fewest digits that read back exactly, in less than NUMBER_BYTES, and returns the end.
 */
char *charconv_print(char *to, pld_type type, const void *value);

#ifdef __cplusplus
}
#endif

#endif
