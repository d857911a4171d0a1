/* The heat equation on a plate whose rim is held at fixed temperatures, until it no longer changes.
 * The plate is cut over all devices and ranks, and only one row crosses each cut in a step. */
#include <math.h>
#include <pleiad.h>
#include <stdio.h>

enum { ROWS = 48, COLUMNS = 40, STEPS_PER_CHECK = 100, MOST_STEPS = 20000 };

PLD_FUNCTION(diffuse, double, (pld_near_f64, u, double, rate), {
    const double around = PLD_AT(u, -1, 0) + PLD_AT(u, 1, 0) + PLD_AT(u, 0, -1) + PLD_AT(u, 0, 1);
    return PLD_AT(u, 0, 0) + rate * (around - 4 * PLD_AT(u, 0, 0));
})

/* This solves Laplace's equation on the grid, so with it on the rim it is the final state. */
PLD_FUNCTION(saddle, double, (double, i, double, j), { return (i * i - j * j) / 100; })
PLD_FUNCTION(distance, double, (double, a, double, b), { return fabs(a - b); })

static pld_status greatest_distance(double *result, pld_array a, pld_array b) {
    pld_array greatest = pld_scalar(PLD_F64);
    pld_map_reduce(greatest, PLD_MAX, PLD_ALL, &distance, a, b);
    const pld_status status = pld_read_real(result, greatest);
    pld_free(greatest);
    return status;
}

static pld_status solve(int *steps, double *error) {
    pld_array now = pld_matrix(PLD_F64, ROWS, COLUMNS, PLD_ROW_MAJOR);
    pld_distribute(now, &(pld_distribution){.kind = PLD_OVERLAP, .radius = 1});
    pld_array next = pld_like(now), exact = pld_like(now);
    pld_map(exact, &saddle, pld_index(0), pld_index(1));
    pld_copy(now, exact);
    pld_copy(pld_block(now, 1, ROWS - 1, 1, COLUMNS - 1), pld_real(0));
    pld_copy(next, now);

    const pld_window window = {.radius = 1, .edge = PLD_UNTOUCHED};
    for (double residual = 1; residual > 1e-7 && *steps < MOST_STEPS; *steps += STEPS_PER_CHECK) {
        for (int i = 0; i < STEPS_PER_CHECK; i += 2) {
            pld_stencil(next, &diffuse, &window, now, pld_real(0.24));
            pld_stencil(now, &diffuse, &window, next, pld_real(0.24));
        }
        const pld_status status = greatest_distance(&residual, now, next);
        if (status != PLD_OK) return status;
    }
    return greatest_distance(error, now, exact);
}

int main(void) {
    int steps = 0;
    double error = INFINITY;
    if (pld_init(NULL) != PLD_OK || solve(&steps, &error) != PLD_OK)
        fprintf(stderr, "%s\n", pld_error());
    else if (pld_rank() == 0)
        printf("steady after %d steps, within %.1e of the exact solution\n", steps, error);
    pld_shutdown();
    return !(error < 1e-4);
}
