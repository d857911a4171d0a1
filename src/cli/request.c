#include "cli/request.h"

#include "cli/say.h"
#include "io/number.h"

#include <math.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

enum { ON_REALS = EIG | SOLVE | SVD, ON_FILES = SORT | REDUCE | FFT | ON_REALS };

static bool set_on(request *asked, const char *value) {
    span text = span_of(value);
    if (span_is(text, "any") || span_is(text, "cpu")) {
        asked->on = span_is(text, "any") ? ON_ANY : ON_CPU;
        return true;
    }
    asked->on = ON_GPU;
    return span_is(text, "gpu") ||
           (span_take(&text, "gpu:") && charconv_parse(&asked->gpus, PLD_I32, text.at, text.end) &&
            asked->gpus > 0);
}

static bool set_type(request *asked, const char *value) {
    for (pld_type type = PLD_I32; type_is_valid(type); type++)
        if (span_is(span_of(value), type_short_name(type))) asked->reading.type = type;
    const pld_type type = asked->reading.type;
    return type && (asked->command & ON_REALS ? type_is_real(type)
                    : asked->command == FFT   ? !type_is_integer(type)
                                              : asked->command != SORT || !type_is_complex(type));
}

static bool set_column(request *asked, const char *value) {
    asked->reading.column = value;
    asked->reading.skip_missing =
        asked->command != FFT; /* where it would shift the later samples */
    return span_length(span_trim(span_of(value))) > 0;
}

/* An option that takes no value is given its own name. */
static bool set_flag(request *asked, const char *name) {
    asked->descending |= strcmp(name, "--descending") == 0;
    asked->with_zeros |= strcmp(name, "--with-zeros") == 0;
    asked->inverse |= strcmp(name, "--inverse") == 0;
    asked->half |= strcmp(name, "--half") == 0;
    return true;
}

static bool set_header(request *asked, const char *name) {
    if (asked->reading.header) return complain("--header and --no-header exclude each other");
    asked->reading.header = strcmp(name, "--header") == 0 ? 1 : PLD_NONE;
    return true;
}

static bool set_skip_lines(request *asked, const char *value) {
    return parse_count(&asked->reading.skip_lines, span_of(value));
}

static bool set_separator(request *asked, const char *value) {
    if (strcmp(value, "tab") == 0 || strcmp(value, "\\t") == 0) value = "\t";
    if (strcmp(value, "none") == 0) value = "\n";
    asked->reading.separator = *value;
    return strlen(value) == 1 && is_separator(*value);
}

static bool set_decimal_mark(request *asked, const char *value) {
    asked->reading.decimal_mark = *value;
    return strcmp(value, ".") == 0 || strcmp(value, ",") == 0;
}

static bool set_output(request *asked, const char *value) {
    asked->output = strcmp(value, "-") == 0 ? NULL : value;
    return *value && format_of(value) != FORMAT_FOREIGN;
}

static bool is_output_file(const char *value) {
    return *value && strcmp(value, "-") != 0 && format_of(value) != FORMAT_FOREIGN;
}

static bool set_vectors(request *asked, const char *value) {
    return is_output_file(asked->vectors = value);
}
static bool set_vt(request *asked, const char *value) { return is_output_file(asked->vt = value); }

static bool set_folder(request *asked, const char *value) {
    asked->output = value;
    return *value;
}

/* Reads A:B. A side that is left out keeps its value. */
static bool parse_pair(void *first, void *second, pld_type type, const char *value) {
    const char *colon = strchr(value, ':');
    if (!colon) return false;
    span sides[] = {{value, colon}, span_of(colon + 1)};
    for (int i = 0; i < 2; i++) {
        if (span_length(sides[i]) == 0) continue;
        number_status status = number_parse(i ? second : first, type, sides[i]);
        if (status != NUMBER_OK && status != NUMBER_ROUNDED) return false;
    }
    return true;
}

static bool set_range(request *asked, const char *value) {
    index_range *range = &asked->range;
    range->text = value;
    return parse_pair(&range->from, &range->to, PLD_I64, value) && range->from >= 0 &&
           (range->from <= range->to || value[strlen(value) - 1] == ':');
}

static bool set_between(request *asked, const char *value) {
    asked->between = true;
    return parse_pair(&asked->low, &asked->high, PLD_F64, value) && asked->low <= asked->high;
}

static bool set_tolerance(request *asked, const char *value) {
    return number_parse(&asked->tolerance, PLD_F64, span_of(value)) == NUMBER_OK &&
           asked->tolerance >= 0 && isfinite(asked->tolerance);
}

static const pld_reducer *reducer_named(const char *name) {
    const char *const names[] = {"sum", "product", "min", "max"};
    const pld_reducer *const reducers[] = {PLD_SUM, PLD_PRODUCT, PLD_MIN, PLD_MAX};
    for (int i = 0; i < COUNT(names); i++)
        if (strcmp(name, names[i]) == 0) return reducers[i];
    return NULL;
}

static bool set_then(request *asked, const char *value) {
    asked->then = reducer_named(value);
    return asked->then;
}

static bool set_by(request *asked, const char *value) {
    if (strcmp(value, "rows") == 0) asked->over = PLD_EACH_ROW;
    if (strcmp(value, "columns") == 0) asked->over = PLD_EACH_COLUMN;
    return asked->over != PLD_ALL;
}

static bool set_axes(request *asked, const char *value) {
    for (;; value += 2) {
        if (*value < '0' || *value >= '0' + PLD_MOST_DIMENSIONS ||
            asked->axes & PLD_AXIS(*value - '0'))
            return false;
        asked->axes |= PLD_AXIS(*value - '0');
        if (value[1] != ',') return !value[1];
    }
}

static bool set_length(request *asked, const char *value) {
    return parse_count(&asked->length, span_of(value)) && asked->length > 0;
}

#define COMMANDS "info, sort, reduce, solve, svd, eig, fft or trace"
#define FILE_NAME "a file name (" FORMATS_WRITTEN ")"
#define REDUCERS "sum, product, min or max"
#define RANGE "FROM:TO, whole numbers with 0 <= FROM <= TO"

static const struct {
    const char *name;
    enum command command;
    bool (*run)(const request *);
} commands[] = {{"info", INFO, run_info},       {"sort", SORT, run_sort},
                {"reduce", REDUCE, run_reduce}, {"solve", SOLVE, run_solve},
                {"svd", SVD, run_svd},          {"eig", EIG, run_eig},
                {"fft", FFT, run_fft},          {"trace", TRACE, run_trace}};

static const struct {
    const char *name;
    int commands;
    bool (*set)(request *, const char *value);
    const char *takes; /* NULL: no value */
} options[] = {
    {"--on", INFO | ON_FILES, set_on, "any, cpu, gpu, or gpu:N with N from 1"},
    {"--type", SORT, set_type, "i32, i64, u8, u16, u32, u64, f32 or f64"},
    {"--type", REDUCE, set_type, "i32, i64, u8, u16, u32, u64, f32, f64, c64 or c128"},
    {"--type", FFT, set_type, "f32, f64, c64 or c128 in fft"},
    {"--type", ON_REALS, set_type, "f32 or f64 in solve, svd and eig"},
    {"--column", ON_FILES & ~(SOLVE | SVD), set_column, "a column's name, or its number from 0"},
    {"--header", ON_FILES, set_header, NULL},
    {"--no-header", ON_FILES, set_header, NULL},
    {"--skip-lines", ON_FILES, set_skip_lines, "a number of lines"},
    {"--separator", ON_FILES, set_separator, "tab, none, a blank or one of " SEPARATOR_MARKS},
    {"--decimal-mark", ON_FILES, set_decimal_mark, "a point or a comma"},
    {"-o", ON_FILES, set_output, FILE_NAME},
    {"-o", TRACE, set_folder, "a folder"},
    {"--range", SORT, set_range, RANGE},
    {"--descending", SORT, set_flag, NULL},
    {"--by", REDUCE, set_by, "rows or columns"},
    {"--axes", REDUCE | FFT, set_axes, "axes from 0 to 3, each once, such as 0,2"},
    {"--inverse", FFT, set_flag, NULL},
    {"--half", FFT, set_flag, NULL},
    {"--length", FFT, set_length, "a number of elements"},
    {"--then", REDUCE, set_then, REDUCERS},
    {"--with-zeros", REDUCE, set_flag, NULL},
    {"--index", EIG, set_range, RANGE},
    {"--between", EIG, set_between, "LOW:HIGH, numbers with LOW <= HIGH"},
    {"--tol", EIG, set_tolerance, "a finite number that is not negative"},
    {"--vectors", EIG, set_vectors, FILE_NAME},
    {"--u", SVD, set_vectors, FILE_NAME},
    {"--vt", SVD, set_vt, FILE_NAME},
};

typedef struct {
    request *asked;
    const char *name; /* of the command */
    char **next;      /* word; the list ends with NULL */
    unsigned given;   /* a bit for each option */
    int files;
} parser;

static int files_for(enum command command) {
    return command == INFO ? 0 : command == SOLVE ? 2 : 1;
}

/* Takes "--name", "--name value" or "--name=value". */
static bool take_option(parser *in, const char *word) {
    size_t length = strcspn(word, "=");
    const char *value = word[length] ? word + length + 1 : NULL;
    for (int i = 0; i < COUNT(options); i++) {
        const char *name = options[i].name, *takes = options[i].takes;
        if (!(options[i].commands & in->asked->command) || strlen(name) != length ||
            strncmp(word, name, length) != 0)
            continue;
        if (in->given & 1U << i) return complain("%s is given twice", name);
        in->given |= 1U << i;
        if (!takes)
            return value ? complain("%s takes no value, not \"%s\"", name, value)
                         : options[i].set(in->asked, name);
        if (!value && !(value = *in->next++)) return complain("%s needs %s", name, takes);
        return options[i].set(in->asked, value) ||
               complain("%s takes %s, not \"%s\"", name, takes, value);
    }
    return complain("%s has no option %s", in->name, word);
}

static bool take_operand(parser *in, const char *word) {
    request *asked = in->asked;
    if (asked->command == TRACE) return complain("trace needs -- before the program \"%s\"", word);
    if (asked->command == REDUCE && !asked->op) {
        asked->op = reducer_named(word);
        return asked->op || complain("reduce takes " REDUCERS ", not \"%s\"", word);
    }
    static const char *const counts[] = {"no file", "one file", "two files"};
    if (in->files == files_for(asked->command))
        return complain("%s takes %s, so \"%s\" is one too many", in->name, counts[in->files],
                        word);
    *(in->files++ ? &asked->sides : &asked->input) = strcmp(word, "-") == 0 ? NULL : word;
    return true;
}

static bool check_whole(const parser *in) {
    const request *asked = in->asked;
    if (asked->command == TRACE)
        return (asked->program && *asked->program) || complain("trace needs -- and a program");
    if (asked->command == REDUCE && !asked->op) return complain("reduce needs " REDUCERS);
    if (in->files < files_for(asked->command))
        return complain("%s needs %s, or - for standard input", in->name,
                        asked->command == SOLVE ? "two files, A and B" : "a file");
    if (asked->command == SOLVE && !asked->input && !asked->sides)
        return complain("only one of A and B can be standard input");
    if (asked->then && asked->over == PLD_ALL && !asked->axes)
        return complain("--then needs --by or --axes");
    if (asked->axes && asked->over != PLD_ALL)
        return complain("--by and --axes exclude each other");
    if (asked->length && !(asked->half && asked->inverse))
        return complain("--length needs --inverse and --half");
    if (asked->between && asked->range.text)
        return complain("--index and --between exclude each other");
    return true;
}

bool request_parse(request *asked, int count, char **words) {
    *asked = (request){.range.to = -1, .over = PLD_ALL, .low = -INFINITY, .high = INFINITY};
    if (count < 2) return complain("a command is needed: " COMMANDS);
    for (int i = 1; i < count && strcmp(words[i], "--") != 0 && !asked->run; i++) {
        if (strcmp(words[i], "--help") == 0 || strcmp(words[i], "-h") == 0) asked->run = run_help;
        if (strcmp(words[i], "--version") == 0) asked->run = run_version;
    }
    if (strcmp(words[1], "help") == 0) asked->run = run_help;
    if (asked->run) return true;

    for (int i = 0; i < COUNT(commands); i++) {
        if (strcmp(words[1], commands[i].name) != 0) continue;
        asked->command = commands[i].command;
        asked->run = commands[i].run;
    }
    if (!asked->run) return complain("the command is " COMMANDS ", not \"%s\"", words[1]);

    parser in = {.asked = asked, .name = words[1], .next = words + 2};
    for (bool options_ended = false; *in.next && !asked->program;) {
        const char *word = *in.next++;
        bool is_option = !options_ended && word[0] == '-' && word[1];
        if (is_option && strcmp(word, "--") == 0)
            options_ended = true;
        else if (!(is_option ? take_option(&in, word) : take_operand(&in, word)))
            return false;
        if (options_ended && asked->command == TRACE) asked->program = in.next;
    }
    return check_whole(&in);
}
