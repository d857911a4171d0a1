/* QR, the SVD, and the eigenproblem of a dense matrix. */
#include "codelets/factor/factor.h"
#include "ops/algebra/eigen.h"
#include "ops/algebra/factor.h"
#include "ops/check.h"
#include "patterns/factor/factor.h"
#include "patterns/stand_in.h"

#include <math.h>
#include <pleiad/factor.h>

enum { A, VALUES, LEFT, RIGHT };
enum { CUTOFF, STORED = EIGEN_OPTIONS };
enum wanted { VALUES_ALONE, WITH_VECTORS };

static int64_t order_of(const struct view *a) {
    return least_of(a->extent[ROWS], a->extent[COLUMNS]);
}

static void take_matrix(struct call *call, const struct operation_value *value,
                        struct view *views) {
    views[A] = call_input(call, "a", value->arrays[A]);
}

/* Outputs must be found even after a refusal, to be marked. A vector has -1 columns. */
static void take_output(struct call *call, const struct operation_value *value, struct view *views,
                        int which, const char *name, int64_t rows, int64_t columns) {
    views[which] = call_output(call, name, value->arrays[which]);
    require_real_matrix(call, "a", &views[A]);
    require_beside(call, name, &views[which], rows, columns, "a", &views[A]);
}

/* Puts plain views in place of the matrix and of the outputs, which are listed in their order. The
 * task goes to the fastest of the devices that hold the first output or the matrix. */
static bool place(struct call *call, struct effort effort, struct view *views, int count,
                  const int *outputs) {
    struct operand operands[MOST_ARRAYS] = {{views[A], PLD_READ}};
    for (int i = 0; i < count; i++)
        operands[1 + i] = (struct operand){views[outputs[i]], PLD_WRITE};
    if (!factor_place(call, effort, 1 + count, operands)) return false;
    views[A] = operands->view;
    for (int i = 0; i < count; i++) views[outputs[i]] = operands[1 + i].view;
    const struct device *of_output = fastest_owner(call, &operands[1].view),
                        *of_matrix = fastest_owner(call, &views[A]);
    call->device = of_matrix->flops > of_output->flops ? of_matrix : of_output;
    return true;
}

/* ---- QR */

static void check_qr(struct call *call, const struct operation_value *value, struct view *views) {
    const struct view *a = &views[A];
    take_matrix(call, value, views);
    take_output(call, value, views, LEFT, "q", a->extent[ROWS], order_of(a));
    take_output(call, value, views, RIGHT, "r", order_of(a), a->extent[COLUMNS]);
}

static void submit_qr(struct call *call, const struct operation_value *value, struct view *views) {
    (void)value;
    if (!place(call, (struct effort){2, 10e-6, &qr_kernel}, views, 2, (int[]){LEFT, RIGHT})) return;
    qr_submit(call, &views[LEFT], &views[RIGHT], &views[A]);
    stand_ins_return(call, NULL);
}

pld_future pld_qr(pld_array q, pld_array r, pld_array a) {
    static const struct operation_class class = {__func__, check_qr, submit_qr, 0};
    return PERFORM(class, .arrays = {a, [LEFT] = q, r});
}

/* ---- The SVD */

static const struct effort of_svd = {20, 30e-6, &svd_kernel};

static void check_svd(struct call *call, const struct operation_value *value, struct view *views) {
    const struct view *a = &views[A];
    const bool has_vectors = value->class->variant == WITH_VECTORS;
    take_matrix(call, value, views);
    if (has_vectors) take_output(call, value, views, LEFT, "u", a->extent[ROWS], order_of(a));
    take_output(call, value, views, VALUES, "values", order_of(a), -1);
    if (has_vectors) take_output(call, value, views, RIGHT, "vt", order_of(a), a->extent[COLUMNS]);
}

static void submit_svd(struct call *call, const struct operation_value *value, struct view *views) {
    static const int outputs[] = {LEFT, VALUES, RIGHT};
    const bool has_vectors = value->class->variant == WITH_VECTORS;
    if (!place(call, of_svd, views, has_vectors ? 3 : 1, outputs + !has_vectors)) return;
    svd_submit(call, has_vectors ? &views[LEFT] : NULL, &views[VALUES],
               has_vectors ? &views[RIGHT] : NULL, &views[A]);
    stand_ins_return(call, NULL);
}

pld_future pld_singular_values(pld_array values, pld_array a) {
    static const struct operation_class class = {__func__, check_svd, submit_svd, VALUES_ALONE};
    return PERFORM(class, .arrays = {a, values});
}

pld_future pld_svd(pld_array u, pld_array values, pld_array vt, pld_array a) {
    static const struct operation_class class = {__func__, check_svd, submit_svd, WITH_VECTORS};
    return PERFORM(class, .arrays = {a, values, u, vt});
}

static void check_pseudoinverse(struct call *call, const struct operation_value *value,
                                struct view *views) {
    const double cutoff = real_of_option(value->options[CUTOFF]);
    take_matrix(call, value, views);
    take_output(call, value, views, LEFT, "out", views[A].extent[COLUMNS], views[A].extent[ROWS]);
    CALL_REQUIRE(call, cutoff >= 0 && isfinite(cutoff),
                 "cutoff is %g, and must be finite, and 0 or more", cutoff);
}

static void submit_pseudoinverse(struct call *call, const struct operation_value *value,
                                 struct view *views) {
    if (!place(call, of_svd, views, 1, (int[]){LEFT})) return;
    pseudoinverse_submit(call, &views[LEFT], &views[A], real_of_option(value->options[CUTOFF]));
    stand_ins_return(call, NULL);
}

pld_future pld_pseudoinverse(pld_array out, pld_array a, double cutoff) {
    static const struct operation_class class = {__func__, check_pseudoinverse,
                                                 submit_pseudoinverse, 0};
    return PERFORM(class, .arrays = {a, [LEFT] = out},
                   .options = {[CUTOFF] = option_of_real(cutoff)});
}

/* ---- Eigenproblems */

static void check_spectrum(struct call *call, const struct operation_value *value,
                           struct view *views) {
    const struct view *a = &views[A];
    const int64_t count = view_of(value->arrays[VALUES]).extent[ROWS];
    take_matrix(call, value, views);
    take_output(call, value, views, VALUES, "values", count, -1);
    require_square(call, "a", a);
    require_triangle(call, value->options[STORED]);
    eigen_check_options(call, value, "values", &views[VALUES], a->extent[ROWS]);
    if (value->class->variant == WITH_VECTORS)
        take_output(call, value, views, LEFT, "vectors", a->extent[ROWS], count);
}

static void submit_spectrum(struct call *call, const struct operation_value *value,
                            struct view *views) {
    const bool has_vectors = value->class->variant == WITH_VECTORS;
    if (!place(call, (struct effort){8, 20e-6, &spectrum_kernel}, views, 1 + has_vectors,
               (int[]){VALUES, LEFT}))
        return;
    spectrum_submit(call, &views[VALUES], has_vectors ? &views[LEFT] : NULL, &views[A],
                    value->options[STORED] == PLD_LOWER, value->options[EIGEN_FIRST]);
    stand_ins_return(call, NULL);
}

pld_future pld_eigenvalues(pld_array values, pld_array a, pld_triangle stored,
                           const pld_eigen_options *options) {
    static const struct operation_class class = {__func__, check_spectrum, submit_spectrum,
                                                 VALUES_ALONE};
    return eigen_perform(
        (struct operation_value){&class, .arrays = {a, values}, .options = {[STORED] = stored}},
        options);
}

pld_future pld_eigenvectors(pld_array values, pld_array vectors, pld_array a, pld_triangle stored,
                            const pld_eigen_options *options) {
    static const struct operation_class class = {__func__, check_spectrum, submit_spectrum,
                                                 WITH_VECTORS};
    return eigen_perform((struct operation_value){&class, .arrays = {a, values, vectors},
                                                  .options = {[STORED] = stored}},
                         options);
}
