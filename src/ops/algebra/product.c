/* BLAS, levels 2 and 3. */
#include "array/axes.h"
#include "patterns/products/product_any.h"

#include "call/perform.h"
#include "ops/check.h"

#include <pleiad/blas.h>
#include <pleiad/view.h>

enum { VECTOR = 1, MATRIX };
enum { C, A, B, ALPHA, BETA };
enum { FORM, STORED, UNIT_DIAGONAL };

/* With a constant beta of 0 the output is overwritten, so it is not fetched and may be marked. */
static bool overwrites(const struct operation_value *value, const struct view *views) {
    return is_constant_zero(&views[BETA], view_of(value->arrays[C]).type) &&
           value->options[FORM] != PRODUCT_GRAM;
}

static void take_factor(struct call *call, const struct operation_value *value, struct view *views,
                        int which, const char *name) {
    views[which] = factor_input(call, name, value->arrays[which], value->arrays[C]);
}

static void take_output(struct call *call, const struct operation_value *value, struct view *views,
                        const char *name) {
    views[C] = (overwrites(value, views) ? call_output : call_update)(call, name, value->arrays[C]);
}

static void require_operand(struct call *call, const char *name, const struct view *view,
                            int dimensions, const char *out_name, const struct view *out) {
    call_require_dimensions(call, name, view, dimensions);
    require_same_type(call, name, view, out_name, out);
}

static void require_rows(struct call *call, const struct view *a, const char *name,
                         const struct view *out) {
    CALL_REQUIRE(call, a->extent[ROWS] == out->extent[ROWS], "a %s, %s %s", view_shape(a).text,
                 name, view_shape(out).text);
}

static void submit(struct call *call, const struct operation_value *value, struct view *views) {
    const enum product_form form = (enum product_form)value->options[FORM];
    const struct product_argument is = {
        form, form != PRODUCT_GENERAL && value->options[STORED] == PLD_LOWER,
        value->options[UNIT_DIAGONAL]};
    (type_is_complex(views[C].type) ? product_of_complex : product_of_views)(
        call, (struct product_views){is, views[C], views[A], views[B], views[ALPHA], views[BETA],
                                     overwrites(value, views) ? PLD_WRITE : PLD_READ_WRITE});
}

/* One of its matrices, which must be as many as c has, or one. */
static struct view matrix_in_batch(struct call *call, const char *name, struct view view,
                                   const struct view *c) {
    if (view.dimensions != 3 || c->dimensions != 3) return view;
    CALL_REQUIRE(call, view.extent[0] == c->extent[0] || view.extent[0] == 1, "%s %s, c %s", name,
                 view_shape(&view).text, view_shape(c).text);
    return view_pick(view, 0, 0);
}

/* gemv, symv, gemm and symm. The variant is the output's number of dimensions. */
static void check_product(struct call *call, const struct operation_value *value,
                          struct view *views) {
    const int dimensions = value->class->variant;
    const bool is_symmetric = value->options[FORM] == PRODUCT_SYMMETRIC;
    const char *c_name = dimensions == VECTOR ? "y" : "c";
    const char *b_name = dimensions == VECTOR ? "x" : "b";
    call->takes = is_symmetric           ? 0
                  : dimensions == MATRIX ? TAKES_COMPLEX | TAKES_TENSORS
                                         : TAKES_COMPLEX;
    views[A] = call_input(call, "a", value->arrays[A]);
    views[B] = call_input(call, b_name, value->arrays[B]);
    take_factor(call, value, views, ALPHA, "alpha");
    take_factor(call, value, views, BETA, "beta");
    take_output(call, value, views, c_name);
    if (is_symmetric) require_triangle(call, value->options[STORED]);
    struct view matrices[B + 1];
    for (int i = C; i <= B; i++)
        matrices[i] = matrix_in_batch(call, i == A ? "a" : "b", views[i], &views[C]);
    const struct view *a = &matrices[A], *b = &matrices[B], *c = &matrices[C];
    call_require_dimensions(call, c_name, c, dimensions);
    require_operand(call, "a", a, MATRIX, c_name, c);
    require_operand(call, b_name, b, dimensions, c_name, c);
    if (is_symmetric) require_square(call, "a", a);
    CALL_REQUIRE(call, a->extent[COLUMNS] == b->extent[ROWS], "a %s, %s %s", view_shape(a).text,
                 b_name, view_shape(b).text);
    require_rows(call, a, c_name, c);
    CALL_REQUIRE(call, b->extent[COLUMNS] == c->extent[COLUMNS], "b %s, c %s", view_shape(b).text,
                 view_shape(c).text);
}

pld_future pld_gemv(pld_array y, pld_array alpha, pld_array a, pld_array x, pld_array beta) {
    static const struct operation_class class = {__func__, check_product, submit, VECTOR};
    return PERFORM(class, .arrays = {y, a, x, alpha, beta}, .options = {PRODUCT_GENERAL});
}

pld_future pld_symv(pld_array y, pld_array alpha, pld_array a, pld_triangle stored, pld_array x,
                    pld_array beta) {
    static const struct operation_class class = {__func__, check_product, submit, VECTOR};
    return PERFORM(class, .arrays = {y, a, x, alpha, beta}, .options = {PRODUCT_SYMMETRIC, stored});
}

pld_future pld_gemm(pld_array c, pld_array alpha, pld_array a, pld_array b, pld_array beta) {
    static const struct operation_class class = {__func__, check_product, submit, MATRIX};
    return PERFORM(class, .arrays = {c, a, b, alpha, beta}, .options = {PRODUCT_GENERAL});
}

pld_future pld_symm(pld_array c, pld_array alpha, pld_array a, pld_triangle stored, pld_array b,
                    pld_array beta) {
    static const struct operation_class class = {__func__, check_product, submit, MATRIX};
    return PERFORM(class, .arrays = {c, a, b, alpha, beta}, .options = {PRODUCT_SYMMETRIC, stored});
}

/* The product of x as a column and y as a row, added to the matrix. */
static void check_ger(struct call *call, const struct operation_value *value, struct view *views) {
    const struct view *x = &views[A], *y = &views[B], *a = &views[C];
    views[A] = call_input(call, "x", value->arrays[A]);
    views[B] = call_input(call, "y", value->arrays[B]);
    take_factor(call, value, views, ALPHA, "alpha");
    views[BETA] = view_of(pld_int(1));
    take_output(call, value, views, "a");

    call_require_dimensions(call, "a", a, MATRIX);
    require_operand(call, "x", x, VECTOR, "a", a);
    require_operand(call, "y", y, VECTOR, "a", a);
    CALL_REQUIRE(call, x->extent[ROWS] == a->extent[ROWS] && y->extent[ROWS] == a->extent[COLUMNS],
                 "a %s, x %s, y %s", view_shape(a).text, view_shape(x).text, view_shape(y).text);
    views[B] = view_transposed(*y);
}

pld_future pld_ger(pld_array a, pld_array alpha, pld_array x, pld_array y) {
    static const struct operation_class class = {__func__, check_ger, submit, 0};
    return PERFORM(class, .arrays = {a, x, y, alpha}, .options = {PRODUCT_GENERAL});
}

static void check_syrk(struct call *call, const struct operation_value *value, struct view *views) {
    views[A] = call_input(call, "a", value->arrays[A]);
    views[B] = (struct view){0};
    take_factor(call, value, views, ALPHA, "alpha");
    take_factor(call, value, views, BETA, "beta");
    require_triangle(call, value->options[STORED]);
    take_output(call, value, views, "c");

    call_require_dimensions(call, "c", &views[C], MATRIX);
    require_operand(call, "a", &views[A], MATRIX, "c", &views[C]);
    require_square(call, "c", &views[C]);
    require_rows(call, &views[A], "c", &views[C]);
}

pld_future pld_syrk(pld_array c, pld_triangle stored, pld_array alpha, pld_array a,
                    pld_array beta) {
    static const struct operation_class class = {__func__, check_syrk, submit, 0};
    return PERFORM(class, .arrays = {c, a, [ALPHA] = alpha, beta},
                   .options = {PRODUCT_GRAM, stored});
}

/* Its b is the product's output, and its alpha scales that as a beta does. */
static void check_trsm(struct call *call, const struct operation_value *value, struct view *views) {
    const struct view *a = &views[A], *b = &views[C];
    views[A] = call_input(call, "a", value->arrays[A]);
    views[B] = (struct view){0};
    views[ALPHA] = view_of(pld_int(1));
    take_factor(call, value, views, BETA, "alpha");
    require_triangle(call, value->options[STORED]);
    take_output(call, value, views, "b");

    require_vector_or_matrix(call, "b", b);
    require_real(call, "b", b);
    require_operand(call, "a", a, MATRIX, "b", b);
    require_square(call, "a", a);
    require_rows(call, a, "b", b);
}

pld_future pld_trsm(pld_array b, pld_array alpha, pld_array a, pld_triangle stored,
                    bool unit_diagonal) {
    static const struct operation_class class = {__func__, check_trsm, submit, 0};
    return PERFORM(class, .arrays = {b, a, [BETA] = alpha},
                   .options = {PRODUCT_SOLVE, stored, unit_diagonal});
}
