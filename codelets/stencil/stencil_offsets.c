/* Reading a stencil's offsets from the text of its body. If they are all written as numbers within
 * the radius, as most are, nothing has to be checked while it runs. */
#include "codelets/stencil/stencil.h"

#include <ctype.h>
#include <stdlib.h>

#define UNKNOWN INT64_MAX

static size_t word_length(const char *text) {
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_') length++;
    return length;
}

/* Moves past blanks, and past the symbol if that comes next. */
static bool take(const char **text, char symbol) {
    *text += strspn(*text, " ");
    if (**text != symbol) return false;
    ++*text;
    return true;
}

/* The text after a neighbourhood's name. PLD_AT leaves two kinds: ").pld_centre", which has no
 * offsets, and ").pld_spot, 1, -2)". Any other use hands the neighbourhood to unknown code. */
static int64_t farthest_after_name(const char *text, int axis) {
    if (!take(&text, ')') || !take(&text, '.')) return UNKNOWN;
    text += word_length(text);
    int64_t farthest = 0;
    for (int place = 0; take(&text, ','); place++) {
        if (!take(&text, '-')) take(&text, '+');
        if (!isdigit((unsigned char)*text)) return UNKNOWN;
        char *end;
        const int64_t offset = strtoll(text, &end, 0);
        if (place == axis) farthest = offset;
        text = end;
    }
    return take(&text, ')') || take(&text, '[') ? farthest : UNKNOWN;
}

static int64_t farthest_of(const char *text, const char *name, int axis) {
    const size_t length = strlen(name);
    int64_t farthest = 0;
    for (const char *at = text; (at = strstr(at, name)); at += length) {
        const bool is_whole_word =
            (at == text || !word_length(at - 1)) && !word_length(at + length);
        if (is_whole_word) farthest = most_of(farthest, farthest_after_name(at + length, axis));
    }
    return farthest;
}

int64_t stencil_farthest_offset(const pld_internal_code *code, int axis) {
    int64_t farthest = 0;
    for (int k = 0; k < code->count; k++)
        if (parameter_kind(&code->parameters[k]) == PLD_INTERNAL_NEAR)
            farthest = most_of(farthest, farthest_of(code->body, code->parameters[k].name, axis));
    return farthest;
}
