#include "array/scatter.h"

#include "array/combine.h"
#include "array/piece.h"
#include "array/placement.h"
#include "codelets/scatter.h"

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
        submit(call, job, call_device_for(call, out, to), out, to, from);
        to.first[ROWS] += to.extent[ROWS];
    } while (to.first[ROWS] < out->extent[ROWS] && call_ok(call));
}

/* Private copies pay when they are smaller than the indices that would otherwise move, or be read
 * again for each tile of the output. */
static bool copies_pay(const struct call *call, const struct view *out,
                       const struct view *indices) {
    if (!view_size(out) || view_bytes(out) > view_bytes(indices)) return false;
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
    if (defers && view_size(out))
        job.copies = &out->array->copies;
    else if (copies_pay(call, out, indices))
        job.copies = &copies;

    const int64_t rows = x->extent[ROWS], columns = x->extent[COLUMNS];
    for (int64_t column = 0, end; column < columns; column = end) {
        end = view_next_cut(x, COLUMNS, column);
        if (!job.copies && view_size(out)) end = least_of(end, view_next_cut(out, COLUMNS, column));
        for (int64_t row = 0, next; row < rows && call_ok(call); row = next) {
            next = least_of(view_next_cut(indices, ROWS, row), view_next_cut(x, ROWS, row));
            scatter_piece(call, &job, (struct piece){{row, column}, {next - row, end - column}});
        }
    }
    combine_merge(call, &copies, out, op);
}
