#include "cli/data.h"

#include <inttypes.h>

/* One core's time for a key, less the time that moving it to a GPU and back takes. */
static const double seconds_per_key = 10e-9;

static bool sort(input *in, const request *asked) {
    contents *keys = &in->data;
    if (contents_is_sparse(keys))
        return complain_of_input(asked, "sort takes a vector, and this is a sparse matrix");
    if (keys->dimensions > 2)
        return complain_of_input(asked, "sort takes a vector, and this has %d dimensions",
                                 keys->dimensions);
    if (type_is_complex(keys->type))
        return complain_of_input(asked, "it holds complex numbers, which have no order");
    if (keys->rows > 1 && keys->columns > 1)
        return complain_of_input(asked,
                                 "sort takes a vector, and this is a matrix of %" PRId64
                                 " x %" PRId64 "; choose a column with --column",
                                 keys->rows, keys->columns);
    /* A single row or column is a vector. */
    keys->dimensions = 1;
    keys->rows = keys->count;
    keys->columns = 1;

    index_range range;
    if (!data_settle_range(&range, asked, keys->count, "values") ||
        !job_start(asked, (double)(range.to - range.from) * seconds_per_key))
        return false;
    pld_array all = data_array(in);
    pld_future sorted = pld_sort(pld_slice(all, range.from, range.to),
                                 asked->descending ? PLD_DESCENDING : PLD_ASCENDING);
    return job_wait(asked, sorted, "sorting") && data_write(asked, all, keys->values ? keys : NULL);
}

bool run_sort(const request *asked) { return data_run(asked, sort); }
