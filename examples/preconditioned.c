/* Solves Poisson's equation on a square by conjugate gradients, with and without a preconditioner,
 * and checks both answers and that the preconditioner saves most of the steps.
 *
 * The preconditioner is symmetric over-relaxation: M = (D/w + L) D^-1 (D/w + L)^T, for a matrix
 * with the diagonal D and L below it. Applying it takes two sparse triangular solves. */
#include <pleiad.h>

#include <stdio.h>
#include <stdlib.h>

#define TOLERANCE 1e-8 /* of the residual, relative to b */
#define RELAXATION 1.85
enum { SIDE = 60, ORDER = SIDE * SIDE, MOST_STEPS = 1000 };

/* Each point is tied to its four neighbours. */
static pld_array mesh(double diagonal) {
    static int64_t rows[5 * ORDER], columns[5 * ORDER];
    static double values[5 * ORDER];
    int64_t count = 0;
    for (int i = 0; i < ORDER; i++) {
        const int near[] = {i, i - SIDE, i + SIDE, i % SIDE ? i - 1 : -1,
                            (i + 1) % SIDE ? i + 1 : -1};
        for (int k = 0; k < 5; k++)
            if (near[k] >= 0 && near[k] < ORDER)
                rows[count] = i, columns[count] = near[k], values[count++] = k ? -1 : diagonal;
    }
    return pld_sparse_from_triplets(PLD_F64, ORDER, ORDER, count, rows, columns, values);
}

struct preconditioner {
    pld_array relaxed, diagonal;
};

/* pld_trsm reads only the triangle that it is told of. */
static void precondition(pld_array z, const struct preconditioner *m) {
    pld_trsm(z, pld_int(1), m->relaxed, PLD_LOWER, false);
    pld_multiply(z, z, m->diagonal);
    pld_trsm(z, pld_int(1), m->relaxed, PLD_UPPER, false);
}

static double norm_of(pld_array x) {
    const pld_array norm = pld_scalar(PLD_F64);
    double value;
    pld_nrm2(norm, x);
    if (pld_read_real(&value, norm) != PLD_OK) {
        fprintf(stderr, "preconditioned: %s\n", pld_error());
        exit(EXIT_FAILURE);
    }
    pld_free(norm);
    return value;
}

/* Returns the number of steps, or MOST_STEPS if the answer is wrong. `m` may be NULL. */
static int solve(pld_array a, pld_array b, const struct preconditioner *m) {
    const pld_array one = pld_int(1), x = pld_like(b), r = pld_like(b), z = pld_like(b),
                    p = pld_like(b), q = pld_like(b);
    const pld_array rz = pld_scalar(PLD_F64), old_rz = pld_like(rz), factor = pld_like(rz);
    const double goal = TOLERANCE * norm_of(b);
    pld_copy(r, b);
    pld_copy(rz, one);
    int steps = 0;
    for (; steps < MOST_STEPS && norm_of(r) > goal; steps++) {
        pld_copy(z, r);
        if (m) precondition(z, m);
        pld_copy(old_rz, rz);
        pld_dot(rz, r, z);
        pld_divide(factor, rz, old_rz);
        pld_geam(p, one, z, factor, p);
        pld_gemv(q, one, a, p, pld_int(0));
        pld_dot(factor, p, q);
        pld_divide(factor, rz, factor);
        pld_axpy(x, factor, p);
        pld_negate(factor, factor);
        pld_axpy(r, factor, q);
    }
    pld_copy(r, b);
    pld_gemv(r, pld_int(-1), a, x, one);
    const bool is_right = norm_of(r) <= 2 * goal;
    pld_free(x), pld_free(r), pld_free(z), pld_free(p), pld_free(q);
    pld_free(rz), pld_free(old_rz), pld_free(factor);
    return is_right ? steps : MOST_STEPS;
}

int main(void) {
    pld_init(NULL);
    const pld_array a = mesh(4), b = pld_vector(PLD_F64, ORDER);
    const struct preconditioner m = {mesh(4 / RELAXATION), pld_like(b)};
    pld_sparse_diagonal(m.diagonal, a);
    pld_random_normal(b, 1);
    const int plain = solve(a, b, NULL), preconditioned = solve(a, b, &m);
    if (pld_rank() == 0)
        printf("%d unknowns take %d steps, and %d with the preconditioner\n", ORDER, plain,
               preconditioned);
    return pld_shutdown() != PLD_OK || plain == MOST_STEPS || 3 * preconditioned > plain;
}
