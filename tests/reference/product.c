#include "tests/reference/operation.h"

#include <stdlib.h>

/* syrk has its beta in the place of b. */
enum { C, ALPHA, A, B, BETA };
enum { ROUTINE, TRIANGLE, UNIT_DIAGONAL }; /* choices */
enum routine { GEMV, GEMM, SYMV, SYMM, GER, SYRK, TRSM };
enum { MOST_TERMS = 1500000 }; /* of a product, which keeps the reference quick */

static const struct row {
    struct operation operation;
    enum routine first, last;
} table[] = {{{"product gemv", false}, GEMV, GEMV},
             {{"product gemm", false}, GEMM, GEMM},
             {{"product symv or symm", false}, SYMV, SYMM},
             {{"product ger or syrk", false}, GER, SYRK},
             {{"product trsm", true}, TRSM, TRSM}};

static const struct operation *operation_at(int index) {
    return index < COUNT(table) ? &table[index].operation : NULL;
}

static bool is_stored(const struct call *call, int64_t row, int64_t column) {
    return call->choices[TRIANGLE] == PLD_LOWER ? row >= column : row <= column;
}

/* The diagonal is at least twice the rest of its row, so errors grow at most threefold. */
static number triangular(const struct call *call, int64_t row, int64_t column, uint64_t *random) {
    if (!is_stored(call, row, column) || (row == column && call->choices[UNIT_DIAGONAL]))
        return NAN;
    if (row == column) return random_between(random, 1, 2) * (random_below(random, 2) ? 1 : -1);
    return random_between(random, -0.5, 0.5) / (double)call->needs[A].shape.rows;
}

/* The third extent of a product, one of whose matrices has this many elements. */
static int64_t third_extent(int64_t size, uint64_t *random) {
    const int64_t most = MOST_TERMS / (size + 1) + 1;
    return 1 + random_below(random, most < 20 ? most : 20);
}

static bool plan(struct call *call, pld_type type, struct shape shape, uint64_t *random) {
    if (shape.dimensions < 2) return false;
    const struct row *row = (const struct row *)call->operation;
    const enum routine routine = row->first + random_below(random, row->last - row->first + 1);
    const bool has_vectors =
        routine == GEMV || routine == SYMV || (routine == TRSM && !random_below(random, 3));

    const int64_t size = shape.rows * shape.columns, third = third_extent(size, random);
    int64_t m = shape.rows, k = shape.columns, n = has_vectors ? 1 : third;
    const int64_t turn = routine == GER ? 1 : routine == GEMM ? random_below(random, 4) : 0;
    if (turn == 1) n = k, k = third;
    if (turn == 2) n = k, k = m, m = third;
    if (routine >= SYMV && routine != GER) m = k = (int64_t)sqrt((double)size);
    if (routine == SYRK) k = random_below(random, 10) ? third : 0;

    const struct need dense = {
        .use = USE_DENSE, .type = type, .data = random_below(random, 2) ? DATA_WHOLE : DATA_SPREAD};
    struct need *needs = call->needs;
    needs[C] = needs[A] = needs[B] = dense;
    needs[ALPHA] = needs[routine == SYRK ? B : BETA] = factor_need(type);
    needs[C].use = USE_OUTPUT;
    needs[C].shape = has_vectors ? vector_shape(m) : matrix_shape(m, routine == SYRK ? m : n);
    needs[A].shape = routine == GER ? vector_shape(m) : matrix_shape(m, k);
    if (routine != SYRK)
        needs[B].shape = routine == GER ? vector_shape(n)
                         : has_vectors  ? vector_shape(k)
                                        : matrix_shape(k, n);
    if (routine == TRSM)
        needs[A].element = triangular;
    else if (routine != GER)
        needs[A].use = USE_REDUCED;
    if (routine == GEMM || routine == SYMM) needs[B].use = USE_REDUCED;

    call->count = routine == TRSM ? B : routine == GER || routine == SYRK ? BETA : BETA + 1;
    call->rounds = element_types[type].is_real;
    call->choices[ROUTINE] = routine;
    call->choices[TRIANGLE] = random_below(random, 2) ? PLD_LOWER : PLD_UPPER;
    call->choices[UNIT_DIAGONAL] = random_below(random, 2);
    return true;
}

static pld_future submit(const struct call *call) {
    const struct model *operands = call->operands;
    const pld_array c = operands[C].array, alpha = operands[ALPHA].array, a = operands[A].array,
                    b = operands[B].array, beta = operands[BETA].array;
    const pld_triangle stored = (pld_triangle)call->choices[TRIANGLE];
    switch (call->choices[ROUTINE]) {
    case GEMV: return pld_gemv(c, alpha, a, b, beta);
    case GEMM: return pld_gemm(c, alpha, a, b, beta);
    case GER: return pld_ger(c, alpha, a, b);
    case SYMV: return pld_symv(c, alpha, a, stored, b, beta);
    case SYMM: return pld_symm(c, alpha, a, stored, b, beta);
    case SYRK: return pld_syrk(c, stored, alpha, a, operands[B].array);
    default: return pld_trsm(c, alpha, a, stored, call->choices[UNIT_DIAGONAL]);
    }
}

/* An operand's values, read before anything is written. A vector is a column. */
struct grid {
    int64_t rows, columns, row_stride, column_stride;
    struct cell {
        number value;
        bool is_absent; /* from a sparse matrix */
    } * cells;
};

static struct cell *cell_at(const struct grid *grid, int64_t row, int64_t column) {
    return &grid->cells[row * grid->row_stride + column * grid->column_stride];
}

static struct grid turned(struct grid grid) {
    return (struct grid){grid.columns, grid.rows, grid.column_stride, grid.row_stride, grid.cells};
}

static struct grid grid_of(struct model model, bool skips_absent) {
    const int64_t rows = model.shape.rows, columns = model.shape.columns;
    const struct grid grid = {rows, columns, columns, 1,
                              allocate(rows * columns, sizeof(struct cell))};
    model.with_zeros = !skips_absent;
    for (int64_t i = 0; i < rows; i++)
        for (int64_t j = 0; j < columns; j++)
            *cell_at(&grid, i, j) =
                (struct cell){model_get(&model, i, j), !model_counts(&model, i, j)};
    return model.shape.dimensions == 1 ? turned(grid) : grid;
}

static void set_result(const struct call *call, int64_t row, int64_t column,
                       struct estimate result) {
    const struct model *c = &call->operands[C];
    const bool is_vector = c->shape.dimensions == 1;
    model_set(c, is_vector ? 0 : row, is_vector ? row : column, result);
}

struct problem {
    pld_type type;
    struct grid c, a, b;
    number alpha, beta;
    bool alpha_is_constant;
};

static struct estimate wrapping_element(const struct problem *p, int64_t i, int64_t j) {
    uint64_t sum = 0;
    for (int64_t k = 0; k < p->a.columns; k++)
        sum += (uint64_t)(int64_t)cell_at(&p->a, i, k)->value *
               (uint64_t)(int64_t)cell_at(&p->b, k, j)->value;
    const uint64_t old = (uint64_t)(int64_t)cell_at(&p->c, i, j)->value;
    return (struct estimate){
        number_wrap(p->type, (uint64_t)(int64_t)p->alpha * sum + (uint64_t)(int64_t)p->beta * old),
        0};
}

static bool is_whole(number x) { return fabsl(x) < 1e9 && (double)x == (int32_t)(double)x; }

/* A sum of k products errs by at most k epsilon times the sum of their magnitudes, in any order,
 * and not at all if they are small whole numbers. alpha may be applied to either operand first. */
static struct estimate real_element(const struct problem *p, int64_t i, int64_t j) {
    const struct element_type *type = &element_types[p->type];
    const int64_t depth = p->alpha == 0 && p->alpha_is_constant ? 0 : p->a.columns;
    const number old = p->beta == 0 ? 0 : p->beta * cell_at(&p->c, i, j)->value;
    number sum = 0, magnitude = 0, operands = 0;
    bool all_whole = is_whole(p->alpha) && is_whole(old);
    for (int64_t k = 0; k < depth; k++) {
        const struct cell *a = cell_at(&p->a, i, k), *b = cell_at(&p->b, k, j);
        if (a->is_absent || b->is_absent) continue;
        sum += a->value * b->value;
        magnitude += fabsl(a->value * b->value);
        operands += fabsl(a->value) + fabsl(b->value);
        all_whole = all_whole && is_whole(a->value) && is_whole(b->value);
    }
    const number alpha = depth ? p->alpha : 0, value = alpha * sum + old;
    if (isnan(old) || (isnan(operands) && alpha != 0)) return (struct estimate){NAN, 0};
    if (!((1 + fabsl(alpha)) * (magnitude + operands) + fabsl(old) < type->greatest_finite / 2))
        return (struct estimate){0, INFINITY};
    const number total = fabsl(alpha) * magnitude + fabsl(old);
    const bool is_exact = all_whole && total < 1 / type->epsilon;
    const number underflow = type->least_normal * (1 + fabsl(alpha)) * (depth + 1 + operands);
    return (struct estimate){value,
                             (is_exact ? 0 : (depth + 3) * type->epsilon * total) + underflow};
}

static bool multiply(const struct call *call, const struct problem *p) {
    bool decided = true;
    for (int64_t i = 0; i < p->c.rows; i++)
        for (int64_t j = 0; j < p->c.columns; j++) {
            if (call->choices[ROUTINE] == SYRK && !is_stored(call, i, j)) continue;
            const struct estimate result =
                (element_types[p->type].is_real ? real_element : wrapping_element)(p, i, j);
            set_result(call, i, j, result);
            decided = decided && isfinite(result.slack);
        }
    return decided;
}

static bool solve(const struct call *call, const struct problem *p) {
    const struct element_type *type = &element_types[p->type];
    const int64_t order = p->c.rows;
    const bool is_lower = call->choices[TRIANGLE] == PLD_LOWER;
    bool decided = true;
    for (int64_t j = 0; j < p->c.columns; j++) {
        number norm = 0;
        for (int64_t step = 0; step < order; step++) {
            const int64_t i = is_lower ? step : order - 1 - step;
            number *x = &cell_at(&p->c, i, j)->value;
            *x = p->alpha == 0 ? 0 : p->alpha * *x;
            for (int64_t k = is_lower ? 0 : i + 1; k < (is_lower ? i : order); k++)
                *x -= cell_at(&p->a, i, k)->value * cell_at(&p->c, k, j)->value;
            if (!call->choices[UNIT_DIAGONAL]) *x /= cell_at(&p->a, i, i)->value;
            if (isnan(*x) || fabsl(*x) > norm) norm = fabsl(*x);
        }
        const bool is_tame =
            norm * (1 + 1 / (fabsl(p->alpha) + (p->alpha == 0))) < type->greatest_finite / 8;
        const number slack =
            6 * (order + 3) * (type->epsilon * norm + type->least_normal * (1 + fabsl(p->alpha)));
        for (int64_t i = 0; i < order; i++)
            set_result(call, i, j,
                       is_tame ? (struct estimate){cell_at(&p->c, i, j)->value, slack}
                               : (struct estimate){0, INFINITY});
        decided = decided && is_tame;
    }
    return decided;
}

static bool compute(const struct call *call) {
    const enum routine routine = (enum routine)call->choices[ROUTINE];
    const struct model *operands = call->operands;
    const bool is_general = routine == GEMV || routine == GEMM;
    struct problem p = {.type = operands[C].type,
                        .c = grid_of(operands[C], false),
                        .a = grid_of(operands[A], is_general),
                        .b = grid_of(operands[routine >= SYRK ? A : B],
                                     is_general && operands[A].source != MODEL_SPARSE),
                        .alpha = factor_value(call, ALPHA),
                        .beta = routine == GER    ? 1
                                : routine == TRSM ? 0
                                                  : factor_value(call, call->count - 1),
                        .alpha_is_constant = operands[ALPHA].source == MODEL_CONSTANT};
    if (routine == GER || routine == SYRK) p.b = turned(p.b);
    for (int64_t i = 0; (routine == SYMV || routine == SYMM) && i < p.a.rows; i++)
        for (int64_t j = 0; j < p.a.columns; j++)
            if (!is_stored(call, i, j)) *cell_at(&p.a, i, j) = *cell_at(&p.a, j, i);

    const bool decided = (routine == TRSM ? solve : multiply)(call, &p);
    free(p.c.cells);
    free(p.a.cells);
    free(p.b.cells);
    /* No data is chosen for a constant, which may well make the result overflow. */
    return decided || !(fabsl(p.alpha) + fabsl(p.beta) < 1e20);
}

const struct family product_family = {operation_at, plan, submit, compute};
