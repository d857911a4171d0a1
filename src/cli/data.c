#include "cli/data.h"

#include "cli/launch.h"
#include "io/sink.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* Reading or writing less than this is over before a line of progress could be read. */
enum { LONG_BYTES = 1 << 26 };

/* The message of pld_load or pld_save goes on as the command's own would: the file, the cause. */
static bool check_file_call(pld_status status, const char *call) {
    if (status == PLD_OK) return true;
    span message = span_of(pld_error());
    span_take(&message, call);
    return complain("%s", message.at);
}

static bool read_parts(input *in, const request *asked) {
    in->parts = pld_load(asked->input, &(pld_load_options){.type = asked->reading.type,
                                                           .column = asked->reading.column});
    if (!check_file_call(pld_check(in->parts), "pld_load: ")) return false;
    in->data = contents_like(in->parts);
    return true;
}

static bool are_one_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool replaces_input(const char *output, const request *asked) {
    struct stat input_file, output_file;
    return output && !path_is_stream(output) && stat(output, &output_file) == 0 &&
           (asked->input ? stat(asked->input, &input_file) : fstat(STDIN_FILENO, &input_file)) ==
               0 &&
           are_one_file(&input_file, &output_file);
}

/* Only a sort that keeps all that a file holds may replace it. */
static bool check_input_survives(const request *asked, bool holds_more_than_values) {
    const char *lost = asked->command != SORT           ? "its values"
                       : asked->reading.column          ? "all but one column's values"
                       : holds_more_than_values         ? "all but its values"
                       : asked->reading.type == PLD_F32 ? "the digits that f32 does not hold"
                                                        : NULL;
    const char *const outputs[] = {asked->output, asked->vectors, asked->vt};
    const char *const options[] = {"-o", asked->command == SVD ? "--u" : "--vectors", "--vt"};
    for (size_t i = 0; lost && i < sizeof outputs / sizeof *outputs; i++)
        if (replaces_input(outputs[i], asked))
            return complain_of_input(asked,
                                     "%s %s would replace it, and lose %s; write to another file",
                                     options[i], outputs[i], lost);
    return true;
}

/* The file need not exist yet, but its folder must. */
static bool locate(struct stat *folder, const char **name, const char *path) {
    char parent[PATH_MAX];
    const char *slash = strrchr(path, '/');
    *name = slash ? slash + 1 : path;
    snprintf(parent, sizeof parent, "%.*s.", (int)(*name - path), path);
    return stat(parent, folder) == 0;
}

static bool are_one_output(const char *a, const char *b) {
    struct stat first, second;
    const char *first_name, *second_name;
    if (!a || !b || path_is_stream(a)) return false;
    if (stat(a, &first) == 0 && stat(b, &second) == 0) return are_one_file(&first, &second);
    return locate(&first, &first_name, a) && locate(&second, &second_name, b) &&
           are_one_file(&first, &second) && strcmp(first_name, second_name) == 0;
}

static bool check_outputs_differ(const request *asked) {
    const char *twice =
        are_one_output(asked->output, asked->vectors) || are_one_output(asked->output, asked->vt)
            ? asked->output
        : are_one_output(asked->vectors, asked->vt) ? asked->vt
                                                    : NULL;
    return !twice || complain("%s is given for two results", twice);
}

bool data_read(input *in, const request *asked, bool whole) {
    *in = (input){0};
    struct stat about;
    if (asked->input && stat(asked->input, &about) == 0 && about.st_size > LONG_BYTES)
        progress_show("reading", 0);
    io_report report = {0};
    read_options how = asked->reading;
    how.threads = job_threads();
    how.as_flags = true;
    how.tridiagonal = asked->command == EIG;
    reading way;
    bool done = peers_choose(&way, &command_peers, asked->input, &report);
    if (done && way == READ_IN_PARTS && !whole)
        done = read_parts(in, asked);
    else
        done = done && peers_read(&in->data, &command_peers, asked->input, way, &how, &report);
    progress_clear();
    for (int i = 0; i < report.note_count; i++) say_note(asked, report.notes[i]);
    if (report.status != PLD_OK) return complain_of_input(asked, "%s", report.message);
    return done && check_outputs_differ(asked) &&
           check_input_survives(asked, in->data.has_words || report.note_count > 0);
}

bool data_run(const request *asked, bool (*work)(input *, const request *)) {
    input in;
    bool done = job_stop(data_read(&in, asked, false) && work(&in, asked));
    contents_free(&in.data);
    return done;
}

pld_array data_array(const input *in) {
    const contents *data = &in->data;
    if (!data->values)
        return data->dimensions < pld_dimensions(in->parts) ? pld_flat(in->parts) : in->parts;
    if (contents_is_sparse(data)) return contents_new_array(data);
    if (data->dimensions < 2) return pld_wrap_vector(data->type, data->count, data->values);
    if (data->dimensions > 2)
        return pld_wrap_tensor(data->type, data->dimensions, data->extents, data->layout,
                               data->values);
    return pld_wrap_matrix(data->type, data->rows, data->columns, data->layout, 0, data->values);
}

bool data_allocate(contents *data, const request *asked) {
    return contents_allocate(data, false, &(io_report){0}) ||
           complain_of_input(asked, "there is too little memory for %" PRId64 " values",
                             data->count);
}

bool data_settle_range(index_range *range, const request *asked, int64_t length,
                       const char *things) {
    *range = asked->range;
    if (range->to < 0) range->to = length;
    return (range->from <= range->to && range->to <= length) ||
           complain_of_input(asked, "the range %s goes past its %" PRId64 " %s", range->text,
                             length, things);
}

static bool write_whole(const request *asked, const contents *data) {
    io_report report = {0};
    if (pld_rank() != 0 ||
        formats_write(asked->output, format_of(asked->output), data, job_threads(), &report))
        return true;
    /* A reader such as `head` closes the pipe on purpose, and wants no message. */
    if (!asked->output && report.system_error == EPIPE) return false;
    return complain("%s: %s", asked->output ? asked->output : "standard output", report.message);
}

/* A text table has the parts of each complex number side by side. */
static pld_array as_pairs(pld_array x) {
    const int dimensions = pld_dimensions(x);
    while (pld_dimensions(x) < 2) x = pld_new_axis(x, pld_dimensions(x));
    const int64_t columns = dimensions == 2 ? 2 * pld_extent(x, 1) : 2;
    const pld_array pairs =
        pld_matrix(type_of_parts(pld_type_of(x)), pld_extent(x, 0), columns, PLD_ROW_MAJOR);
    pld_copy(pld_range(pairs, 1, 0, columns, 2), pld_real_part(x));
    pld_copy(pld_range(pairs, 1, columns > 0, columns, 2), pld_imaginary_part(x));
    return pairs;
}

bool data_check_output(const request *asked, int dimensions) {
    return dimensions <= 2 || format_of(asked->output) == FORMAT_NPY ||
           complain_of_input(
               asked,
               "the result has %d dimensions, which only a .npy file holds; give -o with one",
               dimensions);
}

bool data_check_axes(const request *asked, int dimensions) {
    return asked->axes < PLD_AXIS(dimensions) ||
           complain_of_input(asked, "--axes has %d, but it has %d dimension%s, counted from 0",
                             31 - __builtin_clz(asked->axes), dimensions, plural(dimensions));
}

bool data_write(const request *asked, pld_array result, const contents *wrapped) {
    if (!formats_can_hold(format_of(asked->output), pld_type_of(result), pld_dimensions(result),
                          &(io_report){0}))
        result = as_pairs(result);
    contents copy = contents_like(result);
    if (asked->output && contents_bytes(&copy) > LONG_BYTES) progress_show("writing", 0);
    bool done;
    if (asked->output && pld_rank_count() > 1)
        done = check_file_call(pld_wait(pld_save(asked->output, result)), "pld_save: ");
    else if (wrapped)
        done = succeeded(asked, pld_acquire(result, PLD_READ)) && write_whole(asked, wrapped);
    else
        done = job_agree(data_allocate(&copy, asked)) &&
               succeeded(asked, pld_read(copy.values, contents_bytes(&copy), result)) &&
               write_whole(asked, &copy);
    contents_free(&copy);
    progress_clear();
    return done;
}

bool data_write_to(const char *output, const request *asked, pld_array result) {
    request other = *asked;
    other.output = output;
    return !output || job_agree(data_write(&other, result, NULL));
}
