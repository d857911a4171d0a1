/* One step of bodies that attract one another. Each acceleration is the sum of a row of the matrix
 * of all pairs, which is never stored. */
#include <math.h>
#include <pleiad.h>
#include <stdio.h>

enum { BODIES = 2000, X = 0, Y, Z, AXES };
#define SOFTENING 1e-4
#define STEP 1e-3

static double position[AXES][BODIES], mass[BODIES], moved[AXES][BODIES];

/* On the body at (a, b, c), from the mass m at (p, q, r), along the first of the three axes. */
PLD_FUNCTION(pull, double,
             (double, a, double, b, double, c, double, p, double, q, double, r, double, m), {
                 const double squared =
                     (p - a) * (p - a) + (q - b) * (q - b) + (r - c) * (r - c) + SOFTENING;
                 return m * (p - a) / (squared * sqrt(squared));
             })

static pld_status step_from_rest(void) {
    pld_array where = pld_matrix(PLD_F64, AXES, BODIES, PLD_ROW_MAJOR);
    pld_array acceleration = pld_like(where), velocity = pld_like(where);
    pld_array masses = pld_vector(PLD_F64, BODIES);
    pld_write_async(where, position, sizeof position);
    pld_write_async(masses, mass, sizeof mass);

    for (int axis = X; axis < AXES; axis++) {
        pld_array a = pld_row(where, axis), b = pld_row(where, (axis + 1) % AXES),
                  c = pld_row(where, (axis + 2) % AXES);
        pld_map_reduce(pld_row(acceleration, axis), PLD_SUM, PLD_EACH_ROW, &pull, pld_as_column(a),
                       pld_as_column(b), pld_as_column(c), a, b, c, masses);
    }
    pld_axpy(pld_flat(velocity), pld_real(STEP), pld_flat(acceleration));
    pld_axpy(pld_flat(where), pld_real(STEP), pld_flat(velocity));
    return pld_read(moved, sizeof moved, where);
}

static bool has_moved_rightly(int body, int axis) {
    double acceleration = 0;
    for (int other = 0; other < BODIES; other++) {
        double squared = SOFTENING;
        for (int k = X; k < AXES; k++) squared += pow(position[k][other] - position[k][body], 2);
        acceleration +=
            mass[other] * (position[axis][other] - position[axis][body]) / pow(squared, 1.5);
    }
    return fabs(moved[axis][body] - position[axis][body] - STEP * STEP * acceleration) < 1e-14;
}

int main(void) {
    for (int i = 0; i < BODIES; i++) {
        for (int axis = X; axis < AXES; axis++)
            position[axis][i] = sin((1.1 + axis) * i * (i + axis));
        mass[i] = (1.0 + i % 3) / BODIES;
    }
    bool is_right = pld_init(NULL) == PLD_OK && step_from_rest() == PLD_OK;
    if (!is_right) fprintf(stderr, "%s\n", pld_error());
    for (int i = 0; i < BODIES && is_right; i++) is_right = has_moved_rightly(i, i % AXES);
    if (pld_rank() == 0) puts(is_right ? "the step agrees with a plain loop" : "the step is wrong");
    pld_shutdown();
    return !is_right;
}
