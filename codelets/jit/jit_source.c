#include "codelets/jit/jit_source.h"

#include "codelets/jit/embedded.h"
#include "codelets/jit/function.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* The user's code comes before all of Pleiad's. A name from the rest of the user's program, such as
 * THREADS, is then an error and never one of ours. */
struct jit_source {
    FILE *text, *head;
    bool *is_pasted; /* for each embedded file */
};

void jit_print(struct jit_source *source, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vfprintf(source->text, format, arguments);
    va_end(arguments);
}

const char *jit_type_name(pld_type type) { return type_names_of(type).in_c; }

const char *jit_stored_name(const pld_internal_parameter *parameter) {
    const pld_type type = parameter_own_type(parameter);
    return jit_type_name(type_is_narrow(type) ? PLD_I32 : type);
}

/* ---- Embedded files */

static bool starts_with(const char *text, const char *start) {
    return !strncmp(text, start, strlen(start));
}

static bool is_word(const char *text, size_t length, const char *word) {
    return strlen(word) == length && !strncmp(text, word, length);
}

/* The path as #include spells it, without the folder that is on the compiler's search path. */
static const char *as_included(const char *path) {
    return starts_with(path, "include/") || starts_with(path, "src/") ? strchr(path, '/') + 1
                                                                      : path;
}

/* False if there is no such file. The system's headers are left out, for the prelude. */
static bool paste(struct jit_source *source, const char *name, size_t length) {
    const struct embedded *file = embedded_files;
    while (file->path && !is_word(name, length, as_included(file->path))) file++;
    if (!file->path) return false;
    if (source->is_pasted[file - embedded_files]) return true;
    source->is_pasted[file - embedded_files] = !strstr(file->path, ".def");

    jit_print(source, "#line 1 \"%s\"\n", file->path);
    int number = 1;
    for (const char *line = file->text, *end; (end = strchr(line, '\n')); line = end + 1) {
        number++;
        if (starts_with(line, "#include ")) {
            const char *other = line + strlen("#include \"");
            paste(source, other, strcspn(other, "\">"));
            jit_print(source, "#line %d \"%s\"\n", number, file->path);
        } else {
            fwrite(line, 1, (size_t)(end + 1 - line), source->text);
        }
    }
    jit_print(source, "#line 1 \"pleiad\"\n");
    return true;
}

void jit_include(struct jit_source *source, const char *path) {
    if (!paste(source, path, strlen(path))) jit_print(source, "#error %s is not embedded\n", path);
}

/* ---- The user's code */

/* Those that every version of C leaves to the program. */
static const char cxx_keywords[] =
    "and and_eq bitand bitor catch class compl co_await co_return co_yield concept const_cast "
    "consteval constinit decltype delete dynamic_cast explicit export friend mutable namespace new "
    "noexcept not not_eq operator or or_eq private protected public reinterpret_cast requires "
    "static_cast template this throw try typeid typename using virtual xor xor_eq ";

/* C's words, as C++ spells them. */
static const char *const c_keywords[][2] = {
    {"_Bool", "bool"},       {"restrict", "__restrict__"}, {"register", ""},
    {"__extension__", ""},   {"typeof", "__typeof__"},     {"__auto_type", "auto"},
    {"_Alignas", "alignas"}, {"_Alignof", "alignof"},      {"_Static_assert", "static_assert"}};

static size_t word_length(const char *text) {
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_' || (text[length] & 0x80))
        length++;
    return length;
}

static bool is_among(const char *word, size_t length, const char *list) {
    for (const char *end; (end = strchr(list, ' ')); list = end + 1)
        if ((size_t)(end - list) == length && !strncmp(word, list, length)) return true;
    return false;
}

static void print_c_word(struct jit_source *source, const char *word, size_t length) {
    for (size_t i = 0; i < sizeof c_keywords / sizeof *c_keywords; i++)
        if (is_word(word, length, c_keywords[i][0])) {
            jit_print(source, "%s", c_keywords[i][1]);
            return;
        }
    const bool clashes = is_among(word, length, cxx_keywords);
    jit_print(source, "%.*s%s", (int)length, word, clashes ? "_in_c" : "");
}

/* The length of a string or character literal, else 1. */
static size_t token_length(const char *text) {
    size_t length = 1;
    if (*text != '"' && *text != '\'') return 1;
    while (text[length] && text[length] != *text) length += text[length] == '\\' ? 2 : 1;
    return length + (text[length] != '\0');
}

static void print_as_cxx(struct jit_source *source, const pld_internal_code *code,
                         const char *text) {
    if (code->is_cxx) jit_print(source, "%s", text);
    for (size_t length; !code->is_cxx && *text; text += length) {
        length = word_length(text);
        if (length) {
            print_c_word(source, text, length);
        } else {
            length = token_length(text);
            jit_print(source, "%.*s", (int)length, text);
        }
    }
}

static void print_type(struct jit_source *source, const pld_internal_parameter *parameter, int k,
                       bool elements_only) {
    const pld_type type = parameter_own_type(parameter);
    const char *element = !strstr(parameter->spelling, "long long") ? jit_type_name(type)
                          : type == PLD_U64                         ? "unsigned long long"
                                                                    : "long long";
    if (parameter_kind(parameter) == PLD_INTERNAL_NEAR)
        jit_print(source, "Near<pld_centre_%d>", k);
    else if (parameter_kind(parameter) == PLD_INTERNAL_POINTER && !elements_only)
        jit_print(source, "const %s *", element);
    else
        jit_print(source, "%s", element);
}

/* The one name in a type such as `const real *`; its length is 0 if there is not just one. */
static size_t find_type_name(const char *spelling, const char **name) {
    size_t found = 0;
    for (size_t length; *spelling; spelling += length ? length : 1) {
        length = word_length(spelling);
        if (!length && *spelling != ' ' && *spelling != '*') return 0;
        if (!length || is_among(spelling, length,
                                "const volatile restrict __restrict __restrict__ signed int long "
                                "float double unsigned short char "))
            continue;
        if (found) return 0;
        *name = spelling, found = length;
    }
    return found;
}

/* Opens a block, in which a typedef that the signature uses is known to the body too. */
static void print_typedef(struct jit_source *source, const pld_internal_parameter *parameter,
                          int k) {
    const char *name = NULL;
    const size_t length = find_type_name(parameter->spelling, &name);
    jit_print(source, "{ ");
    if (!length) return;
    jit_print(source, "typedef ");
    print_type(source, parameter, k, strchr(parameter->spelling, '*'));
    jit_print(source, " %.*s; ", (int)length, name);
}

static void print_code(struct jit_source *source, const char *as, const pld_internal_code *code) {
    jit_print(source, "namespace user {\ntemplate <int = 0");
    for (int k = 0; k < code->count; k++)
        if (parameter_kind(&code->parameters[k]) == PLD_INTERNAL_NEAR)
            jit_print(source, ", typename pld_centre_%d", k);
    jit_print(source, ">\n__forceinline__ %s %s(", jit_type_name(parameter_own_type(&code->result)),
              as);
    for (int k = 0; k < code->count; k++) {
        const pld_internal_parameter *parameter = &code->parameters[k];
        if (k) jit_print(source, ", ");
        if (parameter_kind(parameter) == PLD_INTERNAL_POINTER)
            jit_print(source, "const void *");
        else
            print_type(source, parameter, k, false);
        jit_print(source, " pld_%d", k);
    }
    jit_print(source, ")\n#line 1 \"%s\"\n", code->result.name);
    print_typedef(source, &code->result, -1);
    for (int k = 0; k < code->count; k++) print_typedef(source, &code->parameters[k], k);
    jit_print(source, "{ ");
    for (int k = 0; k < code->count; k++) {
        jit_print(source, "auto ");
        print_as_cxx(source, code, code->parameters[k].name);
        jit_print(source, " = (");
        print_type(source, &code->parameters[k], k, false);
        jit_print(source, ")pld_%d; ", k);
    }
    print_as_cxx(source, code, code->body);
    for (int k = 0; k < code->count + 2; k++) jit_print(source, "}");
    jit_print(source, "\n#line 1 \"pleiad\"\n}\n");
}

void jit_print_code(struct jit_source *source, const char *as, const pld_internal_code *code) {
    print_code(&(struct jit_source){.text = source->head}, as, code);
}

static bool close_whole(FILE *text) {
    const bool is_whole = text && !ferror(text);
    return text && !fclose(text) && is_whole;
}

struct bytes jit_source_of(const struct jit_request *request, const char *heading) {
    size_t files = 0;
    while (embedded_files[files].path) files++;
    struct bytes all = {0}, rest = {0};
    struct jit_source source = {open_memstream(&rest.data, &rest.size),
                                open_memstream(&all.data, &all.size),
                                calloc(files + 1, sizeof(bool))};
    bool is_whole = source.text && source.head && source.is_pasted;
    if (is_whole) {
        struct jit_source head = {.text = source.head, .is_pasted = source.is_pasted};
        jit_print(&head, "// %s\n", heading);
        jit_include(&head, "codelets/jit/jit_prelude.cuh");
        request->write(&source, request);
    }
    is_whole = close_whole(source.text) && is_whole && rest.data;
    if (is_whole) fputs(rest.data, source.head);
    is_whole = close_whole(source.head) && is_whole;
    free(rest.data);
    free(source.is_pasted);
    if (is_whole) return all;
    free(all.data);
    return (struct bytes){0};
}
