/* Centres a series on its mean, sorts it, and prints the extremes. */
#include <pleiad.h>
#include <stdio.h>

int main(void) {
    double values[] = {21.5, 19.0, 24.5, 17.0, 23.0};
    if (pld_init(NULL) != PLD_OK) {
        fprintf(stderr, "%s\n", pld_error());
        return 1;
    }

    /* These calls return at once. The mean stays on the device that computed it. */
    pld_array x = pld_vector(PLD_F64, 5), mean = pld_scalar(PLD_F64);
    pld_write_async(x, values, sizeof values);
    pld_reduce(mean, PLD_SUM, PLD_ALL, x);
    pld_divide(mean, mean, pld_int(pld_size(x)));
    pld_subtract(x, x, mean);
    pld_sort(x, PLD_ASCENDING);

    /* A read waits, and reports a failure of any step before it. */
    double sorted[5];
    pld_status status = pld_read(sorted, sizeof sorted, x);
    if (status == PLD_OK)
        printf("from %+g to %+g around the mean\n", sorted[0], sorted[4]);
    else
        fprintf(stderr, "%s\n", pld_error());

    pld_shutdown(); /* frees the arrays too */
    return status != PLD_OK;
}
