#include "patterns/moving/scatter.h"

#include "call/piece.h"
#include "call/placement.h"
#include "codelets/scatter/scatter.h"
#include "net/ranks.h"
#include "patterns/combine.h"
#include "patterns/moving/routed.h"

struct scattering {
    struct scatter_argument argument;
    const struct view *out, *indices, *x;
    struct array **copies; /* NULL: each piece of the output is sent every piece of the input */
};

static void submit(struct call *call, const struct scattering *job, const struct device *device,
                   const struct view *target, struct piece to, struct piece from) {
    const struct piece rows = {{from.first[ROWS], 0}, {from.extent[ROWS], 1}};
    const struct piece_operand operands[SCATTER_OPERANDS] = {
        {target, to, .access = PLD_READ_WRITE},
        {job->indices, rows, .access = PLD_READ},
        {job->x, from, .access = PLD_READ}};
    const double flops = 8 * (double)from.extent[ROWS] * (double)from.extent[COLUMNS];
    piece_submit(call, device,
                 &(struct job){&scatter_kernel, &job->argument, sizeof job->argument, flops},
                 SCATTER_OPERANDS, operands);
}

static const struct device *device_of_index(const struct call *call, const struct view *indices,
                                            int64_t at) {
    return call_device_for(call, indices, (struct piece){{at, 0}, {1, 1}});
}

static bool is_real_product(const pld_reducer *op, const struct view *out) {
    return op == PLD_PRODUCT && type_is_real(out->type);
}

static int64_t next_cut(const struct scattering *job, int64_t row) {
    return least_of(view_next_cut(job->indices, ROWS, row), view_next_cut(job->x, ROWS, row));
}

/* Reals may collect in a table of bins, which must leave room for the operands. */
static int64_t most_rows(const struct device *device, const struct scattering *job,
                         struct piece from) {
    const pld_reducer *op = job->argument.op;
    const int64_t room = device->capacity / 4 / SCATTER_BIN_BYTES / from.extent[COLUMNS];
    const bool has_bins = combine_widens(op, job->out->type) || is_real_product(op, job->out);
    return has_bins && from.extent[ROWS] > room / 4 ? most_of(room, 1) : INT64_MAX;
}

static void scatter_piece(struct call *call, const struct scattering *job, struct piece from) {
    const struct view *out = job->out;
    struct piece to = {{0, from.first[COLUMNS]}, {out->extent[ROWS], from.extent[COLUMNS]}};
    if (job->copies) {
        const struct device *device = device_of_index(call, job->indices, from.first[ROWS]);
        const struct view copy = combine_copy(call, job->copies, out, job->argument.op, device);
        submit(call, job, device, &copy, to, from);
        return;
    }
    do { /* once even with no rows, to report the indices */
        to.extent[ROWS] = view_next_cut(out, ROWS, to.first[ROWS]) - to.first[ROWS];
        const struct device *device = call_device_for(call, out, to);
        to.extent[ROWS] = least_of(to.extent[ROWS], most_rows(device, job, from));
        submit(call, job, device, out, to, from);
        to.first[ROWS] += to.extent[ROWS];
    } while (to.first[ROWS] < out->extent[ROWS] && call_ok(call));
}

/* Each task rounds the floats that it adds to. */
static bool has_many_tasks(const struct scattering *job) {
    enum { MANY = 256 };
    int64_t row = 0;
    for (int i = 0; i < MANY && row < job->x->extent[ROWS]; i++) row = next_cut(job, row);
    return row < job->x->extent[ROWS];
}

/* A copy is one tile, and a GPU must hold it beside a tile of the indices and one of x. */
static bool copy_fits(const struct call *call, const struct scattering *job) {
    const int64_t widening = combine_widens(job->argument.op, job->out->type) ? 2 : 1;
    return !call->allowance.gpus ||
           widening * view_bytes(job->out) <= devices_least_gpu_bytes() / 5 * 2;
}

/* Private copies pay when they are smaller than the indices that would otherwise move, or be read
 * again for each tile of the output. They also keep a sum of floats from drifting. */
static bool copies_pay(const struct call *call, const struct scattering *job) {
    const struct view *out = job->out, *indices = job->indices;
    if (combine_widens(job->argument.op, out->type) && has_many_tasks(job)) return true;
    const int64_t shares = view_spans_ranks(out) && view_spans_ranks(indices) ? ranks_count() : 1;
    if (view_bytes(out) > view_bytes(indices) / shares || !copy_fits(call, job)) return false;
    const struct device *owner = call_device_for(call, out, view_whole(out));
    return view_next_cut(out, ROWS, 0) < out->extent[ROWS] ||
           device_of_index(call, indices, 0) != owner ||
           device_of_index(call, indices, view_size(indices) - 1) != owner;
}

void scatter_submit(struct call *call, const pld_reducer *op, const struct view *out,
                    const struct view *indices, const struct view *x, bool defers) {
    if (!call_ok(call) || !view_size(x)) return;
    struct array *copies = NULL;
    struct scattering job = {{op, out->extent[ROWS]}, out, indices, x, NULL};
    /* One device's share of the factors might overflow where the product in order does not. */
    const bool may_copy = view_size(out) && !is_real_product(op, out);
    if (may_copy && defers)
        job.copies = &out->array->copies;
    else if (may_copy && copies_pay(call, &job))
        job.copies = &copies;
    else if (routed_scatter(call, op, out, indices, x))
        return;

    const int64_t rows = x->extent[ROWS], columns = x->extent[COLUMNS];
    for (int64_t column = 0, end; column < columns; column = end) {
        end = view_next_cut(x, COLUMNS, column);
        if (!job.copies && view_size(out)) end = least_of(end, view_next_cut(out, COLUMNS, column));
        for (int64_t row = 0, next; row < rows && call_ok(call); row = next) {
            next = next_cut(&job, row);
            scatter_piece(call, &job, (struct piece){{row, column}, {next - row, end - column}});
        }
    }
    combine_merge(call, &copies, out, op);
}
