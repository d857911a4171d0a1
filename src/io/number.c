#include "io/number.h"

#include "base/types.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static span take_digits(span *text) {
    span digits = {text->at, text->at};
    while (digits.end < text->end && is_digit(*digits.end)) digits.end++;
    text->at = digits.end;
    return digits;
}

/* Returns whether the sign is minus. */
static bool take_sign(span *text) { return !span_take(text, "+") && span_take(text, "-"); }

bool number_is_integer(span text) {
    take_sign(&text);
    return span_length(take_digits(&text)) > 0 && text.at == text.end;
}

/* The value is `digits` x 10^exponent. The digits neither start nor end with 0, so zero has none.
 */
typedef struct {
    bool negative;
    char digits[SPELLING_BYTES];
    int count, exponent;
} decimal;

static bool take_exponent(int *exponent, span *text, bool has_point) {
    if (text->at == text->end) return true;
    bool lettered = span_take(text, "e") || span_take(text, "d");
    bool negative = take_sign(text);
    span digits = take_digits(text);
    /* Fortran drops the letter to make room for a third digit. Anything else, such as 555-123 or
     * 1.5-2, is more likely a code or a range. */
    if (lettered ? span_length(digits) == 0 : !has_point || span_length(digits) != 3) return false;
    int size = 0;
    for (const char *at = digits.at; at < digits.end && size < 100000; at++)
        size = size * 10 + (*at - '0');
    *exponent += negative ? -size : size;
    return text->at == text->end;
}

static bool decimal_of(decimal *number, span text) {
    if (span_length(text) >= SPELLING_BYTES) return false;
    number->negative = take_sign(&text);
    span whole = take_digits(&text);
    bool has_point = span_take(&text, ".");
    span fraction = take_digits(&text);
    if (span_length(whole) + span_length(fraction) == 0) return false;
    number->count = 0;
    number->exponent = -(int)span_length(fraction);
    for (const char *at = whole.at; at < fraction.end; at++)
        if (*at != '.' && (*at != '0' || number->count > 0)) number->digits[number->count++] = *at;
    while (number->count > 0 && number->digits[number->count - 1] == '0') {
        number->count--;
        number->exponent++;
    }
    return take_exponent(&number->exponent, &text, has_point);
}

static number_status decimal_to_integer(void *value, pld_type type, const decimal *number) {
    char plain[NUMBER_BYTES] = {number->negative && number->count ? '-' : '0', '0'};
    int zeros = number->count > 0 ? number->exponent : 0;
    if (zeros < 0) return NUMBER_FRACTION;
    if (2 + number->count + zeros > NUMBER_BYTES) return NUMBER_RANGE;
    char *end = mempcpy(plain + 2, number->digits, number->count);
    memset(end, '0', zeros);
    return charconv_parse(value, type, plain, end + zeros) ? NUMBER_OK : NUMBER_RANGE;
}

static number_status decimal_to_real(void *value, pld_type type, const decimal *number) {
    char plain[SPELLING_BYTES + NUMBER_BYTES];
    int length = snprintf(plain, sizeof plain, "%s0%.*se%d", number->negative ? "-" : "",
                          number->count, number->digits, number->exponent);
    if (charconv_parse(value, type, plain, plain + length)) return NUMBER_OK;
    /* from_chars refuses underflow too. With no decimal mark, strtod ignores the locale. */
    if (type == PLD_F32)
        *(float *)value = strtof(plain, NULL);
    else
        *(double *)value = strtod(plain, NULL);
    return isinf(real_at(type, value, 0)) ? NUMBER_RANGE : NUMBER_OK;
}

static number_status parse_unusual(void *value, pld_type type, span text) {
    decimal number;
    if (decimal_of(&number, text))
        return type_is_real(type) ? decimal_to_real(value, type, &number)
                                  : decimal_to_integer(value, type, &number);
    if (span_take(&text, "+") && span_take(&text, "-")) return NUMBER_INVALID;
    double special;
    if (!charconv_parse(&special, PLD_F64, text.at, text.end) || isfinite(special))
        return NUMBER_INVALID;
    if (!type_is_real(type)) return NUMBER_RANGE;
    charconv_parse(value, type, text.at, text.end);
    return NUMBER_OK;
}

static bool holds_integer(double value, span text) {
    char exact[SPELLING_BYTES];
    size_t length = snprintf(exact, sizeof exact, "%.0f", fabs(value));
    take_sign(&text);
    while (span_length(text) > length && *text.at == '0') text.at++;
    return span_is(text, exact);
}

number_status number_parse(void *value, pld_type type, span text) {
    number_status status = NUMBER_OK;
    if (!charconv_parse(value, type, text.at, text.end)) status = parse_unusual(value, type, text);
    if (status != NUMBER_OK || !type_is_real(type)) return status;
    double real = real_at(type, value, 0), all_integers_below = type == PLD_F32 ? 0x1p24 : 0x1p53;
    if (fabs(real) >= all_integers_below && number_is_integer(text) && !holds_integer(real, text))
        return NUMBER_ROUNDED;
    return NUMBER_OK;
}

complaint number_complaint(number_status status, pld_type type) {
    static const char *const causes[] = {[NUMBER_INVALID] = "is not a number",
                                         [NUMBER_RANGE] = "does not fit in ",
                                         [NUMBER_FRACTION] = "would lose its fraction as ",
                                         [NUMBER_IMAGINARY] = "would lose its imaginary part as ",
                                         [NUMBER_ROUNDED] = "would change its value as "};
    complaint said;
    snprintf(said.text, sizeof said.text, "%s%s", causes[status],
             status == NUMBER_INVALID ? "" : type_short_name(type));
    return said;
}

/* The separator of thousands that the text starts with, or NULL. */
static const char *group_separator(span text, char mark, bool spaces) {
    const char *const separators[] = {
        mark == '.' ? "," : ".", "'", "\u2019", "\u00A0", "\u202F", "\u2009",
        spaces ? " " : NULL,     NULL};
    const char *const *separator = separators;
    while (*separator && !span_take(&text, *separator)) separator++;
    return *separator;
}

bool number_respell(span *text, char buffer[SPELLING_BYTES], char mark, bool spaces) {
    span rest = *text;
    if (span_length(rest) >= SPELLING_BYTES) return false;
    char *to = buffer;
    if (span_take(&rest, "\u2212") || take_sign(&rest)) *to++ = '-';
    span digits = take_digits(&rest);
    if (span_length(digits) == 0 && span_has(rest, ',')) return false;
    if (span_length(digits) == 0 && (span_take(&rest, "+") || span_take(&rest, "-"))) return false;
    to = mempcpy(to, digits.at, span_length(digits));

    const char *separator = group_separator(rest, mark, spaces);
    if (separator && (span_length(digits) == 0 || span_length(digits) > 3 || *digits.at == '0'))
        return false;
    while (separator && span_take(&rest, separator)) {
        digits = take_digits(&rest);
        if (span_length(digits) != 3) return false;
        to = mempcpy(to, digits.at, 3);
    }

    if (rest.at < rest.end && *rest.at == mark) {
        *to++ = '.';
        rest.at++;
        if (mark == ',' && (rest.at == rest.end || !is_digit(*rest.at))) return false;
    }
    if (span_has(rest, '.')) return false;
    /* Nobody parts thousands before an exponent, so 1,234E+05 has a decimal comma. */
    span fraction = rest;
    take_digits(&fraction);
    if (separator && fraction.at < fraction.end) return false;
    to = mempcpy(to, rest.at, span_length(rest));
    *text = (span){buffer, to};
    return true;
}

/* Web pages and spreadsheets pad with no-break and zero-width spaces, and files that were joined
 * have byte order marks inside. */
span span_trim_unseen(span text) {
    static const char *const blanks[] = {" ", "\u00A0", "\u202F", "\u2009", "\u200B", "\uFEFF"};
    if (text.at == text.end || !((text.at[0] | text.end[-1]) & 0x80)) return text;
    for (size_t before = 0; before != span_length(text);) {
        before = span_length(text);
        for (size_t i = 0; i < sizeof blanks / sizeof *blanks; i++) {
            size_t length = strlen(blanks[i]);
            span_take(&text, blanks[i]);
            if (span_length(text) >= length &&
                span_is((span){text.end - length, text.end}, blanks[i]))
                text.end -= length;
        }
    }
    return text;
}

static char *print_one(char *to, pld_type type, const void *value, bool typed) {
    char *end = charconv_print(to, type, value);
    if (!type_is_real(type)) return end;
    double real = real_at(type, value, 0);
    if (isnan(real) && !typed) return stpcpy(to, "nan");
    bool reads_as_another = typed || (real == 0 && signbit(real));
    return reads_as_another && number_is_integer((span){to, end}) ? stpcpy(end, ".0") : end;
}

char *number_print(char *to, pld_type type, const void *value, bool typed) {
    const pld_type part = type_of_parts(type);
    to = print_one(to, part, value, typed);
    return part == type
               ? to
               : print_one(stpcpy(to, " "), part, (const char *)value + type_size(part), typed);
}
