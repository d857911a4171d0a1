/* Cholesky and LU factorisations, and solving with them. */
#include "ops/algebra/factor.h"

#include "call/perform.h"
#include "ops/check.h"
#include "patterns/factor/factor.h"
#include "patterns/factor/steps.h"
#include "patterns/moving/gather.h"
#include "patterns/place.h"
#include "patterns/sparse/sparse.h"
#include "patterns/stand_in.h"

#include <inttypes.h>
#include <pleiad/factor.h>

enum { A, ROW_ORDER, B, X };
enum { STORED };
enum method { BY_CHOLESKY, BY_LU };

void require_real_matrix(struct call *call, const char *name, const struct view *view) {
    call_require_dimensions(call, name, view, 2);
    require_real(call, name, view);
}

void require_beside(struct call *call, const char *name, const struct view *view, int64_t rows,
                    int64_t columns, const char *matrix_name, const struct view *matrix) {
    const struct view wanted = {.dimensions = columns < 0 ? 1 : 2,
                                .extent = {rows, columns < 0 ? 1 : columns}};
    call_require_dimensions(call, name, view, wanted.dimensions);
    require_same_type(call, name, view, matrix_name, matrix);
    CALL_REQUIRE(call, views_have_one_shape(view, &wanted),
                 "%s %s, but %s %s, and needs one that %s", name, view_shape(view).text,
                 matrix_name, view_shape(matrix).text, view_shape(&wanted).text);
}

bool factor_place(struct call *call, struct effort effort, int count, struct operand *operands) {
    const struct view *a = &operands->view;
    const double order = (double)least_of(a->extent[ROWS], a->extent[COLUMNS]);
    struct work work = {.flops = flops_in(a->type, effort.rounds * (double)view_size(a) * order),
                        .gpu_seconds = effort.gpu_seconds * order};
    struct operand stored[MOST_ARRAYS] = {0};
    bool has_work = true;
    for (int i = 0; i < count; i++) {
        stored[i] = (struct operand){view_stored(&operands[i].view), operands[i].access};
        work.bytes += (double)view_bytes(&operands[i].view);
        has_work = has_work && view_size(&operands[i].view);
    }
    call_place(call, work, effort.kernel ? decomposing_bytes(effort.kernel, a) : 0, count, stored);
    for (int i = 0; i < count && has_work && call_ok(call); i++) {
        const struct view dense = sparse_expand(call, &operands[i].view);
        operands[i].view = as_plain(call, &dense, operands[i].access);
    }
    return has_work && call_ok(call);
}

/* ---- Factorising */

static void check_factors(struct call *call, const struct operation_value *value, const char *name,
                          const struct view *views) {
    const struct view *a = &views[A], *rows = &views[ROW_ORDER];
    require_real_matrix(call, name, a);
    require_square(call, name, a);
    if (value->class->variant == BY_CHOLESKY) {
        require_triangle(call, value->options[STORED]);
        return;
    }
    call_require_dimensions(call, "rows", rows, 1);
    require_integer(call, "rows", rows, a->extent[ROWS] - 1);
    CALL_REQUIRE(call, rows->extent[ROWS] == a->extent[ROWS], "%s %s, rows %s", name,
                 view_shape(a).text, view_shape(rows).text);
}

static void check_factorising(struct call *call, const struct operation_value *value,
                              struct view *views) {
    views[A] = call_update(call, "a", value->arrays[A]);
    if (value->class->variant == BY_LU)
        views[ROW_ORDER] = call_output(call, "rows", value->arrays[ROW_ORDER]);
    check_factors(call, value, "a", views);
}

static struct view lower_of(const struct operation_value *value, const struct view *a) {
    return value->options[STORED] == PLD_LOWER ? *a : view_transposed(*a);
}

static void submit_cholesky(struct call *call, const struct operation_value *value,
                            struct view *views) {
    struct operand a = {views[A], PLD_READ_WRITE};
    if (!factor_place(call, (struct effort){1.0 / 6, 0.5e-6, NULL}, 1, &a)) return;
    const struct view l = lower_of(value, &a.view);
    cholesky_submit(call, &l, value->options[STORED] == PLD_UPPER);
    stand_ins_return(call, NULL);
}

pld_future pld_cholesky(pld_array a, pld_triangle stored) {
    static const struct operation_class class = {__func__, check_factorising, submit_cholesky,
                                                 BY_CHOLESKY};
    return PERFORM(class, .arrays = {a}, .options = {stored});
}

static void submit_lu(struct call *call, const struct operation_value *value, struct view *views) {
    (void)value;
    struct operand a = {views[A], PLD_READ_WRITE};
    if (!factor_place(call, (struct effort){1.0 / 3, 4e-6, NULL}, 1, &a)) return;
    const struct view rows = lu_submit(call, &a.view);
    map_copy(call, &views[ROW_ORDER], &rows);
    stand_ins_return(call, NULL);
}

pld_future pld_lu(pld_array a, pld_array rows) {
    static const struct operation_class class = {__func__, check_factorising, submit_lu, BY_LU};
    return PERFORM(class, .arrays = {a, rows});
}

/* ---- Solving with the factors */

static void require_sides(struct call *call, const struct view *b, const char *matrix_name,
                          const struct view *matrix) {
    require_vector_or_matrix(call, "b", b);
    require_same_type(call, "b", b, matrix_name, matrix);
    CALL_REQUIRE(call, b->extent[ROWS] == matrix->extent[ROWS], "%s %s, b %s", matrix_name,
                 view_shape(matrix).text, view_shape(b).text);
}

static void check_substituting(struct call *call, const struct operation_value *value,
                               struct view *views) {
    const bool is_lu = value->class->variant == BY_LU;
    const char *name = is_lu ? "factors" : "factor";
    views[A] = call_input(call, name, value->arrays[A]);
    if (is_lu) views[ROW_ORDER] = call_input(call, "rows", value->arrays[ROW_ORDER]);
    views[B] = call_update(call, "b", value->arrays[B]);
    check_factors(call, value, name, views);
    require_sides(call, &views[B], name, &views[A]);
}

/* Sparse factors stay so. */
static void submit_substituting(struct call *call, const struct operation_value *value,
                                struct view *views) {
    const struct view stored = view_stored(&views[A]);
    const struct operand operands[] = {{views[B], PLD_READ_WRITE}, {stored, PLD_READ}};
    const struct work work = {
        (double)(view_bytes(&stored) + 2 * view_bytes(&views[B])),
        flops_in(stored.type, (double)view_size(&stored) * (double)views[B].extent[COLUMNS]), 0};
    call_place(call, work, 0, 2, operands);
    if (!call_ok(call) || !view_size(&views[B])) return;
    const struct view b = views_may_overlap(&views[B], &stored)
                              ? stand_in_for(call, &views[B], PLD_READ_WRITE)
                              : as_plain(call, &views[B], PLD_READ_WRITE);
    const struct view factors = as_plain(call, &views[A], PLD_READ);
    const bool is_lu = value->class->variant == BY_LU;
    const struct view lower = is_lu ? factors : lower_of(value, &factors),
                      upper = is_lu ? factors : view_transposed(lower);
    if (is_lu && call_ok(call)) gather_submit(call, &b, &b, &views[ROW_ORDER], GATHER_CHECKS);
    solve_triangle(call, &b, &lower, true, is_lu);
    solve_triangle(call, &b, &upper, false, false);
    stand_ins_return(call, NULL);
}

pld_future pld_cholesky_solve(pld_array b, pld_array factor, pld_triangle stored) {
    static const struct operation_class class = {__func__, check_substituting, submit_substituting,
                                                 BY_CHOLESKY};
    return PERFORM(class, .arrays = {[A] = factor, [B] = b}, .options = {stored});
}

pld_future pld_lu_solve(pld_array b, pld_array factors, pld_array rows) {
    static const struct operation_class class = {__func__, check_substituting, submit_substituting,
                                                 BY_LU};
    return PERFORM(class, .arrays = {factors, rows, b});
}

/* ---- Both at once */

enum sides { GIVEN_SIDES, IDENTITY };

static void check_solve(struct call *call, const struct operation_value *value,
                        struct view *views) {
    const struct view *a = &views[A], *b = &views[B];
    views[A] = call_input(call, "a", value->arrays[A]);
    views[B] = call_input(call, "b", value->arrays[B]);
    views[X] = call_output(call, "x", value->arrays[X]);
    require_real_matrix(call, "a", a);
    CALL_REQUIRE(call, a->extent[ROWS] >= a->extent[COLUMNS],
                 "a %s, so there are more unknowns than equations; see pld_pseudoinverse",
                 view_shape(a).text);
    require_sides(call, b, "a", a);
    require_beside(call, "x", &views[X], a->extent[COLUMNS],
                   b->dimensions == 1 ? -1 : b->extent[COLUMNS], "a", a);
}

static void check_inverse(struct call *call, const struct operation_value *value,
                          struct view *views) {
    views[A] = call_input(call, "a", value->arrays[A]);
    views[X] = call_output(call, "out", value->arrays[X]);
    require_real_matrix(call, "a", &views[A]);
    require_square(call, "a", &views[A]);
    require_beside(call, "out", &views[X], views[A].extent[ROWS], views[A].extent[ROWS], "a",
                   &views[A]);
}

static void submit_solve(struct call *call, const struct operation_value *value,
                         struct view *views) {
    const bool has_sides = value->class->variant == GIVEN_SIDES,
               is_square = views[A].extent[ROWS] == views[A].extent[COLUMNS];
    struct operand operands[] = {{views[A], PLD_READ},
                                 {view_as_column(views[X]), PLD_WRITE},
                                 {view_as_column(views[has_sides ? B : X]), PLD_READ}};
    const double rounds = (is_square ? 1.0 / 3 : 1) + (double)views[X].extent[COLUMNS] /
                                                          (double)most_of(views[X].extent[ROWS], 1);
    if (!factor_place(call, (struct effort){rounds, 8e-6, NULL}, 2 + has_sides, operands)) return;
    (is_square ? solve_square : solve_tall)(call, &operands[1].view, &operands[0].view,
                                            has_sides ? &operands[2].view : NULL);
    stand_ins_return(call, NULL);
}

pld_future pld_solve(pld_array x, pld_array a, pld_array b) {
    static const struct operation_class class = {__func__, check_solve, submit_solve, GIVEN_SIDES};
    return PERFORM(class, .arrays = {[A] = a, [B] = b, [X] = x});
}

pld_future pld_inverse(pld_array out, pld_array a) {
    static const struct operation_class class = {__func__, check_inverse, submit_solve, IDENTITY};
    return PERFORM(class, .arrays = {[A] = a, [X] = out});
}

/* ---- For preconditioners */

static void check_diagonal(struct call *call, const struct operation_value *value,
                           struct view *views) {
    const struct view *a = &views[A];
    views[A] = call_input(call, "sparse", value->arrays[A]);
    views[X] = call_output(call, "out", value->arrays[X]);
    CALL_REQUIRE(call, a->kind == VIEW_SPARSE, "sparse is not a sparse matrix; see pld_diagonal");
    require_beside(call, "out", &views[X], least_of(a->extent[ROWS], a->extent[COLUMNS]), -1,
                   "sparse", a);
}

static void submit_diagonal(struct call *call, const struct operation_value *value,
                            struct view *views) {
    (void)value;
    const struct operand operands[] = {{views[X], PLD_WRITE}, {view_stored(&views[A]), PLD_READ}};
    call_place(call, (struct work){.bytes = 16 * (double)view_bytes(&views[X])}, 0, 2, operands);
    if (!call_ok(call)) return;
    const struct view out = views_may_overlap(&views[X], &operands[1].view)
                                ? stand_in_for(call, &views[X], PLD_WRITE)
                                : views[X];
    sparse_diagonal(call, &out, &views[A]);
    stand_ins_return(call, NULL);
}

pld_future pld_sparse_diagonal(pld_array out, pld_array sparse) {
    static const struct operation_class class = {__func__, check_diagonal, submit_diagonal, 0};
    return PERFORM(class, .arrays = {[A] = sparse, [X] = out});
}
