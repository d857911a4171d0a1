#include "array/derive.h"
#include "base/float_state.h"
#include "base/threads.h"
#include "call/graph.h"
#include "future/future.h"
#include "io/backlog.h"
#include "io/npy/parts.h"

#include <pleiad/file.h>

static const char call[] = "pld_load";

static pld_array array_of(const contents *data) {
    pld_array array = contents_new_array(data);
    if (contents_is_sparse(data) || array_status(array) != PLD_OK) return array;
    /* A failed write marks the array, so the caller learns of it as of any other failure. */
    future_settle(pld_write_async(array, data->values, contents_bytes(data)));
    return array;
}

struct whole_file {
    const char *path;
    reading way;
    const read_options *options;
    io_report *report;
    contents data;
    bool is_read;
};

static void read_whole(void *argument) {
    struct whole_file *file = argument;
    team_unbind(file->options->threads);
    file->is_read =
        peers_read(&file->data, &library_peers, file->path, file->way, file->options, file->report);
}

static bool load(pld_array *array, const char *path, const read_options *options,
                 io_report *report) {
    struct whole_file file = {.path = path, .options = options, .report = report};
    if (!peers_agree(&library_peers, backlog_settle(path, report), report) ||
        !peers_choose(&file.way, &library_peers, path, report))
        return false;
    if (file.way == READ_IN_PARTS) return parts_load(array, path, options, report);
    /* On this thread, the readers would get the program's OpenMP team, with its traps and cores. */
    thread_run_apart(read_whole, &file);
    if (!file.is_read) return false;
    *array = array_of(&file.data);
    contents_free(&file.data);
    return true;
}

/* Returns the rule that the options break, or NULL. */
static const char *broken_rule(const pld_load_options *asked) {
    if (asked->skip_missing != 0 && asked->skip_missing != 1) return "skip_missing must be 0 or 1";
    if (asked->skip_lines < 0) return "skip_lines must not be negative";
    if (asked->header != 0 && asked->header != 1 && asked->header != PLD_NONE)
        return "header must be 0, 1 or PLD_NONE";
    if (asked->separator && !is_separator(asked->separator))
        return "separator must be 0, '\\t', '\\n', ' ' or one of " SEPARATOR_MARKS;
    if (asked->decimal_mark && asked->decimal_mark != '.' && asked->decimal_mark != ',')
        return "decimal_mark must be 0, '.' or ','";
    return NULL;
}

pld_array pld_load(const char *path, const pld_load_options *options) {
    pld_load_options asked = options ? *options : (pld_load_options){0};
    if (graph_check_may_wait(call)) return array_failure(call, PLD_E_ARGUMENT, NOT_RECORDABLE);
    if (!path) return array_failure(call, PLD_E_ARGUMENT, "path is NULL");
    if (asked.type && !type_is_valid(asked.type))
        return array_failure(call, PLD_E_ARGUMENT, "options.type is %d, which is not a type",
                             (int)asked.type);
    const char *rule = broken_rule(&asked);
    if (rule) return array_failure(call, PLD_E_ARGUMENT, "options.%s", rule);
    for (size_t i = 0; i < sizeof asked.reserved / sizeof *asked.reserved; i++)
        if (asked.reserved[i] != 0)
            return array_failure(call, PLD_E_ARGUMENT, "options.reserved[%zu] is not zero", i);
    int cores = peers_own_cores();
    if (cores == 0) return array_failure(call, PLD_E_CONFIG, NOT_RUNNING);

    pld_array array;
    io_report report = {0};
    read_options how = {.type = asked.type,
                        .column = asked.column,
                        .skip_missing = asked.skip_missing,
                        .skip_lines = asked.skip_lines,
                        .header = (int)asked.header,
                        .separator = asked.separator,
                        .decimal_mark = asked.decimal_mark,
                        .threads = cores};
    const struct float_state floats = float_state_enter();
    const bool is_loaded = load(&array, path, &how, &report);
    float_state_leave(floats);
    return is_loaded ? array : array_failure(call, report.status, "%s: %s", path, report.message);
}
