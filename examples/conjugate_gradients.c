/* Solves a x = b by conjugate gradients, for a symmetric positive definite matrix in a Matrix
 * Market file and a random b. Every scalar stays on the device; the host only looks at the residual
 * now and then.
 *
 *   conjugate_gradients FILE
 */
#include <pleiad.h>
#include <stdio.h>
#include <stdlib.h>

#define TOLERANCE 1e-8 /* of the residual, relative to b */
enum { STEPS_BETWEEN_LOOKS = 20, MOST_STEPS_FOR_EACH_UNKNOWN = 10 };

/* Steps that follow an exact solution divide 0 by 0, and must change nothing. */
PLD_FUNCTION(ratio, double, (double, top, double, bottom), { return top == 0 ? 0 : top / bottom; })

static void require(bool condition, const char *otherwise) {
    if (condition) return;
    fprintf(stderr, "conjugate_gradients: %s\n", otherwise);
    pld_shutdown();
    exit(EXIT_FAILURE);
}

static void require_ok(pld_status status) {
    if (status != PLD_OK) require(false, pld_error());
}

static double value_of(pld_array scalar) {
    double value;
    require_ok(pld_read_real(&value, scalar));
    return value;
}

/* Returns the number of steps. x starts as 0. */
static int64_t solve(pld_array x, pld_array a, pld_array b) {
    const pld_array one = pld_real(1), zero = pld_real(0);
    pld_array r = pld_like(b), p = pld_like(b), q = pld_like(b);
    pld_array rr = pld_scalar(PLD_F64), old_rr = pld_like(rr), pq = pld_like(rr), k = pld_like(rr);
    pld_copy(r, b);
    pld_copy(p, b);
    pld_dot(rr, r, r);
    const double goal = TOLERANCE * TOLERANCE * value_of(rr);

    pld_graph *step;
    require_ok(pld_record_begin());
    pld_gemv(q, one, a, p, zero);
    pld_dot(pq, p, q);
    pld_map(k, &ratio, rr, pq);
    pld_axpy(x, k, p);
    pld_negate(k, k);
    pld_axpy(r, k, q);
    pld_copy(old_rr, rr);
    pld_dot(rr, r, r);
    pld_map(k, &ratio, rr, old_rr);
    pld_geam(p, one, r, k, p);
    require_ok(pld_record_end(&step));

    int64_t steps = 0;
    while (value_of(rr) > goal && steps < MOST_STEPS_FOR_EACH_UNKNOWN * pld_size(b))
        for (int i = 0; i < STEPS_BETWEEN_LOOKS; i++, steps++) pld_replay(step);

    pld_graph_free(step);
    pld_free(r), pld_free(p), pld_free(q);
    pld_free(rr), pld_free(old_rr), pld_free(pq), pld_free(k);
    return steps;
}

int main(int count, char **arguments) {
    require(count == 2, "usage: conjugate_gradients FILE");
    require_ok(pld_init(NULL));
    pld_use(pld_on_device(pld_best_device()));
    pld_array a = pld_load(arguments[1], &(pld_load_options){.type = PLD_F64});
    require_ok(pld_check(a));
    const int64_t order = pld_extent(a, 0);
    require(pld_dimensions(a) == 2 && pld_extent(a, 1) == order && order > 0,
            "the file must hold a square matrix");

    pld_array b = pld_vector(PLD_F64, order), x = pld_like(b), norm = pld_scalar(PLD_F64);
    pld_random_normal(b, 1);
    const int64_t steps = solve(x, a, b);

    /* The residual that the steps keep drifts from the true one, b - a x. */
    pld_nrm2(norm, b);
    const double of_b = value_of(norm);
    pld_gemv(b, pld_real(-1), a, x, pld_real(1));
    pld_nrm2(norm, b);
    const double residual = value_of(norm) / of_b;
    printf("%lld unknowns, %lld steps, relative residual %.1e\n", (long long)order,
           (long long)steps, residual);
    require(residual <= 10 * TOLERANCE,
            "no convergence: the matrix must be symmetric and positive definite");
    require_ok(pld_shutdown());
    return 0;
}
