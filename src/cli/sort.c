#include "cli/job.h"

#include <inttypes.h>

/* One core's time for a key, less the time that moving it to a GPU and back takes. */
static const double seconds_per_key = 10e-9;

static bool sort(contents *keys, const request *asked) {
    if (contents_is_sparse(keys))
        return complain_of_input(asked, "sort takes a vector, and this is a sparse matrix");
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
    if (!job_settle_range(&range, asked, keys->count, "values") ||
        !job_start(asked, (double)(range.to - range.from) * seconds_per_key))
        return false;
    pld_future sorted = pld_sort(pld_slice(job_array(keys), range.from, range.to),
                                 asked->descending ? PLD_DESCENDING : PLD_ASCENDING);
    return job_stop(asked, sorted, "sorting") && job_write(asked, keys);
}

bool run_sort(const request *asked) {
    contents keys;
    bool done = job_read(&keys, asked) && sort(&keys, asked);
    contents_free(&keys);
    return done;
}
