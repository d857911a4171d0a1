/* How a Fortran program gets functions and reducers, whose bodies are C. */
#include <pleiad.h>

#include <math.h>

PLD_FUNCTION(affine, double, (double, x, double, y), { return 2 * x + y; })
PLD_FUNCTION(sides, double, (pld_near_f64, x), { return PLD_AT(x, -1) + PLD_AT(x, 1); })
PLD_REDUCER(larger_magnitude, double, 0, (a, b), { return fmax(fabs(a), fabs(b)); })

const void *address_in_c(int which);
const void *address_in_c(int which) {
    return (const void *[]){&affine, &sides, &larger_magnitude}[which];
}
