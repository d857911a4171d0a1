/* The lowest states of a particle in the well x^2 / 2, from Schroedinger's equation on a grid. The
 * exact energies are n + 1/2, and so is the mean of x^2 in each state. */
#include <pleiad.h>

#include <math.h>
#include <stdio.h>

enum { POINTS = 20001, STATES = 6 };
#define WIDTH 20.0
#define STEP (WIDTH / (POINTS - 1))

int main(void) {
    pld_init(NULL);
    const pld_array squares = pld_vector(PLD_F64, POINTS), diagonal = pld_like(squares),
                    beside = pld_vector(PLD_F64, POINTS - 1);
    pld_multiply(squares, pld_index(0), pld_real(STEP));
    pld_subtract(squares, squares, pld_real(WIDTH / 2));
    pld_multiply(squares, squares, squares);

    /* The second derivative's differences, and the well. */
    pld_copy(beside, pld_real(-0.5 / (STEP * STEP)));
    pld_copy(diagonal, pld_real(1 / (STEP * STEP)));
    pld_axpy(diagonal, pld_real(0.5), squares);

    const pld_array energies = pld_vector(PLD_F64, STATES);
    const pld_array states = pld_matrix(PLD_F64, POINTS, STATES, PLD_COLUMN_MAJOR);
    pld_tridiag_eigenvectors(energies, states, diagonal, beside, NULL);

    const pld_array means = pld_like(energies);
    pld_multiply(states, states, states);
    pld_gemv(means, pld_int(1), pld_transposed(states), squares, pld_int(0));

    double energy[STATES], mean[STATES];
    if (pld_read(energy, sizeof energy, energies) != PLD_OK ||
        pld_read(mean, sizeof mean, means) != PLD_OK) {
        fprintf(stderr, "schroedinger: %s\n", pld_error());
        return 1;
    }
    bool is_right = true;
    for (int n = 0; n < STATES; n++) {
        if (pld_rank() == 0)
            printf("state %d: energy %.6f, mean square %.6f\n", n, energy[n], mean[n]);
        is_right = is_right && fabs(energy[n] - n - 0.5) < 1e-5 && fabs(mean[n] - n - 0.5) < 1e-5;
    }
    return pld_shutdown() != PLD_OK || !is_right;
}
