#include "array/files.h"
#include "io/formats.h"
#include "io/save.h"

#include <pleiad/file.h>

static const char call[] = "pld_load";

static pld_array array_of(const contents *data) {
    if (contents_is_sparse(data))
        return pld_sparse_from_triplets(data->type, data->rows, data->columns, data->count,
                                        data->row_indices, data->column_indices, data->values);
    pld_array array = data->dimensions == 0 ? pld_scalar(data->type)
                      : data->dimensions == 1
                          ? pld_vector(data->type, data->rows)
                          : pld_matrix(data->type, data->rows, data->columns, data->layout);
    if (array_status(array) != PLD_OK) return array;
    /* A failed write marks the array, so the caller learns of it as of any other failure. */
    future_settle(pld_write_async(array, data->values, contents_bytes(data)));
    return array;
}

pld_array pld_load(const char *path, const pld_load_options *options) {
    pld_load_options asked = options ? *options : (pld_load_options){0};
    if (!path) return array_failure(call, PLD_E_ARGUMENT, "path is NULL");
    if ((unsigned)asked.type > PLD_F64)
        return array_failure(call, PLD_E_ARGUMENT, "options.type is %d, which is not a type",
                             (int)asked.type);
    for (size_t i = 0; i < sizeof asked.reserved / sizeof *asked.reserved; i++)
        if (asked.reserved[i] != 0)
            return array_failure(call, PLD_E_ARGUMENT, "options.reserved[%zu] is not zero", i);
    int cores = io_host_cores();
    if (cores == 0) return array_failure(call, PLD_E_CONFIG, "call pld_init first");

    saves_settle(path);
    contents data;
    io_report report = {0};
    read_options how = {.type = asked.type, .column = asked.column, .threads = cores};
    if (!formats_read(&data, path, &how, &report))
        return array_failure(call, report.status, "%s: %s", path, report.message);
    pld_array array = array_of(&data);
    contents_free(&data);
    return array;
}
