#include "cli/data.h"

static pld_type result_type(pld_type type, const pld_reducer *op) {
    return type == PLD_I32 && (op == PLD_SUM || op == PLD_PRODUCT) ? PLD_I64 : type;
}

static bool reduce(const input *in, const request *asked) {
    /* The CPUs read the values faster than those would reach a GPU. */
    if (!job_start(asked, 0)) return false;
    pld_array x = data_array(in);
    if (in->data.dimensions < 2 && asked->over != PLD_ALL) x = pld_as_column(x);
    if (contents_is_sparse(&in->data) && asked->with_zeros) x = pld_with_zeros(x);

    pld_type type = result_type(in->data.type, asked->op);
    int64_t length = asked->over == PLD_EACH_ROW ? in->data.rows : in->data.columns;
    pld_array out = asked->over == PLD_ALL ? pld_scalar(type) : pld_vector(type, length);
    pld_future reduced = pld_reduce(out, asked->op, asked->over, x);
    if (asked->then) {
        pld_array first = out;
        out = pld_scalar(result_type(type, asked->then));
        reduced = pld_reduce(out, asked->then, PLD_ALL, first);
    }
    return job_wait(asked, reduced, "reducing") && data_write(asked, out, NULL);
}

bool run_reduce(const request *asked) {
    input in;
    bool done = job_stop(data_read(&in, asked, false) && reduce(&in, asked));
    contents_free(&in.data);
    return done;
}
