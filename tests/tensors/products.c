/* Batches of products, and BLAS on complex numbers and on any views. */
#include "tests/tensors/specimen.h"

#include <math.h>

static struct shape matrices(int dimensions, int64_t batch, int64_t rows, int64_t columns) {
    return dimensions == 3 ? (struct shape){3, {batch, rows, columns, 1}}
                           : (struct shape){dimensions, {rows, columns, 1, 1}};
}

static int64_t draw_side(void) {
    return chance(6) ? 1 : chance(30) ? 0 : 2 + draw(is_large_row() ? 40 : 8);
}

/* A factor as a constant or a scalar. */
static pld_array draw_factor(value *factor, pld_type type) {
    if (chance(4)) {
        const struct specimen *scalar =
            specimen_new(chance(3) ? PLD_U32 : type, draw_shape(0, 0), SMALL);
        *factor = *scalar->values;
        return scalar->view;
    }
    *factor = type_is_complex(type) && chance(2) ? CMPLXL(1, -2) : (long double)(draw(4) - 1);
    return cimagl(*factor) != 0 ? pld_complex(1, -2) : pld_real((double)creall(*factor));
}

static void products(void) {
    const pld_type type = ONE_OF(COMPLEX_ONES, COMPLEX_ONES, REAL_TYPES, REAL_TYPES, SIGNED_TYPES);
    const int dimensions = ONE_OF(1, 2, 3, 3);
    const int64_t batch = dimensions == 3 ? draw_side() : 1, m = draw_side(), k = draw_side(),
                  n = dimensions == 1 ? 1 : draw_side();
    const int a_dimensions = dimensions == 3 && !chance(5) ? 3 : 2,
              b_dimensions = dimensions == 3 && chance(5) ? 2 : dimensions;
    const int64_t a_batch = a_dimensions < 3 || chance(6) ? 1 : batch,
                  b_batch = b_dimensions < 3 || chance(6) ? 1 : batch;
    const struct specimen *a = specimen_new(type, matrices(a_dimensions, a_batch, m, k), SMALL),
                          *b = specimen_new(type, matrices(b_dimensions, b_batch, k, n), SMALL);
    struct specimen *c = specimen_new(type, matrices(dimensions, batch, m, n), SMALL);
    value alpha, beta;
    const pld_array by_alpha = draw_factor(&alpha, type), by_beta = draw_factor(&beta, type);
    RUN((dimensions == 1 ? pld_gemv : pld_gemm)(c->view, by_alpha, a->view, b->view, by_beta));
    for (int64_t at = 0; at < batch * m * n; at++) {
        const int64_t index = at / (m * n), i = at / n % m, j = at % n;
        value sum = 0;
        for (int64_t l = 0; l < k; l++)
            sum += a->values[(index % a_batch * m + i) * k + l] *
                   b->values[(index % b_batch * k + l) * n + j];
        c->values[at] = alpha * sum + beta * c->values[at];
    }
    specimen_expect(c, 0);
}

static void dots_and_norms(void) {
    const struct shape shape = draw_shape(1, 1), scalar = draw_shape(0, 0);
    const pld_type type = ONE_OF(COMPLEX_ONES), out_type = chance(2) ? type : PLD_C128;
    const struct specimen *x = specimen_new(type, shape, SMALL),
                          *y = specimen_new(type, shape, SMALL);
    struct specimen *dot = specimen_new(out_type, scalar, ANY),
                    *norm = specimen_new(type_of_parts(out_type), scalar, ANY);
    RUN(pld_dot(dot->view, x->view, y->view), pld_nrm2(norm->view, x->view));
    *dot->values = *norm->values = 0;
    for (int64_t i = 0; i < size_of(shape); i++)
        *dot->values += x->values[i] * y->values[i],
            *norm->values += x->values[i] * conjl(x->values[i]);
    *norm->values = sqrtl(creall(*norm->values));
    specimen_expect(dot, 0);
    specimen_expect(norm, epsilon_of(out_type) * (double)creall(*norm->values));
}

const struct family product_families[] = {
    {"product", products, 40}, {"dot and norm", dots_and_norms, 8}, {0}};
