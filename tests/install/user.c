/* A user's program, with a function of its own. It is C, and C++ too. */
#include <math.h>
#include <pleiad.h>
#include <stdio.h>

PLD_FUNCTION(distance_of, double, (double, x, double, y), { return sqrt(x * x + y * y); })

int main(void) {
    double sum = 0;
    pld_status status = pld_init(NULL);
    const pld_array x = pld_vector(PLD_F64, 1000), total = pld_scalar(PLD_F64);
    pld_copy(x, pld_int(3));
    pld_map(x, &distance_of, x, pld_real(4));
    pld_reduce(total, PLD_SUM, PLD_ALL, x);
    if (status == PLD_OK) status = pld_read_real(&sum, total);
    if (status == PLD_OK) status = pld_shutdown();
    if (status == PLD_OK && sum == 5000) return puts("ok") < 0;
    fprintf(stderr, "the sum is %g: %s\n", sum, pld_error());
    return 1;
}
