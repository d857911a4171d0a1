#include "cli/job.h"

static pld_type result_type(pld_type type, const pld_reducer *op) {
    return type == PLD_I32 && (op == PLD_SUM || op == PLD_PRODUCT) ? PLD_I64 : type;
}

static bool reduce(contents *result, const contents *input, const request *asked) {
    pld_type type = result_type(input->type, asked->op);
    int64_t length = asked->over == PLD_EACH_ROW ? input->rows : input->columns;
    bool is_scalar = asked->over == PLD_ALL || asked->then;
    *result = is_scalar ? contents_dense(result_type(type, asked->then), 0, 1, 1)
                        : contents_dense(type, 1, length, 1);
    /* The CPUs read the values faster than those would reach a GPU. */
    if (!job_allocate(result, asked) || !job_start(asked, 0)) return false;

    pld_array x = job_array(input), out = job_array(result);
    if (input->dimensions < 2 && asked->over != PLD_ALL) x = pld_as_column(x);
    if (contents_is_sparse(input) && asked->with_zeros) x = pld_with_zeros(x);
    if (is_scalar) out = pld_at(out, 0);

    pld_array first = asked->then ? pld_vector(type, length) : out;
    pld_future reduced = pld_reduce(first, asked->op, asked->over, x);
    if (asked->then) reduced = pld_reduce(out, asked->then, PLD_ALL, first);
    return job_stop(asked, reduced, "reducing") && job_write(asked, result);
}

bool run_reduce(const request *asked) {
    contents input, result = {0};
    bool done = job_read(&input, asked) && reduce(&result, &input, asked);
    contents_free(&input);
    contents_free(&result);
    return done;
}
