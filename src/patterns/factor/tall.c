#include "patterns/factor/tall.h"

#include "call/placement.h"
#include "codelets/factor/factor.h"
#include "patterns/arithmetic.h"
#include "patterns/factor/steps.h"
#include "patterns/factor/tiling.h"

struct problem {
    struct call *call;
    const struct view *a, *b, *column_scales;
    int64_t rows, columns;
};

/* Along the diagonal, so that a matrix that is cut between its columns is shared out too. */
static const struct device *owner_of(const struct problem *p, int64_t row) {
    const int64_t column =
        (int64_t)((double)row / (double)p->rows * (double)(p->columns - 1) + 0.5);
    return call_device_for(p->call, p->a, (struct piece){{row, column}, {1, 1}});
}

/* On the CPUs a stretch should fit the cache, and there should be several for each core. */
static int64_t most_rows_at(const struct problem *p, const struct device *device) {
    enum { CACHE_BYTES = 1 << 20, MOST_GPU_BYTES = 1 << 30, MOST_STRETCHES = 1024 };
    const int64_t row_bytes = (p->columns + p->b->extent[COLUMNS]) * (int64_t)type_size(p->a->type);
    const int64_t wanted = device->info.is_gpu ? MOST_GPU_BYTES : CACHE_BYTES;
    const int64_t rows = most_of(least_of(wanted, devices_tile_bytes()) / row_bytes,
                                 most_of(4 * p->columns, p->rows / MOST_STRETCHES));

    /* cuSOLVER's workspace is as if the rows were 256 longer. */
    return most_of(2 * p->columns, least_of(rows, device->capacity / 16 / (row_bytes + 2048)));
}

/* The middle, or where its owner's rows begin or end. */
static int64_t cut_between(const struct problem *p, int64_t from, int64_t to) {
    const int64_t middle = from + (to - from) / 2;
    const struct device *owner = owner_of(p, middle);
    int64_t inside = middle, outside = owner_of(p, from) != owner ? from : to - 1;
    if (owner_of(p, outside) == owner) return middle;
    while (inside - outside > 1 || outside - inside > 1) {
        const int64_t between = (inside + outside) / 2;
        *(owner_of(p, between) == owner ? &inside : &outside) = between;
    }
    return most_of(inside, outside);
}

static struct triangular_system new_system(const struct problem *p, int64_t rows,
                                           const struct device *device) {
    return (struct triangular_system){
        column_major_tile(p->call, p->a->type, rows, p->columns, device),
        column_major_tile(p->call, p->a->type, rows, p->b->extent[COLUMNS], device), device};
}

static struct triangular_system load(const struct problem *p, int64_t from, int64_t to) {
    const struct triangular_system system =
        new_system(p, to - from, owner_of(p, from + (to - from) / 2));
    const struct view sides = view_slice_rows(p->b, from, to);
    ARITHMETIC(p->call, multiply, system.r, view_slice_rows(p->a, from, to), *p->column_scales);
    fail_unless_finite(p->call, &system.r, (struct finite_argument){.first_row = from});
    map_copy(p->call, &system.sides, &sides);
    return system;
}

static void move_in(struct call *call, const struct view *stack, int64_t first,
                    const struct view *part) {
    const struct view place = view_slice_rows(stack, first, first + part->extent[ROWS]);
    map_copy(call, &place, part);
    call_drop(call, part);
}

static struct triangular_system stack(const struct problem *p, struct triangular_system upper,
                                      struct triangular_system lower) {
    const int64_t above = upper.r.extent[ROWS];
    const struct triangular_system both = new_system(p, above + lower.r.extent[ROWS], upper.device);
    move_in(p->call, &both.r, 0, &upper.r), move_in(p->call, &both.r, above, &lower.r);
    move_in(p->call, &both.sides, 0, &upper.sides),
        move_in(p->call, &both.sides, above, &lower.sides);
    return both;
}

static struct triangular_system reduce(const struct problem *p, int64_t from, int64_t to) {
    struct call *call = p->call;
    const struct device *first = owner_of(p, from);
    const bool is_cut = to - from > most_rows_at(p, first) ||
                        (to - from > 2 * p->columns && owner_of(p, to - 1) != first);
    struct triangular_system upper = {0}, lower = {0};
    if (is_cut && call_ok(call)) {
        const int64_t cut = cut_between(p, from, to);
        upper = reduce(p, from, cut), lower = reduce(p, cut, to);
    }
    if (!call_ok(call)) return upper;

    call->has_many_tasks = 4 * (to - from) <= p->rows;
    struct triangular_system system = is_cut ? stack(p, upper, lower) : load(p, from, to);
    const int64_t rows = system.r.extent[ROWS], kept = least_of(rows, p->columns);
    const double multiplications =
        (double)view_size(&system.r) * (double)(p->columns + 2 * p->b->extent[COLUMNS]);
    const struct piece_operand operands[] = {whole_operand(&system.r, PLD_READ_WRITE),
                                             whole_operand(&system.sides, PLD_READ_WRITE)};
    piece_submit(call, system.device,
                 &(struct job){&reflect_kernel, .flops = flops_in(p->a->type, multiplications)},
                 REFLECT_OPERANDS, operands);
    system.r = view_slice_rows(&system.r, 0, kept),
    system.sides = view_slice_rows(&system.sides, 0, kept);
    adjust(call, &system.r, ADJUST_KEEP_UPPER, NULL, 0);
    call->has_many_tasks = false;
    return system;
}

struct triangular_system make_triangular(struct call *call, const struct view *a,
                                         const struct view *b, const struct view *column_scales) {
    if (!call_ok(call)) return (struct triangular_system){0};
    column_scales->array->is_read_often = true;
    return reduce(&(struct problem){call, a, b, column_scales, a->extent[ROWS], a->extent[COLUMNS]},
                  0, a->extent[ROWS]);
}
