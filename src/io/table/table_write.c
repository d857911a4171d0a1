/* Writing an array as a table of text. */
#include "io/codecs.h"
#include "io/number.h"

typedef struct {
    const contents *data;
    char separator;
    bool typed;
} printing;

static char *print_cell(char *to, int64_t index, const void *context) {
    const printing *job = context;
    const contents *data = job->data;
    int64_t row = data->columns == 1 ? index : index / data->columns;
    int64_t column = index - row * data->columns;
    to = number_print(to, data->type, contents_at(data, row, column), job->typed);
    *to = '\n';
    if (column + 1 < data->columns) *to = job->separator;
    return to + 1;
}

void table_write(sink *out, const contents *data, char separator, bool typed) {
    sink_print_each(out, data->count, NUMBER_BYTES, print_cell,
                    &(printing){data, separator, typed});
}
